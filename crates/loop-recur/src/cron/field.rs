//! The grammar that all cron fields share: lists, ranges, steps and names.

use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::sorted::distinct;

/// One field of an expression.
pub(super) struct Field {
    label: &'static str,
    pub(super) first: u16,
    last: u16,
    /// The names of the values from `first` on.
    names: &'static [&'static str],
    /// The forms that only this field takes, for error messages.
    also_takes: &'static str,
}

const MONTH_NAMES: [&str; 12] =
    ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];
const WEEKDAY_NAMES: [&str; 7] = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

pub(super) const SECOND: Field = Field::plain("second", 0, 59);
pub(super) const MINUTE: Field = Field::plain("minute", 0, 59);
pub(super) const HOUR: Field = Field::plain("hour", 0, 23);
pub(super) const MONTH: Field = Field { names: &MONTH_NAMES, ..Field::plain("month", 1, 12) };
pub(super) const MONTH_DAY: Field =
    Field { also_takes: ", `L`, `L-3`, `15W` or `LW`", ..Field::plain("day of month", 1, 31) };
pub(super) const WEEKDAY: Field = Field {
    names: &WEEKDAY_NAMES,
    also_takes: ", `FRIL` or `TUE#2`",
    ..Field::plain("day of week", 0, 7)
};
pub(super) const WEEKDAY_FROM_1: Field = Field { first: 1, ..WEEKDAY };
pub(super) const YEAR: Field = Field::plain("year", 1970, 2199);

impl Field {
    const fn plain(label: &'static str, first: u16, last: u16) -> Self {
        Self { label, first, last, names: &[], also_takes: "" }
    }

    /// The values of a whole field, in ascending order. `text` must be in upper case.
    pub(super) fn list<T: TryFrom<u16> + Ord>(&self, text: &str) -> Result<Vec<T>> {
        let mut values = Vec::new();
        for entry in text.split(',') {
            let found = self.entry(entry).ok_or_else(|| self.invalid(entry))?;
            values.extend(found.filter_map(|value| T::try_from(value).ok()));
        }
        Ok(distinct(values))
    }

    /// The values of one entry of a list: `*`, `5` or `5-9`, each with an optional step.
    pub(super) fn entry(&self, entry: &str) -> Option<impl Iterator<Item = u16> + use<>> {
        let (range, step) = match entry.split_once('/') {
            Some((range, step)) => (range, Some(number(step).filter(|&step| step > 0)?)),
            None => (entry, None),
        };
        let (from, to) = match range.split_once('-') {
            None if range == "*" => (self.first, self.last),
            None if step.is_some() => (self.value(range)?, self.last),
            None => (self.value(range)?, self.value(range)?),
            // A week may end on Sunday as well as start on it, so `SAT-SUN` is the weekend.
            Some((from, "SUN")) if from != "SUN" => (self.value(from)?, self.value("SUN")? + 7),
            Some((from, to)) => (self.value(from)?, self.value(to)?),
        };
        (from <= to).then(|| (from..=to).step_by(step.unwrap_or(1).into()))
    }

    fn value(&self, text: &str) -> Option<u16> {
        let named = || (self.first..).zip(self.names).find(|(_, name)| **name == text);
        let value = number(text).or_else(|| Some(named()?.0))?;
        (self.first..=self.last).contains(&value).then_some(value)
    }

    pub(super) fn invalid(&self, entry: &str) -> Error {
        let Self { label, first, last, also_takes, .. } = self;
        let message = format!(
            "`{}` is not valid in the {label} field of the cron expression; use values from {first} to {last}, ranges from low to high, steps such as `*/2`{also_takes}",
            excerpt(entry)
        );
        Error::new(ErrorKind::InvalidValue, "X-CRON", message)
    }
}

pub(super) fn number(text: &str) -> Option<u16> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}
