//! Building a recurrence from typed parts.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};

use super::{Definition, Recurrence};
use crate::cron::Cron;
use crate::error::{Error, Result};
use crate::moment::Moment;
use crate::rule::Rule;
use crate::zone::Zone;

/// Builds a [`Recurrence`]. Any mistake is reported by [`build`](Self::build).
///
/// A method with a singular name, such as [`exdate`](Self::exdate), adds one item. Its plural
/// replaces the whole list.
///
/// ```
/// use loop_recur::Recurrence;
/// use loop_recur::jiff::civil::date;
///
/// let swimming = Recurrence::builder()
///     .start(date(2026, 1, 5).at(16, 0, 0, 0))
///     .zone("Europe/Berlin")
///     .rule("FREQ=WEEKLY;BYDAY=MO,WE;COUNT=10".parse()?)
///     .exdate(date(2026, 1, 7).at(16, 0, 0, 0))
///     .build()?;
/// assert_eq!(swimming.iter().count(), 9);
/// # Ok::<(), loop_recur::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct RecurrenceBuilder {
    pub(crate) parts: Definition,
    /// The first zone that could not be used.
    error: Option<Error>,
}

/// The start of a recurrence. You never name this type: pass any value that converts into it.
#[derive(Debug, Clone)]
pub struct Start {
    moment: Moment,
}

impl RecurrenceBuilder {
    /// Sets the start (`DTSTART`), and drops any fraction of a second from it.
    pub fn start(mut self, start: impl Into<Start>) -> Self {
        self.parts.start = Some(start.into().moment);
        self
    }

    /// Sets the time zone, from a name or a [`Zone`]. The default is UTC.
    pub fn zone(mut self, zone: impl TryInto<Zone, Error: Into<Error>>) -> Self {
        match zone.try_into() {
            Ok(zone) => self.parts.zone = zone,
            Err(error) => self.error = self.error.or(Some(error.into())),
        }
        self
    }

    /// Adds a rule (`RRULE`).
    pub fn rule(mut self, rule: Rule) -> Self {
        self.parts.rules.push(rule);
        self
    }

    /// Replaces all rules.
    pub fn rules(mut self, rules: impl IntoIterator<Item = Rule>) -> Self {
        self.parts.rules = rules.into_iter().collect();
        self
    }

    /// Adds an extra date (`RDATE`). A date with no time takes the start's time of day.
    pub fn rdate(mut self, date: impl Into<Moment>) -> Self {
        self.parts.rdates.push(date.into());
        self
    }

    /// Replaces all extra dates.
    pub fn rdates(mut self, dates: impl IntoIterator<Item = impl Into<Moment>>) -> Self {
        self.parts.rdates = dates.into_iter().map(Into::into).collect();
        self
    }

    /// Adds an excluded date (`EXDATE`). A date with no time excludes every occurrence of that
    /// local day. An excluded occurrence still counts toward its rule's `COUNT`.
    pub fn exdate(mut self, date: impl Into<Moment>) -> Self {
        self.parts.exdates.push(date.into());
        self
    }

    /// Replaces all excluded dates.
    pub fn exdates(mut self, dates: impl IntoIterator<Item = impl Into<Moment>>) -> Self {
        self.parts.exdates = dates.into_iter().map(Into::into).collect();
        self
    }

    /// Sets a cron expression in place of rules, or removes it if given `None`. With no start, it
    /// begins in 1970.
    pub fn cron(mut self, cron: impl Into<Option<Cron>>) -> Self {
        self.parts.cron = cron.into();
        self
    }

    /// Sets the end of a cron expression, or removes it if given `None`. The end is included, and
    /// a date lasts through that day. A rule has `UNTIL` instead.
    pub fn end(mut self, end: Option<Moment>) -> Self {
        self.parts.end = end;
        self
    }

    /// The recurrence.
    ///
    /// # Errors
    /// If the zone is unknown, a rule has no start, the parts cannot be combined, or a
    /// [limit](crate#limits) is exceeded.
    pub fn build(self) -> Result<Recurrence> {
        match self.error {
            Some(error) => Err(error),
            None => Recurrence::compile(self.parts.canonical()?),
        }
    }
}

impl Default for RecurrenceBuilder {
    fn default() -> Self {
        let parts = Definition {
            start: None,
            zone: Zone::utc().clone(),
            rules: Vec::new(),
            rdates: Vec::new(),
            exdates: Vec::new(),
            cron: None,
            end: None,
        };
        Self { parts, error: None }
    }
}

impl From<Definition> for RecurrenceBuilder {
    fn from(parts: Definition) -> Self {
        Self { parts, error: None }
    }
}

impl From<Moment> for Start {
    fn from(moment: Moment) -> Self {
        Self { moment }
    }
}

impl From<Date> for Start {
    fn from(date: Date) -> Self {
        Moment::from(date).into()
    }
}

impl From<DateTime> for Start {
    fn from(time: DateTime) -> Self {
        Moment::from(time).into()
    }
}

impl From<Timestamp> for Start {
    fn from(time: Timestamp) -> Self {
        Moment::from(time).into()
    }
}
