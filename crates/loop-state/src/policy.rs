//! What a record must not hold.

mod file;
mod secrets;
mod words;

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use loop_schema::{Code, Error, NonBlank, Result};

use words::Words;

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

/// One source of knowledge in a [`Policy`].
#[derive(Clone, PartialEq, Eq)]
#[must_use]
pub struct Source {
    id: NonBlank,
    sensitivity: Sensitivity,
    terms: Vec<String>,
    text: String,
}

/// The sources whose content a record must not hold. Every policy, the default one too, also
/// recognises secrets: access tokens, private keys, and a URL that has a password.
///
/// ```
/// # use loop_state::{Checker, Code, Document, Policy, Sensitivity, Source};
/// let source = Source::new("roadmap".parse()?, Sensitivity::Confidential).term("Project Nightjar");
/// let policy = Policy::new([source])?;
///
/// let record = Document::parse(r#"{"current_goal": "Ship project-nightjar"}"#)?;
/// let findings = Checker::new().policy(&policy).check(&record);
/// let found = findings.iter().find(|found| found.code == Code::RestrictedContent).unwrap();
/// assert!(found.message.contains("roadmap") && !found.message.contains("nightjar"));
/// # Ok::<(), loop_state::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Policy {
    sources: Vec<(NonBlank, Sensitivity)>,
    /// The finders of the terms and of the ids, unless no source is restricted.
    finders: Option<(AhoCorasick, AhoCorasick)>,
    /// For each term, its source.
    term_sources: Vec<usize>,
    /// For the hash of each eight words in a row, the first source that has them.
    passages: HashMap<u64, usize>,
}

/// Restricted content at these bytes of a text.
pub(crate) struct Hit {
    pub(crate) span: Range<usize>,
    pub(crate) origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    Secret(&'static str),
    Source(usize),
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

    /// Sets the source's text, of which any eight words in a row are found in the same way.
    pub fn text(self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self }
    }
}

impl Policy {
    /// Compiles the sources, so that a scan takes time in proportion to the record alone.
    ///
    /// # Errors
    /// [`Code::InvalidPolicy`] for a term with no letter or digit.
    pub fn new(sources: impl IntoIterator<Item = Source>) -> Result<Self> {
        let invalid = |message: String| Error::new(Code::InvalidPolicy, "terms", message);
        let (mut policy, mut terms) = (Self::default(), Vec::new());
        for source in sources.into_iter().filter(|source| source.sensitivity != Sensitivity::Public)
        {
            let number = policy.sources.len();
            for term in &source.terms {
                terms.push(Words::of(term).into_letters());
                policy.term_sources.push(number);
                if terms.last().is_some_and(String::is_empty) {
                    return Err(invalid(format!(
                        "a term of `{}` has no letter or digit; remove it",
                        source.id
                    )));
                }
            }
            for hash in Words::of(&source.text).passages() {
                policy.passages.entry(hash).or_insert(number);
            }
            policy.sources.push((source.id, source.sensitivity));
        }
        if !policy.sources.is_empty() {
            let ids = policy.sources.iter().map(|(id, _)| id.as_str());
            let ids = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(ids);
            let finders = AhoCorasick::new(terms).and_then(|terms| Ok((terms, ids?)));
            policy.finders =
                Some(finders.map_err(|_| invalid("the policy has too many terms".into()))?);
        }
        Ok(policy)
    }

    /// All restricted content of a text, by start.
    pub(crate) fn hits(&self, text: &str) -> Vec<Hit> {
        let mut hits: Vec<_> = secrets::find(text).collect();
        if let Some((terms, ids)) = &self.finders {
            let words = Words::of(text);
            let terms = terms.find_overlapping_iter(words.letters());
            let terms = terms.filter_map(|found| {
                Some((words.whole(found.range())?, self.term_sources[found.pattern()]))
            });
            let mut found: Vec<_> = terms.collect();
            if !self.passages.is_empty() {
                words.each_run(|hash, span| {
                    found.extend(self.passages.get(&hash).map(|&source| (span, source)))
                });
            }
            // An id may be cited, even if it is made of a term.
            let cited: Vec<_> = if found.is_empty() {
                Vec::new()
            } else {
                ids.find_iter(text).map(|id| id.range()).collect()
            };
            found.retain(|(span, _)| {
                cited[..cited.partition_point(|id| id.start <= span.start)]
                    .last()
                    .is_none_or(|id| id.end < span.end)
            });
            hits.extend(
                found
                    .into_iter()
                    .map(|(span, source)| Hit { span, origin: Origin::Source(source) }),
            );
        }
        hits.sort_by_key(|hit| hit.span.start);
        hits
    }

    pub(crate) fn describe(&self, origin: Origin) -> String {
        match origin {
            Origin::Secret(kind) => format!("this looks like {kind}; remove it, and revoke it"),
            Origin::Source(number) => {
                let (id, sensitivity) = &self.sources[number];
                format!(
                    "this is content of the {sensitivity} source `{id}`; remove it, and cite the source's id instead"
                )
            }
        }
    }
}

/// Leaves the terms and the text out, since they are restricted.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("id", &self.id).finish_non_exhaustive()
    }
}

/// Leaves the terms out, since they are restricted.
impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Policy").field("sources", &self.sources).finish_non_exhaustive()
    }
}
