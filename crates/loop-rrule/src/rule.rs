//! A recurrence rule of RFC 5545, in chrono's types. The engine's rule does the work.

mod parse;
mod subset;

use std::fmt;
use std::num::NonZeroU32;

use chrono::{DateTime, NaiveDate, NaiveDateTime, Utc, Weekday};
use loop_recur::{Moment, RuleBuilder};
use loop_schema::Result;

pub use parse::{from_engine, of_engine};
pub(crate) use parse::{invalid, without_prefix};
pub(crate) use subset::is_in_subset;

use crate::time::{self, chrono_weekday, civil, jiff_weekday, naive};

/// A recurrence rule in the whole grammar of RFC 5545, section 3.3.10.
///
/// A rule has no start and no zone: [`Schedule::rfc5545`](crate::Schedule::rfc5545) adds those.
/// Each list keeps the order in which it was written, without duplicates, and is empty if its part
/// is absent. Two rules are equal if they print the same.
///
/// ```
/// use loop_rrule::{Frequency, Rule};
///
/// let payday: Rule = "bysetpos=-1; freq=monthly; byday=MO,TU,WE,TH,FR".parse()?;
/// assert_eq!(payday.frequency(), Frequency::Monthly);
/// assert_eq!(payday.by_set_pos(), [-1]);
/// assert_eq!(payday.to_string(), "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1");
///
/// // If the RFC forbids a rule, the error names the part at fault.
/// assert_eq!("FREQ=WEEKLY;BYDAY=2MO".parse::<Rule>().unwrap_err().detail(), "BYDAY");
/// # Ok::<(), loop_rrule::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Rule {
    pub(crate) inner: loop_recur::Rule,
    /// A copy of the engine's list in chrono's types, because [`by_day`](Self::by_day) returns a
    /// slice.
    by_day: Vec<ByDay>,
}

/// The value of `FREQ`. A shorter period sorts first.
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
    /// Which such weekday of the month or the year, counted from the end if negative. `None` means
    /// every one.
    pub nth: Option<i8>,
    /// The day of the week.
    pub weekday: Weekday,
}

/// The value of `UNTIL`, which is included in the series.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Until {
    /// The whole of a local day.
    Date(NaiveDate),
    /// A time on the clock of the series' zone.
    Local(NaiveDateTime),
    /// A time that was written with `Z`.
    Instant(DateTime<Utc>),
}

impl Rule {
    /// The rule with a `FREQ` and nothing else.
    pub fn new(frequency: Frequency) -> Self {
        Self::wrap(loop_recur::Rule::new(frequency.to_engine()))
    }

    /// The same rule with another `COUNT`, or with none.
    #[must_use]
    pub fn with_count(self, count: Option<NonZeroU32>) -> Self {
        Self { inner: self.inner.with_count(count), ..self }
    }

    /// The same rule with another `UNTIL`, or with none.
    #[must_use]
    pub fn with_until(self, until: Option<Until>) -> Self {
        Self { inner: self.inner.with_until(until.map(Until::to_engine)), ..self }
    }

    /// `FREQ`.
    pub fn frequency(&self) -> Frequency {
        match self.inner.frequency() {
            loop_recur::Frequency::Secondly => Frequency::Secondly,
            loop_recur::Frequency::Minutely => Frequency::Minutely,
            loop_recur::Frequency::Hourly => Frequency::Hourly,
            loop_recur::Frequency::Daily => Frequency::Daily,
            loop_recur::Frequency::Weekly => Frequency::Weekly,
            loop_recur::Frequency::Monthly => Frequency::Monthly,
            loop_recur::Frequency::Yearly => Frequency::Yearly,
        }
    }

    /// `INTERVAL`, which is 1 unless it is given.
    pub fn interval(&self) -> NonZeroU32 {
        self.inner.interval()
    }

    /// `COUNT`.
    pub fn count(&self) -> Option<NonZeroU32> {
        self.inner.count()
    }

    /// `UNTIL`.
    pub fn until(&self) -> Option<Until> {
        self.inner.until().map(|until| match until {
            Moment::Date(date) => Until::Date(naive(date.into()).date()),
            Moment::Local(time) => Until::Local(naive(time)),
            Moment::Utc(time) => Until::Instant(naive(time).and_utc()),
        })
    }

    /// `WKST`. Without it, weeks start on Monday.
    pub fn week_start(&self) -> Option<Weekday> {
        self.inner.week_start().map(chrono_weekday)
    }

    /// `BYMONTH`: 1 to 12.
    pub fn by_month(&self) -> &[u8] {
        self.inner.by_month()
    }

    /// `BYWEEKNO`: ±1 to ±53.
    pub fn by_week_no(&self) -> &[i8] {
        self.inner.by_week_no()
    }

    /// `BYYEARDAY`: ±1 to ±366.
    pub fn by_year_day(&self) -> &[i16] {
        self.inner.by_year_day()
    }

    /// `BYDAY`.
    pub fn by_day(&self) -> &[ByDay] {
        &self.by_day
    }

    /// `BYMONTHDAY`: ±1 to ±31.
    pub fn by_month_day(&self) -> &[i8] {
        self.inner.by_month_day()
    }

    /// `BYHOUR`: 0 to 23.
    pub fn by_hour(&self) -> &[u8] {
        self.inner.by_hour()
    }

    /// `BYMINUTE`: 0 to 59.
    pub fn by_minute(&self) -> &[u8] {
        self.inner.by_minute()
    }

    /// `BYSECOND`: 0 to 60, of which 60 never occurs.
    pub fn by_second(&self) -> &[u8] {
        self.inner.by_second()
    }

    /// `BYSETPOS`: ±1 to ±366.
    pub fn by_set_pos(&self) -> &[i16] {
        self.inner.by_set_pos()
    }

    pub(crate) fn wrap(inner: loop_recur::Rule) -> Self {
        let wrap =
            |day: &loop_recur::ByDay| ByDay { nth: day.nth, weekday: chrono_weekday(day.weekday) };
        Self { by_day: inner.by_day().iter().map(wrap).collect(), inner }
    }

    pub(crate) fn with_interval(self, interval: NonZeroU32) -> Self {
        Self { inner: self.inner.with_interval(interval), ..self }
    }

    /// The same rule with these as its `BYDAY` and `BYMONTHDAY`.
    pub(crate) fn with_days(&self, weekdays: &[ByDay], month_days: &[i8]) -> Result<Self> {
        let weekdays = weekdays.iter().map(|day| day.to_engine());
        self.edit(|rule| rule.by_day(weekdays).by_month_day(month_days.iter().copied()))
    }

    pub(crate) fn edit(&self, change: impl FnOnce(RuleBuilder) -> RuleBuilder) -> Result<Self> {
        change(self.inner.to_builder()).build().map(Self::wrap).map_err(from_engine)
    }
}

impl Frequency {
    fn to_engine(self) -> loop_recur::Frequency {
        match self {
            Self::Secondly => loop_recur::Frequency::Secondly,
            Self::Minutely => loop_recur::Frequency::Minutely,
            Self::Hourly => loop_recur::Frequency::Hourly,
            Self::Daily => loop_recur::Frequency::Daily,
            Self::Weekly => loop_recur::Frequency::Weekly,
            Self::Monthly => loop_recur::Frequency::Monthly,
            Self::Yearly => loop_recur::Frequency::Yearly,
        }
    }
}

impl ByDay {
    fn to_engine(self) -> loop_recur::ByDay {
        loop_recur::ByDay { nth: self.nth, weekday: jiff_weekday(self.weekday) }
    }
}

impl Until {
    fn to_engine(self) -> Moment {
        match self {
            Self::Date(date) => Moment::Date(time::date(date)),
            Self::Local(time) => Moment::Local(civil(time)),
            Self::Instant(time) => Moment::Utc(civil(time.naive_utc())),
        }
    }
}

/// The rule as RFC 5545 writes it, in upper case and with no `RRULE:` prefix.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}

/// As a rule writes it: `WEEKLY`.
impl fmt::Display for Frequency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_engine().fmt(f)
    }
}

/// As a rule writes it: `-1FR`.
impl fmt::Display for ByDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_engine().fmt(f)
    }
}

/// As a rule writes it: `20261231T170000Z`.
impl fmt::Display for Until {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_engine().fmt(f)
    }
}

impl AsRef<loop_recur::Rule> for Rule {
    fn as_ref(&self) -> &loop_recur::Rule {
        &self.inner
    }
}
