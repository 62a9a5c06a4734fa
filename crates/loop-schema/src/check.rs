//! The checker: every problem of a raw record, each with a code and a place.

mod budget;
mod fault;
mod kind;
mod shape;
mod walk;

use loop_json::{Json, Members, Pointer};

use crate::input::record_text;
pub use crate::record::fields::{
    MOST_UNKNOWN_FIELDS, Node, RecurrenceFields, RruleFields, too_many_exdates,
};
use crate::{Finding, Result};
pub use budget::{Budget, Faults};
pub use fault::{Fault, MOST_FAULTS, locate};
pub use kind::{BucketKind, RecordKind};
use shape::Field;
use walk::Checker;
pub use walk::Recurrences;

/// The fields that Knowtation adds to a new loop, so a draft may omit them.
pub const FILLED_IN: [&str; 6] =
    ["schema", "status", "memory_links", "created", "updated", "truncated"];

/// Reports every problem in the shape of one record, in the order of the text.
///
/// A recurrence is checked for its fields and their types. `loop-rrule` validates its rule and its
/// time zone. No finding repeats a value of the record.
///
/// ```
/// # use loop_schema::{RecordKind, check_record};
/// let findings = check_record(RecordKind::Graph, r#"{"nodes": ["plants"]}"#)?;
/// assert!(findings.iter().any(|finding| finding.path == "/nodes/0"));
/// # Ok::<(), loop_schema::Error>(())
/// ```
///
/// # Errors
/// [`ParseError`](crate::Code::ParseError) if the text is not JSON, and
/// [`LimitExceeded`](crate::Code::LimitExceeded) if it is too large or too deep.
pub fn check_record(kind: RecordKind, json: &str) -> Result<Vec<Finding>> {
    let json = record_text(json)?;
    Ok(locate(json, faults_of(kind, Json::parse(json)?, Recurrences::Closed)))
}

/// The faults of a record that is a document of its own.
pub fn faults_of(kind: RecordKind, record: Json<'_>, recurrences: Recurrences) -> Vec<Fault> {
    let (mut list, mut budget) = (Vec::new(), Budget::default());
    let mut faults = budget.paying_for(&mut list);
    let members = record.members();
    Checker::new(recurrences, &mut faults).object(fields(kind), record, members.as_ref(), &ROOT);
    list
}

/// The first error in a stored row, or `None` if the row is valid.
pub fn first_fault(kind: RecordKind, row: Json<'_>, members: &Members<'_>) -> Option<Fault> {
    let (mut list, mut budget) = (Vec::new(), Budget::SPENT);
    check_row(kind, row, Some(members), &ROOT, &mut budget.paying_for(&mut list));
    list.pop()
}

/// Adds the faults of a stored row, except those of its recurrence. `members` are the row's
/// members, or `None` if it is not an object.
pub fn check_row(
    kind: RecordKind,
    row: Json<'_>,
    members: Option<&Members<'_>>,
    at: &Pointer<'_>,
    faults: &mut Faults<'_>,
) {
    Checker::new(Recurrences::Open, faults).object(fields(kind), row, members, at);
}

/// Like [`check_row`], for a loop that may omit the [`FILLED_IN`] fields.
pub fn check_draft(draft: Json<'_>, at: &Pointer<'_>, faults: &mut Faults<'_>) {
    let mut checker = Checker::new(Recurrences::Open, faults).excusing(&FILLED_IN);
    checker.object(shape::LOOP, draft, draft.members().as_ref(), at);
}

const ROOT: Pointer<'static> = Pointer::Root("");

const fn fields(kind: RecordKind) -> &'static [Field] {
    match kind {
        RecordKind::Loop => shape::LOOP,
        RecordKind::Graph => shape::GRAPH,
        RecordKind::Task => shape::TASK,
    }
}

/// A value that is built from the fields of a valid row, whose other fields are never parsed.
pub trait OfRow: Sized {
    /// `None` if the row is invalid after all.
    fn of_row(row: &Members<'_>) -> Option<Self>;
}
