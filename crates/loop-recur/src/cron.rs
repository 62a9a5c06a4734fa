//! Cron expressions.

mod dialect;
mod field;
mod parse;
mod timeline;

use std::fmt;

use crate::rule::ByDay;
use crate::zone::Zone;
pub use dialect::Dialect;
pub(crate) use dialect::{Fold, Gap};
pub(crate) use timeline::CronTimeline;

/// A parsed cron expression.
///
/// Each accessor lists what one field matches, in ascending order. `Display` gives the expression.
///
/// A recurrence that has an expression and no start begins in 1970, so a search from an earlier time
/// finds 1970's first match. Give it a start to search earlier years.
///
/// ```
/// use loop_recur::Cron;
///
/// let workdays: Cron = "*/20 9-11 * * MON-FRI".parse()?;
/// assert_eq!((workdays.minutes(), workdays.hours()), (&[0, 20, 40][..], &[9, 10, 11][..]));
/// # Ok::<(), loop_recur::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cron {
    expression: String,
    dialect: Dialect,
    seconds: Vec<u8>,
    minutes: Vec<u8>,
    hours: Vec<u8>,
    months: Vec<u8>,
    month_days: Vec<i8>,
    nearest_weekdays: Vec<i8>,
    weekdays: Vec<ByDay>,
    years: Vec<u16>,
    needs_both_days: bool,
    pub(crate) gap: Gap,
    pub(crate) fold: Fold,
    /// A recurrence takes this as its own zone, and so removes it from here.
    pub(crate) zone: Option<Zone>,
}

impl Cron {
    /// The expression, with single spaces between its fields, and without its [zone](Self::zone).
    pub fn expression(&self) -> &str {
        &self.expression
    }

    /// The dialect that it was read in.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// The zone that `CRON_TZ=` or `TZ=` names before the expression. It becomes the zone of a
    /// recurrence, in place of any other.
    pub fn zone(&self) -> Option<&Zone> {
        self.zone.as_ref()
    }

    /// The seconds, from 0 to 59. It is `[0]` in a dialect with no field for seconds.
    pub fn seconds(&self) -> &[u8] {
        &self.seconds
    }

    /// The minutes, from 0 to 59.
    pub fn minutes(&self) -> &[u8] {
        &self.minutes
    }

    /// The hours, from 0 to 23.
    pub fn hours(&self) -> &[u8] {
        &self.hours
    }

    /// The months, from 1 to 12.
    pub fn months(&self) -> &[u8] {
        &self.months
    }

    /// The days of the month, numbered as in `BYMONTHDAY`: `L` is -1 and `L-3` is -4. Negative days
    /// come after the positive ones. The list is empty if the field is `*` or `?`, or has only `W`
    /// entries.
    pub fn month_days(&self) -> &[i8] {
        &self.month_days
    }

    /// The days of the month that have a `W`, which stands for the nearest day from Monday to Friday
    /// within the month. `15W` is 15, and `LW` is -1.
    pub fn nearest_weekdays(&self) -> &[i8] {
        &self.nearest_weekdays
    }

    /// The days of the week, as `BYDAY` has them. It is empty if the field is `*` or `?`.
    pub fn weekdays(&self) -> &[ByDay] {
        &self.weekdays
    }

    /// The years. It is empty if every year matches.
    pub fn years(&self) -> &[u16] {
        &self.years
    }

    /// Whether a day must match both day fields, if both are set. Otherwise either will do.
    pub fn needs_both_days(&self) -> bool {
        self.needs_both_days
    }

    /// Whether it fires whenever the clock shows a match: never in a daylight saving gap, and twice
    /// in a fold. That depends on the [`Dialect`].
    pub fn follows_clock(&self) -> bool {
        (self.gap, self.fold) == (Gap::Skipped, Fold::Both)
    }
}

impl fmt::Display for Cron {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(zone) = &self.zone {
            write!(f, "CRON_TZ={zone} ")?;
        }
        f.write_str(&self.expression)
    }
}

impl fmt::Debug for Cron {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cron({:?}, {:?})", self.to_string(), self.dialect)
    }
}
