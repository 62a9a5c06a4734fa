//! Building a rule from typed parts, and the combinations of parts that are invalid.

use std::num::NonZeroU32;

use jiff::civil::Weekday;

use super::part::without_duplicates;
use super::{ByDay, Frequency, Rule, RulePart, Skip};
use crate::error::{Error, ErrorKind, Result};
use crate::moment::Moment;

/// Builds a [`Rule`]. Each method replaces one part, and an empty list removes its part.
///
/// ```
/// use loop_recur::jiff::civil::Weekday::Thursday;
/// use loop_recur::{Frequency, Rule};
///
/// let thanksgiving = Rule::builder(Frequency::Yearly).by_month([11]).by_day([(4, Thursday)]).build()?;
/// assert_eq!(thanksgiving.to_string(), "FREQ=YEARLY;BYMONTH=11;BYDAY=4TH");
/// # Ok::<(), loop_recur::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct RuleBuilder {
    rule: Rule,
    // These two are kept apart from the rule until `build` has checked that they are not zero.
    interval: u32,
    count: Option<u32>,
}

impl RuleBuilder {
    pub(super) fn new(rule: Rule) -> Self {
        Self { interval: rule.interval.get(), count: rule.count.map(u32::from), rule }
    }

    /// Sets `FREQ`.
    pub fn frequency(mut self, frequency: Frequency) -> Self {
        self.rule.frequency = frequency;
        self
    }

    /// Sets `INTERVAL`. With 2, the rule applies to every second period.
    pub fn interval(self, interval: u32) -> Self {
        Self { interval, ..self }
    }

    /// Sets `COUNT`, or removes it if given `None`.
    pub fn count(self, count: impl Into<Option<u32>>) -> Self {
        Self { count: count.into(), ..self }
    }

    /// Sets `UNTIL`, which is included. [`Rule::with_until`] can remove it.
    pub fn until(self, until: impl Into<Moment>) -> Self {
        Self { rule: self.rule.with_until(Some(until.into())), ..self }
    }

    /// Sets `WKST`, or removes it if given `None`.
    pub fn week_start(mut self, weekday: impl Into<Option<Weekday>>) -> Self {
        self.rule.week_start = weekday.into();
        self
    }

    /// Sets `BYMONTH`: 1 to 12.
    pub fn by_month(mut self, months: impl IntoIterator<Item = u8>) -> Self {
        self.rule.by_month = without_duplicates(months);
        self
    }

    /// Sets `BYWEEKNO`: ±1 to ±53.
    pub fn by_week_no(mut self, weeks: impl IntoIterator<Item = i8>) -> Self {
        self.rule.by_week_no = without_duplicates(weeks);
        self
    }

    /// Sets `BYYEARDAY`: ±1 to ±366.
    pub fn by_year_day(mut self, days: impl IntoIterator<Item = i16>) -> Self {
        self.rule.by_year_day = without_duplicates(days);
        self
    }

    /// Sets `BYDAY`, from weekdays or from pairs such as `(-1, Friday)`.
    pub fn by_day(mut self, days: impl IntoIterator<Item = impl Into<ByDay>>) -> Self {
        self.rule.by_day = without_duplicates(days.into_iter().map(Into::into));
        self
    }

    /// Sets `BYMONTHDAY`: ±1 to ±31.
    pub fn by_month_day(mut self, days: impl IntoIterator<Item = i8>) -> Self {
        self.rule.by_month_day = without_duplicates(days);
        self
    }

    /// Sets `BYHOUR`: 0 to 23.
    pub fn by_hour(mut self, hours: impl IntoIterator<Item = u8>) -> Self {
        self.rule.by_hour = without_duplicates(hours);
        self
    }

    /// Sets `BYMINUTE`: 0 to 59.
    pub fn by_minute(mut self, minutes: impl IntoIterator<Item = u8>) -> Self {
        self.rule.by_minute = without_duplicates(minutes);
        self
    }

    /// Sets `BYSECOND`: 0 to 60.
    pub fn by_second(mut self, seconds: impl IntoIterator<Item = u8>) -> Self {
        self.rule.by_second = without_duplicates(seconds);
        self
    }

    /// Sets `BYSETPOS`: ±1 to ±366.
    pub fn by_set_pos(mut self, positions: impl IntoIterator<Item = i16>) -> Self {
        self.rule.by_set_pos = without_duplicates(positions);
        self
    }

    /// Sets `SKIP`. The rule then prints with `RSCALE=GREGORIAN`, as RFC 7529 requires.
    pub fn skip(mut self, skip: Skip) -> Self {
        self.rule.skip = skip;
        self
    }

    /// The rule.
    ///
    /// # Errors
    /// If a number is out of range, or RFC 5545 forbids a combination of parts.
    pub fn build(self) -> Result<Rule> {
        let positive =
            |number, part: RulePart| NonZeroU32::new(number).ok_or_else(|| part.invalid());
        let rule = Rule {
            interval: positive(self.interval, RulePart::Interval)?,
            count: self.count.map(|count| positive(count, RulePart::Count)).transpose()?,
            ..self.rule
        };
        match RulePart::ALL.into_iter().find(|part| !part.is_in_range(&rule)) {
            Some(part) => Err(part.invalid()),
            None => rule.check_combinations().map(|()| rule),
        }
    }
}

impl Rule {
    /// Refuses what RFC 5545 forbids. The exception is `COUNT` with `UNTIL`, which real data has.
    pub(crate) fn check_combinations(&self) -> Result<()> {
        use Frequency::{Daily, Monthly, Weekly, Yearly};
        let (frequency, by_week) = (self.frequency, !self.by_week_no.is_empty());
        let has_candidates =
            self.has_day_part() || self.has_time_part() || by_week || !self.by_month.is_empty();
        let has_only_dates = self.by_day.is_empty()
            && self.by_year_day.is_empty()
            && self.by_set_pos.is_empty()
            && !by_week
            && self.by_month_day.iter().all(|&day| day > 0);
        let (name, message) = if by_week && frequency != Yearly {
            ("BYWEEKNO", "BYWEEKNO needs FREQ=YEARLY")
        } else if !self.by_year_day.is_empty() && (Daily..=Monthly).contains(&frequency) {
            ("BYYEARDAY", "BYYEARDAY cannot be used with FREQ=DAILY, WEEKLY or MONTHLY")
        } else if self.has_numbered_day() && frequency < Monthly {
            ("BYDAY", "a numbered BYDAY, such as 2MO, needs FREQ=MONTHLY or FREQ=YEARLY")
        } else if self.has_numbered_day() && by_week {
            ("BYDAY", "a numbered BYDAY, such as 2MO, cannot be used with BYWEEKNO")
        } else if !self.by_month_day.is_empty() && frequency == Weekly {
            ("BYMONTHDAY", "BYMONTHDAY cannot be used with FREQ=WEEKLY")
        } else if !self.by_set_pos.is_empty() && !has_candidates {
            ("BYSETPOS", "BYSETPOS picks from the times of another BY part, so add one")
        } else if self.skip != Skip::Omit && frequency >= Monthly && !has_only_dates {
            (
                "SKIP",
                "SKIP cannot be used with BYDAY, BYYEARDAY, BYWEEKNO, BYSETPOS or a negative BYMONTHDAY",
            )
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Conflict, name, message))
    }
}
