//! A cron expression in English.

use super::clock::Clock;
use super::english::{self, ordinal};
use crate::cron::Cron;

pub(super) fn describe(cron: &Cron, clock: Clock) -> String {
    let times = clock.times(cron.hours(), cron.minutes(), cron.seconds());
    // "Every 15 minutes" is a frequency, so it is shown even if times of day are hidden.
    let is_frequency = times.starts_with("every");
    let is_fixed_time = cron.hours().len() < 24 && !is_frequency;
    let mut words = Vec::new();
    if clock.is_shown || !is_fixed_time {
        words.push(times);
    }
    words.extend(days(cron).or_else(|| is_fixed_time.then(|| "every day".into())));
    if cron.months().len() < 12 {
        words.push(format!("in {}", english::months(cron.months())));
    }
    if !cron.years().is_empty() {
        words.push(format!("in {}", english::numbers(cron.years())));
    }
    words.join(" ")
}

fn days(cron: &Cron) -> Option<String> {
    // A field that lists every day, as `1/1` does, restricts nothing.
    let has_every_date = cron.month_days().iter().filter(|&&day| day > 0).count() == 31;
    let has_every_weekday = cron.weekdays().iter().filter(|day| day.nth.is_none()).count() == 7;
    if (has_every_date || has_every_weekday) && !cron.needs_both_days() {
        return None;
    }
    let (dates, nearest) = if has_every_date {
        Default::default()
    } else {
        (cron.month_days(), cron.nearest_weekdays())
    };
    let weekdays = if has_every_weekday { &[] } else { cron.weekdays() };

    let mut numbered: Vec<_> = english::ordinals(dates, " day").into_iter().collect();
    numbered.extend(nearest.iter().map(|&day| match day {
        -1 => "the last weekday".into(),
        ..0 => format!("the weekday nearest the {} day", ordinal(day.into())),
        _ => format!("the weekday nearest the {}", ordinal(day.into())),
    }));
    let numbered = (!numbered.is_empty()).then(|| english::join(numbered) + " of the month");
    match (numbered, english::weekdays(weekdays)) {
        (Some(numbered), Some(weekdays)) if cron.needs_both_days() => {
            Some(format!("on {numbered} when that is {}", weekdays.replace(" and ", " or ")))
        }
        (Some(numbered), Some(weekdays)) => Some(format!("on {numbered} or on {weekdays}")),
        (Some(days), None) | (None, Some(days)) => Some(format!("on {days}")),
        (None, None) => None,
    }
}
