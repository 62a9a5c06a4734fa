//! The faults of one record, as the rules find them.

use std::fmt;

use loop_schema::check::{Fault, MOST_FAULTS};
use loop_schema::{Code, Severity};

use crate::document::Document;
use crate::tree::Node;

/// A finding's code, and what it says.
pub(super) type Verdict = Result<(), (Code, String)>;

#[derive(Default)]
pub(super) struct Faults(pub(super) Vec<Fault>);

impl Faults {
    /// The message gets the number of the code's rule.
    pub(super) fn add(
        &mut self,
        code: Code,
        path: impl fmt::Display,
        offset: usize,
        message: impl fmt::Display,
    ) {
        if !self.is_full() {
            let message = code
                .rule()
                .map_or_else(|| message.to_string(), |rule| format!("rule {rule}: {message}"));
            self.0.push(Fault::new(code, path, offset, message));
        }
    }

    /// A fault in a field of the record itself.
    pub(super) fn at_field(
        &mut self,
        code: Code,
        record: &Document,
        field: &str,
        message: impl fmt::Display,
    ) {
        let path = format_args!("{}/{field}", record.base());
        self.add(code, path, record.record().place_of(field), message);
    }

    pub(super) fn warn(
        &mut self,
        code: Code,
        path: impl fmt::Display,
        offset: usize,
        message: &str,
    ) {
        let mut fault = Fault::new(code, path, offset, message);
        fault.finding.severity = Severity::Warning;
        self.0.push(fault);
    }

    pub(super) fn is_full(&self) -> bool {
        self.0.len() > MOST_FAULTS
    }
}

pub(super) fn text_of<'a>(value: &'a Node, name: &str) -> Result<&'a str, (Code, String)> {
    value.text().ok_or_else(|| {
        (
            Code::InvalidState,
            format!("`{name}` must be text, not {}; put quotes around it", value.type_name()),
        )
    })
}
