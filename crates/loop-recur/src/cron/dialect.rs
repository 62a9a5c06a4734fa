//! The dialects of cron. All that sets one apart is a row of data.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::field::{self, Field};
use super::parse::syntax;
use crate::error::{Error, ErrorKind, Result, excerpt};

/// The scheduler that a cron expression was written for. A dialect gives the times that its scheduler
/// gives, also when the clocks change.
///
/// We never guess the dialect, because `6#3` is a Friday in Quartz and a Saturday in crontab.
/// A dialect parses from and prints as the name in this table.
///
/// | Name | Fields | Sunday | With both day fields | A time in a gap | A time in a fold |
/// | --- | --- | --- | --- | --- | --- |
/// | `unix` | 5 | 0 or 7 | either may match; `*/1` is unset, like `*` | Debian's rule | Debian's rule |
/// | `vixie` | 5 | 0 or 7 | both must match if either starts with `*` | Debian's rule | Debian's rule |
/// | `kubernetes` | 5 | 0 | as `unix` | skipped | both passes |
/// | `node` | 5 to 7 | 0 or 7 | either may match | moves forward by the gap's length | both passes if all 24 hours match, or else the first |
/// | `spring` | 6 | 0 or 7 | both must match | skipped | both passes |
/// | `quartz` | 6 or 7 | 1 | one must be `?` | skipped | the second pass |
/// | `aws` | 6 | 1 | one must be `?` | skipped | the first pass |
/// | `cron-rs` | 6 or 7 | 1 | both must match | skipped | both passes |
///
/// Under Debian's rule, an expression fires once for each match: at the end of a gap, or in the first
/// pass of a fold. But if its minute or hour starts with `*`, it skips a gap and fires in both passes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// Minute, hour, day of month, month and day of week, as in cron's manual.
    #[default]
    Unix,
    /// Seconds, the five fields, and a year, as in cron-parser. Five fields have neither, and six
    /// have no year.
    Node,
    /// Seconds and the five fields, as in Spring. Steps in the day of week count from Monday.
    Spring,
    /// Seconds, the five fields, and perhaps a year, as in Quartz.
    Quartz,
    /// The five fields and a year, as in EventBridge.
    Aws,
    /// The five fields, as Debian's cron and cronie really read them.
    Vixie,
    /// The five fields, as in Kubernetes and Go's robfig/cron.
    Kubernetes,
    /// Seconds, the five fields, and perhaps a year, as in the `cron` crate.
    CronRs,
}

/// How one scheduler reads an expression.
pub(super) struct Row {
    name: &'static str,
    fields: RangeInclusive<usize>,
    /// Whether the first of six or seven fields is the second.
    has_seconds: bool,
    pub(super) weekday: Field,
    pub(super) day_fields: DayFields,
    pub(super) clock_changes: ClockChanges,
    /// Whether a range may wrap around, as `22-2` does.
    pub(super) wraps: bool,
    /// Whether a name may have a step, as in `MON-FRI/2`.
    pub(super) steps_names: bool,
}

/// Which days fire if both day fields are set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DayFields {
    Either,
    /// As `Either`, but a field that has `*` or `*/1` among its entries is not set.
    EitherUnlessWhole,
    /// As `Either`, but as `Both` if one of them starts with `*`.
    EitherUnlessStarred,
    Both,
    /// Exactly one of them must be `?`.
    OnlyOne,
}

/// What a scheduler does when the clocks change.
#[derive(Clone, Copy)]
pub(super) enum ClockChanges {
    Debian,
    CronParser,
    SkipsGaps(Fold),
}

/// What becomes of a time that the clock skips.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Gap {
    Skipped,
    /// It fires as the gap ends.
    AtEnd,
    /// It moves forward by the gap's length.
    Shifted,
}

/// In which pass a time fires if the clock shows it twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Fold {
    First,
    Second,
    Both,
}

const UNIX: Row = Row {
    name: "unix",
    fields: 5..=5,
    has_seconds: true,
    weekday: field::WEEKDAY,
    day_fields: DayFields::EitherUnlessWhole,
    clock_changes: ClockChanges::Debian,
    wraps: false,
    steps_names: true,
};

const QUARTZ: Row = Row {
    name: "quartz",
    fields: 6..=7,
    has_seconds: true,
    weekday: field::WEEKDAY_FROM_1,
    day_fields: DayFields::OnlyOne,
    clock_changes: ClockChanges::SkipsGaps(Fold::Second),
    wraps: true,
    steps_names: false,
};

impl Dialect {
    /// Every dialect.
    pub const ALL: &[Self] = &[
        Self::Unix,
        Self::Vixie,
        Self::Kubernetes,
        Self::Node,
        Self::Spring,
        Self::Quartz,
        Self::Aws,
        Self::CronRs,
    ];

    pub(super) fn row(self) -> Row {
        let follows_clock = ClockChanges::SkipsGaps(Fold::Both);
        match self {
            Self::Unix => UNIX,
            Self::Vixie => {
                Row { name: "vixie", day_fields: DayFields::EitherUnlessStarred, ..UNIX }
            }
            Self::Kubernetes => Row {
                name: "kubernetes",
                weekday: field::WEEKDAY_TO_6,
                clock_changes: follows_clock,
                ..UNIX
            },
            Self::Node => Row {
                name: "node",
                fields: 5..=7,
                day_fields: DayFields::Either,
                clock_changes: ClockChanges::CronParser,
                ..UNIX
            },
            Self::Spring => Row {
                name: "spring",
                fields: 6..=6,
                weekday: field::WEEKDAY_FROM_MONDAY,
                day_fields: DayFields::Both,
                clock_changes: follows_clock,
                ..UNIX
            },
            Self::Quartz => QUARTZ,
            Self::Aws => Row {
                name: "aws",
                fields: 6..=6,
                has_seconds: false,
                clock_changes: ClockChanges::SkipsGaps(Fold::First),
                steps_names: true,
                ..QUARTZ
            },
            Self::CronRs => Row {
                name: "cron-rs",
                day_fields: DayFields::Both,
                clock_changes: follows_clock,
                wraps: false,
                steps_names: true,
                ..QUARTZ
            },
        }
    }
}

impl Row {
    /// The second, minute, hour, day of month, month, day of week and year of an expression.
    pub(super) fn split<'a>(&self, text: &'a str) -> Result<[&'a str; 7]> {
        let given: Vec<_> = text.split_ascii_whitespace().collect();
        if !self.fields.contains(&given.len()) {
            return Err(self.wrong_field_count(given.len()));
        }
        let mut fields = ["0", "", "", "", "", "", "*"];
        let first = usize::from(given.len() == 5 || !self.has_seconds);
        fields[first..first + given.len()].copy_from_slice(&given);
        Ok(fields)
    }

    fn wrong_field_count(&self, given: usize) -> Error {
        const FIVE: &str = "minute, hour, day of month, month, day of week";
        let needed = match (self.fields.start(), self.fields.end()) {
            (_, 5) => format!("five fields ({FIVE})"),
            (5, _) => format!("five to seven fields (second, {FIVE}, year)"),
            (_, 7) => format!("six or seven fields (second, {FIVE}, year)"),
            _ if self.has_seconds => format!("six fields (second, {FIVE})"),
            _ => format!("six fields ({FIVE}, year)"),
        };
        let advice = match (self.fields.end(), given) {
            (5, 6 | 7) => {
                "; for seconds or a year, name the dialect: cron-rs, node, spring, quartz or aws"
            }
            _ => "",
        };
        syntax(format!("{} cron needs {needed}, and this has {given}{advice}", self.name))
    }
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|it| it.row().name.eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|it| it.row().name).collect();
            let message = format!(
                "`{}` is not a cron dialect; use one of {}",
                excerpt(name),
                names.join(", ")
            );
            Error::new(ErrorKind::InvalidValue, "X-DIALECT", message)
        })
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.row().name)
    }
}
