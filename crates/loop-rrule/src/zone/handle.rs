//! A zone in `chrono`'s terms, for code that does not search.

use chrono::{DateTime, FixedOffset, NaiveDateTime, Utc};
use loop_schema::{Code, Result};

use super::tzdb;
use crate::units::{Instant, Wall};

/// A zone of the bundled database.
#[derive(Debug, Clone, Copy)]
pub struct Zone(&'static super::Zone);

/// A moment at which a zone moves its clock, or renames its time.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Transition {
    /// The first instant of the new time.
    pub at: DateTime<Utc>,
    /// The offset until then.
    pub offset_before: FixedOffset,
    /// The offset from then on.
    pub offset_after: FixedOffset,
    /// Whether the new time is summer time.
    pub is_dst: bool,
    /// What the new time is called, such as `CEST` or `-03`.
    pub abbreviation: String,
}

/// Every zone's name.
pub fn zone_names() -> impl Iterator<Item = &'static str> {
    tzdb::names()
}

impl Zone {
    /// The zone of exactly this name.
    pub fn get(name: &str) -> Option<Self> {
        super::Zone::get(name).map(Self)
    }

    /// Like [`get`](Self::get), but fails with [`Code::UnknownTimezone`] and the nearest name.
    pub fn load(name: &str) -> Result<Self> {
        super::Zone::load(name, Code::UnknownTimezone, "timezone").map(Self)
    }

    /// Its IANA name.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The offset in force at an instant.
    pub fn offset_at(self, instant: DateTime<Utc>) -> FixedOffset {
        self.0.span(Instant::of(instant)).offset.fixed()
    }

    /// What its clock shows at an instant, to the second.
    pub fn to_local(self, instant: DateTime<Utc>) -> NaiveDateTime {
        self.0.wall(Instant::of(instant)).naive()
    }

    /// The instant of a local time: its first pass, or moved forward by the length of its gap.
    pub fn to_instant(self, local: NaiveDateTime) -> DateTime<Utc> {
        self.0.resolve(Wall::of(local)).utc()
    }

    /// When its offset next changes, strictly after an instant. This costs one lookup.
    pub fn next_change(self, instant: DateTime<Utc>) -> Option<DateTime<Utc>> {
        Some(self.0.span(Instant::of(instant)).end)
            .filter(|&end| end <= Instant::LATEST)
            .map(Instant::utc)
    }

    /// Its transitions strictly after an instant. This reads the zone's data anew.
    pub fn transitions_after(self, instant: DateTime<Utc>) -> impl Iterator<Item = Transition> {
        tzdb::transitions(self.0.name, instant.timestamp()).map(
            move |(at, is_dst, abbreviation)| {
                let at = Instant(at);
                let [offset_before, offset_after] =
                    [at - 1, at].map(|at| self.0.span(at).offset.fixed());
                Transition { at: at.utc(), offset_before, offset_after, is_dst, abbreviation }
            },
        )
    }
}
