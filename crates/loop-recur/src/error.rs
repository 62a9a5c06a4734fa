//! Why a rule, a cron expression, a zone or a recurrence was refused.

use std::convert::Infallible;
use std::fmt;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Invalid input, with its [kind](Self::kind) and the [part](Self::part) or [line](Self::line) at fault.
///
/// `Display` gives a sentence for people. Its wording may change in any release.
///
/// ```
/// use loop_recur::{ErrorKind, Rule};
///
/// let error = "FREQ=YEARLY;BYMONTH=13".parse::<Rule>().unwrap_err();
/// assert_eq!((error.kind(), error.part()), (ErrorKind::InvalidValue, Some("BYMONTH")));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    part: Option<Box<str>>,
    line: Option<usize>,
    message: String,
    suggestion: Option<Box<str>>,
}

/// What kind of mistake an [`Error`] reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text does not have the shape of a rule, a line, a cron expression or a phrase.
    Syntax,
    /// A value is malformed or out of range.
    InvalidValue,
    /// Something that is required is absent, such as `FREQ` or the start.
    Missing,
    /// Something that may be given only once was given twice.
    Duplicate,
    /// Two parts are valid alone, but cannot be combined.
    Conflict,
    /// A line, a part, a calendar or an operation is not supported.
    Unsupported,
    /// A time zone is not in the bundled database, or cannot be used.
    UnknownZone,
    /// The input is larger than a documented limit.
    LimitExceeded,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, part: &str, message: impl Into<String>) -> Self {
        Self { part: Some(part.into()), ..Self::of_whole(kind, message) }
    }

    /// An error that no single part is to blame for.
    pub(crate) fn of_whole(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, part: None, line: None, message: message.into(), suggestion: None }
    }

    /// Blames this part, unless the error already names one.
    pub(crate) fn or_part(self, part: &str) -> Self {
        Self { part: self.part.or_else(|| Some(part.into())), ..self }
    }

    pub(crate) fn at_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn suggesting(self, suggestion: Option<&str>) -> Self {
        Self { suggestion: suggestion.map(Into::into), ..self }
    }

    /// What kind of mistake it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The iCalendar name of what is at fault, in upper case: a part of a rule such as `BYDAY`, a
    /// line such as `EXDATE` or `X-CRON`, or `TZID` for a zone.
    pub fn part(&self) -> Option<&str> {
        self.part.as_deref()
    }

    /// The line of the text that is at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// A phrase that works, if the error is about a phrase in English.
    pub fn suggestion(&self) -> Option<&str> {
        self.suggestion.as_deref()
    }

    /// The sentence for people, without the line number.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<Infallible> for Error {
    fn from(never: Infallible) -> Self {
        match never {}
    }
}

/// The start of the caller's text, safe to put into a one-line message.
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 40;
    let printable = |it: char| if it.is_control() { char::REPLACEMENT_CHARACTER } else { it };
    let mut excerpt: String = text.chars().take(LONGEST).map(printable).collect();
    if text.chars().nth(LONGEST).is_some() {
        excerpt.push('…');
    }
    excerpt
}
