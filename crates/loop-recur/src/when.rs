//! The time that a search starts or ends at.

use jiff::civil::{Date, DateTime};
use jiff::{Timestamp, ZonedDateTime};

use crate::moment::Moment;
use crate::occurrence::Occurrence;
use crate::units::{Day, Instant, Wall};
use crate::zone::Table;

/// A time to search from. You never name this type: pass any value that converts into it.
///
/// | You pass | It means |
/// | --- | --- |
/// | `Timestamp`, `ZonedDateTime`, [`Occurrence`] | that instant |
/// | civil `DateTime` | that time on the recurrence's clock |
/// | civil `Date` | the first instant of that day on the recurrence's clock |
/// | [`Moment`] | the same as the value that it holds |
///
/// With the feature `chrono`, its `DateTime`, `NaiveDateTime` and `NaiveDate` mean the same as jiff's.
#[derive(Debug, Clone, Copy)]
pub struct When {
    second: Second,
    /// Whether the time lies a fraction of a second after `second`.
    has_fraction: bool,
}

#[derive(Debug, Clone, Copy)]
enum Second {
    Instant(Instant),
    Local(Wall),
    StartOf(Day),
}

impl When {
    /// The last whole second at or before this time.
    #[inline]
    pub(crate) fn floor(self, zone: &Table) -> Instant {
        match self.second {
            Second::Instant(instant) => instant,
            Second::Local(wall) => zone.resolve(wall),
            Second::StartOf(day) => zone.reaches(day.start()),
        }
    }

    /// The first whole second at or after this time.
    #[inline]
    pub(crate) fn ceiling(self, zone: &Table) -> Instant {
        self.floor(zone) + i64::from(self.has_fraction)
    }

    /// The last whole second of this time. A date lasts through its day.
    pub(crate) fn last_second(self, zone: &Table) -> Instant {
        match self.second {
            Second::StartOf(day) => zone.reaches((day + 1).start()) - 1,
            Second::Instant(_) | Second::Local(_) => self.floor(zone),
        }
    }

    #[inline]
    fn whole(second: Second) -> Self {
        Self { second, has_fraction: false }
    }
}

impl From<Timestamp> for When {
    #[inline]
    fn from(time: Timestamp) -> Self {
        let has_fraction = time.subsec_nanosecond() != 0;
        Self { second: Second::Instant(Instant::of(time)), has_fraction }
    }
}

impl From<&ZonedDateTime> for When {
    fn from(time: &ZonedDateTime) -> Self {
        time.timestamp().into()
    }
}

impl From<ZonedDateTime> for When {
    fn from(time: ZonedDateTime) -> Self {
        time.timestamp().into()
    }
}

impl From<DateTime> for When {
    fn from(time: DateTime) -> Self {
        Self { second: Second::Local(Wall::of(time)), has_fraction: time.subsec_nanosecond() != 0 }
    }
}

impl From<Date> for When {
    fn from(date: Date) -> Self {
        Self::whole(Second::StartOf(Day::of(date)))
    }
}

impl From<Moment> for When {
    fn from(moment: Moment) -> Self {
        match moment {
            Moment::Date(date) => date.into(),
            Moment::Local(time) => time.into(),
            Moment::Utc(time) => {
                Self { second: Second::Instant(Instant::of_utc(time)), ..time.into() }
            }
        }
    }
}

impl From<&Occurrence> for When {
    #[inline]
    fn from(occurrence: &Occurrence) -> Self {
        Self::whole(Second::Instant(occurrence.hit.instant))
    }
}

impl From<Occurrence> for When {
    #[inline]
    fn from(occurrence: Occurrence) -> Self {
        (&occurrence).into()
    }
}
