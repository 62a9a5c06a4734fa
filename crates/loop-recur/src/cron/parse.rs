//! From the text of a cron expression to its fields.

use std::str::FromStr;

use jiff::civil::Weekday;

use super::field;
use super::{Cron, CronTimeline, Dialect};
use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::rule::ByDay;
use crate::sorted::{distinct, in_order};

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
    /// ```
    /// use loop_recur::{Cron, Dialect, Recurrence, jiff::civil::date};
    ///
    /// let third_friday = Cron::parse("0 15 10 ? * 6#3", Dialect::Quartz)?;
    /// let report = Recurrence::builder().cron(third_friday).zone("UTC").build()?;
    /// assert_eq!(report.next_after(date(2026, 6, 1)).unwrap().local(), date(2026, 6, 19).at(10, 15, 0, 0));
    /// # Ok::<(), loop_recur::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the expression is malformed, has a range that wraps around, or can never fire.
    pub fn parse(expression: &str, dialect: Dialect) -> Result<Self> {
        let expression = tidy(expression)?;
        let upper = expression.to_ascii_uppercase();
        let (text, layout) = match expand_nickname(&upper)? {
            Some(fields) => (fields, Dialect::Unix),
            None => (unwrap_aws(&upper, dialect), dialect),
        };
        let [second, minute, hour, day, month, weekday, year] = layout.fields(text)?;
        if layout.is_like_quartz() && (day == "?") == (weekday == "?") {
            let message = format!(
                "in the {dialect} dialect, exactly one of the day of month and the day of week must be `?`"
            );
            return Err(Error::new(ErrorKind::Conflict, "X-CRON", message));
        }
        let (month_days, nearest_weekdays) = month_days(day)?;
        let cron = Self {
            seconds: field::SECOND.list(second)?,
            minutes: field::MINUTE.list(minute)?,
            hours: field::HOUR.list(hour)?,
            month_days,
            nearest_weekdays,
            months: field::MONTH.list(month)?,
            weekdays: weekdays(weekday, layout)?,
            years: if year == "*" { Vec::new() } else { field::YEAR.list(year)? },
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

fn expand_nickname(text: &str) -> Result<Option<&str>> {
    let fields = NICKNAMES.iter().find(|(nickname, _)| *nickname == text).map(|(_, it)| *it);
    if fields.is_none() && text.starts_with('@') {
        return Err(syntax(format!(
            "`{}` is not a supported nickname; use @hourly, @daily, @weekly, @monthly or @yearly",
            excerpt(text)
        )));
    }
    Ok(fields)
}

/// EventBridge writes its expressions as `cron(0 9 * * ? *)`.
fn unwrap_aws(text: &str, dialect: Dialect) -> &str {
    let inside = text.strip_prefix("CRON(").and_then(|rest| rest.strip_suffix(')'));
    inside.filter(|_| dialect == Dialect::Aws).map_or(text, str::trim)
}

/// The entries of a day field. There are none if the field matches every day.
fn day_entries(text: &str) -> impl Iterator<Item = String> {
    let entries = (!matches!(text, "*" | "?")).then(|| text.split(','));
    entries.into_iter().flatten().map(|entry| entry.replace('?', "*"))
}

/// The plain days, and those with a `W`.
fn month_days(text: &str) -> Result<(Vec<i8>, Vec<i8>)> {
    let (mut plain, mut nearest) = (Vec::new(), Vec::new());
    for entry in day_entries(text) {
        let invalid = || field::MONTH_DAY.invalid(&entry);
        match entry.strip_suffix('W') {
            Some(day) => nearest.push(single_day(day).ok_or_else(invalid)?),
            None if entry.starts_with('L') => plain.push(single_day(&entry).ok_or_else(invalid)?),
            None => plain.extend(field::MONTH_DAY.list::<i8>(&entry)?),
        }
    }
    Ok((in_month_order(plain), in_month_order(nearest)))
}

/// `15`, `L` or `L-3`, numbered as in `BYMONTHDAY`.
fn single_day(text: &str) -> Option<i8> {
    let number = |text| i8::try_from(field::number(text)?).ok();
    match text.strip_prefix("L-") {
        Some(before) => number(before).filter(|&days| days <= 30).map(|days| -1 - days),
        None if text == "L" => Some(-1),
        None => number(text).filter(|day| (1..=31).contains(day)),
    }
}

/// Days that count from the start of the month come first, and then those that count from its end.
fn in_month_order(days: Vec<i8>) -> Vec<i8> {
    distinct(days.into_iter().map(i8::cast_unsigned).collect())
        .into_iter()
        .map(u8::cast_signed)
        .collect()
}

fn weekdays(text: &str, dialect: Dialect) -> Result<Vec<ByDay>> {
    let field = if dialect.is_like_quartz() { field::WEEKDAY_FROM_1 } else { field::WEEKDAY };
    // In Quartz, a lone `L` is the last day of the week.
    let text = if dialect.is_like_quartz() && text == "L" { "SAT" } else { text };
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
            found.push(ByDay { nth, weekday: Weekday::Sunday.wrapping_add(value - field.first) });
        }
    }
    let key = |day: &ByDay| (day.nth.map(i8::cast_unsigned), day.weekday.to_monday_zero_offset());
    let mut found: Vec<_> = in_order(&found, key).into_iter().copied().collect();
    found.dedup();
    Ok(found)
}

pub(super) fn syntax(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Syntax, "X-CRON", message)
}
