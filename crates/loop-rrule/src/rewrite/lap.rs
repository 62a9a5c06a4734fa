//! A lap is the months that a rule visits until it returns to the same month of the year. A class
//! is an evenly spaced subset of those months, which one stored rule can cover.

use loop_recur::jiff::civil::{Date, DateTime, Time};
use loop_schema::Result;

use super::grid::{Choice, Grid};
use super::sample::Group;
use super::source::{every, gcd, with_days};
use crate::{Frequency, Rule};

/// The months that a rule visits before it comes back to the same month of the year.
pub(super) struct Lap {
    /// Each month, counted from January of the year 0, and its days.
    pub(super) months: Vec<(u64, Grid)>,
    /// How many months later the next lap starts.
    pub(super) length: u64,
}

/// Evenly spaced months of a lap, on which one rule would choose the same days.
pub(super) struct Class {
    /// A bit for each of those months that has any day.
    pub(super) members: u16,
    month: u64,
    pub(super) interval: u64,
    /// Whether it covers all twelve months of every nth year. Its rule is then `YEARLY`, which the
    /// subset allows with `BYMONTHDAY` but not with `BYDAY`.
    pub(super) is_whole_years: bool,
    pub(super) grid: Grid,
}

impl Lap {
    /// The lap that holds the rule's first time.
    pub(super) fn new(rule: &Rule, group: &Group, first: DateTime) -> Option<Self> {
        let (month, interval) = (month_of(first.date()), u64::from(rule.interval().get()));
        let (origin, step, count, length) = match rule.frequency() {
            Frequency::Yearly => (month - month % 12, 1, 12, 12 * interval),
            Frequency::Monthly => {
                let count = 12 / gcd(interval, 12);
                (month, interval, count, count * interval)
            }
            Frequency::Weekly
            | Frequency::Daily
            | Frequency::Hourly
            | Frequency::Minutely
            | Frequency::Secondly => (month, 1, 12, 12),
        };
        // A week-numbering year takes days from its neighbours, which `INTERVAL` may skip.
        let has_days = |month: usize| group.months[month].is_none_or(|grid| !grid.is_empty());
        if !rule.by_week_no().is_empty() && interval > 1 && (has_days(0) || has_days(11)) {
            return None;
        }
        let visit = |nth| {
            let month = origin + nth * step;
            Some((month, group.months[usize::try_from(month % 12).ok()?]?))
        };
        Some(Self { months: (0..count).map(visit).collect::<Option<_>>()?, length })
    }

    pub(super) fn members(&self) -> u16 {
        let months = self.months.iter().enumerate();
        months.fold(0, |all, (index, (_, grid))| all | u16::from(!grid.is_empty()) << index)
    }

    pub(super) fn map(&self, change: impl Fn(Grid) -> Grid) -> Self {
        let months = self.months.iter().map(|&(month, grid)| (month, change(grid))).collect();
        Self { months, length: self.length }
    }

    /// How many of a class's months have no day, and are not in `BYMONTH` either.
    pub(super) fn strays(&self, class: &Class, rule: &Rule) -> usize {
        let is_listed =
            |month: u64| rule.by_month().iter().any(|&it| u64::from(it) == month % 12 + 1);
        let is_visited = |month: u64| month.abs_diff(class.month).is_multiple_of(class.interval);
        let is_stray = |(month, grid): &&(u64, Grid)| {
            grid.is_empty() && is_visited(*month) && !is_listed(*month)
        };
        self.months.iter().filter(is_stray).count()
    }

    /// Each class that has any day, the widest first.
    pub(super) fn classes(&self) -> impl Iterator<Item = Class> {
        let (count, members) = (self.months.len(), self.members());
        let span = self.months[count - 1].0 - self.months[0].0;
        let skips_years = self.length > 12 && count == 12 && span == 11;
        let is_even = move |&spacing: &usize| {
            count % spacing == 0 && (!skips_years || spacing == 1 || spacing == 12)
        };
        let class = move |spacing: usize, offset: usize| {
            let indexes = (offset..count).step_by(spacing);
            let members = indexes.clone().fold(0, |all, index| all | 1 << index) & members;
            let mut grids = indexes.map(|index| &self.months[index].1);
            let grid = (members != 0).then(|| grids.try_fold(Grid::default(), Grid::merge))??;
            let is_whole_years = skips_years && spacing == 1;
            let interval =
                if is_whole_years { self.length } else { self.length / (count / spacing) as u64 };
            Some(Class { members, month: self.months[offset].0, interval, is_whole_years, grid })
        };
        (1..=count)
            .filter(is_even)
            .flat_map(move |spacing| (0..spacing).filter_map(move |offset| class(spacing, offset)))
    }
}

impl Class {
    pub(super) fn rule(&self, choice: &Choice) -> Result<Rule> {
        let rule = if self.is_whole_years {
            every(self.interval / 12, Frequency::Yearly)
        } else {
            every(self.interval, Frequency::Monthly)
        };
        with_days(&rule, &choice.weekdays, &choice.numbers)
    }

    /// The earliest date and time with this time of day that is in one of the class's months, and
    /// not before `first`.
    pub(super) fn start(&self, first: DateTime, time: Time) -> Option<DateTime> {
        let day = if time < first.time() { first.date().tomorrow().ok()? } else { first.date() };
        let late = (month_of(day) + self.interval - self.month % self.interval) % self.interval;
        if late == 0 || (self.is_whole_years && late < 12) {
            return Some(day.to_datetime(time));
        }
        let month = month_of(day) + self.interval - late;
        let day =
            Date::new((month / 12).try_into().ok()?, (month % 12 + 1).try_into().ok()?, 1).ok()?;
        Some(day.to_datetime(time))
    }
}

/// Months since January of the year 0. No occurrence is that early, so the year is positive.
fn month_of(day: Date) -> u64 {
    u64::from(day.year().unsigned_abs()) * 12 + u64::from(day.month().unsigned_abs()) - 1
}
