//! The findings of a comparison with earlier versions.

use std::cell::LazyCell;
use std::collections::HashMap;

use loop_json::Cursor;
use loop_schema::Code;
use loop_schema::check::Faults;

use super::faults::add_at_field;
use super::items::{Item, Kept, entries_of, item_lists, items};
use super::time;
use super::trail::{Gone, Trail};
use crate::Document;

/// Reports dropped entries, and a `last_run` that went back. `trail` must already have been closed
/// with `record`.
pub(super) fn report(trail: &Trail, record: &Document, faults: &mut Faults<'_>) {
    // An unreadable time is an `invalid_state`, and is not compared.
    if time::last_run(record).is_some_and(|run| run < trail.latest_run) {
        let message = "`last_run` is earlier than in a previous version, as happens after `git revert`; restore the later time, or set it to now with an edit such as `loops state learn FILE NOTE`";
        add_at_field(faults, Code::StateMismatch, record, "last_run", message);
    }

    let entries = LazyCell::new(|| entries(record));
    for (Item { kept, .. }, gone) in trail.dropped() {
        let successor = gone.successor.as_ref().and_then(|item| entries.get(item));
        let advice = match successor {
            Some((list, index, line)) => format!(
                "it looks reworded as /{list}/{index}, on line {line}; if so, say so with `loops state rename FILE OLD NEW`, or with a new lesson that starts with its old text"
            ),
            None => format!(
                "keep it, move it to `{}`, or retire it with a new lesson that starts with its text",
                kept.exits().collect::<Vec<_>>().join("` or `"),
            ),
        };
        let message = format_args!("{}; {advice}", describe_drop(*kept, gone));
        add_at_field(faults, kept.code(), record, kept.list(), message);
    }
}

/// Says where a dropped entry was, without quoting its text.
pub(super) fn describe_drop(kept: Kept, gone: &Gone) -> String {
    let Gone { source, index, line, since, successor: _ } = gone;
    let list = kept.list();
    let entry = match (&source.file, &source.commit) {
        (None, None) => format!("the previous record's /{list}/{index}, on its line {line},"),
        (Some(file), None) => format!("/{list}/{index}, on line {line} of {file},"),
        (file, Some(commit)) => format!(
            "/{list}/{index}, on line {line} of {} at {commit},",
            file.as_deref().unwrap_or("the record")
        ),
    };
    match since {
        Some(commit) => format!("{entry} is gone since {commit}"),
        None => format!("{entry} is gone"),
    }
}

/// The list, index and line of each folded item.
fn entries(record: &Document) -> HashMap<String, (&'static str, usize, usize)> {
    let mut entries = HashMap::new();
    for list in item_lists() {
        let (mut cursor, nodes) = (Cursor::new(&record.text), entries_of(record, list));
        for (index, item) in items(record, list) {
            entries.insert(item, (list, index, cursor.advance(nodes[index].span().start).0));
        }
    }
    entries
}
