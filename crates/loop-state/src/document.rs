//! A record's text, parsed but not yet checked.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use loop_schema::input::{Limit, record_text};
use loop_schema::wire::is_blank;
use loop_schema::{Code, Error, Result};

use crate::markdown;
use crate::reference::Itself;
use crate::tree::{self, Node};

pub(crate) const OUTER_KEY: &str = "loop_state";

/// The text of a state record that parses, and may still break any rule.
///
/// Give it to a [`Checker`](crate::Checker), or turn it into a [`LoopState`](crate::LoopState).
///
/// ```
/// # use loop_state::{Checker, Code, Document};
/// let record = Document::parse(r#"{"loop_state": {"loop_id": "triage"}}"#)?;
/// assert_eq!(record.loop_id(), Some("triage"));
/// assert!(Checker::new().check(&record).iter().any(|found| found.code == Code::MissingRiskList));
/// # Ok::<(), loop_state::Error>(())
/// ```
#[derive(Clone)]
pub struct Document {
    pub(crate) text: String,
    pub(crate) root: Node,
    pub(crate) file: Option<PathBuf>,
}

impl Document {
    /// Reads YAML, JSON or Markdown, and tells them apart by content. The outer key `loop_state` is
    /// optional, except in Markdown, where it marks the fenced block that holds the record.
    ///
    /// # Errors
    /// [`Code::ParseError`] or [`Code::LimitExceeded`], with the place and none of the text.
    pub fn parse(text: &str) -> Result<Self> {
        Self::from_text(record_text(text)?.into())
    }

    /// Like [`parse`](Self::parse), but without a second copy of a text that may be large.
    pub(crate) fn from_text(text: String) -> Result<Self> {
        Limit::Record.admit(text.len() as u64)?;
        let part = match &*markdown::blocks(&text) {
            [] => 0..text.len(),
            [only] => only.clone(),
            [_, second, ..] => {
                let message = "this is a second `loop_state` block; keep one to a file";
                return Err(Error::new(Code::ParseError, "markdown", message)
                    .at_offset(&text, second.start));
            }
        };
        Ok(Self { root: tree::parse(&text, part)?, text, file: None })
    }

    /// Names the file that holds the record, so that evidence which cites that file does not count.
    /// Give the full path. A reference matches if the path ends with it.
    ///
    /// ```
    /// # use loop_state::{Checker, Code, Document};
    /// let record = Document::parse(r#"{"completed": [{"item": "Done", "evidence": "state/a.json"}]}"#)?;
    /// let findings = Checker::new().check(&record.in_file("/repo/state/a.json"));
    /// assert!(findings.iter().any(|found| found.code == Code::SelfAssessment));
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    #[must_use]
    pub fn in_file(self, path: impl Into<PathBuf>) -> Self {
        Self { file: Some(path.into()), ..self }
    }

    pub(crate) fn itself(&self) -> Itself<'_> {
        Itself { loop_id: self.loop_id().unwrap_or_default().trim(), file: self.file.as_deref() }
    }

    /// The loop that the record is for, if it names one.
    pub fn loop_id(&self) -> Option<&str> {
        self.record().get("loop_id")?.text().filter(|id| !is_blank(id))
    }

    pub(crate) fn record(&self) -> &Node {
        self.root.member(OUTER_KEY).map_or(&self.root, |(_, record)| record)
    }

    /// The top-level key that holds the record, if it is something other than `loop_state`.
    pub(crate) fn stray_outer_key(&self) -> Option<&Node> {
        let is_record = |node: &Node| {
            ["loop_id", "current_goal", OUTER_KEY].iter().any(|name| node.member(name).is_some())
        };
        let members = if is_record(&self.root) { &[] } else { self.root.members() };
        members.iter().find(|(_, value)| is_record(value)).map(|(key, _)| key)
    }

    /// The JSON Pointer of the record.
    pub(crate) fn base(&self) -> &'static str {
        if self.root.member(OUTER_KEY).is_some() { "/loop_state" } else { "" }
    }

    pub(crate) fn list(&self, name: &str) -> &[Node] {
        self.record().get(name).map_or(&[], Node::items)
    }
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
