//! Dropping the parts of a rule that say nothing, which is all that most calendars' rules need.

use chrono::{Datelike, NaiveDateTime, Timelike, Weekday};

use crate::{Frequency, Rule};

/// The rule in its author's spelling, with the same occurrences from this start.
pub(super) fn without_idle_parts(rule: &Rule, start: NaiveDateTime) -> Rule {
    let mut rule = rule.clone();
    if !week_start_matters(&rule, start.weekday()) {
        rule.week_start = None;
    }
    // `BYSETPOS` may not be left as the only `BY` part.
    if !rule.by_set_pos.is_empty() {
        return rule;
    }
    if rule.frequency < Frequency::Yearly && rule.by_month.len() == 12 {
        rule.by_month.clear();
    }
    if rule.frequency >= Frequency::Daily {
        for (part, own) in [
            (&mut rule.by_hour, start.hour()),
            (&mut rule.by_minute, start.minute()),
            (&mut rule.by_second, start.second()),
        ] {
            if part.iter().all(|&value| u32::from(value) == own) {
                part.clear();
            }
        }
    }
    if rule.frequency == Frequency::Daily
        && rule.interval.get() == 1
        && !rule.by_day.is_empty()
        && rule.by_month_day.is_empty()
    {
        rule.frequency = Frequency::Weekly;
    }
    rule
}

fn week_start_matters(rule: &Rule, own: Weekday) -> bool {
    let Some(week_start) = rule.week_start.filter(|&day| day != Weekday::Mon) else { return false };
    let is_late = |day: Weekday| day.num_days_from_monday() >= week_start.num_days_from_monday();
    let parts_the_days = rule.by_day.iter().any(|day| is_late(day.weekday) != is_late(own));
    let counts_weeks = rule.interval.get() > 1 || !rule.by_set_pos.is_empty();
    !rule.by_week_no.is_empty()
        || (rule.frequency == Frequency::Weekly && counts_weeks && parts_the_days)
}
