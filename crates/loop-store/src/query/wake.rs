//! Whom a loop wakes.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use loop_schema::{
    BoundaryPolicy, GraphId, LoopId, LoopStatus, MaterializeProposal, OccurrenceKey, Result,
    Trigger,
};
use serde::Serialize;

use super::propose::{has_ended, proposal};
use crate::{View, state_id};

/// The loops that one outcome of a loop wakes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Wake {
    /// Each target once, by id.
    pub wake: Vec<WakeTarget>,
}

/// A loop to wake.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::internal::schema::all_required))]
#[non_exhaustive]
pub struct WakeTarget {
    /// The loop.
    pub loop_id: LoopId,
    /// The first graph, by id, that has an edge to it.
    pub graph_id: GraphId,
    /// The most that an agent may do in its pass.
    pub boundary_policy: BoundaryPolicy,
    /// Its instance for the given key. Null if no key was given, or the instance exists.
    pub proposal: Option<MaterializeProposal>,
}

impl View {
    /// The visible, active loops that have not ended, and to which a visible graph has an edge
    /// from this loop on this trigger. It goes one hop.
    ///
    /// With a key, each target that lacks that instance gets a proposal that occurs `now`.
    ///
    /// # Errors
    /// [`Code::UnknownTaskLoop`](crate::Code::UnknownTaskLoop).
    pub fn wake(
        &self,
        id: &LoopId,
        trigger: Trigger,
        key: Option<&OccurrenceKey>,
        now: DateTime<Utc>,
    ) -> Result<Wake> {
        self.series(id)?;
        let mut targets = BTreeMap::new();
        for graph in
            self.vault.graphs.in_order_after(None).filter_map(|row| row.served(self.scopes))
        {
            for edge in
                graph.edges.iter().filter(|edge| edge.from == *id && edge.trigger == trigger)
            {
                targets.entry(&edge.to).or_insert(&graph.graph_id);
            }
        }
        let target = |(id, graph_id): (&LoopId, &GraphId)| {
            let (row, series) = self.series(id).ok()?;
            let record = &series.record;
            (record.status == LoopStatus::Active && !has_ended(record, now)).then(|| WakeTarget {
                loop_id: id.clone(),
                graph_id: graph_id.clone(),
                boundary_policy: record.boundary_policy,
                proposal: key
                    .filter(|key| !self.has_instance(id, key))
                    .map(|key| proposal(id, key.clone(), now, &state_id::of_row(row.json()))),
            })
        };
        Ok(Wake { wake: targets.into_iter().filter_map(target).collect() })
    }
}
