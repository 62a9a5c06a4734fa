//! Schedules that need no record.

use std::num::NonZeroU32;

use chrono::{DateTime, NaiveDateTime, Utc};
use chrono_tz::Tz;
use loop_schema::{Code, IntervalUnit, Result};

#[cfg(feature = "cron")]
use crate::cron::Cron;
use crate::pattern::ShortMonths;
use crate::rule::{Frequency, Rule};
#[cfg(feature = "cron")]
use crate::schedule::Kind;
use crate::schedule::Schedule;
use crate::timeline::Start;
use crate::units::{Instant, Wall};
use crate::zone::Zone;

impl Schedule {
    /// Compiles a rule of the subset that a stored loop may use. `dtstart` gives the time of day,
    /// and is an occurrence only if it matches.
    ///
    /// Only the name of `zone` is used: its offsets come from the bundled database.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Tz};
    /// let fridays = Schedule::rrule("FREQ=WEEKLY;BYDAY=FR", "2026-06-01T07:00:00Z".parse()?, Tz::Europe__Berlin)?;
    /// assert_eq!(fridays.to_string(), "Every week on Friday at 09:00 (Europe/Berlin)");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::InvalidRrule`], whose detail names the part at fault.
    pub fn rrule(rule: &str, dtstart: DateTime<Utc>, zone: Tz) -> Result<Self> {
        let zone = Zone::load(zone.name(), Code::InvalidRrule, "anchor_tz")?;
        let start = Start::at_instant(Instant::of(dtstart), zone);
        Ok(Self::of_rule(subset_rule(rule, start, zone)?, start, ShortMonths::Skip, zone))
    }

    /// Compiles any rule of RFC 5545, from a start on the clock of an IANA zone.
    ///
    /// The start gives what the rule leaves out, and is an occurrence only if it matches. A rule
    /// within the subset has the same occurrences and keys as in [`rrule`](Self::rrule).
    ///
    /// ```
    /// # use loop_rrule::Schedule;
    /// let last_working_day = "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1".parse()?;
    /// let payday = Schedule::rfc5545(&last_working_day, "2026-01-30T09:00:00".parse()?, "Europe/Berlin")?;
    /// let next = payday.next_after("2126-08-01T00:00:00Z".parse()?).ok_or("none")?;
    /// assert_eq!(next.local().to_rfc3339(), "2126-08-30T09:00:00+02:00");
    /// assert_eq!(next.key().as_str(), "2126-08-30");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::UnknownTimezone`], with the nearest name as its suggestion.
    pub fn rfc5545(rule: &Rule, start: NaiveDateTime, zone: &str) -> Result<Self> {
        let zone = Zone::load(zone, Code::UnknownTimezone, "timezone")?;
        let start = Start::at_wall(Wall::of(start), zone);
        Ok(Self::of_rule(rule.clone(), start, ShortMonths::Skip, zone))
    }

    /// Compiles a five-field cron expression, or a nickname such as `@daily`.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Tz};
    /// let workdays = Schedule::cron("30 7 * * MON-FRI", Tz::UTC)?;
    /// assert_eq!(workdays.to_string(), "At 07:30 on Monday to Friday (UTC)");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::InvalidCron`], also for an expression that can never fire.
    #[cfg(feature = "cron")]
    pub fn cron(expression: &str, zone: Tz) -> Result<Self> {
        cron(expression, zone.name())
    }

    /// Occurs at `anchor`, and then every so many calendar days, weeks or months. Months clamp and
    /// do not drift: 31 January, 28 February, 31 March.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Tz};
    /// let anchor = "2026-01-31T09:00:00Z".parse()?;
    /// let rent = Schedule::interval(1.try_into()?, loop_rrule::IntervalUnit::Month, anchor, Tz::UTC)?;
    /// assert_eq!(rent.next_after(anchor).ok_or("none")?.at().to_rfc3339(), "2026-02-28T09:00:00+00:00");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::UnknownTimezone`] if the bundled database lacks the zone.
    pub fn interval(
        every: NonZeroU32,
        unit: IntervalUnit,
        anchor: DateTime<Utc>,
        zone: Tz,
    ) -> Result<Self> {
        let zone = Zone::load(zone.name(), Code::UnknownTimezone, "timezone")?;
        Ok(interval(every, unit, Start::at_instant(Instant::of(anchor), zone), zone))
    }
}

/// [`Schedule::cron`], with the zone as a name.
///
/// # Errors
/// [`Code::InvalidCron`].
#[cfg(feature = "cron")]
pub fn cron(expression: &str, zone: &str) -> Result<Schedule> {
    let cron = Cron::parse(expression)?;
    Ok(Schedule::of(Kind::Cron(cron), Zone::load(zone, Code::InvalidCron, "anchor_tz")?))
}

pub(crate) fn interval(
    every: NonZeroU32,
    unit: IntervalUnit,
    start: Start,
    zone: &'static Zone,
) -> Schedule {
    let frequency = match unit {
        IntervalUnit::Day => Frequency::Daily,
        IntervalUnit::Week => Frequency::Weekly,
        IntervalUnit::Month => Frequency::Monthly,
    };
    let rule = Rule { interval: every, ..Rule::new(frequency) };
    Schedule::of_rule(rule, start, ShortMonths::Clamp, zone)
}

/// Reads a rule of the subset. A refusal offers an equal rule, where there is one.
pub(crate) fn subset_rule(text: &str, start: Start, zone: &Zone) -> Result<Rule> {
    Rule::parse_subset(text)
        .map_err(|error| crate::rewrite::with_offer(error, text, start.wall.naive(), zone.name))
}
