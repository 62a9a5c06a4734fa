//! The one error type of the workspace.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::internal::Cursor;
use crate::{Code, MAX_NESTING};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a stable [`code`](Self::code) and [`detail`](Self::detail) for programs, and a
/// sentence and a place for people.
///
/// It serializes as `{ok: false, code, detail, message}`. The wording of messages may improve in
/// any release.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Inner>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Inner {
    code: Code,
    detail: String,
    message: String,
    file: Option<PathBuf>,
    position: Option<(usize, usize)>,
}

impl Error {
    /// An error with no place.
    pub fn new(code: Code, detail: impl Into<String>, message: impl Into<String>) -> Self {
        let (detail, message) = (detail.into(), message.into());
        Self(Box::new(Inner { code, detail, message, file: None, position: None }))
    }

    /// Names the file at fault, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: impl AsRef<Path>) -> Self {
        self.0.file.get_or_insert_with(|| file.as_ref().into());
        self
    }

    /// The kind of failure.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// What was at fault: a field, a part of a rule, or a limit.
    pub fn detail(&self) -> &str {
        &self.0.detail
    }

    /// What is wrong and what to do, without the place. `Display` prints both.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file at fault, if one is.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The line and column at fault, both from 1. Columns count characters.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.0.position
    }
}

// Constructors for the crates of this workspace, and no part of the public API.
#[doc(hidden)]
impl Error {
    #[must_use]
    pub fn at_offset(mut self, text: &(impl AsRef<[u8]> + ?Sized), offset: usize) -> Self {
        self.0.position = Some(Cursor::new(text).advance(offset));
        self
    }

    pub fn io(action: &str, error: &io::Error) -> Self {
        Self::new(Code::IoError, action, format!("cannot {action}: {error}"))
    }

    pub fn too_deep() -> Self {
        Self::new(
            Code::LimitExceeded,
            "nesting",
            format!("nested deeper than the limit of {MAX_NESTING} levels"),
        )
    }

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

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = self.file() {
            write!(f, "{}: ", file.display())?;
        }
        if let Some((line, column)) = self.position() {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut failure = serializer.serialize_struct("Failure", 4)?;
        failure.serialize_field("ok", &false)?;
        failure.serialize_field("code", &self.code())?;
        failure.serialize_field("detail", self.detail())?;
        failure.serialize_field("message", &self.to_string())?;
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
            },
            "required": ["ok", "code", "detail", "message"],
        })
    }
}
