//! Occurrences that are left out.

use crate::Occurrence;
use crate::sorted::Sorted;

/// The exdates of a series, from its start on. A search passes any run of them in one step.
#[derive(Debug, Clone, Default)]
pub(crate) struct Exdates {
    instants: Sorted,
    /// For each exdate, the run that it is part of.
    runs: Vec<Run>,
}

/// An unbroken run of excluded occurrences.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Run {
    pub(crate) start: i64,
    /// The occurrence after it, so that going forward needs no second search.
    pub(crate) next: Option<Occurrence>,
}

impl Exdates {
    /// `first_from` gives the first occurrence at or after an instant, with nothing left out.
    pub(crate) fn new(
        mut instants: Vec<i64>,
        first_from: impl Fn(i64) -> Option<Occurrence>,
    ) -> Self {
        instants.sort_unstable();
        let mut runs = Vec::with_capacity(instants.len());
        while let Some(&start) = instants.get(runs.len()) {
            let mut covered = runs.len() + 1;
            let mut next = first_from(start).filter(|found| found.instant == start);
            while let Some(found) = &mut next {
                covered += instants[covered..]
                    .iter()
                    .take_while(|&&exdate| exdate <= found.instant)
                    .count();
                if instants[covered - 1] != found.instant {
                    found.skipped_exdates = covered as u16;
                    break;
                }
                next = first_from(found.instant + 1);
            }
            runs.resize(covered, Run { start, next });
        }
        Self { instants: Sorted::new(instants), runs }
    }

    /// How many exdates lie before an occurrence, or else the run that excludes it.
    #[inline]
    pub(crate) fn judge(&self, occurrence: i64) -> Result<u16, &Run> {
        let before = self.instants.count_before(occurrence);
        match self.instants.get(before) {
            Some(&exdate) if exdate == occurrence => Err(&self.runs[before]),
            _ => Ok(before as u16),
        }
    }

    pub(crate) fn instants(&self) -> &[i64] {
        &self.instants
    }
}
