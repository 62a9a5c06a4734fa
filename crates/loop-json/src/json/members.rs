//! An object that has been read once, so that its fields are quick to find.

use std::borrow::Cow;
use std::str::FromStr;

use super::{Json, Reader};
use crate::Result;

/// An indexed member can be many times larger than its text, so only this many are indexed.
const MOST_NOTED: usize = 4096;

/// The members of an object, in the order of the text, repeated keys included. An object with very
/// many is read again for each question.
#[derive(Debug, Default)]
pub struct Members<'a> {
    noted: Vec<(Json<'a>, Json<'a>)>,
    /// The object, if it may have more than were noted.
    wide: Option<Json<'a>>,
}

impl<'a> Members<'a> {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self { noted: Vec::with_capacity(capacity), wide: None }
    }

    /// Takes the members of the object that the reader stands before, in place of any others.
    pub fn read(&mut self, reader: &mut Reader<'a>) -> Result<Json<'a>> {
        self.noted.clear();
        let object = reader.object(|reader, key| {
            let value = reader.value()?;
            if self.noted.len() < MOST_NOTED {
                self.noted.push((key, value));
            }
            Ok(())
        })?;
        self.wide = (self.noted.len() == MOST_NOTED).then_some(object);
        Ok(object)
    }

    /// Each key with its value.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Json<'a>, Json<'a>)> + use<'_, 'a> {
        let mut noted = self.noted.iter().copied();
        let mut rest = self.wide.map(|object| object.iter_members().skip(MOST_NOTED));
        std::iter::from_fn(move || noted.next().or_else(|| rest.as_mut()?.next()))
    }

    /// The value of a key. The last of repeated keys counts, as in JavaScript.
    pub fn get(&self, name: &str) -> Option<Json<'a>> {
        match self.wide {
            None => self.noted.iter().rev().find(|(key, _)| key.is(name)).map(|(_, value)| *value),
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
