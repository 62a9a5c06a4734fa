//! The extra dates of a recurrence.

use crate::occurrence::Hit;
use crate::sorted::{Sorted, distinct};
use crate::timeline::Anchor;
use crate::units::{Instant, Wall};
use crate::zone::Table;

#[derive(Default)]
pub(super) struct Extras {
    instants: Sorted<Instant>,
    /// The local time that was given for each instant.
    scheduled: Vec<Wall>,
}

impl Extras {
    pub(super) fn new(dates: impl Iterator<Item = Anchor>) -> Self {
        let mut dates = distinct(dates.map(|date| (date.instant, date.wall)).collect());
        dates.dedup_by_key(|&mut (instant, _)| instant);
        let (instants, scheduled) = dates.into_iter().unzip();
        Self { instants: Sorted::new(instants), scheduled }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.instants.len()
    }

    /// The first extra date from an instant on, if it is earlier than `found`. Otherwise `found`.
    #[inline]
    pub(super) fn or_first_from(
        &self,
        zone: &Table,
        from: Instant,
        found: Option<Hit>,
    ) -> Option<Hit> {
        let index = self.instants.count_before(from);
        match self.instants.get(index) {
            Some(&date) if found.is_none_or(|it| date < it.instant) => Some(self.hit(zone, index)),
            _ => found,
        }
    }

    /// The last extra date up to an instant, if it is later than `found`. Otherwise `found`.
    #[inline]
    pub(super) fn or_last_until(
        &self,
        zone: &Table,
        to: Instant,
        found: Option<Hit>,
    ) -> Option<Hit> {
        match self.instants.count_before(to + 1).checked_sub(1) {
            Some(index) if found.is_none_or(|it| self.instants[index] > it.instant) => {
                Some(self.hit(zone, index))
            }
            _ => found,
        }
    }

    fn hit(&self, zone: &Table, index: usize) -> Hit {
        let (instant, scheduled) = (self.instants[index], self.scheduled[index]);
        let span = zone.span(instant);
        Hit { scheduled, is_extra_date: true, ..Hit::shown(span, instant + span.offset) }
    }
}
