//! Times as numbers that carry their unit, so that a wall time cannot pass for an instant.
//!
//! Adding an `i64` to a value moves it by that many of its own unit: seconds, days, months or
//! years. Subtracting two values gives an `i64` in that unit.

use std::fmt;
use std::ops::{Add, Sub};

use jiff::Timestamp;
use jiff::civil::{self, Date, DateTime, Weekday};

pub(crate) const MINUTE: u32 = 60;
pub(crate) const HOUR: u32 = 3_600;
pub(crate) const DAY: u32 = 86_400;

/// The calendar repeats, weekdays included, after 400 years.
pub(crate) const CYCLE_DAYS: i64 = 146_097;
pub(crate) const CYCLE_MONTHS: i64 = 4_800;

/// The days from 1 March of the year 0 to 1970. Counting years from March puts the leap day last.
const MARCH_OF_YEAR_0: i64 = 719_468;

macro_rules! units {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub(crate) i64);

        impl Add<i64> for $name {
            type Output = Self;
            #[inline]
            fn add(self, steps: i64) -> Self {
                Self(self.0 + steps)
            }
        }

        impl Sub<i64> for $name {
            type Output = Self;
            #[inline]
            fn sub(self, steps: i64) -> Self {
                Self(self.0 - steps)
            }
        }

        impl Sub for $name {
            type Output = i64;
            #[inline]
            fn sub(self, earlier: Self) -> i64 {
                self.0 - earlier.0
            }
        }
    )*};
}

units! {
    /// Seconds since 1970 in UTC.
    Instant,
    /// Seconds since 1970 on a wall clock.
    Wall,
    /// Days since 1 January 1970.
    Day,
    /// Months since January of the year 0.
    Month,
    /// A year of the calendar.
    Year,
}

/// Seconds since midnight on a wall clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Time(pub(crate) u32);

/// How many seconds a wall clock is ahead of UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Offset(pub(crate) i32);

impl Instant {
    /// Every occurrence lies between these two, whatever its zone.
    pub(crate) const EARLIEST: Self = Self(Wall::FIRST.0 - 2 * DAY as i64);
    pub(crate) const LATEST: Self = Self(Wall::LAST.0 + 2 * DAY as i64);

    /// Drops any fraction of a second, toward the past.
    #[inline]
    pub(crate) fn of(time: Timestamp) -> Self {
        Self(time.as_second() - i64::from(time.subsec_nanosecond() < 0))
    }

    pub(crate) fn of_utc(time: DateTime) -> Self {
        Self(Wall::of(time).0)
    }

    /// The nearest timestamp that jiff can hold.
    #[inline]
    pub(crate) fn timestamp(self) -> Timestamp {
        let nearest = if self.0 < 0 { Timestamp::MIN } else { Timestamp::MAX };
        Timestamp::from_second(self.0).unwrap_or(nearest)
    }

    pub(crate) fn utc(self) -> DateTime {
        Wall(self.0).civil()
    }
}

impl Wall {
    /// The years 1 to 9998, outside which nothing occurs.
    pub(crate) const FIRST: Self = Day(-719_162).start();
    pub(crate) const LAST: Self = Day(2_932_531).end();

    /// The years 0 to 9999, which are the ones that iCalendar can write.
    pub(crate) const YEAR_0: Self = Day(-719_528).start();
    pub(crate) const YEAR_9999_END: Self = Day(2_932_896).end();

    /// Drops any fraction of a second.
    pub(crate) fn of(time: DateTime) -> Self {
        let [hour, minute, second] = [time.hour(), time.minute(), time.second()].map(i64::from);
        Day::of(time.date()).start() + (hour * 60 + minute) * 60 + second
    }

    /// The nearest time that jiff can hold.
    pub(crate) fn civil(self) -> DateTime {
        let exact = || {
            let ((month, day), (hour, minute, second)) = (self.day().month(), self.time().split());
            let [month_of_year, day, hour, minute, second] =
                [month.of_year() + 1, day + 1, hour, minute, second].map(|it| it.try_into().ok());
            let date = Date::new(month.year().0.try_into().ok()?, month_of_year?, day?).ok()?;
            Some(date.to_datetime(civil::Time::new(hour?, minute?, second?, 0).ok()?))
        };
        let nearest = if self.0 < 0 { DateTime::MIN } else { Date::MAX.at(23, 59, 59, 0) };
        exact().unwrap_or(nearest)
    }

    #[inline]
    pub(crate) fn day(self) -> Day {
        Day(self.0.div_euclid(DAY.into()))
    }

    #[inline]
    pub(crate) fn time(self) -> Time {
        Time(remainder(self.0, DAY))
    }
}

impl Day {
    pub(crate) fn of(date: Date) -> Self {
        let month = Year(date.year().into()).january() + i64::from(date.month() - 1);
        month.first_day() + i64::from(date.day() - 1)
    }

    pub(crate) fn date(self) -> Date {
        self.start().civil().date()
    }

    #[inline]
    pub(crate) const fn at(self, time: Time) -> Wall {
        Wall(self.0 * DAY as i64 + time.0 as i64)
    }

    pub(crate) const fn start(self) -> Wall {
        self.at(Time(0))
    }

    /// Its last second.
    pub(crate) const fn end(self) -> Wall {
        self.at(Time(DAY - 1))
    }

    /// Monday is 0.
    #[inline]
    pub(crate) fn weekday(self) -> u32 {
        remainder(self.0 + 3, 7)
    }

    /// The first day of its week, where weeks start on the weekday `first`.
    #[inline]
    pub(crate) fn week_start(self, first: u32) -> Self {
        self - i64::from((self.weekday() + 7 - first) % 7)
    }

    #[inline]
    pub(crate) fn year(self) -> Year {
        self.month().0.year()
    }

    /// Its month, and how many days of that month lie before it.
    ///
    /// Unlike jiff's, this has an answer for any day. It peels off centuries, years and months
    /// by their mean lengths: 146097/4, 1461/4 and, from March on, 153/5 days.
    #[inline]
    pub(crate) fn month(self) -> (Month, u32) {
        let quarters = 4 * (self.0 + MARCH_OF_YEAR_0) + 3;
        let century = quarters.div_euclid(CYCLE_DAYS);
        let quarters = remainder(quarters, 146_097) / 4 * 4 + 3;
        let fifths = quarters % 1461 / 4 * 5 + 2;
        let months = quarters / 1461 * 12 + fifths / 153 + 2;
        (Month(century * 1200 + i64::from(months)), fifths % 153 / 5)
    }
}

impl Month {
    /// January is 0.
    #[inline]
    pub(crate) fn of_year(self) -> u32 {
        remainder(self.0, 12)
    }

    #[inline]
    pub(crate) fn year(self) -> Year {
        Year(self.0.div_euclid(12))
    }

    /// The inverse of [`Day::month`].
    #[inline]
    pub(crate) fn first_day(self) -> Day {
        let (century, months) = ((self.0 - 2).div_euclid(1200), remainder(self.0 - 2, 1200));
        let days = months / 12 * 1461 / 4 + (months % 12 * 153 + 2) / 5;
        Day((century * CYCLE_DAYS).div_euclid(4) + i64::from(days) - MARCH_OF_YEAR_0)
    }

    /// How many days it has.
    #[inline]
    pub(crate) fn length(self) -> u32 {
        match self.of_year() {
            1 => 28 + u32::from(self.year().is_leap()),
            3 | 5 | 8 | 10 => 30,
            _ => 31,
        }
    }
}

impl Year {
    pub(crate) const LAST: Self = Self(9998);

    #[inline]
    pub(crate) fn january(self) -> Month {
        Month(12 * self.0)
    }

    #[inline]
    pub(crate) fn first_day(self) -> Day {
        self.january().first_day()
    }

    /// How many days it has.
    pub(crate) fn length(self) -> u32 {
        365 + u32::from(self.is_leap())
    }

    #[inline]
    pub(crate) fn is_leap(self) -> bool {
        self.0 % 4 == 0 && (self.0 % 100 != 0 || self.0 % 400 == 0)
    }
}

impl Time {
    #[inline]
    pub(crate) fn new(hour: u32, minute: u32, second: u32) -> Self {
        Self(hour * HOUR + minute * MINUTE + second)
    }

    /// The hour, minute and second.
    #[inline]
    pub(crate) fn split(self) -> (u32, u32, u32) {
        (self.0 / HOUR, self.0 / MINUTE % 60, self.0 % 60)
    }
}

impl From<Offset> for jiff::tz::Offset {
    #[inline]
    fn from(offset: Offset) -> Self {
        Self::from_seconds(offset.0).unwrap_or(Self::UTC)
    }
}

/// `+05:30`, with seconds only if it has some.
impl fmt::Display for Offset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (hours, minutes, seconds) = Time(self.0.unsigned_abs()).split();
        write!(f, "{}{hours:02}:{minutes:02}", if self.0 < 0 { '-' } else { '+' })?;
        if seconds == 0 { Ok(()) } else { write!(f, ":{seconds:02}") }
    }
}

/// `2026-06-24T09:00:00`.
impl fmt::Display for Wall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (hour, minute, second) = self.time().split();
        write!(f, "{}T{hour:02}:{minute:02}:{second:02}", self.day())
    }
}

/// `2026-06-24`.
impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (month, day) = self.month();
        write!(f, "{:04}-{:02}-{:02}", month.year().0, month.of_year() + 1, day + 1)
    }
}

impl Add<Offset> for Instant {
    type Output = Wall;
    #[inline]
    fn add(self, offset: Offset) -> Wall {
        Wall(self.0 + i64::from(offset.0))
    }
}

impl Sub<Offset> for Wall {
    type Output = Instant;
    #[inline]
    fn sub(self, offset: Offset) -> Instant {
        Instant(self.0 - i64::from(offset.0))
    }
}

impl From<Instant> for i64 {
    #[inline]
    fn from(instant: Instant) -> Self {
        instant.0
    }
}

impl From<Day> for i64 {
    #[inline]
    fn from(day: Day) -> Self {
        day.0
    }
}

/// Monday is 0, as in [`Day::weekday`].
#[inline]
pub(crate) fn weekday_number(weekday: Weekday) -> u32 {
    weekday.to_monday_zero_offset().unsigned_abs().into()
}

/// The Euclidean remainder, which is never negative.
#[inline]
pub(crate) fn remainder(number: i64, divisor: u32) -> u32 {
    u32::try_from(number.rem_euclid(divisor.into())).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;

    use super::*;

    #[test]
    fn the_calendar_agrees_with_jiff_over_a_whole_cycle() {
        let dates = civil::date(-3, 1, 1).series(1.day()).take(148_000);
        for date in dates.chain([Date::MIN, Date::MAX]) {
            let day = Day::of(date);
            assert_eq!(day.start().0, date.duration_since(civil::date(1970, 1, 1)).as_secs());
            assert_eq!(day.date(), date);
            assert_eq!(i64::from(day.month().0.length()), i64::from(date.days_in_month()));
            assert_eq!(day.weekday(), weekday_number(date.weekday()));
        }
        assert_eq!(Wall::YEAR_0.civil(), civil::date(0, 1, 1).at(0, 0, 0, 0));
        assert_eq!(Wall::of(DateTime::MAX), Wall::YEAR_9999_END);
    }
}
