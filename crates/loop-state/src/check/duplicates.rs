//! One record for each loop.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt;

use loop_schema::check::{Faults, locate};
use loop_schema::{Code, Finding};

use super::faults::{add_at_field, collect};
use crate::Document;

/// Detects two records for the same loop, so that no run can start from the wrong one.
///
/// ```
/// # use loop_state::{Code, Document, Duplicates};
/// let record = Document::parse(r#"{"loop_id": "triage"}"#)?;
/// let mut duplicates = Duplicates::default();
/// assert_eq!(duplicates.check("a.json", &record), None);
/// assert_eq!(duplicates.check("b.json", &record).unwrap().code, Code::DuplicateState);
/// # Ok::<(), loop_state::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Duplicates {
    /// For each loop, the file of its first record.
    files: HashMap<String, String>,
}

impl Duplicates {
    /// Notes a record, and gives [`Code::DuplicateState`] if an earlier one had its `loop_id`.
    pub fn check(&mut self, file: &str, record: &Document) -> Option<Finding> {
        match self.files.entry(record.loop_id()?.trim().into()) {
            Entry::Vacant(free) => {
                free.insert(file.into());
                None
            }
            Entry::Occupied(first) => {
                let message = format_args!(
                    "{} has the same `loop_id`; merge the two records, or correct the id",
                    first.get()
                );
                let add = |mut faults: Faults<'_>| {
                    add_at_field(&mut faults, Code::DuplicateState, record, "loop_id", message)
                };
                locate(&record.text, collect(add)).pop()
            }
        }
    }
}

/// Leaves the ids out, since they may be restricted.
impl fmt::Debug for Duplicates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Duplicates").field("loops", &self.files.len()).finish()
    }
}
