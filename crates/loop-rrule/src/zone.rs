//! A zone of the bundled database, in chrono's types.

mod nearest;

use chrono::{DateTime, FixedOffset, NaiveDateTime, Utc};
use loop_recur::jiff::Timestamp;
use loop_schema::{Code, Result};

use crate::time::{self, civil, fixed_offset, utc};

/// The version of the bundled IANA time zone database, such as `2026f`.
///
/// ```
/// assert!(loop_rrule::tzdb_version().starts_with("20"));
/// ```
pub fn tzdb_version() -> &'static str {
    loop_recur::tzdb_version()
}

/// A zone of the bundled database.
#[derive(Debug, Clone, Copy)]
pub struct Zone(pub &'static loop_recur::Zone);

/// A moment at which a zone moves its clock, or renames its time.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Transition {
    /// The first instant of the new time.
    pub at: DateTime<Utc>,
    /// The offset until then.
    pub offset_before: FixedOffset,
    /// The offset from then on.
    pub offset_after: FixedOffset,
    /// Whether the new time is daylight saving time.
    pub is_dst: bool,
    /// What the new time is called, such as `CEST` or `-03`.
    pub abbreviation: String,
}

/// Every zone's name.
pub fn zone_names() -> impl Iterator<Item = &'static str> {
    loop_recur::Zone::names()
}

impl Zone {
    /// The zone with exactly this name. Unlike the engine, a record must get the letter case right.
    pub fn get(name: &str) -> Option<Self> {
        loop_recur::Zone::get(name).filter(|zone| zone.name() == name).map(Self)
    }

    /// Like [`get`](Self::get), but fails with [`Code::UnknownTimezone`] and the nearest name.
    pub fn load(name: &str) -> Result<Self> {
        Self::of_field(name, Code::UnknownTimezone, "timezone")
    }

    /// The zone that a field names, or an error that suggests the nearest name.
    pub(crate) fn of_field(name: &str, code: Code, field: &str) -> Result<Self> {
        Self::get(name).ok_or_else(|| nearest::unknown_zone(name, code, field))
    }

    /// Its IANA name.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// The offset in force at an instant.
    pub fn offset_at(self, instant: DateTime<Utc>) -> FixedOffset {
        fixed_offset(self.0.to_offset(timestamp(instant)).seconds())
    }

    /// What its clock shows at an instant, to the second.
    pub fn to_local(self, instant: DateTime<Utc>) -> NaiveDateTime {
        time::naive(self.0.to_datetime(timestamp(instant)))
    }

    /// The instant of a local time: its first pass, or moved forward by the length of its gap.
    pub fn to_instant(self, local: NaiveDateTime) -> DateTime<Utc> {
        utc(self.0.to_timestamp(civil(local)).as_second())
    }

    /// When its offset next changes, strictly after an instant.
    pub fn next_change(self, instant: DateTime<Utc>) -> Option<DateTime<Utc>> {
        self.0.next_change(timestamp(instant)).map(|change| utc(change.as_second()))
    }

    /// Its transitions strictly after an instant.
    pub fn transitions_after(self, instant: DateTime<Utc>) -> impl Iterator<Item = Transition> {
        let (zone, mut after) = (self.0.time_zone(), timestamp(instant));
        std::iter::from_fn(move || {
            let change = zone.following(after).next()?;
            after = change.timestamp();
            Some(Transition {
                at: utc(after.as_second()),
                offset_before: self.offset_at(utc(after.as_second() - 1)),
                offset_after: fixed_offset(change.offset().seconds()),
                is_dst: change.dst().is_dst(),
                abbreviation: change.abbreviation().into(),
            })
        })
    }
}

fn timestamp(instant: DateTime<Utc>) -> Timestamp {
    time::timestamp(instant.timestamp())
}
