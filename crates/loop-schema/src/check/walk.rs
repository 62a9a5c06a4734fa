//! Holding a raw value to the table of its shape.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::budget::Faults;
use super::shape::{self, Field, Shape};
use crate::internal::{Json, Members, Pointer, count};
use crate::{Code, Error};

/// How many fields one pass over an object finds. A longer table takes more passes.
const AT_ONCE: usize = shape::MOST_FIELDS;

/// Whether a loop's recurrence must be of a known kind and shape.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recurrences {
    /// It must.
    Closed,
    /// Any value will do, as in a stored loop.
    Open,
}

pub(super) struct Checker<'c, 'f> {
    code: Code,
    recurrences: Recurrences,
    excused: &'static [&'static str],
    faults: &'c mut Faults<'f>,
}

impl<'c, 'f> Checker<'c, 'f> {
    pub(super) fn new(recurrences: Recurrences, faults: &'c mut Faults<'f>) -> Self {
        Self { code: Code::InvalidRecord, recurrences, excused: &[], faults }
    }

    /// Lets these fields be missing.
    pub(super) fn excusing(self, excused: &'static [&'static str]) -> Self {
        Self { excused, ..self }
    }

    /// `members` is `None` for a value that is no object.
    pub(super) fn object(
        &mut self,
        fields: &[Field],
        value: Json<'_>,
        members: Option<&Members<'_>>,
        at: &Pointer<'_>,
    ) {
        let Some(members) = members else { return self.wrong_type("an object", value, at) };
        for fields in fields.chunks(AT_ONCE) {
            self.fields(fields, value, members, at);
        }
    }

    fn fields(
        &mut self,
        fields: &[Field],
        object: Json<'_>,
        members: &Members<'_>,
        at: &Pointer<'_>,
    ) {
        let mut values = [None; AT_ONCE];
        let mut next = 0;
        for (key, value) in members.iter() {
            // Keys mostly come in the table's order, so the search starts after the last match.
            if let Some(index) =
                (next..fields.len()).chain(0..next).find(|&index| key.is(fields[index].name))
            {
                values[index] = Some(value);
                next = index + 1;
            }
        }
        for (field, value) in fields.iter().zip(values) {
            let at = Pointer::Key(at, field.name);
            match value {
                Some(value) => self.value(&field.shape, value, &at),
                None if field.required && !self.excused.contains(&field.name) => {
                    self.missing(field, object, members, &at);
                }
                None => {}
            }
        }
    }

    fn value(&mut self, shape: &Shape, value: Json<'_>, at: &Pointer<'_>) {
        match shape {
            _ if self.faults.is_full() => {}
            Shape::Nullable(_) if value.is_null() => {}
            Shape::Nullable(shape) => self.value(shape, value, at),
            Shape::Text(validate) => match value.as_str().map(|text| validate(&text)) {
                Some(Ok(())) => {}
                Some(Err(error)) => {
                    self.fault(value, at, format!("{}: {}", at.field(), error.message()))
                }
                None => self.wrong_type("a string", value, at),
            },
            Shape::Boolean if matches!(value.first(), b't' | b'f') => {}
            Shape::Boolean => self.wrong_type("true or false", value, at),
            Shape::Count if value.as_f64().and_then(count).is_some() => {}
            Shape::Count => self.fault(
                value,
                at,
                format!("{} must be a whole number from 1 to {}", at.field(), u32::MAX),
            ),
            Shape::List { .. } if value.first() != b'[' => self.wrong_type("a list", value, at),
            Shape::List { of, least, most } => self.list(of, *least..=*most, value, at),
            Shape::Object(fields) => self.object(fields, value, value.members().as_ref(), at),
            Shape::Link(fields) => {
                let members = value.members();
                self.object(fields, value, members.as_ref(), at);
                members.inspect(|members| self.only(fields, members, at));
            }
            Shape::Recurrence if self.recurrences == Recurrences::Open => {}
            Shape::Recurrence => {
                self.recurrence(value, at);
                self.code = Code::InvalidRecord;
            }
        }
    }

    fn list(&mut self, of: &Shape, size: RangeInclusive<usize>, list: Json<'_>, at: &Pointer<'_>) {
        let (least, most) = size.into_inner();
        if list.iter_items().take(least).count() < least {
            return self.fault(list, at, format!("{} needs at least one entry", at.field()));
        }
        // An entry takes two bytes or more, so most lists need no counting.
        if list.text().len() / 2 > most && list.iter_items().nth(most).is_some() {
            let message = format!("{} is over the limit of {most} entries", at.field());
            return self.fault(list, at, message);
        }
        for (index, item) in list.iter_items().enumerate() {
            if self.faults.is_full() {
                break;
            }
            self.value(of, item, &Pointer::Index(at, index));
        }
    }

    fn recurrence(&mut self, value: Json<'_>, at: &Pointer<'_>) {
        self.code = Code::InvalidRecurrence;
        let Some(members) = value.members() else { return self.wrong_type("an object", value, at) };
        let kind = members.string("kind").unwrap_or_default();
        match shape::RECURRENCES.into_iter().find(|(name, ..)| *name == kind) {
            Some((_, code, fields)) => {
                self.code = code;
                self.object(fields, value, Some(&members), at);
            }
            None => {
                let error = Error::not_one_of(
                    "recurrence kind",
                    &kind,
                    &shape::RECURRENCES.map(|(name, ..)| name),
                );
                self.fault(
                    members.get("kind").unwrap_or(value),
                    &Pointer::Key(at, "kind"),
                    error.message(),
                );
            }
        }
    }

    fn only(&mut self, fields: &[Field], members: &Members<'_>, at: &Pointer<'_>) {
        for (key, _) in members.iter() {
            let name = key.as_str().unwrap_or_default();
            if fields.iter().all(|field| field.name != name) {
                let message = "a link is a pointer, with `kind` and `ref` only; remove this field";
                self.fault(key, &Pointer::Key(at, &name), message);
            }
        }
    }

    fn missing(
        &mut self,
        field: &Field,
        object: Json<'_>,
        members: &Members<'_>,
        at: &Pointer<'_>,
    ) {
        let letters = |name: &str| name.replace(['_', '-'], "").to_ascii_lowercase();
        let misspelt = members.iter().take(64).any(|(key, _)| {
            key.as_str().is_some_and(|key| {
                key.len().abs_diff(field.name.len()) <= 2 && letters(&key) == letters(field.name)
            })
        });
        let mend = match field.shape {
            _ if misspelt => "spell the key exactly so, in lower case",
            Shape::Nullable(_) => "add it, as null if there is none",
            Shape::List { least: 0, .. } => "add it, as [] if there are none",
            _ => "add it",
        };
        self.fault(object, at, format!("`{}` is missing; {mend}", field.name));
    }

    fn wrong_type(&mut self, wanted: &str, value: Json<'_>, at: &Pointer<'_>) {
        self.fault(
            value,
            at,
            format!("{} must be {wanted}, not {}", at.field(), value.type_name()),
        );
    }

    fn fault(&mut self, value: Json<'_>, at: &Pointer<'_>, message: impl Display) {
        self.faults.add(self.code, at, value.span().start, message);
    }
}
