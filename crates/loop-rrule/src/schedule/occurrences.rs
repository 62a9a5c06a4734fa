//! The lazy iterator.

use std::iter::FusedIterator;
use std::mem::ManuallyDrop;
use std::ops::{Bound, RangeBounds};

use chrono::{DateTime, Utc};

use super::Schedule;
use crate::key::KeyStyle;
use crate::occurrence::Occurrence;
use crate::time::{EARLIEST, LATEST, Second, timestamp};

/// The occurrences of a [`Schedule`] in a range of time, in order. It runs from either end.
///
/// It borrows nothing, so you can return it, store it or send it to another thread.
#[derive(Debug, Clone)]
#[must_use = "iterators are lazy, and do nothing unless consumed"]
pub struct Occurrences {
    found: loop_recur::Occurrences,
    style: KeyStyle,
}

impl Occurrences {
    /// Both ends are included.
    pub(super) fn between(schedule: &Schedule, from: Second, to: Second) -> Self {
        let found = schedule.recurrence.range(timestamp(from)..=timestamp(to.min(schedule.end)));
        Self { found, style: schedule.style }
    }

    pub(super) fn within(schedule: &Schedule, range: &impl RangeBounds<DateTime<Utc>>) -> Self {
        let ceiling =
            |time: DateTime<Utc>| time.timestamp() + i64::from(time.timestamp_subsec_nanos() > 0);
        let from = match range.start_bound() {
            Bound::Included(&from) => ceiling(from),
            Bound::Excluded(&from) => from.timestamp() + 1,
            Bound::Unbounded => EARLIEST,
        };
        let to = match range.end_bound() {
            Bound::Included(&to) => to.timestamp(),
            Bound::Excluded(&to) => ceiling(to) - 1,
            Bound::Unbounded => LATEST,
        };
        Self::between(schedule, from, to)
    }
}

impl Iterator for Occurrences {
    type Item = Occurrence;

    #[inline]
    fn next(&mut self) -> Option<Occurrence> {
        // See `Schedule::first_from` for why nothing is dropped.
        Some(Occurrence::new(&ManuallyDrop::new(self.found.next()?), self.style))
    }

    fn last(mut self) -> Option<Occurrence> {
        self.next_back()
    }
}

impl DoubleEndedIterator for Occurrences {
    fn next_back(&mut self) -> Option<Occurrence> {
        self.found.next_back().map(|found| Occurrence::new(&found, self.style))
    }
}

impl FusedIterator for Occurrences {}
