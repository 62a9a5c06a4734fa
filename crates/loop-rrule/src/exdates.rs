//! Occurrences that are left out.

use std::ops::RangeInclusive;

use loop_schema::MAX_EXDATES;

use crate::sorted::Sorted;
use crate::units::Instant;

// An index of an exdate is kept in 16 bits, since a store may hold millions of them.
const _: () = assert!(MAX_EXDATES <= u16::MAX as usize);

/// The exdates of a series. A search passes any run of them in one step.
#[derive(Debug, Clone, Default)]
pub(crate) struct Exdates {
    instants: Sorted<Instant>,
    /// For each exdate, the first and the last of a run with no kept occurrence between them.
    runs: Box<[(u16, u16)]>,
    /// How many lie before the start of the series, and so are not counted as skipped.
    early: usize,
}

impl Exdates {
    /// `first_from` gives the first occurrence at or after an instant, with nothing left out.
    pub(crate) fn new(
        mut instants: Vec<Instant>,
        start: Instant,
        first_from: impl Fn(Instant) -> Option<Instant>,
    ) -> Self {
        instants.sort_unstable();
        let mut runs = Vec::with_capacity(instants.len());
        let mut next = instants.first().and_then(|&first| first_from(first));
        for (index, &exdate) in instants.iter().enumerate() {
            // An answer holds until it is passed, so a rare rule is not searched for each exdate.
            if next.is_some_and(|next| next <= exdate) {
                next = first_from(exdate + 1);
            }
            let following = instants.get(index + 1);
            if following.is_none_or(|&following| next.is_some_and(|next| next < following)) {
                runs.resize(index + 1, (narrow(runs.len()), narrow(index)));
            }
        }
        let early = instants.partition_point(|&exdate| exdate < start);
        Self { instants: Sorted::new(instants), runs: runs.into(), early }
    }

    /// How many exdates lie between the start and an occurrence, or else the stretch of time around
    /// it in which every occurrence is left out.
    #[inline]
    pub(crate) fn skipped_before(&self, at: Instant) -> Result<u16, RangeInclusive<Instant>> {
        if self.instants.is_empty() {
            return Ok(0);
        }
        let before = self.instants.count_before(at);
        if self.instants.get(before) != Some(&at) {
            return Ok(narrow(before.saturating_sub(self.early)));
        }
        let (first, last) = self.runs[before];
        Err(self.instants[usize::from(first)]..=self.instants[usize::from(last)])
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
