//! Extra and excluded dates in English. A date that changes nothing is not counted.

use super::clock::Clock;
use crate::moment::Moment;
use crate::recurrence::{Occurrences, Recurrence};
use crate::sorted::distinct;
use crate::units::{Day, Instant};

/// The words for a recurrence in which nothing repeats.
pub(super) fn alone(recurrence: &Recurrence, clock: Clock, zone: &str) -> String {
    let (Some(first), Some(last)) = (recurrence.iter().next(), recurrence.iter().last()) else {
        return "never".into();
    };
    let [from, to] = [&first, &last].map(|it| it.hit.instant + it.hit.offset);
    match recurrence.iter().count() {
        1 if clock.is_shown => format!("on {} at {}{zone}", from.day(), clock.time(from.time())),
        1 => format!("on {}{zone}", from.day()),
        count => format!("on {count} dates from {} to {}{zone}", from.day(), to.day()),
    }
}

/// ", plus 2 dates, except 1 date".
pub(super) fn changes(recurrence: &Recurrence, counts_start: bool) -> String {
    let count = |link: &str, count: usize| match count {
        0 => String::new(),
        1 => format!(", {link} 1 date"),
        count => format!(", {link} {count} dates"),
    };
    count("plus", added(recurrence, counts_start)) + &count("except", removed(recurrence))
}

/// How many occurrences it has only because of an extra date, or because its start always occurs.
fn added(recurrence: &Recurrence, counts_start: bool) -> usize {
    let parts = recurrence.definition();
    let start = (counts_start && parts.start_always_occurs).then(|| parts.anchor());
    let dates = parts.rdates.iter().map(|&date| parts.extra_date(date)).chain(start);
    let adds = |&at: &Instant| Occurrences::new(recurrence, at, at).any(|it| it.is_extra_date());
    distinct(dates.map(|date| date.instant).collect()).into_iter().filter(adds).count()
}

/// How many excluded days and times remove something that repeats.
fn removed(recurrence: &Recurrence) -> usize {
    let (parts, zone) = (recurrence.definition(), recurrence.zone().table());
    if parts.exdates.is_empty() {
        return 0;
    }
    let mut bare = parts.clone();
    (bare.rdates, bare.exdates) = Default::default();
    let Ok(bare) = Recurrence::compile(bare) else { return parts.exdates.len() };
    let repeating = |from, to| {
        Occurrences::new(&bare, from, to)
            .filter(|it| !it.is_extra_date())
            .map(|it| it.hit.scheduled.day())
    };
    let (mut days, mut instants) = (Vec::new(), Vec::new());
    for &exdate in &parts.exdates {
        match exdate {
            Moment::Date(date) => days.push(Day::of(date)),
            Moment::Local(_) | Moment::Utc(_) => instants.push(parts.excluded_instant(exdate)),
        }
    }
    let removes_day = |&&day: &&Day| {
        repeating(zone.reaches(day.start()), zone.resolve(day.end())).any(|it| it == day)
    };
    let removes_time =
        |&at: &Instant| repeating(at, at).any(|day| days.binary_search(&day).is_err());
    days.iter().filter(removes_day).count()
        + distinct(instants).into_iter().filter(removes_time).count()
}
