//! The faults of one record, as the rules find them.

use std::fmt;

use loop_schema::check::Fault;
use loop_schema::{Code, Severity};

use crate::document::Document;
use crate::tree::Node;

/// A finding's code, and what it says.
pub(super) type Verdict = Result<(), (Code, String)>;

/// The tree of a large record leaves memory for no more faults than this.
const MOST_FAULTS: usize = 250_000;

#[derive(Default)]
pub(super) struct Faults {
    list: Vec<Fault>,
    /// If given, only the first error in the text with such a code is held.
    matters: Option<fn(Code) -> bool>,
}

impl Faults {
    /// For a caller that fails at the first error that matters.
    pub(super) fn first(matters: fn(Code) -> bool) -> Self {
        Self { list: Vec::new(), matters: Some(matters) }
    }

    pub(super) fn into_list(self) -> Vec<Fault> {
        self.list
    }

    /// The message gets the number of the code's rule.
    pub(super) fn add(
        &mut self,
        code: Code,
        path: impl fmt::Display,
        offset: usize,
        message: impl fmt::Display,
    ) {
        if self.wants(code, offset) {
            let message = code
                .rule()
                .map_or_else(|| message.to_string(), |rule| format!("rule {rule}: {message}"));
            self.push(Fault::new(code, path, offset, message));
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
        if self.wants(code, offset) {
            self.push(fault);
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.list.len() > MOST_FAULTS
    }

    fn wants(&self, code: Code, offset: usize) -> bool {
        let is_first = self.list.first().is_none_or(|first| offset < first.offset);
        self.matters.map_or(!self.is_full(), |matters| is_first && matters(code))
    }

    fn push(&mut self, fault: Fault) {
        if self.matters.is_some() {
            if fault.finding.is_error() {
                self.list = vec![fault];
            }
        } else if self.list.len() < MOST_FAULTS {
            self.list.push(fault);
        } else {
            let message = format!(
                "the check stopped at its limit of {MOST_FAULTS} findings in a state record; mend these first"
            );
            self.list.push(Fault::new(Code::LimitExceeded, "", fault.offset, message));
        }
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
