//! One occurrence.

use chrono::{DateTime, FixedOffset, NaiveDateTime, Utc};
use loop_recur::jiff::civil;
use loop_schema::{OccurrenceKey, OccurrenceProjection};

use crate::key::{KeyStyle, KeyText};
use crate::time::{Second, fixed_offset, naive, utc};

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
    pub(crate) second: Second,
    /// The scheduled local time, as seconds since 1970 on that clock.
    scheduled: i64,
    skipped_exdates: u32,
    offset: i32,
    style: KeyStyle,
    second_pass: bool,
}

impl Occurrence {
    #[inline(always)]
    pub(crate) fn new(found: &loop_recur::Occurrence, style: KeyStyle) -> Self {
        let (second, offset) = (found.timestamp().as_second(), found.offset().seconds());
        // The key of an extra date is the time that the clock shows.
        let scheduled = if found.is_moved() && !found.is_extra_date() {
            seconds_of(found.scheduled())
        } else {
            second + i64::from(offset)
        };
        Self {
            second,
            scheduled,
            skipped_exdates: found.exdates_passed(),
            offset,
            style: if found.is_extra_date() { KeyStyle::Second } else { style },
            second_pass: found.is_second_pass(),
        }
    }

    /// When it occurs.
    pub fn at(&self) -> DateTime<Utc> {
        utc(self.second)
    }

    /// When it occurs, on the clock of the schedule's zone.
    pub fn local(&self) -> DateTime<FixedOffset> {
        self.at().with_timezone(&fixed_offset(self.offset))
    }

    /// The local time that the schedule asked for, before any clock change moved it.
    pub fn scheduled(&self) -> NaiveDateTime {
        utc(self.scheduled).naive_utc()
    }

    /// The local time that the schedule asked for, if a clock change skipped it and so moved this
    /// occurrence.
    pub fn moved_from(&self) -> Option<NaiveDateTime> {
        (self.second + i64::from(self.offset) != self.scheduled).then(|| self.scheduled())
    }

    /// Its name, which no other occurrence of the series shares.
    pub fn key(&self) -> OccurrenceKey {
        self.key_text().as_str().parse().expect("a key has digits and `-:_TW` only")
    }

    /// How many exdates lie between the start of the series and this occurrence.
    pub fn skipped_exdates(&self) -> usize {
        self.skipped_exdates as usize
    }

    pub(crate) fn key_text(&self) -> KeyText {
        KeyText::new(self.scheduled(), self.style, self.second_pass)
    }
}

/// A local time as seconds since 1970 on its clock. Only a moved occurrence needs it.
#[cold]
fn seconds_of(local: civil::DateTime) -> i64 {
    naive(local).and_utc().timestamp()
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
