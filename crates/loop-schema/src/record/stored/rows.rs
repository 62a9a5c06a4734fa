//! Records from the valid rows of a store. Fields that may be large are not parsed until they are
//! needed.

use std::str::FromStr;

use serde_json::Value;

use super::{Stored, StoredGraph, StoredLoop};
use crate::check::OfRow;
use crate::tag::{OrchestratorGraphTag, TaskLoopTag, TaskTag};
use crate::{
    ArtifactLink, Edge, Extra, MAX_ARTIFACT_LINKS, MemoryLink, OrchestratorGraph, Task, TaskLoop,
    TaskStatus, Timestamp,
};
use loop_json::{Json, Members};

#[doc(hidden)]
impl StoredLoop {
    pub fn of_row(json: Json<'_>, row: &Members<'_>) -> Option<Self> {
        let outline = TaskLoop {
            schema: TaskLoopTag::V0,
            loop_id: row.parsed("loop_id")?,
            kind: row.parsed("kind")?,
            scope: row.parsed("scope")?,
            status: row.parsed("status")?,
            title: row.parsed("title")?,
            workspace_id: row.parsed("workspace_id")?,
            recurrence: Value::Null,
            timezone: row.parsed("timezone")?,
            flow_id: row.parsed("flow_id"),
            boundary_policy: row.parsed("boundary_policy")?,
            memory_links: Vec::new(),
            handoff_refs: Vec::new(),
            until_at: time(row, "until_at"),
            created: time(row, "created")?,
            updated: time(row, "updated")?,
            truncated: row.is_true("truncated"),
            extra: Extra::new(),
        };
        Some(Stored::new(json.compact(), outline, Some(complete_loop)))
    }
}

#[doc(hidden)]
impl StoredGraph {
    pub fn of_row(json: Json<'_>, row: &Members<'_>) -> Option<Self> {
        let outline = OrchestratorGraph {
            schema: OrchestratorGraphTag::V0,
            graph_id: row.parsed("graph_id")?,
            scope: row.parsed("scope")?,
            workspace_id: row.parsed("workspace_id")?,
            title: row.parsed("title")?,
            nodes: Vec::new(),
            edges: Vec::new(),
            composition_tier: row.parsed("composition_tier")?,
            created: time(row, "created")?,
            updated: time(row, "updated")?,
            extra: Extra::new(),
        };
        Some(Stored::new(json.compact(), outline, Some(complete_graph)))
    }
}

impl OfRow for Task {
    /// The known fields, with the links up to their cap.
    fn of_row(row: &Members<'_>) -> Option<Self> {
        let mut links = row.get("artifact_links")?.iter_items();
        let link = |link: Json<'_>| {
            Some(ArtifactLink { kind: field(link, "kind")?, target: field(link, "ref")? })
        };
        Some(Self {
            schema: TaskTag::V0,
            task_id: row.parsed("task_id")?,
            kind: row.parsed("kind")?,
            scope: row.parsed("scope")?,
            status: TaskStatus::read(&row.string("status")?).ok()?,
            title: row.parsed("title")?,
            workspace_id: row.parsed("workspace_id")?,
            due_at: time(row, "due_at"),
            assignee_ref: row.parsed("assignee_ref"),
            assigner_ref: row.parsed("assigner_ref"),
            run_ref: row.parsed("run_ref"),
            loop_ref: row.parsed("loop_ref"),
            occurrence_key: row.parsed("occurrence_key"),
            occurrence_at: time(row, "occurrence_at"),
            series_status_snapshot: row.parsed("series_status_snapshot"),
            skip_reason: row.parsed("skip_reason"),
            artifact_links: links.by_ref().take(MAX_ARTIFACT_LINKS).filter_map(link).collect(),
            created: time(row, "created")?,
            updated: time(row, "updated")?,
            truncated: row.is_true("truncated") || links.next().is_some(),
            extra: Extra::new(),
        })
    }
}

pub(super) fn complete_loop(outline: &TaskLoop<Value>, row: Json<'_>) -> TaskLoop<Value> {
    let link = |link: Json<'_>| {
        Some(MemoryLink { kind: field(link, "kind")?, target: field(link, "ref")? })
    };
    TaskLoop {
        recurrence: row.get("recurrence").map(Json::to_value).unwrap_or_default(),
        memory_links: list(row, "memory_links", link),
        handoff_refs: list(row, "handoff_refs", parsed),
        extra: unknown_fields(outline, row),
        ..outline.clone()
    }
}

fn complete_graph(outline: &OrchestratorGraph, row: Json<'_>) -> OrchestratorGraph {
    let edge = |json: Json<'_>| {
        let (from, to) = (field(json, "from")?, field(json, "to")?);
        let edge = Edge { from, to, trigger: field(json, "trigger")?, extra: Extra::new() };
        Some(Edge { extra: unknown_fields(&edge, json), ..edge })
    };
    OrchestratorGraph {
        nodes: list(row, "nodes", parsed),
        edges: list(row, "edges", edge),
        extra: unknown_fields(outline, row),
        ..outline.clone()
    }
}

/// The members of `object` whose keys are not in the serialized `outline`.
fn unknown_fields(outline: &impl serde::Serialize, object: Json<'_>) -> Extra {
    let known = serde_json::to_value(outline).unwrap_or_default();
    let unknown = |(key, value): (Json<'_>, Json<'_>)| {
        let key = key.as_str().filter(|key| known.get(&**key).is_none())?;
        Some((key.into(), value.to_value()))
    };
    object.iter_members().filter_map(unknown).collect()
}

fn list<T>(row: Json<'_>, name: &str, item: impl Fn(Json<'_>) -> Option<T>) -> Vec<T> {
    row.get(name).into_iter().flat_map(Json::iter_items).filter_map(item).collect()
}

fn field<T: FromStr>(object: Json<'_>, name: &str) -> Option<T> {
    parsed(object.get(name)?)
}

fn parsed<T: FromStr>(value: Json<'_>) -> Option<T> {
    value.as_str()?.parse().ok()
}

fn time(row: &Members<'_>, name: &str) -> Option<Timestamp> {
    Timestamp::read(&row.string(name)?).ok()
}
