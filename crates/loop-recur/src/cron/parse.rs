//! From the text of a cron expression to its fields.

use std::str::FromStr;

use jiff::civil::Weekday;

use super::dialect::{ClockChanges, DayFields, Row};
use super::field;
use super::{Cron, CronTimeline, Dialect, Fold, Gap};
use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::rule::ByDay;
use crate::sorted::{distinct, in_order};
use crate::zone::Zone;

const MAX_BYTES: usize = 16 << 10;

const NODE_NICKNAMES: [(&str, &str); 4] = [
    ("@WEEKDAYS", "0 0 * * 1-5"),
    ("@WEEKENDS", "0 0 * * 0,6"),
    ("@MINUTELY", "* * * * *"),
    ("@SECONDLY", "* * * * * *"),
];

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
    /// Reads an expression in a dialect, or a nickname such as `@daily`. `CRON_TZ=ZONE` or `TZ=ZONE`
    /// may come first.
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
    /// If the expression is malformed, has a form that its dialect lacks, or can never fire.
    pub fn parse(expression: &str, dialect: Dialect) -> Result<Self> {
        let (zone, expression) = split_zone(tidy(expression)?)?;
        let upper = expression.to_ascii_uppercase();
        let (text, row) = match expand_nickname(&upper, dialect)? {
            Some(fields) if dialect == Dialect::Node => (fields, &dialect.row()),
            Some(fields) => (fields, &Dialect::Unix.row()),
            None => (unwrap_aws(&upper, dialect), &dialect.row()),
        };
        let [second, minute, hour, day, month, weekday, year] = row.split(text)?;
        if row.day_fields == DayFields::OnlyOne && (day == "?") == (weekday == "?") {
            let message = format!(
                "in the {dialect} dialect, exactly one of the day of month and the day of week must be `?`"
            );
            return Err(Error::new(ErrorKind::Conflict, "X-CRON", message));
        }
        let (seconds, minutes) =
            (field::SECOND.list(second, row)?, field::MINUTE.list(minute, row)?);
        let hours = field::HOUR.list(hour, row)?;
        let (mut month_days, mut nearest_weekdays) = month_days(day, row)?;
        let mut weekdays = weekdays(weekday, row)?;
        if row.day_fields == DayFields::EitherUnlessWhole {
            let is_whole =
                |field: &str| field.split(',').any(|it| matches!(it, "*" | "*/1" | "/1"));
            if is_whole(day) {
                (month_days, nearest_weekdays) = Default::default();
            }
            if is_whole(weekday) {
                weekdays.clear();
            }
        }
        let is_starred = |field: &str| field.starts_with(['*', '/']);
        let (gap, fold) = match dialect.row().clock_changes {
            ClockChanges::Debian if is_starred(minute) || is_starred(hour) => {
                (Gap::Skipped, Fold::Both)
            }
            ClockChanges::Debian => (Gap::AtEnd, Fold::First),
            ClockChanges::CronParser if hours.len() == 24 => (Gap::Shifted, Fold::Both),
            ClockChanges::CronParser => (Gap::Shifted, Fold::First),
            ClockChanges::SkipsGaps(fold) => (Gap::Skipped, fold),
        };
        let cron = Self {
            months: field::MONTH.list(month, row)?,
            years: if year == "*" { Vec::new() } else { field::YEAR.list(year, row)? },
            needs_both_days: match row.day_fields {
                DayFields::Both => true,
                DayFields::EitherUnlessStarred => is_starred(day) || is_starred(weekday),
                DayFields::Either | DayFields::EitherUnlessWhole | DayFields::OnlyOne => false,
            },
            seconds,
            minutes,
            hours,
            month_days,
            nearest_weekdays,
            weekdays,
            gap,
            fold,
            zone,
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

/// Takes `CRON_TZ=ZONE` or `TZ=ZONE` off the front.
fn split_zone(expression: String) -> Result<(Option<Zone>, String)> {
    let (first, rest) = expression.split_once(' ').unwrap_or((&expression, ""));
    match first.to_ascii_uppercase().split_once('=') {
        Some((name @ ("CRON_TZ" | "TZ"), _)) => {
            Ok((Some(first[name.len() + 1..].trim_matches(['"', '\'']).parse()?), rest.into()))
        }
        _ => Ok((None, expression)),
    }
}

fn expand_nickname(text: &str, dialect: Dialect) -> Result<Option<&str>> {
    if let Some(duration) = text.strip_prefix("@EVERY") {
        let rule = rule_of_duration(duration.trim());
        return Err(syntax(format!(
            "`@every` counts from when its scheduler starts, which a cron expression cannot; use a start and the rule `{}`",
            rule.as_deref().unwrap_or("FREQ=HOURLY;INTERVAL=2")
        )));
    }
    let own: &[_] = if dialect == Dialect::Node { &NODE_NICKNAMES } else { &[] };
    let fields =
        NICKNAMES.iter().chain(own).find(|(nickname, _)| *nickname == text).map(|(_, it)| *it);
    if fields.is_none() && text.starts_with('@') {
        return Err(syntax(format!(
            "`{}` is not a supported nickname; use @hourly, @daily, @weekly, @monthly or @yearly",
            excerpt(text)
        )));
    }
    Ok(fields)
}

/// The rule that steps by a duration such as `1H30M`.
fn rule_of_duration(duration: &str) -> Option<String> {
    let units = [('H', "HOURLY", 3_600), ('M', "MINUTELY", 60), ('S', "SECONDLY", 1)];
    let mut seconds = 0_u64;
    for part in duration.split_inclusive(['H', 'M', 'S']) {
        let (_, _, length) = units.iter().find(|(letter, ..)| part.ends_with(*letter))?;
        seconds += u64::from(part[..part.len() - 1].parse::<u32>().ok()?) * length;
    }
    let (_, name, length) =
        units.iter().find(|(.., length)| seconds > 0 && seconds.is_multiple_of(*length))?;
    Some(format!("FREQ={name};INTERVAL={}", seconds / length))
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
fn month_days(text: &str, row: &Row) -> Result<(Vec<i8>, Vec<i8>)> {
    let (mut plain, mut nearest) = (Vec::new(), Vec::new());
    for entry in day_entries(text) {
        let invalid = || field::MONTH_DAY.invalid(&entry);
        match entry.strip_suffix('W') {
            Some(day) => nearest.push(single_day(day).ok_or_else(invalid)?),
            None if entry.starts_with('L') => plain.push(single_day(&entry).ok_or_else(invalid)?),
            None => plain.extend(field::MONTH_DAY.list::<i8>(&entry, row)?),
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

fn weekdays(text: &str, row: &Row) -> Result<Vec<ByDay>> {
    let field = &row.weekday;
    // In Quartz, a lone `L` is the last day of the week.
    let text = if row.day_fields == DayFields::OnlyOne && text == "L" { "SAT" } else { text };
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
        if nth.is_some() && matches!(days, "*" | "") {
            return Err(field.invalid(&entry));
        }
        for value in field.entry(days, row)? {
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
