//! The faults of one record, as the rules find them.

use std::fmt;

use loop_schema::Code;
use loop_schema::check::{Budget, Fault, Faults};

use crate::document::Document;
use crate::tree::Node;

/// The result of checking one field. The error is a finding's code and message.
pub(super) type Verdict = Result<(), (Code, String)>;

/// The faults that `find` adds, each with the number of its rule.
pub(super) fn collect(find: impl FnOnce(Faults<'_>)) -> Vec<Fault> {
    let mut list = Vec::new();
    // The tree of a large record leaves memory for only a part of the usual budget.
    find(Budget::default().share(4).paying_for(&mut list));
    for Fault { finding, .. } in &mut list {
        if let Some(rule) = finding.code.rule() {
            finding.message = format!("rule {rule}: {}", finding.message);
        }
    }
    list
}

/// Adds a fault in a field of the record itself.
pub(super) fn add_at_field(
    faults: &mut Faults<'_>,
    code: Code,
    record: &Document,
    field: &str,
    message: impl fmt::Display,
) {
    let path = format_args!("{}/{field}", record.base());
    faults.add(code, path, record.record().place_of(field), message);
}

pub(super) fn text_of<'a>(value: &'a Node, name: &str) -> Result<&'a str, (Code, String)> {
    value.text().ok_or_else(|| {
        (
            Code::InvalidState,
            format!("`{name}` must be text, not {}; put quotes around it", value.type_name()),
        )
    })
}
