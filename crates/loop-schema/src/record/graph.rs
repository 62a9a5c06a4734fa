//! `knowtation.orchestrator_graph/v0`.

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::tag::OrchestratorGraphTag;
use crate::{CompositionTier, Extra, GraphId, LoopId, NonBlank, Scope, Timestamp, Trigger};

/// Loops that hand work to each other.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct OrchestratorGraph {
    /// The record's type and version.
    pub schema: OrchestratorGraphTag,
    /// The graph's id.
    pub graph_id: GraphId,
    /// Who may see it.
    pub scope: Scope,
    /// The workspace that it belongs to.
    pub workspace_id: NonBlank,
    /// Untrusted text for display.
    pub title: NonBlank,
    /// Its loops: at least one.
    #[serde(deserialize_with = "at_least_one")]
    #[cfg_attr(feature = "schemars", schemars(length(min = 1)))]
    pub nodes: Vec<LoopId>,
    /// Which loop wakes which.
    pub edges: Vec<Edge>,
    /// How far it may compose its loops.
    pub composition_tier: CompositionTier,
    /// When the record was made.
    pub created: Timestamp,
    /// When the record last changed.
    pub updated: Timestamp,
    /// The fields that this type does not know.
    #[serde(flatten)]
    pub extra: Extra,
}

/// One handoff of a graph.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Edge {
    /// The loop that has run.
    pub from: LoopId,
    /// The loop that it wakes.
    pub to: LoopId,
    /// The outcome of `from` that wakes `to`.
    pub trigger: Trigger,
    /// The fields that this type does not know.
    #[serde(flatten)]
    pub extra: Extra,
}

fn at_least_one<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<LoopId>, D::Error> {
    let nodes = Vec::deserialize(from)?;
    if nodes.is_empty() {
        Err(de::Error::invalid_length(0, &"at least one node"))
    } else {
        Ok(nodes)
    }
}
