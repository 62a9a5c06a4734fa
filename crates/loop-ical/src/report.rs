//! The answer of an import.

use loop_schema::{Code, Task, TaskLoop};
use serde::Serialize;

/// The records of a calendar, and what was changed or left out on the way.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Import {
    /// One or more loops for each series, in the file's order.
    pub loops: Vec<TaskLoop>,
    /// One-time tasks: moved occurrences, extra dates, and starts that are off their rule.
    pub tasks: Vec<Task>,
    /// The series that cannot be converted exactly. Nothing of them is among the records.
    pub skipped: Vec<Skipped>,
    /// What was changed, assumed or left out, by line, and then what holds for the whole file.
    pub notes: Vec<Note>,
}

/// A series that cannot be converted exactly.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schemars", schemars(rename = "SkippedSeries"))]
#[non_exhaustive]
pub struct Skipped {
    /// The line at fault, from 1.
    pub line: usize,
    /// The series' `UID`, which is empty if it has none.
    pub uid: String,
    /// The series' summary. It is untrusted text.
    pub title: String,
    /// The kind of fault.
    #[cfg_attr(feature = "schemars", schemars(with = "String"))]
    pub code: Code,
    /// The property, rule part or limit at fault.
    pub detail: String,
    /// What is wrong, in a sentence.
    pub reason: String,
}

/// Something that an import changed, assumed or left out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schemars", schemars(rename = "ImportNote"))]
#[non_exhaustive]
pub struct Note {
    /// What the note is about.
    pub kind: NoteKind,
    /// Its line, from 1, unless it holds for the whole file.
    pub line: Option<usize>,
    /// The note in a sentence. It may quote untrusted text.
    pub message: String,
}

impl Note {
    /// A note that holds for the whole file.
    pub fn new(kind: NoteKind, message: impl Into<String>) -> Self {
        Self { kind, line: None, message: message.into() }
    }

    pub(crate) fn at(line: usize, kind: NoteKind, message: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::new(kind, message) }
    }
}

/// What a note of an import is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schemars", schemars(rename = "ImportNoteKind"))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NoteKind {
    /// A zone got its IANA name, or was chosen for times that have none.
    Zone,
    /// A rule became other rules, or an interval, with the same occurrences.
    Rewritten,
    /// A yearly rule with a day and no month was read as once a year.
    OnceAYear,
    /// A rule became a cron expression, which is exact from now on.
    Cron,
    /// Some times of a series became one-time tasks.
    OneTime,
    /// An exception names no occurrence, or a rule has none.
    NoOccurrence,
    /// An override has no series in the file.
    NoSeries,
    /// A series is in the file more than once.
    Duplicate,
    /// Entries that do not recur were left out.
    NotRecurring,
    /// Cancelled or completed series were left out.
    Cancelled,
    /// Series and tasks before the given time were left out.
    Past,
    /// Something that a loop cannot hold, or that is not standard, was left out.
    Ignored,
    /// A record was not written, since another file has its name.
    NotWritten,
}
