//! One of the loops that a rule is rewritten into.

use std::fmt;
use std::num::NonZeroU32;

use chrono::{DateTime, FixedOffset, Utc};
use loop_recur::Zone;
use loop_recur::jiff::civil;
use loop_schema::{ExactTimestamp, IntervalUnit};

use crate::Rule;
use crate::time::{in_zone, to_chrono};

/// The schedule of one of the loops that [`rewrite`](crate::rewrite()) gives.
///
/// [`LoopBuilder::equal`](crate::LoopBuilder::equal) makes a record of it. `Display` is for people.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "nearly every value is the large variant")]
pub enum EqualLoop {
    /// An `rrule` recurrence.
    Rule {
        /// A rule of the subset.
        rule: Rule,
        /// Its `dtstart`, which no gap skips.
        start: DateTime<FixedOffset>,
        /// The occurrences to leave out. There are none unless a daylight saving gap makes them
        /// necessary.
        exdates: Vec<DateTime<Utc>>,
    },
    /// An `interval` recurrence.
    Interval {
        /// How many units lie between occurrences.
        every: NonZeroU32,
        /// The unit.
        unit: IntervalUnit,
        /// The first occurrence.
        anchor: DateTime<FixedOffset>,
        /// The series' `until_at`.
        until: Option<DateTime<Utc>>,
    },
    /// A `cron` recurrence. Cron has no start, so it also fires before the rule's start.
    Cron {
        /// The five fields.
        expression: String,
        /// The series' `until_at`.
        until: Option<DateTime<Utc>>,
    },
}

impl EqualLoop {
    pub(crate) fn until(&self) -> Option<DateTime<Utc>> {
        match self {
            Self::Rule { .. } => None,
            Self::Interval { until, .. } | Self::Cron { until, .. } => *until,
        }
    }
}

impl fmt::Display for EqualLoop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rule { rule, start, exdates } => {
                write!(f, "`{rule}` from {}", spell(*start))?;
                for (index, exdate) in exdates.iter().enumerate() {
                    let before = if index == 0 { " except" } else { " and" };
                    write!(f, "{before} {}", spell(exdate.fixed_offset()))?;
                }
            }
            Self::Interval { every, unit, anchor, .. } => {
                let plural = if every.get() == 1 { "" } else { "s" };
                write!(f, "an `interval` of {every} {unit}{plural} from {}", spell(*anchor))?;
            }
            Self::Cron { expression, .. } => write!(f, "the `cron` expression `{expression}`")?,
        }
        self.until().map_or(Ok(()), |until| write!(f, " until {}", spell(until.fixed_offset())))
    }
}

/// A wall time that the zone's clock shows, with its offset.
pub(super) fn with_offset(wall: civil::DateTime, zone: &Zone) -> DateTime<FixedOffset> {
    in_zone(to_chrono(zone.to_timestamp(wall)), zone)
}

fn spell(time: DateTime<FixedOffset>) -> String {
    ExactTimestamp::try_from(time).map_or_else(|_| time.to_string(), |time| time.to_string())
}
