//! The compiled schedule, and the questions that it answers.

use std::iter::Rev;
use std::num::NonZeroU32;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use chrono::{DateTime, FixedOffset, Utc};
use chrono_tz::Tz;
use loop_schema::{Code, Error, IntervalUnit, LoopId, MAX_EXDATES, OccurrenceKey, Result};

use crate::calendar::{EARLIEST, LATEST};
#[cfg(feature = "cron")]
use crate::cron::Cron;
use crate::days::{DaySeries, Start};
use crate::exdates::Exdates;
use crate::nearest_zone::unknown_zone;
use crate::occurrence::{key_start, with_offset};
use crate::rule::{self, Rule, Until};
use crate::zone::Zone;
use crate::{Occurrence, Occurrences};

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
/// Cron follows Debian. If its minute or hour field starts with `*`, it tracks the wall clock,
/// so a gap has no run and a repeated hour has two. Otherwise each match fires once,
/// on the first pass or as the gap ends.
#[derive(Debug, Clone)]
pub struct Schedule {
    pub(crate) kind: Kind,
    pub(crate) zone: Arc<Zone>,
    /// The last instant at which anything may occur.
    pub(crate) end: i64,
    pub(crate) exdates: Exdates,
}

#[derive(Debug, Clone)]
#[allow(
    clippy::large_enum_variant,
    reason = "the large kinds are the common ones, and are searched in place"
)]
pub(crate) enum Kind {
    Days {
        rule: Rule,
        start: Start,
        series: Option<DaySeries>,
    },
    #[cfg(feature = "cron")]
    Cron(Cron),
    Manual,
    OnWake(LoopId),
}

impl Schedule {
    /// Compiles an RRULE. `dtstart` gives the time of day, and is an occurrence only if it matches.
    ///
    /// Only the name of `zone` is used: its offsets come from the bundled database.
    ///
    /// # Errors
    /// [`Code::InvalidRrule`], whose detail names the part at fault.
    pub fn rrule(rule: &str, dtstart: DateTime<Utc>, zone: Tz) -> Result<Self> {
        let zone = load(zone.name(), Code::InvalidRrule, "anchor_tz")?;
        let start = Start::new(dtstart.timestamp(), &zone);
        Ok(Self::of_rule(Rule::parse(rule, start)?, start, zone))
    }

    /// Compiles a five-field cron expression, or a nickname such as `@daily`.
    ///
    /// # Errors
    /// [`Code::InvalidCron`], also for an expression that can never fire.
    #[cfg(feature = "cron")]
    pub fn cron(expression: &str, zone: Tz) -> Result<Self> {
        Ok(Self::of(
            Kind::Cron(Cron::parse(expression)?),
            load(zone.name(), Code::InvalidCron, "anchor_tz")?,
        ))
    }

    /// Occurs at `anchor`, and then every so many calendar days, weeks or months. Months clamp and
    /// do not drift: 31 January, 28 February, 31 March.
    ///
    /// # Errors
    /// [`Code::UnknownTimezone`] if the bundled database lacks the zone.
    pub fn interval(
        every: NonZeroU32,
        unit: IntervalUnit,
        anchor: DateTime<Utc>,
        zone: Tz,
    ) -> Result<Self> {
        let zone = load(zone.name(), Code::UnknownTimezone, "timezone")?;
        Ok(Self::of_rule(Rule::every(every, unit), Start::new(anchor.timestamp(), &zone), zone))
    }

    /// Ends the series at an instant, which is included. An earlier end still holds.
    #[must_use]
    pub fn until(mut self, end: DateTime<Utc>) -> Self {
        self.end = self.end.min(end.timestamp().max(EARLIEST));
        self
    }

    /// Also leaves out the occurrences at these instants. They still count toward `COUNT`.
    ///
    /// # Errors
    /// [`Code::InvalidRrule`] if that makes more than [`MAX_EXDATES`](loop_schema::MAX_EXDATES).
    pub fn except(mut self, exdates: impl IntoIterator<Item = DateTime<Utc>>) -> Result<Self> {
        let added = exdates.into_iter().map(|exdate| exdate.timestamp().min(LATEST));
        let mut instants: Vec<_> =
            self.exdates.instants().iter().copied().chain(added).take(MAX_EXDATES + 1).collect();
        if instants.len() > MAX_EXDATES {
            return Err(too_many_exdates());
        }
        let start = if let Kind::Days { start, .. } = self.kind { start.instant } else { EARLIEST };
        instants.retain(|&exdate| exdate >= start);
        self.exdates = Exdates::new(instants, |from| self.scheduled_from(from));
        Ok(self)
    }

    /// The first occurrence strictly after an instant.
    pub fn next_after(&self, instant: DateTime<Utc>) -> Option<Occurrence> {
        self.first_from(instant.timestamp() + 1)
    }

    /// The latest occurrence at or before an instant.
    pub fn latest_at_or_before(&self, instant: DateTime<Utc>) -> Option<Occurrence> {
        self.last_until(instant.timestamp())
    }

    /// The occurrences strictly after an instant, the earliest first.
    pub fn after(&self, instant: DateTime<Utc>) -> Occurrences<'_> {
        self.range((Bound::Excluded(instant), Bound::Unbounded))
    }

    /// The occurrences at or before an instant, the latest first.
    pub fn at_or_before(&self, instant: DateTime<Utc>) -> Rev<Occurrences<'_>> {
        self.range(..=instant).rev()
    }

    /// The occurrences in a range, such as `from..to`, `from..=to` or `..`.
    pub fn range(&self, range: impl RangeBounds<DateTime<Utc>>) -> Occurrences<'_> {
        let ceiling = |instant: &DateTime<Utc>| {
            instant.timestamp() + i64::from(instant.timestamp_subsec_nanos() > 0)
        };
        let from = match range.start_bound() {
            Bound::Included(from) => ceiling(from),
            Bound::Excluded(from) => from.timestamp() + 1,
            Bound::Unbounded => EARLIEST,
        };
        let to = match range.end_bound() {
            Bound::Included(to) => to.timestamp(),
            Bound::Excluded(to) => ceiling(to) - 1,
            Bound::Unbounded => LATEST,
        };
        Occurrences { schedule: self, from, to }
    }

    /// The occurrence that a key names, if the series has it.
    pub fn occurrence(&self, key: &OccurrenceKey) -> Option<Occurrence> {
        let local = key_start(key.as_str())?;
        let instant = match &self.kind {
            Kind::Days { series, .. } => series.as_ref()?.scheduled_from(&self.zone, local)?,
            #[cfg(feature = "cron")]
            Kind::Cron(_) => Cron::instant_of(&self.zone, local, key.as_str().ends_with("_2")),
            Kind::Manual | Kind::OnWake(_) => return None,
        };
        self.first_from(instant).filter(|found| found.spell_key().as_str() == key.as_str())
    }

    /// Whether the clock starts this series. It does not start a `manual` or `on_wake` one.
    pub fn is_timed(&self) -> bool {
        !matches!(self.kind, Kind::Manual | Kind::OnWake(_))
    }

    /// The zone of the occurrences, unless it is newer than `chrono-tz`'s list of names.
    pub fn timezone(&self) -> Option<Tz> {
        self.zone.name.parse().ok()
    }

    /// Any instant, on the clock of the schedule's zone.
    pub fn local_time(&self, instant: DateTime<Utc>) -> DateTime<FixedOffset> {
        with_offset(instant, self.zone.span(instant.timestamp()).offset as i32)
    }

    /// A sentence on why this valid schedule probably does not do what its author meant.
    pub fn surprise(&self) -> Option<&'static str> {
        match &self.kind {
            Kind::Days { rule, start, .. } => rule.surprise(*start),
            #[cfg(feature = "cron")]
            Kind::Cron(cron) => cron.surprise(),
            Kind::Manual | Kind::OnWake(_) => None,
        }
    }

    pub(crate) fn of(kind: Kind, zone: Arc<Zone>) -> Self {
        Self { kind, zone, end: LATEST, exdates: Exdates::default() }
    }

    pub(crate) fn of_rule(rule: Rule, start: Start, zone: Arc<Zone>) -> Self {
        // A last day bounds the days themselves, since a gap may move its occurrence past midnight.
        let end = rule
            .until
            .filter(|until| !matches!(until, Until::Day(_)))
            .map_or(LATEST, |until| until.instant(&zone).min(LATEST));
        Self { end, ..Self::of(Kind::Days { series: rule.series(start), rule, start }, zone) }
    }

    #[inline]
    pub(crate) fn first_from(&self, instant: i64) -> Option<Occurrence> {
        let from = Some(instant.max(EARLIEST)).filter(|&from| from <= self.end)?;
        let found = self.scheduled_from(from)?;
        let kept = match self.exdates.judge(found.instant) {
            Ok(skipped_exdates) => Occurrence { skipped_exdates, ..found },
            Err(run) => run.next?,
        };
        (kept.instant <= self.end).then_some(kept)
    }

    #[inline]
    pub(crate) fn last_until(&self, instant: i64) -> Option<Occurrence> {
        let mut to = instant.clamp(EARLIEST, self.end.max(EARLIEST));
        loop {
            let found = match &self.kind {
                Kind::Days { series, .. } => series.as_ref()?.last_until(&self.zone, to)?,
                #[cfg(feature = "cron")]
                Kind::Cron(cron) => cron.last_until(&self.zone, to)?,
                Kind::Manual | Kind::OnWake(_) => return None,
            };
            match self.exdates.judge(found.instant) {
                Ok(skipped_exdates) => return Some(Occurrence { skipped_exdates, ..found }),
                Err(run) => to = run.start - 1,
            }
        }
    }

    /// The first occurrence from an instant on, before the end and the exdates are applied.
    #[inline]
    fn scheduled_from(&self, instant: i64) -> Option<Occurrence> {
        match &self.kind {
            Kind::Days { series, .. } => series.as_ref()?.first_from(&self.zone, instant),
            #[cfg(feature = "cron")]
            Kind::Cron(cron) => cron.first_from(&self.zone, instant),
            Kind::Manual | Kind::OnWake(_) => None,
        }
    }
}

pub(crate) fn load(name: &str, code: Code, field: &str) -> Result<Arc<Zone>> {
    Zone::get(name).ok_or_else(|| Error::new(code, field, unknown_zone(field, name)))
}

pub(crate) fn too_many_exdates() -> Error {
    rule::invalid("exdates", format!("`exdates` is over the limit of {MAX_EXDATES} entries"))
}
