//! Checking each row alone, and noting what it says about others.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use loop_schema::internal::{
    Fault, Json, MOST_FAULTS, Members, Pointer, Recurrences, check_members,
};
use loop_schema::{Code, GraphId, LoopId, LoopStatus, RecordKind, RunId, Scope, TaskStatus};

use super::schedule::check_schedule;

/// Where a record stands.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    /// It is the whole of one of the files that are checked together.
    File(usize),
    /// It is an item of a bucket of the one store that is checked.
    Row(&'a Pointer<'a>, usize),
}

impl<'a> Place<'a> {
    /// Adds a fault at a path below the record. `faults` has one list for each file.
    pub(super) fn report(
        self,
        faults: &mut [Vec<Fault>],
        code: Code,
        below: impl fmt::Display,
        offset: usize,
        message: impl Into<String>,
    ) {
        let faults = &mut faults[self.file()];
        if faults.len() <= MOST_FAULTS {
            faults.push(Fault::new(
                code,
                format_args!("{}{below}", self.pointer()),
                offset,
                message,
            ));
        }
    }

    fn file(self) -> usize {
        if let Self::File(file) = self { file } else { 0 }
    }

    fn pointer(self) -> Pointer<'a> {
        match self {
            Self::File(_) => Pointer::Root(""),
            Self::Row(bucket, index) => Pointer::Index(bucket, index),
        }
    }
}

/// A string of a record, and the byte at which it stands.
pub(super) struct Name<'a> {
    pub(super) text: Cow<'a, str>,
    pub(super) offset: usize,
}

/// What every record has, as far as it can be read.
pub(super) struct Record<'a> {
    pub(super) place: Place<'a>,
    pub(super) id: Option<Name<'a>>,
    pub(super) scope: Option<Scope>,
}

pub(super) struct Loop<'a> {
    pub(super) record: Record<'a>,
    pub(super) status: Option<LoopStatus>,
    pub(super) manual: bool,
    pub(super) source: Option<Name<'a>>,
    pub(super) graphs: Vec<Option<Name<'a>>>,
}

pub(super) struct Graph<'a> {
    pub(super) record: Record<'a>,
    pub(super) nodes: Vec<Option<Name<'a>>>,
    pub(super) edges: Vec<[Option<Name<'a>>; 2]>,
}

pub(super) struct Task<'a> {
    pub(super) record: Record<'a>,
    /// Where its status stands, if that is an open one.
    pub(super) open: Option<usize>,
    pub(super) series: Option<Name<'a>>,
    pub(super) key: Option<Name<'a>>,
    pub(super) run: Option<Name<'a>>,
}

pub(super) struct Run<'a> {
    pub(super) id: Cow<'a, str>,
    pub(super) scope: Option<Scope>,
    pub(super) task: Option<Cow<'a, str>>,
}

/// The rows of one vault, or the records of one folder. A damaged one counts too, so that a single
/// run reports all of its faults.
#[derive(Default)]
pub(super) struct Rows<'a> {
    pub(super) loops: Vec<Loop<'a>>,
    pub(super) graphs: Vec<Graph<'a>>,
    pub(super) tasks: Vec<Task<'a>>,
    pub(super) runs: Vec<Run<'a>>,
}

impl<'a> Rows<'a> {
    pub(super) fn add(
        &mut self,
        kind: RecordKind,
        json: Json<'a>,
        members: Option<&Members<'a>>,
        place: Place<'a>,
        faults: &mut [Vec<Fault>],
    ) {
        let own = &mut faults[place.file()];
        let before = own.len();
        check_members(kind, json, members, &place.pointer(), Recurrences::Closed, own);
        let Some(members) = members else { return };
        let id = members.get(kind.id_field()).and_then(Name::of);
        let record = Record { place, id, scope: members.parsed("scope") };
        let list = |name| members.get(name).and_then(Json::items).unwrap_or_default().into_iter();

        match kind {
            RecordKind::Loop => {
                check_schedule(json, members, &place.pointer(), before, own);
                let recurrence =
                    members.get("recurrence").and_then(Json::members).unwrap_or_default();
                let kind = recurrence.string("kind").unwrap_or_default();
                self.loops.push(Loop {
                    record,
                    status: members.parsed("status"),
                    manual: kind == "manual",
                    source: recurrence
                        .get("source_loop_ref")
                        .filter(|_| kind == "on_wake")
                        .and_then(Name::valid::<LoopId>),
                    graphs: list("handoff_refs").map(Name::valid::<GraphId>).collect(),
                });
            }
            RecordKind::Graph => {
                let ends = |edge: Json<'a>| {
                    let edge = edge.members().unwrap_or_default();
                    ["from", "to"].map(|end| edge.get(end).and_then(Name::valid::<LoopId>))
                };
                let nodes = list("nodes").map(Name::valid::<LoopId>).collect();
                self.graphs.push(Graph { record, nodes, edges: list("edges").map(ends).collect() });
            }
            _ => {
                let set = |name| members.get(name).filter(|value| !value.is_null());
                let (series, key) = (set("loop_ref"), set("occurrence_key"));
                if let Some(lone) = series.xor(key) {
                    let absent = if key.is_none() { "/occurrence_key" } else { "/loop_ref" };
                    let message = "an instance needs both `loop_ref` and `occurrence_key`; set both, or neither";
                    place.report(
                        faults,
                        Code::IncompleteInstance,
                        absent,
                        lone.span().start,
                        message,
                    );
                }
                let open = members.parsed("status").is_some_and(TaskStatus::is_open);
                self.tasks.push(Task {
                    record,
                    open: members.get("status").filter(|_| open).map(|status| status.span().start),
                    series: series.and_then(Name::valid::<LoopId>),
                    key: key.and_then(Name::of),
                    run: members.get("run_ref").and_then(Name::valid::<RunId>),
                });
            }
        }
    }

    pub(super) fn add_run(&mut self, run: &Members<'a>) {
        let (scope, task) = (run.parsed("scope"), run.string("task_ref"));
        self.runs.extend(run.string("run_id").map(|id| Run { id, scope, task }));
    }
}

impl<'a> Name<'a> {
    fn of(json: Json<'a>) -> Option<Self> {
        Some(Self { text: json.as_str()?, offset: json.span().start })
    }

    /// A malformed reference is an `invalid_record` already, and is not followed.
    fn valid<T: FromStr>(json: Json<'a>) -> Option<Self> {
        Self::of(json).filter(|name| name.text.parse::<T>().is_ok())
    }
}
