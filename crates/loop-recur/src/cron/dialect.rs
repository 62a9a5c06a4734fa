//! The dialects of cron, and the fields that each one has.

use std::fmt;
use std::str::FromStr;

use super::parse::syntax;
use crate::error::{Error, ErrorKind, Result, excerpt};

/// The family of schedulers that a cron expression was written for.
///
/// We never guess the dialect, because `6#3` is a Friday in Quartz and a Saturday in crontab.
/// A dialect parses from and prints as its name in lower case.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// Five fields, as in crontab, Kubernetes and GitHub Actions. Sunday is 0 or 7. If both day
    /// fields are restricted, a day that matches either one fires.
    #[default]
    Unix,
    /// Seconds, and then the five fields of `Unix`, as in cron-parser, croner and n8n.
    Node,
    /// The six fields of `Node`, but a day must match both day fields.
    Spring,
    /// Seconds, the five fields, and perhaps a year. Sunday is 1, and one day field must be `?`.
    Quartz,
    /// The five fields and a year, as in EventBridge. Sunday is 1, and one day field must be `?`.
    Aws,
}

const NAMES: &str = "unix, node, spring, quartz or aws";

impl Dialect {
    fn name(self) -> &'static str {
        match self {
            Self::Unix => "unix",
            Self::Node => "node",
            Self::Spring => "spring",
            Self::Quartz => "quartz",
            Self::Aws => "aws",
        }
    }

    /// Whether Sunday is 1, and one day field must be `?`.
    pub(super) fn is_like_quartz(self) -> bool {
        matches!(self, Self::Quartz | Self::Aws)
    }

    /// The second, minute, hour, day of month, month, day of week and year of an expression.
    pub(super) fn fields(self, text: &str) -> Result<[&str; 7]> {
        let mut fields: Vec<_> = text.split_ascii_whitespace().collect();
        let given = fields.len();
        match (self, given) {
            (Self::Unix, 5) => fields = [&["0"], &fields[..], &["*"]].concat(),
            (Self::Node | Self::Spring | Self::Quartz, 6) => fields.push("*"),
            (Self::Aws, 6) => fields.insert(0, "0"),
            (Self::Quartz, 7) => {}
            _ => fields.clear(),
        }
        fields.try_into().map_err(|_| self.wrong_field_count(given))
    }

    fn wrong_field_count(self, given: usize) -> Error {
        const FIVE: &str = "minute, hour, day of month, month, day of week";
        let needed = match self {
            Self::Unix => format!("five fields ({FIVE})"),
            Self::Node | Self::Spring => format!("six fields (second, {FIVE})"),
            Self::Quartz => format!("six or seven fields (second, {FIVE}, year)"),
            Self::Aws => format!("six fields ({FIVE}, year)"),
        };
        let advice = match (self, given) {
            (Self::Unix, 6 | 7) => {
                "; for seconds or a year, name the dialect: node, spring, quartz or aws"
            }
            _ => "",
        };
        syntax(format!("{self} cron needs {needed}, and this has {given}{advice}"))
    }
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = [Self::Unix, Self::Node, Self::Spring, Self::Quartz, Self::Aws];
        all.into_iter().find(|it| it.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let message = format!("`{}` is not a cron dialect; use {NAMES}", excerpt(name));
            Error::new(ErrorKind::InvalidValue, "X-DIALECT", message)
        })
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
