//! Valid schedules that probably do not do what their authors meant.

use loop_recur::jiff::ToSpan;
use loop_recur::jiff::civil::Date;
use loop_recur::{Cron, Frequency, Rule, Skip};

use super::Schedule;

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
        let start = self.recurrence.start().map(|start| start.civil().date()).unwrap_or_default();
        let of_rule = move |rule| [surprising_days(rule, start), surprising_end(rule)];
        let of_rules = self.recurrence.rules().iter().flat_map(of_rule);
        of_rules.chain(self.recurrence.cron().map(surprising_cron)).flatten()
    }
}

fn surprising_days(rule: &Rule, start: Date) -> Option<&'static str> {
    let is_deliberate = rule.skip() != Skip::Omit
        || !(rule.by_day().is_empty()
            && rule.by_month().is_empty()
            && rule.by_set_pos().is_empty())
        || !(rule.by_week_no().is_empty() && rule.by_year_day().is_empty());
    if is_deliberate {
        None
    } else if rule.frequency() == Frequency::Yearly && !rule.by_month_day().is_empty() {
        Some(
            "YEARLY with BYMONTHDAY fires in every month; for once a year, drop BYMONTHDAY and start on that date",
        )
    } else if rule.frequency() == Frequency::Monthly && skips_months(rule, start) {
        Some(
            "the rule skips the months that lack its day; for each month's end, use BYMONTHDAY=-1 or an `interval` in months",
        )
    } else {
        None
    }
}

fn surprising_end(rule: &Rule) -> Option<&'static str> {
    (rule.count().is_some() && rule.until().is_some()).then_some(
        "with both COUNT and UNTIL, the earlier end holds; RFC 5545 forbids the pair, so keep one",
    )
}

fn surprising_cron(cron: &Cron) -> Option<&'static str> {
    let has_month_days = !(cron.month_days().is_empty() && cron.nearest_weekdays().is_empty());
    (has_month_days && !cron.weekdays().is_empty()).then_some(
        "with both day fields set, cron fires when either matches; for one weekday of the month, use `#`, as in `TUE#1`",
    )
}

/// Looks at 48 of the rule's months, which is enough to meet a February of either length.
fn skips_months(rule: &Rule, start: Date) -> bool {
    let explicit = rule.with_days_from(start);
    let nearest_day = explicit.by_month_day().iter().map(|day| day.abs()).min().unwrap_or(1);
    // Lengths of months repeat after four years, so a longer interval can be cut down.
    let months =
        start.first_of_month().series((i64::from(rule.interval().get() - 1) % 48 + 1).months());
    nearest_day > 28 && months.take(48).any(|month| month.days_in_month() < nearest_day)
}
