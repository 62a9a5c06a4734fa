//! Checks of which loop wakes which: cycles, and sources with no edge.

use foldhash::HashMap;
use loop_schema::Code;
use loop_schema::input::narrow;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use smol_str::SmolStr;

use super::ledger::{Ledger, Origin, Purpose};
use super::rows::{Graph, Loop};

pub(super) const SOURCE: &str = "/recurrence/source_loop_ref";

/// An edge, or the source of an `on_wake` loop.
struct Link<'r> {
    ends: [SmolStr; 2],
    origin: Origin<'r>,
    /// The index of an edge.
    edge: Option<usize>,
    offset: usize,
}

/// A number for each loop id. Numbers save memory, because a graph may have millions of edges among
/// a few of them.
#[derive(Default)]
struct Numbers(HashMap<SmolStr, u32>);

pub(super) fn check<'r>(
    loops: &[&'r Loop<'r>],
    graphs: &[&'r Graph<'r>],
    by_id: &HashMap<&str, &Loop<'_>>,
    ledger: &mut Ledger<'_>,
) {
    let mut numbers = Numbers::default();
    let mut pairs: Vec<_> = edges(graphs).map(|edge| numbers.of(&edge)).collect();
    pairs.sort_unstable();
    pairs.dedup();
    for source in sources(loops) {
        let has_edge = pairs.binary_search(&numbers.of(&source)).is_ok();
        let [from, _] = &source.ends;
        if ledger.purpose == Purpose::Store && !has_edge && by_id.contains_key(&**from) {
            let message = format_args!(
                "no graph has an edge from `{from}` to this loop, so nothing wakes it; request its tasks yourself, with `loops propose --key`"
            );
            ledger.report(source.origin, Code::WakeWithoutEdge, SOURCE, source.offset, message);
        }
    }
    pairs.extend(sources(loops).map(|source| numbers.of(&source)));
    if !pairs.is_empty() {
        check_cycles(pairs, numbers, edges(graphs).chain(sources(loops)), ledger);
    }
}

/// One finding for each set of loops that can wake each other, at its first link.
fn check_cycles<'r>(
    pairs: Vec<(u32, u32)>,
    mut numbers: Numbers,
    links: impl Iterator<Item = Link<'r>>,
    ledger: &mut Ledger<'_>,
) {
    let mut cycles = kosaraju_scc(&DiGraph::<(), ()>::from_edges(pairs));
    let mut cycle_of = vec![0; numbers.0.len()];
    for (cycle, nodes) in cycles.iter().enumerate() {
        nodes.iter().for_each(|node| cycle_of[node.index()] = cycle);
    }
    let mut names = vec![SmolStr::default(); numbers.0.len()];
    numbers.0.iter().for_each(|(name, &number)| names[number as usize].clone_from(name));

    for link in links {
        let (from, to) = numbers.of(&link);
        let cycle = cycle_of[from as usize];
        if cycle != cycle_of[to as usize] || cycles[cycle].is_empty() {
            continue;
        }
        let nodes = std::mem::take(&mut cycles[cycle]);
        let mut ids: Vec<_> = nodes.iter().map(|node| &*names[node.index()]).collect();
        ids.sort_unstable();
        let more = if ids.len() > 5 { " and more" } else { "" };
        let message = format!(
            "these loops wake each other in a cycle: `{}`{more}; check that this is intended",
            ids[..ids.len().min(5)].join("`, `")
        );
        let below = link.edge.map_or(SOURCE.into(), |index| format!("/edges/{index}"));
        ledger.report(link.origin, Code::WakeCycle, below, link.offset, message);
    }
}

fn edges<'r>(graphs: &[&'r Graph<'r>]) -> impl Iterator<Item = Link<'r>> {
    graphs.iter().flat_map(|graph| {
        graph.edges().filter_map(|(index, [from, to])| {
            let (from, origin) = (from?, graph.record.origin);
            Some(Link {
                offset: from.offset,
                ends: [from.text, to?.text],
                origin,
                edge: Some(index),
            })
        })
    })
}

fn sources<'r>(loops: &[&'r Loop<'r>]) -> impl Iterator<Item = Link<'r>> {
    loops.iter().filter_map(|&task_loop| {
        let Loop { record, source, .. } = task_loop;
        let (from, to) = source.as_ref().zip(record.id.as_ref())?;
        let ends = [from, to].map(|end| end.text.clone());
        Some(Link { ends, origin: record.origin, edge: None, offset: from.offset })
    })
}

impl Numbers {
    fn of(&mut self, link: &Link<'_>) -> (u32, u32) {
        let number = |name: &SmolStr| {
            let next = narrow(self.0.len());
            *self.0.entry(name.clone()).or_insert(next)
        };
        link.ends.each_ref().map(number).into()
    }
}
