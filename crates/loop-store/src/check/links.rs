//! The faults that lie between records.

use std::collections::hash_map::Entry;
use std::fmt::Display;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use loop_schema::internal::Fault;
use loop_schema::{Code, LoopId, LoopStatus, Scope};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::rows::{Name, Record, Rows};

const SOURCE: &str = "/recurrence/source_loop_ref";

impl Rows<'_> {
    /// `complete` says that these are all the rows of a vault, so that what they lack is missing.
    pub(super) fn check_links(&self, complete: bool, faults: &mut [Vec<Fault>]) {
        let loops = by_id(&self.loops, |row| &row.record, "loop_id", faults);
        let graphs = by_id(&self.graphs, |row| &row.record, "graph_id", faults);
        by_id(&self.tasks, |row| &row.record, "task_id", faults);
        let runs: HashMap<_, _> = self.runs.iter().rev().map(|run| (&*run.id, run)).collect();
        let loop_scope = |name: &Name<'_>| loops.get(&*name.text).map(|row| row.record.scope);
        let mut links = Links { complete, faults };

        let mut edges = HashSet::new();
        for graph in &self.graphs {
            for (index, node) in present(&graph.nodes) {
                links.follow(&graph.record, format_args!("/nodes/{index}"), node, loop_scope(node));
            }
            let nodes: HashSet<_> = graph.nodes.iter().flatten().map(|node| &node.text).collect();
            for (index, ends) in graph.edges.iter().enumerate() {
                for (end, name) in present(ends).filter(|(_, name)| !nodes.contains(&name.text)) {
                    let message = format!(
                        "`{}` is not a node of this graph; add it to `nodes`, or remove the edge",
                        name.text
                    );
                    let below = format_args!("/edges/{index}/{}", ["from", "to"][end]);
                    graph.record.place.report(
                        links.faults,
                        Code::EdgeOutsideGraph,
                        below,
                        name.offset,
                        message,
                    );
                }
                if let [Some(from), Some(to)] = ends {
                    edges.insert((&from.text, &to.text));
                }
            }
        }

        for series in &self.loops {
            let record = &series.record;
            for (index, graph) in present(&series.graphs) {
                let target = graphs.get(&*graph.text).map(|row| row.record.scope);
                links.follow(record, format_args!("/handoff_refs/{index}"), graph, target);
            }
            let Some(source) = &series.source else { continue };
            links.follow(record, SOURCE, source, loop_scope(source));
            let has_edge =
                record.id.as_ref().is_none_or(|id| edges.contains(&(&source.text, &id.text)));
            if complete && !has_edge && loop_scope(source).is_some() {
                let message = format!(
                    "no graph has an edge from `{}` to this loop, so nothing wakes it; add one",
                    source.text
                );
                record.place.report(
                    links.faults,
                    Code::WakeWithoutEdge,
                    SOURCE,
                    source.offset,
                    message,
                );
            }
        }

        let mut occurrences = HashSet::with_capacity(self.tasks.len());
        for task in &self.tasks {
            let (record, place) = (&task.record, task.record.place);
            if let Some(series) = &task.series {
                let target = loops.get(&*series.text);
                links.follow(record, "/loop_ref", series, target.map(|row| row.record.scope));
                if let Some(key) =
                    task.key.as_ref().filter(|key| !occurrences.insert((&series.text, &key.text)))
                {
                    let message = "an earlier task has the same `loop_ref` and `occurrence_key`; remove one, or change its key";
                    place.report(
                        links.faults,
                        Code::DuplicateOccurrence,
                        "/occurrence_key",
                        key.offset,
                        message,
                    );
                }
                if let Some(offset) = task
                    .open
                    .filter(|_| target.is_some_and(|row| row.status == Some(LoopStatus::Cancelled)))
                {
                    let message = format!(
                        "the task is open, but `{}` is cancelled; finish or cancel the task",
                        series.text
                    );
                    place.report(
                        links.faults,
                        Code::OpenInstanceOfCancelledLoop,
                        "/status",
                        offset,
                        message,
                    );
                }
            }
            if let Some(name) = &task.run {
                let run = runs.get(&*name.text);
                links.follow(record, "/run_ref", name, run.map(|run| run.scope));
                if run
                    .and_then(|run| run.task.as_ref())
                    .zip(record.id.as_ref())
                    .is_some_and(|(theirs, id)| *theirs != id.text)
                {
                    let message = format!(
                        "the `task_ref` of `{}` names another task; make the two name each other",
                        name.text
                    );
                    place.report(
                        links.faults,
                        Code::RunLinkMismatch,
                        "/run_ref",
                        name.offset,
                        message,
                    );
                }
            }
        }
        self.check_cycles(faults);
    }

    /// Rule 1 of the loop-state contract.
    pub(super) fn check_states(
        &self,
        has_state: &impl Fn(&str) -> bool,
        faults: &mut [Vec<Fault>],
    ) {
        let mut instances: Option<HashMap<&str, usize>> = None;
        let mut seen = HashSet::new();
        for series in self.loops.iter().filter(|series| series.status == Some(LoopStatus::Active)) {
            let Some(id) = series.record.id.as_ref().filter(|id| !has_state(&id.text)) else {
                continue;
            };
            let counts = instances.get_or_insert_with(|| {
                let mut counts = HashMap::new();
                for name in self.tasks.iter().filter_map(|task| task.series.as_ref()) {
                    *counts.entry(&*name.text).or_default() += 1;
                }
                counts
            });
            let recurs = !series.manual || counts.get(&*id.text).is_some_and(|&count| count >= 2);
            if recurs && id.text.parse::<LoopId>().is_ok() && seen.insert(&id.text) {
                let message = format!(
                    "rule 1: `{}` recurs, and has no state record; write one with that `loop_id`",
                    id.text
                );
                series.record.place.report(
                    faults,
                    Code::MissingState,
                    "/loop_id",
                    id.offset,
                    message,
                );
            }
        }
    }

    /// One finding for each set of loops that can wake each other, at its first link.
    fn check_cycles(&self, faults: &mut [Vec<Fault>]) {
        let edges = self.graphs.iter().flat_map(|graph| {
            graph.edges.iter().enumerate().filter_map(move |(index, [from, to])| {
                Some((from.as_ref()?, to.as_ref()?, graph.record.place, Some(index)))
            })
        });
        let sources = self.loops.iter().filter_map(|series| {
            Some((series.source.as_ref()?, series.record.id.as_ref()?, series.record.place, None))
        });
        let links: Vec<_> = edges.chain(sources).collect();
        let graph: DiGraphMap<&str, ()> =
            links.iter().map(|(from, to, ..)| (&*from.text, &*to.text)).collect();
        let mut circles = kosaraju_scc(&graph);
        let numbered = circles.iter().enumerate();
        let circle_of: HashMap<_, _> =
            numbered.flat_map(|(n, ids)| ids.iter().map(move |&id| (id, n))).collect();

        for (from, to, place, edge) in &links {
            let circle = circle_of[&*from.text];
            if circle != circle_of[&*to.text] || circles[circle].is_empty() {
                continue;
            }
            let mut ids = std::mem::take(&mut circles[circle]);
            ids.sort_unstable();
            let more = if ids.len() > 5 { " and more" } else { "" };
            let message = format!(
                "waking goes in a circle through `{}`{more}; remove an edge, unless that is meant",
                ids[..ids.len().min(5)].join("`, `")
            );
            let below = edge.map_or(SOURCE.into(), |index| format!("/edges/{index}"));
            place.report(faults, Code::WakeCycle, below, from.offset, message);
        }
    }
}

struct Links<'f> {
    complete: bool,
    faults: &'f mut [Vec<Fault>],
}

impl Links<'_> {
    /// `target` is the scope of what `name` names, if there is such a row.
    fn follow(
        &mut self,
        from: &Record<'_>,
        below: impl Display,
        name: &Name<'_>,
        target: Option<Option<Scope>>,
    ) {
        let (code, message) = match (from.scope, target) {
            (_, None) if self.complete => (
                Code::DanglingRef,
                format!("the vault has no `{}`; add it, or remove the reference", name.text),
            ),
            (Some(own), Some(Some(theirs))) if theirs > own => (
                Code::ScopeLeak,
                format!(
                    "this {own} record names `{}` of the scope {theirs}, and so shows that it exists; give both one scope",
                    name.text
                ),
            ),
            _ => return,
        };
        from.place.report(self.faults, code, below, name.offset, message);
    }
}

/// The first row of each id. The later ones are reported.
fn by_id<'r, 'a: 'r, T>(
    rows: &'r [T],
    record: impl Fn(&'r T) -> &'r Record<'a>,
    field: &str,
    faults: &mut [Vec<Fault>],
) -> HashMap<&'r str, &'r T> {
    let mut first = HashMap::with_capacity(rows.len());
    for row in rows {
        let Record { place, id: Some(id), .. } = record(row) else { continue };
        match first.entry(&*id.text) {
            Entry::Vacant(entry) => drop(entry.insert(row)),
            Entry::Occupied(_) => {
                let message = "an earlier record has the same id, and only one of them is served; remove or rename one";
                place.report(
                    faults,
                    Code::DuplicateId,
                    format_args!("/{field}"),
                    id.offset,
                    message,
                );
            }
        }
    }
    first
}

fn present<'r, 'a>(names: &'r [Option<Name<'a>>]) -> impl Iterator<Item = (usize, &'r Name<'a>)> {
    names.iter().enumerate().filter_map(|(index, name)| Some((index, name.as_ref()?)))
}
