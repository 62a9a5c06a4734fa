//! Which loops a loop wakes.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use loop_json::Json;
use loop_schema::{
    BoundaryPolicy, GraphId, LoopId, LoopStatus, MaterializeProposal, OccurrenceKey, Result,
    Trigger,
};
use serde::{Deserialize, Serialize};

use crate::bucket::{Field, Row, Standing};
use crate::view::View;

/// The graph id that is reported when no graph has the edge. With
/// [`sources_wake`](crate::Conventions::sources_wake), `source_loop_ref` is enough to wake a loop.
const IMPLICIT_GRAPH: &str = "graph_implicit";

/// The loops that one outcome of a loop wakes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::wire::schema::all_required))]
#[non_exhaustive]
pub struct Wake {
    /// Each target once, by id.
    pub wake: Vec<WakeTarget>,
    /// How many invalid, visible rows could have changed this answer.
    #[serde(default)]
    pub left_out: usize,
}

/// A loop to wake.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::wire::schema::all_required))]
#[non_exhaustive]
pub struct WakeTarget {
    /// The loop.
    pub loop_id: LoopId,
    /// The first graph, by id, that has an edge to it. In a records folder it is `graph_implicit` if
    /// the loop wakes through its `source_loop_ref` alone.
    pub graph_id: GraphId,
    /// How much an agent may do in a run of that loop.
    pub boundary_policy: BoundaryPolicy,
    /// What `propose` gives for the key. Null if no key was given, or `propose` refuses.
    pub proposal: Option<MaterializeProposal>,
}

impl View {
    /// The loops that this loop wakes on this trigger: the targets of its edges in visible graphs.
    /// Only visible, active loops that have not ended are listed, and only one edge is followed.
    ///
    /// With a key, each target gets the proposal that [`propose`](Self::propose) gives for it.
    ///
    /// ```
    /// # use loop_store::{Scopes, Store};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// use loop_store::loop_schema::Trigger;
    ///
    /// let (trip, now) = ("loop_school_trip".parse()?, "2026-06-22T09:00:00Z".parse()?);
    /// let woken = view.wake(&trip, Trigger::OnPass, Some(&"2026-W25".parse()?), now)?.wake;
    /// assert_eq!(woken.len(), 3);
    /// assert!(woken.iter().all(|target| target.proposal.is_some()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
        self.task_loop(id)?;
        let (targets, mut left_out) = self.targets(id, trigger);
        let mut wake = Vec::new();
        for (id, graph) in targets {
            let rows = self.vault.loops.with_id(id.as_str());
            left_out += self
                .damaged(rows.filter(|row| row.may_be(Field::Status, LoopStatus::Active.as_str())));
            let Ok(target) = self.task_loop(&id) else { continue };
            if target.status != LoopStatus::Active || target.has_ended(now) {
                continue;
            }
            if key.is_some() {
                left_out += self.damaged(self.vault.tasks.of_loop(id.as_str()));
            }
            wake.push(WakeTarget {
                graph_id: match graph {
                    Some(graph) => graph.parsed(Field::Id).ok_or_else(|| graph.refusal())?,
                    None => IMPLICIT_GRAPH.parse()?,
                },
                boundary_policy: (target.members.parsed("boundary_policy"))
                    .ok_or_else(|| target.row.refusal())?,
                proposal: key.and_then(|key| self.propose(&id, Some(key), None, now).ok()),
                loop_id: id,
            });
        }
        if key.is_some() && !wake.is_empty() {
            left_out += self.loose();
        }
        Ok(Wake { wake, left_out })
    }

    /// The loops that the edges lead to, each with its first graph, and how many damaged graphs
    /// might hold such an edge.
    fn targets(&self, id: &LoopId, trigger: Trigger) -> (BTreeMap<LoopId, Option<Row<'_>>>, usize) {
        let may_lead = |edge: &Json<'_>| {
            let text = |field| edge.get(field).and_then(Json::as_str).unwrap_or_default();
            let from = text("from");
            (from == id.as_str() || LoopId::validate(&from).is_err())
                && text("trigger").parse().ok().is_none_or(|own: Trigger| own == trigger)
        };
        let (mut targets, mut damaged) = (BTreeMap::new(), 0);
        for graph in self.vault.graphs.in_order_after(None) {
            let edges = || graph.json().get("edges").filter(|edges| edges.first() == b'[');
            match graph.standing(self.scopes) {
                Standing::Absent => {}
                Standing::Damaged => {
                    let may_hold = |edges: Json<'_>| edges.iter_items().any(|edge| may_lead(&edge));
                    damaged += usize::from(edges().is_none_or(may_hold));
                }
                Standing::Served => {
                    let edges = edges().into_iter().flat_map(Json::iter_items).filter(may_lead);
                    let ends = edges.filter_map(|edge| edge.get("to")?.as_str()?.parse().ok());
                    for to in ends.filter(|to: &LoopId| {
                        self.vault.loops.with_id(to.as_str()).next().is_some()
                    }) {
                        targets.entry(to).or_insert(Some(graph));
                    }
                }
            }
        }
        if self.conventions.sources_wake && trigger == Trigger::OnPass {
            for to in self.implicit_targets(id) {
                targets.entry(to).or_insert(None);
            }
        }
        (targets, damaged)
    }

    /// The `on_wake` loops that name this loop as their source, and that have no edge from it in
    /// any graph.
    fn implicit_targets(&self, source: &LoopId) -> Vec<LoopId> {
        let has = |json: Json<'_>, field, text: &str| json.get(field).is_some_and(|it| it.is(text));
        let graphs = self.vault.graphs.in_order_after(None).filter(|row| row.counts(self.scopes));
        let edges = graphs.filter_map(|graph| graph.json().get("edges")).flat_map(Json::iter_items);
        let edges: Vec<_> = edges.filter(|edge| has(*edge, "from", source.as_str())).collect();
        let names_source = |recurrence: Json<'_>| {
            has(recurrence, "kind", "on_wake")
                && has(recurrence, "source_loop_ref", source.as_str())
        };
        (self.vault.loops.in_order_after(None))
            .filter(|row| row.json().get("recurrence").is_some_and(names_source))
            .filter_map(|row| row.parsed::<LoopId>(Field::Id))
            .filter(|id| !edges.iter().any(|edge| has(*edge, "to", id.as_str())))
            .collect()
    }
}
