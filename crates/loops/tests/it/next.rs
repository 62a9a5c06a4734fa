//! `next`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{Folder, STORE, fixture};

const PAYDAY: &str = "--rrule FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1 --dtstart 2026-01-30T09:00 --tz Europe/Berlin --after 2026-01-01";

/// The key and the instant of each occurrence, to the minute.
#[track_caller]
fn next(args: &str) -> Vec<String> {
    let answer = Folder::new().json(&format!("next {args}"), 0);
    let line = |it: &Value| {
        let text = |field: &str| it[field].as_str().unwrap().to_owned();
        format!("{} {}", text("occurrenceKey"), &text("occurrenceAt")[..16])
    };
    answer.as_array().unwrap().iter().map(line).collect()
}

fn weekly() -> Value {
    fixture("task-loops/starter/loop_weekly_checkin.json").parse().unwrap()
}

#[test]
fn the_flag_opens_the_whole_grammar() {
    assert_eq!(
        next(&format!("{PAYDAY} --rfc5545 -n 3")),
        [
            "2026-01-30 2026-01-30T08:00",
            "2026-02-27 2026-02-27T08:00",
            "2026-03-31 2026-03-31T07:00"
        ]
    );
    let forbidden = "next --rfc5545 --rrule FREQ=DAILY;BYWEEKNO=1 --dtstart 2026-01-01 --tz UTC";
    assert_eq!(Folder::new().json(forbidden, 1)["detail"], "BYWEEKNO");
    for misuse in ["next loop_a --rfc5545", "next --cron @daily --tz UTC --rfc5545"] {
        assert_eq!(Folder::new().run(misuse).status, 2, "{misuse}");
    }
}

#[test]
fn only_a_refusal_that_the_flag_would_lift_mentions_it() {
    let mut record = weekly();
    record["recurrence"]["rrule"] = json!("FREQ=HOURLY");
    let store = json!({"vaults": {"default": {"task_loops": [record]}}});
    let folder = Folder::with("hourly.json", record.to_string()).and(STORE, store.to_string());
    let mentions = |args: &str| {
        folder.json(&format!("next {args}"), 1)["message"].as_str().unwrap().contains("--rfc5545")
    };
    assert!(mentions(PAYDAY) && mentions("hourly.json") && mentions("loop_weekly_checkin"));
    assert!(!mentions("--rrule FREQ=DAILY;BYHOUR=25 --dtstart 2026-01-01 --tz UTC"));
    assert!(!mentions("--rrule FREQ=HOURLY --dtstart soon --tz UTC"));
}

#[test]
fn a_start_and_exdates_may_be_local() {
    let daily = "--rrule FREQ=DAILY --dtstart 2026-06-01~09:00 --tz America/Los_Angeles --after 2026-06-01 -n 2";
    for flag in ["", " --rfc5545"] {
        assert_eq!(
            next(&format!("{daily} --exdate 2026-06-02 --exdate 2026-06-03T09:00{flag}")),
            ["2026-06-01 2026-06-01T16:00", "2026-06-04 2026-06-04T16:00"]
        );
    }
    let twice_a_day = "--rfc5545 --rrule FREQ=DAILY;BYHOUR=8,20 --dtstart 2026-06-01 --tz UTC";
    assert_eq!(
        next(&format!("{twice_a_day} --exdate 2026-06-02 --after 2026-06-01T12:00Z -n 2")),
        ["2026-06-01T20:00 2026-06-01T20:00", "2026-06-03T08:00 2026-06-03T08:00"]
    );
}

#[test]
fn a_refusal_carries_its_suggestion() {
    let suggestion = |args: &str| Folder::new().json(args, 1)["suggestion"].clone();
    assert_eq!(suggestion("next --cron @daily --tz Europe/Berlni"), "Europe/Berlin");
    assert_eq!(
        suggestion("next --rrule FREQ=MONTHLY;BYDAY=MO;BYSETPOS=2 --dtstart 2026-06-08 --tz UTC"),
        "FREQ=MONTHLY;BYDAY=2MO"
    );
}

#[test]
fn a_loop_that_is_not_active_is_noted() {
    for (status, is_noted) in [("active", false), ("paused", true), ("cancelled", true)] {
        let mut record = weekly();
        record["status"] = json!(status);
        let store = json!({"vaults": {"default": {"task_loops": [record]}}});
        let folder = Folder::with("a.json", record.to_string()).and(STORE, store.to_string());
        for args in ["next a.json", "next loop_weekly_checkin --json"] {
            let ran = folder.run(args);
            assert_eq!((ran.status, ran.stderr.contains(status)), (0, is_noted), "{}", ran.stderr);
        }
    }
}

#[test]
fn a_calendar_is_sent_to_import() {
    let folder = Folder::with("work.ics", "BEGIN:VCALENDAR\r\nEND:VCALENDAR\r\n");
    assert!(folder.json("next work.ics", 3)["message"].as_str().unwrap().contains("loops import"));
}

#[test]
fn the_flag_takes_any_text_and_needs_only_what_the_text_lacks() {
    let set =
        "DTSTART:20260105T090000\nRRULE:FREQ=DAILY;COUNT=2\nRRULE:FREQ=DAILY;BYHOUR=17;COUNT=2";
    assert_eq!(
        next(&format!(
            "--rfc5545 --rrule {set} --tz Asia/Tokyo --exdate 2026-01-06T09:00 --after 2026-01-01"
        )),
        [
            "2026-01-05T09:00:00 2026-01-05T00:00",
            "2026-01-05T17:00:00 2026-01-05T08:00",
            "2026-01-06T17:00:00 2026-01-06T08:00"
        ]
    );
    let all_day = "FREQ=WEEKLY;UNTIL=20260610T220000Z --dtstart 2026-06-04 --tz America/New_York";
    assert_eq!(
        next(&format!("--rfc5545 --rrule {all_day} --after 2026-06-05")),
        ["2026-W24 2026-06-11T04:00"]
    );
    let late_monday = "FREQ=WEEKLY;BYDAY=MO --dtstart 2026-01-05T23:00-05:00 --after 2026-01-01";
    assert_eq!(
        next(&format!("--rfc5545 --rrule {late_monday} -n 1")),
        ["2026-W02 2026-01-06T04:00"]
    );
    let rent =
        "RRULE:FREQ=MONTHLY;RSCALE=GREGORIAN;SKIP=FORWARD --dtstart 2026-01-31T09:00 --tz +05:30";
    assert_eq!(
        next(&format!("--rfc5545 --rrule {rent} --after 2026-02-01 -n 2")),
        ["2026-03-01 2026-03-01T03:30", "2026-03-31 2026-03-31T03:30"]
    );
}

#[test]
fn cron_takes_a_dialect() {
    let args = ["--cron", "*/30 15 10 ? * 6#3", "--tz", "UTC", "--after", "2026-06-01", "-n", "2"];
    let run = |more: &[&str]| Folder::new().command("next").args(args).args(more).output().unwrap();
    let answer: Value =
        serde_json::from_slice(&run(&["--dialect", "quartz", "--json"]).stdout).unwrap();
    assert_eq!(answer[0]["occurrenceKey"], "2026-06-19T10:15:00");
    assert_eq!(answer[1]["occurrenceKey"], "2026-06-19T10:15:30");
    assert!(String::from_utf8(run(&[]).stderr).unwrap().contains("node, spring, quartz or aws"));
}

#[test]
fn a_phrase_starts_today_in_the_machines_zone() {
    let args = "--now 2026-01-04T20:00Z next --when every~other~Tuesday~at~9:30 -n 2";
    let ran = crate::run(Folder::new().command(args).env("TZ", "Asia/Tokyo"), b"");
    for expected in ["Every 2 weeks on Tuesday at 09:30", "2026-01-06T00:30", "2026-01-20T00:30"] {
        assert!(ran.stdout.contains(expected), "{}", ran.stdout);
    }
    let refusal = Folder::new().json("next --when every~10~days~when~done --tz UTC", 1);
    assert_eq!(
        (&refusal["detail"], &refusal["suggestion"]),
        (&json!("when"), &json!("every 10 days"))
    );
}

#[test]
fn an_expression_may_name_its_zone() {
    for zone in ["", " --tz UTC"] {
        assert_eq!(
            next(&format!(
                "--cron CRON_TZ=Asia/Tokyo~0~9~*~*~Monday --after 2026-01-01 -n 1{zone}"
            )),
            ["2026-01-05T09:00 2026-01-05T00:00"]
        );
    }
    assert_eq!(Folder::new().run("next --cron @daily").status, 2);
}

#[test]
fn keys_are_unique_in_every_dialect_when_the_clocks_change() {
    for dialect in loop_rrule::loop_recur::Dialect::ALL.iter().map(ToString::to_string) {
        for hours in ["*", "1-3"] {
            let fields = match dialect.as_str() {
                "unix" | "vixie" | "kubernetes" => format!("0,30~{hours}~*~*~*"),
                "aws" => format!("0,30~{hours}~*~*~?~*"),
                _ => format!("0~0,30~{hours}~*~*~?"),
            };
            for day in ["2026-03-08", "2026-11-01"] {
                let found = next(&format!(
                    "--cron {fields} --dialect {dialect} --tz America/New_York --after {day}T04:00Z -n 12"
                ));
                let keys: BTreeSet<_> = found.iter().map(|it| it.split(' ').next()).collect();
                assert_eq!(keys.len(), 12, "{dialect}: {found:?}");
            }
        }
    }
}

#[test]
fn only_the_flag_reads_text_as_people_hold_it() {
    let rule = "FREQ=DAILY;UNTIL=2026-01-01T09:00:00Z --dtstart 2026-01-01T09:00 --tz UTC";
    assert_eq!(Folder::new().json(&format!("next --rrule {rule}"), 1)["detail"], "UNTIL");
    assert_eq!(next(&format!("--rfc5545 --rrule {rule} --after 2025-01-01")).len(), 1);
}
