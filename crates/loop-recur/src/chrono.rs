//! Conversions from and to `chrono`'s types.

use std::fmt::Debug;

use ::chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, Offset, TimeZone, Timelike, Utc};
use jiff::civil;

use crate::units::Wall;
use crate::{Moment, Occurrence, Start, When, Zone};

impl Occurrence {
    /// When it occurs, with the offset that the recurrence's zone has then.
    ///
    /// ```
    /// use chrono::{NaiveDate, TimeZone, Utc};
    /// use loop_recur::Recurrence;
    ///
    /// let start = NaiveDate::from_ymd_opt(2026, 1, 5).unwrap();
    /// let daily = Recurrence::builder().start(start).zone("Asia/Tokyo").english("daily at 9")?;
    /// let next = daily.next_after(Utc.with_ymd_and_hms(2026, 6, 1, 12, 0, 0).unwrap()).unwrap();
    /// assert_eq!(next.to_chrono().to_rfc3339(), "2026-06-02T09:00:00+09:00");
    /// # Ok::<(), loop_recur::Error>(())
    /// ```
    pub fn to_chrono(&self) -> DateTime<FixedOffset> {
        let utc = DateTime::from_timestamp(self.hit.instant.0, 0).unwrap_or_default();
        utc.with_timezone(&FixedOffset::east_opt(self.hit.offset.0).unwrap_or(Utc.fix()))
    }
}

impl From<Occurrence> for DateTime<FixedOffset> {
    fn from(occurrence: Occurrence) -> Self {
        occurrence.to_chrono()
    }
}

impl From<Occurrence> for DateTime<Utc> {
    fn from(occurrence: Occurrence) -> Self {
        occurrence.to_chrono().to_utc()
    }
}

impl From<NaiveDate> for Moment {
    fn from(date: NaiveDate) -> Self {
        Self::Date(civil(date.into()).date())
    }
}

impl From<NaiveDateTime> for Moment {
    fn from(time: NaiveDateTime) -> Self {
        Self::Local(civil(time))
    }
}

impl<Tz: TimeZone> From<&DateTime<Tz>> for Moment {
    fn from(time: &DateTime<Tz>) -> Self {
        Self::Utc(civil(time.naive_utc()))
    }
}

impl<Tz: TimeZone> From<DateTime<Tz>> for Moment {
    fn from(time: DateTime<Tz>) -> Self {
        (&time).into()
    }
}

macro_rules! through_moment {
    ($($from:ty => $to:ty $(where $zone:ident)?),*) => {$(
        impl$(<$zone: TimeZone>)? From<$from> for $to {
            fn from(time: $from) -> Self {
                Moment::from(time).into()
            }
        }
    )*};
}

through_moment!(
    NaiveDate => When,
    NaiveDateTime => When,
    DateTime<Tz> => When where Tz,
    &DateTime<Tz> => When where Tz,
    NaiveDate => Start,
    NaiveDateTime => Start
);

/// A zone of `chrono-tz` becomes the recurrence's zone. For any other, such as `FixedOffset` or
/// `Local`, the start's offset is the zone, unless the builder is given one.
impl<Tz: TimeZone + Debug> From<&DateTime<Tz>> for Start {
    fn from(time: &DateTime<Tz>) -> Self {
        // `TimeZone` has no method for a name, but `chrono-tz` prints the IANA name as `Debug`.
        let name = format!("{:?}", time.timezone());
        let named = Zone::get(&name).filter(|zone| zone.name() == name);
        let offset = crate::units::Offset(time.offset().fix().local_minus_utc());
        Self { moment: time.into(), zone: named.cloned().map(Ok), offset: Some(offset.into()) }
    }
}

impl<Tz: TimeZone + Debug> From<DateTime<Tz>> for Start {
    fn from(time: DateTime<Tz>) -> Self {
        (&time).into()
    }
}

/// The nearest time that jiff can hold. Chrono has more years, and counts a leap second as a fraction.
fn civil(time: NaiveDateTime) -> civil::DateTime {
    let whole = Wall(time.and_utc().timestamp()).civil();
    let fraction = time.nanosecond().min(999_999_999).cast_signed();
    whole.date().at(whole.hour(), whole.minute(), whole.second(), fraction)
}
