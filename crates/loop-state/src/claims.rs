//! Text for which the rules require more than being non-blank.

mod owner;

use std::str::FromStr;

use loop_schema::wire::is_blank;
use loop_schema::{Code, Error, Result};
use serde::{Deserialize, Serialize};

use crate::reference::references;

/// Text that is neither blank nor a placeholder such as `TODO`, `TBD`, `n/a`, `none` or `-`.
///
/// ```
/// # use loop_state::Stated;
/// assert!("Rerun the benchmark".parse::<Stated>().is_ok() && "(TBD)".parse::<Stated>().is_err());
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Stated(Box<str>);

/// One or more texts, of which at least one holds a reference.
///
/// `KIND:ID` is a reference if the kind is `commit`, `pr`, `issue`, `run`, `test`, `file`, `url`,
/// `audit` or `ref`, and the id is neither a placeholder nor a verdict such as `passed`. So are a
/// URL, a path, `#12`, a hash, a test's name, and the id of a ticket or record.
///
/// ```
/// # use loop_state::{Code, Evidence};
/// assert!("Fixed in commit 9fceb02.".parse::<Evidence>().is_ok());
/// assert_eq!("10/10, looks fine".parse::<Evidence>().unwrap_err().code(), Code::SelfAssessment);
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "OneOrMany", into = "OneOrMany")]
pub struct Evidence(Vec<String>);

impl Stated {
    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Stated {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if is_placeholder(text) {
            return Err(Error::new(
                Code::BadRequest,
                "text",
                "the text must be neither blank nor a placeholder",
            ));
        }
        Ok(Self(text.into()))
    }
}

loop_schema::string_traits!(Stated);

impl Evidence {
    /// Evidence of several entries.
    ///
    /// ```
    /// # use loop_state::Evidence;
    /// assert_eq!(Evidence::new(["PR #218", "reviewed twice"])?.entries().len(), 2);
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::MissingEvidence`] if all are blank or placeholders, and [`Code::SelfAssessment`] if
    /// none holds a reference.
    pub fn new(entries: impl IntoIterator<Item = impl Into<String>>) -> Result<Self> {
        let entries: Vec<String> = entries.into_iter().map(Into::into).collect();
        if entries.iter().all(|entry| is_placeholder(entry)) {
            return Err(Error::new(Code::MissingEvidence, "evidence", NO_EVIDENCE));
        }
        if entries.iter().all(|entry| references(entry).next().is_none()) {
            return Err(Error::new(Code::SelfAssessment, "evidence", NO_REFERENCE));
        }
        Ok(Self(entries))
    }

    /// The entries, as they were written.
    pub fn entries(&self) -> &[String] {
        &self.0
    }
}

impl FromStr for Evidence {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new([text])
    }
}

pub(crate) const NO_EVIDENCE: &str =
    "the claim has no evidence; cite a reference, or keep the work in progress";
pub(crate) const NO_REFERENCE: &str = "the evidence holds nothing that someone else can look up; write `KIND:ID`, where KIND is commit, pr, issue, run, test, file, url, audit or ref, as in `pr:218`";

/// `-` needs no entry, since bare punctuation is a placeholder anyway.
pub(crate) const PLACEHOLDERS: [&str; 8] =
    ["todo", "tbd", "n/a", "none", "unavailable", "not_needed", "not_required", "pending"];

/// Case and surrounding punctuation are ignored, so `(TBD)`, `None.` and `???` are placeholders.
pub(crate) fn is_placeholder(text: &str) -> bool {
    let core = text.trim_matches(|c: char| !c.is_alphanumeric());
    is_blank(core) || PLACEHOLDERS.iter().any(|placeholder| core.eq_ignore_ascii_case(placeholder))
}

/// Why `owner` cannot own an escalation of this loop, or `None` if it can.
pub(crate) fn owner_fault(owner: &str, loop_id: &str) -> Option<&'static str> {
    if is_placeholder(owner) {
        return Some("the escalation has no `owner`; name a person or a role");
    }
    // AletheIA's own example of an owner.
    if owner.trim().eq_ignore_ascii_case("human-owner") {
        return None;
    }
    owner::fault(owner.trim(), loop_id)
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl TryFrom<OneOrMany> for Evidence {
    type Error = Error;

    fn try_from(written: OneOrMany) -> Result<Self> {
        match written {
            OneOrMany::One(entry) => Self::new([entry]),
            OneOrMany::Many(entries) => Self::new(entries),
        }
    }
}

impl From<Evidence> for OneOrMany {
    fn from(evidence: Evidence) -> Self {
        <[String; 1]>::try_from(evidence.0).map_or_else(Self::Many, |[entry]| Self::One(entry))
    }
}
