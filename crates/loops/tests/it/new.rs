//! `new`.

use super::*;

const NEW: &str = "--now 2026-06-01T08:00Z new loop_a --title Swimming~lesson --tz Europe/Berlin";

#[track_caller]
fn made(folder: &Folder, flags: &str) -> (Value, String) {
    let ran = folder.run(&format!("{NEW} {flags}"));
    assert_eq!(ran.status, 0, "{flags}\n{}", ran.stderr);
    fs::write(folder.path("a.json"), &ran.stdout).unwrap();
    (ran.stdout.parse().unwrap(), ran.stderr)
}

#[test]
fn each_kind_of_record_passes_both_checks() {
    for (flags, kind) in [
        ("--rrule freq=weekly;byday=tu --dtstart 2026-06-02T16:00 --skip 2026-06-09", "rrule"),
        (
            "--rrule FREQ=YEARLY;BYMONTH=11;BYDAY=4TH --dtstart 2026-06-02 --until 2030-01-01",
            "rrule",
        ),
        ("--rrule FREQ=DAILY --dtstart 2027-03-28T02:30", "rrule"),
        ("--cron 30~7~*~*~MON-FRI", "cron"),
        ("--every 2 --unit week --dtstart 2026-06-02T16:00", "interval"),
        ("--wake-from loop_school_trip", "on_wake"),
        ("--manual", "manual"),
    ] {
        let folder = Folder::new();
        folder.json("seed", 0);
        let store = folder.read(STORE);
        let (record, _) = made(&folder, flags);
        assert_eq!(record["recurrence"]["kind"], kind);
        assert_eq!(made(&folder, &format!("{flags} --json")).0, record);
        assert_eq!(codes(&folder.json("check a.json", 0)), "", "{flags}");
        assert_eq!(
            codes(&folder.json("check --proposed a.json --rrule-enabled", 0)),
            "",
            "{flags}"
        );
        assert_eq!(folder.read(STORE), store);
    }
}

#[test]
fn each_field_has_a_flag() {
    let flags = "--manual --kind org_work_job --scope org --status paused --workspace ws-ops \
        --boundary-policy draft_only --flow flow_a --memory-link note=note:a --handoff graph_a --handoff graph_b";
    let (record, notes) = made(&Folder::new(), flags);
    let expected = json!({
        "title": "Swimming lesson", "kind": "org_work_job", "scope": "org", "status": "paused",
        "workspace_id": "ws-ops", "boundary_policy": "draft_only", "flow_id": "flow_a",
        "memory_links": [{"kind": "note", "ref": "note:a"}], "handoff_refs": ["graph_a", "graph_b"],
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(record[field], *value, "{field}");
    }
    assert!(notes.contains("not active"), "{notes}");
}

#[test]
fn skipped_days_and_the_end_include_their_last_day() {
    let folder = Folder::new();
    let flags = "--rrule FREQ=WEEKLY --dtstart 2026-10-13T23:00 --skip 2026-10-20..2026-10-27 \
        --skip 2026-10-14 --until 2026-11-10";
    let (_, notes) = made(&folder, flags);
    let next = folder.json("next a.json --after 2026-01-01", 0);
    let times: Vec<_> = next.as_array().unwrap().iter().map(|it| &it["occurrenceAt"]).collect();
    assert_eq!(
        times,
        ["2026-10-13T21:00:00.000Z", "2026-11-03T22:00:00.000Z", "2026-11-10T22:00:00.000Z"]
    );
    for expected in [
        "Every week on Tuesday at 23:00",
        "Tue 2026-11-03 23:00 +01:00",
        "--skip 2026-10-14 leaves nothing out",
    ] {
        assert!(notes.contains(expected), "{notes}");
    }
    assert!(!notes.contains("rewritten"), "{notes}");
}

#[test]
fn a_rule_is_rewritten_or_the_refusal_gives_its_loops() {
    let folder = Folder::new();
    let (record, notes) =
        made(&folder, "--rrule FREQ=MONTHLY;BYDAY=MO;BYSETPOS=2 --dtstart 2026-06-01T09:00");
    assert_eq!(record["recurrence"]["rrule"], "FREQ=MONTHLY;BYDAY=2MO");
    assert!(notes.contains("rewritten as `FREQ=MONTHLY;BYDAY=2MO`"), "{notes}");

    let last_working_day = "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1";
    let refusal =
        folder.json(&format!("{NEW} --rrule {last_working_day} --dtstart 2026-06-01T09:00"), 1);
    assert_eq!(
        (&refusal["code"], &refusal["detail"]),
        (&json!("invalid_rrule"), &json!("BYSETPOS"))
    );
    for equal in [
        "`FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYMONTHDAY=-1` from 2026-06-30T09:00:00+02:00",
        "`FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=-2,-3` from 2026-10-30T09:00:00+01:00",
    ] {
        assert!(refusal["message"].as_str().unwrap().contains(equal), "{refusal}");
    }
}

#[test]
fn a_flag_that_would_be_ignored_is_refused() {
    for (flags, status) in [
        ("--until 2027-01-01", 2),
        ("--manual --cron @daily", 2),
        ("--cron @daily --dtstart 2026-06-01", 2),
        ("--rrule FREQ=DAILY", 2),
        ("--rrule FREQ=DAILY --dtstart 2026-06-01 --unit day", 2),
        ("--every 0 --unit day --dtstart 2026-06-01", 2),
        ("--rrule FREQ=DAILY --dtstart 2026-06-01 --skip 2026-06-03..2026-06-02", 2),
        ("--rrule FREQ=DAILY --dtstart 2026-06-01 --skip 2026-06-03T09:00", 2),
        ("--cron @daily --skip 2026-06-03", 1),
        ("--manual --handoff school_trip", 1),
    ] {
        Folder::new().json(&format!("{NEW} {flags}"), status);
    }
}

/// The first 40 instants of a schedule, from the day on which `made` makes loops.
fn instants(folder: &Folder, schedule: &str) -> Vec<Value> {
    let next = folder.json(&format!("next {schedule} --after 2026-06-01T08:00Z -n 40"), 0);
    next.as_array().unwrap().iter().map(|it| it["occurrenceAt"].clone()).collect()
}

#[test]
fn a_phrase_is_stored_as_the_kind_that_has_exactly_its_times() {
    for (phrase, field, stored) in [
        ("every weekday at 7:30", "rrule", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
        ("fourth Thursday of November", "rrule", "FREQ=MONTHLY;INTERVAL=12;BYDAY=4TH"),
        ("last weekday of the month at 5pm", "expression", "0 17 LW * *"),
        ("every quarter on the first workday at 9 and 17", "expression", "0 9,17 1W 3,6,9,12 *"),
        ("every hour from 9 to 17 on Sundays", "expression", "0 9-17 * * 0"),
        ("every 6 hours, 7 times", "expression", "0 */6 * * *"),
        ("monthly on the 1st day and the last Friday", "expression", "0 0 1 * 5L"),
    ] {
        let (folder, when) = (Folder::new(), format!("--when {}", phrase.replace(' ', "~")));
        let (record, notes) = made(&folder, &when);
        assert_eq!(record["recurrence"][field], stored, "{phrase}");
        assert_eq!(notes.matches("note: occurs").count(), 5, "{notes}");
        let wanted = instants(&folder, &format!("{when} --dtstart 2026-06-01 --tz Europe/Berlin"));
        assert_eq!(instants(&folder, "a.json"), wanted, "{phrase}");
    }
}

#[test]
fn a_phrase_that_one_loop_cannot_hold_is_refused_with_the_reason() {
    for (flags, reason) in [
        ("daily~at~9:30~and~17:00", "several loops"),
        ("every~other~day~at~9~and~17", "several loops"),
        ("every~2~hours", "when the clocks change"),
        ("daily~at~9~and~17 --dtstart 2026-07-01", "before the start"),
        ("daily~until~2026-01-01", "no occurrence"),
        ("biweekly", "`every 2 weeks`"),
    ] {
        let refusal = Folder::new().json(&format!("{NEW} --when {flags}"), 1);
        assert!(refusal["message"].as_str().unwrap().contains(reason), "{refusal}");
    }
}

#[test]
fn an_id_and_a_schedule_are_enough() {
    let new = |id: &str, zone: &str| {
        let args = format!("--now 2026-06-01T20:00Z new {id} --when daily --json");
        run(Folder::new().command(&args).env("TZ", zone), b"")
    };
    let ran = new("loop_daily_triage", "Asia/Tokyo");
    let record: Value = ran.stdout.parse().unwrap();
    assert_eq!(
        (&record["title"], &record["timezone"]),
        (&json!("Daily triage"), &json!("Asia/Tokyo"))
    );
    assert_eq!(record["recurrence"]["dtstart"], "2026-06-02T00:00:00+09:00");
    assert!(ran.stderr.contains("this machine's, Asia/Tokyo"), "{}", ran.stderr);

    assert!(new("loop_a", "Mars/Olympus").stdout.contains("--tz"));
    for id in ["daily_triage", "Daily-Triage", "loop-daily-triage"] {
        let refusal: Value = new(id, "UTC").stdout.parse().unwrap();
        assert_eq!(refusal["suggestion"], "loop_daily_triage");
    }
}
