//! The checker: every fault of a raw record, each with a code and a place.

mod shape;

use crate::internal::{Fault, Json, MOST_FAULTS, Members, Pointer, count, locate, record_text};
use crate::tag::{OrchestratorGraphTag, TaskLoopTag, TaskTag};
use crate::{Code, Error, Finding, Result};
use shape::{Field, Shape};

/// The types of record that a store holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum RecordKind {
    /// A [`TaskLoop`](crate::TaskLoop).
    Loop,
    /// An [`OrchestratorGraph`](crate::OrchestratorGraph).
    Graph,
    /// A [`Task`](crate::Task).
    Task,
}

/// Reports every fault in the shape of one record, in the order of the text.
///
/// A recurrence is checked for its fields and their types. Whether its rule and zone make sense is
/// for `loop-rrule` to say. No finding repeats a value of the record.
///
/// # Errors
/// [`Code::ParseError`] if the text is not JSON, and [`Code::LimitExceeded`] if it is too large or
/// too deep.
pub fn check_record(kind: RecordKind, json: &str) -> Result<Vec<Finding>> {
    let json = record_text(json)?;
    Ok(locate(json, faults_of(kind, Json::parse(json)?, Recurrences::Closed)))
}

impl RecordKind {
    /// The value of the record's `schema` field.
    pub const fn schema(self) -> &'static str {
        match self {
            Self::Loop => TaskLoopTag::V0.as_str(),
            Self::Graph => OrchestratorGraphTag::V0.as_str(),
            Self::Task => TaskTag::V0.as_str(),
        }
    }

    /// The name of the record's id field.
    pub const fn id_field(self) -> &'static str {
        self.fields()[1].name
    }

    const fn fields(self) -> &'static [Field] {
        match self {
            Self::Loop => shape::LOOP,
            Self::Graph => shape::GRAPH,
            Self::Task => shape::TASK,
        }
    }
}

/// Whether a loop's recurrence must be of a known kind and shape.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recurrences {
    /// It must.
    Closed,
    /// Any value will do, as in a stored loop.
    Open,
}

/// The faults of a record that is a document of its own.
pub fn faults_of(kind: RecordKind, record: Json<'_>, recurrences: Recurrences) -> Vec<Fault> {
    let mut faults = Vec::new();
    check_members(
        kind,
        record,
        record.members().as_ref(),
        &Pointer::Root(""),
        recurrences,
        &mut faults,
    );
    faults
}

/// Adds the faults of a record whose members the caller has read already.
pub fn check_members(
    kind: RecordKind,
    record: Json<'_>,
    members: Option<&Members<'_>>,
    at: &Pointer<'_>,
    recurrences: Recurrences,
    faults: &mut Vec<Fault>,
) {
    let mut checker = Checker { code: Code::InvalidRecord, recurrences, faults };
    match members {
        Some(members) => checker.fields(kind.fields(), record, members, at),
        None => checker.wrong_type("an object", record, at),
    }
}

struct Checker<'f> {
    code: Code,
    recurrences: Recurrences,
    faults: &'f mut Vec<Fault>,
}

impl Checker<'_> {
    fn fields(
        &mut self,
        fields: &[Field],
        object: Json<'_>,
        members: &Members<'_>,
        at: &Pointer<'_>,
    ) {
        let mut values = [None; shape::MOST_FIELDS];
        let mut next = 0;
        for (key, value) in &members.0 {
            // Keys mostly come in the table's order, so the search starts after the last match.
            if let Some(index) =
                (next..fields.len()).chain(0..next).find(|&index| key.is(fields[index].name))
            {
                values[index] = Some(*value);
                next = index + 1;
            }
        }
        for (field, value) in fields.iter().zip(values) {
            let at = Pointer::Key(at, field.name);
            match value {
                Some(value) => self.value(&field.shape, value, &at),
                None if field.required => self.missing(field, object, members, &at),
                None => {}
            }
        }
    }

    fn value(&mut self, shape: &Shape, value: Json<'_>, at: &Pointer<'_>) {
        match shape {
            _ if self.faults.len() > MOST_FAULTS => {}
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
            Shape::List { of, least, most } => match value.items() {
                None => self.wrong_type("a list", value, at),
                Some(items) if items.len() < *least => {
                    self.fault(value, at, format!("{} needs at least one entry", at.field()))
                }
                Some(items) if items.len() > *most => self.fault(
                    value,
                    at,
                    format!("{} is over the limit of {most} entries", at.field()),
                ),
                Some(items) => {
                    for (index, item) in items.into_iter().enumerate() {
                        self.value(of, item, &Pointer::Index(at, index));
                    }
                }
            },
            Shape::Object(fields) | Shape::Link(fields) => {
                let Some(members) = value.members() else {
                    return self.wrong_type("an object", value, at);
                };
                self.fields(fields, value, &members, at);
                if let Shape::Link(_) = shape {
                    self.only(fields, &members, at);
                }
            }
            Shape::Recurrence if self.recurrences == Recurrences::Open => {}
            Shape::Recurrence => {
                self.recurrence(value, at);
                self.code = Code::InvalidRecord;
            }
        }
    }

    fn recurrence(&mut self, value: Json<'_>, at: &Pointer<'_>) {
        self.code = Code::InvalidRecurrence;
        let Some(members) = value.members() else { return self.wrong_type("an object", value, at) };
        let kind = members.string("kind").unwrap_or_default();
        match shape::RECURRENCES.into_iter().find(|(name, ..)| *name == kind) {
            Some((_, code, fields)) => {
                self.code = code;
                self.fields(fields, value, &members, at);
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
                    error.message().into(),
                );
            }
        }
    }

    fn only(&mut self, fields: &[Field], members: &Members<'_>, at: &Pointer<'_>) {
        for (key, _) in &members.0 {
            let name = key.as_str().unwrap_or_default();
            if fields.iter().all(|field| field.name != name) {
                let message = "a link is a pointer, with `kind` and `ref` only; remove this field";
                self.fault(*key, &Pointer::Key(at, &name), message.into());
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
        let misspelt = members.0.iter().take(64).any(|(key, _)| {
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

    fn fault(&mut self, value: Json<'_>, at: &Pointer<'_>, message: String) {
        if self.faults.len() <= MOST_FAULTS {
            self.faults.push(Fault::new(self.code, at, value.span().start, message));
        }
    }
}
