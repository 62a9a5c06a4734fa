//! The tree of a YAML text, built from the parser's events under YAML 1.2's core schema.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use loop_schema::{Code, Error, MAX_NESTING, Result};
use regex::Regex;
use serde_saphyr::granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, ScanError};

use super::node::{Collections, Node};
use crate::reference::pattern;

/// The total size to which all aliases may expand, in bytes of text plus 16 for each node.
const ALIAS_BUDGET: usize = 1 << 20;

static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:true|True|TRUE|false|False|FALSE|0o[0-7]+|0x[0-9a-fA-F]+|\.(?:nan|NaN|NAN)
        |[-+]?(?:\.(?:inf|Inf|INF)|(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?))$",
    )
});

/// A node, with its size and height once its aliases are expanded.
#[derive(Clone)]
struct Built {
    node: Node,
    weight: usize,
    height: usize,
}

/// A list or mapping whose end has not come yet.
struct Open {
    start: usize,
    anchor: usize,
    is_map: bool,
    /// The items of a list. For a mapping, the key whose value is still to come.
    items: Vec<Node>,
    members: Vec<(Node, Node)>,
    weight: usize,
    height: usize,
}

impl Open {
    fn push(&mut self, child: Built) {
        self.weight += child.weight;
        self.height = self.height.max(child.height + 1);
        match self.items.pop_if(|_| self.is_map) {
            Some(key) => self.members.push((key, child.node)),
            None => self.items.push(child.node),
        }
    }
}

pub(super) fn parse(
    text: &str,
    part: Range<usize>,
    alias: &mut dyn FnMut(Range<usize>, &Node),
) -> Result<Node> {
    let source = &text[part.clone()];
    let offset = |marker: &Marker| {
        let by_count =
            || source.char_indices().nth(marker.index()).map_or(source.len(), |(at, _)| at);
        (part.start + marker.byte_offset().unwrap_or_else(by_count)).min(part.end)
    };
    let refuse = |detail, message: &str, at| {
        Error::new(Code::ParseError, detail, message).at_offset(text, at)
    };
    let bomb = |at| {
        let message = format!(
            "the aliases expand past their limit of {} MiB; write the values out",
            ALIAS_BUDGET >> 20
        );
        Error::new(Code::LimitExceeded, "aliases", message).at_offset(text, at)
    };
    // The parser takes a NUL for the end, and what follows it would go unchecked.
    if let Some(at) = source.find('\0') {
        return Err(refuse("yaml", "the text holds a NUL character; remove it", part.start + at));
    }

    let (mut stack, mut anchors) = (Vec::<Open>::new(), HashMap::<usize, Built>::new());
    let (mut root, mut spent) = (None, 0);
    let mut collections = Collections { text, made: 0 };
    for event in Parser::new_from_str(source) {
        let (event, span) = event
            .map_err(|error| syntax(&error, source).at_offset(text, offset(error.marker())))?;
        let span = offset(&span.start)..offset(&span.end);
        let at = span.start;
        let (built, anchor) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let is_plain = matches!(style, ScalarStyle::Plain { .. })
                    && !tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                let weight = 16 + value.len();
                let node = match &*value {
                    "" | "~" | "null" | "Null" | "NULL" if is_plain => Node::null(span),
                    text => Node::scalar(span, text, !(is_plain && LITERAL.is_match(text))),
                };
                (Built { node, weight, height: 0 }, anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                // An anchor that is still open would contain itself without end.
                let built = anchors.get(&anchor_id).ok_or_else(|| bomb(at))?;
                spent += built.weight;
                if spent > ALIAS_BUDGET {
                    return Err(bomb(at));
                }
                alias(span, &built.node);
                (built.clone(), 0)
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                if stack.len() == MAX_NESTING {
                    return Err(Error::too_deep().at_offset(text, at));
                }
                stack.push(Open {
                    start: at,
                    anchor: anchor_id,
                    is_map: matches!(event, Event::MappingStart { .. }),
                    items: Vec::new(),
                    members: Vec::new(),
                    weight: 16,
                    height: 1,
                });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(Open { start, anchor, is_map, items, members, weight, height }) =
                    stack.pop()
                else {
                    continue;
                };
                let node = if is_map {
                    collections.map(start..span.end, merge(members, text))?
                } else {
                    collections.list(start..span.end, items)?
                };
                (Built { node, weight, height }, anchor)
            }
            _ => continue,
        };
        if stack.len() + built.height > MAX_NESTING {
            return Err(Error::too_deep().at_offset(text, at));
        }
        if anchor != 0 {
            anchors.insert(anchor, built.clone());
        }
        match stack.last_mut() {
            Some(open) => open.push(built),
            None if built.node.is_null() => {}
            None if root.is_none() => root = Some(built.node),
            None => {
                return Err(refuse(
                    "yaml",
                    "a second YAML document starts here; keep one to a file",
                    built.node.span().start,
                ));
            }
        }
    }
    root.ok_or_else(|| refuse("empty", "the text is empty, or holds only comments", part.start))
}

/// The keys at the top of each document of a text, as far as the text parses.
pub fn top_keys(text: &str) -> impl Iterator<Item = String> {
    let (mut depth, mut is_key, mut is_map) = (0, false, false);
    Parser::new_from_str(text).map_while(Result::ok).filter_map(move |(event, _)| {
        let starts_node = matches!(
            event,
            Event::Scalar { .. }
                | Event::Alias { .. }
                | Event::SequenceStart { .. }
                | Event::MappingStart { .. }
        );
        // Keys and values take turns.
        is_key ^= starts_node && depth == 1;
        match event {
            Event::Scalar { value, .. } if depth == 1 && is_map && is_key => {
                return Some(value.into());
            }
            Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                if depth == 0 {
                    (is_map, is_key) = (matches!(event, Event::MappingStart { .. }), false);
                }
                depth += 1;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => depth -= 1,
            _ => {}
        }
        None
    })
}

/// Applies the merge key `<<`.
fn merge(mut members: Vec<(Node, Node)>, text: &str) -> Vec<(Node, Node)> {
    let is_merge = |(key, value): &mut (Node, Node)| {
        text.get(key.span()) == Some("<<")
            && (value.is_map() || value.is_list() && value.items().iter().all(Node::is_map))
    };
    let merges: Vec<_> = members.extract_if(.., is_merge).collect();
    if !merges.is_empty() {
        let mut taken: HashSet<_> = members.iter().map(|(key, _)| key.spelling()).collect();
        let sources = merges.iter().flat_map(|(_, value)| value.items().iter().chain([value]));
        let merged: Vec<_> = sources
            .flat_map(Node::members)
            .filter(|(key, _)| taken.insert(key.spelling()))
            .cloned()
            .collect();
        members.extend(merged);
    }
    members
}

/// Names the likely mistake, and never repeats the text, which may be restricted.
fn syntax(error: &ScanError, source: &str) -> Error {
    let message = match error.kind() {
        ErrorKind::RecursionLimitExceeded => return Error::too_deep(),
        _ if source.contains(":\u{a0}") => "a non-breaking space follows a `:`, here or above; use a plain one".into(),
        _ if source.starts_with("```") => "only a `loop_state` block may be fenced; remove the Markdown fence".into(),
        ErrorKind::TabNotAllowed
        | ErrorKind::TabInBlockIndentation
        | ErrorKind::TabInIndentation
        | ErrorKind::TabAtBlockScalarStart
        | ErrorKind::TabInPlainScalar => "YAML allows no tab here; indent with spaces".into(),
        ErrorKind::MappingValueNotAllowed | ErrorKind::InvalidColonPlacement => {
            "a `:` is out of place; check the indentation, or put quotes around text that holds `: `".into()
        }
        ErrorKind::UnexpectedCharacter { .. } | ErrorKind::UnknownAnchor | ErrorKind::Custom(_) => {
            "YAML gives this character a meaning of its own; put quotes around the text".into()
        }
        _ => format!("not valid YAML: {}", error.info()),
    };
    Error::new(Code::ParseError, "yaml", message)
}
