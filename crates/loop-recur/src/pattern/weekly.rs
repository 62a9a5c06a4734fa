//! Days that repeat after a fixed number of days.

use super::month_masks::days_after;
use crate::bits::Bits;
use crate::rule::Rule;
use crate::units::{Day, Wall, remainder};

/// Some of the first seven days of every period. A daily rule is the case of one day.
#[derive(Debug, Clone)]
pub(crate) struct Weekly {
    /// The first day of one of the periods.
    pub(super) origin: Day,
    /// The length of a period in days.
    pub(super) period: i64,
    /// Which days of a period are chosen: at least one.
    pub(super) chosen: Bits,
}

impl Weekly {
    /// The weekdays of a weekly rule, in the week of `start` and every `INTERVAL` weeks from it.
    pub(super) fn of(rule: &Rule, start: Day) -> Self {
        let first = rule.first_weekday();
        Self {
            origin: start.week_start(first),
            period: 7 * i64::from(rule.interval.get()),
            chosen: rule.by_day.iter().map(|&entry| days_after(first, entry)).collect(),
        }
    }

    #[inline]
    pub(super) fn first_from(&self, day: Day) -> Option<Day> {
        let (first, passed) = self.period_of(day);
        Some(match self.chosen.first_from(passed) {
            Some(found) => first + i64::from(found),
            None => first + self.period + i64::from(self.chosen.first_from(0)?),
        })
    }

    #[inline]
    pub(super) fn last_until(&self, day: Day) -> Option<Day> {
        let (first, passed) = self.period_of(day);
        Some(match self.chosen.last_until(passed) {
            Some(found) => first + i64::from(found),
            None => first - self.period + i64::from(self.chosen.last_until(7)?),
        })
    }

    /// The `index`th chosen day at or after `day`, counted from 0. Returns `None` if it would lie
    /// beyond the supported years.
    pub(super) fn nth_from(&self, day: Day, index: i64) -> Option<Day> {
        let (first, passed) = self.period_of(day);
        let (index, each) = (index + i64::from(self.chosen.count_below(passed)), self.chosen.len());
        let days = (index / i64::from(each))
            .checked_mul(self.period)
            .filter(|&days| days <= Wall::LAST.day() - first)?;
        Some(first + days + i64::from(self.chosen.nth(remainder(index, each))?))
    }

    /// The first day of the period that holds `day`, and how many of its first seven have passed.
    #[inline]
    fn period_of(&self, day: Day) -> (Day, u32) {
        if self.period == 1 {
            return (day, 0);
        }
        let passed = (day - self.origin).rem_euclid(self.period);
        (day - passed, u32::try_from(passed.min(7)).unwrap_or_default())
    }
}
