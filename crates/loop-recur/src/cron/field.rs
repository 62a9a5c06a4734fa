//! The grammar that all cron fields share: lists, ranges, steps and names.

use super::dialect::Row;
use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::scan::{cut, pieces};
use crate::sorted::distinct;
use crate::words::MONTHS;

/// One field of an expression.
pub(super) struct Field {
    label: &'static str,
    pub(super) first: u16,
    last: u16,
    /// After how many values the field repeats. Years never do.
    cycle: Option<u16>,
    /// The names of the values from `first` on.
    names: &'static [&'static str],
    /// Whether Sunday is the last day of the week, except at the start of a range.
    ends_on_sunday: bool,
    /// The forms that only this field takes, for error messages.
    also_takes: &'static str,
}

pub(super) const SECOND: Field = Field::plain("second", 0, 59);
pub(super) const MINUTE: Field = Field::plain("minute", 0, 59);
pub(super) const HOUR: Field = Field::plain("hour", 0, 23);
pub(super) const MONTH: Field = Field { names: &MONTHS, ..Field::plain("month", 1, 12) };
pub(super) const MONTH_DAY: Field =
    Field { also_takes: ", `L`, `L-3`, `15W` or `LW`", ..Field::plain("day of month", 1, 31) };
pub(super) const WEEKDAY_TO_6: Field = Field {
    names: &["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"],
    also_takes: ", `FRIL` or `TUE#2`",
    ..Field::plain("day of week", 0, 6)
};
pub(super) const WEEKDAY: Field = Field { last: 7, ..WEEKDAY_TO_6 };
pub(super) const WEEKDAY_FROM_1: Field = Field { first: 1, ..WEEKDAY };
pub(super) const WEEKDAY_FROM_MONDAY: Field = Field { ends_on_sunday: true, ..WEEKDAY };
pub(super) const YEAR: Field = Field { cycle: None, ..Field::plain("year", 1970, 2199) };

impl Field {
    const fn plain(label: &'static str, first: u16, last: u16) -> Self {
        let cycle = Some(last - first + 1);
        Self { label, first, last, cycle, names: &[], ends_on_sunday: false, also_takes: "" }
    }

    /// The values of a whole field, in ascending order. `text` must be in upper case.
    pub(super) fn list<T: TryFrom<u16>>(&self, text: &str, row: &Row) -> Result<Vec<T>> {
        let mut values = Vec::new();
        for entry in pieces(text, b',') {
            values.append(&mut self.entry(entry, row)?);
        }
        Ok(distinct(values).into_iter().filter_map(|it| it.try_into().ok()).collect())
    }

    /// The values of one entry of a list: `*`, `5` or `5-9`, each with an optional step.
    pub(super) fn entry(&self, entry: &str, row: &Row) -> Result<Vec<u16>> {
        let (range, step) = match cut(entry, b'/') {
            Some((range, step)) => {
                let step = number(step).filter(|&step| step > 0);
                (range, Some(step.ok_or_else(|| self.invalid(entry))?))
            }
            None => (entry, None),
        };
        let (from, to) = self.ends(range, step.is_some()).ok_or_else(|| self.invalid(entry))?;
        if step.is_some() && !row.steps_names && range.bytes().any(|it| it.is_ascii_alphabetic()) {
            return Err(self.refuse(entry, "Quartz ignores a step after a name, so use numbers"));
        }
        let step = step.unwrap_or(1).into();
        if from <= to {
            return Ok((from..=to).step_by(step).collect());
        }
        let cycle = self.cycle.ok_or_else(|| self.invalid(entry))?;
        let wrapped = (from..=to + cycle).map(|it| (it - self.first) % cycle + self.first);
        let values: Vec<_> = wrapped.step_by(step).collect();
        // A week may end on Sunday as well as start on it, so `SAT-SUN` is the weekend everywhere.
        if row.wraps || (range.contains("-SUN") && from != to + cycle) {
            return Ok(values);
        }
        let spell = |run: &[u16]| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        };
        let runs: Vec<_> = values.chunk_by(|one, next| one + 1 == *next).map(spell).collect();
        Err(self
            .refuse(entry, &format!("a range cannot wrap around, so write `{}`", runs.join(","))))
    }

    fn ends(&self, range: &str, has_step: bool) -> Option<(u16, u16)> {
        Some(match cut(range, b'-') {
            None if range == "*" || (range.is_empty() && has_step) => {
                (self.first + u16::from(self.ends_on_sunday), self.last)
            }
            None if has_step => (self.value(range)?, self.last),
            None => (self.value(range)?, self.value(range)?),
            Some((from, to)) if self.ends_on_sunday => (self.value(from)? % 7, self.value(to)?),
            Some((from, to)) => (self.value(from)?, self.value(to)?),
        })
    }

    /// A number, or three letters or more of a name.
    fn value(&self, text: &str) -> Option<u16> {
        let is_named = |name: &&str| {
            text.len() >= 3
                && name.get(..text.len()).is_some_and(|it| it.eq_ignore_ascii_case(text))
        };
        let value = match (self.first..).zip(self.names).find(|(_, name)| is_named(name)) {
            Some((0, _)) if self.ends_on_sunday => 7,
            Some((value, _)) => value,
            None => number(text)?,
        };
        (self.first..=self.last).contains(&value).then_some(value)
    }

    pub(super) fn invalid(&self, entry: &str) -> Error {
        if entry.split(['/', '(']).next() == Some("H") {
            let why =
                "Jenkins's `H` depends on the name of the job, so write a number in its place";
            return self.refuse(entry, why);
        }
        let Self { first, last, also_takes, .. } = self;
        let advice = format!(
            "use values from {first} to {last}, ranges from low to high, steps such as `*/2`{also_takes}"
        );
        self.refuse(entry, &advice)
    }

    fn refuse(&self, entry: &str, advice: &str) -> Error {
        let (entry, label) = (excerpt(entry), self.label);
        let message =
            format!("`{entry}` is not valid in the {label} field of the cron expression; {advice}");
        Error::new(ErrorKind::InvalidValue, "X-CRON", message)
    }
}

pub(super) fn number(text: &str) -> Option<u16> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}
