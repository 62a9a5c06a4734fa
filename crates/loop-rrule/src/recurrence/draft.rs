//! From the fields of a recurrence to its schedule, finding every problem on the way.

use std::borrow::Cow;

use chrono::{DateTime, NaiveDate, Utc};
use loop_recur::{Moment, Rule, Zone};
use loop_schema::check::{RecurrenceFields, RruleFields};
use loop_schema::wire::{Clock, Written};
use loop_schema::{Code, Error, Result};

use crate::constructors::{self, local_time};
use crate::rule::{invalid, parse_rule, parse_subset};
use crate::schedule::{Schedule, Trigger};
use crate::time::{self, Second, civil, timestamp};
use crate::zone_name::{load_zone, zone_of_field};

/// Which rules are valid.
#[derive(Clone, Copy)]
pub(super) enum Grammar {
    /// An error suggests an equivalent rule. Finding one may take milliseconds.
    Subset,
    SubsetWithoutOffer,
    Whole,
}

/// Compiles a recurrence, and continues after an error as far as it can. The order of the checks is
/// part of the API, because the validator reports only the first error.
pub(super) struct Compiler<'a> {
    /// The series' zone, or `None` if the caller has already reported it as invalid.
    timezone: Option<&'a str>,
    until_at: Option<DateTime<Utc>>,
    grammar: Grammar,
    pub(super) faults: Vec<Error>,
}

/// A schedule whose exdates and series' end are not yet applied.
pub(super) struct Draft {
    pub(super) schedule: Schedule,
    /// In the order of the list.
    pub(super) exdates: Vec<Exdate>,
}

pub(super) struct Exdate {
    pub(super) instant: DateTime<Utc>,
    /// The day, if it was written as a date alone.
    pub(super) date: Option<NaiveDate>,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(
        timezone: Option<&'a str>,
        until_at: Option<DateTime<Utc>>,
        grammar: Grammar,
    ) -> Self {
        Self { timezone, until_at, grammar, faults: Vec::new() }
    }

    pub(super) fn first_fault(mut self, fields: RecurrenceFields<'_>) -> Result<Draft> {
        let draft = self.draft(fields);
        let no_zone = || Error::new(Code::UnknownTimezone, "timezone", "the series has no zone");
        draft.ok_or_else(|| self.faults.into_iter().next().unwrap_or_else(no_zone))
    }

    /// Returns `None` if any error was found. The errors are in `faults`.
    pub(super) fn draft(&mut self, fields: RecurrenceFields<'_>) -> Option<Draft> {
        let mut exdates = Vec::new();
        let schedule = match fields {
            RecurrenceFields::Rrule(fields) => self.rrule(fields, &mut exdates)?,
            RecurrenceFields::Cron { expression, anchor_tz } => {
                let cron = self.keep(cron(expression));
                let zone = self.anchor_zone(anchor_tz, Code::InvalidCron);
                self.series_zone();
                self.keep(Schedule::of_cron(cron?, zone?))?
            }
            RecurrenceFields::Interval { every, unit, anchor_at } => {
                let (every, unit, anchor) =
                    (self.keep(every), self.keep(unit), self.keep(anchor_at));
                let zone = self.series_zone()?;
                self.keep(Schedule::of_interval(every?, unit?, start(anchor?), zone))?
            }
            RecurrenceFields::Manual => {
                let zone = self.series_zone()?;
                self.keep(Schedule::untimed(Trigger::Manual, zone))?
            }
            RecurrenceFields::OnWake { source_loop_ref } => {
                let (source, zone) = (self.keep(source_loop_ref), self.series_zone());
                self.keep(Schedule::untimed(Trigger::OnWake(source?), zone?))?
            }
        };
        self.faults.is_empty().then_some(Draft { schedule, exdates })
    }

    fn rrule(&mut self, fields: RruleFields<'_>, exdates: &mut Vec<Exdate>) -> Option<Schedule> {
        let (text, dtstart) = (self.keep(fields.rrule), self.keep(fields.dtstart));
        let zone = self.anchor_zone(fields.anchor_tz, Code::InvalidRrule);
        if let Some(zone) = zone.filter(|zone| self.timezone.is_some_and(|own| own != zone.name()))
        {
            let message = format!(
                "`anchor_tz` is `{}`, and the series' `timezone` must be written the same way; change one of them",
                zone.name()
            );
            self.faults.push(invalid("timezone_mismatch", message).with_pointer("/anchor_tz"));
        }
        let start = dtstart.map(start);
        let written = self.keep(fields.exdates).unwrap_or_default();
        let written: Vec<_> = written.into_iter().filter_map(|exdate| self.keep(exdate)).collect();
        if let Some(zone) = zone {
            *exdates = self.exdates(&written, start, zone);
        }
        let rule = text.and_then(|text| self.rule(&text, start, zone));
        self.keep(fields.source_ical);
        self.keep(Schedule::of_rule(rule?, start?, zone?))
    }

    fn rule(
        &mut self,
        text: &str,
        start: Option<Moment>,
        zone: Option<&'static Zone>,
    ) -> Option<Rule> {
        let rule = match (self.grammar, start.zip(zone)) {
            (Grammar::Whole, _) => parse_rule(text),
            (Grammar::Subset, Some((start, zone))) => constructors::subset_rule(text, start, zone),
            (Grammar::Subset, None) | (Grammar::SubsetWithoutOffer, _) => parse_subset(text),
        };
        let rule = self.keep(rule.map_err(|error| error.with_pointer("/rrule")))?;
        if let (Some(until), Some(zone), Some(end)) = (rule.until(), zone, self.until_at)
            && last_second(until, zone) > end.timestamp()
        {
            let message =
                "UNTIL is later than the series' `until_at`; move one of them, or drop UNTIL";
            self.faults.push(invalid("UNTIL", message).with_pointer("/rrule"));
        }
        Some(rule)
    }

    fn exdates(
        &mut self,
        written: &[Written],
        start: Option<Moment>,
        zone: &'static Zone,
    ) -> Vec<Exdate> {
        let mut times: Vec<_> = written.iter().map(|&it| instant_of(it, start, zone)).collect();
        let exdate = |(written, &time): (&Written, _)| Exdate {
            instant: time,
            date: (written.clock == Clock::Date).then(|| written.wall.date()),
        };
        let exdates = written.iter().zip(&times).map(exdate).collect();
        times.sort_unstable();
        // Duplicate exdates are an error only in a stored loop.
        if !matches!(self.grammar, Grammar::Whole)
            && let Some(pair) = times.windows(2).find(|pair| pair[0] == pair[1])
        {
            let message = format!("two exdates are the same instant, {:?}; remove one", pair[0]);
            self.faults.push(invalid("duplicate_exdate", message).with_pointer("/exdates"));
        }
        exdates
    }

    fn anchor_zone(&mut self, name: Result<Cow<'_, str>>, code: Code) -> Option<&'static Zone> {
        let zone = name.and_then(|name| zone_of_field(&name, code, "anchor_tz"));
        self.keep(zone.map_err(|error| error.with_pointer("/anchor_tz")))
    }

    fn series_zone(&mut self) -> Option<&'static Zone> {
        self.keep(load_zone(self.timezone?))
    }

    fn keep<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|fault| self.faults.push(fault)).ok()
    }
}

impl Draft {
    pub(super) fn finish(self, until_at: Option<DateTime<Utc>>) -> Result<Schedule> {
        let mut schedule = self.schedule;
        if !self.exdates.is_empty() {
            schedule = schedule.except(self.exdates.iter().map(|it| it.instant))?;
        }
        Ok(match until_at {
            Some(end) => schedule.until(end),
            None => schedule,
        })
    }

    /// The instant of a date in this series, by the same rules as for an exdate.
    pub(super) fn instant_of(&self, written: Written) -> DateTime<Utc> {
        instant_of(written, self.schedule.recurrence.start(), self.schedule.zone)
    }
}

/// Makes an error's pointer relative to the loop instead of its recurrence. An error with no
/// pointer is about the loop's `timezone`.
pub(super) fn from_loop(error: Error) -> Error {
    let pointer = error.pointer().map(|below| format!("/recurrence{below}"));
    error.with_pointer(pointer.unwrap_or_else(|| "/timezone".into()))
}

/// The last instant that an `UNTIL` includes. A date lasts through its local day.
pub(crate) fn last_second(until: Moment, zone: &Zone) -> Second {
    match until {
        Moment::Date(date) => zone.to_timestamp(date.at(23, 59, 59, 0)).as_second(),
        Moment::Local(time) => zone.to_timestamp(time).as_second(),
        Moment::Utc(time) => time::naive(time).and_utc().timestamp(),
    }
}

/// A start with no offset keeps its local time, even if that day's gap skips it.
fn start(written: Written) -> Moment {
    match written.clock {
        Clock::Date | Clock::Local => civil(written.wall).into(),
        Clock::Utc | Clock::Offset(_) => timestamp(written.instant().timestamp()).into(),
    }
}

/// A time with no offset is a local time in `zone`. A date alone takes the start's time of day.
fn instant_of(written: Written, start: Option<Moment>, zone: &'static Zone) -> DateTime<Utc> {
    let local_start = start.map(|start| local_time(start, zone));
    let local = match written.clock {
        Clock::Utc | Clock::Offset(_) => return written.instant(),
        Clock::Local => civil(written.wall),
        Clock::Date => {
            civil(written.wall).date().to_datetime(local_start.unwrap_or_default().time())
        }
    };
    // The start may be in the second pass of a fold, which its local time does not say.
    let moment = start.filter(|_| local_start == Some(local)).unwrap_or(local.into());
    time::utc(zone.to_timestamp(moment).as_second())
}

fn cron(expression: Result<Cow<'_, str>>) -> Result<loop_recur::Cron> {
    constructors::stored_cron(&expression?).map_err(|error| error.with_pointer("/expression"))
}
