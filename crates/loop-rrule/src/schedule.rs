//! A loop's schedule: one of the engine's recurrences, with keys and an end.

mod occurrences;
mod questions;
mod surprises;
mod words;

use std::mem::ManuallyDrop;

use chrono::{DateTime, Utc};
use loop_recur::{Moment, Recurrence, RecurrenceBuilder, Zone};
use loop_schema::check::too_many_exdates;
use loop_schema::{LoopId, MAX_EXDATES, Result};

use crate::key::KeyStyle;
use crate::occurrence::Occurrence;
use crate::rule::{from_engine, invalid};
use crate::time::{EARLIEST, LATEST, Second, timestamp};
pub use occurrences::Occurrences;

/// A recurrence of any kind, compiled for searching.
///
/// Occurrences fall on whole seconds, in the local years 1 to 9998. A search allocates nothing, and
/// its cost does not grow with the distance from the start. `Display` gives the schedule in words.
///
/// # When the clocks change
///
/// An `rrule` or `interval` keeps its local time of day. A time in a gap moves forward by the
/// length of the gap, and keeps its key:
///
/// ```
/// # use {chrono_tz::America::New_York, loop_rrule::Schedule};
/// let nightly = Schedule::rrule("FREQ=DAILY", "2026-03-01T02:30:00-05:00".parse()?, New_York)?;
/// let moved = nightly.occurrence(&"2026-03-08".parse()?).ok_or("none")?;
/// assert_eq!(moved.local().to_rfc3339(), "2026-03-08T03:30:00-04:00");
/// assert!(moved.moved_from().is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// A time that the clock shows twice means its first pass:
///
/// ```
/// # use {chrono_tz::America::New_York, loop_rrule::Schedule};
/// let nightly = Schedule::rrule("FREQ=DAILY", "2026-10-01T01:30:00-04:00".parse()?, New_York)?;
/// let first = nightly.occurrence(&"2026-11-01".parse()?).ok_or("none")?;
/// assert_eq!(first.local().to_rfc3339(), "2026-11-01T01:30:00-04:00");
/// assert_eq!(nightly.next_after(first.at()).ok_or("none")?.key().as_str(), "2026-11-02");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Under `HOURLY`, `MINUTELY` and `SECONDLY`, a time in a gap neither occurs nor counts.
///
/// Cron behaves as on Debian. If its minute or hour field starts with `*`, it follows the clock, so
/// it does not fire in a gap and fires twice in a fold. Otherwise each match fires once:
/// in the first pass, or at the end of the gap.
#[derive(Debug, Clone)]
pub struct Schedule {
    pub(crate) recurrence: Recurrence,
    pub(crate) trigger: Trigger,
    pub(crate) zone: &'static Zone,
    /// The last instant at which anything may occur.
    pub(crate) end: Second,
    style: KeyStyle,
}

/// What starts an occurrence. Unless it is the clock, the recurrence has no rule.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Trigger {
    Clock,
    Manual,
    OnWake(LoopId),
}

impl Schedule {
    /// Ends the series at an instant, which is included. If it already ends earlier, nothing
    /// changes.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Tz};
    /// let daily = Schedule::rrule("FREQ=DAILY", "2026-06-01T09:00:00Z".parse()?, Tz::UTC)?;
    /// assert_eq!(daily.until("2026-06-03T09:00:00Z".parse()?).range(..).count(), 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn until(mut self, end: DateTime<Utc>) -> Self {
        self.end = self.end.min(end.timestamp().max(EARLIEST));
        self
    }

    /// Also leaves out the occurrences at these instants. They still count toward `COUNT`.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Tz};
    /// let thrice = Schedule::rrule("FREQ=DAILY;COUNT=3", "2026-06-01T09:00:00Z".parse()?, Tz::UTC)?;
    /// let twice = thrice.except(["2026-06-02T09:00:00Z".parse()?])?;
    /// let keys: Vec<_> = twice.range(..).map(|it| it.key().to_string()).collect();
    /// assert_eq!(keys, ["2026-06-01", "2026-06-03"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::InvalidRrule`](crate::Code::InvalidRrule) if that makes more than [`MAX_EXDATES`].
    pub fn except(self, exdates: impl IntoIterator<Item = DateTime<Utc>>) -> Result<Self> {
        let all = joined(self.recurrence.exdates(), exdates).ok_or_else(too_many_exdates)?;
        self.rebuild(|builder| builder.exdates(all))
    }

    /// Also occurs at these instants, as with `RDATE`.
    ///
    /// These extra dates do not count toward `COUNT`, and may lie before the start or after
    /// `UNTIL`. Exdates and [`until`](Self::until) apply to them too. An extra date's key is its
    /// local time to the second, unless the schedule occurs at that time anyway.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Tz};
    /// let twice = Schedule::rrule("FREQ=WEEKLY;COUNT=2", "2026-06-01T09:00:00Z".parse()?, Tz::UTC)?;
    /// let thrice = twice.including(["2026-06-04T15:00:00Z".parse()?])?;
    /// let keys: Vec<_> = thrice.range(..).map(|it| it.key().to_string()).collect();
    /// assert_eq!(keys, ["2026-W23", "2026-06-04T15:00:00", "2026-W24"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::InvalidRrule`](crate::Code::InvalidRrule) if that makes more than 10,000, or one is
    /// outside the years 1 to 9998.
    pub fn including(self, dates: impl IntoIterator<Item = DateTime<Utc>>) -> Result<Self> {
        let all = joined(self.recurrence.rdates(), dates).ok_or_else(|| {
            invalid("rdates", format!("the extra dates are over the limit of {MAX_EXDATES}"))
        })?;
        self.rebuild(|builder| builder.rdates(all))
    }

    /// The engine's recurrence, for questions in jiff's types. It lacks the end that
    /// [`until`](Self::until) or the loop's `until_at` sets.
    pub fn recurrence(&self) -> &Recurrence {
        &self.recurrence
    }

    pub(crate) fn build(
        builder: RecurrenceBuilder,
        trigger: Trigger,
        zone: &'static Zone,
    ) -> Result<Self> {
        let recurrence = builder.zone(zone).build().map_err(from_engine)?;
        Ok(Self { style: KeyStyle::of(&recurrence), recurrence, trigger, zone, end: LATEST })
    }

    pub(crate) fn rebuild(
        self,
        change: impl FnOnce(RecurrenceBuilder) -> RecurrenceBuilder,
    ) -> Result<Self> {
        let recurrence = change(self.recurrence.to_builder()).build().map_err(from_engine)?;
        Ok(Self { recurrence, ..self })
    }

    #[inline(always)]
    fn first_from(&self, from: Second) -> Option<Occurrence> {
        // The zone is bundled, so dropping the occurrence would free nothing. But the drop code
        // would keep it out of the CPU's registers, and make a simple search a third slower.
        let found =
            ManuallyDrop::new(self.recurrence.next_after(timestamp(from.saturating_sub(1)))?);
        Some(self.with_key(&found)).filter(|found| found.second <= self.end)
    }

    #[inline]
    fn last_until(&self, to: Second) -> Option<Occurrence> {
        let found =
            ManuallyDrop::new(self.recurrence.previous_before(timestamp(to.min(self.end) + 1))?);
        Some(self.with_key(&found))
    }

    #[inline]
    fn with_key(&self, found: &loop_recur::Occurrence) -> Occurrence {
        Occurrence::new(found, self.style)
    }
}

// The two searches in seconds since 1970, for the npm package. In WebAssembly, converting to a
// `DateTime` and back costs as much as a search.
#[doc(hidden)]
impl Schedule {
    pub fn first_second_from(&self, from: i64) -> Option<i64> {
        self.first_from(from).map(|found| found.second)
    }

    pub fn last_second_until(&self, to: i64) -> Option<i64> {
        self.last_until(to).map(|found| found.second)
    }
}

/// Both lists as one, unless that is over the limit. An endless list is over the limit too.
fn joined(old: &[Moment], new: impl IntoIterator<Item = DateTime<Utc>>) -> Option<Vec<Moment>> {
    let new = new.into_iter().map(|at| timestamp(at.timestamp()).into());
    let all: Vec<_> = old.iter().copied().chain(new).take(MAX_EXDATES + 1).collect();
    (all.len() <= MAX_EXDATES).then_some(all)
}
