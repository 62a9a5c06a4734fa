//! From a cron expression to sets of bits, by way of `croner`.

use croner::CronComponent;
use croner::parser::CronParser;
use loop_schema::{Code, Error, MAX_RULE_BYTES, Result};

use super::Cron;
use crate::days::{DayChoice, MonthMasks, Monthly};

// The flags that `CronComponent`'s methods take. `croner` does not export their names.
const ALL_BIT: u8 = 1;
const NTH_1ST_BIT: u8 = 1 << 1;
const LAST_BIT: u8 = 1 << 6;

const FIELDS: &str = "five fields (minute, hour, day of month, month, day of week)";

impl Cron {
    pub(crate) fn parse(expression: &str) -> Result<Self> {
        let fields = admit(expression)?;
        let parsed = CronParser::builder().sloppy_ranges(true).build().parse(expression).map_err(|error| {
            let cause = error.to_string();
            invalid(format!("the cron expression cannot be read ({}); it needs {FIELDS}, with values in range and ranges that do not wrap", cause.trim_end_matches('.')))
        })?;
        let pattern = &parsed.pattern;
        // `@daily` and its kin have been expanded by now.
        let fields = if fields.len() == 1 {
            pattern.as_str().split_ascii_whitespace().collect()
        } else {
            fields
        };
        let [minute, hour, day, _, weekday] = fields[..] else {
            return Err(invalid(format!("cron needs {FIELDS}")));
        };

        let is_set = |field| !matches!(field, "*" | "?");
        // Cron's week starts on Sunday, and ours on Monday.
        let weekdays = |bit| {
            let set = set(&pattern.days_of_week, bit) as u8;
            (set >> 1 | set << 6) & 0x7f
        };
        let mut choice = DayChoice::default();
        if is_set(day) {
            choice.from_start = (set(&pattern.days, ALL_BIT) >> 1) as u32;
            choice.from_end = pattern.days.is_feature_enabled(LAST_BIT).into();
        }
        if is_set(weekday) {
            choice.every_weekday = weekdays(ALL_BIT);
            choice.nth_weekday = std::array::from_fn(|nth| weekdays(NTH_1ST_BIT << nth));
            choice.nth_last_weekday[0] = weekdays(LAST_BIT);
        }
        let every_day = if is_set(day) || is_set(weekday) { 0 } else { u32::MAX };
        let masks = MonthMasks::new(|length, first| {
            every_day | choice.by_number(length) | choice.by_weekday(length, first)
        });
        let months = (set(&pattern.months, ALL_BIT) >> 1) as u16;
        let cron = Self {
            minutes: set(&pattern.minutes, ALL_BIT),
            hours: set(&pattern.hours, ALL_BIT),
            months,
            choice,
            days: Monthly::new(0, 1, 1, months, masks),
            follows_clock: minute.starts_with('*') || hour.starts_with('*'),
        };
        if cron.minutes == 0 || cron.hours == 0 || cron.days.first_from(0).is_none() {
            return Err(invalid(
                "the cron expression can never fire: none of its months has such a day",
            ));
        }
        Ok(cron)
    }
}

/// Refuses the forms that `croner` would take, but on which tools disagree.
fn admit(expression: &str) -> Result<Vec<&str>> {
    if expression.len() > MAX_RULE_BYTES {
        return Err(invalid(format!(
            "the cron expression is over the limit of {MAX_RULE_BYTES} bytes"
        )));
    }
    if !expression.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ' || byte == b'\t') {
        return Err(invalid("the cron expression may hold only ASCII, on one line"));
    }
    let fields: Vec<_> = expression.split_ascii_whitespace().collect();
    let entries = || fields.iter().flat_map(|field| field.split(','));
    match fields[..] {
        [nickname] if nickname.starts_with('@') => Ok(fields),
        [_, _, day, _, _] if day.contains(['W', 'w']) || expression.contains('+') => Err(invalid(
            "tools disagree on `W` and `+` in cron, so they are refused; name the days",
        )),
        [_, _, _, _, _] if entries().any(|entry| entry.starts_with('/')) => {
            Err(invalid("a step needs a start, as in `*/15`"))
        }
        [_, _, _, _, _]
            if entries()
                .any(|entry| entry.split_once('#').is_some_and(|(_, nth)| nth.len() != 1)) =>
        {
            Err(invalid("`#` takes one number from 1 to 5, as in `TUE#2`"))
        }
        [_, _, _, _, _] => Ok(fields),
        _ => Err(invalid(format!(
            "cron needs {FIELDS}, and this has {}; there is none for seconds or years",
            fields.len()
        ))),
    }
}

fn set(component: &CronComponent, bit: u8) -> u64 {
    component.get_set_values(bit).into_iter().fold(0, |set, value| set | 1 << value)
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidCron, "expression", message)
}
