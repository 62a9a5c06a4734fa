//! A series' rule as the calendar means it, and the loops that have the same occurrences.

use loop_recur::jiff::civil;
use loop_recur::jiff::{SignedDuration, Timestamp};
use loop_recur::{ByDay, Frequency, Moment, Recurrence, Rule};
use loop_rrule::internal::{naive, rewrite_since};
use loop_rrule::{EqualLoop, rewrite_as_rules};
use loop_schema::{Code, Error, Result};

use crate::report::NoteKind;
use crate::zones::Span;

/// Google writes a birthday as `YEARLY` with the start's `BYMONTHDAY`, which by the RFC would occur
/// in every month. For such a rule, this gives the one that occurs once a year.
pub(super) fn once_a_year(rule: &Rule, start: civil::Date) -> Option<Rule> {
    let is_birthday = rule.frequency() == Frequency::Yearly
        && rule.by_month_day() == [start.day()]
        && rule.by_month().is_empty()
        && rule.by_week_no().is_empty()
        && rule.by_year_day().is_empty()
        && rule.by_day().is_empty();
    let builder = is_birthday.then(|| rule.to_builder())?;
    // `BYSETPOS` needs another `BY` part, so in that case keep the day and add its month.
    match rule.by_set_pos() {
        [] => builder.by_month_day([]).build().ok(),
        _ => builder.by_month([start.month().unsigned_abs()]).build().ok(),
    }
}

/// When a rule runs, as far as that can be told without its zone.
pub(super) fn span(rule: &Rule, start: civil::DateTime) -> Span {
    let until = rule.until().map(|until| match until {
        Moment::Date(day) => day.at(23, 59, 59, 0),
        Moment::Local(time) => time,
        // No zone is further ahead of UTC.
        Moment::Utc(time) => time.saturating_add(SignedDuration::from_hours(14)),
    });
    let last_counted = || {
        rule.count()?;
        let floating = Recurrence::builder().start(start).rule(rule.clone()).build().ok()?;
        floating.iter().last().map(|last| last.local())
    };
    let at_any_time = rule.frequency() < Frequency::Daily || has_times(rule);
    Span::new(start, until.or_else(last_counted).map(|end| end.max(start)), at_any_time)
}

/// The loops that together have exactly the occurrences of a series' rule.
pub(super) fn equal_loops(
    series: &Recurrence,
    rule: &Rule,
    now: Timestamp,
) -> Result<Vec<EqualLoop>> {
    let (zone, start) = (series.zone(), series.start().map(Moment::civil).unwrap_or_default());
    let stored = with_numbered_weekday(rule).or_else(|| without_own_date(rule, start.date()));
    let stored = stored.as_ref().unwrap_or(rule);
    if !series.exdates().is_empty() {
        return rewrite_as_rules(stored, naive(start), zone.name());
    }
    let equal = rewrite_since(stored, start, zone, now)?;
    let cause = match equal[..] {
        [EqualLoop::Cron { .. }] if rule.count().is_some() => "cron has no COUNT",
        [EqualLoop::Cron { .. }] if zone.to_timestamp(start) > now => {
            "cron would fire before the series begins; import it again once it has begun"
        }
        _ => return Ok(equal),
    };
    let reason = format!("this rule can be stored only as a cron expression, but {cause}");
    Err(Error::new(Code::InvalidRrule, "RRULE", reason))
}

/// A note on how a rule was rewritten, unless it was stored as it is.
pub(super) fn change(rule: &Rule, equal: &[EqualLoop]) -> Option<(NoteKind, String)> {
    let (kind, result) = match equal {
        [EqualLoop::Rule { rule: stored, .. }] if is_same_pattern(rule, stored) => {
            return None;
        }
        [EqualLoop::Rule { rule, .. }] => (NoteKind::Rewritten, rule.to_string()),
        [EqualLoop::Cron { expression, .. }] => (
            NoteKind::Cron,
            format!(
                "the cron expression `{expression}`, which has no start: it is exact from now on"
            ),
        ),
        [_] => (NoteKind::Rewritten, "an interval".into()),
        loops => (NoteKind::Rewritten, format!("{} loops", loops.len())),
    };
    Some((kind, format!("{rule} became {result}")))
}

/// Outlook writes `BYDAY=2TU` as `BYDAY=TU;BYSETPOS=2`. The rewriter finds that too, but takes ten
/// times as long as the rest of a series' import.
fn with_numbered_weekday(rule: &Rule) -> Option<Rule> {
    let (&[ByDay { nth: None, weekday }], &[nth @ -5..=5]) = (rule.by_day(), rule.by_set_pos())
    else {
        return None;
    };
    let counts_in_a_month = rule.frequency() == Frequency::Monthly
        || (rule.frequency() == Frequency::Yearly && rule.by_month().len() == 1);
    let has_other_days = !rule.by_month_day().is_empty()
        || !rule.by_year_day().is_empty()
        || !rule.by_week_no().is_empty();
    if !counts_in_a_month || has_other_days || has_times(rule) {
        return None;
    }
    rule.to_builder().by_set_pos([]).by_day([(i8::try_from(nth).ok()?, weekday)]).build().ok()
}

/// Outlook writes an anniversary with the month and the day of its start. This is a shortcut too.
fn without_own_date(rule: &Rule, start: civil::Date) -> Option<Rule> {
    let is_anniversary = rule.frequency() == Frequency::Yearly
        && rule.by_month() == [start.month().unsigned_abs()]
        && rule.by_month_day() == [start.day()]
        && rule.by_day().is_empty()
        && rule.by_year_day().is_empty()
        && rule.by_week_no().is_empty()
        && rule.by_set_pos().is_empty();
    is_anniversary.then(|| rule.to_builder().by_month([]).by_month_day([]).build().ok())?
}

/// Whether two rules differ by no more than `WKST` and the spelling of their end.
fn is_same_pattern(rule: &Rule, other: &Rule) -> bool {
    (rule.frequency(), rule.interval()) == (other.frequency(), other.interval())
        && (rule.by_day(), rule.by_month_day()) == (other.by_day(), other.by_month_day())
        && rule.by_month().is_empty()
        && rule.by_year_day().is_empty()
        && rule.by_week_no().is_empty()
        && rule.by_set_pos().is_empty()
        && !has_times(rule)
}

pub(super) fn has_times(rule: &Rule) -> bool {
    [rule.by_hour(), rule.by_minute(), rule.by_second()].iter().any(|list| !list.is_empty())
}
