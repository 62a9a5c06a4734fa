//! The lazy iterator.

use std::iter::FusedIterator;

use crate::{Occurrence, Schedule};

/// The occurrences of a [`Schedule`] in a range of time, in order. It runs from either end.
#[derive(Debug, Clone)]
#[must_use = "iterators are lazy, and do nothing unless consumed"]
pub struct Occurrences<'a> {
    pub(crate) schedule: &'a Schedule,
    /// The instants still to search, both included.
    pub(crate) from: i64,
    pub(crate) to: i64,
}

impl Iterator for Occurrences<'_> {
    type Item = Occurrence;

    fn next(&mut self) -> Option<Occurrence> {
        let found = self.schedule.first_from(self.from).filter(|found| found.instant <= self.to)?;
        self.from = found.instant + 1;
        Some(found)
    }

    fn last(mut self) -> Option<Occurrence> {
        self.next_back()
    }
}

impl DoubleEndedIterator for Occurrences<'_> {
    fn next_back(&mut self) -> Option<Occurrence> {
        let found = self.schedule.last_until(self.to).filter(|found| found.instant >= self.from)?;
        self.to = found.instant - 1;
        Some(found)
    }
}

impl FusedIterator for Occurrences<'_> {}
