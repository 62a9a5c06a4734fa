//! Occurrences that the rule does not have.

use chrono::{DateTime, Utc};
use loop_schema::{MAX_EXDATES, Result};

use super::Schedule;
use crate::key::KeyStyle;
use crate::occurrence::Occurrence;
use crate::rule::invalid;
use crate::sorted::{Sorted, sort};
use crate::units::{Instant, Wall};

impl Schedule {
    /// Also occurs at these instants, as with `RDATE`.
    ///
    /// They do not count toward `COUNT`, and may lie before the start or after `UNTIL`. An exdate
    /// and [`until`](Self::until) apply to them too. The key of one is its local time to the second,
    /// unless the schedule occurs then anyway.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Tz};
    /// let twice = Schedule::rrule("FREQ=WEEKLY;COUNT=2", "2026-06-01T09:00:00Z".parse()?, Tz::UTC)?;
    /// let thrice = twice.including(["2026-06-04T15:00:00Z".parse()?])?;
    /// let keys: Vec<_> = thrice.range(..).map(|it| it.key().to_string()).collect();
    /// assert_eq!(keys, ["2026-W23", "2026-06-04T15:00:00", "2026-W24"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::InvalidRrule`](crate::Code::InvalidRrule) if that makes more than 10,000, or one is
    /// outside the years 1 to 9998.
    pub fn including(mut self, dates: impl IntoIterator<Item = DateTime<Utc>>) -> Result<Self> {
        let added = dates.into_iter().map(Instant::of);
        let dates: Vec<_> =
            self.extra_dates.iter().copied().chain(added).take(MAX_EXDATES + 1).collect();
        if dates.len() > MAX_EXDATES {
            let message = format!("the extra dates are over the limit of {MAX_EXDATES}");
            return Err(invalid("rdates", message));
        }
        if dates.iter().any(|&date| !(Wall::FIRST..=Wall::LAST).contains(&self.zone.wall(date))) {
            return Err(invalid("rdates", "an extra date must lie in the years 1 to 9998"));
        }
        let mut dates = sort(dates);
        dates.dedup();
        self.extra_dates = Sorted::new(dates);
        // A new occurrence may split a run of exdates.
        self.except([])
    }

    /// The first extra date from an instant on, if it is earlier than what the rule found.
    pub(super) fn or_extra_date_from(
        &self,
        from: Instant,
        found: Option<Occurrence>,
    ) -> Option<Occurrence> {
        let date = self.extra_dates.get(self.extra_dates.count_before(from));
        let date = date.filter(|&&date| found.is_none_or(|found| date < found.instant));
        date.map(|&date| self.extra_date(date)).or(found)
    }

    /// The last extra date up to an instant, if it is later than what the rule found.
    pub(super) fn or_extra_date_until(
        &self,
        to: Instant,
        found: Option<Occurrence>,
    ) -> Option<Occurrence> {
        let date = self.extra_dates[..self.extra_dates.count_before(to + 1)].last();
        let date = date.filter(|&&date| found.is_none_or(|found| date > found.instant));
        date.map(|&date| self.extra_date(date)).or(found)
    }

    fn extra_date(&self, date: Instant) -> Occurrence {
        let span = self.zone.span(date);
        Occurrence::shown(span, date + span.offset, KeyStyle::Second)
    }
}
