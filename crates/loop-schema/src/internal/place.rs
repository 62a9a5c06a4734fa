//! Where a fault stands: its JSON Pointer, line and column.

use std::collections::HashMap;
use std::fmt::{self, Write};

use super::Json;
use crate::{Code, Finding};

/// A checker stops here, so that a file of junk cannot fill the memory with findings.
pub const MOST_FAULTS: usize = 1_000_000;

/// A JSON Pointer that lives on the stack, and costs nothing until a fault prints it.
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

/// The byte at which each pointer's value stands, or else its nearest ancestor. However many
/// pointers lead through a list or an object, it is read once.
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

/// A finding whose line and column are not yet known.
#[derive(Debug)]
pub struct Fault {
    /// The byte at which it stands.
    pub offset: usize,
    /// Everything else.
    pub finding: Finding,
}

impl Fault {
    /// A fault at a pointer and a byte offset.
    pub fn new(
        code: Code,
        path: impl fmt::Display,
        offset: usize,
        message: impl Into<String>,
    ) -> Self {
        Self { offset, finding: Finding::new(code, path.to_string(), message) }
    }
}

/// Puts faults in the order of the text, and gives each its line and column, in one pass.
pub fn locate(text: &str, mut faults: Vec<Fault>) -> Vec<Finding> {
    if let Some(next) = faults.get(MOST_FAULTS) {
        let message =
            format!("the check stopped at its limit of {MOST_FAULTS} findings; mend these first");
        let notice = Fault::new(Code::LimitExceeded, "", next.offset, message);
        faults.truncate(MOST_FAULTS);
        faults.push(notice);
    }
    // Unlike a plain stable sort, this needs no second list of faults.
    faults.sort_by_cached_key(|fault| fault.offset);
    let mut cursor = Cursor::new(text);
    let place = |Fault { offset, mut finding }| {
        let (line, column) = cursor.advance(offset);
        (finding.line, finding.column) = (Some(line), Some(column));
        finding
    };
    faults.into_iter().map(place).collect()
}

/// Counts lines and columns forward through a text. Both start at 1, and columns are characters.
#[derive(Debug)]
pub struct Cursor<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
    column: usize,
}

impl<'a> Cursor<'a> {
    /// Stands at the start of `text`.
    pub fn new(text: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { text: text.as_ref(), offset: 0, line: 1, column: 1 }
    }

    /// Moves on to `offset`, and returns its line and column.
    pub fn advance(&mut self, offset: usize) -> (usize, usize) {
        let offset = offset.clamp(self.offset, self.text.len());
        let mut passed = &self.text[self.offset..offset];
        if let Some(last) = memchr::memrchr(b'\n', passed) {
            self.line += memchr::memchr_iter(b'\n', passed).count();
            self.column = 1;
            passed = &passed[last + 1..];
        }
        self.column += passed.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        self.offset = offset;
        (self.line, self.column)
    }
}
