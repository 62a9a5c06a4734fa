//! Reading a policy file.

use loop_schema::internal::record_text;
use loop_schema::{Code, Error, Result};

use super::words::Words;
use super::{Policy, Sensitivity, Source};
use crate::tree::{self, Node, nearest_name};

const FIELDS: [&str; 4] = ["id", "sensitivity", "terms", "text_file"];

impl Policy {
    /// Reads `sources: [{id, sensitivity, terms, text_file}]` from YAML or JSON. `load` gets each
    /// `text_file` of a restricted source, and returns its text.
    ///
    /// # Errors
    /// [`Code::ParseError`], [`Code::LimitExceeded`] or [`Code::InvalidPolicy`], with the place and
    /// none of the terms; and whatever `load` fails with.
    pub fn parse(text: &str, mut load: impl FnMut(&str) -> Result<String>) -> Result<Self> {
        let text = record_text(text)?;
        let root = tree::parse(text, 0..text.len())?;
        let file = File(text);
        let Some(sources) = root.get("sources").filter(|sources| sources.is_list()) else {
            return Err(file.invalid(
                "sources",
                root.place_of("sources"),
                "a policy needs a list named `sources`",
            ));
        };
        let sources = sources.items().iter().map(|source| file.source(source, &mut load));
        Self::new(sources.collect::<Result<Vec<_>>>()?)
    }
}

struct File<'a>(&'a str);

impl File<'_> {
    fn source(&self, node: &Node, load: &mut impl FnMut(&str) -> Result<String>) -> Result<Source> {
        // Other fields are the owner's business, but a misspelt one would quietly guard nothing.
        for (key, _) in node.members() {
            let name = key.spelling().unwrap_or_default();
            if let Some((0..=2, meant)) =
                nearest_name(name, FIELDS[1..].iter().copied()).filter(|(_, meant)| *meant != name)
            {
                return Err(self.invalid(
                    meant,
                    key.span.start,
                    &format!("a source has no such field; write `{meant}`"),
                ));
            }
        }
        let is_unknown = |key: &&Node| key.text().is_none_or(|name| !FIELDS.contains(&name));
        let unknown = node.members().iter().map(|(key, _)| key).find(is_unknown);
        let is_empty = node.member("terms").or(node.member("text_file")).is_none();
        if let Some(key) = unknown
            .filter(|_| is_empty && node.get("sensitivity").and_then(Node::text) != Some("public"))
        {
            let message = "this field is not read, so the source guards nothing; give it `terms` or a `text_file`";
            return Err(self.invalid("terms", key.span.start, message));
        }
        let mut source = Source::new(self.field(node, "id")?, self.field(node, "sensitivity")?);
        if let Some(terms) = node.get("terms").filter(|terms| !terms.is_list()) {
            return Err(self.invalid(
                "terms",
                terms.span.start,
                "`terms` must be a list; put [ and ] around it",
            ));
        }
        for term in node.get("terms").map_or(&[][..], Node::items) {
            let text = term.text().filter(|text| !Words::of(text).letters().is_empty());
            let message =
                "a term must be text with a letter or a digit; put quotes around a number";
            source =
                source.term(text.ok_or_else(|| self.invalid("terms", term.span.start, message))?);
        }
        if node.get("text_file").is_some() {
            let name: loop_schema::NonBlank = self.field(node, "text_file")?;
            if source.sensitivity != Sensitivity::Public {
                source = source.text(load(name.as_str())?);
            }
        }
        Ok(source)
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
        Error::new(Code::InvalidPolicy, detail, message).at_offset(self.0, offset)
    }
}
