//! One occurrence.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use jiff::civil::DateTime;
use jiff::{Timestamp, ZonedDateTime};

use crate::units::{Instant, Offset, Wall};
use crate::zone::{Span, Zone};

/// One occurrence of a [`Recurrence`](crate::Recurrence).
///
/// Occurrences compare, sort and hash by their instant alone. `Display` prints the local time and
/// its offset, as RFC 3339 does.
///
/// ```
/// use loop_recur::jiff::civil::date;
/// use loop_recur::{Frequency, Recurrence, Rule};
///
/// let nightly = Recurrence::builder()
///     .start(date(2026, 3, 28).at(2, 30, 0, 0))
///     .zone("Europe/Berlin")
///     .rule(Rule::new(Frequency::Daily))
///     .build()?;
///
/// // Berlin's clocks skip from 02:00 to 03:00 on 29 March.
/// let second = nightly.iter().nth(1).unwrap();
/// assert_eq!(second.to_string(), "2026-03-29T03:30:00+02:00");
/// assert_eq!(second.timestamp().to_string(), "2026-03-29T01:30:00Z");
/// assert_eq!(second.zoned().hour(), 3);
/// assert_eq!(second.scheduled(), date(2026, 3, 29).at(2, 30, 0, 0));
/// # Ok::<(), loop_recur::Error>(())
/// ```
#[derive(Clone)]
pub struct Occurrence {
    pub(crate) hit: Hit,
    pub(crate) zone: Zone,
}

/// An occurrence without its zone, which is what the searches pass around.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Hit {
    pub(crate) instant: Instant,
    pub(crate) scheduled: Wall,
    pub(crate) offset: Offset,
    pub(crate) exdates_passed: u32,
    pub(crate) is_second_pass: bool,
    pub(crate) is_extra_date: bool,
}

impl Occurrence {
    /// When it occurs.
    #[inline]
    pub fn timestamp(&self) -> Timestamp {
        self.hit.instant.timestamp()
    }

    /// When it occurs, in the recurrence's time zone.
    pub fn zoned(&self) -> ZonedDateTime {
        ZonedDateTime::new(self.timestamp(), self.zone.time_zone())
    }

    /// What the clock of the recurrence's zone shows when it occurs.
    pub fn local(&self) -> DateTime {
        (self.hit.instant + self.hit.offset).civil()
    }

    /// The zone's offset from UTC when it occurs.
    #[inline]
    pub fn offset(&self) -> jiff::tz::Offset {
        self.hit.offset.into()
    }

    /// The local time that was asked for. It differs from [`local`](Self::local) only if a
    /// daylight saving gap skipped that time and so moved the occurrence.
    #[inline]
    pub fn scheduled(&self) -> DateTime {
        self.hit.scheduled.civil()
    }

    /// Whether a daylight saving gap moved it away from its [`scheduled`](Self::scheduled) time.
    #[inline]
    pub fn is_moved(&self) -> bool {
        self.hit.instant + self.hit.offset != self.hit.scheduled
    }

    /// Whether it lies in the second pass of an hour that the clock repeats (a fold).
    #[inline]
    pub fn is_second_pass(&self) -> bool {
        self.hit.is_second_pass
    }

    /// Whether it occurs only because it is an extra date, and not by a rule or a cron expression.
    #[inline]
    pub fn is_extra_date(&self) -> bool {
        self.hit.is_extra_date
    }

    /// How many excluded times lie between the start of the recurrence and this occurrence.
    /// Excluded dates that have no time are not counted.
    #[inline]
    pub fn exdates_passed(&self) -> u32 {
        self.hit.exdates_passed
    }
}

impl Hit {
    /// The occurrence at a wall time that the clock shows during a span.
    #[inline]
    pub(crate) fn shown(span: Span, wall: Wall) -> Self {
        Self { is_second_pass: span.repeats(wall), ..Self::moved(span, wall, wall - span.offset) }
    }

    /// The occurrence of a wall time that a gap moved to an instant of the span after the gap.
    #[inline]
    pub(crate) fn moved(span: Span, scheduled: Wall, instant: Instant) -> Self {
        let (offset, exdates_passed) = (span.offset, 0);
        Self {
            instant,
            scheduled,
            offset,
            exdates_passed,
            is_second_pass: false,
            is_extra_date: false,
        }
    }
}

impl From<Occurrence> for Timestamp {
    fn from(occurrence: Occurrence) -> Self {
        occurrence.timestamp()
    }
}

impl From<Occurrence> for ZonedDateTime {
    fn from(occurrence: Occurrence) -> Self {
        occurrence.zoned()
    }
}

impl PartialEq for Occurrence {
    fn eq(&self, other: &Self) -> bool {
        self.hit.instant == other.hit.instant
    }
}

impl Eq for Occurrence {}

impl PartialOrd for Occurrence {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Occurrence {
    fn cmp(&self, other: &Self) -> Ordering {
        self.hit.instant.cmp(&other.hit.instant)
    }
}

impl Hash for Occurrence {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hit.instant.hash(state);
    }
}

impl fmt::Display for Occurrence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.hit.instant + self.hit.offset, self.hit.offset)
    }
}

impl fmt::Debug for Occurrence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}[{}]", self.zone)
    }
}
