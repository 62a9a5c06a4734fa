//! Reading a rule from its text.

use std::str::FromStr;

use super::{Frequency, Rule, RuleBuilder, RulePart};
use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::scan::{cut, pieces, trim};

const MAX_RULE_BYTES: usize = 16 << 10;

/// Reads a rule, with or without the prefix `RRULE:`.
///
/// Letter case, spaces around names and values, and empty parts do not matter. Of several bad
/// parts, the error names the leftmost.
impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let rule = Self::read_parts(text)?;
        rule.check_combinations().map(|()| rule)
    }
}

/// Reads the parts of a rule, and leaves it to [`build`](RuleBuilder::build) to check that they can
/// be combined. That lets you repair a rule that RFC 5545 forbids.
impl FromStr for RuleBuilder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Rule::read_parts(text).map(Self::new)
    }
}

impl Rule {
    fn read_parts(text: &str) -> Result<Self> {
        if text.len() > MAX_RULE_BYTES {
            let message = format!("the rule is over the limit of {MAX_RULE_BYTES} bytes");
            return Err(Error::new(ErrorKind::LimitExceeded, "RRULE", message));
        }
        let text = match cut(text, b':') {
            Some((prefix, rest)) if prefix.trim().eq_ignore_ascii_case("RRULE") => rest,
            _ => text,
        };
        let mut rule = Self::new(Frequency::Daily);
        let mut seen = [false; RulePart::ALL.len()];
        for (name, value) in split(trim(text))? {
            let part =
                RulePart::ALL.into_iter().find(|part| part.name().eq_ignore_ascii_case(name));
            let part = part.ok_or_else(|| unknown(name))?;
            if std::mem::replace(&mut seen[part as usize], true) {
                let message = format!("{} must be given only once", part.name());
                return Err(Error::new(ErrorKind::Duplicate, part.name(), message));
            }
            if part.read(value, &mut rule).is_none() || !part.is_in_range(&rule) {
                return Err(if part == RulePart::Rscale {
                    other_calendar(value)
                } else {
                    part.invalid()
                });
            }
        }
        if !seen[RulePart::Freq as usize] {
            let message = "the rule needs a FREQ, such as `FREQ=WEEKLY`";
            return Err(Error::new(ErrorKind::Missing, "FREQ", message));
        }
        if seen[RulePart::Skip as usize] && !seen[RulePart::Rscale as usize] {
            let message = "SKIP is valid only together with RSCALE; add `RSCALE=GREGORIAN`";
            return Err(Error::new(ErrorKind::Conflict, "SKIP", message));
        }
        Ok(rule)
    }
}

fn unknown(name: &str) -> Error {
    let name = name.to_ascii_uppercase();
    Error::new(ErrorKind::Unsupported, &name, format!("{name} is not a part of an RFC 5545 rule"))
}

fn other_calendar(name: &str) -> Error {
    let message =
        format!("the calendar `{}` is not supported; RSCALE must be GREGORIAN", excerpt(name));
    Error::new(ErrorKind::Unsupported, "RSCALE", message)
}

/// The name and the value of each part.
fn split(text: &str) -> Result<Vec<(&str, &str)>> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_graphic());
    if !is_plain && text.contains(char::is_control) {
        let message = "the rule holds a line break or another control character; give the value of one RRULE alone";
        return Err(Error::of_whole(ErrorKind::Syntax, message));
    }
    let is_name = |name: &str| {
        (1..=32).contains(&name.len())
            && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-')
    };
    let mut parts = Vec::with_capacity(8);
    for (number, part) in (1_u32..).zip(pieces(text, b';')) {
        match cut(part, b'=').map(|(name, value)| (trim(name), trim(value))) {
            Some((name, value)) if is_name(name) => parts.push((name, value)),
            None if trim(part).is_empty() => {}
            _ => {
                let message = format!(
                    "part {number} of the rule must be written `NAME=value`, with `;` between parts"
                );
                return Err(Error::of_whole(ErrorKind::Syntax, message));
            }
        }
    }
    Ok(parts)
}
