//! Fitting evenly spaced runs of days to a rule that ends, whatever its pattern.

use std::num::NonZeroU32;

use loop_recur::jiff::civil::DateTime;

use super::piece::{Piece, StoredRule};
use super::source::{SourceRule, days_between, every};
use crate::Frequency;

/// A longer series is not walked.
const MAX_OCCURRENCES: usize = 10_000;

struct Progression {
    first: DateTime,
    last: DateTime,
    /// In days. A run of one has none yet.
    step: Option<u64>,
    count: NonZeroU32,
}

/// One daily rule for each run, if there are at most `most`.
pub(super) fn fit(source: &SourceRule, most: usize) -> Option<Vec<StoredRule>> {
    if !source.has_end() {
        return None;
    }
    let mut runs = Vec::<Progression>::new();
    for (index, occurrence) in source.series.iter().enumerate() {
        let wall = occurrence.scheduled();
        let latest = runs.iter_mut().rfind(|run| run.last.time() == wall.time());
        if !latest.is_some_and(|run| run.extend(wall)) {
            runs.push(Progression { first: wall, last: wall, step: None, count: NonZeroU32::MIN });
        }
        if runs.len() > most || index == MAX_OCCURRENCES {
            return None;
        }
    }
    let is_alone = runs.len() == 1;
    let part = |run: Progression| {
        let rule = every(run.step.unwrap_or(1), Frequency::Daily).with_count(Some(run.count));
        Piece { rule, first: run.first }.into_part(source, is_alone).ok()
    };
    runs.into_iter().map(part).collect()
}

impl Progression {
    /// Adds the time to the run if it is the run's next step, and returns whether it was added.
    fn extend(&mut self, wall: DateTime) -> bool {
        let step = days_between(self.last, wall);
        let fits = *self.step.get_or_insert(step) == step;
        if fits {
            (self.last, self.count) = (wall, self.count.saturating_add(1));
        }
        fits
    }
}
