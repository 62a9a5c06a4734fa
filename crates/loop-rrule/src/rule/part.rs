//! The parts of a rule: how each is named, read and written.

use std::fmt;
use std::num::NonZeroU32;
use std::ops::RangeInclusive;

use chrono::{Datelike, NaiveDate, NaiveDateTime, Timelike, Weekday};

use super::{ByDay, Frequency, Rule, Until};

const FREQUENCIES: [(Frequency, &str); 7] = [
    (Frequency::Secondly, "SECONDLY"),
    (Frequency::Minutely, "MINUTELY"),
    (Frequency::Hourly, "HOURLY"),
    (Frequency::Daily, "DAILY"),
    (Frequency::Weekly, "WEEKLY"),
    (Frequency::Monthly, "MONTHLY"),
    (Frequency::Yearly, "YEARLY"),
];

const WEEKDAYS: [(Weekday, &str); 7] = [
    (Weekday::Mon, "MO"),
    (Weekday::Tue, "TU"),
    (Weekday::Wed, "WE"),
    (Weekday::Thu, "TH"),
    (Weekday::Fri, "FR"),
    (Weekday::Sat, "SA"),
    (Weekday::Sun, "SU"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Freq,
    Interval,
    ByMonth,
    ByWeekNo,
    ByYearDay,
    ByDay,
    ByMonthDay,
    ByHour,
    ByMinute,
    BySecond,
    BySetPos,
    Wkst,
    Count,
    Until,
}

impl Part {
    /// In the order in which they are printed.
    pub(super) const ALL: [Self; 14] = [
        Self::Freq,
        Self::Interval,
        Self::ByMonth,
        Self::ByWeekNo,
        Self::ByYearDay,
        Self::ByDay,
        Self::ByMonthDay,
        Self::ByHour,
        Self::ByMinute,
        Self::BySecond,
        Self::BySetPos,
        Self::Wkst,
        Self::Count,
        Self::Until,
    ];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Freq => "FREQ",
            Self::Interval => "INTERVAL",
            Self::ByMonth => "BYMONTH",
            Self::ByWeekNo => "BYWEEKNO",
            Self::ByYearDay => "BYYEARDAY",
            Self::ByDay => "BYDAY",
            Self::ByMonthDay => "BYMONTHDAY",
            Self::ByHour => "BYHOUR",
            Self::ByMinute => "BYMINUTE",
            Self::BySecond => "BYSECOND",
            Self::BySetPos => "BYSETPOS",
            Self::Wkst => "WKST",
            Self::Count => "COUNT",
            Self::Until => "UNTIL",
        }
    }

    /// What its value must be.
    pub(super) fn takes(self) -> &'static str {
        match self {
            Self::Freq => "SECONDLY, MINUTELY, HOURLY, DAILY, WEEKLY, MONTHLY or YEARLY",
            Self::Interval | Self::Count => "a whole number from 1 to 4294967295",
            Self::ByMonth => "months from 1 to 12 with commas between them",
            Self::ByWeekNo => "weeks from ±1 to ±53 with commas between them",
            Self::ByYearDay => "days from ±1 to ±366 with commas between them",
            Self::ByDay => {
                "weekdays from MO to SU with commas between them, each with an optional number from ±1 to ±53"
            }
            Self::ByMonthDay => "days from ±1 to ±31 with commas between them",
            Self::ByHour => "hours from 0 to 23 with commas between them",
            Self::ByMinute => "minutes from 0 to 59 with commas between them",
            Self::BySecond => "seconds from 0 to 60 with commas between them",
            Self::BySetPos => "positions from ±1 to ±366 with commas between them",
            Self::Wkst => "a weekday from MO to SU",
            Self::Until => "a real date or time, written `20261231` or `20261231T170000Z`",
        }
    }

    /// Sets this part of a rule from its value in upper case, unless that is no such value.
    pub(super) fn read(self, value: &str, rule: &mut Rule) -> Option<()> {
        let positive = || NonZeroU32::new(digits(value)?);
        let within = |range: RangeInclusive<u8>| {
            list(value, |entry| digits(entry)?.try_into().ok().filter(|it| range.contains(it)))
        };
        match self {
            Self::Freq => rule.frequency = meaning(&FREQUENCIES, value)?,
            Self::Interval => rule.interval = positive()?,
            Self::ByMonth => rule.by_month = within(1..=12)?,
            Self::ByWeekNo => rule.by_week_no = list(value, |entry| ordinal(entry, 53))?,
            Self::ByYearDay => rule.by_year_day = list(value, |entry| ordinal(entry, 366))?,
            Self::ByDay => rule.by_day = list(value, by_day)?,
            Self::ByMonthDay => rule.by_month_day = list(value, |entry| ordinal(entry, 31))?,
            Self::ByHour => rule.by_hour = within(0..=23)?,
            Self::ByMinute => rule.by_minute = within(0..=59)?,
            Self::BySecond => rule.by_second = within(0..=60)?,
            Self::BySetPos => rule.by_set_pos = list(value, |entry| ordinal(entry, 366))?,
            Self::Wkst => rule.week_start = Some(meaning(&WEEKDAYS, value)?),
            Self::Count => rule.count = Some(positive()?),
            Self::Until => rule.until = Some(until(value)?),
        }
        Some(())
    }

    /// The value of this part of a rule, if it has one.
    pub(super) fn write(self, rule: &Rule) -> Option<String> {
        match self {
            Self::Freq => Some(rule.frequency.to_string()),
            Self::Interval => (rule.interval.get() > 1).then(|| rule.interval.to_string()),
            Self::ByMonth => commas(&rule.by_month),
            Self::ByWeekNo => commas(&rule.by_week_no),
            Self::ByYearDay => commas(&rule.by_year_day),
            Self::ByDay => commas(&rule.by_day),
            Self::ByMonthDay => commas(&rule.by_month_day),
            Self::ByHour => commas(&rule.by_hour),
            Self::ByMinute => commas(&rule.by_minute),
            Self::BySecond => commas(&rule.by_second),
            Self::BySetPos => commas(&rule.by_set_pos),
            Self::Wkst => rule.week_start.map(|day| spelling(&WEEKDAYS, day).into()),
            Self::Count => rule.count.map(|count| count.to_string()),
            Self::Until => rule.until.map(|until| until.to_string()),
        }
    }
}

/// As a rule writes it: `WEEKLY`.
impl fmt::Display for Frequency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(spelling(&FREQUENCIES, *self))
    }
}

/// As a rule writes it: `-1FR`.
impl fmt::Display for ByDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(nth) = self.nth {
            write!(f, "{nth}")?;
        }
        f.write_str(spelling(&WEEKDAYS, self.weekday))
    }
}

/// As a rule writes it: `20261231T170000Z`.
impl fmt::Display for Until {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Date(day) => write!(f, "{:04}{:02}{:02}", day.year(), day.month(), day.day()),
            Self::Local(at) => {
                let day = Self::Date(at.date());
                write!(f, "{day}T{:02}{:02}{:02}", at.hour(), at.minute(), at.second())
            }
            Self::Instant(at) => write!(f, "{}Z", Self::Local(at.naive_utc())),
        }
    }
}

fn meaning<T: Copy>(table: &[(T, &str)], text: &str) -> Option<T> {
    table.iter().find(|(_, spelt)| *spelt == text).map(|&(value, _)| value)
}

fn spelling<T: PartialEq>(table: &[(T, &'static str)], value: T) -> &'static str {
    table.iter().find(|(known, _)| *known == value).map_or("", |(_, spelt)| spelt)
}

fn list<T: PartialEq>(value: &str, read: impl Fn(&str) -> Option<T>) -> Option<Vec<T>> {
    let mut list = Vec::new();
    for entry in value.split(',') {
        let entry = read(entry.trim())?;
        if !list.contains(&entry) {
            list.push(entry);
        }
    }
    Some(list)
}

fn commas(list: &[impl ToString]) -> Option<String> {
    list.iter().map(ToString::to_string).reduce(|text, entry| text + "," + &entry)
}

fn digits(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

/// A number from ±1 to ±`most`.
fn ordinal<T: TryFrom<i32>>(text: &str, most: u32) -> Option<T> {
    let number: i32 = text.parse().ok()?;
    number.try_into().ok().filter(|_| (1..=most).contains(&number.unsigned_abs()))
}

fn by_day(entry: &str) -> Option<ByDay> {
    let (number, name) = entry.split_at_checked(entry.len().checked_sub(2)?)?;
    let nth = if number.is_empty() { None } else { Some(ordinal(number, 53)?) };
    Some(ByDay { nth, weekday: meaning(&WEEKDAYS, name)? })
}

fn until(value: &str) -> Option<Until> {
    let number = |range| digits(value.get(range)?);
    let year = number(0..4)?.try_into().ok()?;
    let date = NaiveDate::from_ymd_opt(year, number(4..6)?, number(6..8)?)?;
    if value.len() == 8 {
        return Some(Until::Date(date));
    }
    let time: NaiveDateTime = date.and_hms_opt(number(9..11)?, number(11..13)?, number(13..15)?)?;
    match (value.get(8..9)?, value.get(15..)?) {
        ("T", "") => Some(Until::Local(time)),
        ("T", "Z") => Some(Until::Instant(time.and_utc())),
        _ => None,
    }
}
