//! The tree of a JSON text.

use loop_schema::Result;
use loop_schema::internal::{Json, Reader};

use super::{Node, Value};

pub(super) fn parse(text: &str) -> Result<Node> {
    let mut reader = Reader::new(text, 0);
    let root = node(&mut reader, text)?;
    reader.finish().map(|()| root)
}

fn node(reader: &mut Reader<'_>, text: &str) -> Result<Node> {
    match reader.peek() {
        Some(b'{') => {
            let mut members = Vec::new();
            let object = reader.object(|reader, key| {
                node(reader, text).map(|value| members.push((scalar(key), value)))
            })?;
            Node::map(object.span(), members, text)
        }
        Some(b'[') => {
            let mut items = Vec::new();
            let list = reader.array(|reader| node(reader, text).map(|item| items.push(item)))?;
            Ok(Node { span: list.span(), value: Value::List(items.into()) })
        }
        _ => reader.value().map(scalar),
    }
}

fn scalar(json: Json<'_>) -> Node {
    let value = match json.as_str() {
        Some(text) => Value::Text(text.into()),
        None if json.is_null() => Value::Null,
        None => Value::Literal(json.text().into()),
    };
    Node { span: json.span(), value }
}
