//! Days of a month in each of its lengths, as bits.
//!
//! A monthly rule depends only on a day's weekday, its number and its month's length. A *row* holds
//! the chosen days for one weekday. It has 32 bits for each month length from 28 to 31, with one
//! bit for each day of the month.

pub(super) type Row = u128;

const FIRST_DAYS: Row = bit(28, 0) | bit(29, 0) | bit(30, 0) | bit(31, 0);
pub(super) const LAST_DAYS: Row = bit(28, 27) | bit(29, 28) | bit(30, 29) | bit(31, 30);
/// Within each length, the bits from the first day to the last.
pub(super) const ALL_DAYS: Row = (LAST_DAYS << 1) - FIRST_DAYS;

pub(super) const fn bit(length: u32, day: u32) -> Row {
    1 << (32 * (length - 28) + day)
}

pub(super) fn all_numbers() -> impl Iterator<Item = i8> {
    (1..=31).chain((-31..=-1).rev())
}

/// A `BYMONTHDAY` entry. A day that a length lacks is shifted onto an unused bit, and masked.
pub(super) fn number(day: i8) -> Row {
    let steps = day.unsigned_abs() - 1;
    ALL_DAYS & if day > 0 { FIRST_DAYS << steps } else { LAST_DAYS >> steps }
}

/// The days of a `BYMONTHDAY` list. An empty list means all days.
pub(super) fn any_of(numbers: &[i8]) -> Row {
    numbers.iter().map(|&day| number(day)).reduce(|all, day| all | day).unwrap_or(ALL_DAYS)
}

/// The seven days on which a weekday is the `nth` of its month, or all days for 0.
pub(super) fn week(nth: i8) -> Row {
    let days = (7 * nth.abs() - 6..=(7 * nth.abs()).min(31)).map(|day| number(day * nth.signum()));
    if nth == 0 { ALL_DAYS } else { days.fold(0, |all, day| all | day) }
}
