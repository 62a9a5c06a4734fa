//! Reading and setting the fields of a mapping.

use loop_schema::NonBlank;

use crate::check::fold;
use crate::fields::{Fields, List, names};
use crate::tree::Node;

pub(super) fn text(text: impl AsRef<str>) -> Node {
    Node::scalar(0..0, text.as_ref(), true)
}

/// An entry's first field. An entry that was written as a bare string by mistake is its own name.
pub(super) fn name(list: List, entry: &Node) -> &Node {
    entry.get(list.fields[0].0).unwrap_or(entry)
}

pub(super) fn matcher(list: List, item: &NonBlank) -> impl Fn(&Node) -> bool + use<> {
    let item = fold(item.as_str());
    move |entry| name(list, entry).spelling().is_some_and(|name| fold(name) == item)
}

pub(super) fn unknown(entry: &Node, list: List) -> Vec<(Node, Node)> {
    let is_unknown =
        |key: &Node| key.text().is_none_or(|name| names(list.fields).all(|known| known != name));
    entry.members().iter().filter(|(key, _)| is_unknown(key)).cloned().collect()
}

/// Sets a field. A new one goes after the last of those that come before it in `order`.
pub(super) fn assign(members: &mut Vec<(Node, Node)>, order: Fields, field: &str, value: Node) {
    match members.iter_mut().find(|(key, _)| key.text() == Some(field)) {
        Some(member) => member.1 = value,
        None if value.is_null() => {}
        None => {
            let is_earlier = |name: &str| {
                names(order).take_while(|known| *known != field).any(|known| known == name)
            };
            let after = members.iter().rposition(|(key, _)| key.text().is_some_and(is_earlier));
            members.insert(after.map_or(members.len(), |index| index + 1), (text(field), value));
        }
    }
}
