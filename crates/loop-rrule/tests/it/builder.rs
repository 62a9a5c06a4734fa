//! The builder of loop records.

use std::num::NonZeroU32;

use loop_rrule::{Code, Error, IntervalUnit, LoopBuilder};
use loop_schema::{RecordKind, Timestamp, check_record};
use serde_json::{Value, json};

fn in_zone(zone: &str) -> LoopBuilder {
    LoopBuilder::new("loop_a".parse().unwrap(), "A".parse().unwrap(), zone)
}

fn time(text: &str) -> Timestamp {
    Timestamp::read(text).unwrap()
}

fn rule(rule: &str, start: &str) -> LoopBuilder {
    in_zone("America/New_York").rrule(rule.parse().unwrap(), time(start))
}

fn skip(builder: LoopBuilder, first: &str, last: &str) -> LoopBuilder {
    builder.skip(first.parse().unwrap()..=last.parse().unwrap())
}

#[track_caller]
fn built(builder: LoopBuilder) -> Value {
    let record = json!(builder.build(crate::at("2026-06-01T08:00:00Z")).unwrap());
    assert_eq!(check_record(RecordKind::Loop, &record.to_string()).unwrap(), []);
    record
}

#[track_caller]
fn refusal(builder: LoopBuilder) -> Error {
    builder.build(crate::at("2026-06-01T08:00:00Z")).unwrap_err()
}

#[test]
fn the_defaults_are_the_narrowest() {
    let expected = json!({
        "schema": "knowtation.task_loop/v0", "loop_id": "loop_a", "kind": "personal",
        "scope": "personal", "status": "active", "title": "A", "workspace_id": "ws-personal",
        "recurrence": {"kind": "manual"}, "timezone": "UTC", "flow_id": null,
        "boundary_policy": "observe_only", "memory_links": [], "handoff_refs": [], "until_at": null,
        "created": "2026-06-01T08:00:00.000Z", "updated": "2026-06-01T08:00:00.000Z",
        "truncated": false,
    });
    assert_eq!(built(in_zone("UTC")), expected);
}

#[test]
fn a_start_is_stored_with_the_offset_of_its_zone() {
    for (typed, stored) in [
        ("2026-06-02T09:00", "2026-06-02T09:00:00-04:00"),
        ("2026-12-02 09:00:30.5", "2026-12-02T09:00:30-05:00"),
        ("2026-06-02", "2026-06-02T00:00:00-04:00"),
        ("2026-06-02T13:00Z", "2026-06-02T09:00:00-04:00"),
        ("2026-11-01T01:30", "2026-11-01T01:30:00-04:00"),
        ("2026-11-01T01:30-05:00", "2026-11-01T01:30:00-05:00"),
    ] {
        assert_eq!(built(rule("FREQ=DAILY;WKST=SU", typed))["recurrence"]["dtstart"], stored);
        let interval =
            in_zone("America/New_York").every(NonZeroU32::MIN, IntervalUnit::Day, time(typed));
        assert_eq!(built(interval)["recurrence"]["anchor_at"], stored);
    }
}

#[test]
fn skips_are_the_occurrences_of_those_days_once_each() {
    let nightly = rule("FREQ=DAILY", "2026-03-01T02:30");
    let skipping = skip(skip(nightly, "2026-03-08", "2026-03-09"), "2026-03-07", "2026-03-08")
        .except(["2026-03-02T07:30:00Z", "2026-03-02T07:31:00Z"].map(crate::at));
    assert_eq!(
        built(skipping)["recurrence"]["exdates"],
        json!([
            "2026-03-02T02:30:00-05:00",
            "2026-03-07T02:30:00-05:00",
            "2026-03-08T03:30:00-04:00",
            "2026-03-09T02:30:00-04:00",
        ])
    );
}

#[test]
fn a_date_ends_the_series_with_that_local_day() {
    for (zone, until, stored) in [
        ("America/New_York", "2026-11-01", "2026-11-01T23:59:59-05:00"),
        ("America/New_York", "2026-11-01T12:00", "2026-11-01T12:00:00-05:00"),
        ("America/New_York", "2026-11-01T12:00Z", "2026-11-01T07:00:00-05:00"),
        // That day's last hour is repeated.
        ("America/Santiago", "2026-04-04", "2026-04-04T23:59:59-04:00"),
    ] {
        assert_eq!(built(in_zone(zone).until(time(until)))["until_at"], stored);
    }
}

#[test]
fn a_rule_becomes_whichever_one_loop_says_it() {
    let clamped =
        built(rule("FREQ=MONTHLY;BYMONTHDAY=28,29,30;BYSETPOS=-1;COUNT=12", "2026-01-30"));
    assert_eq!(clamped["recurrence"]["kind"], "interval");
    assert_eq!(clamped["until_at"], "2026-12-30T00:00:00-05:00");
    assert_eq!(
        built(rule("FREQ=HOURLY", "2026-01-01"))["recurrence"]["expression"],
        "0 0-23 * * *"
    );
    // A cron would fire before a start that is still to come.
    assert!(refusal(rule("FREQ=HOURLY", "2027-01-01")).message().contains("`0 0-23 * * *`"));
}

#[test]
fn what_cannot_be_stored_is_refused() {
    let daily = || rule("FREQ=DAILY", "2026-06-01T09:00");
    let every_day =
        |start| in_zone("America/New_York").every(NonZeroU32::MIN, IntervalUnit::Day, time(start));
    let skipping = |builder| skip(builder, "2026-06-02", "2026-06-02");
    for (builder, code, detail) in [
        (in_zone("Berlin"), Code::UnknownTimezone, "timezone"),
        (rule("FREQ=DAILY;BYHOUR=9,17", "2026-06-01"), Code::InvalidRrule, "BYHOUR"),
        (daily().until(time("2026-05-31")), Code::NeverFires, "recurrence"),
        (skip(daily(), "2026-06-03", "2026-06-02"), Code::BadRequest, "skip"),
        (skip(daily(), "2026-06-02", "2066-06-02"), Code::InvalidRrule, "exdates"),
        (every_day("2026-03-08T02:30"), Code::InvalidInterval, "anchor_at"),
        (skipping(every_day("2026-06-01")), Code::InvalidInterval, "exdates"),
        (skipping(in_zone("UTC").cron("@daily")), Code::InvalidCron, "exdates"),
        (skipping(rule("FREQ=HOURLY", "2026-01-01")), Code::InvalidCron, "exdates"),
        (skipping(in_zone("UTC")), Code::InvalidRecurrence, "exdates"),
        (in_zone("UTC").cron("61 * * * *"), Code::InvalidCron, "expression"),
        (in_zone("UTC").cron(" "), Code::InvalidCron, "expression"),
        (
            in_zone("UTC").wake_from("loop_a".parse().unwrap()),
            Code::InvalidRecurrence,
            "source_loop_ref",
        ),
    ] {
        let error = refusal(builder);
        assert_eq!((error.code(), error.detail()), (code, detail), "{error}");
    }
}
