//! What a schedule can be asked.

use std::iter::Rev;
use std::ops::{Bound, RangeBounds};

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, Utc};
use chrono_tz::Tz;
use loop_recur::When;
use loop_schema::OccurrenceKey;

use super::{Occurrences, Schedule, Trigger};
use crate::constructors::local_time;
use crate::key::{self, Named};
use crate::occurrence::Occurrence;
use crate::time::{self, Second, civil};

/// In these examples, `daily` occurs at 09:00 in Berlin from 1 June 2026 on.
impl Schedule {
    /// The first occurrence strictly after an instant.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Tz};
    /// # let daily = Schedule::rrule("FREQ=DAILY", "2026-06-01T07:00:00Z".parse()?, Tz::Europe__Berlin)?;
    /// let next = daily.next_after("2026-06-10T07:00:00Z".parse()?).ok_or("none")?;
    /// assert_eq!(next.key().as_str(), "2026-06-11");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn next_after(&self, instant: DateTime<Utc>) -> Option<Occurrence> {
        self.first_from(instant.timestamp() + 1)
    }

    /// The latest occurrence at or before an instant.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Tz};
    /// # let daily = Schedule::rrule("FREQ=DAILY", "2026-06-01T07:00:00Z".parse()?, Tz::Europe__Berlin)?;
    /// let latest = daily.latest_at_or_before("2026-06-10T07:00:00Z".parse()?).ok_or("none")?;
    /// assert_eq!(latest.key().as_str(), "2026-06-10");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn latest_at_or_before(&self, instant: DateTime<Utc>) -> Option<Occurrence> {
        self.last_until(instant.timestamp())
    }

    /// The occurrences strictly after an instant, the earliest first.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Tz};
    /// # let daily = Schedule::rrule("FREQ=DAILY", "2026-06-01T07:00:00Z".parse()?, Tz::Europe__Berlin)?;
    /// let third = daily.after("2026-06-10T07:00:00Z".parse()?).nth(2).ok_or("none")?;
    /// assert_eq!(third.key().as_str(), "2026-06-13");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn after(&self, instant: DateTime<Utc>) -> Occurrences {
        self.range((Bound::Excluded(instant), Bound::Unbounded))
    }

    /// The occurrences at or before an instant, the latest first.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Tz};
    /// # let daily = Schedule::rrule("FREQ=DAILY", "2026-06-01T07:00:00Z".parse()?, Tz::Europe__Berlin)?;
    /// assert_eq!(daily.at_or_before("2026-06-10T07:00:00Z".parse()?).count(), 10);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn at_or_before(&self, instant: DateTime<Utc>) -> Rev<Occurrences> {
        self.range(..=instant).rev()
    }

    /// The occurrences in a range, such as `from..to`, `from..=to` or `..`.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Tz};
    /// # let daily = Schedule::rrule("FREQ=DAILY", "2026-06-01T07:00:00Z".parse()?, Tz::Europe__Berlin)?;
    /// use loop_rrule::chrono::{DateTime, Utc};
    /// let july: DateTime<Utc> = "2026-07-01T00:00:00+02:00".parse()?;
    /// assert_eq!(daily.range(..july).count(), 30);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn range(&self, range: impl RangeBounds<DateTime<Utc>>) -> Occurrences {
        Occurrences::within(self, &range)
    }

    /// The occurrences from the start of a local day to the start of the next.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Tz};
    /// # let daily = Schedule::rrule("FREQ=DAILY", "2026-06-01T07:00:00Z".parse()?, Tz::Europe__Berlin)?;
    /// let times: Vec<_> = daily.on_day("2026-12-24".parse()?).map(|it| it.at().to_rfc3339()).collect();
    /// assert_eq!(times, ["2026-12-24T08:00:00+00:00"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn on_day(&self, date: NaiveDate) -> Occurrences {
        let next_day = date.succ_opt().unwrap_or(date);
        Occurrences::between(
            self,
            self.second_of(time::date(date)),
            self.second_of(time::date(next_day)) - 1,
        )
    }

    /// The occurrences that were scheduled on a day, even if a gap moved them off it.
    pub(crate) fn scheduled_on(&self, date: NaiveDate) -> impl Iterator<Item = Occurrence> {
        let (day, next_day) = (time::date(date), time::date(date.succ_opt().unwrap_or(date)));
        let last = self.second_of(day.at(23, 59, 59, 0)).max(self.second_of(next_day) - 1);
        let day = Occurrences::between(self, self.second_of(day), last);
        day.filter(move |found| found.scheduled().date() == date)
    }

    fn second_of(&self, local: impl Into<When>) -> Second {
        self.zone.to_timestamp(local).as_second()
    }

    /// The occurrence that a key names, if the series has it.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Tz};
    /// # let daily = Schedule::rrule("FREQ=DAILY", "2026-06-01T07:00:00Z".parse()?, Tz::Europe__Berlin)?;
    /// let found = daily.occurrence(&"2026-12-24".parse()?).ok_or("none")?;
    /// assert_eq!(found.local().to_rfc3339(), "2026-12-24T09:00:00+01:00");
    /// assert_eq!(daily.occurrence(&"2026-W52".parse()?), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn occurrence(&self, key: &OccurrenceKey) -> Option<Occurrence> {
        let is_named = |found: &Occurrence| found.key_text().as_str() == key.as_str();
        let start = self.recurrence.start().filter(|_| self.recurrence.cron().is_none());
        let second = start.map_or(0, |start| local_time(start, self.recurrence.zone()).second());
        match key::read(key.as_str(), second.unsigned_abs().into())? {
            Named::Period(first_day) => self.first_scheduled_from(first_day).filter(is_named),
            Named::Time(time, second_pass) => self.around(time, second_pass)?.find(is_named),
        }
    }

    /// The first occurrence of the rule itself that was scheduled on or after a day.
    fn first_scheduled_from(&self, day: NaiveDate) -> Option<Occurrence> {
        let day = time::date(day);
        let mut of_rule = self.recurrence.range(day..).filter(|found| !found.is_extra_date());
        let found = of_rule.find(|found| !found.is_moved() || found.scheduled().date() >= day)?;
        Some(self.with_key(&found)).filter(|found| found.second <= self.end)
    }

    /// The occurrences that a local time can stand for. If a gap skips the time, they are those
    /// from the end of the gap, where cron fires, to where a rule moves the time.
    fn around(&self, time: NaiveDateTime, second_pass: bool) -> Option<Occurrences> {
        let zone = self.recurrence.zone();
        let first_pass = zone.to_timestamp(civil(time));
        let read_at = |at| time.and_utc().timestamp() - i64::from(zone.to_offset(at).seconds());
        if second_pass {
            let second = read_at(zone.next_change(first_pass)?);
            return Some(Occurrences::between(self, second, second));
        }
        Some(Occurrences::between(self, read_at(first_pass), first_pass.as_second()))
    }

    /// Whether the schedule occurs at set times. A `manual` or `on_wake` schedule does not, unless
    /// it was given extra dates.
    pub fn is_timed(&self) -> bool {
        self.trigger == Trigger::Clock || !self.recurrence.rdates().is_empty()
    }

    /// The IANA name of the zone of the occurrences.
    pub fn zone_name(&self) -> &'static str {
        self.zone.name()
    }

    /// The zone of the occurrences, unless it is newer than `chrono-tz`'s list of names.
    ///
    /// Use it only for its name. `chrono-tz` has its own zone data, which may be older than ours
    /// and ends in 2099, so its offsets can differ from those of [`Occurrence::local`] and
    /// [`local_time`](Self::local_time).
    pub fn timezone(&self) -> Option<Tz> {
        self.zone.name().parse().ok()
    }

    /// Any instant, on the clock of the schedule's zone.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Tz};
    /// # let daily = Schedule::rrule("FREQ=DAILY", "2026-06-01T07:00:00Z".parse()?, Tz::Europe__Berlin)?;
    /// let noon = daily.local_time("2026-12-24T12:00:00Z".parse()?);
    /// assert_eq!(noon.to_rfc3339(), "2026-12-24T13:00:00+01:00");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn local_time(&self, instant: DateTime<Utc>) -> DateTime<FixedOffset> {
        time::in_zone(instant, self.zone)
    }
}
