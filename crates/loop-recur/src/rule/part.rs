//! The parts of a rule: how each is named, read and written.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use jiff::civil::Weekday;

use super::{ByDay, Frequency, Rule, Skip};
use crate::error::{Error, ErrorKind, Result};
use crate::scan::{pieces, trim};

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
    (Weekday::Monday, "MO"),
    (Weekday::Tuesday, "TU"),
    (Weekday::Wednesday, "WE"),
    (Weekday::Thursday, "TH"),
    (Weekday::Friday, "FR"),
    (Weekday::Saturday, "SA"),
    (Weekday::Sunday, "SU"),
];

const SKIPS: [(Skip, &str); 3] =
    [(Skip::Omit, "OMIT"), (Skip::Backward, "BACKWARD"), (Skip::Forward, "FORWARD")];

const GREGORIAN: &str = "GREGORIAN";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum RulePart {
    Rscale,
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
    Skip,
    Count,
    Until,
}

impl RulePart {
    /// In the order in which they are printed.
    pub(super) const ALL: [Self; 16] = [
        Self::Rscale,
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
        Self::Skip,
        Self::Count,
        Self::Until,
    ];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Rscale => "RSCALE",
            Self::Skip => "SKIP",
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

    /// The error for a value that this part cannot have.
    pub(super) fn invalid(self) -> Error {
        let message = format!("{} must be {}", self.name(), self.takes());
        Error::new(ErrorKind::InvalidValue, self.name(), message)
    }

    /// What its value must be.
    fn takes(self) -> &'static str {
        match self {
            Self::Rscale => GREGORIAN,
            Self::Skip => "OMIT, BACKWARD or FORWARD",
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

    /// Sets this part of a rule from its text. It gives `None` if the text is malformed.
    pub(super) fn read(self, value: &str, rule: &mut Rule) -> Option<()> {
        match self {
            Self::Rscale => value.eq_ignore_ascii_case(GREGORIAN).then_some(())?,
            Self::Freq => rule.frequency = meaning(&FREQUENCIES, value)?,
            Self::Interval => rule.interval = NonZeroU32::new(unsigned(value)?)?,
            Self::ByMonth => rule.by_month = list(value, unsigned)?,
            Self::ByWeekNo => rule.by_week_no = list(value, signed)?,
            Self::ByYearDay => rule.by_year_day = list(value, signed)?,
            Self::ByDay => rule.by_day = list(value, by_day)?,
            Self::ByMonthDay => rule.by_month_day = list(value, signed)?,
            Self::ByHour => rule.by_hour = list(value, unsigned)?,
            Self::ByMinute => rule.by_minute = list(value, unsigned)?,
            Self::BySecond => rule.by_second = list(value, unsigned)?,
            Self::BySetPos => rule.by_set_pos = list(value, signed)?,
            Self::Wkst => rule.week_start = Some(meaning(&WEEKDAYS, value)?),
            Self::Skip => rule.skip = meaning(&SKIPS, value)?,
            Self::Count => rule.count = Some(NonZeroU32::new(unsigned(value)?)?),
            Self::Until => rule.until = Some(value.parse().ok()?),
        }
        Some(())
    }

    /// Whether every number in this part of a rule is in range.
    pub(super) fn is_in_range(self, rule: &Rule) -> bool {
        fn ordinals<T: Copy + Into<i16>>(list: &[T], most: u16) -> bool {
            list.iter().all(|&nth| (1..=most).contains(&nth.into().unsigned_abs()))
        }
        let at_most = |list: &[u8], most| list.iter().all(|&number| number <= most);
        match self {
            Self::ByMonth => ordinals(&rule.by_month, 12),
            Self::ByWeekNo => ordinals(&rule.by_week_no, 53),
            Self::ByYearDay => ordinals(&rule.by_year_day, 366),
            Self::ByDay => rule.by_day.iter().all(|day| ordinals(day.nth.as_slice(), 53)),
            Self::ByMonthDay => ordinals(&rule.by_month_day, 31),
            Self::ByHour => at_most(&rule.by_hour, 23),
            Self::ByMinute => at_most(&rule.by_minute, 59),
            Self::BySecond => at_most(&rule.by_second, 60),
            Self::BySetPos => ordinals(&rule.by_set_pos, 366),
            Self::Rscale | Self::Freq | Self::Interval | Self::Wkst => true,
            Self::Skip | Self::Count | Self::Until => true,
        }
    }

    /// The value of this part of a rule, if it has one.
    pub(super) fn write(self, rule: &Rule) -> Option<String> {
        match self {
            Self::Rscale => (rule.skip != Skip::Omit).then(|| GREGORIAN.into()),
            Self::Skip => (rule.skip != Skip::Omit).then(|| rule.skip.to_string()),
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

/// As a rule writes it: `BACKWARD`.
impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(spelling(&SKIPS, *self))
    }
}

/// Reads the value of `FREQ`, in any letter case.
impl FromStr for Frequency {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        meaning(&FREQUENCIES, text).ok_or_else(|| RulePart::Freq.invalid())
    }
}

/// Reads one entry of `BYDAY`, in any letter case.
impl FromStr for ByDay {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        by_day(text).ok_or_else(|| RulePart::ByDay.invalid())
    }
}

/// Reads the value of `SKIP`, in any letter case.
impl FromStr for Skip {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        meaning(&SKIPS, text).ok_or_else(|| RulePart::Skip.invalid())
    }
}

/// The entries in their order, without duplicates.
pub(crate) fn without_duplicates<T: PartialEq>(entries: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut list = Vec::new();
    for entry in entries {
        if !list.contains(&entry) {
            list.push(entry);
        }
    }
    list
}

fn meaning<T: Copy>(table: &[(T, &str)], text: &str) -> Option<T> {
    table.iter().find(|(_, name)| name.eq_ignore_ascii_case(text)).map(|&(value, _)| value)
}

fn spelling<T: PartialEq>(table: &[(T, &'static str)], value: T) -> &'static str {
    table.iter().find(|(known, _)| *known == value).map_or("", |(_, name)| name)
}

fn list<T: PartialEq>(value: &str, read: fn(&str) -> Option<T>) -> Option<Vec<T>> {
    let mut list = Vec::new();
    for entry in pieces(value, b',') {
        let entry = read(trim(entry))?;
        if !list.contains(&entry) {
            list.push(entry);
        }
    }
    Some(list)
}

fn commas(list: &[impl ToString]) -> Option<String> {
    list.iter().map(ToString::to_string).reduce(|text, entry| text + "," + &entry)
}

fn unsigned<T: FromStr>(text: &str) -> Option<T> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn signed<T: FromStr>(text: &str) -> Option<T> {
    text.parse().ok()
}

fn by_day(entry: &str) -> Option<ByDay> {
    let (number, name) = entry.split_at_checked(entry.len().checked_sub(2)?)?;
    let nth = if number.is_empty() { None } else { Some(signed(number)?) };
    Some(ByDay { nth, weekday: meaning(&WEEKDAYS, name)? })
}
