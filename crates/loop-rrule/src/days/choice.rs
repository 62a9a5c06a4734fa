//! Which days of a month a rule chooses.

use crate::calendar::{bits, month_span, weekday};

/// Days of a month, named by number or by weekday. In each set of weekdays, bit 0 is Monday.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct DayChoice {
    /// Bit 0 is the 1st.
    pub(crate) from_start: u32,
    /// Bit 0 is the last day.
    pub(crate) from_end: u32,
    pub(crate) every_weekday: u8,
    /// The weekdays whose first, second and so on in the month are chosen.
    pub(crate) nth_weekday: [u8; 5],
    /// The same, counted from the month's end.
    pub(crate) nth_last_weekday: [u8; 5],
}

impl DayChoice {
    pub(crate) fn has_numbers(&self) -> bool {
        self.from_start | self.from_end != 0
    }

    pub(crate) fn has_weekdays(&self) -> bool {
        self.every_weekday != 0 || self.numbered_weekdays().next().is_some()
    }

    /// Each chosen day number, as `BYMONTHDAY` writes it.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = i32> {
        let ordinals = |set: u32| bits(set.into()).map(|bit| bit as i32 + 1);
        ordinals(self.from_start).chain(ordinals(self.from_end).map(|number| -number))
    }

    /// Each chosen `(ordinal, weekday)`, as a numbered `BYDAY` writes it.
    pub(crate) fn numbered_weekdays(&self) -> impl Iterator<Item = (i32, u32)> {
        let sets = (1..).zip(self.nth_weekday).chain((-5..0).rev().zip(self.nth_last_weekday));
        sets.flat_map(|(ordinal, set)| bits(set.into()).map(move |weekday| (ordinal, weekday)))
    }

    /// The days that the numbers choose in a month of this length.
    pub(crate) fn by_number(&self, length: u32) -> u32 {
        self.from_start | self.from_end.reverse_bits() >> (32 - length)
    }

    /// The days that the weekdays choose in a month of this length and first weekday.
    pub(crate) fn by_weekday(&self, length: u32, first: u32) -> u32 {
        // The chosen days among seven that start on day `from`.
        let week = |set: u8, from: i32| {
            let turn = (first as i32 + from).rem_euclid(7);
            let days = (u64::from(set) << 7 | u64::from(set)) >> turn & 0x7f;
            (days << (from + 7) >> 7) as u32
        };
        (0..5).fold(0, |days, nth| {
            days | week(self.every_weekday | self.nth_weekday[nth], 7 * nth as i32)
                | week(self.nth_last_weekday[nth], length as i32 - 7 * (nth as i32 + 1))
        })
    }
}

/// The chosen days of each of the 28 shapes that a month can have: four lengths, and seven
/// weekdays to start on. Bit 0 is the 1st.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct MonthMasks([[u32; 7]; 4]);

impl MonthMasks {
    /// `days` gets a month's length and first weekday. Days past the length are dropped.
    pub(crate) fn new(days: impl Fn(u32, u32) -> u32) -> Self {
        Self([28, 29, 30, 31].map(|length| {
            std::array::from_fn(|first| days(length, first as u32) & ((1 << length) - 1))
        }))
    }

    /// A month's first day, and its chosen days.
    #[inline]
    pub(crate) fn of(&self, month: i64) -> (i64, u64) {
        let (first, length) = month_span(month);
        (first, self.of_shape(length, weekday(first)).into())
    }

    #[inline]
    pub(crate) fn of_shape(&self, length: u32, first_weekday: u32) -> u32 {
        self.0[length as usize - 28][first_weekday as usize]
    }

    /// The months of the year that can hold a chosen day. Bit 0 is January.
    pub(super) fn possible_months(&self) -> u16 {
        let possible = |length: usize| self.0[length - 28] != [0; 7];
        let lengths = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31].into_iter().enumerate();
        lengths.fold(0, |set, (month, length)| {
            set | u16::from(possible(length) || (month == 1 && possible(29))) << month
        })
    }
}
