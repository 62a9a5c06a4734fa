//! Counting the times of a cycle, to find where `COUNT` ends it.

use std::ops::Range;

use super::{Cycle, gcd};
use crate::pattern::day_set::DaySet;
use crate::units::{DAY, Day, Wall, Year, remainder};

/// After this many years, a count adds up whole years at a time. A shorter count would not repay
/// the setup.
const FEW_YEARS: i64 = 8;

impl Cycle {
    pub(in crate::pattern) fn nth_from(&self, wall: Wall, index: i64) -> Option<Wall> {
        // The set of days only removes times, so the answer is never earlier than this.
        let earliest = self.nth(self.rank(wall) + index)?;
        let Some(years) = &self.days else { return Some(earliest) };
        let (own_year, mut left, mut daily) = (wall.day().year(), index, None);
        let is_sparse = i64::from(self.each) * i64::from(DAY) <= self.length;
        for year in (own_year.0..=Year::LAST.0).map(Year) {
            let (first, days) = years.of(year);
            if year - own_year > FEW_YEARS {
                let total = match is_sparse {
                    true => self.total_by_times(first, days),
                    false => daily.get_or_insert_with(|| Daily::of(self)).total(first, days),
                };
                if left >= total {
                    left -= total;
                    continue;
                }
            }
            for run in days.runs() {
                let [start, end] = [run.start, run.end]
                    .map(|day| self.rank((first + i64::from(day)).start().max(wall)));
                if left < end - start {
                    return self.nth(start + left);
                }
                left -= end - start;
            }
        }
        None
    }

    /// How many times lie in a range of a day or so.
    pub(crate) fn count(&self, range: Range<Wall>) -> i64 {
        let days = (0..=range.end.day() - range.start.day()).map(|step| range.start.day() + step);
        days.filter(|&day| self.days.as_ref().is_none_or(|days| days.has(day)))
            .map(|day| {
                self.rank(range.end.min(day.end() + 1)) - self.rank(range.start.max(day.start()))
            })
            .sum()
    }

    /// How many times fall on `days`. It visits each time, which is faster if there are fewer times
    /// than days.
    fn total_by_times(&self, first: Day, days: &DaySet) -> i64 {
        let (round, mut index) = self.locate(first.start());
        let (mut round, mut total) = (round - first.start(), 0);
        loop {
            if index == self.times.len() {
                (round, index) = (round + self.length, 0);
            }
            match u32::try_from(round + self.times[index]).map(|seconds| seconds / DAY) {
                Ok(day @ ..DaySet::END) => total += i64::from(days.has(day)),
                _ => return total,
            }
            index += 1;
        }
    }

    /// How many times lie between the origin and a wall time, ignoring `days`.
    #[inline]
    fn rank(&self, wall: Wall) -> i64 {
        let rounds = (wall - self.origin).div_euclid(self.length);
        let before = self.times.count_before(wall - self.origin - rounds * self.length);
        rounds * i64::from(self.each) + i64::try_from(before).unwrap_or_default()
    }

    /// The time with this rank, unless it lies beyond the supported years.
    fn nth(&self, rank: i64) -> Option<Wall> {
        let seconds = (rank / i64::from(self.each)).checked_mul(self.length)?;
        let seconds = seconds.checked_add(self.times[remainder(rank, self.each) as usize])?;
        (seconds <= Wall::LAST - self.origin).then(|| self.origin + seconds)
    }
}

/// The number of times on each day. The counts repeat after `period` days, when a round starts at
/// the same time of day again.
struct Daily {
    origin: Day,
    period: i64,
    /// The list extends a year past the period, so that reading a year never wraps around.
    counts: Vec<i64>,
}

impl Daily {
    fn of(cycle: &Cycle) -> Self {
        let origin = cycle.origin.day();
        let period = cycle.length / i64::from(gcd(DAY, remainder(cycle.length, DAY)));
        let mut before = cycle.rank(origin.start());
        let counts = (1..=period + i64::from(DaySet::END)).map(|passed| {
            let after = cycle.rank((origin + passed).start());
            after - std::mem::replace(&mut before, after)
        });
        Self { origin, period, counts: counts.collect() }
    }

    fn total(&self, first: Day, days: &DaySet) -> i64 {
        let skip =
            usize::try_from((first - self.origin).rem_euclid(self.period)).unwrap_or_default();
        let counts = (0..DaySet::END).zip(&self.counts[skip..]);
        counts.map(|(day, count)| count * i64::from(days.has(day))).sum()
    }
}
