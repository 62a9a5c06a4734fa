//! The compiled schedule.

mod extra_dates;
mod occurrences;
mod questions;
mod seconds;
mod surprises;
mod words;

use chrono::{DateTime, Utc};
use loop_schema::check::too_many_exdates;
use loop_schema::{LoopId, MAX_EXDATES, Result};

#[cfg(feature = "cron")]
use crate::cron::Cron;
use crate::exdates::Exdates;
use crate::occurrence::Occurrence;
use crate::pattern::ShortMonths;
use crate::rule::Rule;
use crate::sorted::Sorted;
use crate::timeline::{Start, Timeline};
use crate::units::Instant;
use crate::zone::Zone;
pub use occurrences::{IntoOccurrences, Occurrences};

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
/// Cron has Debian's rule. If its minute or hour field starts with `*`, it tracks the wall clock,
/// so a gap has no run and a repeated hour has two. Otherwise each match fires once,
/// on the first pass or as the gap ends.
#[derive(Debug, Clone)]
pub struct Schedule {
    pub(crate) kind: Kind,
    pub(crate) zone: &'static Zone,
    /// The last instant at which anything may occur.
    pub(crate) end: Instant,
    pub(crate) exdates: Exdates,
    /// Instants at which it also occurs.
    pub(crate) extra_dates: Sorted<Instant>,
}

#[derive(Debug, Clone)]
#[allow(
    clippy::large_enum_variant,
    reason = "the large kinds are the common ones, and are searched in place"
)]
pub(crate) enum Kind {
    Rule(Anchored),
    #[cfg(feature = "cron")]
    Cron(Cron),
    Manual,
    OnWake(LoopId),
}

/// A rule with its start. An `interval` is one too, with no `BY` part, whose months clamp.
#[derive(Debug, Clone)]
pub(crate) struct Anchored {
    pub(crate) rule: Rule,
    pub(crate) start: Start,
    pub(crate) short_months: ShortMonths,
    timeline: Option<Timeline>,
}

impl Schedule {
    /// Ends the series at an instant, which is included. An earlier end still holds.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Tz};
    /// let daily = Schedule::rrule("FREQ=DAILY", "2026-06-01T09:00:00Z".parse()?, Tz::UTC)?;
    /// assert_eq!(daily.until("2026-06-03T09:00:00Z".parse()?).range(..).count(), 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn until(mut self, end: DateTime<Utc>) -> Self {
        self.end = self.end.min(Instant::of(end).max(Instant::EARLIEST));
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
        let added = exdates.into_iter().map(Instant::of);
        let all = self.exdates.all().iter().copied().chain(added).take(MAX_EXDATES + 1).collect();
        self.with_exdates(all)
    }

    pub(crate) fn of(kind: Kind, zone: &'static Zone) -> Self {
        Self {
            kind,
            zone,
            end: Instant::LATEST,
            exdates: Exdates::default(),
            extra_dates: Sorted::default(),
        }
    }

    pub(crate) fn of_rule(
        rule: Rule,
        start: Start,
        short_months: ShortMonths,
        zone: &'static Zone,
    ) -> Self {
        let timeline = Timeline::new(&rule, start, short_months, zone);
        Self::of(Kind::Rule(Anchored { rule, start, short_months, timeline }), zone)
    }

    pub(crate) fn start(&self) -> Option<Start> {
        if let Kind::Rule(anchored) = &self.kind { Some(anchored.start) } else { None }
    }

    /// Whether it would occur at an instant, but for the end and the exdates.
    pub(crate) fn is_scheduled_at(&self, instant: Instant) -> bool {
        self.scheduled_from(instant).is_some_and(|found| found.instant == instant)
    }

    /// Replaces the exdates.
    pub(crate) fn with_exdates(mut self, instants: Vec<Instant>) -> Result<Self> {
        if instants.len() > MAX_EXDATES {
            return Err(too_many_exdates());
        }
        let start = self.start().map_or(Instant::EARLIEST, |start| start.instant);
        self.exdates = Exdates::new(instants, start, |from| self.scheduled_from(from));
        Ok(self)
    }

    #[inline]
    fn first_from(&self, from: Instant) -> Option<Occurrence> {
        if self.is_plain() {
            return self.own_from(from, self.end);
        }
        let kept = self.exdates.keep(self.scheduled_from(from)?).map_or_else(|run| run.next, Some);
        kept.filter(|kept| kept.instant <= self.end)
    }

    #[inline]
    fn last_until(&self, to: Instant) -> Option<Occurrence> {
        let mut to = to.min(self.end);
        if self.is_plain() {
            return self.own_until(to);
        }
        loop {
            match self.exdates.keep(self.or_extra_date_until(to, self.own_until(to))?) {
                Ok(kept) => return Some(kept),
                Err(run) => to = run.start - 1,
            }
        }
    }

    #[inline]
    fn is_plain(&self) -> bool {
        self.exdates.all().is_empty() && self.extra_dates.is_empty()
    }

    /// The first occurrence from an instant on, before the end and the exdates are applied.
    #[inline]
    fn scheduled_from(&self, from: Instant) -> Option<Occurrence> {
        let own = self.own_from(from, Instant::LATEST);
        if self.extra_dates.is_empty() { own } else { self.or_extra_date_from(from, own) }
    }

    /// The first occurrence of the rule or expression itself between two instants.
    #[inline]
    fn own_from(&self, from: Instant, to: Instant) -> Option<Occurrence> {
        let from = Some(from.max(Instant::EARLIEST)).filter(|&from| from <= to)?;
        match &self.kind {
            Kind::Rule(rule) => rule.timeline.as_ref()?.first_between(self.zone, from, to),
            #[cfg(feature = "cron")]
            Kind::Cron(cron) => cron.first_from(self.zone, from).filter(|it| it.instant <= to),
            Kind::Manual | Kind::OnWake(_) => None,
        }
    }

    #[inline]
    fn own_until(&self, to: Instant) -> Option<Occurrence> {
        let to = to.max(Instant::EARLIEST);
        match &self.kind {
            Kind::Rule(rule) => rule.timeline.as_ref()?.last_until(self.zone, to),
            #[cfg(feature = "cron")]
            Kind::Cron(cron) => cron.last_until(self.zone, to),
            Kind::Manual | Kind::OnWake(_) => None,
        }
    }
}
