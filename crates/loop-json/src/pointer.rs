//! JSON Pointers, and where they lead.

use std::collections::HashMap;
use std::fmt::{self, Write};

use crate::Json;

/// A JSON Pointer that lives on the stack, and is formatted only if an error needs it.
#[derive(Debug, Clone, Copy)]
pub enum Pointer<'a> {
    /// A pointer that is already written out.
    Root(&'a str),
    /// A member of an object.
    Key(&'a Pointer<'a>, &'a str),
    /// An item of a list.
    Index(&'a Pointer<'a>, usize),
}

impl Pointer<'_> {
    /// The field that holds the value, for a message.
    pub fn field(&self) -> String {
        match self {
            Self::Root(_) => "the record".into(),
            Self::Key(_, key) => format!("`{key}`"),
            Self::Index(list, _) => format!("an entry of {}", list.field()),
        }
    }
}

impl fmt::Display for Pointer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root(root) => f.write_str(root),
            Self::Index(list, index) => write!(f, "{list}/{index}"),
            Self::Key(object, key) if key.contains(['~', '/']) => {
                write!(f, "{object}/")?;
                key.chars().try_for_each(|c| match c {
                    '~' => f.write_str("~0"),
                    '/' => f.write_str("~1"),
                    _ => f.write_char(c),
                })
            }
            Self::Key(object, key) => write!(f, "{object}/{key}"),
        }
    }
}

/// The byte offset of each pointer's value, or of its nearest ancestor if the value is missing.
/// Each list or object is read once, however many pointers lead through it.
pub fn offsets_of<'p>(root: Json<'_>, pointers: impl Iterator<Item = &'p str>) -> Vec<usize> {
    let wanted: Vec<_> = pointers.enumerate().collect();
    let mut offsets = vec![0; wanted.len()];
    let mut pending = Vec::from_iter((!wanted.is_empty()).then_some((root, wanted)));
    while let Some((value, wanted)) = pending.pop() {
        let mut children = HashMap::<_, (Option<Json<'_>>, Vec<_>)>::new();
        for (number, pointer) in wanted {
            offsets[number] = value.span().start;
            let Some(rest) = pointer.strip_prefix('/') else { continue };
            let (step, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            let step = step.replace("~1", "/").replace("~0", "~");
            children.entry(step).or_default().1.push((number, rest));
        }
        if children.is_empty() {
            continue;
        }
        let members = value.iter_members().filter_map(|(key, child)| Some((key.as_str()?, child)));
        let items =
            value.iter_items().enumerate().map(|(index, it)| (index.to_string().into(), it));
        for (step, child) in members.chain(items) {
            if let Some((found, _)) = children.get_mut(&*step) {
                *found = Some(child);
            }
        }
        pending.extend(children.into_values().filter_map(|(child, wanted)| Some((child?, wanted))));
    }
    offsets
}
