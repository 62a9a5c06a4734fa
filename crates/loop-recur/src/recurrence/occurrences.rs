//! The iterator over occurrences.

use std::iter::FusedIterator;

use super::Recurrence;
use crate::occurrence::Occurrence;
use crate::units::Instant;
use crate::zone::Span;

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
    /// The zone's offset during the previous search, which usually holds for the next one too.
    span: Span,
}

impl Occurrences {
    pub(crate) fn new(recurrence: &Recurrence, from: Instant, to: Instant) -> Self {
        let (from, to) = (from.max(Instant::EARLIEST), to.min(Instant::LATEST));
        Self { recurrence: recurrence.clone(), from, to, span: Span::NONE }
    }
}

impl Iterator for Occurrences {
    type Item = Occurrence;

    #[inline]
    fn next(&mut self) -> Option<Occurrence> {
        let (set, zone) = (self.recurrence.set(), self.recurrence.zone().table());
        let hit = match set.plain_rule() {
            _ if self.from > self.to => None,
            Some(rule) => {
                if !(self.span.start..self.span.end).contains(&self.from) {
                    self.span = zone.span(self.from);
                }
                rule.first_near(zone, &mut self.span, self.from, self.to)
            }
            None => set.search_forward(zone, self.from, self.to),
        }?;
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
