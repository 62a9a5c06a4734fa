//! Moving every occurrence of a series by the same time on the clock, as `RANGE=THISANDFUTURE` does.

use std::collections::BTreeMap;

use loop_recur::jiff::civil::{DateTime, Weekday};
use loop_recur::jiff::{SignedDuration, Timestamp};
use loop_recur::{ByDay, Frequency, Moment, Recurrence, Rule};
use loop_schema::{Code, Error};

use super::rule::has_times;
use crate::event::{Event, EventStatus};
use crate::line::Fault;

/// An override that changes an occurrence and all that follow it.
pub(super) struct Shift<'a> {
    pub(super) by: SignedDuration,
    pub(super) event: &'a Event<'a>,
    pub(super) offset: usize,
}

/// Splits a series at each shift, from the last one back, and moves each tail.
pub(super) fn cut<'a>(
    series: Recurrence,
    shifts: &BTreeMap<Timestamp, Shift<'a>>,
) -> Result<Vec<(Recurrence, &'a str)>, Fault> {
    let (mut rest, mut stretches) = (Some(series), Vec::new());
    for (&at, shift) in shifts.iter().rev() {
        let Some(whole) = rest else { break };
        let refusal = || {
            let reason = "RANGE moves the following occurrences to days that no rule describes; split the series in two";
            Fault {
                offset: shift.offset,
                error: Error::new(Code::InvalidRecurrence, "RANGE", reason),
            }
        };
        let tail;
        (rest, tail) = whole.split_at(at).map_err(|_| refusal())?;
        if let Some(tail) = tail.filter(|_| shift.event.status == EventStatus::Open) {
            stretches.push((shifted(&tail, shift.by).ok_or_else(refusal)?, &*shift.event.title));
        }
    }
    stretches.extend(rest.map(|head| (head, "")));
    stretches.reverse();
    Ok(stretches)
}

/// The moved series, or `None` if no rule describes it.
fn shifted(series: &Recurrence, by: SignedDuration) -> Option<Recurrence> {
    if by.is_zero() {
        return Some(series.clone());
    }
    let zone = series.zone();
    let moved = |&date: &Moment| match date {
        Moment::Utc(_) => zone.to_datetime(zone.to_timestamp(date)).saturating_add(by),
        Moment::Date(_) | Moment::Local(_) => date.civil().saturating_add(by),
    };
    let start = series.start()?;
    let rules = series.rules().iter().map(|rule| {
        let until = rule.until().map(|until| match until {
            Moment::Date(day) => moved(&day.at(23, 59, 59, 0).into()).into(),
            Moment::Local(_) | Moment::Utc(_) => moved(&until).into(),
        });
        Some(with_moved_days(rule, start.civil(), moved(&start))?.with_until(until))
    });
    let builder =
        series.to_builder().start(moved(&start)).rules(rules.collect::<Option<Vec<_>>>()?);
    let builder = builder.rdates(series.rdates().iter().map(moved));
    builder.exdates(series.exdates().iter().map(moved)).build().ok()
}

/// The rule whose days follow its start from `old` to `new`.
fn with_moved_days(rule: &Rule, old: DateTime, new: DateTime) -> Option<Rule> {
    let days = (new.date() - old.date()).get_days();
    let has_days = !(rule.by_day().is_empty() && rule.by_month_day().is_empty());
    let has_year_parts = !(rule.by_year_day().is_empty() && rule.by_week_no().is_empty());
    let has_months = !rule.by_month().is_empty();
    let is_daily_or_longer = rule.frequency() >= Frequency::Daily;
    if old.time() != new.time()
        && (has_times(rule) || (!is_daily_or_longer && (has_days || has_months)))
    {
        return None;
    }
    if days == 0 {
        return Some(rule.clone());
    }
    if rule.frequency() <= Frequency::Weekly
        && rule.by_month_day().is_empty()
        && !has_months
        && !has_year_parts
    {
        let later = |day: Weekday| day.wrapping_add(days);
        let weekdays = rule.by_day().iter().map(|day| ByDay::from(later(day.weekday)));
        let week_start = (rule.interval().get() > 1 || !rule.by_set_pos().is_empty())
            .then(|| later(rule.week_start().unwrap_or(Weekday::Monday)));
        return rule.to_builder().by_day(weekdays).week_start(week_start).build().ok();
    }
    // Only days 1 to 28 exist in every month, so only a move within them is the same in each month.
    let explicit = rule.with_days_from(old.date());
    let in_every_month = |day: i32| i8::try_from(day).ok().filter(|day| (1..=28).contains(day));
    let moved = |&day: &i8| in_every_month(day.into()).and(in_every_month(i32::from(day) + days));
    let month_days: Vec<_> = explicit.by_month_day().iter().map(moved).collect::<Option<_>>()?;
    let is_by_number =
        rule.frequency() >= Frequency::Monthly && rule.by_day().is_empty() && !has_year_parts;
    is_by_number.then(|| explicit.to_builder().by_month_day(month_days).build().ok())?
}
