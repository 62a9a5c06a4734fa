//! The `VTIMEZONE` of a zone: its past changes one by one, and then its yearly rules.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Datelike, Days, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Utc};
use loop_rrule::internal::{Transition, Zone};

use super::writer::{Writer, local, part, weekday};

/// By 2110 every zone follows yearly rules, and 28 years include every shape of year.
const SETTLED: std::ops::Range<i32> = 2110..2138;

/// What the changes of one yearly rule share.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pattern {
    month: u32,
    weekday: u32,
    time: NaiveTime,
    offsets: [i32; 2],
}

impl Pattern {
    fn of(change: &Transition) -> Self {
        let wall = wall(change);
        Self {
            month: wall.month(),
            weekday: wall.weekday().num_days_from_monday(),
            time: wall.time(),
            offsets: [change.offset_before, change.offset_after].map(|it| it.local_minus_utc()),
        }
    }
}

/// The days of the month on which each rule can fall.
type Rules = BTreeMap<Pattern, BTreeSet<u32>>;

/// Writes what a reader needs for the times from `since` on.
pub(super) fn write(out: &mut Writer, zone: Zone, since: DateTime<Utc>) {
    // Some readers need a change before the first time, and look at no earlier offset.
    let since = since.min(new_year(SETTLED.start)) - Days::new(366);
    let changes: Vec<_> = zone
        .transitions_after(since)
        .take_while(|change| wall(change).year() < SETTLED.end)
        .filter(|change| change.offset_before != change.offset_after)
        .collect();
    let mut rules = Rules::new();
    for change in changes.iter().filter(|change| SETTLED.contains(&wall(change).year())) {
        rules.entry(Pattern::of(change)).or_default().insert(wall(change).day());
    }
    let is_irregular = |&year: &i32| !follows(&rules, &changes, year);
    let last_irregular = (since.year()..SETTLED.end).rev().find(is_irregular);

    out.line("BEGIN:VTIMEZONE");
    out.line(&format!("TZID:{}", zone.name()));
    let first = zone.offset_at(since);
    let is_dst = changes.first().is_some_and(|it| {
        !it.is_dst && it.offset_after.local_minus_utc() < first.local_minus_utc()
    });
    let start = zone.to_local(since).date().max(new_year(1).date_naive());
    observance(out, is_dst, start.into(), [first, first], &[]);
    for change in &changes {
        let mut lines = vec![format!("TZNAME:{}", change.abbreviation)];
        if Some(wall(change).year()) > last_irregular {
            let Some(days) = rules.remove(&Pattern::of(change)) else { continue };
            lines.push(format!("RRULE:{}", yearly(wall(change), &days)));
        }
        let offsets = [change.offset_before, change.offset_after];
        observance(out, change.is_dst, wall(change), offsets, &lines);
    }
    out.line("END:VTIMEZONE");
}

/// Whether the changes of a year are just those that the rules give.
fn follows(rules: &Rules, changes: &[Transition], year: i32) -> bool {
    let real = changes.iter().filter(|change| wall(change).year() == year);
    let by_rule = rules.iter().flat_map(|(pattern, days)| {
        let falls = move |&&day: &&u32| {
            NaiveDate::from_ymd_opt(year, pattern.month, day)
                .is_some_and(|date| date.weekday().num_days_from_monday() == pattern.weekday)
        };
        days.iter().filter(falls).map(move |&day| (pattern, day))
    });
    let real: Vec<_> = real.map(|change| (Pattern::of(change), wall(change).day())).collect();
    real.iter().map(|(pattern, day)| (pattern, *day)).eq(by_rule)
}

fn yearly(first: NaiveDateTime, days: &BTreeSet<u32>) -> String {
    let (month, day) = (first.month(), weekday(first.weekday()));
    let week = days.last().filter(|_| days.len() == 7);
    let choice = match week {
        Some(&end) if end % 7 == 0 => format!("{}{day}", end / 7),
        Some(&end) if end == u32::from(first.num_days_in_month()) => format!("-1{day}"),
        _ => format!("{day}{}", part("BYMONTHDAY", days)),
    };
    format!("FREQ=YEARLY;BYMONTH={month};BYDAY={choice}")
}

fn observance(
    out: &mut Writer,
    is_dst: bool,
    start: NaiveDateTime,
    [before, after]: [FixedOffset; 2],
    lines: &[String],
) {
    let name = if is_dst { "DAYLIGHT" } else { "STANDARD" };
    out.line(&format!("BEGIN:{name}"));
    out.line(&format!("DTSTART:{}", local(start)));
    out.line(&format!("TZOFFSETFROM:{}", before.to_string().replace(':', "")));
    out.line(&format!("TZOFFSETTO:{}", after.to_string().replace(':', "")));
    lines.iter().for_each(|line| out.line(line));
    out.line(&format!("END:{name}"));
}

/// The local time of a change, with the offset from before it.
fn wall(change: &Transition) -> NaiveDateTime {
    change.at.naive_utc() + change.offset_before
}

fn new_year(year: i32) -> DateTime<Utc> {
    NaiveDateTime::from(NaiveDate::from_yo_opt(year, 1).unwrap_or_default()).and_utc()
}
