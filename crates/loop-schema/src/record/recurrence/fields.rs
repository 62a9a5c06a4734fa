//! The shape of a recurrence, as one reader that the record checker and the schedule engine share.
//!
//! Each field is read on its own, so a caller can report every problem, or the first in its own
//! order. An error has the validator's code and detail, and a pointer relative to the recurrence.

use std::borrow::Cow;
use std::num::NonZeroU32;

use super::Recurrence;
pub use super::node::Node;
use crate::wire::Written;
use crate::{Code, Error, IntervalUnit, LoopId, MAX_EXDATES, MAX_RULE_BYTES, NonBlank, Result};

const KINDS: [&str; 5] = ["rrule", "cron", "interval", "manual", "on_wake"];

/// The fields of every kind.
const NAMES: [&str; 11] = [
    "kind",
    "rrule",
    "dtstart",
    "anchor_tz",
    "exdates",
    "source_ical",
    "expression",
    "every",
    "unit",
    "anchor_at",
    "source_loop_ref",
];

/// The reader keeps the names of at most this many unknown fields.
pub const MOST_UNKNOWN_FIELDS: usize = 100;

/// The fields of a recurrence, each as its value or its fault.
#[derive(Debug)]
#[allow(missing_docs, reason = "they are the fields of `Recurrence`")]
pub enum RecurrenceFields<'a> {
    Rrule(RruleFields<'a>),
    Cron { expression: Result<Cow<'a, str>>, anchor_tz: Result<Cow<'a, str>> },
    Interval { every: Result<NonZeroU32>, unit: Result<IntervalUnit>, anchor_at: Result<Written> },
    Manual,
    OnWake { source_loop_ref: Result<LoopId> },
}

/// The fields of an `rrule` recurrence.
#[derive(Debug)]
#[allow(missing_docs, reason = "they are the fields of `RruleRecurrence`")]
pub struct RruleFields<'a> {
    pub rrule: Result<Cow<'a, str>>,
    pub dtstart: Result<Written>,
    pub anchor_tz: Result<Cow<'a, str>>,
    pub exdates: Result<Vec<Result<Written>>>,
    pub source_ical: Result<()>,
}

impl<'a> RecurrenceFields<'a> {
    /// Reads the fields of a recurrence, and the names of those that its kind does not have.
    ///
    /// # Errors
    /// [`Code::InvalidRecurrence`] if the recurrence is not an object, or its kind is unknown.
    pub fn read(recurrence: impl Node<'a>) -> Result<(Self, Vec<Cow<'a, str>>)> {
        use Code::{InvalidCron, InvalidInterval, InvalidRecurrence};
        let mut object = Object::of(recurrence)?;
        let fields = match &*object.take("kind").and_then(Node::string).unwrap_or_default() {
            "rrule" => Self::Rrule(object.rrule()),
            "cron" => Self::Cron {
                expression: limit_length(
                    object.text(InvalidCron, "expression"),
                    InvalidCron,
                    "expression",
                    "expression",
                ),
                anchor_tz: object.text(InvalidCron, "anchor_tz"),
            },
            "interval" => Self::Interval {
                every: object.take("every").and_then(Node::count).ok_or_else(|| {
                    fault(InvalidInterval, "every", " must be a whole number from 1 to 4294967295")
                }),
                unit: object.parse(InvalidInterval, "unit", str::parse),
                anchor_at: object.parse(InvalidInterval, "anchor_at", Written::read),
            },
            "manual" => Self::Manual,
            "on_wake" => Self::OnWake {
                source_loop_ref: object.parse(InvalidRecurrence, "source_loop_ref", str::parse),
            },
            other => {
                let error = Error::not_one_of("recurrence kind", other, &KINDS);
                return Err(
                    Error::new(InvalidRecurrence, "kind", error.message()).with_pointer("/kind")
                );
            }
        };
        Ok((fields, object.unknown()))
    }

    /// The faults, field by field.
    pub fn faults(self) -> Vec<Error> {
        let faults = match self {
            Self::Rrule(RruleFields { rrule, dtstart, anchor_tz, exdates, source_ical }) => {
                let exdates = exdates.unwrap_or_else(|error| vec![Err(error)]);
                let others = [rrule.err(), dtstart.err(), anchor_tz.err(), source_ical.err()];
                others.into_iter().chain(exdates.into_iter().map(Result::err)).collect()
            }
            Self::Cron { expression, anchor_tz } => vec![expression.err(), anchor_tz.err()],
            Self::Interval { every, unit, anchor_at } => {
                vec![every.err(), unit.err(), anchor_at.err()]
            }
            Self::Manual => Vec::new(),
            Self::OnWake { source_loop_ref } => vec![source_loop_ref.err()],
        };
        faults.into_iter().flatten().collect()
    }
}

impl<'a> From<&'a Recurrence> for RecurrenceFields<'a> {
    fn from(recurrence: &'a Recurrence) -> Self {
        let text = |text: &'a NonBlank| Ok(text.as_str().into());
        match recurrence {
            Recurrence::Rrule(it) => Self::Rrule(RruleFields::of(
                it.rrule.as_str(),
                it.dtstart.as_str(),
                it.anchor_tz.as_str(),
                it.exdates.iter().map(|exdate| exdate.as_str()),
            )),
            Recurrence::Cron(it) => {
                Self::Cron { expression: text(&it.expression), anchor_tz: text(&it.anchor_tz) }
            }
            Recurrence::Interval(it) => Self::Interval {
                every: Ok(it.every),
                unit: Ok(it.unit),
                anchor_at: Written::read(it.anchor_at.as_str()),
            },
            Recurrence::Manual(_) => Self::Manual,
            Recurrence::OnWake(it) => {
                Self::OnWake { source_loop_ref: Ok(it.source_loop_ref.clone()) }
            }
        }
    }
}

impl<'a> RruleFields<'a> {
    /// Reads fields that were given one by one.
    pub fn of<'e>(
        rrule: &'a str,
        dtstart: &str,
        anchor_tz: &'a str,
        exdates: impl Iterator<Item = &'e str>,
    ) -> Self {
        let code = Code::InvalidRrule;
        Self {
            rrule: limit_length(non_blank(rrule.into(), code, "rrule"), code, "rrule", "oversized"),
            dtstart: Written::read(dtstart).map_err(|cause| fault_from(code, "dtstart", &cause)),
            anchor_tz: non_blank(anchor_tz.into(), code, "anchor_tz"),
            exdates: read_exdates(exdates.map(Cow::from)),
            source_ical: Ok(()),
        }
    }
}

/// The values of an object that are still to be taken.
struct Object<'a, N> {
    known: [Option<N>; NAMES.len()],
    unknown: Vec<Cow<'a, str>>,
}

impl<'a, N: Node<'a>> Object<'a, N> {
    /// If a key is duplicated, the last one wins, as in JavaScript.
    fn of(node: N) -> Result<Self> {
        let entries = node.entries().ok_or_else(|| {
            let message = "`recurrence` must be an object with a `kind`";
            Error::new(Code::InvalidRecurrence, "recurrence", message).with_pointer("")
        })?;
        let mut object = Self { known: [None; NAMES.len()], unknown: Vec::new() };
        for (key, value) in entries {
            match NAMES.iter().position(|&name| name == key) {
                Some(index) => object.known[index] = Some(value),
                None if object.unknown.len() < MOST_UNKNOWN_FIELDS => object.unknown.push(key),
                None => {}
            }
        }
        Ok(object)
    }

    fn rrule(&mut self) -> RruleFields<'a> {
        let code = Code::InvalidRrule;
        let exdates = match self.take("exdates").filter(|list| !list.is_null()).map(Node::list) {
            None => Ok(Vec::new()),
            Some(None) => Err(fault(code, "exdates", " must be a list of timestamps")),
            Some(Some(list)) => read_exdates(list.map(|item| item.string().unwrap_or_default())),
        };
        let source_ical = match self.take("source_ical").filter(|source| !source.is_null()) {
            Some(source) if source.string().is_none() => {
                Err(fault(Code::InvalidRecurrence, "source_ical", " must be a string"))
            }
            _ => Ok(()),
        };
        RruleFields {
            rrule: limit_length(self.text(code, "rrule"), code, "rrule", "oversized"),
            dtstart: self.parse(code, "dtstart", Written::read),
            anchor_tz: self.text(code, "anchor_tz"),
            exdates,
            source_ical,
        }
    }

    fn take(&mut self, name: &str) -> Option<N> {
        self.known[NAMES.iter().position(|&known| known == name)?].take()
    }

    fn text(&mut self, code: Code, name: &str) -> Result<Cow<'a, str>> {
        let value = self.take(name).ok_or_else(|| self.missing(code, name))?;
        non_blank(value.string().ok_or_else(|| fault(code, name, " must be a string"))?, code, name)
    }

    fn parse<T>(&mut self, code: Code, name: &str, read: fn(&str) -> Result<T>) -> Result<T> {
        read(&self.text(code, name)?).map_err(|cause| fault_from(code, name, &cause))
    }

    fn missing(&self, code: Code, name: &str) -> Error {
        let letters = |name: &str| name.replace(['_', '-'], "").to_ascii_lowercase();
        if self.unknown.iter().any(|key| key.len() < 32 && letters(key) == letters(name)) {
            fault(code, name, " is missing; use exactly this spelling, in lower case")
        } else {
            fault(code, name, " is missing; add it")
        }
    }

    fn unknown(mut self) -> Vec<Cow<'a, str>> {
        // A null says the same as no field at all.
        let is_set = |value: &Option<N>| value.is_some_and(|value| !value.is_null());
        let left = NAMES.into_iter().zip(self.known).filter(|(_, value)| is_set(value));
        self.unknown.extend(left.map(|(name, _)| name.into()));
        self.unknown
    }
}

/// The error for a list of more than [`MAX_EXDATES`] exdates.
pub fn too_many_exdates() -> Error {
    fault(Code::InvalidRrule, "exdates", &format!(" is over the limit of {MAX_EXDATES} entries"))
}

fn read_exdates<'e>(texts: impl Iterator<Item = Cow<'e, str>>) -> Result<Vec<Result<Written>>> {
    let read = |(index, text): (usize, Cow<'_, str>)| {
        Written::read(&text).map_err(|cause| {
            let message = format!("exdate {}: {}", index + 1, cause.message());
            Error::new(Code::InvalidRrule, "exdate", message)
                .with_pointer(format!("/exdates/{index}"))
        })
    };
    let exdates: Vec<_> = texts.take(MAX_EXDATES + 1).enumerate().map(read).collect();
    if exdates.len() > MAX_EXDATES { Err(too_many_exdates()) } else { Ok(exdates) }
}

fn non_blank<'a>(text: Cow<'a, str>, code: Code, name: &str) -> Result<Cow<'a, str>> {
    NonBlank::validate(&text).map(|()| text).map_err(|cause| fault_from(code, name, &cause))
}

fn limit_length<'a>(
    text: Result<Cow<'a, str>>,
    code: Code,
    name: &str,
    detail: &str,
) -> Result<Cow<'a, str>> {
    if text.as_ref().is_ok_and(|text| text.len() > MAX_RULE_BYTES) {
        let message = format!("`{name}` is over the limit of {MAX_RULE_BYTES} bytes");
        return Err(Error::new(code, detail, message).with_pointer(format!("/{name}")));
    }
    text
}

fn fault_from(code: Code, name: &str, cause: &Error) -> Error {
    fault(code, name, &format!(": {}", cause.message()))
}

/// The message is the field's name, and then `rest`.
fn fault(code: Code, name: &str, rest: &str) -> Error {
    Error::new(code, name, format!("`{name}`{rest}")).with_pointer(format!("/{name}"))
}
