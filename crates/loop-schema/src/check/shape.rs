//! The shape of each record, as tables. A property test checks them against the types and the
//! schemas.

use std::str::FromStr;

use crate::tag::{OrchestratorGraphTag, TaskLoopTag, TaskTag};
use crate::{
    ArtifactKind, AssigneeRef, BoundaryPolicy, CompositionTier, Error, GraphId, LinkRef, LoopId,
    LoopStatus, NonBlank, OccurrenceKey, Result, RunId, Scope, SkipReason, TaskId, TaskKind,
    Timestamp, Trigger,
};
use Shape::{Boolean, Link, List, Nullable, Object, Text};

pub(super) enum Shape {
    Text(fn(&str) -> Result<()>),
    Boolean,
    Nullable(&'static Shape),
    List {
        of: &'static Shape,
        least: usize,
    },
    /// An object that may have other fields too.
    Object(&'static [Field]),
    /// An object that may have no other fields.
    Link(&'static [Field]),
    Recurrence,
    /// A task's status, where `completed` gets a warning instead of an error.
    TaskStatus,
}

pub(super) struct Field {
    pub(super) name: &'static str,
    pub(super) required: bool,
    pub(super) shape: Shape,
}

pub(super) const LOOP: &[Field] = &[
    required("schema", Text(parses::<TaskLoopTag>)),
    required("loop_id", LOOP_ID),
    required("kind", Text(parses::<TaskKind>)),
    required("scope", Text(parses::<Scope>)),
    required("status", Text(parses::<LoopStatus>)),
    required("title", NON_BLANK),
    required("workspace_id", NON_BLANK),
    required("recurrence", Shape::Recurrence),
    required("timezone", NON_BLANK),
    optional("flow_id", Nullable(&ANY_TEXT)),
    required("boundary_policy", Text(parses::<BoundaryPolicy>)),
    required("memory_links", list(&Link(&[required("kind", NON_BLANK), LINK_REF]))),
    optional("handoff_refs", Nullable(&list(&Text(GraphId::validate)))),
    optional("until_at", Nullable(&TIMESTAMP)),
    required("created", TIMESTAMP),
    required("updated", TIMESTAMP),
    optional("truncated", Boolean),
];

pub(super) const TASK: &[Field] = &[
    required("schema", Text(parses::<TaskTag>)),
    required("task_id", Text(TaskId::validate)),
    required("kind", Text(parses::<TaskKind>)),
    required("scope", Text(parses::<Scope>)),
    required("status", Shape::TaskStatus),
    required("title", NON_BLANK),
    required("workspace_id", NON_BLANK),
    required("due_at", Nullable(&TIMESTAMP)),
    optional("assignee_ref", Nullable(&Text(AssigneeRef::validate))),
    optional("assigner_ref", Nullable(&ANY_TEXT)),
    optional("run_ref", Nullable(&Text(RunId::validate))),
    optional("loop_ref", Nullable(&LOOP_ID)),
    optional("occurrence_key", Nullable(&Text(OccurrenceKey::validate))),
    optional("occurrence_at", Nullable(&TIMESTAMP)),
    optional("series_status_snapshot", Nullable(&Text(parses::<LoopStatus>))),
    optional("skip_reason", Nullable(&Text(SkipReason::validate))),
    required(
        "artifact_links",
        list(&Link(&[required("kind", Text(parses::<ArtifactKind>)), LINK_REF])),
    ),
    required("created", TIMESTAMP),
    required("updated", TIMESTAMP),
    optional("truncated", Boolean),
];

pub(super) const GRAPH: &[Field] = &[
    required("schema", Text(parses::<OrchestratorGraphTag>)),
    required("graph_id", Text(GraphId::validate)),
    required("scope", Text(parses::<Scope>)),
    required("workspace_id", NON_BLANK),
    required("title", NON_BLANK),
    required("nodes", List { of: &LOOP_ID, least: 1 }),
    required("edges", list(&Object(EDGE))),
    required("composition_tier", Text(parses::<CompositionTier>)),
    required("created", TIMESTAMP),
    required("updated", TIMESTAMP),
];

/// The most fields that any table has.
pub(super) const MOST_FIELDS: usize = TASK.len();

const EDGE: &[Field] = &[
    required("from", LOOP_ID),
    required("to", LOOP_ID),
    required("trigger", Text(parses::<Trigger>)),
];

const ANY_TEXT: Shape = Text(|_| Ok(()));
const NON_BLANK: Shape = Text(NonBlank::validate);
const LOOP_ID: Shape = Text(LoopId::validate);
const LINK_REF: Field = required("ref", Text(LinkRef::validate));
const TIMESTAMP: Shape = Text(|text| Timestamp::read_instant(text).map(drop));

const fn required(name: &'static str, shape: Shape) -> Field {
    Field { name, required: true, shape }
}

const fn optional(name: &'static str, shape: Shape) -> Field {
    Field { name, required: false, shape }
}

const fn list(of: &'static Shape) -> Shape {
    List { of, least: 0 }
}

pub(super) fn parses<T: FromStr<Err = Error>>(text: &str) -> Result<()> {
    text.parse::<T>().map(drop)
}
