//! Days that are chosen month by month.

use super::MonthMasks;
use crate::calendar::{CYCLE_MONTHS, bit_from, bit_up_to, bits, month_of};

/// The months of the years 0 to 9998, and the one before them that a start may fall in.
const MONTHS: std::ops::Range<i64> = -1..9999 * 12;

/// The chosen days of the first `width` months of every period.
#[derive(Debug, Clone)]
pub(crate) struct Monthly {
    origin: i64,
    period: i64,
    width: i64,
    /// The months of the year that are worth a look. Bit 0 is January.
    months: u16,
    masks: MonthMasks,
}

impl Monthly {
    /// Periods of `period` months, one of which starts at `origin`. Only `months` of the year count.
    pub(crate) fn new(
        origin: i64,
        period: i64,
        width: i64,
        months: u16,
        masks: MonthMasks,
    ) -> Self {
        let reached = (0..12).map(|step| if width == 1 { origin + step * period } else { step });
        let reached = reached.fold(0, |set, month| set | 1 << month.rem_euclid(12));
        Self { origin, period, width, months: months & reached & masks.possible_months(), masks }
    }

    #[inline]
    pub(crate) fn first_from(&self, day: i64) -> Option<i64> {
        let (mut month, mut from) = month_of(day);
        while self.months != 0 && month < MONTHS.end {
            let place = self.place(month);
            let wait = if place < self.width {
                self.months_until_worthwhile(month)
            } else {
                self.period - place
            };
            if wait == 0 {
                let (first, days) = self.masks.of(month);
                if let Some(found) = bit_from(days, from) {
                    return Some(first + i64::from(found));
                }
            }
            (month, from) = (month + wait.max(1), 0);
        }
        None
    }

    #[inline]
    pub(crate) fn last_until(&self, day: i64) -> Option<i64> {
        let (mut month, mut to) = month_of(day);
        while self.months != 0 && month >= MONTHS.start {
            let back = self.place(month) - self.width + 1;
            if back <= 0 && self.months_until_worthwhile(month) == 0 {
                let (first, days) = self.masks.of(month);
                if let Some(found) = bit_up_to(days, to) {
                    return Some(first + i64::from(found));
                }
            }
            (month, to) = (month - back.max(1), 31);
        }
        None
    }

    pub(super) fn nth_from(&self, day: i64, count: u32) -> Option<i64> {
        let (start, from) = month_of(day);
        let days_of = |month| match self.masks.of(month) {
            (first, days) if month == start => (first, days >> from << from),
            whole => whole,
        };
        // After this many months both the periods and the calendar are where they were.
        let cycle = (CYCLE_MONTHS..MONTHS.end)
            .step_by(CYCLE_MONTHS as usize)
            .find(|months| months % self.period == 0);
        let (mut month, mut left, mut after_first) = (start, i64::from(count), 0);
        while month < MONTHS.end {
            let (first, days) = days_of(month);
            if left <= days.count_ones().into() {
                return bits(days).nth(left as usize - 1).map(|found| first + i64::from(found));
            }
            left -= i64::from(days.count_ones());
            if month == start {
                after_first = left;
            } else if Some(month - start) == cycle {
                let laps = (left - 1).checked_div(after_first - left)?;
                (month, left) =
                    (month + laps * (month - start), left - laps * (after_first - left));
            }
            let place = self.place(month) + 1;
            month += if place < self.width { 1 } else { self.period - place + 1 };
        }
        None
    }

    #[inline]
    fn place(&self, month: i64) -> i64 {
        if self.period == self.width { 0 } else { (month - self.origin).rem_euclid(self.period) }
    }

    #[inline]
    fn months_until_worthwhile(&self, month: i64) -> i64 {
        let two_years = u32::from(self.months) << 12 | u32::from(self.months);
        (two_years >> month.rem_euclid(12)).trailing_zeros().into()
    }
}
