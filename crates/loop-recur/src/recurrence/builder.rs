//! Building a recurrence from typed parts.

use jiff::civil::{Date, DateTime};
use jiff::{Timestamp, ZonedDateTime};

use super::{Definition, Recurrence};
use crate::cron::Cron;
use crate::error::{Error, Result};
use crate::moment::Moment;
use crate::rule::Rule;
use crate::units::Instant;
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
    /// Whether a zone was named. If not, `parts` has UTC.
    pub(crate) has_zone: bool,
    /// The error from the first zone that could not be used.
    error: Option<Error>,
}

/// The start of a recurrence. You never name this type: pass any value that converts into it.
#[derive(Debug, Clone)]
pub struct Start {
    pub(crate) moment: Moment,
    pub(crate) zone: Option<Result<Zone>>,
    /// The zone to use if no other is named.
    pub(crate) offset: Option<jiff::tz::Offset>,
}

impl RecurrenceBuilder {
    /// Sets the start (`DTSTART`), and drops any fraction of a second from it.
    ///
    /// | You pass | The recurrence is |
    /// | --- | --- |
    /// | civil `DateTime` | at that time in its [`zone`](Self::zone), or floating if no zone is set |
    /// | civil `Date` | all-day |
    /// | `Timestamp` | at that instant, on the clock of its zone |
    /// | `ZonedDateTime` | at that time in that zone |
    ///
    /// To change the time of day of an existing recurrence, use [`Recurrence::with_start`].
    pub fn start(mut self, start: impl Into<Start>) -> Self {
        let Start { moment, zone, offset } = start.into();
        if let Some(offset) = offset.filter(|_| !self.has_zone) {
            self.parts.zone = offset.into();
        }
        if let Some(zone) = zone {
            self = self.with_zone(zone).floating(false);
        }
        self.parts.start = Some(moment);
        self
    }

    /// Sets the time zone: an IANA name, an offset such as `"+05:30"`, a [`Zone`], or jiff's
    /// `TimeZone` or `Offset`. The default is UTC.
    ///
    /// Changing a zone keeps the local times, so 09:00 in Berlin becomes 09:00 in the new zone.
    ///
    /// ```
    /// # use loop_recur::Recurrence;
    /// let berlin: Recurrence = "DTSTART;TZID=Europe/Berlin:20260105T090000\nRRULE:FREQ=DAILY".parse()?;
    /// let tokyo = berlin.to_builder().zone("Asia/Tokyo").build()?;
    /// assert_eq!(tokyo.iter().next().unwrap().to_string(), "2026-01-05T09:00:00+09:00");
    /// # Ok::<(), loop_recur::Error>(())
    /// ```
    pub fn zone(self, zone: impl TryInto<Zone, Error: Into<Error>>) -> Self {
        self.with_zone(zone.try_into().map_err(Into::into))
    }

    /// Sets whether the start is floating: a local time that belongs to no zone. A floating start
    /// is interpreted in the builder's zone, so the occurrences are the same either way. Only the
    /// text differs.
    pub fn floating(mut self, is_floating: bool) -> Self {
        self.parts.is_floating = is_floating;
        self
    }

    /// Makes the start occur, and count toward `COUNT`, even if no rule says so. Calendar programs
    /// do that. By default, the start occurs only if a rule or an extra date has it.
    pub fn start_always_occurs(mut self, always: bool) -> Self {
        self.parts.start_always_occurs = always;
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

    /// Adds a rule whose occurrences are excluded (`EXRULE`).
    pub fn exrule(mut self, rule: Rule) -> Self {
        self.parts.exrules.push(rule);
        self
    }

    /// Replaces all excluding rules.
    pub fn exrules(mut self, rules: impl IntoIterator<Item = Rule>) -> Self {
        self.parts.exrules = rules.into_iter().collect();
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
    /// begins in 1970. If the expression [names a zone](Cron::zone), that is the recurrence's zone.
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
            None => Recurrence::compile(self.parts.canonical(self.has_zone)?),
        }
    }

    fn with_zone(mut self, zone: Result<Zone>) -> Self {
        match zone {
            Ok(zone) => {
                if self.has_zone && zone != self.parts.zone {
                    self.parts.keep_local_times_in(&zone);
                }
                (self.parts.zone, self.has_zone) = (zone, true);
            }
            Err(error) => self.error = self.error.or(Some(error)),
        }
        self
    }
}

impl Definition {
    /// Rewrites each UTC time so that it has the same local time in another zone.
    fn keep_local_times_in(&mut self, new: &Zone) {
        let old = self.zone.table();
        let dates = self.rdates.iter_mut().chain(&mut self.exdates);
        for date in dates.chain(&mut self.start).chain(&mut self.end) {
            if let Moment::Utc(time) = *date {
                *date = Moment::Local(old.wall(Instant::of_utc(time)).civil());
            }
        }
        for rule in self.rules.iter_mut().chain(&mut self.exrules) {
            // RFC 5545 wants UNTIL to stay in UTC.
            if let Some(Moment::Utc(time)) = rule.until {
                let until = new.table().resolve(old.wall(Instant::of_utc(time)));
                rule.until = Some(Moment::Utc(until.utc()).writable());
            }
        }
    }
}

impl Default for RecurrenceBuilder {
    fn default() -> Self {
        let parts = Definition {
            start: None,
            zone: Zone::utc().clone(),
            is_floating: false,
            start_always_occurs: false,
            rules: Vec::new(),
            exrules: Vec::new(),
            rdates: Vec::new(),
            exdates: Vec::new(),
            cron: None,
            end: None,
        };
        Self { parts, has_zone: false, error: None }
    }
}

impl From<Definition> for RecurrenceBuilder {
    fn from(parts: Definition) -> Self {
        Self { parts, has_zone: true, error: None }
    }
}

impl From<Moment> for Start {
    fn from(moment: Moment) -> Self {
        Self { moment, zone: None, offset: None }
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

impl From<&ZonedDateTime> for Start {
    fn from(time: &ZonedDateTime) -> Self {
        Self { moment: time.into(), zone: Some(time.time_zone().try_into()), offset: None }
    }
}

impl From<ZonedDateTime> for Start {
    fn from(time: ZonedDateTime) -> Self {
        (&time).into()
    }
}
