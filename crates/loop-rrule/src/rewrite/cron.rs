//! Fitting a cron expression to a rule that has too many times for loops.

use chrono::{DateTime, Datelike, NaiveDateTime, NaiveTime, TimeDelta, Timelike, Utc};
use loop_schema::Result;

use super::equal::EqualLoop;
use super::gaps::{SETTLED_YEAR, differs};
use super::grid::Grid;
use super::lap::Lap;
use super::source::SourceRule;
use crate::constructors::stored_cron;
use crate::{ByDay, Schedule};

/// The expression that has the rule's occurrences from its start on, or from `since` if that is later.
///
/// # Errors
/// If an expression fits the rule's local times, but differs from the rule at a clock change.
pub(super) fn equal(source: &SourceRule, since: DateTime<Utc>) -> Result<Option<EqualLoop>> {
    let Some(first) = source.schedule.range(..).next() else { return Ok(None) };
    let from = first.at().min(source.zone.to_instant(source.start)).max(since);
    let fit = |clock| {
        let expression = expression(source, first.scheduled(), clock);
        expression.map(|expression| checked(source, expression, from)).transpose()
    };
    let usual = if source.changes().next().is_none() { Clock::Steady } else { Clock::Fixed };
    fit(usual).or_else(|error| fit(Clock::Followed).map_err(|_| error))
}

/// How the minutes and hours are spelled, which decides what cron does as the clock changes.
#[derive(Clone, Copy, PartialEq)]
enum Clock {
    /// The clock never changes, so the shortest spelling will do.
    Steady,
    /// With no leading `*`. Like a rule, it fires once in a fold. Unlike one, it fires at the end
    /// of a gap.
    Fixed,
    /// With a leading `*`. Like an hourly rule, it never fires in a gap. Unlike one, it fires twice
    /// in a fold.
    Followed,
}

/// Checks that an expression agrees with the rule at every clock change.
fn checked(source: &SourceRule, expression: String, from: DateTime<Utc>) -> Result<EqualLoop> {
    let (until, zone) = (source.end(), source.zone);
    let cron = Schedule::of_cron(stored_cron(&expression)?, zone)?;
    let cron = until.into_iter().fold(cron, Schedule::until);

    // From SETTLED_YEAR on, the zone repeats every 400 years, so one such cycle is enough.
    let last_year = from.year().max(SETTLED_YEAR) + 400;
    let matters = |&at: &DateTime<Utc>| at.year() <= last_year && until.is_none_or(|it| at <= it);
    for at in source.changes().take_while(matters) {
        let second = TimeDelta::seconds(1);
        let end = at + (zone.to_local(at) - zone.to_local(at - second) - second).abs();
        let instants =
            |it: &Schedule| -> Vec<_> { it.range(at.max(from)..=end).map(|it| it.at()).collect() };
        if from <= end && instants(&cron) != instants(&source.schedule) {
            return Err(differs(source, at));
        }
    }
    Ok(EqualLoop::Cron { expression, until })
}

fn expression(source: &SourceRule, first: NaiveDateTime, clock: Clock) -> Option<String> {
    let [group] = &source.sample()?.0[..] else { return None };
    let values = |of: fn(&NaiveTime) -> u32| -> Vec<_> {
        (0..60).filter(|&value| group.times.iter().any(|time| of(time) == value)).collect()
    };
    let (hours, minutes) = (values(NaiveTime::hour), values(NaiveTime::minute));
    if values(NaiveTime::second) != [0] || hours.len() * minutes.len() != group.times.len() {
        return None;
    }
    let lap = Lap::new(&source.rule, group, first).filter(|lap| lap.length == 12)?;
    let with_days = || lap.months.iter().filter(|(_, grid)| !grid.is_empty());
    let months: Vec<u32> = (1..=12)
        .filter(|&it| with_days().any(|(month, _)| month % 12 + 1 == u64::from(it)))
        .collect();
    let days =
        with_days().map(|(_, grid)| grid).try_fold(Grid::default(), Grid::merge)?.either()?;

    let mut numbers =
        ranges(&days.numbers.iter().filter_map(|&day| day.try_into().ok()).collect::<Vec<_>>());
    numbers.extend(days.numbers.contains(&-1).then(|| "L".into()));
    let weekdays: Vec<_> = days.weekdays.iter().map(weekday).collect();
    let list =
        |entries: Vec<String>| if entries.is_empty() { "*".into() } else { entries.join(",") };
    let hour = clock_field(&hours, 24, clock);
    let minute = match minutes[..] {
        // Only a step can start with `*`.
        [0] if clock == Clock::Followed && !hour.starts_with('*') => "*/60".into(),
        [0, 30] if clock == Clock::Followed => "*/30".into(),
        _ => clock_field(&minutes, 60, clock),
    };
    Some(format!(
        "{minute} {hour} {} {} {}",
        list(numbers),
        list(if months.len() == 12 { Vec::new() } else { ranges(&months) }),
        list(weekdays),
    ))
}

fn clock_field(values: &[u32], size: u32, clock: Clock) -> String {
    let all = if clock == Clock::Fixed { format!("0-{}", size - 1) } else { "*".into() };
    let is_step = |&step: &usize| values.iter().copied().eq((0..size).step_by(step));
    match (1..=20).find(is_step).filter(|_| values.len() > 2) {
        Some(1) => all,
        Some(step) => format!("{all}/{step}"),
        None => ranges(values).join(","),
    }
}

fn ranges(values: &[u32]) -> Vec<String> {
    let spell = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    values.chunk_by(|&left, &right| left + 1 == right).map(spell).collect()
}

fn weekday(day: &ByDay) -> String {
    let number = day.weekday.num_days_from_sunday();
    match day.nth {
        None => number.to_string(),
        Some(..0) => format!("{number}L"),
        Some(nth) => format!("{number}#{nth}"),
    }
}
