//! Validating raw JSON against the table that describes its shape.

use std::fmt::Display;
use std::iter::successors;

use super::budget::Faults;
use super::shape::{self, Field, Shape};
use loop_json::{Json, Members, Pointer};

use crate::check::RecurrenceFields;
use crate::{Code, TaskStatus};

/// How many fields one pass over an object finds. A longer table takes more passes.
const FIELDS_PER_PASS: usize = shape::MOST_FIELDS;

/// Whether a loop's recurrence must be of a known kind and shape.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recurrences {
    /// The recurrence's kind and fields are checked.
    Closed,
    /// Any value is accepted, as in a stored loop.
    Open,
}

pub(super) struct Checker<'c, 'f> {
    recurrences: Recurrences,
    excused: &'static [&'static str],
    faults: &'c mut Faults<'f>,
}

impl<'c, 'f> Checker<'c, 'f> {
    pub(super) fn new(recurrences: Recurrences, faults: &'c mut Faults<'f>) -> Self {
        Self { recurrences, excused: &[], faults }
    }

    /// Lets these fields be missing.
    pub(super) fn excusing(self, excused: &'static [&'static str]) -> Self {
        Self { excused, ..self }
    }

    /// `members` is `None` for a value that is not an object.
    pub(super) fn object(
        &mut self,
        fields: &[Field],
        value: Json<'_>,
        members: Option<&Members<'_>>,
        at: &Pointer<'_>,
    ) {
        let Some(members) = members else { return self.wrong_type("an object", value, at) };
        for fields in fields.chunks(FIELDS_PER_PASS) {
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
        let values = values_of(fields, members);
        for (field, value) in fields.iter().zip(&values) {
            let at = Pointer::Key(at, field.name);
            match value {
                Some(value) => self.value(&field.shape, *value, &at),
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
            Shape::List { .. } if value.first() != b'[' => self.wrong_type("a list", value, at),
            Shape::List { of, least } => self.list(of, *least, value, at),
            Shape::Object(fields) => self.object(fields, value, value.members().as_ref(), at),
            Shape::Link(fields) => {
                let members = value.members();
                self.object(fields, value, members.as_ref(), at);
                members.inspect(|members| self.reject_other_fields(fields, members, at));
            }
            Shape::Recurrence if self.recurrences == Recurrences::Open => {}
            Shape::Recurrence => self.recurrence(value, at),
            Shape::TaskStatus if value.is(TaskStatus::COMPLETED) => {
                let message = "`completed` is not a standard task status, so it is read as `done`";
                self.faults.add(Code::NonstandardStatus, at, value.span().start, message);
            }
            Shape::TaskStatus => self.value(&Shape::Text(shape::parses::<TaskStatus>), value, at),
        }
    }

    fn list(&mut self, of: &Shape, least: usize, list: Json<'_>, at: &Pointer<'_>) {
        if list.iter_items().take(least).count() < least {
            return self.fault(list, at, format!("{} needs at least one entry", at.field()));
        }
        for (index, item) in list.iter_items().enumerate() {
            if self.faults.is_full() {
                break;
            }
            self.value(of, item, &Pointer::Index(at, index));
        }
    }

    fn recurrence(&mut self, value: Json<'_>, at: &Pointer<'_>) {
        let fields = RecurrenceFields::read(value);
        for fault in fields.map_or_else(|fault| vec![fault], |(fields, _)| fields.faults()) {
            let below = fault.pointer().unwrap_or_default();
            let offset = value.nearest(below).span().start;
            self.faults.add(fault.code(), format_args!("{at}{below}"), offset, fault.message());
        }
    }

    fn reject_other_fields(&mut self, fields: &[Field], members: &Members<'_>, at: &Pointer<'_>) {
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
        let fix = match field.shape {
            _ if misspelt => "use exactly this spelling, in lower case",
            Shape::Nullable(_) => "add it, as null if there is none",
            Shape::List { least: 0, .. } => "add it, as [] if there are none",
            _ => "add it",
        };
        self.fault(object, at, format!("`{}` is missing; {fix}", field.name));
    }

    fn wrong_type(&mut self, wanted: &str, value: Json<'_>, at: &Pointer<'_>) {
        self.fault(
            value,
            at,
            format!("{} must be {wanted}, not {}", at.field(), value.type_name()),
        );
    }

    fn fault(&mut self, value: Json<'_>, at: &Pointer<'_>, message: impl Display) {
        self.faults.add(Code::InvalidRecord, at, value.span().start, message);
    }
}

/// The value of each field. If a key is duplicated, the last one wins.
fn values_of<'a>(fields: &[Field], members: &Members<'a>) -> [Option<Json<'a>>; FIELDS_PER_PASS] {
    // A small chained hash table, so that most keys are compared with only one field name.
    const SLOTS: usize = 64;
    let slot = |name: &[u8]| {
        let first = name.first().copied().unwrap_or_default();
        (name.len() * 7 + usize::from(first)) % SLOTS
    };
    let (mut heads, mut next) = ([None; SLOTS], [None; FIELDS_PER_PASS]);
    for (index, field) in (0_u8..).zip(fields) {
        next[usize::from(index)] = heads[slot(field.name.as_bytes())].replace(index);
    }
    let mut values = [None; FIELDS_PER_PASS];
    members.for_each(|name, &value| {
        let chain = successors(heads[slot(name)], |&index| next[usize::from(index)]);
        if let Some(index) =
            chain.map(usize::from).find(|&index| fields[index].name.as_bytes() == name)
        {
            values[index] = Some(value);
        }
    });
    values
}
