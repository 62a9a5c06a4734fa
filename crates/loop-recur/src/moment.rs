//! A date or a time in one of iCalendar's three forms.

use std::fmt;
use std::str::FromStr;

use jiff::civil::{Date, DateTime, Time};
use jiff::{Timestamp, ZonedDateTime};

use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::occurrence::Occurrence;
use crate::units::{Day, HOUR, Instant, MINUTE, Wall};
use crate::zone::{Table, Zone};

/// A date or a time that is part of a recurrence: its start, an `UNTIL`, or an extra or excluded date.
///
/// Any of jiff's time types converts into one. It prints in iCalendar's form. It parses from that,
/// and from ISO 8601 with dashes and colons, where a time with an offset becomes UTC.
///
/// ```
/// use loop_recur::Moment;
/// use loop_recur::jiff::civil::date;
///
/// assert_eq!("20261231".parse(), Ok(Moment::Date(date(2026, 12, 31))));
/// assert_eq!(Moment::Utc(date(2026, 12, 31).at(17, 0, 0, 0)).to_string(), "20261231T170000Z");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Moment {
    /// A day on the recurrence's clock: `20261231`.
    Date(Date),
    /// A time on the recurrence's clock: `20261231T170000`.
    Local(DateTime),
    /// A time in UTC: `20261231T170000Z`. It is not a `Timestamp`, because that type cannot hold
    /// `99991231T235959Z`, which many programs write for "never".
    Utc(DateTime),
}

impl Moment {
    /// The time as it is written, whatever its clock. A date gives its midnight.
    pub fn civil(self) -> DateTime {
        match self {
            Self::Date(date) => date.into(),
            Self::Local(time) | Self::Utc(time) => time,
        }
    }

    /// The day that this names in the text of an all-day series. It does not depend on the reader's
    /// zone.
    ///
    /// A date or a local time names the date that is written. A UTC time needs more care, because
    /// Exchange writes the start of a day as its own midnight in UTC, and other programs write
    /// the last second of a day:
    ///
    /// - From 13:00 on, a time on a quarter hour is midnight somewhere in the east, and so names
    ///   the next day. From 10:00 on, it does so only if it is midnight in one of `zones` that is
    ///   ahead of UTC.
    /// - A time that ends in `:59:59` or `:59:00` is the end of a day. It names the day before the
    ///   one that the following full hour names.
    /// - Any other time names the date that is written.
    ///
    /// ```
    /// # use loop_recur::{Moment, jiff::civil::date};
    /// let day = |text: &str| text.parse::<Moment>().unwrap().all_day_date([]);
    /// assert_eq!(day("20260602T220000Z"), date(2026, 6, 3));
    /// assert_eq!(day("20260603T035959Z"), date(2026, 6, 2));
    /// ```
    pub fn all_day_date<'a>(self, zones: impl IntoIterator<Item = &'a Zone>) -> Date {
        let Self::Utc(time) = self else { return self.civil().date() };
        let is_end_of_day = time.minute() == 59 && matches!(time.second(), 0 | 59);
        let wall = Wall::of(time) + if is_end_of_day { 60 - i64::from(time.second()) } else { 0 };
        let is_eastern_midnight = |zone: &Zone| {
            let local = zone.table().wall(Instant(wall.0));
            local == (wall.day() + 1).start()
        };
        let seconds = wall.time().0;
        let names_next_day = seconds.is_multiple_of(15 * MINUTE)
            && (seconds >= 13 * HOUR
                || (seconds >= 10 * HOUR && zones.into_iter().any(is_eastern_midnight)));
        (wall.day() + i64::from(names_next_day) - i64::from(is_end_of_day)).date()
    }

    /// Its date on the clock of a zone.
    pub(crate) fn day_in(self, zone: &Table) -> Self {
        let wall = match self {
            Self::Date(_) | Self::Local(_) => Wall::of(self.civil()),
            Self::Utc(time) => zone.wall(Instant::of_utc(time)),
        };
        Self::Date(wall.day().date()).writable()
    }

    /// The same moment without a fraction of a second, and no earlier than the year 0.
    pub(crate) fn writable(self) -> Self {
        let writable = |time| Wall::of(time).max(Wall::YEAR_0).civil();
        match self {
            Self::Date(date) => Self::Date(writable(date.into()).date()),
            Self::Local(time) => Self::Local(writable(time)),
            Self::Utc(time) => Self::Utc(writable(time)),
        }
    }

    /// The last instant of a series that ends here. A date lasts through its day.
    pub(crate) fn last_instant(self, zone: &Table) -> Instant {
        match self {
            Self::Date(date) => zone.resolve(Day::of(date).end()),
            Self::Local(time) => zone.resolve(Wall::of(time)),
            Self::Utc(time) => Instant::of_utc(time),
        }
    }

    /// An instant as a local time. An instant in the second pass of a fold stays in UTC, because a
    /// local time would mean the first pass.
    pub(crate) fn of_instant(instant: Instant, zone: &Table) -> Self {
        let wall = zone.wall(instant);
        if zone.resolve(wall) == instant && (Wall::YEAR_0..=Wall::YEAR_9999_END).contains(&wall) {
            Self::Local(wall.civil())
        } else {
            Self::Utc(instant.utc())
        }
    }
}

impl From<Date> for Moment {
    fn from(date: Date) -> Self {
        Self::Date(date)
    }
}

impl From<DateTime> for Moment {
    fn from(time: DateTime) -> Self {
        Self::Local(time)
    }
}

impl From<Timestamp> for Moment {
    fn from(time: Timestamp) -> Self {
        Self::Utc(Instant::of(time).utc())
    }
}

impl From<&ZonedDateTime> for Moment {
    fn from(time: &ZonedDateTime) -> Self {
        time.timestamp().into()
    }
}

impl From<ZonedDateTime> for Moment {
    fn from(time: ZonedDateTime) -> Self {
        time.timestamp().into()
    }
}

impl From<&Occurrence> for Moment {
    fn from(occurrence: &Occurrence) -> Self {
        occurrence.timestamp().into()
    }
}

impl From<Occurrence> for Moment {
    fn from(occurrence: Occurrence) -> Self {
        occurrence.timestamp().into()
    }
}

impl FromStr for Moment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        read(text.as_bytes()).or_else(|| read_iso(text)).ok_or_else(|| {
            let message = format!(
                "`{}` is not a valid date or time; write it like `20261231`, `20261231T170000` or `20261231T170000Z`",
                excerpt(text)
            );
            Error::of_whole(ErrorKind::InvalidValue, message)
        })
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = self.civil();
        write!(f, "{:04}{:02}{:02}", time.year(), time.month(), time.day())?;
        let suffix = match self {
            Self::Date(_) => return Ok(()),
            Self::Local(_) => "",
            Self::Utc(_) => "Z",
        };
        write!(f, "T{:02}{:02}{:02}{suffix}", time.hour(), time.minute(), time.second())
    }
}

/// Splits a time before its `Z` or its offset. A date has at most ten characters, and no offset.
pub(crate) fn split_offset(text: &str) -> (&str, &str) {
    let offset = text.bytes().skip(10).position(|it| matches!(it, b'Z' | b'z' | b'+' | b'-'));
    text.split_at(offset.map_or(text.len(), |at| 10 + at))
}

/// Respells ISO 8601 in iCalendar's form. jiff's parser would add a third to the size of the npm
/// package's module.
fn read_iso(text: &str) -> Option<Moment> {
    let (text, offset) = split_offset(text);
    let (date, time) = match text.as_bytes() {
        &[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2, ref time @ ..]
        | &[y1, y2, y3, y4, m1, m2, d1, d2, ref time @ ..] => {
            ([y1, y2, y3, y4, m1, m2, d1, d2], time)
        }
        _ => return None,
    };
    let (time, fraction) = match *time {
        [] => return read(&date).filter(|_| offset.is_empty()),
        [link, h1, h2] => ([link, h1, h2, b'0', b'0', b'0', b'0'], &[][..]),
        [link, h1, h2, b':', m1, m2] | [link, h1, h2, m1, m2] => {
            ([link, h1, h2, m1, m2, b'0', b'0'], &[][..])
        }
        [link, h1, h2, b':', m1, m2, b':', s1, s2, ref fraction @ ..]
        | [link, h1, h2, m1, m2, s1, s2, ref fraction @ ..] => {
            ([link, h1, h2, m1, m2, s1, s2], fraction)
        }
        _ => return None,
    };
    match fraction {
        [] => {}
        [b'.' | b',', digits @ ..] if digits.iter().all(u8::is_ascii_digit) => {}
        _ => return None,
    }
    let mut compact = [0; 15];
    compact[..8].copy_from_slice(&date);
    compact[8..].copy_from_slice(&time);
    if compact[8] == b' ' {
        compact[8] = b'T';
    }
    let local = read(&compact)?.civil();
    Some(match offset {
        "" => Moment::Local(local),
        "Z" | "z" => Moment::Utc(local),
        offset => Moment::Utc(Zone::of_offset(offset)?.table().resolve(Wall::of(local)).utc()),
    })
}

fn read(text: &[u8]) -> Option<Moment> {
    let pair = |at: usize| match *text.get(at..at + 2)? {
        [tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => {
            Some(((tens - b'0') * 10 + (ones - b'0')).cast_signed())
        }
        _ => None,
    };
    let year = i16::from(pair(0)?) * 100 + i16::from(pair(2)?);
    let date = Date::new(year, pair(4)?, pair(6)?).ok()?;
    let time = || Some(date.to_datetime(Time::new(pair(9)?, pair(11)?, pair(13)?, 0).ok()?));
    match text[8..] {
        [] => Some(Moment::Date(date)),
        [b'T' | b't', _, _, _, _, _, _] => time().map(Moment::Local),
        [b'T' | b't', _, _, _, _, _, _, b'Z' | b'z'] => time().map(Moment::Utc),
        _ => None,
    }
}
