//! A YAML or JSON value in which every node knows its place.

mod json;
mod node;
#[cfg(feature = "yaml")]
mod yaml;

use std::ops::Range;

use loop_schema::Result;
use loop_schema::input::opens_as_json;

pub(crate) use node::Node;
#[cfg(feature = "yaml")]
pub use yaml::top_keys;

/// Parses a part of a text. If the part is the whole text and starts like JSON, it must be valid
/// JSON.
pub(crate) fn parse(text: &str, part: Range<usize>) -> Result<Node> {
    parse_with_aliases(text, part, &mut |_, _| {})
}

/// Like [`parse`], but also calls `alias` with the span and the value of each alias.
#[cfg_attr(not(feature = "yaml"), allow(unused_variables))]
pub(crate) fn parse_with_aliases(
    text: &str,
    part: Range<usize>,
    alias: &mut dyn FnMut(Range<usize>, &Node),
) -> Result<Node> {
    if part.len() == text.len() && opens_as_json(text) {
        return json::parse(text);
    }
    #[cfg(feature = "yaml")]
    return yaml::parse(text, part, alias);
    #[cfg(not(feature = "yaml"))]
    Err(loop_schema::Error::new(
        loop_schema::Code::ParseError,
        "yaml",
        "this build reads only JSON; turn on the `yaml` feature",
    ))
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
