//! A graph's nodes and edges as numbers, which take less memory than their text.

use std::borrow::Cow;

use loop_json::{Json, Members};
use loop_schema::Trigger;
use loop_schema::input::narrow;

pub(super) struct Shape<'a> {
    row: Json<'a>,
    /// The offset of each loop's id in the text, sorted by id. A node is an index here.
    ids: Vec<u32>,
    /// Each node once, in the order in which the nodes, and then the edges, first name it.
    pub(super) nodes: Vec<u32>,
    pub(super) edges: Vec<Edge>,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) from: u32,
    pub(super) to: u32,
    pub(super) trigger: Trigger,
}

impl<'a> Shape<'a> {
    /// The shape of a valid row.
    pub(super) fn of(row: Json<'a>, members: &Members<'a>) -> Self {
        let list = |name| members.get(name).into_iter().flat_map(Json::iter_items);
        let ends = |edge: Json<'a>| [edge.get("from"), edge.get("to")].into_iter().flatten();
        let mentions = || list("nodes").chain(list("edges").flat_map(ends));

        let mut ids: Vec<_> = mentions().map(|id| narrow(id.span().start)).collect();
        ids.sort_unstable_by_key(|&offset| text_at(row, offset));
        ids.dedup_by_key(|offset| text_at(row, *offset));
        let node = |id: Json<'_>| {
            let found = ids.binary_search_by_key(&id.as_str()?, |&offset| text_at(row, offset));
            found.ok().map(narrow)
        };

        let mut seen = vec![false; ids.len()];
        let is_new = |&node: &u32| !std::mem::replace(&mut seen[node as usize], true);
        let nodes = mentions().filter_map(node).filter(is_new).collect();
        let edge = |edge: Json<'_>| {
            let trigger = edge.get("trigger")?.as_str()?.parse().ok()?;
            Some(Edge { from: node(edge.get("from")?)?, to: node(edge.get("to")?)?, trigger })
        };
        let edges = list("edges").filter_map(edge).collect();
        Self { row, ids, nodes, edges }
    }

    pub(super) fn id(&self, node: u32) -> Cow<'a, str> {
        text_at(self.row, self.ids[node as usize])
    }
}

fn text_at(row: Json<'_>, offset: u32) -> Cow<'_, str> {
    row.at(offset as usize).and_then(Json::as_str).unwrap_or_default()
}
