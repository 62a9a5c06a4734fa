//! A record's text, parsed but not yet judged.

use std::fmt;
use std::str::FromStr;

use loop_schema::internal::{is_blank, record_text};
use loop_schema::{Code, Error, Result};

use crate::check::FIELDS;
use crate::tree::{self, Node};
use crate::{Checker, LoopState, markdown};

pub(crate) const OUTER_KEY: &str = "loop_state";

/// The text of a state record that parses, and may still break any rule.
///
/// Give it to a [`Checker`], or turn it into a [`LoopState`].
#[derive(Clone)]
pub struct Document {
    pub(crate) text: String,
    pub(crate) root: Node,
}

impl Document {
    /// Reads YAML, JSON or Markdown, and tells them apart by content. The outer key `loop_state` is
    /// optional, except in Markdown, where it marks the fenced block that holds the record.
    ///
    /// # Errors
    /// [`Code::ParseError`] or [`Code::LimitExceeded`], with the place and none of the text.
    pub fn parse(text: &str) -> Result<Self> {
        let text = record_text(text)?;
        let part = match &*markdown::blocks(text) {
            [] => 0..text.len(),
            [only] => only.clone(),
            [_, second, ..] => {
                let message = "this is a second `loop_state` block; keep one to a file";
                return Err(
                    Error::new(Code::ParseError, "markdown", message).at_offset(text, second.start)
                );
            }
        };
        Ok(Self { root: tree::parse(text, part)?, text: text.into() })
    }

    /// The loop that the record is for, if it names one.
    pub fn loop_id(&self) -> Option<&str> {
        self.record().get("loop_id")?.text().filter(|id| !is_blank(id))
    }

    /// The typed record. Restricted content does not stand in the way, so that it can be removed.
    ///
    /// # Errors
    /// The first other error that a [`Checker`] finds.
    pub fn to_state(&self) -> Result<LoopState> {
        self.refuse(&Checker::new(), |code| code != Code::RestrictedContent)?;
        // The parser's own words are left out, since they would quote the text.
        serde_json::from_value(self.record().to_json()).map_err(|_| {
            Error::new(Code::InvalidState, "", "the record does not have the contract's shape")
        })
    }

    /// Whether the top level has one of these keys.
    #[doc(hidden)]
    pub fn has_key(&self, wanted: impl Fn(&str) -> bool) -> bool {
        self.root.members().iter().filter_map(|(key, _)| key.text()).any(wanted)
    }

    /// Fails with the first error whose code is one of those that matter.
    pub(crate) fn refuse(
        &self,
        checker: &Checker<'_>,
        matters: impl Fn(Code) -> bool,
    ) -> Result<()> {
        let faults = checker.faults(self).into_iter();
        let errors = faults.filter(|fault| fault.finding.is_error() && matters(fault.finding.code));
        errors.min_by_key(|fault| fault.offset).map_or(Ok(()), |fault| {
            let found = fault.finding;
            Err(Error::new(found.code, found.path, found.message)
                .at_offset(&self.text, fault.offset))
        })
    }

    pub(crate) fn record(&self) -> &Node {
        self.root.member(OUTER_KEY).map_or(&self.root, |(_, record)| record)
    }

    /// The JSON Pointer of the record.
    pub(crate) fn base(&self) -> &'static str {
        if self.root.member(OUTER_KEY).is_some() { "/loop_state" } else { "" }
    }

    pub(crate) fn list(&self, name: &str) -> &[Node] {
        self.record().get(name).map_or(&[], Node::items)
    }
}

/// Whether a top-level key marks a text as a state record, and not as a loop.
pub fn is_record_key(key: &str) -> bool {
    key == OUTER_KEY || (key != "loop_id" && FIELDS.iter().any(|(name, _)| *name == key))
}

impl FromStr for Document {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text)
    }
}

/// Leaves the text out, since it may be restricted.
impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document").field("bytes", &self.text.len()).finish_non_exhaustive()
    }
}
