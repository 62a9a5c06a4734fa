//! Reading a rule with this crate's limits and error codes.

mod subset;

use std::borrow::Cow;

use loop_recur::{ErrorKind, Rule};
use loop_schema::wire::is_blank;
use loop_schema::{Code, Error, MAX_RULE_BYTES, Result};

pub use subset::check_subset;
pub(crate) use subset::{is_in_subset, parse_subset};

/// Reads a rule in the whole grammar of RFC 5545, with the limits and error codes of a record.
///
/// `str::parse` gives the same [`Rule`], with the engine's errors. It also reads `RSCALE` and `SKIP`,
/// which no loop can store.
///
/// ```
/// let payday = loop_rrule::parse_rule("bysetpos=-1; freq=monthly; byday=MO,TU,WE,TH,FR")?;
/// assert_eq!(payday.to_string(), "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1");
/// assert_eq!(loop_rrule::parse_rule("FREQ=WEEKLY;BYDAY=2MO").unwrap_err().detail(), "BYDAY");
/// # Ok::<(), loop_rrule::Error>(())
/// ```
///
/// # Errors
/// [`Code::InvalidRrule`], whose detail names the part at fault.
pub fn parse_rule(text: &str) -> Result<Rule> {
    check_text(text)?;
    let is_rfc_7529 = |name: &Cow<'_, str>| matches!(&**name, "RSCALE" | "SKIP");
    if let Some(name) = parts(text).map(|(name, _)| name).find(is_rfc_7529) {
        let message = format!("{name} is not supported here; the `loop-recur` crate reads it");
        return Err(invalid(&name, message));
    }
    text.parse().map_err(from_engine)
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
fn check_text(text: &str) -> Result<()> {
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
fn parts(text: &str) -> impl Iterator<Item = (Cow<'_, str>, &str)> {
    let parts = text.split(';').filter_map(|part| part.split_once('='));
    parts.map(|(name, value)| match name.trim() {
        name if name.bytes().all(|byte| byte.is_ascii_uppercase()) => (name.into(), value.trim()),
        name => (name.to_ascii_uppercase().into(), value.trim()),
    })
}
