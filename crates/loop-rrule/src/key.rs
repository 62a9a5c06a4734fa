//! The name of an occurrence.

use chrono::{Datelike, NaiveDate, NaiveDateTime, Timelike, Weekday};
use loop_recur::{Frequency, Recurrence, Rule, Skip};

use crate::rule::is_in_subset;

const SECOND_PASS: &str = "_2";

/// How much of the scheduled time a key includes: the least that keeps keys unique.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum KeyStyle {
    Year,
    Month,
    Week,
    WeekDate,
    Date,
    Minute,
    Second,
}

impl KeyStyle {
    pub(crate) fn of(recurrence: &Recurrence) -> Self {
        match (recurrence.cron(), recurrence.rules()) {
            (Some(cron), _) if cron.seconds() == [0] => Self::Minute,
            (None, [rule]) => Self::of_rule(rule),
            _ => Self::Second,
        }
    }

    fn of_rule(rule: &Rule) -> Self {
        let once_a_period = rule.by_month_day().is_empty()
            && rule.by_day().len() <= 1
            && rule.by_day().iter().all(|day| day.nth.is_some());
        match rule.frequency() {
            _ if !rule.by_second().is_empty() => Self::Second,
            Frequency::Secondly => Self::Second,
            Frequency::Minutely | Frequency::Hourly => Self::Minute,
            _ if !(rule.by_hour().is_empty() && rule.by_minute().is_empty()) => Self::Minute,
            _ if !is_in_subset(rule) || rule.skip() == Skip::Forward => Self::Date,
            Frequency::Weekly if rule.by_day().len() > 1 => Self::WeekDate,
            Frequency::Weekly => Self::Week,
            Frequency::Monthly if once_a_period => Self::Month,
            Frequency::Yearly if once_a_period => Self::Year,
            Frequency::Daily | Frequency::Monthly | Frequency::Yearly => Self::Date,
        }
    }
}

/// A key on the stack, so that looking one up allocates nothing.
pub(crate) struct KeyText {
    bytes: [u8; 21],
    length: usize,
}

impl KeyText {
    pub(crate) fn new(time: NaiveDateTime, style: KeyStyle, second_pass: bool) -> Self {
        let length = match style {
            KeyStyle::Year => 4,
            KeyStyle::Month => 7,
            KeyStyle::Week => 8,
            KeyStyle::WeekDate | KeyStyle::Date => 10,
            KeyStyle::Minute => 16,
            KeyStyle::Second => 19,
        };
        let mut key = Self { bytes: *b"0000-00-00T00:00:00__", length };
        if let KeyStyle::Week | KeyStyle::WeekDate = style {
            let (week, weekday) = (time.iso_week(), time.weekday().number_from_monday());
            key.bytes[..10].copy_from_slice(b"0000-W00-0");
            key.fill(&[(4, week.year().unsigned_abs()), (8, week.week()), (10, weekday)]);
        } else {
            key.fill(&[(4, time.year().unsigned_abs()), (7, time.month()), (10, time.day())]);
            key.fill(&[(13, time.hour()), (16, time.minute()), (19, time.second())]);
        }
        if second_pass && matches!(style, KeyStyle::Minute | KeyStyle::Second) {
            key.length += SECOND_PASS.len();
            key.bytes[length..key.length].copy_from_slice(SECOND_PASS.as_bytes());
        }
        key
    }

    pub(crate) fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.length]).unwrap_or_default()
    }

    /// Writes each number over the zeros that end at its position.
    fn fill(&mut self, numbers: &[(usize, u32)]) {
        for &(end, mut number) in numbers {
            for digit in self.bytes[..end].iter_mut().rev().take_while(|digit| **digit == b'0') {
                *digit += (number % 10) as u8;
                number /= 10;
            }
        }
    }
}

/// What a key names. Parsing is lenient, because the caller then compares the key with that of the
/// occurrence it finds.
pub(crate) enum Named {
    /// A year, month, week or day that starts on this date.
    Period(NaiveDate),
    /// A local time, and whether it is the second pass of a fold.
    Time(NaiveDateTime, bool),
}

/// Parses a key. If the key has a time with no seconds, `second` supplies them.
pub(crate) fn read(key: &str, second: u32) -> Option<Named> {
    let (key, second_pass) = key.strip_suffix(SECOND_PASS).map_or((key, false), |key| (key, true));
    let number = |range| key.get(range).and_then(|digits: &str| digits.parse::<u32>().ok());
    let year = number(0..4)?.try_into().ok()?;
    if key.get(5..6) == Some("W") {
        let weekday = u8::try_from(number(9..10).unwrap_or(1)).ok()?.checked_sub(1)?;
        let weekday = Weekday::try_from(weekday).ok()?;
        return NaiveDate::from_isoywd_opt(year, number(6..8)?, weekday).map(Named::Period);
    }
    let date =
        NaiveDate::from_ymd_opt(year, number(5..7).unwrap_or(1), number(8..10).unwrap_or(1))?;
    let Some(hour) = number(11..13) else { return Some(Named::Period(date)) };
    let time = date.and_hms_opt(hour, number(14..16)?, number(17..19).unwrap_or(second))?;
    Some(Named::Time(time, second_pass))
}
