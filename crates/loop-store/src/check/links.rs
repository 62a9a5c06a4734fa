//! Problems that involve several records, such as dangling references.

use std::borrow::Cow;
use std::fmt::Display;

use foldhash::{HashMap, HashMapExt, HashSet};
use loop_json::Json;
use loop_schema::{Code, GraphId, LoopId, LoopStatus, Scope};

use super::ledger::{Ledger, Purpose};
use super::rows::{Graph, Loop, Name, Record, Rows, Task};
use super::{ids, instances, wakes};

/// `runs` is the vault's list of flow runs, if it has one.
pub(super) fn check_links(
    rows: &[Rows<'_>],
    runs: Option<Json<'_>>,
    has_state: &dyn Fn(&str) -> bool,
    ledger: &mut Ledger<'_>,
) {
    if ledger.is_closed() {
        return;
    }
    let loops: Vec<_> = rows.iter().flat_map(|rows| &rows.loops).collect();
    let graphs: Vec<_> = rows.iter().flat_map(|rows| &rows.graphs).collect();
    let tasks: Vec<_> = rows.iter().flat_map(|rows| &rows.tasks).collect();
    let by_id = first_by_id(&loops, |task_loop| &task_loop.record);

    graphs.iter().for_each(|graph| check_graph(graph, &by_id, ledger));
    check_loops(&loops, &by_id, &first_by_id(&graphs, |graph| &graph.record), ledger);
    check_runs(&tasks, runs, ledger);
    let families = instances::group(&tasks, ledger);
    for (id, tasks) in &families {
        check_instances(id, by_id.get(id).copied(), tasks, ledger);
    }
    if ledger.is_closed() {
        return;
    }
    instances::check_occurrences(&families, &by_id, ledger);
    instances::check_states(&loops, &families, has_state, ledger);
    wakes::check(&loops, &graphs, &by_id, ledger);
    // Ids are checked last, because in seeding only a record with no other error claims its id.
    ids::check(&loops, &graphs, &tasks, ledger);
}

fn first_by_id<'r, 'a: 'r, T>(
    rows: &[&'r T],
    record: impl Fn(&'r T) -> &'r Record<'a>,
) -> HashMap<&'r str, &'r T> {
    rows.iter().rev().filter_map(|&row| Some((&*record(row).id.as_ref()?.text, row))).collect()
}

fn check_graph(graph: &Graph<'_>, loops: &HashMap<&str, &Loop<'_>>, ledger: &mut Ledger<'_>) {
    let mut nodes = HashSet::default();
    for (index, node) in Name::each::<LoopId>(graph.nodes) {
        if ledger.is_closed() {
            return;
        }
        let target = loops.get(&*node.text).map(|row| row.record.scope);
        follow(&graph.record, format_args!("/nodes/{index}"), &node, target, ledger);
        nodes.insert(node.text);
    }
    for (index, ends) in graph.edges() {
        for (end, name) in ["from", "to"].into_iter().zip(ends) {
            let Some(name) = name.filter(|name| !nodes.contains(&name.text)) else { continue };
            let message = format_args!(
                "`{}` is not a node of this graph; add it to `nodes`, or remove the edge",
                name.text
            );
            let below = format_args!("/edges/{index}/{end}");
            ledger.report(graph.record.origin, Code::EdgeOutsideGraph, below, name.offset, message);
        }
    }
}

fn check_loops(
    rows: &[&Loop<'_>],
    loops: &HashMap<&str, &Loop<'_>>,
    graphs: &HashMap<&str, &Graph<'_>>,
    ledger: &mut Ledger<'_>,
) {
    for Loop { record, graphs: handoffs, source, .. } in rows {
        for (index, graph) in Name::each::<GraphId>(*handoffs) {
            let target = graphs.get(&*graph.text).map(|row| row.record.scope);
            follow(record, format_args!("/handoff_refs/{index}"), &graph, target, ledger);
        }
        if let Some(source) = source {
            let target = loops.get(&*source.text).map(|row| row.record.scope);
            follow(record, wakes::SOURCE, source, target, ledger);
        }
    }
}

/// Checks the tasks whose `loop_ref` is `id` against `target`, the loop with that id.
fn check_instances(
    id: &str,
    target: Option<&Loop<'_>>,
    tasks: &[&Task<'_>],
    ledger: &mut Ledger<'_>,
) {
    if LoopId::validate(id).is_err() {
        return;
    }
    let is_cancelled = target.is_some_and(|row| row.status == Some(LoopStatus::Cancelled));
    for Task { record, loop_ref, open, .. } in tasks {
        if let Some(name) = loop_ref {
            follow(record, "/loop_ref", name, target.map(|row| row.record.scope), ledger);
        }
        if let Some(offset) = open.filter(|_| is_cancelled) {
            let message = format_args!(
                "the task is open, but `{id}` is cancelled; finish or cancel the task"
            );
            let code = Code::OpenInstanceOfCancelledLoop;
            ledger.report(record.origin, code, "/status", offset, message);
        }
    }
}

fn check_runs(tasks: &[&Task<'_>], runs: Option<Json<'_>>, ledger: &mut Ledger<'_>) {
    type FlowRun<'a> = (Option<Scope>, Option<Cow<'a, str>>);

    let linked = || tasks.iter().filter_map(|task| Some((&task.record, task.run.as_ref()?)));
    // Only the runs that a task refers to are indexed. If a run id is duplicated, the first row
    // wins.
    let mut wanted = HashMap::<_, Option<FlowRun<'_>>>::new();
    wanted.extend(linked().map(|(_, name)| (&*name.text, None)));
    let runs = runs.filter(|_| !wanted.is_empty()).into_iter().flat_map(Json::iter_items);
    for run in runs.filter_map(Json::members) {
        if let Some(found) = run.string("run_id").and_then(|id| wanted.get_mut(&*id)) {
            found.get_or_insert_with(|| (run.parsed("scope"), run.string("task_ref")));
        }
    }
    for (task, name) in linked() {
        let run = wanted[&*name.text].as_ref();
        follow(task, "/run_ref", name, run.map(|(scope, _)| *scope), ledger);
        let ids = run.and_then(|(_, task_ref)| task_ref.as_ref()).zip(task.id.as_ref());
        if ids.is_some_and(|(theirs, own)| *theirs != *own.text) {
            let message = format_args!(
                "the `task_ref` of `{}` names another task; make the two name each other",
                name.text
            );
            ledger.report(task.origin, Code::RunLinkMismatch, "/run_ref", name.offset, message);
        }
    }
}

/// Checks one reference. `target` is `None` if no row has the id in `name`. Otherwise it holds that
/// row's scope, if the scope is valid.
fn follow(
    from: &Record<'_>,
    below: impl Display,
    name: &Name,
    target: Option<Option<Scope>>,
    ledger: &mut Ledger<'_>,
) {
    let Name { text, offset } = name;
    match (from.scope, target) {
        (_, None) if matches!(ledger.purpose, Purpose::Store | Purpose::Folder) => {
            let whole = if ledger.purpose == Purpose::Folder { "folder" } else { "vault" };
            let message =
                format_args!("the {whole} has no `{text}`; add it, or remove the reference");
            ledger.report(from.origin, Code::DanglingRef, below, *offset, message);
        }
        (Some(own), Some(Some(theirs))) if theirs > own => {
            let message = format_args!(
                "this {own} record names `{text}` of the scope {theirs}, which reveals that it exists; give both the same scope"
            );
            ledger.report(from.origin, Code::ScopeLeak, below, *offset, message);
        }
        _ => {}
    }
}
