//! Converting the byte offsets of findings to lines and columns.

use std::fmt;

use loop_json::Cursor;

use crate::{Code, Finding};

/// A checker stops after this many findings, so that a file of junk cannot fill the memory with
/// findings.
pub const MOST_FAULTS: usize = 1_000_000;

/// A finding whose line and column are not yet known.
#[derive(Debug)]
pub struct Fault {
    /// The byte offset of the value at fault.
    pub offset: usize,
    /// The finding, without its line and column.
    pub finding: Finding,
}

impl Fault {
    /// A fault at a pointer and a byte offset.
    pub fn new(
        code: Code,
        path: impl fmt::Display,
        offset: usize,
        message: impl Into<String>,
    ) -> Self {
        Self { offset, finding: Finding::new(code, path.to_string(), message) }
    }
}

/// Puts faults in the order of the text, and gives each its line and column, in one pass.
pub fn locate(text: &str, mut faults: Vec<Fault>) -> Vec<Finding> {
    // Unlike a plain stable sort, this needs no second list of faults.
    faults.sort_by_cached_key(|fault| fault.offset);
    let mut cursor = Cursor::new(text);
    let place = |Fault { offset, mut finding }| {
        let (line, column) = cursor.advance(offset);
        (finding.line, finding.column) = (Some(line), Some(column));
        finding
    };
    faults.into_iter().map(place).collect()
}
