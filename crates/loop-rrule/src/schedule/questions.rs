//! What a schedule can be asked.

use std::iter::Rev;
use std::ops::{Bound, RangeBounds};

use chrono::{DateTime, FixedOffset, NaiveDate, Utc};
use chrono_tz::Tz;
use loop_schema::OccurrenceKey;

use super::occurrences::Window;
use super::{IntoOccurrences, Kind, Occurrences, Schedule};
use crate::key;
use crate::occurrence::Occurrence;
use crate::units::{Day, Instant};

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
    pub fn next_after(&self, instant: DateTime<Utc>) -> Option<Occurrence> {
        self.first_from(Instant::of(instant) + 1)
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
        self.last_until(Instant::of(instant))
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
    pub fn after(&self, instant: DateTime<Utc>) -> Occurrences<'_> {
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
    pub fn at_or_before(&self, instant: DateTime<Utc>) -> Rev<Occurrences<'_>> {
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
    pub fn range(&self, range: impl RangeBounds<DateTime<Utc>>) -> Occurrences<'_> {
        Occurrences { schedule: self, rest: Window::of(&range) }
    }

    /// Like [`range`](Self::range), but the iterator owns the schedule.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Tz};
    /// # let daily = Schedule::rrule("FREQ=DAILY", "2026-06-01T07:00:00Z".parse()?, Tz::Europe__Berlin)?;
    /// let mut days = daily.into_range(..);
    /// let first = std::thread::spawn(move || days.next()).join().unwrap().ok_or("none")?;
    /// assert_eq!(first.key().as_str(), "2026-06-01");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn into_range(self, range: impl RangeBounds<DateTime<Utc>>) -> IntoOccurrences {
        IntoOccurrences { schedule: self, rest: Window::of(&range) }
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
    pub fn on_day(&self, date: NaiveDate) -> Occurrences<'_> {
        let start = |day: Day| self.zone.reaches(day.start());
        let day = Day::of(date);
        Occurrences { schedule: self, rest: Window { from: start(day), to: start(day + 1) - 1 } }
    }

    /// The occurrences that were scheduled on a day, even if a gap moved them off it.
    pub(crate) fn scheduled_on(&self, day: Day) -> impl Iterator<Item = Occurrence> {
        let to = self.zone.resolve(day.end()).max(self.zone.reaches(day.end() + 1));
        Occurrences { schedule: self, rest: Window { from: self.zone.reaches(day.start()), to } }
            .filter(move |found| found.scheduled.day() == day)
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
        let (wall, second_pass) = key::read(key.as_str())?;
        let at = |instant| {
            self.first_from(instant).filter(|found| found.spell_key().as_str() == key.as_str())
        };
        let scheduled = match &self.kind {
            Kind::Rule(rule) => rule.timeline.as_ref().and_then(|timeline| {
                timeline.scheduled_from(self.zone, wall).and_then(|(_, instant)| at(instant))
            }),
            #[cfg(feature = "cron")]
            Kind::Cron(_) => None,
            Kind::Manual | Kind::OnWake(_) => None,
        };
        // The key of a cron match or an extra date spells a whole time of day.
        scheduled.or_else(|| {
            at(if second_pass { self.zone.second_pass(wall)? } else { self.zone.reaches(wall) })
        })
    }

    /// Whether the clock starts this series. It does not start a `manual` or `on_wake` one.
    pub fn is_timed(&self) -> bool {
        !matches!(self.kind, Kind::Manual | Kind::OnWake(_)) || !self.extra_dates.is_empty()
    }

    /// The IANA name of the zone of the occurrences.
    pub fn zone_name(&self) -> &'static str {
        self.zone.name
    }

    /// The zone of the occurrences, unless it is newer than `chrono-tz`'s list of names.
    ///
    /// Take only its name. `chrono-tz` has zone data of its own, which may be older than ours and
    /// ends in 2099, so its offsets can differ from those of [`Occurrence::local`] and
    /// [`local_time`](Self::local_time).
    pub fn timezone(&self) -> Option<Tz> {
        self.zone.name.parse().ok()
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
        instant.with_timezone(&self.zone.span(Instant::of(instant)).offset.fixed())
    }
}
