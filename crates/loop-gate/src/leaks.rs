//! Restricted content that was committed and then removed, and so is still in the Git history.

use std::collections::HashSet;

use loop_json::Cursor;
use loop_schema::{Code, Finding, Severity};
use loop_state::Policy;
use loop_state::internal::restricted_in;

pub(crate) struct Leaks<'a> {
    policy: &'a Policy,
    /// The restricted texts that need no further warning.
    known: HashSet<String>,
    pub(crate) warnings: Vec<Finding>,
}

impl<'a> Leaks<'a> {
    pub(crate) fn new(policy: &'a Policy) -> Self {
        Self { policy, known: HashSet::new(), warnings: Vec::new() }
    }

    /// Suppresses warnings for the restricted content in this text. Use it for current versions,
    /// and for versions from before the checked range.
    pub(crate) fn ignore(&mut self, text: &str) {
        self.known.extend(
            restricted_in(self.policy, text).into_iter().map(|(span, _)| text[span].into()),
        );
    }

    /// Warns of each restricted text that this version is the first to hold.
    pub(crate) fn scan(&mut self, commit: &str, file: &str, text: &str) {
        let mut cursor = Cursor::new(text);
        for (span, what) in restricted_in(self.policy, text) {
            let (line, _) = cursor.advance(span.start);
            if self.known.insert(text[span].into()) {
                let message = format!(
                    "rule 5: the Git history still holds line {line} of this file at {commit}, and {what}"
                );
                let mut warning = Finding::new(Code::RestrictedContent, "", message);
                warning.severity = Severity::Warning;
                warning.file = restricted_in(self.policy, file).is_empty().then(|| file.into());
                self.warnings.push(warning);
            }
        }
    }
}
