//! The events of one loop: where each starts and ends, and what it leaves out.

use chrono::{DateTime, NaiveDateTime, Utc};
use loop_rrule::internal::Zone;
use loop_rrule::{Occurrence, Rule, Schedule};
use loop_schema::{Error, ExactTimestamp, Recurrence, TaskLoop};
use serde::{Deserialize, Serialize};

use super::rules;

pub(super) struct Event {
    /// None for UTC, which needs no `VTIMEZONE`.
    pub(super) zone: Option<Zone>,
    pub(super) start: NaiveDateTime,
    pub(super) rule: String,
    /// The last occurrence. `COUNT` is also exported as an `UNTIL`, because the start may have
    /// moved past excluded occurrences.
    pub(super) until: Option<DateTime<Utc>>,
    pub(super) exdates: Vec<NaiveDateTime>,
}

/// At least one event, or else why there is none.
pub(super) fn events_of<R: Serialize>(task_loop: &TaskLoop<R>) -> Result<Vec<Event>, String> {
    let unreadable = |error: Error| format!("its schedule cannot be read: {}", error.message());
    let json = serde_json::to_value(&task_loop.recurrence).map_err(|error| error.to_string())?;
    let schedule = Schedule::new(&json, task_loop.into()).map_err(unreadable)?;
    let recurrence = Recurrence::deserialize(&json).map_err(|error| error.to_string())?;
    let ended = || String::from("it has no occurrence");
    let first = || schedule.range(..).next().ok_or_else(ended);

    let (zone, is_cron) = match &recurrence {
        Recurrence::Cron(cron) => (&cron.anchor_tz, true),
        _ => (&task_loop.timezone, false),
    };
    let (mut has_end, mut exdates) = (task_loop.until_at.is_some(), &[][..]);
    let (first, parts) = match &recurrence {
        Recurrence::Rrule(recurrence) => {
            let rule: Rule = recurrence.rrule.as_str().parse().map_err(unreadable)?;
            has_end |= rule.count().is_some() || rule.until().is_some();
            exdates = &recurrence.exdates;
            let first = first()?;
            (first, rules::of_rule(&rule, first.scheduled()))
        }
        Recurrence::Interval(interval) => {
            let (first, every) = (first()?, interval.every.get().into());
            (first, rules::of_interval(every, interval.unit, first.scheduled()))
        }
        Recurrence::Cron(cron) => {
            // A cron expression has no start, so we start when the loop was created.
            let first = schedule.range(task_loop.created.instant()..).next().ok_or_else(ended)?;
            let fields = cron.expression.as_str().parse::<loop_recur::Cron>();
            let parts =
                super::cron::parts(&fields.map_err(|error| error.to_string())?, first.scheduled());
            (first, parts?)
        }
        _ => return Err("it has no schedule of its own".into()),
    };
    let zone = Zone::load(zone.as_str()).map_err(unreadable)?;
    let last = schedule.range(..).next_back().filter(|_| has_end).map(|last| last.at());
    let whole = Whole { schedule: (!is_cron).then_some(&schedule), zone, last, exdates };

    let mut events = Vec::new();
    // A local time cannot name the second pass of a fold, where a start may be.
    if !is_cron && zone.to_instant(first.scheduled()) != first.at() {
        let (start, rule) = (first.at().naive_utc(), "FREQ=DAILY;COUNT=1".into());
        events.push(Event { zone: None, start, rule, until: None, exdates: Vec::new() });
    }
    for (rule, origin) in parts {
        events.extend(whole.event(rule, origin, first).map_err(unreadable)?);
    }
    if events.is_empty() { Err(ended()) } else { Ok(events) }
}

/// The loop that the parts add up to.
struct Whole<'a> {
    /// `None` for a cron loop, which has no exdates and handles clock changes differently.
    schedule: Option<&'a Schedule>,
    zone: Zone,
    last: Option<DateTime<Utc>>,
    exdates: &'a [ExactTimestamp],
}

impl Whole<'_> {
    /// A part from its first real occurrence to its last, if it has any.
    fn event(
        &self,
        rule: String,
        origin: NaiveDateTime,
        first: Occurrence,
    ) -> Result<Option<Event>, Error> {
        let part = Schedule::rfc5545(&rule.parse()?, origin, self.zone.name())?;
        let part = match self.last {
            Some(last) => part.until(last),
            None => part,
        };
        let is_real = |it: &Occurrence| {
            self.schedule.is_none_or(|whole| whole.range(it.at()..=it.at()).next().is_some())
        };
        let Some(start) = part.range(first.at()..).find(is_real) else { return Ok(None) };
        let until =
            self.last.and_then(|_| part.range(start.at()..).rfind(is_real)).map(|it| it.at());

        let day_of = |exdate: &ExactTimestamp| {
            exdate.wall().unwrap_or_else(|| self.zone.to_local(exdate.instant())).date()
        };
        let mut exdates: Vec<_> = (self.exdates.iter().flat_map(|it| part.on_day(day_of(it))))
            .filter(|it| it.at() > start.at() && until.is_none_or(|until| it.at() < until))
            .filter(|it| !is_real(it))
            .map(|it| it.scheduled())
            .collect();
        exdates.sort_unstable();
        exdates.dedup();
        let zone = Some(self.zone).filter(|zone| zone.name() != "UTC");
        Ok(Some(Event { zone, start: start.scheduled(), rule, until, exdates }))
    }
}
