//! Reading a rule, and refusing what is outside the subset.

use chrono::{NaiveDate, NaiveTime, Timelike};
use loop_schema::internal::is_blank;
use loop_schema::{Code, Error, MAX_RULE_BYTES, Result};

use super::{Frequency, Rule, Until, offer};
use crate::calendar::{self, DAY};
use crate::days::{DayChoice, Start};

/// The `NAME=value` parts of a rule, in upper case and without spaces around them.
pub(super) type Parts = Vec<(String, String)>;

pub(crate) fn invalid(detail: &str, message: impl Into<String>) -> Error {
    Error::new(Code::InvalidRrule, detail, message)
}

impl Rule {
    /// The checks on a rule's text that come before those on the other fields.
    pub(crate) fn admit(text: &str) -> Result<()> {
        if is_blank(text) {
            return Err(invalid("rrule", "`rrule` must be a rule, such as `FREQ=WEEKLY;BYDAY=MO`"));
        }
        if text.len() > MAX_RULE_BYTES {
            return Err(invalid(
                "oversized",
                format!("the rule is over the limit of {MAX_RULE_BYTES} bytes"),
            ));
        }
        Ok(())
    }

    /// Reads a rule. A refusal offers an equal rule from the subset, where there is one.
    pub(crate) fn parse(text: &str, start: Start) -> Result<Self> {
        Self::admit(text)?;
        split(text).and_then(|parts| Self::from_parts(&parts)).map_err(|error| {
            match offer::equal_rule(text, start) {
                Some(offer) => invalid(
                    error.detail(),
                    format!("{}. For this `dtstart`, `{offer}` says the same", error.message()),
                ),
                None => error,
            }
        })
    }

    pub(super) fn from_parts(parts: &Parts) -> Result<Self> {
        let (mut frequency, mut interval, mut count, mut until) = (None, 1, None, None);
        let mut choice = DayChoice::default();
        for (index, (name, value)) in parts.iter().enumerate() {
            let must = |rule: &str| invalid(name, format!("{name} must be {rule}"));
            let positive = || {
                digits(value)
                    .filter(|&number| number > 0)
                    .ok_or_else(|| must("a whole number from 1 to 4294967295"))
            };
            if parts[..index].iter().any(|(earlier, _)| earlier == name) {
                return Err(must("given only once"));
            }
            match name.as_str() {
                "FREQ" => frequency = Some(read_frequency(value).ok_or_else(|| must("DAILY, WEEKLY, MONTHLY or YEARLY; for hours and minutes, use a `cron` recurrence"))?),
                "INTERVAL" => interval = positive()?,
                "COUNT" => count = Some(positive()?),
                "UNTIL" => until = Some(read_until(value).ok_or_else(|| must("a real date or time, written `20261231` or `20261231T170000Z`"))?),
                "BYDAY" => entries(value).try_for_each(|entry| add_weekday(&mut choice, entry)).ok_or_else(|| must("weekdays from MO to SU with commas between them, each with an optional number from ±1 to ±5"))?,
                "BYMONTHDAY" => entries(value).try_for_each(|entry| add_number(&mut choice, entry)).ok_or_else(|| must("days from ±1 to ±31 with commas between them"))?,
                _ => return Err(unsupported(name)),
            }
        }
        let frequency = frequency
            .ok_or_else(|| invalid("FREQ", "the rule needs a FREQ, such as `FREQ=WEEKLY`"))?;
        let by_month = matches!(frequency, Frequency::Monthly | Frequency::Yearly);
        if choice.has_weekdays() && !matches!(frequency, Frequency::Weekly | Frequency::Monthly) {
            Err(invalid("BYDAY", "BYDAY goes only with FREQ=WEEKLY or FREQ=MONTHLY"))
        } else if !by_month && choice.numbered_weekdays().next().is_some() {
            Err(invalid("BYDAY", "a numbered BYDAY, such as 2MO, goes only with FREQ=MONTHLY"))
        } else if !by_month && choice.has_numbers() {
            Err(invalid("BYMONTHDAY", "BYMONTHDAY goes only with FREQ=MONTHLY or FREQ=YEARLY"))
        } else if count.is_some() && until.is_some() {
            Err(invalid("UNTIL", "a rule cannot have both COUNT and UNTIL; keep one"))
        } else {
            Ok(Self { frequency, interval, choice, count, until, clamps: false })
        }
    }
}

pub(super) fn split(text: &str) -> Result<Parts> {
    if text.contains(char::is_control) {
        return Err(invalid(
            "parse",
            "the rule holds a line break or another control character; give the one RRULE value alone",
        ));
    }
    if without_prefix(text).is_some() {
        return Err(invalid("parse", "the rule must not start with `RRULE:`"));
    }
    let part = |(index, part): (usize, &str)| {
        let is_name = |name: &str| {
            (1..=32).contains(&name.len())
                && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-')
        };
        match part.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
            Some((name, value)) if is_name(name) => {
                Ok((name.to_ascii_uppercase(), value.to_ascii_uppercase()))
            }
            _ => Err(invalid(
                "parse",
                format!(
                    "part {} of the rule must be written `NAME=value`, with `;` between parts",
                    index + 1
                ),
            )),
        }
    };
    text.split(';').enumerate().filter(|(_, part)| !part.trim().is_empty()).map(part).collect()
}

pub(super) fn without_prefix(text: &str) -> Option<&str> {
    text.split_once(':')
        .filter(|(prefix, _)| prefix.trim().eq_ignore_ascii_case("RRULE"))
        .map(|(_, rest)| rest)
}

pub(super) fn entries(value: &str) -> impl Iterator<Item = &str> {
    value.split(',').map(str::trim)
}

pub(super) fn read_weekday(name: &str) -> Option<u32> {
    (0..)
        .zip(["MO", "TU", "WE", "TH", "FR", "SA", "SU"])
        .find(|(_, known)| *known == name)
        .map(|(weekday, _)| weekday)
}

pub(super) fn digits(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

/// A number from ±1 to ±`most`, as its distance from that end and whether it counts from the back.
pub(super) fn ordinal(text: &str, most: u32) -> Option<(u32, bool)> {
    let number: i32 = text.parse().ok()?;
    (1..=most).contains(&number.unsigned_abs()).then(|| (number.unsigned_abs() - 1, number < 0))
}

fn unsupported(name: &str) -> Error {
    let hint = match name {
        "BYHOUR" | "BYMINUTE" | "BYSECOND" => "; the time of day comes from `dtstart`",
        "EXDATE" | "EXRULE" => "; list what to leave out in `exdates`",
        "WKST" => "; weeks start on Monday",
        _ => "",
    };
    invalid(
        name,
        format!(
            "{name} is outside the supported subset, which is FREQ, INTERVAL, BYDAY, BYMONTHDAY, COUNT and UNTIL{hint}"
        ),
    )
}

fn read_frequency(value: &str) -> Option<Frequency> {
    Some(match value {
        "DAILY" => Frequency::Daily,
        "WEEKLY" => Frequency::Weekly,
        "MONTHLY" => Frequency::Monthly,
        "YEARLY" => Frequency::Yearly,
        _ => return None,
    })
}

fn read_until(value: &str) -> Option<Until> {
    let number = |range| digits(value.get(range)?);
    let day = calendar::day_of(NaiveDate::from_ymd_opt(
        number(0..4)? as i32,
        number(4..6)?,
        number(6..8)?,
    )?);
    if value.len() == 8 {
        return Some(Until::Day(day));
    }
    let time = NaiveTime::from_hms_opt(number(9..11)?, number(11..13)?, number(13..15)?)?;
    let seconds = day * DAY + i64::from(time.num_seconds_from_midnight());
    match (value.get(8..9)?, value.get(15..)?) {
        ("T", "") => Some(Until::Local(seconds)),
        ("T", "Z") => Some(Until::Instant(seconds)),
        _ => None,
    }
}

fn add_weekday(choice: &mut DayChoice, entry: &str) -> Option<()> {
    let (number, name) = entry.split_at_checked(entry.len().checked_sub(2)?)?;
    let set = match number {
        "" => &mut choice.every_weekday,
        _ => match ordinal(number, 5)? {
            (nth, false) => &mut choice.nth_weekday[nth as usize],
            (nth, true) => &mut choice.nth_last_weekday[nth as usize],
        },
    };
    *set |= 1 << read_weekday(name)?;
    Some(())
}

fn add_number(choice: &mut DayChoice, entry: &str) -> Option<()> {
    let (nth, from_end) = ordinal(entry, 31)?;
    *if from_end { &mut choice.from_end } else { &mut choice.from_start } |= 1 << nth;
    Some(())
}
