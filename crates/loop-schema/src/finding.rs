//! What a checker reports.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Code, Error, inert};

crate::string_enum! {
    /// How severe a [`Finding`] is.
    #[non_exhaustive]
    Severity, "severity" {
        /// Allowed, but probably not meant.
        Warning = "warning",
        /// Against the rules.
        Error = "error",
    }
}

/// One fault, with its place and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = crate::wire::schema::all_required))]
#[non_exhaustive]
pub struct Finding {
    /// Whether it is an error or a warning.
    pub severity: Severity,
    /// Its stable name.
    #[cfg_attr(feature = "schemars", schemars(with = "String"))]
    pub code: Code,
    /// The file that was checked, if the text came from one.
    pub file: Option<Arc<str>>,
    /// A JSON Pointer to the value at fault, or to where a missing one belongs.
    pub path: String,
    /// The line, from 1.
    pub line: Option<usize>,
    /// The column in characters, from 1.
    pub column: Option<usize>,
    /// What is wrong, and how to fix it.
    pub message: String,
}

/// The findings of one run of a checker, and its verdict.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Report {
    /// Whether the input passed.
    pub ok: bool,
    /// Every finding, in the order of the input.
    pub findings: Vec<Finding>,
}

impl Finding {
    /// A finding at a JSON Pointer, with the severity of its code and no file or line.
    ///
    /// ```
    /// # use loop_schema::{Code, Finding};
    /// let finding = Finding::new(Code::InvalidRecord, "/title", "it is blank");
    /// assert_eq!(finding.to_string(), "error[invalid_record] /title: it is blank");
    /// ```
    pub fn new(code: Code, path: impl Into<String>, message: impl Into<String>) -> Self {
        let (path, message) = (path.into(), message.into());
        Self {
            severity: code.severity(),
            code,
            file: None,
            path,
            line: None,
            column: None,
            message,
        }
    }

    /// Whether this is an error, and not only a warning.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl Report {
    /// Passes unless a finding is at least as severe as `fail_on`.
    ///
    /// ```
    /// # use loop_schema::{Code, Finding, Report, Severity};
    /// let findings = vec![Finding::new(Code::NeverFires, "/recurrence", "it never occurs")];
    /// assert!(Report::new(findings.clone(), Severity::Error).ok);
    /// assert!(!Report::new(findings, Severity::Warning).ok);
    /// ```
    pub fn new(findings: Vec<Finding>, fail_on: Severity) -> Self {
        Self { ok: findings.iter().all(|finding| finding.severity < fail_on), findings }
    }
}

impl From<&Error> for Finding {
    fn from(error: &Error) -> Self {
        let mut finding = Self::new(error.code(), "", error.message());
        finding.file = error.file().map(|file| file.to_string_lossy().into());
        (finding.line, finding.column) = error.position().unzip();
        finding
    }
}

/// One line, safe to print, in the format that editors recognize:
/// `file:line:column: error[code] /path: message`.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            // GitHub Actions treats a line that starts with `::` as a command.
            let guard = if file.trim_start().starts_with("::") { "./" } else { "" };
            write!(f, "{}:", inert(&format!("{guard}{file}")))?;
        }
        match self.line.zip(self.column) {
            Some((line, column)) => write!(f, "{line}:{column}: ")?,
            None if self.file.is_some() => f.write_str(" ")?,
            None => {}
        }
        let gap = if self.path.is_empty() { "" } else { " " };
        write!(
            f,
            "{}[{}]{gap}{}: {}",
            self.severity,
            self.code,
            inert(&self.path),
            inert(&self.message)
        )
    }
}
