//! An object that has been read once, so that its fields are quick to find.

use std::borrow::Cow;
use std::str::FromStr;

use super::{Json, Reader};
use crate::Result;

/// An indexed member can be many times larger than its text, so only this many are indexed.
const MAX_INDEXED: usize = 4096;

/// The members of an object, in the order of the text, including duplicate keys. An object with
/// very many members is parsed again for each lookup.
#[derive(Debug, Default)]
pub struct Members<'a> {
    indexed: Vec<(Json<'a>, Json<'a>)>,
    /// The object, if it may have more members than were indexed.
    wide: Option<Json<'a>>,
}

impl<'a> Members<'a> {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self { indexed: Vec::with_capacity(capacity), wide: None }
    }

    /// Reads the object at the reader's position, replacing any members that were read before.
    pub fn read(&mut self, reader: &mut Reader<'a>) -> Result<Json<'a>> {
        self.indexed.clear();
        let object = reader.object(|reader, key| {
            let value = reader.value()?;
            if self.indexed.len() < MAX_INDEXED {
                self.indexed.push((key, value));
            }
            Ok(())
        })?;
        self.wide = (self.indexed.len() == MAX_INDEXED).then_some(object);
        Ok(object)
    }

    /// Each key with its value.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Json<'a>, Json<'a>)> + use<'_, 'a> {
        let mut indexed = self.indexed.iter().copied();
        let mut rest = self.wide.map(|object| object.iter_members().skip(MAX_INDEXED));
        std::iter::from_fn(move || indexed.next().or_else(|| rest.as_mut()?.next()))
    }

    /// Calls `visit` with the name and the value of each member, in order. It is much faster than
    /// [`iter`](Self::iter), which matters for the fields of every row of a large store.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(&[u8], &Json<'a>)) {
        for (key, value) in &self.indexed {
            match key.plain_bytes() {
                Some(name) => visit(name, value),
                None => visit(key.as_str().unwrap_or_default().as_bytes(), value),
            }
        }
        for (key, value) in self.wide.iter().flat_map(|it| it.iter_members().skip(MAX_INDEXED)) {
            visit(key.as_str().unwrap_or_default().as_bytes(), &value);
        }
    }

    /// The value of a key. The last of duplicate keys wins, as in JavaScript.
    pub fn get(&self, name: &str) -> Option<Json<'a>> {
        match self.wide {
            None => {
                self.indexed.iter().rev().find(|(key, _)| key.is(name)).map(|(_, value)| *value)
            }
            Some(object) => object.get(name),
        }
    }

    /// The value of a key, if it is a string.
    pub fn string(&self, name: &str) -> Option<Cow<'a, str>> {
        self.get(name)?.as_str()
    }

    /// The value of a key, if it is a string that parses.
    pub fn parsed<T: FromStr>(&self, name: &str) -> Option<T> {
        self.string(name)?.parse().ok()
    }

    /// Whether the value of a key is `true`.
    pub fn is_true(&self, name: &str) -> bool {
        self.get(name).is_some_and(|flag| flag.first() == b't')
    }
}
