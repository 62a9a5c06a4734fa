//! From a record's text to its typed form, which only a checked record has.

use loop_schema::{Code, Error, Result};

use super::faults::collect;
use super::{Checker, evidence};
use crate::LoopState;
use crate::document::Document;
use crate::tree::Node;

impl Document {
    /// Returns the typed record. Restricted content is not an error here, so that the caller can
    /// remove it.
    ///
    /// ```
    /// # use loop_state::Document;
    /// let record = Document::parse(
    ///     r#"{"loop_id": "triage", "current_goal": "Green CI", "next_action": "Read the log",
    ///         "unresolved_risks": []}"#,
    /// )?;
    /// assert_eq!(record.to_state()?.current_goal.as_str(), "Green CI");
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    ///
    /// # Errors
    /// The first error that a [`Checker`] finds, other than restricted content.
    pub fn to_state(&self) -> Result<LoopState> {
        self.refuse(&Checker::new(), |code| code != Code::RestrictedContent)?;
        // The parser's own words are left out, since they would quote the text.
        serde_json::from_value(self.record().to_json()).map_err(|_| {
            Error::new(Code::InvalidState, "", "the record does not have the contract's shape")
        })
    }

    /// Whether the evidence of a completed item, or of a stop condition, passes the check.
    pub(crate) fn proves(&self, claim: &Node) -> bool {
        evidence::check(claim.get("evidence"), self.itself(), None).is_ok()
    }

    /// Fails with the first error for whose code `matters` returns true.
    pub(crate) fn refuse(&self, checker: &Checker<'_>, matters: fn(Code) -> bool) -> Result<()> {
        collect(|faults| checker.gather(self, faults.only_first(matters))).pop().map_or(
            Ok(()),
            |fault| {
                let found = fault.finding;
                Err(Error::new(found.code, found.path, found.message)
                    .at_offset(&self.text, fault.offset))
            },
        )
    }
}
