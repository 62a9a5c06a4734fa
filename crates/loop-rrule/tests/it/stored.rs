//! Recurrences as Knowtation stores them, and what a check says of them.

use loop_json::Json;
use loop_rrule::internal::{check_schedule, compile};
use loop_rrule::{Result, Schedule, Series};
use loop_schema::Timestamp;
use serde_json::{Value, json};

use crate::{at, keys};

const ZONE: &str = "America/Los_Angeles";

/// A daily rule at 09:00, with some fields replaced.
fn daily(fields: Value) -> Value {
    let mut recurrence = json!({"kind": "rrule", "rrule": "FREQ=DAILY", "dtstart": "2026-06-01T16:00:00Z", "anchor_tz": ZONE});
    recurrence.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    recurrence
}

fn schedule(recurrence: &Value) -> Result<Schedule> {
    Schedule::new(recurrence, Series::new(ZONE, None))
}

#[track_caller]
fn assert_starts(recurrence: &Value, expected: [&str; 2]) {
    let found: Vec<_> = schedule(recurrence).unwrap().range(..).take(2).map(|it| it.at()).collect();
    assert_eq!(found, expected.map(at), "{recurrence}");
}

#[track_caller]
fn assert_findings(recurrence: &Value, until_at: Option<&str>, expected: &[&str]) {
    let (text, until_at) =
        (recurrence.to_string(), until_at.map(|it| Timestamp::read(it).unwrap()));
    let found = check_schedule(Json::parse(&text).ok(), Some(ZONE), until_at.as_ref());
    let found: Vec<_> =
        found.iter().map(|it| format!("{} {}", it.code(), it.pointer().unwrap())).collect();
    assert_eq!(found, expected, "{recurrence}");
}

#[test]
fn a_start_with_no_offset_is_on_the_zones_clock() {
    let from = |start| daily(json!({"dtstart": start, "exdates": null}));
    assert_starts(&from("2026-06-01 09:00"), ["2026-06-01T16:00Z", "2026-06-02T16:00Z"]);
    assert_starts(&from("2026-06-01"), ["2026-06-01T07:00Z", "2026-06-02T07:00Z"]);
    // The gap moves the first to 03:30, and the series stays at 02:30.
    assert_starts(&from("2026-03-08T02:30"), ["2026-03-08T10:30Z", "2026-03-09T09:30Z"]);
    let weekly = json!({"kind": "interval", "every": 1, "unit": "week", "anchor_at": "2026-10-27"});
    assert_starts(&weekly, ["2026-10-27T07:00Z", "2026-11-03T08:00Z"]);
}

#[test]
fn an_exdate_with_no_offset_is_too() {
    let evenings = |exdates| daily(json!({"dtstart": "2026-06-01T20:00", "exdates": exdates}));
    let next = schedule(&evenings(json!(["2026-06-01", "2026-06-02 20:00"]))).unwrap();
    let next = next.range(..).next().unwrap();
    assert_eq!((next.at(), next.skipped_exdates()), (at("2026-06-04T03:00Z"), 2));
    let twice = evenings(json!(["2026-06-02T20:00", "2026-06-03T03:00Z"]));
    assert_eq!(schedule(&twice).unwrap_err().detail(), "duplicate_exdate");
    // A date finds a start on the second pass of a repeated hour, and a time that a gap moved.
    for (start, day, following) in [
        ("2026-11-01T01:30-08:00", "2026-11-01", "2026-11-02"),
        ("2026-03-08T02:30", "2026-03-08", "2026-03-09"),
    ] {
        let without = schedule(&daily(json!({"dtstart": start, "exdates": [day]}))).unwrap();
        assert_eq!(keys(without.range(..), 1), [following]);
    }
}

#[test]
fn of_count_and_until_the_earlier_holds() {
    for (ends, count) in [
        ("COUNT=2;UNTIL=20260605", 2),
        ("COUNT=9;UNTIL=20260605", 5),
        ("COUNT=9;UNTIL=20260603T160000Z", 3),
    ] {
        let both = schedule(&daily(json!({"rrule": format!("FREQ=DAILY;{ends}")}))).unwrap();
        assert_eq!(both.range(..).count(), count, "{ends}");
    }
}

#[test]
fn a_check_finds_every_fault_with_its_pointer() {
    let faulty = daily(json!({
        "rrule": "FREQ=WEEKLY;WKST=SU", "dtstart": "soon", "anchor_tz": "UTC",
        "exdates": ["2026-06-01T16:00Z", 7, "2026-06-01T09:00-07:00"],
    }));
    assert_eq!(schedule(&faulty).unwrap_err().pointer(), Some("/dtstart"));
    let faults = ["dtstart", "anchor_tz", "exdates/1", "exdates", "rrule"];
    let faults = faults.map(|field| format!("invalid_rrule /recurrence/{field}"));
    assert_findings(&faulty, None, &faults.each_ref().map(String::as_str));

    let found = check_schedule(Json::parse(r#"{"kind": "manual"}"#).ok(), Some("Tokio"), None);
    let found: Vec<_> = found.iter().map(|it| (it.pointer(), it.suggestion())).collect();
    assert_eq!(found, [(Some("/timezone"), Some("Asia/Tokyo"))]);
}

#[test]
fn a_check_warns_of_what_would_bite_later() {
    let cron = |fields: Value| {
        let mut cron = json!({"kind": "cron", "expression": "0 9 * * *", "anchor_tz": ZONE});
        cron.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        cron
    };
    let surprise = |field| format!("surprising_schedule /recurrence/{field}");
    for (recurrence, expected) in [
        (daily(json!({"rrule": "FREQ=YEARLY;BYMONTHDAY=1"})), surprise("rrule")),
        (daily(json!({"rrule": "FREQ=MONTHLY;BYMONTHDAY=30"})), surprise("rrule")),
        (daily(json!({"rrule": "FREQ=DAILY;COUNT=3;UNTIL=20270101"})), surprise("rrule")),
        (daily(json!({"dtstart": "2026-06-01T09:00-08:00"})), surprise("dtstart")),
        (cron(json!({"expression": "0 9 1 * MON"})), surprise("expression")),
        (cron(json!({"anchor_tz": "UTC"})), surprise("anchor_tz")),
        (cron(json!({"exdates": []})), "unknown_field /recurrence/exdates".into()),
        (daily(json!({"r/dates": []})), "unknown_field /recurrence/r~1dates".into()),
        (daily(json!({"dtstart": "2026-06-01"})), "ambiguous_time /recurrence/dtstart".into()),
        (daily(json!({"exdates": ["2026-06-02"]})), "ambiguous_time /recurrence/exdates/0".into()),
        (
            daily(json!({"exdates": ["2026-06-02T16:00Z", "2026-11-09T09:00-07:00"]})),
            "unused_exdate /recurrence/exdates/1".into(),
        ),
        (daily(json!({"rrule": "FREQ=DAILY;UNTIL=20260101"})), "never_fires /recurrence".into()),
    ] {
        assert_findings(&recurrence, None, &[&expected]);
    }
    assert_findings(&daily(json!({})), Some("2026-06-08"), &["surprising_schedule /until_at"]);
    let mondays = daily(json!({"rrule": "FREQ=WEEKLY", "dtstart": "2026-06-01T09:00-07:00"}));
    assert_findings(&mondays, Some("2026-06-09"), &[]);
}

#[test]
fn a_compiled_loop_keeps_nothing_of_unknown_fields_and_little_of_exdates() {
    let days = chrono::NaiveDate::from_ymd_opt(2026, 6, 1).unwrap().iter_days().take(10_000);
    let exdates: Vec<_> = days.map(|day| day.to_string()).collect();
    let text =
        daily(json!({"exdates": exdates, "junk": vec![json!({"a": 1}); 50_000]})).to_string();
    let compile = || compile(Json::parse(&text).unwrap(), Series::new(ZONE, None)).unwrap();
    // The first one loads the zone.
    let mut kept = vec![compile()];
    let used = allocation_counter::measure(|| kept.push(compile()));
    // Each exdate is kept as it was given, in 14 bytes, and in the index for searches, in under 24.
    assert!(used.bytes_current < 38 * 10_000 && used.bytes_max < 2 << 20, "{used:?}");
    assert_eq!(kept[1].range(..).next().unwrap().skipped_exdates(), 10_000);
}
