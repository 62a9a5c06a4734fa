//! Recognising an entry in another version of its record, and copying it there.

use std::collections::BTreeSet;

use serde_json::Value;

use super::members::{name, text};
use crate::Document;
use crate::check::{fold, subject};
use crate::fields::{COMPLETED, LESSONS, List, OPEN, names};
use crate::tree::Node;

pub(super) fn is_open(list: List) -> bool {
    OPEN.iter().any(|open| open.name == list.name)
}

/// What makes an entry the same in two versions, even if a program has reformatted the file. An
/// open entry goes by its text alone, a claim also by its evidence, and a lesson also by its day.
pub(super) fn identity(list: List, entry: &Node) -> String {
    let field = |field| entry.get(field).and_then(Node::spelling).unwrap_or_default();
    if list.name == LESSONS.name {
        let day: String = field("date").chars().take("2026-01-01".len()).collect();
        return format!("{day} {}", fold(field("note")));
    }
    let item = fold(name(list, entry).spelling().unwrap_or_default());
    if is_open(list) {
        return item;
    }
    let evidence = entry.get("evidence").into_iter().flat_map(Node::one_or_many);
    evidence.filter_map(Node::spelling).fold(item, |all, cited| all + " " + &fold(cited))
}

/// How many entries of a list have this identity.
pub(super) fn copies(list: List, entries: &[Node], wanted: &str) -> usize {
    entries.iter().filter(|entry| identity(list, entry) == wanted).count()
}

/// How many times a record has completed or retired the open entry with this identity.
pub(super) fn closings(record: &Document, item: &str) -> usize {
    let completed = record.list(COMPLETED.name).iter().filter_map(|it| it.get("item")?.spelling());
    let notes = record.list(LESSONS.name).iter().filter_map(|it| it.get("note")?.spelling());
    let items = BTreeSet::from([item.to_owned()]);
    completed.filter(|done| fold(done) == item).count()
        + notes.filter(|note| subject(note, &items).is_some()).count()
}

/// A new entry for a list, with the contract's fields first.
pub(super) fn new_entry(list: List, value: &Value) -> Node {
    let mut members = new_node(value).members().to_vec();
    let rank = |key: &Node| names(list.fields).position(|known| key.text() == Some(known));
    members.sort_by_key(|(key, _)| rank(key).unwrap_or(usize::MAX));
    if members.is_empty() { new_node(value) } else { Node::map(0..0, members) }
}

pub(super) fn new_node(value: &Value) -> Node {
    match value {
        Value::Null => Node::null(0..0),
        Value::String(string) => text(string),
        Value::Bool(_) | Value::Number(_) => Node::scalar(0..0, &value.to_string(), false),
        Value::Array(items) => Node::list(0..0, items.iter().map(new_node).collect()),
        Value::Object(members) => Node::map(
            0..0,
            members.iter().map(|(key, value)| (text(key), new_node(value))).collect(),
        ),
    }
}
