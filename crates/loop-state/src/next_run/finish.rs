//! Ending a run: its text is written, read back and checked.

use std::cell::LazyCell;
use std::collections::HashMap;

use loop_schema::check::{Fault, locate};
use loop_schema::{Code, Error, Finding, NonBlank, Result};

use super::draft::Draft;
use super::{NextRun, patch};
use crate::{Checker, Document, Evidence, LoopState, Stated};

impl NextRun<'_> {
    /// Ends the run with what the next one should do first.
    ///
    /// # Errors
    /// The first step that failed, or an error in the finished record. For example, the run is
    /// earlier than the last, an owner names nobody, the evidence cites only the loop itself, or
    /// the record holds a secret.
    pub fn finish(self, next_action: Stated) -> Result<LoopState> {
        self.next_action(next_action).typed()
    }

    /// Ends the run, and the loop, because a stop condition is met.
    ///
    /// # Errors
    /// Those of [`finish`](Self::finish).
    pub fn stop(self, condition: NonBlank, evidence: Evidence) -> Result<LoopState> {
        self.meet(condition, evidence).typed()
    }

    /// Ends an edit. The new text differs from the last only where a value does: comments, order,
    /// style, line ends and the Markdown around a block all stay.
    ///
    /// ```
    /// # use loop_state::{Code, Document, Policy};
    /// let last = Document::parse(r#"{"loop_id": "deps", "budget": 1.50, "escalated": []}"#)?;
    /// let policy = Policy::default();
    /// let escalate = |owner: &str| {
    ///     last.next_run("2026-12-14".parse()?, &policy)
    ///         .escalate("Key expired".parse()?, "No access".parse()?, owner.parse()?)
    ///         .write()
    /// };
    /// assert!(escalate("Ana")?.as_str().starts_with(
    ///     r#"{"loop_id": "deps", "last_run": "2026-12-14", "budget": 1.50, "escalated": [{"item": "#
    /// ));
    /// assert_eq!(escalate("nobody").unwrap_err().code(), Code::MissingOwner);
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    ///
    /// # Errors
    /// The first step that failed, or the first error that the last record did not have.
    pub fn write(self) -> Result<Document> {
        let draft = self.draft?;
        let refusal =
            |Fault { finding, .. }| Err(Error::new(finding.code, finding.path, finding.message));
        // A record with too many faults is refused before a second copy of it takes up memory.
        let is_limit = |fault: &Fault| fault.finding.code == Code::LimitExceeded;
        if let Some(limit) = draft.checker().faults(&draft.last).pop().filter(is_limit) {
            return refusal(limit);
        }
        let next = draft.written()?;
        let added = new_faults(draft.checker(), &draft.last, &next, |_, _| String::new());
        added.into_iter().next().map_or(Ok(next), refusal)
    }

    fn typed(self) -> Result<LoopState> {
        let draft = self.draft?;
        let next = draft.written()?;
        let verdict = next.refuse(&draft.checker().previous(&draft.last), |_| true);
        verdict.and_then(|()| next.to_state()).map_err(without_place)
    }
}

impl Document {
    /// The text that was parsed, without a byte-order mark.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl Draft<'_> {
    fn checker(&self) -> Checker<'_> {
        self.now.into_iter().fold(Checker::new().policy(&self.policy), Checker::now)
    }

    /// Patches the text, and parses the result to verify it, since YAML has layouts that the patch
    /// does not handle.
    pub(super) fn written(&self) -> Result<Document> {
        let root = self.root();
        let mut next = Document::from_text(patch::apply(&self.last, &root)?);
        if next.as_ref().is_ok_and(|next| !next.root.has_same_value(&root)) {
            let text = next.map(|next| patch::restore_blank_lines(&next, &root))?;
            next = Document::from_text(text);
        }
        match next {
            Ok(next) if next.root.has_same_value(&root) => {
                Ok(Document { file: self.last.file.clone(), ..next })
            }
            Err(error) if error.code() == Code::LimitExceeded => Err(without_place(error)),
            _ => {
                let message = "this layout cannot be edited without changing other values; write the entry with plain `key: value` lines, or edit it by hand";
                Err(Error::new(Code::InvalidState, "layout", message))
            }
        }
    }
}

/// Removes an error's line and column, which refer to a text that the caller has never seen.
pub(crate) fn without_place(error: Error) -> Error {
    Error::new(error.code(), error.detail(), error.message())
}

/// The errors of `next` that `last` did not have. They include the entries that `next` dropped.
///
/// An old error excuses only the same error about the same text. Otherwise one piece of bad
/// evidence, or one secret, could be replaced by another.
pub fn new_errors(checker: Checker<'_>, last: &Document, next: &Document) -> Vec<Finding> {
    let values = [last, next].map(|record| LazyCell::new(|| record.root.to_json()));
    let subject = |record: &Document, fault: &Fault| {
        let values = &values[usize::from(std::ptr::eq(record, next))];
        match values.pointer(&fault.finding.path).and_then(|value| value.as_str()) {
            Some(text) => text.into(),
            // Restricted text in a comment or a key belongs to no value.
            None if fault.finding.code == Code::RestrictedContent => {
                let rest = record.text.get(fault.offset..).unwrap_or_default();
                rest.lines().next().unwrap_or_default().into()
            }
            None => String::new(),
        }
    };
    locate(&next.text, new_faults(checker, last, next, subject))
}

/// `subject` returns the text that an error is about. Errors with different subjects are different.
fn new_faults(
    checker: Checker<'_>,
    last: &Document,
    next: &Document,
    subject: impl Fn(&Document, &Fault) -> String,
) -> Vec<Fault> {
    let mut had = HashMap::<_, usize>::new();
    for fault in checker.faults(last) {
        // A check that hit a limit cannot tell what an edit adds, so that error is never excused.
        if fault.finding.is_error() && fault.finding.code != Code::LimitExceeded {
            *had.entry((kind(&fault.finding), subject(last, &fault))).or_default() += 1;
        }
    }
    let mut faults = checker.previous(last).faults(next);
    faults.retain(|fault| fault.finding.is_error());
    faults.retain(|fault| match had.get_mut(&(kind(&fault.finding), subject(next, fault))) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    });
    faults
}

/// Identifies an error without its list indexes, which shift when entries are added or removed.
fn kind(found: &Finding) -> (Code, String, String) {
    (found.code, found.path.replace(|c: char| c.is_ascii_digit(), ""), found.message.clone())
}
