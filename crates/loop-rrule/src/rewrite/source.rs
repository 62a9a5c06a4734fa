//! The rule that is being rewritten, and its times according to the engine.

use std::cell::OnceCell;
use std::iter;
use std::num::NonZeroU32;

use loop_recur::jiff::civil::{DateTime, Time};
use loop_recur::jiff::{SignedDuration, Timestamp};
use loop_recur::{ByDay, Frequency, Recurrence, Rule, Skip, Zone};
use loop_schema::{Code, Error, Result};

use super::idle::without_idle_parts;
use super::sample::Sample;
use crate::rule::{from_engine, invalid};
use crate::time::timestamp;

const DAY_SECONDS: u64 = 86_400;

pub(super) struct SourceRule {
    /// The rule, without the parts that have no effect.
    pub(super) rule: Rule,
    pub(super) start: DateTime,
    pub(super) zone: Zone,
    /// The occurrences that the loops must have.
    pub(super) series: Recurrence,
    sample: OnceCell<Option<Sample>>,
}

impl SourceRule {
    pub(super) fn new(rule: &Rule, start: DateTime, zone: &Zone) -> Result<Self> {
        if rule.skip() != Skip::Omit {
            return Err(invalid(
                "RSCALE",
                "a rule with RSCALE and SKIP cannot be stored as a loop",
            ));
        }
        let rule = without_idle_parts(rule, start);
        let series = series(rule.clone(), start, zone)?;
        if series.iter().next().is_none() {
            let message =
                "the rule has no occurrence at all; look at its days, its start and its end";
            return Err(Error::new(Code::NeverFires, "rrule", message));
        }
        Ok(Self { rule, start, zone: zone.clone(), series, sample: OnceCell::new() })
    }

    /// Whether its times depend on the day of the week alone, and not on the month or the year.
    pub(super) fn is_weekly(&self) -> bool {
        let rule = &self.rule;
        rule.frequency() <= Frequency::Weekly
            && rule.by_month().is_empty()
            && rule.by_month_day().is_empty()
            && rule.by_year_day().is_empty()
    }

    /// The number of days after which the rule's steps fall on the same times of day again, and on
    /// the same weekdays if it has `BYDAY`. It is `None` for a monthly or yearly rule.
    pub(super) fn cycle_days(&self) -> Option<u64> {
        let step = self.step_seconds()?;
        let days = if self.rule.by_day().is_empty() { 1 } else { 7 };
        Some(step / gcd(step, days * DAY_SECONDS) * days)
    }

    /// Whether every day on which it fires has the same times.
    pub(super) fn has_fixed_times(&self) -> bool {
        match self.step_seconds() {
            Some(step) if self.is_under_a_day() => DAY_SECONDS.is_multiple_of(step),
            _ => self.rule.frequency() == Frequency::Daily || self.rule.by_set_pos().is_empty(),
        }
    }

    /// Whether its frequency is under a day. Such a rule drops a time in a gap, whereas a rule of
    /// the subset moves the time forward.
    pub(super) fn is_under_a_day(&self) -> bool {
        self.rule.frequency() < Frequency::Daily
    }

    /// Its days in each month of the year, if they depend on nothing but that year's calendar.
    pub(super) fn sample(&self) -> Option<&Sample> {
        let take = || {
            let fits_a_week = self.cycle_days().is_none_or(|days| 7 % days == 0);
            fits_a_week.then(|| Sample::take(&self.rule, self.start, self.has_fixed_times()))?
        };
        self.sample.get_or_init(take).as_ref()
    }

    pub(super) fn has_end(&self) -> bool {
        self.rule.count().is_some() || self.rule.until().is_some()
    }

    /// Its last occurrence, if it has an end.
    pub(super) fn end(&self) -> Option<Timestamp> {
        self.has_end().then(|| self.series.iter().next_back())?.map(|last| last.timestamp())
    }

    /// The zone's clock changes. They begin two days before the start, which may itself lie in a
    /// gap.
    pub(super) fn changes(&self) -> impl Iterator<Item = Timestamp> {
        let start = self.zone.to_timestamp(self.start);
        let first = self.zone.next_change(timestamp(start.as_second() - 2 * 86_400));
        iter::successors(first, |&change| self.zone.next_change(change))
    }

    /// The time of day that the clock leaves at a change, and how far it moves forward.
    pub(super) fn jump(&self, at: Timestamp) -> (Time, SignedDuration) {
        let before = self.zone.to_offset(timestamp(at.as_second() - 1));
        (before.to_datetime(at).time(), self.zone.to_offset(at).duration_since(before))
    }

    /// Whether the zone's clock shows a wall time, which it does unless a gap skips it.
    pub(super) fn shows(&self, wall: DateTime) -> bool {
        self.zone.to_datetime(self.zone.to_timestamp(wall)) == wall
    }

    fn step_seconds(&self) -> Option<u64> {
        let unit = match self.rule.frequency() {
            Frequency::Secondly => 1,
            Frequency::Minutely => 60,
            Frequency::Hourly => 3_600,
            Frequency::Daily => DAY_SECONDS,
            Frequency::Weekly => 7 * DAY_SECONDS,
            Frequency::Monthly | Frequency::Yearly => return None,
        };
        Some(unit * u64::from(self.rule.interval().get()))
    }
}

/// A rule with no parts but these. The largest interval already reaches past the calendar's end,
/// so it stands for any larger one.
pub(super) fn every(interval: u64, frequency: Frequency) -> Rule {
    let interval = u32::try_from(interval).ok().and_then(NonZeroU32::new);
    Rule::new(frequency).with_interval(interval.unwrap_or(NonZeroU32::MAX))
}

/// The same rule with these as its `BYDAY` and `BYMONTHDAY`.
pub(super) fn with_days(rule: &Rule, weekdays: &[ByDay], month_days: &[i8]) -> Result<Rule> {
    let builder = rule.to_builder().by_day(weekdays.iter().copied());
    builder.by_month_day(month_days.iter().copied()).build().map_err(from_engine)
}

pub(super) fn series(rule: Rule, start: DateTime, zone: &Zone) -> Result<Recurrence> {
    Recurrence::builder().start(start).zone(zone).rule(rule).build().map_err(from_engine)
}

/// The whole days from one wall time to a later one.
pub(super) fn days_between(from: DateTime, to: DateTime) -> u64 {
    to.duration_since(from).as_secs().unsigned_abs() / DAY_SECONDS
}

pub(super) fn gcd(left: u64, right: u64) -> u64 {
    if right == 0 { left } else { gcd(right, left % right) }
}
