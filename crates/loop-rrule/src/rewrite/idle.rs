//! Dropping the parts of a rule that have no effect. Most rules from calendars need no other
//! rewriting.

use loop_recur::jiff::civil::{DateTime, Weekday};

use crate::{Frequency, Rule};

/// The rule without the parts that have no effect from this start.
pub(super) fn without_idle_parts(rule: &Rule, start: DateTime) -> Rule {
    // `BYSETPOS` may not be left as the only `BY` part.
    let can_drop_lists = rule.by_set_pos().is_empty();
    let repeats_start = |list: &[u8], own: i8| {
        can_drop_lists
            && rule.frequency() >= Frequency::Daily
            && list.iter().all(|&value| value == own.unsigned_abs())
    };
    let is_weekly_in_effect = can_drop_lists
        && rule.frequency() == Frequency::Daily
        && rule.interval().get() == 1
        && !rule.by_day().is_empty()
        && rule.by_month_day().is_empty();
    let mut parts = rule.to_builder();
    if !week_start_matters(rule, start.weekday()) {
        parts = parts.week_start(None);
    }
    if can_drop_lists && rule.frequency() < Frequency::Yearly && rule.by_month().len() == 12 {
        parts = parts.by_month([]);
    }
    if repeats_start(rule.by_hour(), start.hour()) {
        parts = parts.by_hour([]);
    }
    if repeats_start(rule.by_minute(), start.minute()) {
        parts = parts.by_minute([]);
    }
    if repeats_start(rule.by_second(), start.second()) {
        parts = parts.by_second([]);
    }
    if is_weekly_in_effect {
        parts = parts.frequency(Frequency::Weekly);
    }
    parts.build().unwrap_or_else(|_| rule.clone())
}

fn week_start_matters(rule: &Rule, own: Weekday) -> bool {
    let Some(week_start) = rule.week_start().filter(|&day| day != Weekday::Monday) else {
        return false;
    };
    let is_late = |day: Weekday| day.to_monday_zero_offset() >= week_start.to_monday_zero_offset();
    let splits_the_days = rule.by_day().iter().any(|day| is_late(day.weekday) != is_late(own));
    let counts_weeks = rule.interval().get() > 1 || !rule.by_set_pos().is_empty();
    !rule.by_week_no().is_empty()
        || (rule.frequency() == Frequency::Weekly && counts_weeks && splits_the_days)
}
