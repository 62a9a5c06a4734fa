//! A recurrence rule of RFC 5545, as a typed value.

mod parse;
mod part;
mod subset;

use std::fmt;
use std::num::NonZeroU32;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, Timelike, Utc, Weekday};

pub(crate) use parse::{invalid, without_prefix};
use part::Part;

/// A recurrence rule in the whole grammar of RFC 5545, section 3.3.10.
///
/// It says nothing of a start or a zone: [`Schedule::rfc5545`](crate::Schedule::rfc5545) adds
/// those. A list keeps the order in which it was written, without repeats, and is empty where its
/// part is absent. Two rules are equal if they print the same.
///
/// ```
/// use loop_rrule::{Frequency, Rule};
///
/// let payday: Rule = "bysetpos=-1; freq=monthly; byday=MO,TU,WE,TH,FR".parse()?;
/// assert_eq!(payday.frequency(), Frequency::Monthly);
/// assert_eq!(payday.by_set_pos(), [-1]);
/// assert_eq!(payday.to_string(), "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1");
///
/// // What the RFC forbids is refused by the name of the part.
/// assert_eq!("FREQ=WEEKLY;BYDAY=2MO".parse::<Rule>().unwrap_err().detail(), "BYDAY");
/// # Ok::<(), loop_rrule::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Rule {
    pub(crate) frequency: Frequency,
    pub(crate) interval: NonZeroU32,
    pub(crate) count: Option<NonZeroU32>,
    pub(crate) until: Option<Until>,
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
}

/// The value of `FREQ`. The shorter period is the lesser.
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
    /// Which of them in the month or the year, from its end if negative. `None` is every one.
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
        }
    }

    /// The same rule with another `COUNT`, or with none.
    #[must_use]
    pub fn with_count(self, count: Option<NonZeroU32>) -> Self {
        Self { count, ..self }
    }

    /// The same rule with another `UNTIL`, or with none.
    #[must_use]
    pub fn with_until(self, until: Option<Until>) -> Self {
        Self { until, ..self }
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

    /// `UNTIL`.
    pub fn until(&self) -> Option<Until> {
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

    /// The same rule, with the days and times that it takes from a start spelt out.
    pub(crate) fn explicit(&self, start: NaiveDateTime) -> Self {
        let mut rule = self.with_days_of(start.date());
        for (list, frequency, own) in [
            (&mut rule.by_hour, Frequency::Hourly, start.hour()),
            (&mut rule.by_minute, Frequency::Minutely, start.minute()),
            (&mut rule.by_second, Frequency::Secondly, start.second()),
        ] {
            if list.is_empty() && self.frequency > frequency {
                list.extend(u8::try_from(own));
            }
        }
        rule
    }

    /// The same rule, with the days that it takes from a start spelt out.
    pub(crate) fn with_days_of(&self, start: NaiveDate) -> Self {
        let mut rule = self.clone();
        if self.has_day_part() || self.frequency <= Frequency::Daily {
            return rule;
        }
        if self.frequency == Frequency::Weekly || !self.by_week_no.is_empty() {
            rule.by_day.push(ByDay { nth: None, weekday: start.weekday() });
        } else {
            rule.by_month_day.extend(i8::try_from(start.day()));
            if self.frequency == Frequency::Yearly && self.by_month.is_empty() {
                rule.by_month.extend(u8::try_from(start.month()));
            }
        }
        rule
    }

    /// The weekday on which weeks start. Monday is 0.
    pub(crate) fn first_weekday(&self) -> u32 {
        self.week_start.map_or(0, |day| day.num_days_from_monday())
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
        for part in Part::ALL {
            if let Some(value) = part.write(self) {
                let separator = if part == Part::Freq { "" } else { ";" };
                write!(f, "{separator}{}={value}", part.name())?;
            }
        }
        Ok(())
    }
}
