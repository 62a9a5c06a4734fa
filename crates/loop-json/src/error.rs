//! Why a text is not valid JSON.

use crate::Cursor;

/// The deepest nesting of lists and objects.
pub const MAX_NESTING: usize = 128;

/// A result whose error is [`SyntaxError`].
pub type Result<T, E = SyntaxError> = std::result::Result<T, E>;

/// The first syntax error in a text. It never quotes the text, which may be confidential.
//
// It is boxed, so that a result of the scanner stays small.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {}, column {}: {}", .0.position.0, .0.position.1, .0.cause)]
pub struct SyntaxError(Box<Inner>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Inner {
    cause: Cause,
    position: (usize, usize),
}

/// What is wrong with a text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    /// It breaks JSON's grammar. The string is the message.
    #[error("{0}")]
    Slip(String),
    /// It is nested deeper than [`MAX_NESTING`].
    #[error("nested deeper than the limit of {MAX_NESTING} levels")]
    TooDeep,
}

impl SyntaxError {
    #[cold]
    pub(crate) fn new(cause: Cause, text: &str, offset: usize) -> Self {
        Self(Box::new(Inner { cause, position: Cursor::new(text).advance(offset) }))
    }

    /// What is wrong.
    pub fn cause(&self) -> &Cause {
        &self.0.cause
    }

    /// The line and the column, both from 1. Columns count characters.
    pub fn position(&self) -> (usize, usize) {
        self.0.position
    }
}
