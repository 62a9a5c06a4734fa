//! What a record must not hold.

mod file;
mod hit;
mod index;
mod log;
mod plain;
mod secrets;
mod source;
mod words;

use std::fmt;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use loop_schema::{Code, Error, NonBlank, Result};

pub use file::{PolicyFile, Search};
pub(crate) use hit::{Hit, Origin};
use index::Index;
pub use log::LogScanner;
use plain::Plain;
use source::{LONGEST_ID, shown};
pub use source::{Sensitivity, Source};
pub(crate) use words::is_unspaced;

/// The sources whose content a record must not hold. Every policy, the default one too, also
/// recognises secrets: access tokens, private keys, logins, and a random value that is given to a
/// password or a key.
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
    index: Index,
    /// Finds citations of the sources' ids. `None` if no source is restricted.
    ids: Option<AhoCorasick>,
}

impl Policy {
    /// Compiles the sources, so that the time of a scan depends only on the size of the record.
    ///
    /// # Errors
    /// [`Code::InvalidPolicy`] for a term with no letter or digit.
    pub fn new(sources: impl IntoIterator<Item = Source>) -> Result<Self> {
        let invalid = |message: String| Error::new(Code::InvalidPolicy, "terms", message);
        let mut policy = Self::default();
        let restricted =
            sources.into_iter().filter(|source| source.sensitivity != Sensitivity::Public);
        for (source, number) in restricted.zip(0..) {
            if !source.terms.iter().all(|term| policy.index.add_term(term, number)) {
                let id = shown(&source.id);
                return Err(invalid(format!("a term of `{id}` has no letter or digit; remove it")));
            }
            policy.index.add_text(&source.text, number);
            policy.sources.push((source.id, source.sensitivity));
        }
        policy.index.seal();
        if !policy.sources.is_empty() {
            let ids = policy.sources.iter().map(|(id, _)| id.as_str());
            let ids = AhoCorasick::builder()
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .dense_depth(1)
                .match_kind(MatchKind::LeftmostLongest)
                .build(ids.filter(|id| id.len() <= LONGEST_ID));
            policy.ids = Some(ids.map_err(|_| invalid("the policy has too many sources".into()))?);
        }
        Ok(policy)
    }

    /// Reads one file as [`PolicyFile::parse`] does, and compiles it. `load` gets the name of each
    /// text of a restricted source, and returns that text.
    ///
    /// ```
    /// # use loop_state::Policy;
    /// let text = r#"{"sources": [{"id": "memo", "sensitivity": "internal", "text_file": "memo.txt"}]}"#;
    /// let policy = Policy::parse(text, |name| {
    ///     assert_eq!(name, "memo.txt");
    ///     Ok("We plan to close the Leeds office before May.".into())
    /// })?;
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`PolicyFile::parse`].
    pub fn parse(text: &str, mut load: impl FnMut(&str) -> Result<String>) -> Result<Self> {
        Self::merge([PolicyFile::parse(text, |name, _| load(name))?])
    }

    /// Compiles the sources of several files. Content that one file restricts stays restricted,
    /// even if another calls it public.
    ///
    /// ```
    /// # use loop_state::{Document, Policy, PolicyFile};
    /// let file = |id: &str, term: &str| {
    ///     let source = format!(r#"{{"id": "{id}", "sensitivity": "internal", "terms": ["{term}"]}}"#);
    ///     PolicyFile::parse(&format!(r#"{{"sources": [{source}]}}"#), |_, _| unreachable!())
    /// };
    /// let policy = Policy::merge([file("roadmap", "Nightjar")?, file("deals", "Osprey")?])?;
    ///
    /// let record = Document::parse(r#"{"loop_id": "sales", "current_goal": "Close Osprey"}"#)?;
    /// assert!(!record.brief(&policy)?.contains("Osprey"));
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::InvalidPolicy`] if there are more sources than can be compiled.
    pub fn merge(files: impl IntoIterator<Item = PolicyFile>) -> Result<Self> {
        Self::new(files.into_iter().flat_map(|file| file.sources))
    }

    /// Whether the policy restricts anything besides secrets.
    pub fn has_restricted_sources(&self) -> bool {
        !self.sources.is_empty()
    }

    /// All restricted content in a text, sorted by start offset.
    pub(crate) fn hits(&self, text: &str) -> Vec<Hit> {
        let Some(plain) = Plain::of(text) else { return self.hits_as_written(text) };
        let mut hits = self.hits_as_written(&plain.text);
        hits.iter_mut().for_each(|hit| hit.span = plain.original(hit.span.clone()));
        if plain.joins_words {
            hits.extend(self.hits_as_written(&plain::spaced(text)));
            hits.sort_by_key(|hit| (hit.span.start, hit.origin));
            hits.dedup_by_key(|hit| (hit.span.start, hit.origin));
        }
        hits
    }

    fn hits_as_written(&self, text: &str) -> Vec<Hit> {
        let mut hits = Vec::<Hit>::new();
        let mut cited = self.ids.iter().flat_map(|ids| ids.find_iter(text)).peekable();
        self.index.find(text, |span, source| {
            // An id may be cited, even if it is made of a term.
            while cited.next_if(|id| id.end() < span.end).is_some() {}
            if cited.peek().is_none_or(|id| id.start() > span.start) {
                Hit { span, origin: Origin::Source(source) }.add_to(&mut hits, text);
            }
        });
        hits.extend(secrets::find(text));
        hits.sort_unstable_by_key(|hit| (hit.span.start, hit.origin));
        hits
    }

    pub(crate) fn describe(&self, origin: Origin) -> String {
        match origin {
            Origin::Secret(kind) => format!("this looks like {kind}; remove it, and revoke it"),
            Origin::Source(number) => {
                let (id, sensitivity) = &self.sources[number as usize];
                format!(
                    "this is content of the {sensitivity} source `{}`; remove it, and cite the source's id instead",
                    shown(id)
                )
            }
        }
    }
}

/// The place of each piece of restricted content in a text, and what to say about it.
pub fn restricted_in(policy: &Policy, text: &str) -> Vec<(Range<usize>, String)> {
    policy.hits(text).into_iter().map(|hit| (hit.span, policy.describe(hit.origin))).collect()
}

/// Leaves the terms out, since they are restricted.
impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Policy").field("sources", &self.sources).finish_non_exhaustive()
    }
}
