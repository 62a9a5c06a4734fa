//! The checker.

mod evidence;
mod faults;
mod fields;
mod previous;
mod restricted;
mod typed;

use std::fmt;

use loop_schema::internal::{Fault, locate};
use loop_schema::{Code, Finding, Report, Severity};

use crate::{Document, Policy};
use faults::Faults;
pub use fields::is_record_key;
pub(crate) use previous::fold;
pub(crate) use restricted::Scan;

/// Checks records against the five rules, and against whatever else it is given.
///
/// ```
/// # use loop_state::{AuditIndex, Checker, Code, Document};
/// let record = Document::parse(
///     r#"{"loop_id": "triage", "current_goal": "Green CI", "next_action": "Read the log",
///         "completed": [{"item": "Sort failures", "evidence": "audit:exec-0413"}],
///         "unresolved_risks": [{"risk": "Flaky test", "mitigation": "none yet"}]}"#,
/// )?;
/// assert_eq!(Checker::new().check(&record), []);
///
/// let index = AuditIndex::parse("exec-0412\n")?;
/// let findings = Checker::new().audit(&|reference| index.contains(reference)).check(&record);
/// assert_eq!(findings[0].code, Code::UnresolvedEvidence);
/// assert_eq!((findings[0].path.as_str(), findings[0].line), ("/completed/0/evidence", Some(2)));
/// # Ok::<(), loop_state::Error>(())
/// ```
#[derive(Clone, Copy, Default)]
#[must_use]
pub struct Checker<'a> {
    previous: Option<&'a Document>,
    policy: Option<&'a Policy>,
    audit: Option<&'a dyn Fn(&str) -> bool>,
}

impl<'a> Checker<'a> {
    /// A checker of the five rules, which knows the built-in kinds of secret.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also compares with the record before, so that escalations, work and risks cannot vanish.
    /// That record's own faults are not reported.
    pub fn previous(self, previous: &'a Document) -> Self {
        Self { previous: Some(previous), ..self }
    }

    /// Also looks for the content of the policy's sources.
    pub fn policy(self, policy: &'a Policy) -> Self {
        Self { policy: Some(policy), ..self }
    }

    /// Also demands that `lookup` knows a reference of each claim. It is asked for `audit:exec-0412`
    /// and then for `exec-0412`.
    pub fn audit(self, lookup: &'a dyn Fn(&str) -> bool) -> Self {
        Self { audit: Some(lookup), ..self }
    }

    /// Every finding, in the order of the text. None repeats a value of either record.
    pub fn check(&self, record: &Document) -> Vec<Finding> {
        locate(&record.text, self.faults(record))
    }

    /// Rule 1: whether a loop may run. One that recurs needs a record without errors.
    pub fn admit(&self, recurs: bool, record: Option<&Document>) -> Report {
        let findings = match record {
            _ if !recurs => Vec::new(),
            Some(record) => self.check(record),
            None => vec![Finding::new(
                Code::MissingState,
                "",
                "rule 1: the loop recurs, and has no state record; write one",
            )],
        };
        Report::new(findings, Severity::Error)
    }

    pub(crate) fn faults(&self, record: &Document) -> Vec<Fault> {
        let built_in = Policy::default();
        let policy = self.policy.unwrap_or(&built_in);
        let scan = Scan::new(&record.text, policy);
        let mut faults = Faults::default();
        fields::check(record, &scan, self.audit, &mut faults);
        scan.report(&record.root, &mut faults);
        if let Some(previous) = self.previous {
            previous::compare(record, previous, policy, &mut faults);
        }
        faults.0
    }
}

impl fmt::Debug for Checker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut checker = f.debug_struct("Checker");
        checker
            .field("previous", &self.previous)
            .field("policy", &self.policy)
            .finish_non_exhaustive()
    }
}
