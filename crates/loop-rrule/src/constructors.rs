//! Schedules that need no record.

use std::num::NonZeroU32;

use chrono::{DateTime, NaiveDateTime, Utc};
use chrono_tz::Tz;
use loop_recur::jiff::civil;
use loop_recur::{Cron, Frequency, Moment, Recurrence, Rule, Skip, Zone};
use loop_schema::{Code, Error, IntervalUnit, MAX_RULE_BYTES, Result};

use crate::rewrite::with_offer;
use crate::rule::{from_engine, parse_subset};
use crate::schedule::{Schedule, Trigger};
use crate::time::{EARLIEST, civil, timestamp};
use crate::zone_name::{load_zone, zone_of_field};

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
        let zone = zone_of_field(zone.name(), Code::InvalidRrule, "anchor_tz")?;
        let start = timestamp(dtstart.timestamp()).into();
        let subset = subset_rule(rule, start, zone).map_err(|error| mention_engine(error, rule))?;
        Self::of_rule(subset, start, zone)
    }

    /// Compiles any rule of RFC 5545, from a start on the clock of an IANA zone.
    ///
    /// The start supplies the days and times that the rule omits, and is an occurrence only if it
    /// matches. A rule within the subset has the same occurrences and keys as in
    /// [`rrule`](Self::rrule).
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
        Self::of_rule(rule.clone(), civil(start).into(), load_zone(zone)?)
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
        Self::of_interval(
            every,
            unit,
            timestamp(anchor.timestamp()).into(),
            load_zone(zone.name())?,
        )
    }

    pub(crate) fn of_rule(rule: Rule, start: Moment, zone: &'static Zone) -> Result<Self> {
        Self::build(Recurrence::builder().start(start).rule(rule), Trigger::Clock, zone)
    }

    pub(crate) fn of_interval(
        every: NonZeroU32,
        unit: IntervalUnit,
        start: Moment,
        zone: &'static Zone,
    ) -> Result<Self> {
        let rule = match unit {
            IntervalUnit::Day => Rule::builder(Frequency::Daily),
            IntervalUnit::Week => Rule::builder(Frequency::Weekly),
            IntervalUnit::Month => Rule::builder(Frequency::Monthly).skip(Skip::Backward),
        };
        Self::of_rule(rule.interval(every.get()).build().map_err(from_engine)?, start, zone)
    }

    /// A stored cron expression has no start, so it also fires before 1970.
    pub(crate) fn of_cron(cron: Cron, zone: &'static Zone) -> Result<Self> {
        let builder = Recurrence::builder().start(timestamp(EARLIEST)).cron(cron);
        Self::build(builder, Trigger::Clock, zone)
    }

    pub(crate) fn untimed(trigger: Trigger, zone: &'static Zone) -> Result<Self> {
        Self::build(Recurrence::builder().start(timestamp(EARLIEST)), trigger, zone)
    }
}

/// [`Schedule::cron`], with the zone as a name.
///
/// # Errors
/// [`Code::InvalidCron`].
pub fn cron(expression: &str, zone: &str) -> Result<Schedule> {
    Schedule::of_cron(
        stored_cron(expression)?,
        zone_of_field(zone, Code::InvalidCron, "anchor_tz")?,
    )
}

/// Reads a cron expression that a record may hold.
pub(crate) fn stored_cron(expression: &str) -> Result<Cron> {
    if expression.len() > MAX_RULE_BYTES {
        let message = format!("the cron expression is over the limit of {MAX_RULE_BYTES} bytes");
        return Err(Error::new(Code::InvalidCron, "expression", message));
    }
    let cron: Cron = expression.parse().map_err(from_engine)?;
    if cron.zone().is_some() {
        let message = "a stored loop has its zone in `anchor_tz`; remove it from the expression";
        return Err(Error::new(Code::InvalidCron, "expression", message));
    }
    Ok(cron)
}

/// Reads a rule of the subset. An error suggests an equivalent rule, if there is one.
pub(crate) fn subset_rule(text: &str, start: Moment, zone: &'static Zone) -> Result<Rule> {
    parse_subset(text).map_err(|error| with_offer(error, text, local_time(start, zone), zone))
}

/// Points to the engine, if a rule was refused only because a loop cannot store it.
fn mention_engine(error: Error, rule: &str) -> Error {
    if rule.parse::<Rule>().is_err() {
        return error;
    }
    let message = format!("{}. The `loop-recur` crate reads this rule as it is", error.message());
    error.with_message(message)
}

/// A start on the clock of its zone.
pub(crate) fn local_time(start: Moment, zone: &Zone) -> civil::DateTime {
    match start {
        Moment::Utc(_) => zone.to_datetime(zone.to_timestamp(start)),
        Moment::Date(_) | Moment::Local(_) => start.civil(),
    }
}
