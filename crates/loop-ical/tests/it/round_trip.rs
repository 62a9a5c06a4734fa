//! An export, imported again, has the occurrences of its loop.

use loop_schema::{TaskLoop, format_instant};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};

use super::export::task_loop;
use super::*;

const ZONES: [&str; 7] = [
    "UTC",
    "America/Los_Angeles",
    "Europe/Berlin",
    "America/Santiago",
    "Australia/Lord_Howe",
    "Africa/Casablanca",
    "Asia/Kolkata",
];

fn list(name: &'static str, values: &'static [&'static str]) -> impl Strategy<Value = String> {
    subsequence(values, 1..=3).prop_map(move |values| format!(";{name}={}", values.join(",")))
}

fn rule() -> impl Strategy<Value = String> {
    let weekdays = || list("BYDAY", &["MO", "TU", "FR", "SU"]);
    let numbered = || list("BYDAY", &["MO", "1MO", "2TU", "-1FR", "5SU", "-2SU"]);
    let days = || list("BYMONTHDAY", &["1", "13", "28", "29", "31", "-1", "-30"]);
    let pattern = prop_oneof![
        select(&["DAILY", "WEEKLY", "MONTHLY", "YEARLY"][..]).prop_map(String::from),
        weekdays().prop_map(|days| format!("WEEKLY{days}")),
        prop_oneof![numbered(), days()].prop_map(|days| format!("MONTHLY{days}")),
        (numbered(), days()).prop_map(|(weekdays, days)| format!("MONTHLY{weekdays}{days}")),
        days().prop_map(|days| format!("YEARLY{days}")),
    ];
    let ends = ["", "", ";COUNT=9", ";UNTIL=20310101", ";COUNT=30;UNTIL=20300615T120000Z"];
    (pattern, 1..6, select(ends.to_vec()))
        .prop_map(|(pattern, every, end)| format!("FREQ={pattern};INTERVAL={every}{end}"))
}

/// Mostly at the end of a month, and at the hours when clocks change.
fn start() -> impl Strategy<Value = String> {
    let day = prop_oneof![1..=28u32, 28..=31u32];
    (2004..2029, 1..=12u32, day, 0..24u32, select(&[0, 30][..])).prop_filter_map(
        "no such date",
        |(year, month, day, hour, minute)| {
            let date = chrono::NaiveDate::from_ymd_opt(year, month, day)?;
            Some(format_instant(date.and_hms_opt(hour, minute, 0)?.and_utc()))
        },
    )
}

#[track_caller]
fn assert_survives(task_loop: &TaskLoop<Value>) {
    let schedule = Schedule::try_from(task_loop).unwrap();
    let expected: Vec<_> = schedule.range(..).take(60).map(|it| it.at()).collect();
    let text = loop_ical::export([task_loop]).text;
    let again = import(text.as_bytes(), &options()).unwrap();
    assert_eq!((&again.skipped[..], &again.tasks[..]), (&[][..], &[][..]), "{text}");
    assert_eq!(shown(&again, .., 60), expected, "{text}");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn of_a_rule(zone in select(&ZONES[..]), rule in rule(), start in start(), skipped: u8) {
        let mut task_loop = task_loop(zone, json!({"kind": "rrule", "rrule": rule, "dtstart": start}));
        let schedule = Schedule::try_from(&task_loop).unwrap();
        let exdates = schedule.range(..).zip(0..8).filter(|(_, bit)| skipped >> bit & 1 == 1);
        task_loop.recurrence["exdates"] = exdates.map(|(it, _)| format_instant(it.at())).collect();
        assert_survives(&task_loop);
    }

    #[test]
    fn of_an_interval(
        zone in select(&ZONES[..]),
        every in 1..15,
        unit in select(&["day", "week", "month", "month"][..]),
        anchor in start(),
        ends: bool,
    ) {
        let interval = json!({"kind": "interval", "every": every, "unit": unit, "anchor_at": anchor});
        let mut task_loop = task_loop(zone, interval);
        task_loop.until_at = ends.then(|| "2030-03-01".parse().unwrap());
        assert_survives(&task_loop);
    }

    /// An import makes no cron of a rule that has not begun, so the engine reads these rules.
    #[test]
    fn of_a_cron(
        time in select(&["0 9", "15,45 8-9"][..]),
        day in select(&["*", "1", "31", "L", "15,L", "*/10", "8-14"][..]),
        month in select(&["*", "*/3", "2,8"][..]),
        weekday in select(&["*", "1-5", "0-6", "2#2", "5L", "1,5#1", "0#5"][..]),
    ) {
        let expression = format!("{time} {day} {month} {weekday}");
        let task_loop = task_loop("UTC", json!({"kind": "cron", "expression": expression}));
        let text = loop_ical::export([&task_loop]).text.replace("\r\n ", "");
        let values = |name| text.lines().filter_map(move |line| line.strip_prefix(name));
        let mut read = Vec::new();
        for (start, rule) in values("DTSTART:").zip(values("RRULE:")) {
            let start = chrono::NaiveDateTime::parse_from_str(start, "%Y%m%dT%H%M%SZ").unwrap();
            let part = Schedule::rfc5545(&rule.parse().unwrap(), start, "UTC").unwrap();
            assert_eq!(part.range(..).next().unwrap().scheduled(), start);
            read.extend(part.range(..).take(60).map(|it| it.at()));
        }
        read.sort();
        let whole = Schedule::try_from(&task_loop).unwrap();
        let expected: Vec<_> = whole.after(task_loop.created.instant()).take(60).map(|it| it.at()).collect();
        assert_eq!(read[..60], expected, "{text}");
    }
}

#[test]
fn of_a_start_in_a_gap_or_in_a_second_pass() {
    for start in ["2026-03-08T02:30", "2026-11-01T01:30:00-08:00"] {
        let rule = json!({"kind": "rrule", "rrule": "FREQ=DAILY", "dtstart": start});
        assert_survives(&task_loop("America/Los_Angeles", rule));
    }
}

#[test]
fn of_a_zone_that_is_known_by_its_definition_alone() {
    for zone in loop_recur::Zone::names().filter(|&name| name != "UTC").step_by(12) {
        let rule = json!({"kind": "rrule", "rrule": "FREQ=DAILY", "dtstart": "1995-01-15T12:00"});
        let text = loop_ical::export([&task_loop(zone, rule)]).text;
        let text = ["TZID:", "TZID="].iter().fold(text, |text, name| {
            text.replace(&format!("{name}{zone}"), &format!("{name}Custom"))
        });
        // The caller's zone is tried first, and is taken only if it agrees.
        let again = import(text.as_bytes(), &options().timezone(zone)).unwrap();
        assert_eq!(again.loops[0].timezone.as_str(), zone);
    }
}
