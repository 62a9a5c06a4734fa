//! ISO 8601 timestamps that keep their spelling.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::str::FromStr;

use chrono::{DateTime, NaiveDate, NaiveTime, SecondsFormat, TimeDelta, Utc};
use serde::{Deserialize, Deserializer, Serializer};

use crate::{Code, Error, Result};

/// A stored point in time. It keeps its spelling, and compares as an instant.
///
/// The form is `2026-06-02T16:00:00.000Z`, where an offset may replace `Z`, and it may stop
/// after the minutes or the seconds. A bare date means 00:00 UTC. A time with no offset is refused.
///
/// ```
/// # use loop_schema::Timestamp;
/// let day: Timestamp = "2026-12-20".parse()?;
/// assert_eq!(day, "2026-12-20T01:00+01:00".parse()?);
/// assert_eq!(day.as_str(), "2026-12-20");
/// assert!("2026-12-20T09:00:00".parse::<Timestamp>().is_err());
/// # Ok::<(), loop_schema::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Timestamp {
    text: Box<str>,
    instant: DateTime<Utc>,
}

/// A [`Timestamp`] with a time and an offset, as the anchor of a schedule needs.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExactTimestamp(Timestamp);

/// Writes an instant as every computed one is written: `2026-06-08T16:00:00.000Z`.
pub fn format_instant(instant: DateTime<Utc>) -> String {
    instant.to_rfc3339_opts(SecondsFormat::Millis, true)
}

impl Timestamp {
    /// The stored spelling.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The instant that it names.
    pub fn instant(&self) -> DateTime<Utc> {
        self.instant
    }

    /// The instant that a text names, without keeping the text.
    ///
    /// # Errors
    /// [`Code::BadRequest`], with the cause, if the text is not a timestamp.
    pub fn parse_instant(text: &str) -> Result<DateTime<Utc>> {
        read(text.as_bytes()).map_err(malformed)
    }
}

impl ExactTimestamp {
    pub(crate) fn parse_instant(text: &str) -> Result<DateTime<Utc>> {
        let instant = Timestamp::parse_instant(text)?;
        if text.len() == DATE_LENGTH {
            return Err(malformed(
                "a date alone is not enough here; add a time and an offset, as in `2026-06-02T09:00:00-07:00`",
            ));
        }
        Ok(instant)
    }
}

impl FromStr for Timestamp {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self { instant: Self::parse_instant(text)?, text: text.into() })
    }
}

impl FromStr for ExactTimestamp {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self(Timestamp { instant: Self::parse_instant(text)?, text: text.into() }))
    }
}

/// Fails for a year outside 0 to 9999, which the wire form cannot hold.
impl TryFrom<DateTime<Utc>> for Timestamp {
    type Error = Error;

    fn try_from(instant: DateTime<Utc>) -> Result<Self> {
        format_instant(instant).parse()
    }
}

impl Deref for ExactTimestamp {
    type Target = Timestamp;

    fn deref(&self) -> &Timestamp {
        &self.0
    }
}

impl From<ExactTimestamp> for Timestamp {
    fn from(exact: ExactTimestamp) -> Self {
        exact.0
    }
}

impl PartialEq for Timestamp {
    fn eq(&self, other: &Self) -> bool {
        self.instant == other.instant
    }
}

impl Eq for Timestamp {}

impl Ord for Timestamp {
    fn cmp(&self, other: &Self) -> Ordering {
        self.instant.cmp(&other.instant)
    }
}

impl PartialOrd for Timestamp {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Timestamp {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.instant.hash(state);
    }
}

crate::string_traits!(Timestamp);
crate::string_traits!(ExactTimestamp);
crate::string_schema!(Timestamp, {
    "description": "ISO 8601 with Z or an offset, or a date alone, which is midnight UTC.",
    "pattern": format!("^{DATE_RE}(?:{TIME_RE})?$"),
});
crate::string_schema!(ExactTimestamp, {
    "description": "ISO 8601 with a time, and Z or an offset.",
    "pattern": format!("^{DATE_RE}{TIME_RE}$"),
});

// A pattern, unlike `format`, is checked by every validator, so it spells out the calendar.
#[cfg(feature = "schemars")]
const DATE_RE: &str = concat!(
    "(?:[0-9]{4}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)",
    "|(?:[0-9]{2}(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)-02-29)",
);
#[cfg(feature = "schemars")]
const TIME_RE: &str = r"T(?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\.[0-9]+)?)?(?:Z|[+-](?:[01][0-9]|2[0-3]):?[0-5][0-9])";

const DATE_LENGTH: usize = "2026-06-02".len();
const NOT_ISO: &str = "not an ISO 8601 timestamp; write it as `2026-06-02T16:00:00Z`";

fn malformed(cause: &str) -> Error {
    Error::new(Code::BadRequest, "timestamp", cause)
}

fn read(text: &[u8]) -> Result<DateTime<Utc>, &'static str> {
    let [y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1, ref rest @ ..] = *text else {
        let separators = text.iter().take(DATE_LENGTH).filter(|byte| b"/.-".contains(byte)).count();
        let day_or_month_first = text.iter().take_while(|byte| byte.is_ascii_digit()).count() <= 2;
        return Err(if separators == 2 && day_or_month_first {
            "the order of day and month is ambiguous; write the date in ISO 8601, as `2026-06-02`"
        } else {
            NOT_ISO
        });
    };
    let date = NaiveDate::from_ymd_opt(
        number(&[y0, y1, y2, y3])? as i32,
        number(&[m0, m1])?,
        number(&[d0, d1])?,
    )
    .ok_or("the calendar has no such date")?;
    let (hour, minute, rest) = match *rest {
        [] => return Ok(date.and_time(NaiveTime::MIN).and_utc()),
        [b'T', h0, h1, b':', m0, m1, ref rest @ ..] => {
            (number(&[h0, h1])?, number(&[m0, m1])?, rest)
        }
        [b' ', b'0'..=b'9', ..] => {
            return Err(
                "write `T`, not a space, between the date and the time, and end with `Z` or an offset",
            );
        }
        _ => return Err(NOT_ISO),
    };
    let (second, nanos, rest) = match *rest {
        [b':', s0, s1, b'.', ref rest @ ..] => {
            let (digits, rest) =
                rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
            let kept = &digits[..digits.len().min(9)];
            (number(&[s0, s1])?, number(kept)? * 10u32.pow(9 - kept.len() as u32), rest)
        }
        [b':', s0, s1, ref rest @ ..] => (number(&[s0, s1])?, 0, rest),
        _ => (0, 0, rest),
    };
    let time = NaiveTime::from_hms_nano_opt(hour, minute, second, nanos)
        .ok_or("the clock has no such time")?;
    Ok(date.and_time(time).and_utc() - offset(rest)?)
}

fn offset(text: &[u8]) -> Result<TimeDelta, &'static str> {
    match *text {
        [b'Z'] => Ok(TimeDelta::zero()),
        [sign @ (b'+' | b'-'), h0, h1, b':', m0, m1] | [sign @ (b'+' | b'-'), h0, h1, m0, m1] => {
            let (hours @ ..24, minutes @ ..60) = (number(&[h0, h1])?, number(&[m0, m1])?) else {
                return Err("the offset is out of range");
            };
            let offset = TimeDelta::minutes((hours * 60 + minutes).into());
            Ok(if sign == b'-' { -offset } else { offset })
        }
        [] => Err(
            "a time with no offset is ambiguous; add `Z` for UTC, or an offset such as `-07:00`",
        ),
        _ => Err(NOT_ISO),
    }
}

fn number(digits: &[u8]) -> Result<u32, &'static str> {
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return Err(NOT_ISO);
    }
    Ok(digits.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0')))
}

/// Serde for a computed instant.
pub mod instant {
    use super::{DateTime, Deserialize, Deserializer, Serializer, Timestamp, Utc, format_instant};

    /// Writes it with milliseconds.
    pub fn serialize<S: Serializer>(instant: &DateTime<Utc>, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&format_instant(*instant))
    }

    /// Reads any timestamp.
    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<DateTime<Utc>, D::Error> {
        Timestamp::deserialize(from).map(|timestamp| timestamp.instant)
    }
}

/// Writes a computed instant or null.
pub fn optional_instant<S: Serializer>(
    instant: &Option<DateTime<Utc>>,
    to: S,
) -> Result<S::Ok, S::Error> {
    serde::Serialize::serialize(&instant.map(format_instant), to)
}
