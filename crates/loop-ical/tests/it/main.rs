//! Import and export, through the public API.

#![allow(clippy::unwrap_used)]

mod all_day;
mod export;
mod faults;
mod files;
mod following;
mod pasted;
mod round_trip;
mod series;
mod vectors;
mod zones;

use std::ops::RangeBounds;

use chrono::{DateTime, Datelike, Utc};
use loop_ical::{Code, Import, ImportOptions, NoteKind, import};
use loop_rrule::Schedule;
use proptest::test_runner::{Config as ProptestConfig, RngSeed};

fn instant(text: &str) -> DateTime<Utc> {
    loop_schema::Timestamp::parse_instant(text).unwrap()
}

fn options() -> ImportOptions {
    ImportOptions::new(instant("2026-06-01T08:00:00Z"))
}

fn fixture(name: &str) -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/calendars");
    std::fs::read_to_string(format!("{folder}/{name}")).unwrap()
}

/// A calendar of these lines, with ` | ` between them. Its first line of content is line 2.
fn calendar(lines: &str) -> String {
    format!("BEGIN:VCALENDAR\r\n{}\r\nEND:VCALENDAR\r\n", lines.replace(" | ", "\r\n"))
}

/// Events with one `UID`. The first line that is given is line 5 of its calendar.
fn events(events: &[&str]) -> String {
    let event = |lines| format!("BEGIN:VEVENT | UID:a | SUMMARY:Piano | {lines} | END:VEVENT");
    events.iter().map(event).collect::<Vec<_>>().join(" | ")
}

#[track_caller]
fn imported(lines: &[&str]) -> Import {
    import(calendar(&events(lines)).as_bytes(), &options()).unwrap()
}

/// The first occurrences of the loops and the due times of the tasks, in order.
fn shown(
    import: &Import,
    range: impl RangeBounds<DateTime<Utc>> + Clone,
    most: usize,
) -> Vec<DateTime<Utc>> {
    let mut times: Vec<_> =
        import.tasks.iter().map(|it| it.due_at.as_ref().unwrap().instant()).collect();
    times.retain(|time| range.contains(time));
    for task_loop in &import.loops {
        let schedule = Schedule::try_from(task_loop).unwrap();
        times.extend(schedule.range(range.clone()).take(most).map(|it| it.at()));
    }
    times.sort();
    times.truncate(most);
    times
}

/// Compares all the times of an import, in UTC. A last entry `…` stands for more.
#[track_caller]
fn assert_shows(import: &Import, expected: &str) {
    assert_eq!(import.skipped, []);
    let count = expected.split_whitespace().count();
    let minute = |time: &DateTime<Utc>| time.format("%Y-%m-%dT%H:%M").to_string();
    let mut actual: Vec<_> = shown(import, .., count + 1).iter().map(minute).collect();
    if expected.ends_with('…') && actual.len() >= count {
        actual.splice(count - 1.., ["…".into()]);
    }
    assert_eq!(actual, expected.split_whitespace().collect::<Vec<_>>());
}

/// The day of each time of an import, on the clock of a zone.
fn days_of_month(import: &Import, zone: &str) -> Vec<u32> {
    let zone: chrono_tz::Tz = zone.parse().unwrap();
    shown(import, .., 100).iter().map(|time| time.with_timezone(&zone).day()).collect()
}

fn kinds(import: &Import) -> Vec<NoteKind> {
    import.notes.iter().map(|note| note.kind).collect()
}

#[track_caller]
fn assert_skipped(import: &Import, line: usize, code: Code, detail: &str) {
    let [skipped] = &import.skipped[..] else { panic!("{import:?}") };
    assert_eq!((skipped.line, skipped.code, &*skipped.detail), (line, code, detail), "{skipped:?}");
    assert_eq!((import.loops.len(), import.tasks.len()), (0, 0));
}

fn seeded() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(5545);
    ProptestConfig { rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}
