//! Days that are chosen month by month.

use super::month_masks::MonthMasks;
use crate::bits::Bits;
use crate::units::{CYCLE_MONTHS, Day, Month};

/// Searches are limited to the years 0 to 9998.
const FIRST: Month = Month(0);
const END: Month = Month(9999 * 12);

/// The chosen days of the first `width` months of every period.
#[derive(Debug, Clone)]
pub(crate) struct Monthly {
    origin: Month,
    period: i64,
    width: i64,
    /// The months of the year that can hold a chosen day. January is 0.
    months: Bits,
    masks: MonthMasks,
    /// Whether a month can choose the first day of the next month, as under `SKIP=FORWARD`.
    spills: bool,
}

impl Monthly {
    /// Periods of `period` months, one of which starts at `origin`. Only `months` of the year count.
    pub(crate) fn new(
        origin: Month,
        period: i64,
        width: i64,
        months: Bits,
        masks: MonthMasks,
    ) -> Self {
        let stride = if width == 1 { period } else { 1 };
        let reached: Bits = (0..12).map(|step| (origin + step * stride).of_year()).collect();
        let months = months & reached & masks.possible_months();
        Self { origin, period, width, months, spills: masks.spills(), masks }
    }

    #[inline]
    pub(super) fn first_from(&self, day: Day) -> Option<Day> {
        let (mut month, mut from) = self.position(day);
        while month < END {
            let passed = self.passed(month);
            let wait = if passed < self.width {
                self.months_until_possible(month)?
            } else {
                self.period - passed
            };
            if wait == 0 {
                let (first, days) = self.masks.of(month);
                if let Some(found) = days.first_from(from) {
                    return Some(first + i64::from(found));
                }
            }
            (month, from) = (month + wait.max(1), 0);
        }
        None
    }

    #[inline]
    pub(super) fn last_until(&self, day: Day) -> Option<Day> {
        let (mut month, mut to) = day.month();
        while month >= FIRST {
            let back = self.passed(month) - self.width + 1;
            if back <= 0 && self.months_until_possible(month)? == 0 {
                let (first, days) = self.masks.of(month);
                if let Some(found) = days.last_until(to) {
                    return Some(first + i64::from(found));
                }
            }
            (month, to) = (month - back.max(1), 31);
        }
        None
    }

    /// The `index`th chosen day after `day`, which must itself be chosen. Returns `None` if it
    /// would lie beyond the supported years.
    pub(super) fn nth_from(&self, day: Day, index: i64) -> Option<Day> {
        if index > END.first_day() - day {
            return None;
        }
        let (start, passed) = match day.month() {
            (month, 0) if self.spills && !self.has_own_first_day(month) => self.position(day),
            position => position,
        };
        // After this many months, the periods and the calendar line up again.
        let lap = (1..25).map(|laps| laps * CYCLE_MONTHS).find(|lap| lap % self.period == 0);
        let wanted = index + i64::from(self.masks.of(start).1.count_below(passed));
        let (mut month, mut left) = (start, wanted);
        while month < END {
            if self.months.has(month.of_year()) {
                let (first, mut days) = self.masks.of(month);
                if self.spills && self.has_own_first_day(month + 1) {
                    // That day counts once, in its own month.
                    days = days & Bits::below(month.length());
                }
                if left < days.len().into() {
                    return Some(first + i64::from(days.nth(left.try_into().ok()?)?));
                }
                left -= i64::from(days.len());
            }
            let passed = self.passed(month) + 1;
            month = month + if passed < self.width { 1 } else { self.period - passed + 1 };
            if Some(month - start) == lap {
                let each = wanted - left;
                (month, left) = (month + left.checked_div(each)? * (month - start), left % each);
            }
        }
        None
    }

    /// The month from which to search for a day, and the day's index in it. If months spill, the
    /// first day of a month is also the day after the last of the month before. A month before the
    /// start of the rule chooses nothing.
    #[inline]
    fn position(&self, day: Day) -> (Month, u32) {
        match day.month() {
            (month, 0) if self.spills && month > self.origin => (month - 1, (month - 1).length()),
            position => position,
        }
    }

    fn has_own_first_day(&self, month: Month) -> bool {
        self.passed(month) < self.width
            && self.months.has(month.of_year())
            && self.masks.of(month).1.has(0)
    }

    /// How many months of its period lie before a month.
    #[inline]
    fn passed(&self, month: Month) -> i64 {
        if self.period == self.width { 0 } else { (month - self.origin).rem_euclid(self.period) }
    }

    #[inline]
    fn months_until_possible(&self, month: Month) -> Option<i64> {
        let now = month.of_year();
        let next = self.months.first_from(now).or_else(|| Some(12 + self.months.first_from(0)?))?;
        Some((next - now).into())
    }
}
