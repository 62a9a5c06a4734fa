//! Occurrences that are left out.

use loop_schema::MAX_EXDATES;

use crate::occurrence::Occurrence;
use crate::sorted::{Sorted, sort};
use crate::units::Instant;

// An index of an exdate is kept in 16 bits, since a store may hold millions of them.
const _: () = assert!(MAX_EXDATES <= u16::MAX as usize);

/// The exdates of a series. A search passes any run of them in one step.
#[derive(Debug, Clone, Default)]
pub(crate) struct Exdates {
    instants: Sorted<Instant>,
    /// For each exdate that leaves something out, the index of its run.
    run_of: Box<[u16]>,
    runs: Box<[Run]>,
    /// How many lie before the start of the series, and so are not counted as skipped.
    early: usize,
}

/// An unbroken run of occurrences that are left out.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Run {
    pub(crate) start: Instant,
    /// The occurrence after it, so that going forward needs no second search.
    pub(crate) next: Option<Occurrence>,
}

impl Exdates {
    /// `first_from` gives the first occurrence at or after an instant, with nothing left out.
    pub(crate) fn new(
        instants: Vec<Instant>,
        start: Instant,
        first_from: impl Fn(Instant) -> Option<Occurrence>,
    ) -> Self {
        let instants = sort(instants);
        let early = instants.partition_point(|&exdate| exdate < start);
        let (mut run_of, mut runs) = (Vec::with_capacity(instants.len()), Vec::<Run>::new());
        let mut next = instants.first().and_then(|&first| first_from(first));
        for &exdate in &instants {
            // An answer holds until it is passed, so a rare rule is not searched for each exdate.
            if next.is_some_and(|next| next.instant < exdate) {
                next = first_from(exdate);
            }
            if next.is_some_and(|next| next.instant == exdate) {
                let continued = runs.pop_if(|run| run.next == next);
                next = first_from(exdate + 1);
                runs.push(Run { start: continued.map_or(exdate, |run| run.start), next });
            }
            run_of.push(narrow(runs.len().saturating_sub(1)));
        }
        let instants = Sorted::new(instants);
        for next in runs.iter_mut().filter_map(|run| run.next.as_mut()) {
            next.skipped_exdates =
                narrow(instants.count_before(next.instant).saturating_sub(early));
        }
        Self { instants, run_of: run_of.into(), runs: runs.into(), early }
    }

    /// An occurrence with its count of skipped exdates, or else the run that leaves it out.
    #[inline]
    pub(crate) fn keep(&self, mut found: Occurrence) -> Result<Occurrence, &Run> {
        let before = self.instants.count_before(found.instant);
        if self.instants.get(before) == Some(&found.instant) {
            return Err(&self.runs[usize::from(self.run_of[before])]);
        }
        found.skipped_exdates = narrow(before.saturating_sub(self.early));
        Ok(found)
    }

    pub(crate) fn all(&self) -> &[Instant] {
        &self.instants
    }

    pub(crate) fn since_start(&self) -> &[Instant] {
        &self.instants[self.early..]
    }
}

#[inline]
fn narrow(index: usize) -> u16 {
    index.try_into().unwrap_or(u16::MAX)
}
