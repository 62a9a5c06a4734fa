//! From the text of a cron expression to its fields.

use std::str::FromStr;

use jiff::civil::Weekday;

use super::field::{self, Field};
use super::{Cron, CronTimeline, Dialect};
use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::rule::ByDay;
use crate::sorted::distinct;

const MAX_BYTES: usize = 16 << 10;

const NICKNAMES: [(&str, &str); 7] = [
    ("@YEARLY", "0 0 1 1 *"),
    ("@ANNUALLY", "0 0 1 1 *"),
    ("@MONTHLY", "0 0 1 * *"),
    ("@WEEKLY", "0 0 * * SUN"),
    ("@DAILY", "0 0 * * *"),
    ("@MIDNIGHT", "0 0 * * *"),
    ("@HOURLY", "0 * * * *"),
];

/// Reads five fields in the [`Unix`](Dialect::Unix) dialect, or a nickname such as `@daily`.
impl FromStr for Cron {
    type Err = Error;

    fn from_str(expression: &str) -> Result<Self> {
        Self::parse(expression, Dialect::Unix)
    }
}

impl Cron {
    /// Reads an expression in a dialect, or a nickname such as `@daily`.
    ///
    /// # Errors
    /// If the expression is malformed, has a range that wraps around, or can never fire.
    pub fn parse(expression: &str, dialect: Dialect) -> Result<Self> {
        let expression = tidy(expression)?;
        let upper = expression.to_ascii_uppercase();
        let fields: Vec<_> = expand_nickname(&upper)?.split(' ').collect();
        let [minute, hour, day, month, weekday] = fields[..] else {
            return Err(syntax(format!(
                "cron needs five fields (minute, hour, day of month, month, day of week), and this has {}",
                fields.len()
            )));
        };
        let cron = Self {
            seconds: vec![0],
            minutes: field::MINUTE.list(minute)?,
            hours: field::HOUR.list(hour)?,
            month_days: month_days(day)?,
            months: field::MONTH.list(month)?,
            weekdays: weekdays(weekday, &field::WEEKDAY)?,
            follows_clock: minute.starts_with('*') || hour.starts_with('*'),
            expression,
            dialect,
        };
        if !CronTimeline::can_fire(&cron) {
            let message = "the cron expression can never fire: none of its months has such a day";
            return Err(Error::new(ErrorKind::Conflict, "X-CRON", message));
        }
        Ok(cron)
    }
}

/// The expression with single spaces between its fields.
fn tidy(expression: &str) -> Result<String> {
    if expression.len() > MAX_BYTES {
        let message = format!("the cron expression is over the limit of {MAX_BYTES} bytes");
        return Err(Error::new(ErrorKind::LimitExceeded, "X-CRON", message));
    }
    if !expression.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ' || byte == b'\t') {
        return Err(syntax("the cron expression may hold only ASCII, on one line"));
    }
    Ok(expression.split_ascii_whitespace().collect::<Vec<_>>().join(" "))
}

fn expand_nickname(text: &str) -> Result<&str> {
    match NICKNAMES.iter().find(|(nickname, _)| *nickname == text) {
        Some((_, fields)) => Ok(fields),
        None if text.starts_with('@') => Err(syntax(format!(
            "`{}` is not a supported nickname; use @hourly, @daily, @weekly, @monthly or @yearly",
            excerpt(text)
        ))),
        None => Ok(text),
    }
}

/// The entries of a day field. There are none if the field matches every day.
fn day_entries(text: &str) -> impl Iterator<Item = String> {
    let entries = (!matches!(text, "*" | "?")).then(|| text.split(','));
    entries.into_iter().flatten().map(|entry| entry.replace('?', "*"))
}

fn month_days(text: &str) -> Result<Vec<i8>> {
    let mut days = Vec::new();
    for entry in day_entries(text) {
        match entry.as_str() {
            "L" => days.push(-1),
            plain => days.extend(field::MONTH_DAY.list::<i8>(plain)?),
        }
    }
    Ok(in_month_order(days))
}

/// Days that count from the start of the month come first, and then those that count from its end.
fn in_month_order(days: Vec<i8>) -> Vec<i8> {
    distinct(days.into_iter().map(i8::cast_unsigned).collect())
        .into_iter()
        .map(u8::cast_signed)
        .collect()
}

fn weekdays(text: &str, field: &Field) -> Result<Vec<ByDay>> {
    let mut found = Vec::new();
    for entry in day_entries(text) {
        let (days, nth) = match entry.split_once('#') {
            Some((days, "L")) => (days, Some(-1)),
            Some((days, nth @ ("1" | "2" | "3" | "4" | "5"))) => (days, nth.parse().ok()),
            Some(_) => return Err(field.invalid(&entry)),
            None => match entry.strip_suffix('L') {
                Some(day) if !day.contains(['-', '/']) => (day, Some(-1)),
                _ => (entry.as_str(), None),
            },
        };
        let values = field.entry(days).filter(|_| nth.is_none() || days != "*");
        for value in values.ok_or_else(|| field.invalid(&entry))? {
            found.push(ByDay { nth, weekday: Weekday::Sunday.wrapping_add(value) });
        }
    }
    found.sort_by_key(|day| (day.nth.map(i8::cast_unsigned), day.weekday.to_monday_zero_offset()));
    found.dedup();
    Ok(found)
}

fn syntax(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Syntax, "X-CRON", message)
}
