//! A recurrence rule of RFC 5545, as a typed value.

mod builder;
mod parse;
mod part;

use std::fmt;
use std::num::NonZeroU32;

use jiff::civil::{Date, DateTime, Weekday};

use crate::moment::Moment;
use crate::units::weekday_number;
pub use builder::RuleBuilder;
use part::RulePart;
pub(crate) use part::without_duplicates;

/// A recurrence rule: the value of an `RRULE` line, in the whole grammar of RFC 5545.
///
/// A rule has no start and no zone; a [`Recurrence`](crate::Recurrence) adds those. Each list keeps
/// the order in which it was given, without duplicates, and is empty if its part is absent. Two
/// rules are equal if they print the same.
///
/// ```
/// use loop_recur::jiff::civil::Weekday::{Friday, Monday};
/// use loop_recur::{Frequency, Rule};
///
/// let parsed: Rule = "FREQ=WEEKLY;BYDAY=MO,FR;COUNT=10".parse()?;
/// let built = Rule::builder(Frequency::Weekly).by_day([Monday, Friday]).count(10).build()?;
/// assert_eq!(parsed, built);
///
/// let fortnightly = parsed.to_builder().interval(2).build()?;
/// assert_eq!(fortnightly.to_string(), "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,FR;COUNT=10");
/// # Ok::<(), loop_recur::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Rule {
    pub(crate) frequency: Frequency,
    pub(crate) interval: NonZeroU32,
    pub(crate) count: Option<NonZeroU32>,
    pub(crate) until: Option<Moment>,
    pub(crate) week_start: Option<Weekday>,
    pub(crate) by_month: Vec<u8>,
    pub(crate) by_week_no: Vec<i8>,
    pub(crate) by_year_day: Vec<i16>,
    pub(crate) by_day: Vec<ByDay>,
    pub(crate) by_month_day: Vec<i8>,
    pub(crate) by_hour: Vec<u8>,
    pub(crate) by_minute: Vec<u8>,
    pub(crate) by_second: Vec<u8>,
    pub(crate) by_set_pos: Vec<i16>,
    pub(crate) skip: Skip,
}

/// The value of `FREQ`. A shorter period compares as less.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Frequency {
    /// `SECONDLY`.
    Secondly,
    /// `MINUTELY`.
    Minutely,
    /// `HOURLY`.
    Hourly,
    /// `DAILY`.
    Daily,
    /// `WEEKLY`.
    Weekly,
    /// `MONTHLY`.
    Monthly,
    /// `YEARLY`.
    Yearly,
}

/// An entry of `BYDAY`, such as `MO` or `-1FR`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ByDay {
    /// Which such weekday of the month or the year, counted from the end if negative. `None`
    /// means every one.
    pub nth: Option<i8>,
    /// The day of the week.
    pub weekday: Weekday,
}

/// The value of `SKIP` (RFC 7529): what becomes of a day that its month lacks, such as 31 April.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Skip {
    /// The day does not occur, and does not count toward `COUNT`.
    #[default]
    Omit,
    /// The day becomes the last day of its month.
    Backward,
    /// The day becomes the first day of the next month.
    Forward,
}

impl From<Weekday> for ByDay {
    fn from(weekday: Weekday) -> Self {
        Self { nth: None, weekday }
    }
}

impl From<(i8, Weekday)> for ByDay {
    fn from((nth, weekday): (i8, Weekday)) -> Self {
        Self { nth: Some(nth), weekday }
    }
}

impl Rule {
    /// The rule with a `FREQ` and nothing else.
    pub fn new(frequency: Frequency) -> Self {
        Self {
            frequency,
            interval: NonZeroU32::MIN,
            count: None,
            until: None,
            week_start: None,
            by_month: Vec::new(),
            by_week_no: Vec::new(),
            by_year_day: Vec::new(),
            by_day: Vec::new(),
            by_month_day: Vec::new(),
            by_hour: Vec::new(),
            by_minute: Vec::new(),
            by_second: Vec::new(),
            by_set_pos: Vec::new(),
            skip: Skip::Omit,
        }
    }

    /// Starts to build a rule.
    pub fn builder(frequency: Frequency) -> RuleBuilder {
        RuleBuilder::new(Self::new(frequency))
    }

    /// A builder that starts with this rule's parts, to change some of them.
    pub fn to_builder(&self) -> RuleBuilder {
        RuleBuilder::new(self.clone())
    }

    /// The same rule with another `INTERVAL`.
    #[must_use]
    pub fn with_interval(self, interval: NonZeroU32) -> Self {
        Self { interval, ..self }
    }

    /// The same rule with another `COUNT`, or with none.
    #[must_use]
    pub fn with_count(self, count: Option<NonZeroU32>) -> Self {
        Self { count, ..self }
    }

    /// The same rule with another `UNTIL`, or with none.
    #[must_use]
    pub fn with_until(self, until: Option<Moment>) -> Self {
        Self { until: until.map(Moment::writable), ..self }
    }

    /// `FREQ`.
    pub fn frequency(&self) -> Frequency {
        self.frequency
    }

    /// `INTERVAL`, which is 1 unless it is given.
    pub fn interval(&self) -> NonZeroU32 {
        self.interval
    }

    /// `COUNT`.
    pub fn count(&self) -> Option<NonZeroU32> {
        self.count
    }

    /// `UNTIL`, which is included. A date lasts through that local day.
    pub fn until(&self) -> Option<Moment> {
        self.until
    }

    /// `WKST`. Without it, weeks start on Monday.
    pub fn week_start(&self) -> Option<Weekday> {
        self.week_start
    }

    /// `BYMONTH`: 1 to 12.
    pub fn by_month(&self) -> &[u8] {
        &self.by_month
    }

    /// `BYWEEKNO`: ±1 to ±53.
    pub fn by_week_no(&self) -> &[i8] {
        &self.by_week_no
    }

    /// `BYYEARDAY`: ±1 to ±366.
    pub fn by_year_day(&self) -> &[i16] {
        &self.by_year_day
    }

    /// `BYDAY`.
    pub fn by_day(&self) -> &[ByDay] {
        &self.by_day
    }

    /// `BYMONTHDAY`: ±1 to ±31.
    pub fn by_month_day(&self) -> &[i8] {
        &self.by_month_day
    }

    /// `BYHOUR`: 0 to 23.
    pub fn by_hour(&self) -> &[u8] {
        &self.by_hour
    }

    /// `BYMINUTE`: 0 to 59.
    pub fn by_minute(&self) -> &[u8] {
        &self.by_minute
    }

    /// `BYSECOND`: 0 to 60, of which 60 never occurs.
    pub fn by_second(&self) -> &[u8] {
        &self.by_second
    }

    /// `BYSETPOS`: ±1 to ±366.
    pub fn by_set_pos(&self) -> &[i16] {
        &self.by_set_pos
    }

    /// `SKIP`.
    pub fn skip(&self) -> Skip {
        self.skip
    }

    /// The same rule, with the days and times that it would take from a start written out.
    pub(crate) fn explicit(&self, start: DateTime) -> Self {
        let mut rule = self.with_days_from(start.date());
        for (list, frequency, own) in [
            (&mut rule.by_hour, Frequency::Hourly, start.hour()),
            (&mut rule.by_minute, Frequency::Minutely, start.minute()),
            (&mut rule.by_second, Frequency::Secondly, start.second()),
        ] {
            if list.is_empty() && self.frequency > frequency {
                list.push(own.unsigned_abs());
            }
        }
        rule
    }

    /// The same rule, with the days that it would take from a start written out.
    ///
    /// ```
    /// # use loop_recur::{Frequency, Rule, jiff::civil::date};
    /// let yearly = Rule::new(Frequency::Yearly).with_days_from(date(2026, 12, 25));
    /// assert_eq!(yearly.to_string(), "FREQ=YEARLY;BYMONTH=12;BYMONTHDAY=25");
    /// ```
    #[must_use]
    pub fn with_days_from(&self, start: Date) -> Self {
        let mut rule = self.clone();
        if self.has_day_part() || self.frequency <= Frequency::Daily {
            return rule;
        }
        if self.frequency == Frequency::Weekly || !self.by_week_no.is_empty() {
            rule.by_day.push(start.weekday().into());
        } else {
            rule.by_month_day.push(start.day());
            if self.frequency == Frequency::Yearly && self.by_month.is_empty() {
                rule.by_month.push(start.month().unsigned_abs());
            }
        }
        rule
    }

    /// The weekday on which weeks start. Monday is 0.
    pub(crate) fn first_weekday(&self) -> u32 {
        self.week_start.map_or(0, weekday_number)
    }

    pub(crate) fn has_day_part(&self) -> bool {
        !(self.by_day.is_empty() && self.by_month_day.is_empty() && self.by_year_day.is_empty())
    }

    pub(crate) fn has_time_part(&self) -> bool {
        !(self.by_hour.is_empty() && self.by_minute.is_empty() && self.by_second.is_empty())
    }

    pub(crate) fn has_numbered_day(&self) -> bool {
        self.by_day.iter().any(|day| day.nth.is_some())
    }
}

/// The rule as RFC 5545 writes it, in upper case and with no `RRULE:` prefix.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        for part in RulePart::ALL {
            if let Some(value) = part.write(self) {
                write!(f, "{separator}{}={value}", part.name())?;
                separator = ";";
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}
