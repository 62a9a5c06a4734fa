//! Which days of a month a rule or a cron expression chooses.

use crate::bits::Bits;
use crate::rule::ByDay;
use crate::units::{Day, Month, weekday_number};

/// The 1st, 8th, 15th, 22nd and 29th, which share a weekday.
const EVERY_SEVENTH: u64 = 1 | 1 << 7 | 1 << 14 | 1 << 21 | 1 << 28;

/// The chosen days of each of the 28 shapes that a month can have: four lengths, and seven
/// weekdays to start on. The 1st is 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct MonthMasks([[u32; 7]; 4]);

impl MonthMasks {
    /// The days that have one of the numbers and one of the weekdays. An empty list matches every
    /// day.
    pub(crate) fn new(numbers: &[i8], weekdays: &[ByDay]) -> Self {
        Self::from_fn(|length| {
            let numbered = numbers.iter().filter_map(|&number| index_of(number.into(), length));
            let numbered =
                if numbers.is_empty() { Bits::below(length) } else { numbered.collect() };
            move |first| match weekdays {
                [] => numbered,
                _ => numbered & on_weekdays(weekdays, length, first),
            }
        })
    }

    /// The days that have one of the numbers, and the weekday that is nearest to each of `nearest`.
    pub(crate) fn with_nearest_weekdays(numbers: &[i8], nearest: &[i8]) -> Self {
        Self::from_fn(|length| {
            let index = move |number: &i8| index_of((*number).into(), length);
            move |first| {
                let moved = nearest.iter().filter_map(index);
                let moved = moved.map(|day| nearest_weekday(day, length, first));
                numbers.iter().filter_map(index).chain(moved).collect()
            }
        })
    }

    /// The days that have one of the numbers, which count from the start of the month.
    ///
    /// Given a month's length, `last` returns the index that replaces any day the month lacks. An
    /// index equal to the length means the first day of the next month.
    pub(super) fn clamped(numbers: &[i8], last: fn(u32) -> u32) -> Self {
        Self::from_fn(|length| {
            let index = |number: &i8| (u32::from(number.unsigned_abs()) - 1).min(last(length));
            let days: Bits = numbers.iter().map(index).collect();
            move |_| days
        })
    }

    /// Whether a month can choose the first day of the next month.
    pub(super) fn spills(&self) -> bool {
        self.of_shape(28, 0).has(28)
    }

    /// The days at some positions among each month's chosen ones.
    pub(super) fn at_positions(&self, positions: &[i16]) -> Self {
        Self::from_fn(|length| move |first| at_positions(self.of_shape(length, first), positions))
    }

    /// The days of either.
    pub(crate) fn union(&self, other: &Self) -> Self {
        Self::from_fn(|length| {
            move |first| self.of_shape(length, first) | other.of_shape(length, first)
        })
    }

    /// The days of both.
    pub(crate) fn intersection(&self, other: &Self) -> Self {
        Self::from_fn(|length| {
            move |first| self.of_shape(length, first) & other.of_shape(length, first)
        })
    }

    /// A month's first day, and its chosen days.
    #[inline]
    pub(crate) fn of(&self, month: Month) -> (Day, Bits) {
        let first = month.first_day();
        (first, self.of_shape(month.length(), first.weekday()))
    }

    #[inline]
    pub(crate) fn of_shape(&self, length: u32, first_weekday: u32) -> Bits {
        Bits(self.0[length as usize - 28][first_weekday as usize].into())
    }

    /// The months of the year that can hold a chosen day. January is 0.
    pub(super) fn possible_months(&self) -> Bits {
        let [days_28, days_29, days_30, days_31] = self.0.map(|masks| masks != [0; 7]);
        let possible = |month: &u32| match month {
            1 => days_28 || days_29,
            3 | 5 | 8 | 10 => days_30,
            _ => days_31,
        };
        (0..12).filter(possible).collect()
    }

    /// Builds the masks by calling `days(length)(first_weekday)` for each shape of month.
    fn from_fn<F: Fn(u32) -> Bits>(days: impl Fn(u32) -> F) -> Self {
        let mut masks = [[0; 7]; 4];
        for (length, masks) in (28..).zip(&mut masks) {
            let days = days(length);
            for (first, mask) in (0..).zip(masks) {
                *mask = u32::try_from(days(first).0).unwrap_or_default();
            }
        }
        Self(masks)
    }
}

/// Converts months numbered from 1 into a set in which January is 0. An empty list means every
/// month.
pub(crate) fn months(list: &[u8]) -> Bits {
    if list.is_empty() { Bits::below(12) } else { list.iter().map(|month| month - 1).collect() }
}

/// The index, from 0, that an ordinal names among `count` items. The ordinal -1 is the last item.
#[inline]
pub(super) fn index_of(ordinal: i16, count: u32) -> Option<u32> {
    let number = u32::from(ordinal.unsigned_abs());
    (1..=count).contains(&number).then(|| if ordinal > 0 { number - 1 } else { count - number })
}

/// The days that `BYSETPOS` picks, given that each day has one time.
pub(super) fn at_positions(days: Bits, positions: &[i16]) -> Bits {
    positions.iter().filter_map(|&position| days.nth(index_of(position, days.len())?)).collect()
}

/// How many days after the weekday `first` an entry's weekday comes.
#[inline]
pub(super) fn days_after(first: u32, entry: ByDay) -> u32 {
    (weekday_number(entry.weekday) + 7 - first) % 7
}

/// The day that a numbered entry names, among `length` days that start on the weekday `first`.
#[inline]
pub(super) fn numbered_day(entry: ByDay, length: u32, first: u32) -> Option<u32> {
    let earliest = days_after(first, entry);
    Some(earliest + 7 * index_of(entry.nth?.into(), (length - earliest).div_ceil(7))?)
}

fn on_weekdays(entries: &[ByDay], length: u32, first: u32) -> Bits {
    entries.iter().fold(Bits::default(), |days, &entry| match entry.nth {
        None => days | Bits(EVERY_SEVENTH << days_after(first, entry)),
        Some(_) => days | numbered_day(entry, length, first).into_iter().collect(),
    })
}

/// The day from Monday to Friday that is nearest to a day, without leaving its month.
fn nearest_weekday(day: u32, length: u32, first: u32) -> u32 {
    const SATURDAY: u32 = 5;
    const SUNDAY: u32 = 6;
    match (first + day) % 7 {
        SATURDAY if day == 0 => day + 2,
        SATURDAY => day - 1,
        SUNDAY if day + 1 == length => day - 2,
        SUNDAY => day + 1,
        _ => day,
    }
}
