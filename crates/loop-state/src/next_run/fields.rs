//! The record's lists, and reading and setting the fields of a mapping.

use loop_schema::NonBlank;

use crate::check::fold;
use crate::tree::Node;

/// A list of the record, and the fields of its entries.
#[derive(Clone, Copy)]
pub(super) struct List(pub(super) &'static str, pub(super) &'static [&'static str]);

pub(super) const COMPLETED: List = List("completed", &["item", "evidence"]);
pub(super) const IN_PROGRESS: List = List("in_progress", &["item", "next_action"]);
pub(super) const ESCALATED: List = List("escalated", &["item", "reason", "owner"]);
pub(super) const LESSONS: List = List("lessons_learned", &["date", "note"]);
pub(super) const STOPS: List = List("stop_conditions_met", &["condition", "evidence"]);
pub(super) const RISKS: List = List("unresolved_risks", &["risk", "mitigation"]);
pub(super) const OPEN: [List; 3] = [IN_PROGRESS, ESCALATED, RISKS];

/// The contract's order, in which a field that was absent finds its place.
pub(super) const ORDER: [&str; 10] = [
    "loop_id",
    "last_run",
    "current_goal",
    COMPLETED.0,
    IN_PROGRESS.0,
    ESCALATED.0,
    LESSONS.0,
    STOPS.0,
    RISKS.0,
    "next_action",
];

pub(super) fn text(text: impl AsRef<str>) -> Node {
    Node::scalar(0..0, text.as_ref(), true)
}

/// A bare string, where an entry belongs, is a slip that should not hide the item.
pub(super) fn name(list: List, entry: &Node) -> &Node {
    entry.get(list.1[0]).unwrap_or(entry)
}

pub(super) fn matcher(list: List, item: &NonBlank) -> impl Fn(&Node) -> bool + use<> {
    let item = fold(item.as_str());
    move |entry| name(list, entry).spelling().is_some_and(|name| fold(name) == item)
}

pub(super) fn unknown(entry: &Node, list: List) -> Vec<(Node, Node)> {
    let is_unknown = |key: &Node| key.text().is_none_or(|name| !list.1.contains(&name));
    entry.members().iter().filter(|(key, _)| is_unknown(key)).cloned().collect()
}

/// Sets a field. A new one goes after the last of those that come before it in `order`.
pub(super) fn assign(members: &mut Vec<(Node, Node)>, order: &[&str], field: &str, value: Node) {
    match members.iter_mut().find(|(key, _)| key.text() == Some(field)) {
        Some(member) => member.1 = value,
        None if value.is_null() => {}
        None => {
            let is_earlier = |name: &str| {
                order.iter().take_while(|known| **known != field).any(|known| *known == name)
            };
            let after = members.iter().rposition(|(key, _)| key.text().is_some_and(is_earlier));
            members.insert(after.map_or(members.len(), |index| index + 1), (text(field), value));
        }
    }
}
