//! A schedule as rules that all calendar apps interpret the same way.
//!
//! Apps disagree on implied days that a month lacks, on `BYSETPOS` without `BYDAY`, on `BYMONTH`
//! with an `INTERVAL`, and on plain and numbered weekdays in one list. The rules here avoid those
//! forms where they can.

use loop_recur::jiff::Span;
use loop_recur::jiff::civil::DateTime;
use loop_recur::{ByDay, Frequency, Rule, Skip};

use super::writer::part;

/// A rule with no end, and a start in its first period.
pub(super) type RuleWithStart = (String, DateTime);

/// The parts of a rule of the subset or an interval, given one of its occurrences.
pub(super) fn of_rule(rule: &Rule, first: DateTime) -> Vec<RuleWithStart> {
    let every = u64::from(rule.interval().get());
    let (weekdays, month_days) = (rule.by_day(), rule.by_month_day());
    let own_day = [first.day()];
    let text = match rule.frequency() {
        Frequency::Weekly if weekdays.is_empty() => weekly(every, &[first.weekday().into()]),
        Frequency::Weekly => weekly(every, weekdays),
        // An interval in months falls back to the last day of a shorter month.
        Frequency::Monthly if rule.skip() == Skip::Backward && first.day() == 31 => {
            monthly(every, &[], &[-1])
        }
        Frequency::Monthly if rule.skip() == Skip::Backward && first.day() > 28 => {
            return clamped(every, first);
        }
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
            let starts = (1..=12).filter_map(|month| first.with().day(1).month(month).build().ok());
            return starts.map(|start| (monthly(12 * every, &[], month_days), start)).collect();
        }
        // The subset has nothing under a day.
        Frequency::Daily | Frequency::Hourly | Frequency::Minutely | Frequency::Secondly => {
            frequency("DAILY", every)
        }
    };
    vec![(text, first)]
}

/// The 29th or 30th of every so many months, which in February is the last day.
fn clamped(every: u64, anchor: DateTime) -> Vec<RuleWithStart> {
    let day = anchor.day();
    // After this many steps the series is back in the anchor's month of the year.
    let cycle = (1..12).find(|steps| (steps * every).is_multiple_of(12)).unwrap_or(12);
    let start = |step| {
        anchor.checked_add(Span::new().try_months(i64::try_from(step * every).ok()?).ok()?).ok()
    };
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
    entries.sort_by_key(|day| (day.weekday.to_monday_zero_offset(), day.nth));
    entries.dedup();
    let mut month_days = month_days.to_vec();
    month_days.sort_by_key(|&day| (day < 0, day));
    part("BYDAY", entries) + &part("BYMONTHDAY", month_days)
}
