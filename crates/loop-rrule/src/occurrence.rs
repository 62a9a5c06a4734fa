//! One occurrence.

use chrono::{DateTime, FixedOffset, NaiveDateTime, Utc};
use loop_schema::{OccurrenceKey, OccurrenceProjection};

use crate::key::{KeyStyle, KeyText};
use crate::units::{Instant, Offset, Wall};
use crate::zone::Span;

/// One occurrence of a [`Schedule`](crate::Schedule).
///
/// ```
/// # use loop_rrule::{Schedule, Tz};
/// let weekly = Schedule::rrule("FREQ=WEEKLY", "2026-06-01T07:00:00Z".parse()?, Tz::Europe__Berlin)?;
/// let next = weekly.next_after("2026-12-01T00:00:00Z".parse()?).ok_or("none")?;
/// assert_eq!(next.at().to_rfc3339(), "2026-12-07T08:00:00+00:00");
/// assert_eq!(next.local().to_rfc3339(), "2026-12-07T09:00:00+01:00");
/// assert_eq!(next.key().as_str(), "2026-W50");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Occurrence {
    pub(crate) instant: Instant,
    pub(crate) scheduled: Wall,
    pub(crate) skipped_exdates: u16,
    offset: Offset,
    style: KeyStyle,
    second_pass: bool,
}

impl Occurrence {
    /// The occurrence at a wall time that a span shows.
    #[inline]
    pub(crate) fn shown(span: Span, wall: Wall, style: KeyStyle) -> Self {
        Self {
            second_pass: span.repeats(wall),
            ..Self::moved(span, wall, wall - span.offset, style)
        }
    }

    /// The occurrence of a wall time that a gap moved to an instant of the span after it.
    #[inline]
    pub(crate) fn moved(span: Span, scheduled: Wall, instant: Instant, style: KeyStyle) -> Self {
        let offset = span.offset;
        Self { instant, scheduled, skipped_exdates: 0, offset, style, second_pass: false }
    }

    /// When it occurs.
    pub fn at(&self) -> DateTime<Utc> {
        self.instant.utc()
    }

    /// When it occurs, on the clock of the schedule's zone.
    pub fn local(&self) -> DateTime<FixedOffset> {
        self.at().with_timezone(&self.offset.fixed())
    }

    /// The local time that the schedule asked for, before any clock change moved it.
    pub fn scheduled(&self) -> NaiveDateTime {
        self.scheduled.naive()
    }

    /// The local time that the schedule asked for, if a clock change skipped it and so moved this
    /// occurrence.
    pub fn moved_from(&self) -> Option<NaiveDateTime> {
        (self.instant + self.offset != self.scheduled).then(|| self.scheduled())
    }

    /// Its name, which no other occurrence of the series shares.
    pub fn key(&self) -> OccurrenceKey {
        self.spell_key().as_str().parse().expect("a key is spelt with digits and `-:_TW` only")
    }

    /// How many exdates lie between the start of the series and this occurrence.
    pub fn skipped_exdates(&self) -> usize {
        self.skipped_exdates.into()
    }

    pub(crate) fn spell_key(&self) -> KeyText {
        KeyText::new(self.scheduled, self.style, self.second_pass)
    }
}

impl From<Occurrence> for OccurrenceProjection {
    fn from(occurrence: Occurrence) -> Self {
        Self {
            occurrence_at: occurrence.at(),
            occurrence_key: occurrence.key(),
            skipped_exdates: occurrence.skipped_exdates(),
        }
    }
}
