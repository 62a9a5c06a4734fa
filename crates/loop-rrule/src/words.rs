//! A schedule in English.

use std::fmt;

use chrono::{Datelike, Month, Timelike};

use crate::Schedule;
use crate::calendar::{self, LATEST, bits};
use crate::days::{DayChoice, Start};
use crate::rule::{Frequency, Rule, Until};
use crate::schedule::Kind;

const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// The schedule in words, such as "Every 2 weeks on Monday and Friday at 09:00 (Europe/Berlin),
/// 10 times". The wording is for people, and may improve in any release.
impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut last_day = None;
        match &self.kind {
            Kind::Manual => f.write_str("On demand")?,
            Kind::OnWake(source) => write!(f, "When {source} wakes it")?,
            #[cfg(feature = "cron")]
            Kind::Cron(cron) => write!(f, "{cron} ({})", self.zone.name)?,
            Kind::Days { rule, start, .. } => {
                write!(f, "{} at {} ({})", days(rule, *start), clock(start.time), self.zone.name)?;
                match (rule.count, rule.until) {
                    (Some(1), _) => f.write_str(", once")?,
                    (Some(count), _) => write!(f, ", {count} times")?,
                    (_, Some(until @ Until::Day(day))) if until.instant(&self.zone) <= self.end => {
                        last_day = Some(day)
                    }
                    _ => {}
                }
            }
        }
        if let Some(day) = last_day {
            write!(f, ", through {}", calendar::date(day))?;
        } else if self.end < LATEST {
            let end = Start::new(self.end, &self.zone);
            write!(f, ", until {} {}", calendar::date(end.day), clock(end.time))?;
        }
        match self.exdates.instants().len() {
            0 => Ok(()),
            1 => f.write_str(", except 1 date"),
            count => write!(f, ", except {count} dates"),
        }
    }
}

fn days(rule: &Rule, start: Start) -> String {
    let unit = match rule.frequency {
        Frequency::Daily => "day",
        Frequency::Weekly => "week",
        Frequency::Monthly => "month",
        Frequency::Yearly => "year",
    };
    let every = if rule.interval == 1 {
        format!("Every {unit}")
    } else {
        format!("Every {} {unit}s", rule.interval)
    };
    let (choice, date) = (rule.effective_choice(start), calendar::date(start.day));
    match (rule.frequency, weekdays(&choice), day_numbers(&choice)) {
        (Frequency::Yearly, _, Some(numbers)) if rule.choice.has_numbers() => {
            format!("{every} on {numbers} of each month")
        }
        (Frequency::Yearly, ..) => {
            format!("{every} on {} {}", date.day(), month_name(date.month0()))
        }
        (_, _, Some(numbers)) if rule.clamps && date.day() > 28 => {
            format!("{every} on {numbers}, or the last day of a shorter month,")
        }
        (_, Some(weekdays), Some(numbers)) => {
            format!("{every} on {numbers} when that is {}", weekdays.replace(" and ", " or "))
        }
        (_, Some(days), None) | (_, None, Some(days)) => format!("{every} on {days}"),
        (_, None, None) => every,
    }
}

/// "Monday to Friday", or "the 2nd Tuesday and the last Friday".
pub(crate) fn weekdays(choice: &DayChoice) -> Option<String> {
    let name = |weekday: u32| WEEKDAYS[weekday as usize];
    let plain = run_list(choice.every_weekday.into(), |weekday| name(weekday).into());
    let numbered = choice
        .numbered_weekdays()
        .map(|(nth, weekday)| format!("the {} {}", ordinal(nth), name(weekday)));
    choice.has_weekdays().then(|| join(plain.into_iter().chain(numbered)))
}

/// "the 1st and 15th", or "the last day".
pub(crate) fn day_numbers(choice: &DayChoice) -> Option<String> {
    let from_start = run_list(choice.from_start.into(), |day| ordinal(day as i32 + 1));
    let from_end =
        choice.numbers().filter(|&nth| nth < 0).map(|nth| format!("{} day", ordinal(nth)));
    choice.has_numbers().then(|| format!("the {}", join(from_start.into_iter().chain(from_end))))
}

pub(crate) fn month_name(month0: u32) -> &'static str {
    Month::try_from(month0 as u8 + 1).map_or("", |month| month.name())
}

/// The members of a set, with three or more in a row as "first to last".
pub(crate) fn run_list(set: u64, name: impl Fn(u32) -> String) -> Vec<String> {
    let mut names = Vec::new();
    for first in bits(set & !(set << 1)) {
        match (set >> first).trailing_ones() {
            length @ ..3 => names.extend((first..first + length).map(&name)),
            length => names.push(format!("{} to {}", name(first), name(first + length - 1))),
        }
    }
    names
}

pub(crate) fn join(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<_> = items.into_iter().collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

fn ordinal(nth: i32) -> String {
    match (nth, nth % 10) {
        (-1, _) => "last".into(),
        (..0, _) => format!("{}-to-last", ordinal(-nth)),
        (11..=13, _) | (_, 0 | 4..) => format!("{nth}th"),
        (_, 1) => format!("{nth}st"),
        (_, 2) => format!("{nth}nd"),
        _ => format!("{nth}rd"),
    }
}

fn clock(seconds: i64) -> String {
    let time = calendar::utc(seconds).time();
    if time.second() == 0 {
        format!("{:02}:{:02}", time.hour(), time.minute())
    } else {
        time.to_string()
    }
}
