//! The `VTIMEZONE` of a zone: its past changes one by one, and then its yearly rules.

use std::collections::{BTreeMap, BTreeSet};

use loop_recur::jiff::civil::{Date, DateTime, Time, date};
use loop_recur::jiff::tz::Offset;
use loop_recur::jiff::{SignedDuration, Timestamp};
use loop_recur::{ByDay, Moment, Zone};

use super::writer::{Writer, part};

/// By 2110 every zone follows yearly rules, and 28 years include every shape of year.
const SETTLED: std::ops::Range<i16> = 2110..2138;

/// A moment at which a zone moves its clock.
struct Change {
    /// Its local time, with the offset from before it.
    wall: DateTime,
    /// The offsets before and after it.
    offsets: [Offset; 2],
    is_dst: bool,
    abbreviation: String,
}

/// What the changes of one yearly rule share.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pattern {
    month: i8,
    weekday: i8,
    time: Time,
    offsets: [Offset; 2],
}

impl Pattern {
    fn of(&Change { wall, offsets, .. }: &Change) -> Self {
        let weekday = wall.weekday().to_monday_zero_offset();
        Self { month: wall.month(), weekday, time: wall.time(), offsets }
    }
}

/// The days of the month on which each rule can fall.
type Rules = BTreeMap<Pattern, BTreeSet<i8>>;

/// Writes what a reader needs for the times from `since` on.
pub(super) fn write(out: &mut Writer, zone: &Zone, since: Timestamp) {
    // Some readers need a change before the first time, and look at no earlier offset.
    let settled = Zone::utc().to_timestamp(date(SETTLED.start, 1, 1));
    let since = since.min(settled) - SignedDuration::from_hours(366 * 24);
    let changes = changes_after(zone, since);
    let mut rules = Rules::new();
    for change in changes.iter().filter(|change| SETTLED.contains(&change.wall.year())) {
        rules.entry(Pattern::of(change)).or_default().insert(change.wall.day());
    }
    let is_irregular = |&year: &i16| !follows(&rules, &changes, year);
    let last_irregular =
        (Offset::UTC.to_datetime(since).year()..SETTLED.end).rev().find(is_irregular);

    out.line("BEGIN:VTIMEZONE");
    out.line(&format!("TZID:{}", zone.name()));
    let first = zone.to_offset(since);
    let is_dst = changes.first().is_some_and(|it| !it.is_dst && it.offsets[1] < first);
    let start = zone.to_datetime(since).date().max(date(1, 1, 1));
    observance(out, is_dst, start.into(), [first, first], &[]);
    for change in &changes {
        let mut lines = vec![format!("TZNAME:{}", change.abbreviation)];
        if Some(change.wall.year()) > last_irregular {
            let Some(days) = rules.remove(&Pattern::of(change)) else { continue };
            lines.push(format!("RRULE:{}", yearly(change.wall, &days)));
        }
        observance(out, change.is_dst, change.wall, change.offsets, &lines);
    }
    out.line("END:VTIMEZONE");
}

/// The changes of offset after an instant, until the zone has settled.
fn changes_after(zone: &Zone, since: Timestamp) -> Vec<Change> {
    let (time_zone, mut before) = (zone.time_zone(), zone.to_offset(since));
    let changes = time_zone.following(since).map(|change| Change {
        wall: before.to_datetime(change.timestamp()),
        offsets: [std::mem::replace(&mut before, change.offset()), change.offset()],
        is_dst: change.dst().is_dst(),
        abbreviation: change.abbreviation().into(),
    });
    let changes = changes.take_while(|change| change.wall.year() < SETTLED.end);
    changes.filter(|change| change.offsets[0] != change.offsets[1]).collect()
}

/// Whether the changes of a year are just those that the rules give.
fn follows(rules: &Rules, changes: &[Change], year: i16) -> bool {
    let real = changes.iter().filter(|change| change.wall.year() == year);
    let by_rule = rules.iter().flat_map(|(pattern, days)| {
        let falls = move |&&day: &&i8| {
            Date::new(year, pattern.month, day)
                .is_ok_and(|date| date.weekday().to_monday_zero_offset() == pattern.weekday)
        };
        days.iter().filter(falls).map(move |&day| (pattern, day))
    });
    let real: Vec<_> = real.map(|change| (Pattern::of(change), change.wall.day())).collect();
    real.iter().map(|(pattern, day)| (pattern, *day)).eq(by_rule)
}

fn yearly(first: DateTime, days: &BTreeSet<i8>) -> String {
    let (month, day) = (first.month(), ByDay::from(first.weekday()));
    let week = days.last().filter(|_| days.len() == 7);
    let choice = match week {
        Some(&end) if end % 7 == 0 => format!("{}{day}", end / 7),
        Some(&end) if end == first.days_in_month() => format!("-1{day}"),
        _ => format!("{day}{}", part("BYMONTHDAY", days)),
    };
    format!("FREQ=YEARLY;BYMONTH={month};BYDAY={choice}")
}

fn observance(
    out: &mut Writer,
    is_dst: bool,
    start: DateTime,
    [before, after]: [Offset; 2],
    lines: &[String],
) {
    let name = if is_dst { "DAYLIGHT" } else { "STANDARD" };
    out.line(&format!("BEGIN:{name}"));
    out.line(&format!("DTSTART:{}", Moment::Local(start)));
    out.line(&format!("TZOFFSETFROM:{}", spell(before)));
    out.line(&format!("TZOFFSETTO:{}", spell(after)));
    lines.iter().for_each(|line| out.line(line));
    out.line(&format!("END:{name}"));
}

/// An offset as `+0530`, with seconds only if it has any.
fn spell(offset: Offset) -> String {
    let (sign, total) = (if offset.is_negative() { '-' } else { '+' }, offset.seconds().abs());
    let seconds = if total % 60 == 0 { String::new() } else { format!("{:02}", total % 60) };
    format!("{sign}{:02}{:02}{seconds}", total / 3600, total / 60 % 60)
}
