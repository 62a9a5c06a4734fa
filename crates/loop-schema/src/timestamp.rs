//! ISO 8601 timestamps that keep their spelling.

mod written;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::str::FromStr;

use chrono::{DateTime, FixedOffset, NaiveDateTime, SecondsFormat, Utc};
use serde::{Deserialize, Deserializer, Serializer};

use crate::{Error, Result};
pub use written::{Clock, Written};
use written::{DATE_LENGTH, malformed};

/// A stored point in time. It keeps its spelling, and compares as an instant.
///
/// `FromStr` takes `2026-06-02T16:00:00.000Z`, where an offset may replace `Z`, and the time may stop
/// after the minutes or the seconds. A bare date means 00:00 UTC. Stores hold more forms than that,
/// so serde and [`read`](Self::read) also take a space for `T`, and a time with no offset.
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
    has_offset: bool,
}

/// The anchor of a schedule, or an exdate.
///
/// `FromStr` requires a time and an offset. Serde and [`read`](Self::read) accept every form of
/// [`Timestamp`]. A schedule reads a time with no offset as local time in its time zone.
///
/// ```
/// # use loop_schema::ExactTimestamp;
/// use loop_schema::chrono::DateTime;
///
/// let start = DateTime::parse_from_rfc3339("2026-06-02T09:00:00-07:00")?;
/// assert_eq!(ExactTimestamp::try_from(start)?.as_str(), "2026-06-02T09:00:00-07:00");
/// assert_eq!(ExactTimestamp::try_from(start.to_utc())?.as_str(), "2026-06-02T16:00:00.000Z");
/// assert!("2026-06-02".parse::<ExactTimestamp>().is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExactTimestamp(Timestamp);

/// Formats an instant in UTC with milliseconds, the format of all computed instants:
/// `2026-06-08T16:00:00.000Z`.
///
/// ```
/// # use loop_schema::{chrono::DateTime, format_instant};
/// assert_eq!(format_instant(DateTime::UNIX_EPOCH), "1970-01-01T00:00:00.000Z");
/// ```
pub fn format_instant(instant: DateTime<Utc>) -> String {
    instant.to_rfc3339_opts(SecondsFormat::Millis, true)
}

/// Writes an instant with its zone's offset, in RFC 3339.
pub fn format_local(time: DateTime<FixedOffset>) -> String {
    // A historical offset may have seconds, which RFC 3339 cannot express. Truncate the offset, and
    // keep the instant.
    let offset = FixedOffset::east_opt(time.offset().local_minus_utc() / 60 * 60);
    let time = offset.map_or(time, |offset| time.with_timezone(&offset));
    time.to_rfc3339_opts(SecondsFormat::AutoSi, false)
}

impl Timestamp {
    /// Reads a timestamp in any form that a store may hold.
    ///
    /// ```
    /// # use loop_schema::Timestamp;
    /// let local = Timestamp::read("2026-12-20 09:00")?;
    /// assert!(!local.has_offset() && !local.is_date());
    /// assert_eq!(local.wall(), Some("2026-12-20T09:00:00".parse()?));
    /// assert_eq!(local, "2026-12-20T09:00Z".parse()?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::BadRequest`](crate::Code::BadRequest), with the cause, if the text is not a
    /// timestamp.
    pub fn read(text: &str) -> Result<Self> {
        Written::read(text).map(|written| Self::of(text, written))
    }

    /// The stored spelling.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The instant. A timestamp with no offset is read as UTC, because only a schedule applies a
    /// time zone.
    pub fn instant(&self) -> DateTime<Utc> {
        self.instant
    }

    /// Whether it ends in `Z` or an offset.
    pub fn has_offset(&self) -> bool {
        self.has_offset
    }

    /// Whether it is a date alone.
    pub fn is_date(&self) -> bool {
        self.text.len() == DATE_LENGTH
    }

    /// The local date and time, if the timestamp has no offset. A date alone has 00:00.
    pub fn wall(&self) -> Option<NaiveDateTime> {
        (!self.has_offset).then(|| self.instant.naive_utc())
    }

    /// The instant that a text names, without keeping the text. It is as strict as `FromStr`.
    ///
    /// # Errors
    /// [`Code::BadRequest`](crate::Code::BadRequest), with the cause, if the text is not a
    /// timestamp.
    pub fn parse_instant(text: &str) -> Result<DateTime<Utc>> {
        strictly(text).map(Written::instant)
    }

    /// The instant of [`read`](Self::read), without keeping the text.
    pub fn read_instant(text: &str) -> Result<DateTime<Utc>> {
        Written::read(text).map(Written::instant)
    }

    /// As [`read`](Self::read), but a time needs its offset, as in `last_run`.
    pub fn read_unambiguous(text: &str) -> Result<Self> {
        Written::read(text)?.unambiguous().map(|written| Self::of(text, written))
    }

    /// The instant of a time that a caller gives, as a flag or in a request. It needs an offset
    /// unless it is a date, and a space may stand for `T`.
    pub fn read_argument(text: &str) -> Result<DateTime<Utc>> {
        // An offset can push an instant past the years that we can write.
        Self::try_from(Self::read_unambiguous(text.trim())?.instant()).map(|time| time.instant())
    }

    fn of(text: &str, written: Written) -> Self {
        let has_offset = matches!(written.clock, Clock::Utc | Clock::Offset(_));
        Self { text: text.into(), instant: written.instant(), has_offset }
    }
}

impl ExactTimestamp {
    /// Reads a start or an exdate in any form that a store may hold.
    ///
    /// # Errors
    /// As for [`Timestamp::read`].
    pub fn read(text: &str) -> Result<Self> {
        Timestamp::read(text).map(Self)
    }
}

fn strictly(text: &str) -> Result<Written> {
    let written = Written::read(text)?;
    if text.as_bytes().get(DATE_LENGTH) == Some(&b' ') {
        return Err(malformed(
            "write `T`, not a space, between the date and the time, and end with `Z` or an offset",
        ));
    }
    written.unambiguous()
}

impl FromStr for Timestamp {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        strictly(text).map(|written| Self::of(text, written))
    }
}

impl FromStr for ExactTimestamp {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let timestamp: Timestamp = text.parse()?;
        if timestamp.is_date() {
            return Err(malformed(
                "a date alone is not enough here; add a time and an offset, as in `2026-06-02T09:00:00-07:00`",
            ));
        }
        Ok(Self(timestamp))
    }
}

/// Fails for a year outside 0 to 9999, which the wire form cannot hold.
impl TryFrom<DateTime<Utc>> for Timestamp {
    type Error = Error;

    fn try_from(instant: DateTime<Utc>) -> Result<Self> {
        format_instant(instant).parse()
    }
}

/// Writes it in UTC, with milliseconds. Fails for a year outside 0 to 9999.
impl TryFrom<DateTime<Utc>> for ExactTimestamp {
    type Error = Error;

    fn try_from(instant: DateTime<Utc>) -> Result<Self> {
        instant.try_into().map(Self)
    }
}

/// Writes the time with its offset. If the offset has seconds, as some historical ones do, it
/// writes UTC instead. Fails for a year outside 0 to 9999.
impl TryFrom<DateTime<FixedOffset>> for ExactTimestamp {
    type Error = Error;

    fn try_from(time: DateTime<FixedOffset>) -> Result<Self> {
        if time.offset().local_minus_utc() % 60 != 0 {
            return time.to_utc().try_into();
        }
        time.to_rfc3339_opts(SecondsFormat::AutoSi, true).parse()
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

crate::string_traits!(Timestamp, Timestamp::read);
crate::string_traits!(ExactTimestamp, ExactTimestamp::read);
crate::string_schema!(Timestamp, {
    "description": "ISO 8601, or a date alone. Without Z or an offset, it is in UTC.",
    "pattern": crate::wire::schema::timestamp_pattern(true),
});
crate::string_schema!(ExactTimestamp, {
    "description": "ISO 8601, or a date alone. Without Z or an offset, it is local time in the loop's time zone.",
    "pattern": crate::wire::schema::timestamp_pattern(true),
});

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
