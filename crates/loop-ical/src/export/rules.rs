//! A schedule as rules that all calendar apps interpret the same way.
//!
//! Apps disagree on implied days that a month lacks, on `BYSETPOS` without `BYDAY`, on `BYMONTH`
//! with an `INTERVAL`, and on plain and numbered weekdays in one list. The rules here avoid those
//! forms where they can.

use chrono::{Datelike, Months, NaiveDateTime, Weekday};
use loop_rrule::{ByDay, Frequency, Rule};
use loop_schema::IntervalUnit;

use super::writer::{part, weekday};

/// A rule with no end, and a start in its first period.
pub(super) type Part = (String, NaiveDateTime);

/// The parts of a rule of the subset, given one of its occurrences.
pub(super) fn of_rule(rule: &Rule, first: NaiveDateTime) -> Vec<Part> {
    let every = u64::from(rule.interval().get());
    let (weekdays, month_days) = (rule.by_day(), rule.by_month_day());
    let own_day = [day_of(first)];
    let text = match rule.frequency() {
        Frequency::Weekly if weekdays.is_empty() => weekly(every, &[plain(first.weekday())]),
        Frequency::Weekly => weekly(every, weekdays),
        Frequency::Monthly if weekdays.is_empty() && month_days.is_empty() => {
            monthly(every, &[], &own_day)
        }
        Frequency::Monthly => monthly(every, weekdays, month_days),
        Frequency::Yearly if month_days.is_empty() => {
            frequency("YEARLY", every)
                + &part("BYMONTH", [first.month()])
                + &part("BYMONTHDAY", own_day)
        }
        Frequency::Yearly if every == 1 => monthly(1, &[], month_days),
        Frequency::Yearly if month_days.iter().all(|day| (1..=28).contains(day)) => {
            frequency("YEARLY", every) + &part("BYMONTH", 1..=12) + &days(&[], month_days)
        }
        Frequency::Yearly => {
            let starts = (1..=12).filter_map(|month| first.with_day(1)?.with_month(month));
            return starts.map(|start| (monthly(12 * every, &[], month_days), start)).collect();
        }
        // The subset has nothing under a day.
        Frequency::Daily | Frequency::Hourly | Frequency::Minutely | Frequency::Secondly => {
            frequency("DAILY", every)
        }
    };
    vec![(text, first)]
}

pub(super) fn of_interval(every: u64, unit: IntervalUnit, anchor: NaiveDateTime) -> Vec<Part> {
    let text = match (unit, day_of(anchor)) {
        (IntervalUnit::Day, _) => frequency("DAILY", every),
        (IntervalUnit::Week, _) => weekly(every, &[plain(anchor.weekday())]),
        (IntervalUnit::Month, 31) => monthly(every, &[], &[-1]),
        (IntervalUnit::Month, day @ (29 | 30)) => return clamped(every, day, anchor),
        (IntervalUnit::Month, day) => monthly(every, &[], &[day]),
    };
    vec![(text, anchor)]
}

/// The 29th or 30th of every so many months, which in February is the last day.
fn clamped(every: u64, day: i8, anchor: NaiveDateTime) -> Vec<Part> {
    // After this many steps the series is back in the anchor's month of the year.
    let cycle = (1..12).find(|steps| (steps * every).is_multiple_of(12)).unwrap_or(12);
    let start = |step| anchor.checked_add_months(Months::new(u32::try_from(step * every).ok()?));
    let (february, others): (Vec<_>, Vec<_>) =
        (0..cycle).filter_map(start).partition(|start| start.month() == 2);
    let mut parts = if day == 30 || february.is_empty() {
        vec![(monthly(every, &[], &[day]), anchor)]
    } else if cycle * every == 12 {
        // A leap year's 29 February must not be in both rules.
        let months = (1..=12).filter(|&month| others.iter().any(|start| start.month() == month));
        let text = frequency("MONTHLY", 1) + &part("BYMONTH", months) + &days(&[], &[day]);
        others.first().map(|&start| (text, start)).into_iter().collect()
    } else {
        others.iter().map(|&start| (monthly(cycle * every, &[], &[day]), start)).collect()
    };
    parts.extend(february.iter().map(|&start| (monthly(cycle * every, &[], &[-1]), start)));
    parts
}

pub(super) fn frequency(name: &str, every: u64) -> String {
    // With a larger interval nothing occurs twice before the year 9999, and other programs use 32
    // bits for it.
    let every = every.min(i32::MAX as u64);
    format!("FREQ={name}{}", part("INTERVAL", Some(every).filter(|&every| every > 1)))
}

pub(super) fn weekly(every: u64, weekdays: &[ByDay]) -> String {
    let week_start = if every > 1 { ";WKST=MO" } else { "" };
    frequency("WEEKLY", every) + &days(weekdays, &[]) + week_start
}

pub(super) fn monthly(every: u64, weekdays: &[ByDay], month_days: &[i8]) -> String {
    frequency("MONTHLY", every) + &days(weekdays, month_days)
}

pub(super) fn days(weekdays: &[ByDay], month_days: &[i8]) -> String {
    let is_numbered = weekdays.iter().any(|day| day.nth.is_some());
    let mut entries = Vec::new();
    for day in weekdays {
        match day.nth {
            None if is_numbered => {
                entries.extend((1..=5).map(|nth| ByDay { nth: Some(nth), ..*day }))
            }
            _ => entries.push(*day),
        }
    }
    entries.sort_by_key(|day| (day.weekday.num_days_from_monday(), day.nth));
    entries.dedup();
    let spell =
        |day: &ByDay| day.nth.map(|nth| nth.to_string()).unwrap_or_default() + weekday(day.weekday);
    let mut month_days = month_days.to_vec();
    month_days.sort_by_key(|&day| (day < 0, day));
    part("BYDAY", entries.iter().map(spell)) + &part("BYMONTHDAY", month_days)
}

fn plain(weekday: Weekday) -> ByDay {
    ByDay { nth: None, weekday }
}

/// The day of the month, as `BYMONTHDAY` holds it.
fn day_of(date: impl Datelike) -> i8 {
    i8::try_from(date.day()).unwrap_or(i8::MAX)
}
