//! A record's `last_run`, against the caller's clock.

use std::time::Duration;

use loop_schema::check::Faults;
use loop_schema::chrono::{DateTime, TimeDelta, Utc};
use loop_schema::{Code, Timestamp};

use super::faults::add_at_field;
use crate::Document;

/// The first occurrence of a loop that is strictly after an instant.
pub(super) type NextAfter<'a> = &'a dyn Fn(DateTime<Utc>) -> Option<DateTime<Utc>>;

/// The current time and the limits for staleness, if the caller gave them.
#[derive(Clone, Copy, Default)]
pub(super) struct Clock<'a> {
    pub(super) now: Option<DateTime<Utc>>,
    pub(super) max_age: Option<Duration>,
    pub(super) next_after: Option<NextAfter<'a>>,
}

impl Clock<'_> {
    pub(super) fn check(&self, record: &Document, faults: &mut Faults<'_>) {
        if last_run(record).flatten().zip(self.now).is_some_and(|(run, now)| is_future(run, now)) {
            let message = "`last_run` is over a day ahead of the clock; write the time of the run";
            add_at_field(faults, Code::FutureRun, record, "last_run", message);
        }
        if let Some(cause) = self.staleness(record) {
            let message =
                format_args!("{cause}; check that the loop still runs and updates its record");
            add_at_field(faults, Code::StaleState, record, "last_run", message);
        }
    }

    /// Why a record is stale, if it is.
    pub(super) fn staleness(&self, record: &Document) -> Option<&'static str> {
        let (run, now) = last_run(record).flatten().zip(self.now)?;
        if !record.list("stop_conditions_met").is_empty() {
            return None;
        }
        let second = self.next_after.and_then(|next_after| next_after(next_after(run)?));
        if second.is_some_and(|second| second <= now) {
            return Some("two occurrences of the loop have passed since `last_run`");
        }
        let age = (now - run).to_std().ok()?;
        (age > self.max_age?).then_some("`last_run` is older than the maximum age")
    }
}

/// A day allows for a clock that is off, and for a local date taken as UTC.
pub fn is_future(run: DateTime<Utc>, now: DateTime<Utc>) -> bool {
    run - now > TimeDelta::days(1)
}

/// `Some(None)` before the first run, and `None` if it cannot be read.
pub(crate) fn last_run(record: &Document) -> Option<Option<DateTime<Utc>>> {
    match record.record().get("last_run") {
        None => Some(None),
        Some(value) => {
            Timestamp::read_unambiguous(value.text()?).ok().map(|run| Some(run.instant()))
        }
    }
}
