//! An index of the references that audit records hold.

mod read;

use std::collections::HashMap;
use std::fmt;

use loop_schema::Result;
use loop_schema::input::{Syntax, without_bom};

/// The key under which AletheIA keeps an audit record.
pub const AUDIT_KEY: &str = "execution_audit_extension";

/// A set of references, for [`Checker::audit_index`](crate::Checker::audit_index).
///
/// ```
/// # use loop_state::AuditIndex;
/// let mut index = AuditIndex::parse(r#"{"runs": [{"id": "exec-0412"}]}"#)?;
/// index.merge(AuditIndex::parse(
///     r#"{"execution_audit_extension": {"execution_id": "exec-0413", "gate": {"gate_result": "denied"}}}"#,
/// )?);
/// assert!(index.contains("exec-0412") && !index.contains("runs"));
/// assert!(!index.contains("exec-0413"));
/// # Ok::<(), loop_state::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct AuditIndex(HashMap<Box<str>, Standing>);

/// How a reference appears in an index. If it appears in several ways, the later variant wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    /// A record whose gate failed lists it.
    FailedReference,
    /// It is the value of some field.
    Value,
    /// It is listed, or is the value of a field for ids.
    Id,
    /// It is the id of a record whose gate failed, even if other records also mention it.
    FailedExecution,
    /// It is the id of a record whose gate did not fail.
    Execution,
}

impl Standing {
    pub(crate) fn has_failed(self) -> bool {
        match self {
            Self::FailedReference | Self::FailedExecution => true,
            Self::Value | Self::Id | Self::Execution => false,
        }
    }
}

impl AuditIndex {
    /// Reads an index. In plain text, each line is a reference. In JSON, JSON Lines or YAML, each
    /// string value is one.
    ///
    /// From an AletheIA record, under `execution_audit_extension`, only `execution_id`,
    /// `evidence_refs` and `governance_record_refs` are read.
    ///
    /// A reference does not count as evidence if it comes from a record whose gate did not pass, or
    /// from an action that was denied or did not succeed.
    ///
    /// # Errors
    /// [`Code::ParseError`](crate::Code::ParseError) if the text starts like JSON or YAML but does
    /// not parse, is binary, or holds a malformed audit record.
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_file("", text)
    }

    /// Like [`parse`](Self::parse), but if `name` ends in `.json`, `.jsonl`, `.yaml` or `.yml`, the
    /// text must have that syntax. This keeps a damaged file from being read as a plain list.
    ///
    /// ```
    /// # use loop_state::AuditIndex;
    /// assert!(AuditIndex::parse_file("runs.txt", "Not found")?.contains("Not found"));
    /// assert!(AuditIndex::parse_file("runs.json", "Not found").is_err());
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of `parse`.
    pub fn parse_file(name: &str, text: &str) -> Result<Self> {
        let mut index = Self::default();
        index.read(Syntax::of_name(name), without_bom(text)).map(|()| index)
    }

    /// Adds the references of another index.
    pub fn merge(&mut self, other: Self) {
        if self.0.is_empty() {
            *self = other;
        } else {
            other.0.iter().for_each(|(reference, standing)| self.insert(reference, *standing));
        }
    }

    /// Whether the index holds exactly this reference, and not only through a gate that failed.
    pub fn contains(&self, reference: &str) -> bool {
        self.standing(reference).is_some_and(|standing| !standing.has_failed())
    }

    pub(crate) fn standing(&self, reference: &str) -> Option<Standing> {
        self.0.get(reference).copied()
    }

    fn insert(&mut self, reference: &str, standing: Standing) {
        let reference = reference.trim();
        if let Some(known) = self.0.get_mut(reference) {
            *known = standing.max(*known);
        } else if !reference.is_empty() {
            self.0.insert(reference.into(), standing);
        }
    }
}

/// Leaves the references out, since their order would be a hash map's.
impl fmt::Debug for AuditIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AuditIndex").field("references", &self.0.len()).finish()
    }
}
