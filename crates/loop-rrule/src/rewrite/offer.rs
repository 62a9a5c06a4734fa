//! When a rule is outside the subset, suggesting equivalent loops in the error.

use loop_recur::jiff::Timestamp;
use loop_recur::jiff::civil::DateTime;
use loop_recur::{RuleBuilder, Zone};
use loop_schema::{Code, Error};

use super::equal::EqualLoop;
use super::search::rewrite_since;
use crate::rule::{parse_rule, without_prefix};
use crate::time::civil;
use crate::{Frequency, Rule};

/// Adds the equivalent loops, if there are any, to the error for a rule outside the subset.
pub(crate) fn with_offer(refusal: Error, text: &str, start: DateTime, zone: &Zone) -> Error {
    let Some(rule) = read(text, start) else { return refusal };
    match rewrite_since(&rule, start, zone, Timestamp::MIN) {
        Ok(loops) => offered(refusal, &rule, start, &loops),
        Err(error) if error.code() == Code::NeverFires => {
            let message = format!("{}. From this `dtstart` it never fires", refusal.message());
            refusal.with_message(message)
        }
        Err(_) => refusal,
    }
}

/// Adds the equivalent loops to an error. A single rule with the same start also becomes its
/// suggestion.
pub(crate) fn offered(refusal: Error, rule: &Rule, start: DateTime, loops: &[EqualLoop]) -> Error {
    let (offer, suggestion) = match loops {
        [EqualLoop::Rule { rule, start: own, exdates }]
            if civil(own.naive_local()) == start && exdates.is_empty() =>
        {
            (format!("For this `dtstart`, `{rule}` says the same"), Some(rule.to_string()))
        }
        [cron @ EqualLoop::Cron { .. }] => {
            (format!("From the start on, {cron} says the same"), None)
        }
        [one] => (format!("One loop says the same: {one}"), None),
        several => {
            let list: Vec<_> = several.iter().map(EqualLoop::to_string).collect();
            (format!("{} loops together say the same: {}", list.len(), list.join(", and ")), None)
        }
    };
    let is_offered_so =
        |equal: &EqualLoop| matches!(equal, EqualLoop::Rule { rule, .. } if looks_yearly(rule));
    let warning = if looks_yearly(rule) || loops.iter().any(is_offered_so) {
        ". But YEARLY with BYMONTHDAY fires monthly, in every month; for once a year, drop BYMONTHDAY and start on that date"
    } else {
        ""
    };
    let message = format!("{}. {offer}{warning}", refusal.message());
    suggestion.into_iter().fold(refusal.with_message(message), Error::with_suggestion)
}

/// Parses a rule leniently. It accepts an `RRULE:` prefix, and a `BYSETPOS` with no other `BY`
/// part. RFC 5545 forbids the latter, so we add a `BYSECOND` that repeats the start's second.
fn read(text: &str, start: DateTime) -> Option<Rule> {
    let text = without_prefix(text).unwrap_or(text).trim();
    let with_by_second = || {
        let refusal = parse_rule(text).err()?;
        let parts: RuleBuilder = text.parse().ok().filter(|_| refusal.detail() == "BYSETPOS")?;
        let rule = parts.by_second(u8::try_from(start.second())).build().ok()?;
        Some(rule).filter(|it| it.frequency() >= Frequency::Daily)
    };
    parse_rule(text).ok().or_else(with_by_second)
}

/// Whether the rule looks yearly, but in fact occurs in every month.
fn looks_yearly(rule: &Rule) -> bool {
    rule.frequency() == Frequency::Yearly
        && !rule.by_month_day().is_empty()
        && rule.by_month().is_empty()
        && rule.by_week_no().is_empty()
        && rule.by_year_day().is_empty()
        && rule.by_day().is_empty()
        && rule.by_set_pos().is_empty()
}
