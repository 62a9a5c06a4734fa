//! Every error in a loop's schedule, and warnings about what may cause trouble later.

use std::borrow::Cow;
use std::fmt::Display;

use chrono::TimeDelta;
use loop_json::{Json, Pointer};
use loop_recur::Zone;
use loop_schema::check::{MOST_UNKNOWN_FIELDS, RecurrenceFields};
use loop_schema::wire::{Clock, Written};
use loop_schema::{Code, Error, Timestamp};

use super::draft::{Compiler, Draft, Grammar, from_loop};
use crate::time::{LATEST, in_zone, timestamp};
use crate::zone_name::{exact_zone, load_zone};

/// Every error and warning in a loop's schedule, each with a pointer relative to the loop.
///
/// Pass `None` for a recurrence or a zone whose error you have already reported.
pub fn check_schedule(
    recurrence: Option<Json<'_>>,
    timezone: Option<&str>,
    until_at: Option<&Timestamp>,
) -> Vec<Error> {
    let mut found = Findings(Vec::new());
    // A bad zone is reported once, and the rule is still checked.
    let zone = timezone.and_then(|name| {
        let zone = load_zone(name);
        zone.map_err(|error| found.0.push(from_loop(error))).ok()
    });
    match recurrence.map(RecurrenceFields::read) {
        Some(Ok((fields, unknown))) => {
            found.unknown_fields(&unknown);
            found.recurrence(fields, zone, until_at);
        }
        Some(Err(error)) => found.0.push(from_loop(error)),
        None => {}
    }
    found.0
}

struct Findings(Vec<Error>);

impl Findings {
    fn recurrence(
        &mut self,
        fields: RecurrenceFields<'_>,
        zone: Option<&Zone>,
        until_at: Option<&Timestamp>,
    ) {
        let rule_field = match &fields {
            RecurrenceFields::Rrule(rrule) => {
                let own_zone = rrule.anchor_tz.as_deref().ok().and_then(exact_zone);
                rrule.dtstart.iter().for_each(|&start| self.start("dtstart", start, own_zone));
                self.exdates(rrule.exdates.as_deref().unwrap_or_default());
                "/recurrence/rrule"
            }
            RecurrenceFields::Interval { anchor_at, .. } => {
                anchor_at.iter().for_each(|&start| self.start("anchor_at", start, zone));
                "/recurrence"
            }
            RecurrenceFields::Cron { anchor_tz, .. } => {
                let own_zone = anchor_tz.as_deref().ok().and_then(exact_zone);
                if own_zone.zip(zone).is_some_and(|(own, zone)| own.name() != zone.name()) {
                    let message = "the expression is read in `anchor_tz`, which is not the series' `timezone`; make them the same, unless that is intended";
                    self.warn(Code::SurprisingSchedule, "/recurrence/anchor_tz", message);
                }
                "/recurrence/expression"
            }
            RecurrenceFields::Manual | RecurrenceFields::OnWake { .. } => "/recurrence",
        };
        let end = until_at.map(Timestamp::instant);
        let mut compiler = Compiler::new(zone.map(|zone| zone.name()), end, Grammar::Subset);
        let draft = compiler.draft(fields);
        self.0.extend(compiler.faults.into_iter().map(from_loop));
        if let Some(draft) = draft.filter(|draft| draft.schedule.is_timed()) {
            self.occurrences(draft, rule_field, until_at);
        }
    }

    /// Warnings that can be found only by looking at the occurrences of a valid schedule.
    fn occurrences(&mut self, draft: Draft, rule_field: &str, until_at: Option<&Timestamp>) {
        let end = until_at.map_or(LATEST, |end| end.instant().timestamp());
        for (index, exdate) in draft.exdates.iter().enumerate() {
            let second = exdate.instant.timestamp();
            if second > end || !draft.schedule.recurrence.contains(timestamp(second)) {
                let message = "this exdate matches no occurrence, so it leaves nothing out; look at its time and its offset, or give the date alone";
                self.warn(Code::UnusedExdate, format_args!("/recurrence/exdates/{index}"), message);
            }
        }
        let Ok(schedule) = draft.finish(None) else { return };
        if let Some(date) =
            until_at.filter(|end| end.is_date()).map(|end| end.instant().date_naive())
            && schedule.on_day(date).last().is_some_and(|last| last.second > end)
        {
            let message = "a date alone ends the series at midnight UTC, before that day's occurrence; add a time and an offset";
            self.warn(Code::SurprisingSchedule, "/until_at", message);
        }
        if schedule.range(..).next().is_none_or(|first| first.second > end) {
            let message =
                "the schedule has no occurrence at all; look at its days, its exdates and its end";
            self.warn(Code::NeverFires, "/recurrence", message);
        } else {
            schedule
                .surprises()
                .for_each(|why| self.warn(Code::SurprisingSchedule, rule_field, why));
        }
    }

    fn start(&mut self, field: &str, start: Written, zone: Option<&Zone>) {
        let is_foreign = |offset: TimeDelta, zone: &Zone| {
            let own = in_zone(start.instant(), zone).offset().local_minus_utc();
            !offset.is_zero() && offset.num_seconds() != i64::from(own)
        };
        let (code, message) = match start.clock {
            Clock::Date => (
                Code::AmbiguousTime,
                "is a date alone, which we read as 00:00 in the series' zone, and others may not; add a time and an offset",
            ),
            Clock::Local => (
                Code::AmbiguousTime,
                "has no offset; we read it on the clock of the series' zone, and others may not, so add one",
            ),
            Clock::Offset(offset) if zone.is_some_and(|zone| is_foreign(offset, zone)) => (
                Code::SurprisingSchedule,
                "has an offset that its zone does not have then, so the series runs at a different local time from the one written; correct the offset",
            ),
            Clock::Offset(_) | Clock::Utc => return,
        };
        self.warn(code, format_args!("/recurrence/{field}"), format!("`{field}` {message}"));
    }

    fn exdates(&mut self, exdates: &[Result<Written, Error>]) {
        for (index, exdate) in exdates.iter().enumerate() {
            let message = match exdate.as_ref().map(|exdate| exdate.clock) {
                Ok(Clock::Date) => {
                    "this exdate is a date alone, which we read as that local day's occurrence, and others may not; add its time and an offset"
                }
                Ok(Clock::Local) => {
                    "this exdate has no offset; we read it on the clock of the series' zone, and others may not, so add one"
                }
                Ok(Clock::Utc | Clock::Offset(_)) | Err(_) => continue,
            };
            self.warn(Code::AmbiguousTime, format_args!("/recurrence/exdates/{index}"), message);
        }
    }

    fn unknown_fields(&mut self, names: &[Cow<'_, str>]) {
        let recurrence = Pointer::Root("/recurrence");
        for name in names {
            let message = match &**name {
                "exdates" => "only an `rrule` recurrence has `exdates`, so these leave nothing out",
                "exdate" => {
                    "this field has no effect; an `rrule` recurrence lists its excluded dates in `exdates`"
                }
                "rdate" | "rdates" => {
                    "a loop has no extra dates, so this has no effect; make each a one-time task"
                }
                _ => "a recurrence of this kind has no such field, so it has no effect",
            };
            self.warn(Code::UnknownField, Pointer::Key(&recurrence, name), message);
        }
        if names.len() >= MOST_UNKNOWN_FIELDS {
            let message = format!(
                "the check lists only the first {MOST_UNKNOWN_FIELDS} unknown fields of a recurrence"
            );
            self.warn(Code::UnknownField, recurrence, message);
        }
    }

    fn warn(&mut self, code: Code, pointer: impl Display, message: impl Into<String>) {
        self.0.push(Error::new(code, "recurrence", message).with_pointer(pointer.to_string()));
    }
}
