//! From a cron expression to its fields, by way of `croner`.

use chrono::Weekday;
use croner::CronComponent;
use croner::parser::CronParser;
use loop_schema::{Code, Error, MAX_RULE_BYTES, Result};

use super::Cron;
use crate::bits::Bits;
use crate::pattern::{self, Days, MonthMasks, Monthly, Product, Times};
use crate::rule::ByDay;
use crate::units::{Month, Wall};

// The flags that `CronComponent`'s methods take. `croner` does not export their names.
const ALL_BIT: u8 = 1;
const NTH_1ST_BIT: u8 = 1 << 1;
const LAST_BIT: u8 = 1 << 6;

const FIELDS: &str = "five fields (minute, hour, day of month, month, day of week)";

/// What each field of a cron expression chooses, in rising order.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct CronFields {
    /// From 0 to 59.
    pub minutes: Vec<u8>,
    /// From 0 to 23.
    pub hours: Vec<u8>,
    /// From 1 to 12.
    pub months: Vec<u8>,
    /// From 1 to 31, and then -1 for `L`. It is empty for a bare `*`.
    pub month_days: Vec<i8>,
    /// Empty for a bare `*`. If neither day field is, a day may match either.
    pub weekdays: Vec<ByDay>,
    /// Whether it fires whenever the clock shows a match. Otherwise each match fires exactly once.
    pub follows_clock: bool,
}

impl Cron {
    pub(crate) fn parse(expression: &str) -> Result<Self> {
        let fields = CronFields::parse(expression)?;
        let (numbers, weekdays) = (&fields.month_days, &fields.weekdays);
        let masks = if numbers.is_empty() || weekdays.is_empty() {
            MonthMasks::new(numbers, weekdays)
        } else {
            MonthMasks::new(numbers, &[]).union(&MonthMasks::new(&[], weekdays))
        };
        let days = Monthly::new(Month(0), 1, 1, pattern::months(&fields.months), masks);
        let set = |list: &[u8]| list.iter().copied().collect();
        let matches = Times::new(set(&fields.hours), set(&fields.minutes), Bits::below(1))
            .map(|times| Product { days: Days::Monthly(days), times })
            .filter(|matches| matches.first_from(Wall::FIRST).is_some())
            .ok_or_else(never_fires)?;
        Ok(Self { fields, matches })
    }
}

impl CronFields {
    /// Reads five fields, or a nickname such as `@daily`.
    ///
    /// # Errors
    /// [`Code::InvalidCron`].
    pub fn parse(expression: &str) -> Result<Self> {
        let fields = split(expression)?;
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
        let mut month_days = Vec::new();
        if is_set(day) {
            month_days = values(&pattern.days, ALL_BIT);
            month_days.extend(pattern.days.is_feature_enabled(LAST_BIT).then_some(-1));
        }
        let fields = Self {
            minutes: values(&pattern.minutes, ALL_BIT),
            hours: values(&pattern.hours, ALL_BIT),
            months: values(&pattern.months, ALL_BIT),
            month_days,
            weekdays: if is_set(weekday) { weekdays(&pattern.days_of_week) } else { Vec::new() },
            follows_clock: minute.starts_with('*') || hour.starts_with('*'),
        };
        // An empty list stands for `*`, so a field that chose nothing must not pass as one.
        let no_day = fields.month_days.is_empty() && fields.weekdays.is_empty();
        if fields.months.is_empty() || (no_day && (is_set(day) || is_set(weekday))) {
            return Err(never_fires());
        }
        Ok(fields)
    }
}

/// Refuses the forms that `croner` would take, but on which tools disagree.
fn split(expression: &str) -> Result<Vec<&str>> {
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

fn values<T: TryFrom<u16>>(component: &CronComponent, bit: u8) -> Vec<T> {
    component.get_set_values(bit).into_iter().filter_map(|value| value.try_into().ok()).collect()
}

fn weekdays(component: &CronComponent) -> Vec<ByDay> {
    let numbered = (1..=5).map(|nth| (Some(nth), NTH_1ST_BIT << (nth - 1)));
    let mut entries = Vec::new();
    for (nth, bit) in [(None, ALL_BIT)].into_iter().chain(numbered).chain([(Some(-1), LAST_BIT)]) {
        // Cron's week starts on Sunday, and ours on Monday.
        let days: Bits = values::<u8>(component, bit).iter().map(|day| (day + 6) % 7).collect();
        let days = days.iter().filter_map(|day| Weekday::try_from(u8::try_from(day).ok()?).ok());
        entries.extend(days.map(|weekday| ByDay { nth, weekday }));
    }
    entries
}

fn never_fires() -> Error {
    invalid("the cron expression can never fire: none of its months has such a day")
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidCron, "expression", message)
}
