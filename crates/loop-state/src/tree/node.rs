//! One value of a tree.
//!
//! A file may hold a value in every second byte, so nodes must be small. A node takes 24 bytes, and
//! a short scalar is stored inside it.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use loop_schema::input::narrow;
use loop_schema::{Code, Error, Result};

const SHORT: usize = 13;

/// Each list or mapping that is not empty costs an allocation. This is one for every eight bytes of
/// the largest file, which no record comes near.
const MAX_COLLECTIONS: usize = 1 << 20;

#[derive(Debug, Clone)]
pub(crate) struct Node {
    start: u32,
    end: u32,
    value: Value,
}

const _: () = assert!(size_of::<Node>() <= 24);

/// Parts are shared, so that an alias costs no copy. A scalar that is not text is a number or a
/// boolean, as it is spelt.
#[derive(Debug, Clone)]
enum Value {
    Null,
    Short { is_text: bool, length: u8, bytes: [u8; SHORT] },
    Long { is_text: bool, spelling: Arc<Box<str>> },
    List(Option<Arc<Vec<Node>>>),
    Map(Option<Arc<Vec<(Node, Node)>>>),
}

/// Makes the lists and mappings of one text.
pub(super) struct Collections<'a> {
    pub(super) text: &'a str,
    pub(super) made: usize,
}

impl Collections<'_> {
    pub(super) fn list(&mut self, span: Range<usize>, items: Vec<Node>) -> Result<Node> {
        self.admit(items.len(), span.start).map(|()| Node::list(span, items))
    }

    /// Refuses a repeated key, since a reader would see only one of its values.
    pub(super) fn map(&mut self, span: Range<usize>, members: Vec<(Node, Node)>) -> Result<Node> {
        let mut seen = HashSet::new();
        let mut keys = members.iter().map(|(key, _)| key);
        if let Some(key) = keys.find(|key| key.spelling().is_some_and(|key| !seen.insert(key))) {
            let message = "this key is repeated, which would hide one of its values; merge the two";
            return Err(Error::new(Code::ParseError, "repeated_key", message)
                .at_offset(self.text, key.span().start));
        }
        self.admit(members.len(), span.start).map(|()| Node::map(span, members))
    }

    fn admit(&mut self, size: usize, offset: usize) -> Result<()> {
        self.made += usize::from(size > 0);
        if self.made <= MAX_COLLECTIONS {
            return Ok(());
        }
        let message = format!("over the limit of {MAX_COLLECTIONS} lists and mappings in a file");
        Err(Error::new(Code::LimitExceeded, "collections", message).at_offset(self.text, offset))
    }
}

impl Node {
    pub(crate) fn null(span: Range<usize>) -> Self {
        Self::new(span, Value::Null)
    }

    pub(crate) fn scalar(span: Range<usize>, spelling: &str, is_text: bool) -> Self {
        let mut bytes = [0; SHORT];
        let value = match bytes.get_mut(..spelling.len()).zip(u8::try_from(spelling.len()).ok()) {
            Some((room, length)) => {
                room.copy_from_slice(spelling.as_bytes());
                Value::Short { is_text, length, bytes }
            }
            None => Value::Long { is_text, spelling: Arc::new(spelling.into()) },
        };
        Self::new(span, value)
    }

    pub(crate) fn list(span: Range<usize>, items: Vec<Self>) -> Self {
        Self::new(span, Value::List(shared(items)))
    }

    pub(crate) fn map(span: Range<usize>, members: Vec<(Self, Self)>) -> Self {
        Self::new(span, Value::Map(shared(members)))
    }

    /// A text is within the size limit of a record, so its offsets fit.
    fn new(span: Range<usize>, value: Value) -> Self {
        Self { start: narrow(span.start), end: narrow(span.end), value }
    }

    /// The node's byte range in the whole text. An alias has the span of its anchor.
    pub(crate) fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub(crate) fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub(crate) fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    fn is_text(&self) -> bool {
        matches!(self.value, Value::Short { is_text: true, .. } | Value::Long { is_text: true, .. })
    }

    pub(crate) fn text(&self) -> Option<&str> {
        self.spelling().filter(|_| self.is_text())
    }

    /// The text of any scalar but null.
    pub(crate) fn spelling(&self) -> Option<&str> {
        if let Value::Long { spelling, .. } = &self.value {
            return Some(spelling);
        }
        str::from_utf8(self.bytes()?).ok()
    }

    fn bytes(&self) -> Option<&[u8]> {
        match &self.value {
            Value::Short { length, bytes, .. } => Some(&bytes[..usize::from(*length)]),
            Value::Long { spelling, .. } => Some(spelling.as_bytes()),
            Value::Null | Value::List(_) | Value::Map(_) => None,
        }
    }

    pub(crate) fn items(&self) -> &[Self] {
        if let Value::List(Some(items)) = &self.value { items } else { &[] }
    }

    /// The items of a list, or else this value alone.
    pub(crate) fn one_or_many(&self) -> &[Self] {
        if self.is_list() { self.items() } else { std::slice::from_ref(self) }
    }

    pub(crate) fn members(&self) -> &[(Self, Self)] {
        if let Value::Map(Some(members)) = &self.value { members } else { &[] }
    }

    pub(crate) fn member(&self, name: &str) -> Option<&(Self, Self)> {
        self.members().iter().find(|(key, _)| key.is_text() && key.bytes() == Some(name.as_bytes()))
    }

    /// The value of a key, unless it is absent or null.
    pub(crate) fn get(&self, name: &str) -> Option<&Self> {
        self.member(name).map(|(_, value)| value).filter(|value| !value.is_null())
    }

    /// The offset of a key's value. Falls back to the key if the value is null, and to this mapping
    /// if the key is absent.
    pub(crate) fn place_of(&self, name: &str) -> usize {
        self.get(name).or(self.member(name).map(|(key, _)| key)).unwrap_or(self).span().start
    }

    /// About how many bytes of memory the node takes, with all that is below it.
    pub(crate) fn footprint(&self) -> usize {
        let members = self.members().iter().flat_map(|(key, value)| [key, value]);
        let below: usize = self.items().iter().chain(members).map(Self::footprint).sum();
        let allocations = match &self.value {
            Value::Long { spelling, .. } => 64 + spelling.len(),
            Value::List(Some(_)) | Value::Map(Some(_)) => 64,
            Value::Null | Value::Short { .. } | Value::List(None) | Value::Map(None) => 0,
        };
        size_of::<Self>() + allocations + below
    }

    /// The type, for a message.
    pub(crate) fn type_name(&self) -> &'static str {
        match &self.value {
            Value::Null => "empty",
            Value::Short { .. } | Value::Long { .. } if self.is_text() => "text",
            Value::Short { .. } | Value::Long { .. } => "a number or a boolean",
            Value::List(_) => "a list",
            Value::Map(_) => "a mapping",
        }
    }

    /// Whether two nodes have the same value, ignoring their positions and the order of their keys.
    pub(crate) fn has_same_value(&self, other: &Self) -> bool {
        fn sorted(node: &Node) -> Vec<&(Node, Node)> {
            let mut members: Vec<_> = node.members().iter().collect();
            members.sort_by_key(|(key, _)| key.bytes());
            members
        }
        let size = |node: &Self| node.items().len() + node.members().len();
        (self.type_name(), self.bytes(), size(self))
            == (other.type_name(), other.bytes(), size(other))
            && self
                .items()
                .iter()
                .zip(other.items())
                .all(|(ours, theirs)| ours.has_same_value(theirs))
            && sorted(self)
                .into_iter()
                .zip(sorted(other))
                .all(|(a, b)| a.0.has_same_value(&b.0) && a.1.has_same_value(&b.1))
    }

    /// The name that a key has in JSON.
    pub(crate) fn to_name(&self) -> String {
        self.spelling().map_or_else(|| self.to_json().to_string(), String::from)
    }

    pub(crate) fn to_json(&self) -> serde_json::Value {
        match self.spelling() {
            Some(text) if self.is_text() => text.into(),
            Some(literal) => {
                literal.to_ascii_lowercase().parse().unwrap_or_else(|_| literal.into())
            }
            None if self.is_list() => self.items().iter().map(Self::to_json).collect(),
            None if self.is_map() => {
                self.members().iter().map(|(key, value)| (key.to_name(), value.to_json())).collect()
            }
            None => serde_json::Value::Null,
        }
    }
}

fn shared<T>(mut parts: Vec<T>) -> Option<Arc<Vec<T>>> {
    parts.shrink_to_fit();
    (!parts.is_empty()).then(|| Arc::new(parts))
}
