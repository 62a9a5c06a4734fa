//! Occurrences that are left out.

use std::ops::RangeInclusive;

/// The exdates of a series, from its start on. A search passes any run of them in one step.
#[derive(Debug, Clone, Default)]
pub(crate) struct Exdates {
    instants: Vec<i64>,
    /// For each exdate, the unbroken run of excluded occurrences that it is part of.
    runs: Vec<(i64, i64)>,
}

impl Exdates {
    /// `first_from` gives the first occurrence at or after an instant, with nothing left out.
    pub(crate) fn new(mut instants: Vec<i64>, first_from: impl Fn(i64) -> Option<i64>) -> Self {
        instants.sort_unstable();
        let mut runs = Vec::with_capacity(instants.len());
        while let Some(&first) = instants.get(runs.len()) {
            let (mut last, mut covered) = (first, runs.len() + 1);
            let mut next = first_from(first).filter(|&found| found == first);
            while let Some(found) = next {
                covered +=
                    instants[covered..].iter().take_while(|&&exdate| exdate <= found).count();
                if instants[covered - 1] != found {
                    break;
                }
                last = found;
                next = first_from(found + 1);
            }
            runs.resize(covered, (first, last));
        }
        Self { instants, runs }
    }

    /// How many exdates lie before an occurrence, or else the run that excludes it.
    #[inline]
    pub(crate) fn judge(&self, occurrence: i64) -> Result<u16, RangeInclusive<i64>> {
        let before = self.instants.partition_point(|&exdate| exdate < occurrence);
        match self.instants.get(before) {
            Some(&exdate) if exdate == occurrence => Err(self.runs[before].0..=self.runs[before].1),
            _ => Ok(before as u16),
        }
    }

    pub(crate) fn instants(&self) -> &[i64] {
        &self.instants
    }
}
