//! Fitting a cron expression to a rule that has too many times for loops.

use loop_recur::jiff::Timestamp;
use loop_recur::jiff::civil::{DateTime, Time};
use loop_recur::{ByDay, Recurrence};
use loop_schema::Result;

use super::equal::EqualLoop;
use super::gaps::{SETTLED, differs};
use super::grid::Grid;
use super::lap::Lap;
use super::source::SourceRule;
use crate::constructors::stored_cron;
use crate::rule::from_engine;
use crate::time::{EARLIEST, timestamp, to_chrono};

/// A little over 400 years, after which the calendar repeats.
const CYCLE_SECONDS: i64 = 401 * 366 * 86_400;

/// The expression that has the rule's occurrences from its start on, or from `since` if that is later.
///
/// # Errors
/// If an expression fits the rule's local times, but differs from the rule at a clock change.
pub(super) fn equal(source: &SourceRule, since: Timestamp) -> Result<Option<EqualLoop>> {
    let Some(first) = source.series.iter().next() else { return Ok(None) };
    let from = first.timestamp().min(source.zone.to_timestamp(source.start)).max(since);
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
fn checked(source: &SourceRule, expression: String, from: Timestamp) -> Result<EqualLoop> {
    let until = source.end();
    let cron = Recurrence::builder().start(timestamp(EARLIEST)).zone(&source.zone);
    let cron = cron.cron(stored_cron(&expression)?).build().map_err(from_engine)?;

    // Once it has settled, the zone repeats with the calendar, so one such cycle is enough.
    let last = until.unwrap_or(Timestamp::MAX);
    let horizon = last.min(timestamp(from.max(SETTLED).as_second() + CYCLE_SECONDS));
    for at in source.changes().take_while(|&at| at <= horizon) {
        let around = at.max(from)..=last.min(at + source.jump(at).1.abs());
        if !cron.range(around.clone()).eq(source.series.range(around)) {
            return Err(differs(source, at));
        }
    }
    Ok(EqualLoop::Cron { expression, until: until.map(to_chrono) })
}

fn expression(source: &SourceRule, first: DateTime, clock: Clock) -> Option<String> {
    let [group] = &source.sample()?.0[..] else { return None };
    let values = |of: fn(Time) -> i8| -> Vec<u32> {
        (0..60)
            .filter(|&value| {
                group.times.iter().any(|&time| u32::from(of(time).unsigned_abs()) == value)
            })
            .collect()
    };
    let (hours, minutes) = (values(Time::hour), values(Time::minute));
    if values(Time::second) != [0] || hours.len() * minutes.len() != group.times.len() {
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
    let number = day.weekday.to_sunday_zero_offset();
    match day.nth {
        None => number.to_string(),
        Some(..0) => format!("{number}L"),
        Some(nth) => format!("{number}#{nth}"),
    }
}
