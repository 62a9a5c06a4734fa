//! Occurrences that are left out by their instant.

use crate::occurrence::Hit;
use crate::sorted::{Sorted, distinct};
use crate::units::Instant;

/// The excluded instants of a recurrence. A search passes any streak of them in one step.
#[derive(Debug, Clone, Default)]
pub(crate) struct Exdates {
    instants: Sorted<Instant>,
    /// For each instant that excludes an occurrence, the index of its streak.
    streak_of: Box<[u32]>,
    streaks: Box<[Streak]>,
    /// How many lie before the start of the recurrence, and so never count as passed.
    before_start: usize,
}

/// Consecutive occurrences that are all excluded.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Streak {
    pub(crate) start: Instant,
    /// The occurrence after it, so that going forward needs no second search.
    pub(crate) next: Option<Hit>,
}

impl Exdates {
    /// `first_from` gives the first occurrence at or after an instant, with nothing excluded. It is
    /// called with instants in ascending order.
    pub(crate) fn new(
        instants: Vec<Instant>,
        start: Instant,
        mut first_from: impl FnMut(Instant) -> Option<Hit>,
    ) -> Self {
        let instants = distinct(instants);
        let before_start = instants.partition_point(|&exdate| exdate < start);
        let mut streak_of = Vec::with_capacity(instants.len());
        let mut streaks = Vec::<Streak>::new();
        let mut next = instants.first().and_then(|&first| first_from(first));
        for &exdate in &instants {
            // Reuse `next` until an exdate passes it, so that a rule that rarely occurs is not
            // searched for each exdate.
            if next.is_some_and(|next| next.instant < exdate) {
                next = first_from(exdate);
            }
            if next.is_some_and(|next| next.instant == exdate) {
                let continued = streaks.pop_if(|streak| streak.next == next);
                next = first_from(exdate + 1);
                streaks.push(Streak { start: continued.map_or(exdate, |it| it.start), next });
            }
            streak_of.push(narrow(streaks.len().saturating_sub(1)));
        }
        let instants = Sorted::new(instants);
        for next in streaks.iter_mut().filter_map(|streak| streak.next.as_mut()) {
            let before = instants.count_before(next.instant);
            next.exdates_passed = narrow(before.saturating_sub(before_start));
        }
        Self { instants, streak_of: streak_of.into(), streaks: streaks.into(), before_start }
    }

    /// The occurrence with its count of passed exdates, or else the streak that excludes it.
    #[inline]
    pub(crate) fn keep(&self, mut found: Hit) -> Result<Hit, &Streak> {
        let before = self.instants.count_before(found.instant);
        if self.instants.get(before) == Some(&found.instant) {
            return Err(&self.streaks[self.streak_of[before] as usize]);
        }
        found.exdates_passed = narrow(before.saturating_sub(self.before_start));
        Ok(found)
    }
}

#[inline]
fn narrow(index: usize) -> u32 {
    index.try_into().unwrap_or(u32::MAX)
}
