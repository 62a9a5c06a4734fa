//! Rules that are searched a whole week, month or year at a time.
//!
//! A period's *candidates* are all combinations of its days with the rule's times. They are
//! numbered from 0 and never listed, so `BYSETPOS` is arithmetic on their numbers.

use std::ops::RangeInclusive;

use super::day_set::DaySet;
use super::month_masks::{MonthMasks, index_of, months};
use super::times::Times;
use super::weekly::Weekly;
use super::year_masks::YearMasks;
use crate::bits::Bits;
use crate::rule::Rule;
use crate::sorted::distinct;
use crate::units::{CYCLE_DAYS, CYCLE_MONTHS, Day, Month, Wall, Year};

#[derive(Debug, Clone)]
pub(crate) struct Periods {
    unit: Unit,
    /// The number of the start's period. Every `interval`th period from there is chosen.
    origin: i64,
    interval: i64,
    /// The numbers of the periods that the supported years touch.
    supported: RangeInclusive<i64>,
    times: Times,
    /// `BYSETPOS`, sorted by absolute value. If it is empty, every candidate is picked.
    positions: Vec<i16>,
}

/// The kind of period, with what chooses its days.
#[derive(Debug, Clone)]
pub(super) enum Unit {
    Week { days: Weekly, months: Bits },
    Month { masks: MonthMasks, months: Bits },
    Year(YearMasks),
}

impl Periods {
    pub(super) fn new(rule: &Rule, start: Day, unit: Unit, times: Times) -> Self {
        let positions = distinct(rule.by_set_pos.iter().map(|&it| (it.abs(), it)).collect());
        let positions = positions.into_iter().map(|(_, position)| position).collect();
        Self {
            origin: unit.number(start),
            interval: rule.interval.get().into(),
            supported: unit.number(Wall::FIRST.day())..=unit.number(Wall::LAST.day()),
            unit,
            times,
            positions,
        }
    }

    /// A search builds a period's set of days, and looks at each position.
    pub(crate) fn search_cost(&self) -> i64 {
        4 + i64::try_from(self.positions.len() / 16).unwrap_or_default()
    }

    pub(super) fn first_from(&self, wall: Wall) -> Option<Wall> {
        self.walk(wall, 1).find_map(|period| {
            let (from, count) = (period.count_before(wall), period.len());
            let found = match self.positions[..] {
                [] => Some(from),
                _ => self.picks(count).filter(|&pick| pick >= from).min(),
            };
            period.candidate(found?)
        })
    }

    pub(super) fn last_until(&self, wall: Wall) -> Option<Wall> {
        self.walk(wall, -1).find_map(|period| {
            let (end, count) = (period.count_before(wall + 1), period.len());
            let found = match self.positions[..] {
                [] => end.checked_sub(1),
                _ => self.picks(count).filter(|&pick| pick < end).max(),
            };
            period.candidate(found?)
        })
    }

    pub(super) fn nth_from(&self, wall: Wall, index: i64) -> Option<Wall> {
        let most = (Wall::LAST.day() - wall.day() + 1) * i64::from(self.times.len());
        let first = self.first_from(wall).filter(|_| index < most)?;
        let start = self.unit.number(first.day());
        let passed = self.period(start).count_before(first);
        let wanted = index + i64::from(self.picked(self.period(start).len()).count_below(passed));
        // How many are picked depends only on how many days a period has.
        let mut sizes = [None; DaySet::END as usize];
        let (mut number, mut left) = (start, wanted);
        while number <= *self.supported.end() {
            let period = self.period(number);
            let size = sizes[period.days.len() as usize]
                .get_or_insert_with(|| self.picked(period.len()).count_below(period.len()));
            if left < i64::from(*size) {
                return period.candidate(self.picked(period.len()).nth(left.try_into().ok()?)?);
            }
            (number, left) = (number + self.interval, left - i64::from(*size));
            if number - start == self.unit.lap() * self.interval {
                let each = wanted - left;
                (number, left) = (number + left / each * (number - start), left % each);
            }
        }
        None
    }

    /// The chosen periods, forward or backward from the one that holds `wall`. It stops after one
    /// [lap](Unit::lap), because the periods then repeat.
    #[inline]
    fn walk(&self, wall: Wall, direction: i64) -> impl Iterator<Item = Period<'_>> {
        let own = self.unit.number(wall.day());
        let wait = match self.interval {
            1 => 0,
            interval => (direction * (self.origin - own)).rem_euclid(interval),
        };
        let is_within = move |number: &i64| match direction {
            1 => number <= self.supported.end(),
            _ => number >= self.supported.start(),
        };
        (0..self.unit.lap() + 1)
            .map(move |step| own + direction * (wait + step * self.interval))
            .take_while(is_within)
            .map(|number| self.period(number))
    }

    #[inline]
    fn period(&self, number: i64) -> Period<'_> {
        let (first, days) = self.unit.days(number);
        Period { first, days, times: &self.times }
    }

    /// The candidates that `BYSETPOS` picks out of `count`. They are unsorted, and may have
    /// duplicates.
    #[inline]
    fn picks(&self, count: u32) -> impl Iterator<Item = u32> {
        self.positions.iter().map_while(move |&position| index_of(position, count))
    }

    fn picked(&self, count: u32) -> Picked {
        if self.positions.is_empty() {
            Picked::All
        } else {
            Picked::Some(pick(&self.positions, count))
        }
    }
}

/// The indexes that `positions` name among `count` items, sorted and without duplicates.
pub(super) fn pick(positions: &[i16], count: u32) -> Vec<u32> {
    distinct(positions.iter().filter_map(|&it| index_of(it, count)).collect())
}

/// The candidates of a period that occur.
enum Picked {
    All,
    Some(Vec<u32>),
}

impl Picked {
    fn count_below(&self, candidate: u32) -> u32 {
        match self {
            Self::All => candidate,
            Self::Some(picks) => picks.iter().map(|&pick| u32::from(pick < candidate)).sum(),
        }
    }

    fn nth(&self, index: u32) -> Option<u32> {
        match self {
            Self::All => Some(index),
            Self::Some(picks) => picks.get(index as usize).copied(),
        }
    }
}

struct Period<'a> {
    /// The day from which `days` counts.
    first: Day,
    days: DaySet,
    times: &'a Times,
}

impl Period<'_> {
    #[inline]
    fn len(&self) -> u32 {
        self.days.len() * self.times.len()
    }

    /// How many candidates lie before a wall time, which may be outside the period.
    #[inline]
    fn count_before(&self, wall: Wall) -> u32 {
        let Ok(day) = u32::try_from(wall.day() - self.first) else { return 0 };
        let that_day = if self.days.has(day) { self.times.count_before(wall.time()) } else { 0 };
        self.days.count_below(day) * self.times.len() + that_day
    }

    #[inline]
    fn candidate(&self, number: u32) -> Option<Wall> {
        let day = self.first + i64::from(self.days.nth(number / self.times.len())?);
        Some(day.at(self.times.nth(number % self.times.len())?))
    }
}

impl Unit {
    pub(super) fn week(rule: &Rule, start: Day) -> Self {
        Self::Week { days: Weekly::of(rule, start), months: months(&rule.by_month) }
    }

    pub(super) fn month(rule: &Rule) -> Self {
        let masks = MonthMasks::new(&rule.by_month_day, &rule.by_day);
        Self::Month { masks, months: months(&rule.by_month) }
    }

    /// The number of the period that holds a day.
    #[inline]
    fn number(&self, day: Day) -> i64 {
        match self {
            Self::Week { days, .. } => (day - days.origin).div_euclid(7),
            Self::Month { .. } => day.month().0.0,
            Self::Year(years) => years.year_of(day).0,
        }
    }

    /// The chosen days of a period, and the day from which they count.
    #[inline]
    fn days(&self, number: i64) -> (Day, DaySet) {
        let within = |months: &Bits, month: Month, days| {
            if months.has(month.of_year()) { days } else { Bits::default() }
        };
        match self {
            Self::Week { days, months } => {
                let first = days.origin + 7 * number;
                let (month, passed) = first.month();
                let early = Bits::below(month.length() - passed);
                let allowed =
                    within(months, month, early) | within(months, month + 1, Bits(!early.0));
                (first, (days.chosen & allowed).into())
            }
            Self::Month { masks, months } => {
                let (first, days) = masks.of(Month(number));
                (first, within(months, Month(number), days).into())
            }
            Self::Year(years) => {
                let (first, days) = years.of(Year(number));
                (first, *days)
            }
        }
    }

    /// How many periods make the 400 years after which the calendar repeats.
    #[inline]
    fn lap(&self) -> i64 {
        match self {
            Self::Week { .. } => CYCLE_DAYS / 7,
            Self::Month { .. } => CYCLE_MONTHS,
            Self::Year(_) => CYCLE_MONTHS / 12,
        }
    }
}
