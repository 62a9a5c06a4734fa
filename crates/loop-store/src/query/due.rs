//! What was missed, and when to wake next.

use std::ops::Bound::{Excluded, Included};

use chrono::{DateTime, Utc};
use loop_schema::{LoopId, MaterializeProposal};
use serde::Serialize;

use super::instances::Instances;
use super::propose::proposal;
use super::scheduled::Scheduled;
use crate::{SkippedLoop, View, state_id};

/// The most missed occurrences that are counted, or proposed, for one loop.
pub const MAX_MISSED: usize = 200;

loop_schema::string_enum! {
    /// Which of a loop's missed occurrences to propose.
    #[derive(Default)]
    #[non_exhaustive]
    CatchUp, "catch-up policy" {
        /// The newest.
        #[default]
        Latest = "latest",
        /// All of them, oldest first.
        All = "all",
    }
}

/// What is due, and when to ask again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::internal::schema::all_required))]
#[non_exhaustive]
pub struct Due {
    /// The time that was asked about.
    #[serde(with = "loop_schema::internal::instant")]
    #[cfg_attr(feature = "schemars", schemars(with = "loop_schema::internal::schema::Instant"))]
    pub now: DateTime<Utc>,
    /// The earliest occurrence after that, of any visible, active loop.
    #[serde(serialize_with = "loop_schema::internal::optional_instant")]
    #[cfg_attr(
        feature = "schemars",
        schemars(with = "Option<loop_schema::internal::schema::Instant>")
    )]
    pub next_wake_at: Option<DateTime<Utc>>,
    /// The loops that missed an occurrence, by id.
    pub due: Vec<DueLoop>,
    /// The loops whose schedule cannot be read.
    pub skipped: Vec<SkippedLoop>,
}

/// A loop whose latest occurrences have no instance.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DueLoop {
    /// The loop.
    pub loop_id: LoopId,
    /// How many occurrences it missed, up to 200.
    pub missed: usize,
    /// Whether it missed more than that.
    pub truncated: bool,
    /// What to send to Knowtation, oldest first.
    pub proposals: Vec<MaterializeProposal>,
}

impl View {
    /// What each visible, active loop has missed: its occurrences up to and including `now` that
    /// are newer than its last one with an instance, and no older than the loop itself.
    pub fn due(&self, now: DateTime<Utc>, catch_up: CatchUp) -> Due {
        let ask = |series: Scheduled<'_>| {
            (series.schedule.next_after(now), self.missed(&series, now, catch_up))
        };
        let (answers, skipped) = self.scheduled(ask);
        let next_wake_at = answers.iter().filter_map(|(next, _)| next.map(|next| next.at())).min();
        let due = answers.into_iter().filter_map(|(_, missed)| missed).collect();
        Due { now, next_wake_at, due, skipped }
    }

    fn missed(
        &self,
        series: &Scheduled<'_>,
        now: DateTime<Utc>,
        catch_up: CatchUp,
    ) -> Option<DueLoop> {
        let id = &series.record.loop_id;
        let created = series.record.created.instant();
        let newest = Instances::new(self, id, series.schedule).newest(series.schedule, now);
        let start = newest.filter(|newest| *newest >= created).map_or(Included(created), Excluded);
        let mut walk = series.schedule.range((start, Included(now))).rev().fuse();
        let mut proposed = vec![walk.next()?];
        if catch_up == CatchUp::All {
            proposed.extend(walk.by_ref().take(MAX_MISSED - 1));
        }
        let missed = proposed.len() + walk.by_ref().take(MAX_MISSED - proposed.len()).count();
        let truncated = walk.next().is_some();

        let state = state_id::of_row(series.row.json());
        let proposals =
            proposed.iter().rev().map(|next| proposal(id, next.key(), next.at(), &state));
        Some(DueLoop { loop_id: id.clone(), missed, truncated, proposals: proposals.collect() })
    }
}
