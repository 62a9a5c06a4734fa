//! Conversions between chrono's types, which this crate's API has, and jiff's, which the engine has.
//!
//! Chrono supports a wider range of years than jiff. Nothing occurs outside jiff's range, so we
//! clamp times to it. Only [`to_jiff`] keeps a fraction of a second.

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, Offset, Timelike, Utc};
use loop_recur::Zone;
use loop_recur::jiff::{Timestamp, civil};

/// Seconds since 1970 in UTC.
pub(crate) type Second = i64;

/// Every occurrence lies between these two, which are in the years 0 and 9999.
pub(crate) const EARLIEST: Second = -62_167_000_000;
pub(crate) const LATEST: Second = 253_402_000_000;

/// Seconds since 1970 as jiff's instant.
#[inline]
pub fn timestamp(second: Second) -> Timestamp {
    Timestamp::from_second(second.clamp(EARLIEST, LATEST)).unwrap_or_default()
}

/// Seconds since 1970 as chrono's instant.
#[inline]
pub fn utc(second: Second) -> DateTime<Utc> {
    DateTime::from_timestamp(second, 0).unwrap_or_default()
}

/// An instant in jiff's type.
pub fn to_jiff(at: DateTime<Utc>) -> Timestamp {
    // Chrono counts a leap second as a fraction of over one second.
    let fraction = at.timestamp_subsec_nanos().min(999_999_999).cast_signed();
    Timestamp::new(at.timestamp().clamp(EARLIEST, LATEST), fraction).unwrap_or_default()
}

/// An instant of the engine, which has whole seconds, in chrono's type.
#[inline]
pub fn to_chrono(at: Timestamp) -> DateTime<Utc> {
    utc(at.as_second())
}

/// An instant with the offset that a zone has then.
pub(crate) fn in_zone(at: DateTime<Utc>, zone: &Zone) -> DateTime<FixedOffset> {
    at.with_timezone(&fixed_offset(zone.to_offset(timestamp(at.timestamp())).seconds()))
}

/// The instant of a local time: its first pass, or moved forward by the length of its gap.
pub(crate) fn resolve(wall: NaiveDateTime, zone: &Zone) -> DateTime<Utc> {
    to_chrono(zone.to_timestamp(civil(wall)))
}

/// A local time in jiff's type.
pub fn civil(time: NaiveDateTime) -> civil::DateTime {
    let exact = || {
        let [month, day, hour, minute, second] =
            [time.month(), time.day(), time.hour(), time.minute(), time.second()]
                .map(|number| i8::try_from(number).unwrap_or_default());
        civil::DateTime::new(time.year().try_into().ok()?, month, day, hour, minute, second, 0).ok()
    };
    exact().unwrap_or(if time.year() < 0 { civil::DateTime::MIN } else { civil::DateTime::MAX })
}

pub(crate) fn date(date: NaiveDate) -> civil::Date {
    civil(date.into()).date()
}

/// A local time in chrono's type.
pub fn naive(time: civil::DateTime) -> NaiveDateTime {
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()]
            .map(|number| number.unsigned_abs().into());
    let date = NaiveDate::from_ymd_opt(time.year().into(), month, day);
    date.and_then(|date| date.and_hms_opt(hour, minute, second)).unwrap_or_default()
}

pub(crate) fn fixed_offset(seconds: i32) -> FixedOffset {
    FixedOffset::east_opt(seconds).unwrap_or(Utc.fix())
}
