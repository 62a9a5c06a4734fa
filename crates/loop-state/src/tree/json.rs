//! The tree of a JSON text.

use loop_json::{Json, Reader};
use loop_schema::Result;

use super::node::{Collections, Node};

pub(super) fn parse(text: &str) -> Result<Node> {
    let mut reader = Reader::new(text, 0);
    let root = node(&mut reader, &mut Collections { text, made: 0 })?;
    reader.finish()?;
    Ok(root)
}

fn node(reader: &mut Reader<'_>, collections: &mut Collections<'_>) -> Result<Node> {
    match reader.peek() {
        Some(b'{') => {
            let mut members = Vec::new();
            let object = reader.try_object(|reader, key| {
                node(reader, collections).map(|value| members.push((scalar(key), value)))
            })?;
            collections.map(object.span(), members)
        }
        Some(b'[') => {
            let mut items = Vec::new();
            let list = reader
                .try_array(|reader| node(reader, collections).map(|item| items.push(item)))?;
            collections.list(list.span(), items)
        }
        _ => Ok(scalar(reader.value()?)),
    }
}

fn scalar(json: Json<'_>) -> Node {
    match json.as_str() {
        Some(text) => Node::scalar(json.span(), &text, true),
        None if json.is_null() => Node::null(json.span()),
        None => Node::scalar(json.span(), json.text(), false),
    }
}
