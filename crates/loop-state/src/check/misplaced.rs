//! Unknown fields that hold entries which were meant for a field of the contract.

use crate::fields::{
    COMPLETED, ESCALATED, FIELDS, IN_PROGRESS, LESSONS, LISTS, RISKS, STOPS, names,
};
use crate::tree::{Node, nearest_name};

/// Words that people add to the name of a list, or leave out of it.
const FILLERS: [&str; 11] = [
    "open",
    "unresolved",
    "pending",
    "new",
    "met",
    "learned",
    "learnt",
    "items",
    "tasks",
    "work",
    "list",
];

/// What is left of a list's name without the fillers, in its usual variants.
const STEMS: [(&str, &[&str]); 6] = [
    (COMPLETED.name, &["completed", "completions", "done"]),
    (IN_PROGRESS.name, &["inprogress"]),
    (ESCALATED.name, &["escalated", "escalation", "escalations", "escalate"]),
    (LESSONS.name, &["lessons", "lesson", "learnings"]),
    (STOPS.name, &["stopconditions", "stopcondition"]),
    (RISKS.name, &["risks"]),
];

/// The field of the contract that an unknown field at the top of a record, or beside `loop_state`,
/// was meant to be. An empty value hides nothing, so it does not count.
pub(super) fn meant_at_top(key: &Node, value: &Node) -> Option<&'static str> {
    if !has_entries(value) && value.text().is_none_or(|text| text.trim().is_empty()) {
        return None;
    }
    let key = key.spelling()?;
    match nearest_name(key, names(FIELDS)) {
        Some((0..=1, name)) => Some(name),
        Some((2, name)) if name.len() > "last_run".len() => Some(name),
        _ => list_named(key).or_else(|| list_below(value)),
    }
}

/// The list of the contract that an unknown field of an entry is or contains. That happens when a
/// list is indented too far.
pub(super) fn meant_in_entry(key: &Node, value: &Node) -> Option<&'static str> {
    let list = LISTS.iter().find(|list| key.text() == Some(list.name) && has_entries(value));
    list.map(|list| list.name).or_else(|| list_below(value))
}

fn list_below(value: &Node) -> Option<&'static str> {
    let in_members = value.members().iter().find_map(|(key, value)| meant_in_entry(key, value));
    in_members.or_else(|| value.items().iter().find_map(list_below))
}

fn list_named(key: &str) -> Option<&'static str> {
    let key = key.to_lowercase();
    let words = key.split(|c: char| !c.is_alphanumeric());
    let stem: String = words.filter(|word| !FILLERS.contains(word)).collect();
    STEMS.iter().find(|(_, stems)| stems.contains(&&*stem)).map(|(name, _)| *name)
}

fn has_entries(value: &Node) -> bool {
    !value.items().is_empty() || !value.members().is_empty()
}
