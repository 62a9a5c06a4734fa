//! Reading a rule from its text.

use std::str::FromStr;

use loop_schema::wire::is_blank;
use loop_schema::{Code, Error, MAX_RULE_BYTES, Result};

use super::{Frequency, Part, Rule};

/// Reads the whole grammar. Letter case, spaces around names and values, and empty parts do not
/// matter. A refusal is [`Code::InvalidRrule`], and its detail names the part at fault.
impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let rule = read(text, |_, _| true, refusal)?;
        rule.check_across_parts().map(|()| rule)
    }
}

impl Rule {
    /// What RFC 5545 forbids, but for `COUNT` with `UNTIL`.
    fn check_across_parts(&self) -> Result<()> {
        use Frequency::{Daily, Monthly, Weekly, Yearly};
        let (frequency, by_week) = (self.frequency, !self.by_week_no.is_empty());
        let chooses =
            self.has_day_part() || self.has_time_part() || by_week || !self.by_month.is_empty();
        let (name, message) = if by_week && frequency != Yearly {
            ("BYWEEKNO", "BYWEEKNO goes only with FREQ=YEARLY")
        } else if !self.by_year_day.is_empty() && (Daily..=Monthly).contains(&frequency) {
            ("BYYEARDAY", "BYYEARDAY does not go with FREQ=DAILY, WEEKLY or MONTHLY")
        } else if self.has_numbered_day() && frequency < Monthly {
            ("BYDAY", "a numbered BYDAY, such as 2MO, goes only with FREQ=MONTHLY or FREQ=YEARLY")
        } else if self.has_numbered_day() && by_week {
            ("BYDAY", "a numbered BYDAY, such as 2MO, does not go with BYWEEKNO")
        } else if !self.by_month_day.is_empty() && frequency == Weekly {
            ("BYMONTHDAY", "BYMONTHDAY does not go with FREQ=WEEKLY")
        } else if !self.by_set_pos.is_empty() && !chooses {
            ("BYSETPOS", "BYSETPOS needs another BY part, whose times it picks from")
        } else {
            return Ok(());
        };
        Err(invalid(name, message))
    }
}

pub(crate) fn invalid(detail: &str, message: impl Into<String>) -> Error {
    Error::new(Code::InvalidRrule, detail, message)
}

fn check_text(text: &str) -> Result<()> {
    if is_blank(text) {
        return Err(invalid("rrule", "`rrule` must be a rule, such as `FREQ=WEEKLY;BYDAY=MO`"));
    }
    if text.len() > MAX_RULE_BYTES {
        let message = format!("the rule is over the limit of {MAX_RULE_BYTES} bytes");
        return Err(invalid("oversized", message));
    }
    Ok(())
}

pub(crate) fn without_prefix(text: &str) -> Option<&str> {
    text.split_once(':')
        .filter(|(prefix, _)| prefix.trim().eq_ignore_ascii_case("RRULE"))
        .map(|(_, rest)| rest)
}

/// Reads the parts from left to right. The first that is unknown, has a bad value or is not
/// `allowed` gets the `refusal` for its name.
pub(super) fn read(
    text: &str,
    allowed: fn(&Rule, Part) -> bool,
    refusal: fn(&str, Option<Part>) -> Error,
) -> Result<Rule> {
    check_text(text)?;
    let text = text.to_ascii_uppercase();
    let parts = split(&text)?;
    let mut rule = Rule::new(Frequency::Daily);
    for (index, &(name, value)) in parts.iter().enumerate() {
        if parts[..index].iter().any(|&(earlier, _)| earlier == name) {
            return Err(invalid(name, format!("{name} must be given only once")));
        }
        let part = Part::ALL.into_iter().find(|part| part.name() == name);
        if !part.is_some_and(|part| part.read(value, &mut rule).is_some() && allowed(&rule, part)) {
            return Err(refusal(name, part));
        }
    }
    if parts.iter().all(|&(name, _)| name != Part::Freq.name()) {
        return Err(invalid("FREQ", "the rule needs a FREQ, such as `FREQ=WEEKLY`"));
    }
    Ok(rule)
}

pub(super) fn refusal(name: &str, part: Option<Part>) -> Error {
    let message = match part {
        Some(part) => format!("{name} must be {}", part.takes()),
        None if matches!(name, "RSCALE" | "SKIP") => {
            format!("{name} is not supported: only the Gregorian rules of RFC 5545 are")
        }
        None => format!("{name} is no part of an RFC 5545 rule"),
    };
    invalid(name, message)
}

/// The name and the value of each part.
fn split(text: &str) -> Result<Vec<(&str, &str)>> {
    if text.contains(char::is_control) {
        let message = "the rule holds a line break or another control character; give the one RRULE value alone";
        return Err(invalid("parse", message));
    }
    if without_prefix(text).is_some() {
        return Err(invalid("parse", "the rule must not start with `RRULE:`"));
    }
    let is_name = |name: &str| {
        (1..=32).contains(&name.len())
            && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-')
    };
    let parts = (1..).zip(text.split(';')).filter(|(_, part)| !part.trim().is_empty());
    parts
        .map(|(number, part): (u32, _)| match part.split_once('=') {
            Some((name, value)) if is_name(name.trim()) => Ok((name.trim(), value.trim())),
            _ => Err(invalid(
                "parse",
                format!(
                    "part {number} of the rule must be written `NAME=value`, with `;` between parts"
                ),
            )),
        })
        .collect()
}
