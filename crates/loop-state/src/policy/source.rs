//! One source of knowledge, and how guarded it is.

use std::fmt;

use loop_schema::NonBlank;

/// A longer id is truncated in findings, since each would repeat it. Such an id is also not
/// recognised as a citation.
pub(super) const LONGEST_ID: usize = 200;

loop_schema::string_enum! {
    /// How guarded a source is. All but `public` are restricted.
    #[non_exhaustive]
    Sensitivity, "sensitivity" {
        /// A record may quote it.
        Public = "public",
        /// For the organisation alone.
        Internal = "internal",
        /// For some within it.
        Confidential = "confidential",
        /// For a named few.
        Restricted = "restricted",
        /// Guarded by law or contract.
        Regulated = "regulated",
    }
}

/// One source of knowledge in a [`Policy`](crate::Policy).
///
/// ```
/// # use loop_state::{Policy, Sensitivity, Source};
/// let roadmap = Source::new("roadmap".parse()?, Sensitivity::Confidential)
///     .term("Project Nightjar")
///     .text("The family plan goes on sale in the first week of March.");
/// assert!(Policy::new([roadmap]).is_ok());
/// # Ok::<(), loop_state::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
#[must_use]
pub struct Source {
    pub(super) id: NonBlank,
    pub(super) sensitivity: Sensitivity,
    pub(super) terms: Vec<String>,
    pub(super) text: String,
}

impl Source {
    /// A source with no content yet. A record may cite its id.
    pub fn new(id: NonBlank, sensitivity: Sensitivity) -> Self {
        Self { id, sensitivity, terms: Vec::new(), text: String::new() }
    }

    /// Adds a word or phrase, which is found whatever its case, spacing and punctuation.
    pub fn term(mut self, term: impl Into<String>) -> Self {
        self.terms.push(term.into());
        self
    }

    /// Sets the source's text. Any eight consecutive words of it are found, whatever their case,
    /// spacing and punctuation.
    pub fn text(self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self }
    }
}

/// Leaves the terms and the text out, since they are restricted.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("id", &self.id).finish_non_exhaustive()
    }
}

pub(super) fn shown(id: &NonBlank) -> String {
    id.as_str().chars().take(LONGEST_ID).collect()
}
