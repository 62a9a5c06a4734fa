//! The one error type of the workspace.

use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use loop_json::{Cause, Cursor, SyntaxError};
use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::Code;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a stable [`code`](Self::code) and [`detail`](Self::detail) for programs, and a
/// sentence and a place for people.
///
/// It serializes as `{ok: false, code, detail, message}`, with `line`, `column` and `suggestion`
/// where it has them. The wording of messages may improve in any release.
///
/// ```
/// # use loop_schema::{Code, RecordKind, check_record};
/// let error = check_record(RecordKind::Loop, "{\n  oops").unwrap_err();
/// assert_eq!((error.code(), error.position()), (Code::ParseError, Some((2, 3))));
/// assert_eq!(serde_json::to_value(&error)?["line"], 2);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Inner>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Inner {
    kind: Kind,
    detail: String,
    file: Option<PathBuf>,
    position: Option<(usize, usize)>,
    pointer: Option<String>,
    suggestion: Option<String>,
}

#[derive(Debug, Clone, thiserror::Error)]
enum Kind {
    #[error("{message}")]
    Refusal { code: Code, message: String },
    /// The source is a copy that holds plain data, so a panic cannot leave it half changed.
    #[error("{message}")]
    Io { message: String, source: Arc<AssertUnwindSafe<io::Error>> },
}

impl Kind {
    fn parts(&self) -> (Code, &str, Option<io::ErrorKind>) {
        match self {
            Self::Refusal { code, message } => (*code, message, None),
            Self::Io { message, source } => (Code::IoError, message, Some(source.kind())),
        }
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.parts() == other.parts()
    }
}

impl Eq for Kind {}

impl Error {
    /// An error with no place.
    pub fn new(code: Code, detail: impl Into<String>, message: impl Into<String>) -> Self {
        Self::of(Kind::Refusal { code, message: message.into() }, detail.into())
    }

    fn of(kind: Kind, detail: String) -> Self {
        let inner =
            Inner { kind, detail, file: None, position: None, pointer: None, suggestion: None };
        Self(Box::new(inner))
    }

    /// Names the file at fault, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: impl AsRef<Path>) -> Self {
        self.0.file.get_or_insert_with(|| file.as_ref().into());
        self
    }

    /// The kind of failure.
    pub fn code(&self) -> Code {
        self.0.kind.parts().0
    }

    /// What was at fault: a field, a part of a rule, or a limit.
    pub fn detail(&self) -> &str {
        &self.0.detail
    }

    /// What is wrong and what to do, without the place. `Display` prints both.
    pub fn message(&self) -> &str {
        self.0.kind.parts().1
    }

    /// The file at fault, if one is.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The line and column at fault, both from 1. Columns count characters.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.0.position
    }

    /// A JSON Pointer to the value at fault, within the value that was being read.
    pub fn pointer(&self) -> Option<&str> {
        self.0.pointer.as_deref()
    }

    /// A replacement for the invalid text: an equivalent rule, or the name of a time zone.
    pub fn suggestion(&self) -> Option<&str> {
        self.0.suggestion.as_deref()
    }

    /// The kind of I/O error, if reading or writing failed. That error is also the
    /// [`source`](std::error::Error::source).
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.kind.parts().2
    }
}

/// Building an error, as a callback that loads a policy's text or opens a store must.
impl Error {
    /// Places the error at a byte offset of a text, as a line and a column.
    #[must_use]
    pub fn at_offset(mut self, text: &(impl AsRef<[u8]> + ?Sized), offset: usize) -> Self {
        self.0.position = Some(Cursor::new(text).advance(offset));
        self
    }

    /// Places the error at a line and a column, both counted from 1.
    #[must_use]
    pub fn at_line(mut self, line: usize, column: usize) -> Self {
        self.0.position = Some((line, column));
        self
    }

    /// Sets the JSON Pointer of the value at fault.
    #[must_use]
    pub fn with_pointer(mut self, pointer: impl Into<String>) -> Self {
        self.0.pointer = Some(pointer.into());
        self
    }

    /// Sets a value that would be valid in place of the one at fault.
    #[must_use]
    pub fn with_suggestion(mut self, suggestion: impl Into<String>) -> Self {
        self.0.suggestion = Some(suggestion.into());
        self
    }

    /// Replaces the message, and keeps everything else.
    #[must_use]
    pub fn with_message(mut self, reworded: impl Into<String>) -> Self {
        let (Kind::Refusal { message, .. } | Kind::Io { message, .. }) = &mut self.0.kind;
        *message = reworded.into();
        self
    }

    /// A failure to do something with a file. `action` is a verb, such as `read`.
    pub fn io(action: &str, error: &io::Error) -> Self {
        let copy = match error.raw_os_error() {
            Some(number) => io::Error::from_raw_os_error(number),
            None => io::Error::new(error.kind(), error.to_string()),
        };
        let message = format!("cannot {action}: {error}");
        Self::of(Kind::Io { message, source: Arc::new(AssertUnwindSafe(copy)) }, action.into())
    }

    /// The error for an input that is nested past [`MAX_NESTING`](crate::MAX_NESTING).
    pub fn too_deep() -> Self {
        Self::new(Code::LimitExceeded, "nesting", Cause::TooDeep.to_string())
    }

    /// The error for a text that is none of the allowed values of a `noun`.
    pub fn not_one_of(noun: &str, text: &str, allowed: &[&str]) -> Self {
        let loose = text.trim().replace(['-', ' '], "_");
        let message = match allowed.iter().find(|name| name.eq_ignore_ascii_case(&loose)) {
            Some(name) => {
                format!("write the {noun} as `{name}`: letter case and spelling must match exactly")
            }
            None if allowed.len() == 1 => format!("the {noun} must be `{}`", allowed.concat()),
            None => format!("the {noun} must be one of `{}`", allowed.join("`, `")),
        };
        Self::new(Code::BadRequest, noun.replace(' ', "_"), message)
    }
}

#[doc(hidden)]
impl From<SyntaxError> for Error {
    fn from(error: SyntaxError) -> Self {
        let (line, column) = error.position();
        match error.cause() {
            Cause::Slip(message) => Self::new(Code::ParseError, "json", message),
            Cause::TooDeep => Self::too_deep(),
        }
        .at_line(line, column)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = self.file() {
            write!(f, "{}: ", file.display())?;
        }
        if let Some((line, column)) = self.position() {
            write!(f, "line {line}, column {column}: ")?;
        }
        self.0.kind.fmt(f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.kind.source()
    }
}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let optional = self.position().map_or(0, |_| 2) + self.suggestion().map_or(0, |_| 1);
        let mut failure = serializer.serialize_struct("Failure", 4 + optional)?;
        failure.serialize_field("ok", &false)?;
        failure.serialize_field("code", &self.code())?;
        failure.serialize_field("detail", self.detail())?;
        failure.serialize_field("message", &self.to_string())?;
        if let Some((line, column)) = self.position() {
            failure.serialize_field("line", &line)?;
            failure.serialize_field("column", &column)?;
        }
        if let Some(suggestion) = self.suggestion() {
            failure.serialize_field("suggestion", suggestion)?;
        }
        failure.end()
    }
}

#[cfg(feature = "schemars")]
impl schemars::JsonSchema for Error {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Failure".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "description": "A request that was refused, or could not be carried out.",
            "type": "object",
            "properties": {
                "ok": { "type": "boolean", "const": false },
                "code": { "type": "string", "description": "The stable name of the failure." },
                "detail": { "type": "string", "description": "The field, rule part or limit at fault." },
                "message": { "type": "string", "description": "What is wrong, where, and what to do." },
                "line": { "type": "integer", "minimum": 1, "description": "The line at fault, from 1." },
                "column": { "type": "integer", "minimum": 1, "description": "The column at fault in characters, from 1." },
                "suggestion": { "type": "string", "description": "An equivalent rule, or the name of a time zone, to use instead." },
            },
            "required": ["ok", "code", "detail", "message"],
        })
    }
}
