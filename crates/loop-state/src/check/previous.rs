//! The comparison with the previous record.

use std::collections::HashSet;

use loop_schema::internal::{Cursor, is_blank};
use loop_schema::{Code, Timestamp};
use unicode_normalization::UnicodeNormalization;

use super::faults::Faults;
use super::restricted::Scan;
use crate::tree::Node;
use crate::{Document, Policy};

/// For each list that may not lose an entry: its text field, its code, and where else the entry
/// may have gone.
const KEPT: [(&str, &str, Code, &[&str]); 3] = [
    ("in_progress", "item", Code::DroppedWork, &["completed", "escalated"]),
    ("escalated", "item", Code::DroppedEscalation, &["completed", "in_progress"]),
    ("unresolved_risks", "risk", Code::DroppedRisk, &["completed"]),
];

pub(super) fn compare(
    record: &Document,
    previous: &Document,
    policy: &Policy,
    faults: &mut Faults,
) {
    let mut report = |code, field: &str, message: &str| {
        faults.add(
            code,
            format_args!("{}/{field}", record.base()),
            record.record().place_of(field),
            message,
        );
    };
    if previous.loop_id().zip(record.loop_id()).is_some_and(|(old, new)| old != new) {
        let message = "the previous record is another loop's; compare with this loop's own";
        return report(Code::StateMismatch, "loop_id", message);
    }
    // An unreadable time is an `invalid_state`, and is not compared.
    if last_run(record).zip(last_run(previous)).is_some_and(|(new, old)| new < old) {
        let message = "`last_run` is earlier than in the previous record; correct it, or swap the two records";
        report(Code::StateMismatch, "last_run", message);
    }

    let scan = Scan::new(&previous.text, policy);
    let mut notes: Vec<_> = texts(record, "lessons_learned", "note").collect();
    notes.sort_unstable();
    let is_retired = |text: &str| {
        notes
            .get(notes.partition_point(|note| **note < *text))
            .is_some_and(|note| note.starts_with(text))
    };

    for (list, field, code, elsewhere) in KEPT {
        let moved = elsewhere.iter().flat_map(|other| texts(record, other, "item"));
        let present: HashSet<_> = texts(record, list, field).chain(moved).collect();
        let mut cursor = Cursor::new(&previous.text);
        for (index, entry) in previous.list(list).iter().enumerate() {
            let Some(text) = text(entry, field) else { continue };
            if !present.contains(&text) && !is_retired(&text) && !scan.is_restricted(entry) {
                let (line, _) = cursor.advance(entry.span.start);
                let message = format!(
                    "the previous record's /{list}/{index}, on its line {line}, is gone; keep it, move it to `{}`, or retire it with a lesson that starts with its text",
                    elsewhere.join("` or `"),
                );
                report(code, list, &message);
            }
        }
    }
}

/// The form in which items are matched: without case and spacing.
pub(crate) fn fold(text: &str) -> String {
    text.chars()
        .filter(|c| !c.is_whitespace())
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
        .nfc()
        .collect()
}

fn text(entry: &Node, field: &str) -> Option<String> {
    // A bare string, where an entry belongs, is a slip that should not hide the item.
    entry.get(field).unwrap_or(entry).spelling().filter(|text| !is_blank(text)).map(fold)
}

fn texts(record: &Document, list: &str, field: &str) -> impl Iterator<Item = String> {
    record.list(list).iter().filter_map(move |entry| text(entry, field))
}

/// `Some(None)` before the first run.
fn last_run(record: &Document) -> Option<Option<Timestamp>> {
    match record.record().get("last_run") {
        None => Some(None),
        Some(value) => value.text()?.parse().ok().map(Some),
    }
}
