//! The lazy iterator.

use std::iter::FusedIterator;
use std::ops::{Bound, RangeBounds};

use chrono::{DateTime, Utc};

use super::Schedule;
use crate::occurrence::Occurrence;
use crate::time::{EARLIEST, LATEST, Second};

/// The occurrences of a [`Schedule`] in a range of time, in order. It runs from either end.
#[derive(Debug, Clone)]
#[must_use = "iterators are lazy, and do nothing unless consumed"]
pub struct Occurrences<'a> {
    pub(super) schedule: &'a Schedule,
    pub(super) rest: Window,
}

/// The instants that are still to search, both included.
#[derive(Debug, Clone, Copy)]
pub(super) struct Window {
    pub(super) from: Second,
    pub(super) to: Second,
}

impl Window {
    pub(super) fn of(range: &impl RangeBounds<DateTime<Utc>>) -> Self {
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
        Self { from, to }
    }
}

impl Iterator for Occurrences<'_> {
    type Item = Occurrence;

    #[inline]
    fn next(&mut self) -> Option<Occurrence> {
        let found =
            self.schedule.first_from(self.rest.from).filter(|it| it.second <= self.rest.to)?;
        self.rest.from = found.second + 1;
        Some(found)
    }

    fn last(mut self) -> Option<Occurrence> {
        self.next_back()
    }
}

impl DoubleEndedIterator for Occurrences<'_> {
    fn next_back(&mut self) -> Option<Occurrence> {
        let found =
            self.schedule.last_until(self.rest.to).filter(|it| it.second >= self.rest.from)?;
        self.rest.to = found.second - 1;
        Some(found)
    }
}

impl FusedIterator for Occurrences<'_> {}
