//! The lazy iterators.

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

/// Like [`Occurrences`], but it owns its schedule, so that it can be returned, stored or sent to
/// another thread. [`Schedule::into_range`] makes one.
#[derive(Debug, Clone)]
#[must_use = "iterators are lazy, and do nothing unless consumed"]
pub struct IntoOccurrences {
    pub(super) schedule: Schedule,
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

    fn take_first(&mut self, schedule: &Schedule) -> Option<Occurrence> {
        let found = schedule.first_from(self.from).filter(|found| found.second <= self.to)?;
        self.from = found.second + 1;
        Some(found)
    }

    fn take_last(&mut self, schedule: &Schedule) -> Option<Occurrence> {
        let found = schedule.last_until(self.to).filter(|found| found.second >= self.from)?;
        self.to = found.second - 1;
        Some(found)
    }
}

macro_rules! iterators {
    ($($name:ty),*) => {$(
        impl Iterator for $name {
            type Item = Occurrence;

            fn next(&mut self) -> Option<Occurrence> {
                self.rest.take_first(&self.schedule)
            }

            fn last(mut self) -> Option<Occurrence> {
                self.next_back()
            }
        }

        impl DoubleEndedIterator for $name {
            fn next_back(&mut self) -> Option<Occurrence> {
                self.rest.take_last(&self.schedule)
            }
        }

        impl FusedIterator for $name {}
    )*};
}

iterators!(Occurrences<'_>, IntoOccurrences);

impl IntoIterator for Schedule {
    type Item = Occurrence;
    type IntoIter = IntoOccurrences;

    fn into_iter(self) -> IntoOccurrences {
        self.into_range(..)
    }
}
