//! Reading a rule with this crate's limits and error codes.

use std::str::FromStr;

use loop_recur::{ErrorKind, Skip};
use loop_schema::wire::is_blank;
use loop_schema::{Code, Error, MAX_RULE_BYTES, Result};

use super::Rule;

/// Reads the whole grammar of RFC 5545. Letter case, spaces around names and values, and empty
/// parts do not matter. An error is [`Code::InvalidRrule`], and its detail names the part at fault.
impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        check_text(text)?;
        let rule = text.parse::<loop_recur::Rule>();
        let is_rfc_7529 = |name: &String| matches!(name.as_str(), "RSCALE" | "SKIP");
        if let Some(name) = parts(text).map(|(name, _)| name).find(is_rfc_7529) {
            let message = format!("{name} is not supported here; the `loop-recur` crate reads it");
            return Err(invalid(&name, message));
        }
        rule.map(Self::wrap).map_err(from_engine)
    }
}

/// The engine's rule as this crate's.
///
/// # Errors
/// [`Code::InvalidRrule`] if it has a `SKIP`, which the rewriter does not handle.
pub fn of_engine(rule: loop_recur::Rule) -> Result<Rule> {
    if rule.skip() != Skip::Omit {
        return Err(invalid("RSCALE", "a rule with RSCALE and SKIP cannot be stored as a loop"));
    }
    Ok(Rule::wrap(rule))
}

pub(crate) fn invalid(detail: &str, message: impl Into<String>) -> Error {
    Error::new(Code::InvalidRrule, detail, message)
}

/// The engine's error with this crate's code, and with the names that a record has for its fields.
pub fn from_engine(error: loop_recur::Error) -> Error {
    let (code, detail) = match (error.part(), error.kind()) {
        (Some("X-CRON" | "X-DIALECT" | "X-END"), _) => (Code::InvalidCron, "expression"),
        (Some("RRULE"), ErrorKind::LimitExceeded) => (Code::InvalidRrule, "oversized"),
        (Some("DTSTART"), _) => (Code::InvalidRrule, "dtstart"),
        (Some("TZID"), _) => (Code::InvalidRrule, "anchor_tz"),
        (Some("RDATE"), _) => (Code::InvalidRrule, "rdates"),
        (Some("EXDATE"), _) => (Code::InvalidRrule, "exdates"),
        (part, _) => (Code::InvalidRrule, part.unwrap_or("parse")),
    };
    Error::new(code, detail, error.to_string())
}

/// Refuses text that the engine would read, but that a record may not hold.
pub(super) fn check_text(text: &str) -> Result<()> {
    if is_blank(text) {
        Err(invalid("rrule", "`rrule` must be a rule, such as `FREQ=WEEKLY;BYDAY=MO`"))
    } else if text.len() > MAX_RULE_BYTES {
        Err(invalid("oversized", format!("the rule is over the limit of {MAX_RULE_BYTES} bytes")))
    } else if text.contains(char::is_control) {
        let message = "the rule holds a line break or another control character; give the value of one RRULE alone";
        Err(invalid("parse", message))
    } else if without_prefix(text).is_some() {
        Err(invalid("parse", "the rule must not start with `RRULE:`"))
    } else {
        Ok(())
    }
}

pub(crate) fn without_prefix(text: &str) -> Option<&str> {
    text.split_once(':')
        .filter(|(prefix, _)| prefix.trim().eq_ignore_ascii_case("RRULE"))
        .map(|(_, rest)| rest)
}

/// The name, in upper case, and the value of each part.
pub(super) fn parts(text: &str) -> impl Iterator<Item = (String, &str)> {
    let parts = text.split(';').filter_map(|part| part.split_once('='));
    parts.map(|(name, value)| (name.trim().to_ascii_uppercase(), value.trim()))
}
