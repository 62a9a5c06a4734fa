//! Days that repeat after a fixed number of days.

use crate::calendar::{bit_from, bit_up_to, bits};

/// Some of the first seven days of every period. A daily rule is the case of one day.
#[derive(Debug, Clone)]
pub(crate) struct Weekly {
    /// The first day of one of the periods.
    pub(crate) origin: i64,
    /// The length of a period in days.
    pub(crate) period: i64,
    /// Which days of a period are chosen: at least one.
    pub(crate) chosen: u64,
}

impl Weekly {
    #[inline]
    pub(super) fn first_from(&self, day: i64) -> i64 {
        let place = (day - self.origin).rem_euclid(self.period);
        let found = bit_from(self.chosen, place.min(7) as u32);
        day - place + found.map_or(self.period + i64::from(self.chosen.trailing_zeros()), i64::from)
    }

    #[inline]
    pub(super) fn last_until(&self, day: i64) -> i64 {
        let place = (day - self.origin).rem_euclid(self.period);
        let found = bit_up_to(self.chosen, place.min(7) as u32);
        day - place + found.map_or(i64::from(self.chosen.ilog2()) - self.period, i64::from)
    }

    pub(super) fn nth_from(&self, day: i64, count: u32) -> Option<i64> {
        let place = (day - self.origin).rem_euclid(self.period);
        let passed = bits(self.chosen).filter(|&bit| i64::from(bit) < place).count() as i64;
        let (index, each) = (passed + i64::from(count) - 1, i64::from(self.chosen.count_ones()));
        let periods =
            (index / each).checked_mul(self.period).filter(|&days| days <= i32::MAX.into())?;
        Some(day - place + periods + i64::from(bits(self.chosen).nth((index % each) as usize)?))
    }
}
