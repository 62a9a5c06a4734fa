//! Reading a policy file, or the manifest of a knowledge pack.

use std::collections::HashMap;

use loop_schema::check::{Fault, locate};
use loop_schema::input::record_text;
use loop_schema::{Code, Error, Finding, NonBlank, Result};

use super::index::has_passage;
use super::source::{Sensitivity, Source, shown};
use super::words::Mark;
use crate::tree::{self, Node, nearest_name};

const FIELDS: [&str; 4] = ["id", "sensitivity", "terms", "text_file"];

/// The sources that one file declares. [`Policy::merge`](crate::Policy::merge) compiles them.
///
/// ```
/// # use loop_state::{Code, PolicyFile, Search};
/// let manifest = r#"{"knowledge_pack":
///     {"id": "pricing", "sensitivity": "confidential", "source_location": "docs/pricing.md"}}"#;
/// let file = PolicyFile::parse(manifest, |name, search| {
///     assert_eq!((name, search), ("docs/pricing.md", Search::Upward));
///     Ok(String::new())
/// })?;
/// assert_eq!(file.findings()[0].code, Code::EmptySource);
/// # Ok::<(), loop_state::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct PolicyFile {
    pub(super) sources: Vec<Source>,
    findings: Vec<Finding>,
}

/// Where to look for the text of a source.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Search {
    /// In the directory of the policy.
    Beside,
    /// In the directory of the manifest, and then in each directory above it.
    Upward,
}

impl PolicyFile {
    /// Reads YAML or JSON that has `sources: [{id, sensitivity, terms, text_file}]`, or
    /// `knowledge_pack: {id, sensitivity, source_location}`. `load` gets the name of each text of a
    /// restricted source, once, and returns that text. It never gets a manifest's URL, registry
    /// reference or `source-link.md` stub.
    ///
    /// # Errors
    /// [`Code::ParseError`], [`Code::LimitExceeded`] or [`Code::InvalidPolicy`], with the place and
    /// none of the terms; and whatever `load` fails with.
    pub fn parse(text: &str, mut load: impl FnMut(&str, Search) -> Result<String>) -> Result<Self> {
        let text = record_text(text)?;
        let root = tree::parse(text, 0..text.len())?;
        let mut reader =
            Reader { text, load: &mut load, loaded: HashMap::new(), faults: Vec::new() };
        let pack = root.get("knowledge_pack");
        let listed = match root.get("sources") {
            Some(sources) if sources.is_list() => sources.items(),
            None if pack.is_some() => &[],
            _ => {
                let message =
                    "a policy needs a list named `sources`, or a mapping named `knowledge_pack`";
                return Err(reader.invalid("sources", root.place_of("sources"), message));
            }
        };
        let mut sources = Vec::new();
        for (index, node) in listed.iter().enumerate() {
            reader.refuse_misspellings(node, &FIELDS[1..])?;
            reader.refuse_unread(node)?;
            sources.push(reader.source(node, &format!("/sources/{index}"), Search::Beside)?);
        }
        if let Some(node) = pack {
            reader.refuse_misspellings(node, &["source_location"])?;
            sources.push(reader.source(node, "/knowledge_pack", Search::Upward)?);
        }
        Ok(Self { sources, findings: locate(text, reader.faults) })
    }

    /// A warning, [`Code::EmptySource`], for each restricted source that guards nothing.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}

struct Reader<'a> {
    text: &'a str,
    load: &'a mut dyn FnMut(&str, Search) -> Result<String>,
    /// For each file that was loaded, whether it is long enough to hold a passage.
    loaded: HashMap<NonBlank, bool>,
    faults: Vec<Fault>,
}

impl Reader<'_> {
    fn source(&mut self, node: &Node, pointer: &str, search: Search) -> Result<Source> {
        let mut source = Source::new(self.field(node, "id")?, self.field(node, "sensitivity")?);
        source.terms = self.terms(node)?;
        let field = match search {
            Search::Beside => "text_file",
            Search::Upward => "source_location",
        };
        let name: Option<NonBlank> =
            node.get(field).map(|_| self.field(node, field)).transpose()?;
        if source.sensitivity == Sensitivity::Public {
            return Ok(source);
        }
        let mut guards = !source.terms.is_empty();
        if let Some(name) =
            name.filter(|name| search == Search::Beside || is_local_text(name.as_str()))
        {
            // A passage is attributed to the first source that has it, so one copy is enough.
            if !self.loaded.contains_key(&name) {
                source.text = (self.load)(name.as_str(), search)?;
                self.loaded.insert(name.clone(), has_passage(&source.text));
            }
            guards |= self.loaded[&name];
        }
        if !guards {
            let message = format!(
                "the source `{}` guards nothing; give it `terms`, or in `{field}` a local file of eight words or more",
                shown(&source.id)
            );
            self.faults.push(Fault::new(Code::EmptySource, pointer, node.span().start, message));
        }
        Ok(source)
    }

    fn terms(&self, source: &Node) -> Result<Vec<String>> {
        let Some(terms) = source.get("terms") else { return Ok(Vec::new()) };
        if !terms.is_list() {
            let message = "`terms` must be a list; put [ and ] around it";
            return Err(self.invalid("terms", terms.span().start, message));
        }
        let term = |term: &Node| {
            let text = term.text().filter(|text| Mark::after(text).length > 0);
            let message =
                "a term must be text with a letter or a digit; put quotes around a number";
            text.map(String::from).ok_or_else(|| self.invalid("terms", term.span().start, message))
        };
        terms.items().iter().map(term).collect()
    }

    /// Refuses a key that looks like a misspelling of one of `fields`, since its content would
    /// silently go unprotected. Other unknown keys are allowed.
    fn refuse_misspellings(&self, source: &Node, fields: &[&str]) -> Result<()> {
        for (key, _) in source.members() {
            let name = key.spelling().unwrap_or_default();
            if let Some((0..=2, meant)) = nearest_name(name, fields.iter().copied())
                && meant != name
            {
                let message = format!("a source has no such field; write `{meant}`");
                return Err(self.invalid(meant, key.span().start, &message));
            }
        }
        Ok(())
    }

    /// Refuses a source whose content can only be in a field that we do not know.
    fn refuse_unread(&self, source: &Node) -> Result<()> {
        let is_empty = source.member("terms").or(source.member("text_file")).is_none();
        let is_public = source.get("sensitivity").and_then(Node::text) == Some("public");
        let mut keys = source.members().iter().map(|(key, _)| key);
        match keys.find(|key| key.text().is_none_or(|name| !FIELDS.contains(&name))) {
            Some(key) if is_empty && !is_public => {
                let message = "this field is not read, so the source guards nothing; give it `terms` or a `text_file`";
                Err(self.invalid("terms", key.span().start, message))
            }
            _ => Ok(()),
        }
    }

    fn field<T: std::str::FromStr<Err = Error>>(&self, node: &Node, name: &str) -> Result<T> {
        let invalid = |message: &str| {
            self.invalid(name, node.place_of(name), &format!("a source's `{name}`: {message}"))
        };
        let text = node
            .get(name)
            .and_then(Node::text)
            .ok_or_else(|| invalid("it is missing, or is not text"))?;
        text.parse().map_err(|error: Error| invalid(error.message()))
    }

    fn invalid(&self, detail: &str, offset: usize, message: &str) -> Error {
        Error::new(Code::InvalidPolicy, detail, message).at_offset(self.text, offset)
    }
}

/// Whether a manifest's `source_location` is a file with the source's own text. It may also be a
/// URL, a registry reference such as `registry:pricing`, or a stub that only links to the text.
fn is_local_text(location: &str) -> bool {
    // One letter before the colon is a Windows drive.
    let has_scheme = location
        .split_once(':')
        .is_some_and(|(scheme, _)| scheme.len() > 1 && !scheme.contains(['/', '\\']));
    !has_scheme && location.rsplit(['/', '\\']).next() != Some("source-link.md")
}
