//! Error messages for text that is not JSON.

use super::Reader;
use crate::{Cause, SyntaxError};

impl Reader<'_> {
    /// Names the likely mistake. It never quotes the text, which may be confidential.
    #[cold]
    pub(super) fn unexpected(&self, wanted: &str) -> SyntaxError {
        let rest = self.source.get(self.at..).unwrap_or_default();
        self.error(&match rest.chars().next() {
            None if self.source.trim().is_empty() => {
                "the text is empty, where JSON was expected".into()
            }
            None => format!("the text is cut off: expected {wanted}"),
            Some('/' | '#') => "JSON allows no comments; remove this one".into(),
            Some('\'' | '‘' | '’' | '“' | '”') => {
                "JSON strings need straight double quotes".into()
            }
            Some('`') => "JSON allows no Markdown fence around it; remove the fence".into(),
            Some(_) if rest.starts_with("NaN") || rest.starts_with("Infinity") => {
                "JSON has no NaN or Infinity; write null".into()
            }
            Some('\u{a0}') => "JSON allows no non-breaking space here; use a plain one".into(),
            Some(_) => format!("not valid JSON: expected {wanted}"),
        })
    }

    #[cold]
    pub(super) fn error(&self, message: &str) -> SyntaxError {
        SyntaxError::new(Cause::Slip(message.into()), self.source, self.at)
    }
}
