//! A rule in English.

use super::clock::Clock;
use super::english::{self, kind_of_day, ordinals};
use crate::rule::{Frequency, Rule, Skip};
use crate::units::{Wall, weekday_number};

/// The words for everything but the rule's `COUNT` and `UNTIL`. They include what the rule
/// takes from the start, if one is given.
pub(super) fn describe(rule: &Rule, start: Option<Wall>, clock: Clock) -> String {
    let rule = start.map_or_else(|| rule.clone(), |start| rule.explicit(start.civil()));
    // Every part is named here, so that a new one cannot be left out of the words.
    let Rule {
        frequency,
        interval,
        week_start,
        by_week_no,
        by_set_pos,
        by_hour: _,
        by_minute: _,
        by_second: _,
        by_month: _,
        by_year_day: _,
        by_day: _,
        by_month_day: _,
        skip: _,
        count: _,
        until: _,
    } = &rule;
    let unit = unit(*frequency);
    let picked_day = picked_day(&rule);
    let positions = ordinals(by_set_pos, "").filter(|_| picked_day.is_none());

    let mut words = if is_every_weekday(&rule) {
        "every weekday".into()
    } else {
        english::every(interval.get(), unit) + &picked_day.unwrap_or_else(|| days(&rule))
    };
    if let Some(weeks) = ordinals(by_week_no, "") {
        words += &format!(" in {weeks} week");
    }
    if !rule.by_month.is_empty() && yearly_date(&rule).is_none() {
        words += &format!(" in {}", english::months(&rule.by_month));
    }
    words += missing_days(&rule);

    // Times that limit a frequent rule, or that BYSETPOS counts, are part of the pattern.
    let needs_times =
        *frequency < Frequency::Daily || (positions.is_some() && !has_one_time(&rule));
    if clock.is_shown || needs_times {
        let times = times(&rule, clock);
        words += if times.starts_with("every") && !words.ends_with(',') { ", " } else { " " };
        words += &times;
    }
    let mut words = words.trim_end_matches([',', ' ']).to_owned();
    if let Some(positions) = positions {
        words += &format!(", but only {positions} of these in each {unit}");
    }
    let weeks_matter = !by_week_no.is_empty()
        || (*frequency == Frequency::Weekly && (interval.get() > 1 || !by_set_pos.is_empty()));
    if let Some(day) = week_start.filter(|_| weeks_matter) {
        words += &format!(", with weeks from {}", english::weekday(weekday_number(day)));
    }
    words
}

fn times(rule: &Rule, clock: Clock) -> String {
    let Rule { frequency, by_hour, by_minute, by_second, .. } = rule;
    let seconds: &[u8] = match (frequency, &by_second[..]) {
        (Frequency::Minutely, [0]) if !clock.is_phrase => &[],
        (_, []) if *frequency >= Frequency::Daily && !by_minute.is_empty() => &[0],
        _ => by_second,
    };
    let skips_steps = rule.interval.get() > 1 || *frequency == Frequency::Secondly;
    if *frequency < Frequency::Daily && (skips_steps || clock.is_phrase) {
        clock.within_steps(*frequency, [by_hour, by_minute, seconds])
    } else {
        clock.times(by_hour, by_minute, seconds)
    }
}

/// " on the 1st and 15th", " on 25 December" or " on Friday the 13th".
fn days(rule: &Rule) -> String {
    if let Some(date) = yearly_date(rule) {
        return format!(" on {date}");
    }
    let is_each_month = rule.frequency == Frequency::Yearly && rule.by_month.is_empty();
    let of_month = if is_each_month { " of each month" } else { "" };
    let mut numbered = ordinals(&rule.by_month_day, " day").map(|days| days + of_month);
    let mut weekdays = english::weekdays(&rule.by_day);
    if matches!((&rule.by_day[..], &rule.by_month_day[..]), ([day], [1..=31]) if day.nth.is_none())
    {
        numbered = weekdays.take().zip(numbered).map(|(weekday, day)| format!("{weekday} {day}"));
    }
    let year_days = ordinals(&rule.by_year_day, "").map(|days| days + " day of the year");
    let phrases = [year_days, numbered, weekdays].into_iter().flatten().enumerate();
    phrases
        .map(|(index, days)| match index {
            0 => format!(" on {days}"),
            _ => format!(" when that is {}", days.replace(" and ", " or ")),
        })
        .collect()
}

/// "25 December", if the rule is yearly and has just that date.
fn yearly_date(rule: &Rule) -> Option<String> {
    let ([day @ 1..=31], [month]) = (&rule.by_month_day[..], &rule.by_month[..]) else {
        return None;
    };
    (rule.frequency == Frequency::Yearly && rule.by_day.is_empty() && rule.by_year_day.is_empty())
        .then(|| format!("{day} {}", english::months(&[*month])))
}

/// " on the last weekday", if `BYSETPOS` counts one kind of day within one month or year.
fn picked_day(rule: &Rule) -> Option<String> {
    let is_one_stretch = rule.frequency == Frequency::Monthly
        || (rule.frequency == Frequency::Yearly && rule.by_month.len() <= 1);
    let positions = ordinals(&rule.by_set_pos, "")?;
    let kind = kind_of_day(&rule.by_day)?;
    (is_one_stretch && has_only_weekdays(rule) && has_one_time(rule))
        .then(|| format!(" on {positions} {kind}"))
}

fn is_every_weekday(rule: &Rule) -> bool {
    matches!(rule.frequency, Frequency::Daily | Frequency::Weekly)
        && rule.interval.get() == 1
        && rule.by_set_pos.is_empty()
        && has_only_weekdays(rule)
        && kind_of_day(&rule.by_day) == Some("weekday")
}

fn has_only_weekdays(rule: &Rule) -> bool {
    rule.by_month_day.is_empty() && rule.by_year_day.is_empty() && rule.by_week_no.is_empty()
}

fn has_one_time(rule: &Rule) -> bool {
    rule.by_hour.len() <= 1 && rule.by_minute.len() <= 1 && rule.by_second.len() <= 1
}

/// What `SKIP` does in a month that lacks one of the rule's days.
fn missing_days(rule: &Rule) -> &'static str {
    let has_late_day = match rule.by_month_day[..] {
        [] => rule.frequency >= Frequency::Monthly,
        _ => rule.by_month_day.iter().any(|&day| day > 28),
    };
    match rule.skip {
        _ if !has_late_day => "",
        Skip::Backward => ", or the last day of a shorter month,",
        Skip::Forward => ", or the day after a shorter month ends,",
        Skip::Omit => "",
    }
}

fn unit(frequency: Frequency) -> &'static str {
    match frequency {
        Frequency::Secondly => "second",
        Frequency::Minutely => "minute",
        Frequency::Hourly => "hour",
        Frequency::Daily => "day",
        Frequency::Weekly => "week",
        Frequency::Monthly => "month",
        Frequency::Yearly => "year",
    }
}
