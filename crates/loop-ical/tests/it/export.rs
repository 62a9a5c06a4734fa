//! The text of an export. `consumers/calendar.mjs` has ical.js read it.

use loop_ical::export;
use loop_schema::TaskLoop;
use serde_json::{Value, json};

use super::*;

pub(super) fn task_loop(zone: &str, mut recurrence: Value) -> TaskLoop<Value> {
    if recurrence["kind"] == "rrule" || recurrence["kind"] == "cron" {
        recurrence["anchor_tz"] = zone.into();
    }
    serde_json::from_value(json!({
        "schema": "knowtation.task_loop/v0", "loop_id": "loop_a", "kind": "personal",
        "scope": "personal", "status": "active", "title": "A", "workspace_id": "ws",
        "recurrence": recurrence, "timezone": zone, "boundary_policy": "observe_only",
        "memory_links": [], "created": "2026-06-01T08:00:00Z", "updated": "2026-06-02T08:00:00Z",
    }))
    .unwrap()
}

fn cron(expression: &str) -> TaskLoop<Value> {
    task_loop("UTC", json!({"kind": "cron", "expression": expression}))
}

/// The lines of the events that have one of these names.
fn lines(task_loop: &TaskLoop<Value>, names: &[&str]) -> Vec<String> {
    let text = export([task_loop]).text.replace("\r\n ", "");
    let events = text.lines().skip_while(|line| *line != "BEGIN:VEVENT");
    events
        .filter(|line| names.iter().any(|name| line.starts_with(name)))
        .map(String::from)
        .collect()
}

#[test]
fn an_event_runs_from_its_first_real_occurrence_to_its_last() {
    let rule = json!({
        "kind": "rrule", "rrule": "freq=weekly;interval=2;byday=mo;count=5", "dtstart": "2026-06-02T16:00:00Z",
        "exdates": ["2026-06-15T16:00:00Z", "2026-07-13", "2026-07-14T16:00:00Z"],
    });
    assert_eq!(
        lines(&task_loop("America/Los_Angeles", rule), &["UID", "DT", "RRULE", "EXDATE"]),
        [
            "UID:loop_a@task-loops",
            "DTSTAMP:20260602T080000Z",
            "DTSTART;TZID=America/Los_Angeles:20260629T090000",
            "RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=MO;WKST=MO;UNTIL=20260810T160000Z",
            "EXDATE;TZID=America/Los_Angeles:20260713T090000",
        ]
    );
}

#[test]
fn the_two_day_fields_of_a_cron_share_no_instant() {
    assert_eq!(
        lines(&cron("0 9 13 * FRI"), &["UID", "DTSTART", "RRULE"]),
        [
            "UID:loop_a@task-loops",
            "DTSTART:20260605T090000Z",
            "RRULE:FREQ=WEEKLY;BYDAY=FR",
            "UID:loop_a-2@task-loops",
            "DTSTART:20260613T090000Z",
            "RRULE:FREQ=DAILY;BYDAY=MO,TU,WE,TH,SA,SU;BYMONTHDAY=13",
        ]
    );
}

#[test]
fn the_last_weekday_is_a_rule_and_the_nearest_weekday_is_left_out() {
    assert_eq!(
        lines(&cron("0 9 LW * *"), &["DTSTART", "RRULE"]),
        ["DTSTART:20260630T090000Z", "RRULE:FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1"]
    );
    assert_eq!(
        lines(&cron("0 9,17 LW 7 *"), &["RRULE"]),
        ["RRULE:FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYMONTH=7;BYHOUR=9,17;BYMINUTE=0;BYSETPOS=-2,-1"]
    );
    assert_eq!(lines(&cron("0 9 L-3 * *"), &["RRULE"]), ["RRULE:FREQ=MONTHLY;BYMONTHDAY=-4"]);
    let nearest = export([&cron("0 9 15W * *")]);
    assert!(nearest.notes[0].contains("`W`") && !nearest.text.contains("VEVENT"));
}

#[test]
fn a_zone_ends_in_its_yearly_rules() {
    let rule = json!({"kind": "rrule", "rrule": "FREQ=DAILY", "dtstart": "2006-06-01T16:00:00Z"});
    let text = export([&task_loop("America/New_York", rule)]).text;
    for expected in [
        "DTSTART:20061029T020000\r\nTZOFFSETFROM:-0400\r\nTZOFFSETTO:-0500\r\nTZNAME:EST\r\nEND:",
        "DTSTART:20070311T020000\r\nTZOFFSETFROM:-0500\r\nTZOFFSETTO:-0400\r\nTZNAME:EDT\r\n\
        RRULE:FREQ=YEARLY;BYMONTH=3;BYDAY=2SU\r\nEND:DAYLIGHT",
        "RRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=1SU\r\nEND:STANDARD\r\nEND:VTIMEZONE",
    ] {
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn a_title_stays_text_in_lines_of_75_bytes() {
    let mut task_loop = cron("0 9 * * *");
    let title = format!("a;b,c\\n\r\nEND:VEVENT\n{}", "ü🎹".repeat(60));
    task_loop.title = format!("{title}\u{1b}").parse().unwrap();
    let text = export([&task_loop]).text;
    assert!(text.split("\r\n").all(|line| line.len() <= 75 && !line.contains(char::is_control)));
    assert_eq!(text.matches("\nEND:VEVENT").count(), 1);
    let again = import(text.as_bytes(), &options()).unwrap();
    assert_eq!(again.loops[0].title.as_str(), title.replace('\r', "") + r"\u{1b}");
}

#[test]
fn a_loop_with_nothing_to_show_is_noted() {
    let mut ended = cron("0 9 * * *");
    ended.until_at = Some("2020-01-01".parse().unwrap());
    let manual = task_loop("UTC", json!({"kind": "manual"}));
    let lunar = task_loop("UTC", json!({"kind": "lunar"}));
    for task_loop in [ended, manual, lunar, cron("61 * * * *"), cron("0 9 L * 5#3,5L")] {
        let calendar = export([&task_loop]);
        assert!(!calendar.text.contains("VEVENT"));
        assert!(calendar.notes[0].starts_with("loop_a is left out"));
    }
    let twice = export([&cron("0 9 * * *"), &cron("0 9 * * *")]);
    assert_eq!((twice.text.matches("UID").count(), twice.notes.len()), (1, 1));
}
