//! A YAML or JSON value in which every node knows its place.

mod json;
#[cfg(feature = "yaml")]
mod yaml;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use loop_schema::{Code, Error, Result};

#[derive(Debug, Clone)]
pub(crate) struct Node {
    /// Bytes of the whole text. An alias has the place of its anchor.
    pub(crate) span: Range<usize>,
    pub(crate) value: Value,
}

/// Parts are shared, so that an alias costs no copy.
#[derive(Debug, Clone)]
pub(crate) enum Value {
    Null,
    Text(Arc<str>),
    /// A number or a boolean, as it is spelt.
    Literal(Arc<str>),
    List(Arc<[Node]>),
    Map(Arc<[(Node, Node)]>),
}

/// Parses a part of a text. What opens as JSON does is held to JSON's rules.
pub(crate) fn parse(text: &str, part: Range<usize>) -> Result<Node> {
    let opening = text[part.clone()].trim_start().strip_prefix('{').map(str::trim_start);
    if part.len() == text.len()
        && opening.is_some_and(|rest| rest.starts_with(['"', '}', '/', '\'', '“']))
    {
        return json::parse(text);
    }
    #[cfg(feature = "yaml")]
    return yaml::parse(text, part);
    #[cfg(not(feature = "yaml"))]
    Err(Error::new(
        Code::ParseError,
        "yaml",
        "this build reads only JSON; turn on the `yaml` feature",
    ))
}

impl Node {
    /// Refuses a repeated key, since a reader would see only one of its values.
    fn map(span: Range<usize>, members: Vec<(Self, Self)>, text: &str) -> Result<Self> {
        let mut seen = HashSet::new();
        if let Some((key, _)) =
            members.iter().find(|(key, _)| key.spelling().is_some_and(|key| !seen.insert(key)))
        {
            let message = "this key is repeated, which would hide one of its values; merge the two";
            return Err(Error::new(Code::ParseError, "repeated_key", message)
                .at_offset(text, key.span.start));
        }
        Ok(Self { span, value: Value::Map(members.into()) })
    }

    /// Bytes of the whole text. An alias has the place of its anchor.
    pub(crate) fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub(crate) fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    /// The text of any scalar but null.
    pub(crate) fn spelling(&self) -> Option<&str> {
        if let Value::Text(text) | Value::Literal(text) = &self.value { Some(text) } else { None }
    }

    pub(crate) fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    pub(crate) fn members(&self) -> &[(Self, Self)] {
        if let Value::Map(members) = &self.value { members } else { &[] }
    }

    pub(crate) fn member(&self, name: &str) -> Option<&(Self, Self)> {
        self.members().iter().find(|(key, _)| key.text() == Some(name))
    }

    /// The value of a key, unless it is absent or null.
    pub(crate) fn get(&self, name: &str) -> Option<&Self> {
        self.member(name).map(|(_, value)| value).filter(|value| !value.is_null())
    }

    /// Where a key's value stands, or else the key, or else this mapping.
    pub(crate) fn place_of(&self, name: &str) -> usize {
        self.get(name).or(self.member(name).map(|(key, _)| key)).unwrap_or(self).span.start
    }

    pub(crate) fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub(crate) fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    /// The type, for a message.
    pub(crate) fn type_name(&self) -> &'static str {
        match &self.value {
            Value::Null => "empty",
            Value::Text(_) => "text",
            Value::Literal(_) => "a number or a boolean",
            Value::List(_) => "a list",
            Value::Map(_) => "a mapping",
        }
    }

    pub(crate) fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Text(text) => (**text).into(),
            Value::Literal(text) => {
                text.to_ascii_lowercase().parse().unwrap_or_else(|_| (**text).into())
            }
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(members) => {
                let name = |key: &Self| {
                    key.spelling().map_or_else(|| key.to_json().to_string(), String::from)
                };
                members.iter().map(|(key, value)| (name(key), value.to_json())).collect()
            }
        }
    }
}

/// The known name that a key is most like, and how many edits away it is.
pub(crate) fn nearest_name<'a>(
    key: &str,
    known: impl Iterator<Item = &'a str>,
) -> Option<(usize, &'a str)> {
    let key: String = key.chars().take(40).flat_map(char::to_lowercase).collect();
    let edits = |name: &str| match strsim::osa_distance(&key, name) {
        // `risks` is meant for `unresolved_risks`, however many edits lie between them.
        far if far > 3 && key.len() > 3 && name.contains(&key) => 3,
        edits => edits,
    };
    known.map(|name| (edits(name), name)).min_by_key(|(edits, _)| *edits)
}
