//! The events of one loop: where each starts and ends, and what it leaves out.

use loop_recur::jiff::Timestamp;
use loop_recur::jiff::civil::DateTime;
use loop_recur::{Occurrence, Recurrence, Zone};
use loop_rrule::Schedule;
use loop_rrule::internal::to_jiff;
use loop_schema::TaskLoop;
use serde::Serialize;

use super::{cron, rules};

pub(super) struct Event {
    /// None for UTC, which needs no `VTIMEZONE`.
    pub(super) zone: Option<Zone>,
    pub(super) start: DateTime,
    pub(super) rule: String,
    /// The last occurrence. `COUNT` is also exported as an `UNTIL`, because the start may have
    /// moved past excluded occurrences.
    pub(super) until: Option<Timestamp>,
    pub(super) exdates: Vec<DateTime>,
}

/// At least one event, or else why there is none.
pub(super) fn events_of<R: Serialize>(task_loop: &TaskLoop<R>) -> Result<Vec<Event>, String> {
    let json = serde_json::to_value(&task_loop.recurrence).map_err(|error| error.to_string())?;
    let schedule = Schedule::new(&json, task_loop.into())
        .map_err(|error| format!("its schedule cannot be read: {}", error.message()))?;
    if !schedule.is_timed() {
        return Err("it has no schedule of its own".into());
    }
    let series = schedule.recurrence();
    let ended = || String::from("it has no occurrence");

    // A cron expression has no start, so we start when the loop was created.
    let from = series.cron().map_or(Timestamp::MIN, |_| to_jiff(task_loop.created.instant()));
    let end = task_loop.until_at.as_ref().map(|end| to_jiff(end.instant()));
    let mut all = series.range(from..=end.unwrap_or(Timestamp::MAX));
    let first = all.clone().next().ok_or_else(ended)?;
    let last = all.next_back().filter(|_| end.is_some() || series.is_finite());
    let parts = match series.cron() {
        Some(fields) => cron::parts(fields, first.scheduled())?,
        None => {
            series.rules().iter().flat_map(|it| rules::of_rule(it, first.scheduled())).collect()
        }
    };

    let mut events = Vec::new();
    // A local time cannot name the second pass of a fold, where a start may be.
    if series.cron().is_none() && series.zone().to_timestamp(first.scheduled()) != first.timestamp()
    {
        let (start, rule) =
            (Zone::utc().to_datetime(first.timestamp()), "FREQ=DAILY;COUNT=1".into());
        events.push(Event { zone: None, start, rule, until: None, exdates: Vec::new() });
    }
    for (rule, origin) in parts {
        let event = event(series, rule, origin, &first, last.as_ref());
        events.extend(event.map_err(|error| format!("its schedule cannot be read: {error}"))?);
    }
    if events.is_empty() { Err(ended()) } else { Ok(events) }
}

/// One part of a series, from its first real occurrence to its last, if it has any.
fn event(
    series: &Recurrence,
    rule: String,
    origin: DateTime,
    first: &Occurrence,
    last: Option<&Occurrence>,
) -> loop_recur::Result<Option<Event>> {
    let zone = series.zone();
    let part = Recurrence::builder().start(origin).zone(zone).rule(rule.parse()?).build()?;
    // A cron loop has no exdates, and handles clock changes differently.
    let is_real = |it: &Occurrence| series.cron().is_some() || series.contains(it);
    let end = last.map_or(Timestamp::MAX, Occurrence::timestamp);
    let mut real = part.range(first.timestamp()..=end).filter(is_real);
    let Some(start) = real.next() else { return Ok(None) };
    let until = last.map(|_| real.next_back().as_ref().unwrap_or(&start).timestamp());

    let mut exdates: Vec<_> = (series.exdates().iter().flat_map(|&it| part.range(it..=it)))
        .filter(|it| *it > start && until.is_none_or(|until| it.timestamp() < until))
        .map(|it| it.scheduled())
        .collect();
    exdates.sort_unstable();
    exdates.dedup();
    let zone = (zone != Zone::utc()).then(|| zone.clone());
    Ok(Some(Event { zone, start: start.scheduled(), rule, until, exdates }))
}
