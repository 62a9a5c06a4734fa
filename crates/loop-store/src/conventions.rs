//! How records that Knowtation does not keep differ from those that it does.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use loop_schema::LoopId;

/// Rules for the queries of a store whose records come from somewhere other than Knowtation. The
/// default is Knowtation's. Pass it to [`Store::with_conventions`](crate::Store::with_conventions).
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Conventions {
    /// For each loop, the time before which nothing is due, because the loop was resumed or got a
    /// new schedule then.
    pub due_from: BTreeMap<LoopId, DateTime<Utc>>,
    /// For each loop, the time before which its tasks may have been removed. The history counts no
    /// earlier occurrence as missed.
    pub recorded_from: BTreeMap<LoopId, DateTime<Utc>>,
    /// Whether `source_loop_ref` counts as an `on_pass` edge, unless a graph joins the two loops.
    pub sources_wake: bool,
    /// Whether an assignment outside the personal scope is treated like any other loop.
    pub has_no_classrooms: bool,
    /// How many loops could not be read. Answers count them in `left_out`.
    pub unreadable_loops: usize,
    /// How many tasks could not be read. Answers count them in `left_out`.
    pub unreadable_tasks: usize,
}
