//! Checking each row by itself, and collecting its references to other rows.

use std::str::FromStr;

use chrono::{DateTime, Utc};
use loop_json::{Json, Members};
use loop_schema::check::{BucketKind, Faults, check_row};
use loop_schema::{Code, LoopId, LoopStatus, RecordKind, RunId, Scope, TaskStatus, Timestamp};
use smol_str::SmolStr;

use super::ledger::Origin;
use super::noted::Noted;
use super::times::{Timing, check_times};

/// A string of a record, and its byte offset.
pub(super) struct Name {
    /// A copy, because comparing ids that are scattered over a large text causes many cache misses.
    pub(super) text: SmolStr,
    pub(super) offset: usize,
}

/// What every record has, as far as it can be read.
pub(super) struct Record<'a> {
    pub(super) origin: Origin<'a>,
    pub(super) id: Option<Name>,
    pub(super) scope: Option<Scope>,
}

pub(super) struct Loop<'a> {
    pub(super) record: Record<'a>,
    pub(super) status: Option<LoopStatus>,
    pub(super) manual: bool,
    pub(super) timing: Timing<'a>,
    pub(super) source: Option<Name>,
    pub(super) graphs: Option<Json<'a>>,
}

pub(super) struct Graph<'a> {
    pub(super) record: Record<'a>,
    pub(super) nodes: Option<Json<'a>>,
    edges: Option<Json<'a>>,
}

pub(super) struct Task<'a> {
    pub(super) record: Record<'a>,
    /// The byte offset of the status, if the task is open.
    pub(super) open: Option<usize>,
    pub(super) loop_ref: Option<Name>,
    pub(super) key: Option<Name>,
    pub(super) at: Option<DateTime<Utc>>,
    pub(super) run: Option<Name>,
}

/// Some rows of a vault, or the records of one records folder. Invalid rows are included, so that a
/// single check reports all of its faults. Lists stay as text, since they may be of any length.
#[derive(Default)]
pub(super) struct Rows<'a> {
    pub(super) loops: Vec<Loop<'a>>,
    pub(super) graphs: Vec<Graph<'a>>,
    pub(super) tasks: Vec<Task<'a>>,
}

impl<'a> Rows<'a> {
    pub(super) fn add(
        &mut self,
        kind: RecordKind,
        json: Json<'a>,
        members: Option<&Members<'a>>,
        origin: Origin<'a>,
        faults: &mut Faults<'_>,
    ) {
        check_row(kind, json, members, &origin.pointer(), faults);
        let Some(members) = members else { return };
        let noted = Noted::of(kind, members);
        check_times(kind, &noted, &origin.pointer(), faults);
        let record = Record { origin, id: noted.id.and_then(Name::of), scope: parsed(noted.scope) };
        match BucketKind::of(kind) {
            BucketKind::Tasks => self.tasks.push(Task::new(record, &noted, faults)),
            BucketKind::Loops => {
                let task_loop = Loop::new(record, members);
                task_loop.timing.check(json, &origin.pointer(), faults);
                self.loops.push(task_loop);
            }
            BucketKind::Graphs => {
                let (nodes, edges) = (members.get("nodes"), members.get("edges"));
                self.graphs.push(Graph { record, nodes, edges });
            }
        }
    }
}

impl<'a> Loop<'a> {
    fn new(record: Record<'a>, members: &Members<'a>) -> Self {
        let recurrence = members.get("recurrence");
        let kind = recurrence.and_then(|recurrence| recurrence.get("kind"));
        let is = |name| kind.is_some_and(|kind| kind.is(name));
        let source = recurrence.filter(|_| is("on_wake")).and_then(|it| it.get("source_loop_ref"));
        Self {
            record,
            status: members.parsed("status"),
            manual: is("manual"),
            timing: Timing::of(members),
            source: source.and_then(Name::valid::<LoopId>),
            graphs: members.get("handoff_refs"),
        }
    }
}

impl<'a> Graph<'a> {
    /// The index of each edge, and where it leads from and to.
    pub(super) fn edges(&self) -> impl Iterator<Item = (usize, [Option<Name>; 2])> + use<'a> {
        let ends = |edge: Json<'a>| ["from", "to"].map(|end| Name::valid::<LoopId>(edge.get(end)?));
        self.edges.into_iter().flat_map(Json::iter_items).map(ends).enumerate()
    }
}

impl<'a> Task<'a> {
    fn new(record: Record<'a>, noted: &Noted<'a>, faults: &mut Faults<'_>) -> Self {
        let (loop_ref, key) = (noted.loop_ref, noted.occurrence_key);
        if let Some(lone) = loop_ref.xor(key) {
            let absent = if key.is_none() { "occurrence_key" } else { "loop_ref" };
            let message =
                "an instance needs both `loop_ref` and `occurrence_key`; set both, or neither";
            let path = format_args!("{}/{absent}", record.origin.pointer());
            faults.add(Code::IncompleteInstance, path, lone.span().start, message);
        }
        let is_open = parsed(noted.status).is_some_and(TaskStatus::is_open);
        Self {
            record,
            open: noted.status.filter(|_| is_open).map(|status| status.span().start),
            loop_ref: loop_ref.and_then(Name::of),
            key: key.and_then(Name::of),
            at: noted.occurrence_at.and_then(|at| Timestamp::read_instant(&at.as_str()?).ok()),
            run: noted.run_ref.and_then(Name::valid::<RunId>),
        }
    }
}

impl Name {
    /// The well-formed ids of a list, each with its index.
    pub(super) fn each<T: FromStr>(list: Option<Json<'_>>) -> impl Iterator<Item = (usize, Self)> {
        let items = list.into_iter().flat_map(Json::iter_items).enumerate();
        items.filter_map(|(index, item)| Some((index, Self::valid::<T>(item)?)))
    }

    fn of(json: Json<'_>) -> Option<Self> {
        Some(Self { text: SmolStr::new(json.as_str()?), offset: json.span().start })
    }

    /// A malformed reference is an `invalid_record` already, and is not followed.
    fn valid<T: FromStr>(json: Json<'_>) -> Option<Self> {
        parsed::<T>(Some(json)).and_then(|_| Self::of(json))
    }
}

fn parsed<T: FromStr>(json: Option<Json<'_>>) -> Option<T> {
    json?.as_str()?.parse().ok()
}
