//! The iterator over occurrences.

use std::iter::FusedIterator;

use super::Recurrence;
use crate::occurrence::Occurrence;
use crate::units::Instant;

/// The occurrences of a [`Recurrence`] in a range of time, in order. It runs from either end.
///
/// It borrows nothing, so you can return it, store it or send it to another thread.
#[derive(Debug, Clone)]
#[must_use = "iterators are lazy, and do nothing unless consumed"]
pub struct Occurrences {
    recurrence: Recurrence,
    /// The instants that are still to search, both included.
    from: Instant,
    to: Instant,
}

impl Occurrences {
    pub(crate) fn new(recurrence: &Recurrence, from: Instant, to: Instant) -> Self {
        Self { recurrence: recurrence.clone(), from, to }
    }
}

impl Iterator for Occurrences {
    type Item = Occurrence;

    #[inline]
    fn next(&mut self) -> Option<Occurrence> {
        let hit = self.recurrence.first_between(self.from, self.to)?;
        self.from = hit.instant + 1;
        Some(self.recurrence.occurrence(hit))
    }

    fn last(mut self) -> Option<Occurrence> {
        self.next_back()
    }
}

impl DoubleEndedIterator for Occurrences {
    #[inline]
    fn next_back(&mut self) -> Option<Occurrence> {
        let hit = self.recurrence.last_between(self.from, self.to)?;
        self.to = hit.instant - 1;
        Some(self.recurrence.occurrence(hit))
    }
}

impl FusedIterator for Occurrences {}

impl IntoIterator for Recurrence {
    type Item = Occurrence;
    type IntoIter = Occurrences;

    fn into_iter(self) -> Occurrences {
        self.iter()
    }
}

impl IntoIterator for &Recurrence {
    type Item = Occurrence;
    type IntoIter = Occurrences;

    fn into_iter(self) -> Occurrences {
        self.iter()
    }
}
