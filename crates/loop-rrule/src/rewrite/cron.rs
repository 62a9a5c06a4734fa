//! Fitting a cron expression to a rule that has too many times for loops.

use chrono::{Datelike, NaiveDateTime, NaiveTime, Timelike};
use loop_schema::Result;

use super::equal::EqualLoop;
use super::gaps::{SETTLED_YEAR, differs, gaps};
use super::grid::Grid;
use super::lap::Lap;
use super::source::Source;
use crate::cron::Cron;
use crate::schedule::Kind;
use crate::{ByDay, Schedule};

/// # Errors
/// If there is one but for the changes of the clock.
pub(super) fn equal(source: &Source) -> Result<Option<EqualLoop>> {
    let Some(first) = source.schedule.range(..).next() else { return Ok(None) };
    // A leading `*` makes cron fire in both passes of a repeated hour, and a rule never does.
    let is_steady = source.changes().next().is_none();
    let Some(expression) = expression(source, first.scheduled(), is_steady) else {
        return Ok(None);
    };
    let until = source.end();
    let cron = Schedule::of(Kind::Cron(Cron::parse(&expression)?), source.schedule.zone);
    let cron = until.into_iter().fold(cron, Schedule::until);

    // Both then repeat with the calendar, after 400 years.
    let last_year = first.at().year().max(SETTLED_YEAR) + 400;
    let from = first.at().min(source.zone.to_instant(source.start));
    for gap in gaps(source).take_while(|gap| gap.at.year() <= last_year) {
        let around = gap.at.max(from)..=gap.at + gap.length;
        let instants =
            |it: &Schedule| it.range(around.clone()).map(|it| it.at()).collect::<Vec<_>>();
        if instants(&cron) != instants(&source.schedule) {
            return Err(differs(source, gap.at));
        }
    }
    Ok(Some(EqualLoop::Cron { expression, until }))
}

fn expression(source: &Source, first: NaiveDateTime, is_steady: bool) -> Option<String> {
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
    Some(format!(
        "{} {} {} {} {}",
        clock_field(&minutes, 60, is_steady),
        clock_field(&hours, 24, is_steady),
        list(numbers),
        list(if months.len() == 12 { Vec::new() } else { ranges(&months) }),
        list(weekdays),
    ))
}

fn clock_field(values: &[u32], size: u32, is_steady: bool) -> String {
    let all = if is_steady { "*".into() } else { format!("0-{}", size - 1) };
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
