//! Valid schedules that probably do not do what their authors meant.

use super::{Anchored, Kind, Schedule};
use crate::pattern::{MonthMasks, ShortMonths};
use crate::rule::Frequency;

impl Schedule {
    /// A sentence on why this valid schedule probably does not do what its author meant.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Tz};
    /// let monthly = Schedule::rrule("FREQ=MONTHLY", "2026-01-31T09:00:00Z".parse()?, Tz::UTC)?;
    /// assert!(monthly.surprise().is_some_and(|why| why.contains("BYMONTHDAY=-1")));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn surprise(&self) -> Option<&'static str> {
        self.surprises().next()
    }

    /// Every such sentence.
    pub(crate) fn surprises(&self) -> impl Iterator<Item = &'static str> {
        let surprises = match &self.kind {
            Kind::Rule(anchored) => [anchored.surprising_days(), anchored.surprising_end()],
            #[cfg(feature = "cron")]
            Kind::Cron(cron) => [cron.surprise(), None],
            Kind::Manual | Kind::OnWake(_) => [None, None],
        };
        surprises.into_iter().flatten()
    }
}

impl Anchored {
    fn surprising_days(&self) -> Option<&'static str> {
        let rule = &self.rule;
        let is_deliberate = self.short_months == ShortMonths::Clamp
            || !(rule.by_day.is_empty() && rule.by_month.is_empty() && rule.by_set_pos.is_empty())
            || !(rule.by_week_no.is_empty() && rule.by_year_day.is_empty());
        if is_deliberate {
            None
        } else if rule.frequency == Frequency::Yearly && !rule.by_month_day.is_empty() {
            Some(
                "YEARLY with BYMONTHDAY fires in every month; for once a year, drop BYMONTHDAY and start on that date",
            )
        } else if rule.frequency == Frequency::Monthly && self.skips_months() {
            Some(
                "the rule skips the months that lack its day; for each month's end, use BYMONTHDAY=-1 or an `interval` in months",
            )
        } else {
            None
        }
    }

    fn surprising_end(&self) -> Option<&'static str> {
        (self.rule.count.is_some() && self.rule.until.is_some()).then_some(
            "with both COUNT and UNTIL, the earlier end holds; RFC 5545 forbids the pair, so keep one",
        )
    }

    /// Looks at 48 of its months, which is enough to meet a February of either length.
    fn skips_months(&self) -> bool {
        let days = self.rule.with_days_of(self.start.wall.naive().date()).by_month_day;
        if days.iter().any(|day| day.abs() <= 28) {
            return false;
        }
        let (masks, first) = (MonthMasks::new(&days, &[]), self.start.wall.day().month().0);
        let interval = i64::from(self.rule.interval.get());
        (0..48).any(|step| masks.of(first + step * interval).1.is_empty())
    }
}
