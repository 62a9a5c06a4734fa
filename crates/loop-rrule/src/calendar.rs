//! Days and months as plain numbers.
//!
//! An *instant* is seconds since 1970 in UTC. A *local time* is the same count on a wall clock. A
//! *day* counts from 1 January 1970, and a *month* from January of the year 0.

use chrono::{DateTime, Datelike, NaiveDate, Utc};

pub(crate) const DAY: i64 = 86_400;
/// 1 January 1, before which nothing occurs.
pub(crate) const FIRST_DAY: i64 = -719_162;
/// 31 December 9998, after which nothing occurs.
pub(crate) const LAST_DAY: i64 = 2_932_531;
/// Every occurrence lies between these instants, whatever its zone.
pub(crate) const EARLIEST: i64 = (FIRST_DAY - 2) * DAY;
pub(crate) const LATEST: i64 = (LAST_DAY + 2) * DAY;
/// The calendar repeats, weekdays included, after 400 years.
pub(crate) const CYCLE_DAYS: i64 = 146_097;
pub(crate) const CYCLE_MONTHS: i64 = 4_800;

/// The date of a day. Callers stay within a few years of the supported range.
pub(crate) fn date(day: i64) -> NaiveDate {
    NaiveDate::from_epoch_days(day as i32).unwrap_or_default()
}

pub(crate) fn day_of(date: NaiveDate) -> i64 {
    date.to_epoch_days().into()
}

/// The month of a day, and the day's place in it, from 0.
pub(crate) fn month_of(day: i64) -> (i64, u32) {
    let date = date(day);
    (i64::from(date.year()) * 12 + i64::from(date.month0()), date.day0())
}

/// The first day of a month, and its length.
pub(crate) fn month_span(month: i64) -> (i64, u32) {
    let first =
        NaiveDate::from_ymd_opt(month.div_euclid(12) as i32, month.rem_euclid(12) as u32 + 1, 1)
            .unwrap_or_default();
    (day_of(first), first.num_days_in_month().into())
}

/// Monday is 0.
pub(crate) fn weekday(day: i64) -> u32 {
    (day + 3).rem_euclid(7) as u32
}

pub(crate) fn utc(instant: i64) -> DateTime<Utc> {
    DateTime::from_timestamp(instant, 0).unwrap_or_default()
}

/// The lowest set bit at or above `from`.
pub(crate) fn bit_from(bits: u64, from: u32) -> Option<u32> {
    let rest = bits.checked_shr(from)?;
    (rest != 0).then(|| from + rest.trailing_zeros())
}

/// The highest set bit at or below `to`, which is less than 64.
pub(crate) fn bit_up_to(bits: u64, to: u32) -> Option<u32> {
    (bits & (u64::MAX >> (63 - to))).checked_ilog2()
}

/// The set bits, from the lowest.
pub(crate) fn bits(bits: u64) -> impl Iterator<Item = u32> + Clone {
    std::iter::successors(bit_from(bits, 0), move |&bit| bit_from(bits, bit + 1))
}
