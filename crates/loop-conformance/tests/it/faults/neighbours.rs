//! Faults that show only beside Knowtation's own writes, or in an agent's repository.

use super::*;

/// The case with this id fails an adapter that has the fault. Ours passes it, as it does every case.
#[track_caller]
fn caught_by(
    id: &str,
    operation: &'static str,
    fault: impl Fn(Value, &dyn Fn(&Value) -> Reply) -> Reply,
) {
    let ours = |args: &Value| Reference.call(operation, args).unwrap();
    let mut options = Options::default();
    options.filter = Some(id.into());
    let report = SUITE.run(&mut Faulty(operation, |args| fault(args, &ours)), &options);
    let case = report.cases.iter().find(|case| case.id == id).unwrap();
    assert_eq!(case.status, Outcome::Failed, "{id}");
    assert!(!case.message.as_ref().unwrap().contains("panicked"), "{report}");
}

/// The fault is that of reading one text of the arguments as another.
#[track_caller]
fn misreading(id: &str, operation: &'static str, old: &str, new: &str) {
    caught_by(id, operation, |args, ours| ours(&replaced(&args, old, new)));
}

/// The fault is that of seeing the default vault otherwise than it is.
#[track_caller]
fn misseeing(id: &str, operation: &'static str, edit: impl Fn(&mut Value)) {
    caught_by(id, operation, |args, ours| {
        rewrite(&args, |file| edit(&mut file["vaults"]["default"]));
        ours(&args)
    });
}

/// The fault is that of never reporting a code.
#[track_caller]
fn overlooking(id: &str, operation: &'static str, code: &str) {
    caught_by(id, operation, |args, ours| {
        edited(ours(&args), |report| rows(report, "findings").retain(|found| found["code"] != code))
    });
}

fn rows<'a>(object: &'a mut Value, name: &str) -> &'a mut Vec<Value> {
    object[name].as_array_mut().unwrap()
}

#[test]
fn pairing_tasks_by_key_alone() {
    for row in ["by-time", "by-local-day", "time-before-key", "at-the-anchor"] {
        misseeing(&format!("data-integrity/stands-for/{row}"), "agenda", |vault| {
            rows(vault, "tasks").iter_mut().for_each(|task| task["occurrence_at"] = Value::Null);
        });
    }
}

#[test]
fn proposing_a_key_that_is_taken() {
    caught_by("data-integrity/walk/taken-key", "due", |args, ours| {
        edited(ours(&args), |due| *due = replaced(due, "2026-06-22T09:00", "2026-W26"))
    });
}

#[test]
fn walking_past_a_change_of_schedule() {
    misseeing("data-integrity/walk/changed-schedule", "due", |vault| vault["tasks"] = json!([]));
}

#[test]
fn hiding_a_task_behind_another_with_its_id() {
    for (row, operation) in [("listed", "list_tasks"), ("counted", "due")] {
        misseeing(&format!("data-integrity/shared-ids/{row}"), operation, |vault| {
            rows(vault, "tasks").dedup_by_key(|task| task["task_id"].clone());
        });
    }
}

#[test]
fn reading_a_local_time_in_utc() {
    misreading("data-integrity/local-times/start", PROJECT, "T09:00:00", "T09:00:00Z");
    misreading("data-integrity/local-times/date-exdate", PROJECT, "06-08", "06-08T00:00Z");
}

#[test]
fn ignoring_count_beside_until() {
    misreading("data-integrity/local-times/count-ends-first", PROJECT, "COUNT=2;", "");
}

#[test]
fn offsets_with_no_summer_time() {
    misreading("unit/projection/daily", PROJECT, "16:00:00Z", "17:00:00Z");
}

#[test]
fn passing_over_damaged_rows_in_silence() {
    for (row, operation) in
        [("due", "due"), ("wake", "wake"), ("impact", "impact"), ("get", "get_task_loop")]
    {
        misseeing(&format!("data-integrity/left-out/{row}"), operation, |vault| {
            for bucket in ["task_loops", "tasks"] {
                rows(vault, bucket).retain(|row| row["title"] != "");
            }
        });
    }
}

#[test]
fn waking_a_timed_loop_for_now() {
    misseeing("e2e/wake-agrees-with-propose", "wake", |vault| {
        vault["task_loops"][1]["recurrence"] = json!({"kind": "manual"});
    });
}

#[test]
fn counting_misses_while_paused() {
    caught_by("e2e/history/paused", "history", |args, ours| {
        let before = fs::read_to_string(store(&args)).unwrap();
        fs::write(store(&args), before.replace("paused", "active")).unwrap();
        let reply = ours(&args);
        fs::write(store(&args), before).unwrap();
        reply
    });
}

#[test]
fn taking_a_draft_that_knowtation_refuses() {
    misreading("e2e/drafts/lower-case-frequency", "check_proposed", "weekly", "WEEKLY");
    misreading("e2e/drafts/bad-binding", "check_proposed", "trigger_bindings", "ignored");
}

#[test]
fn refusing_a_draft_for_what_knowtation_fills_in() {
    caught_by("e2e/drafts/bare", "check_proposed", |args, _| {
        let record = json!({"kind": "loop", "record": args["loop"]});
        edited(Reference.call("validate_record", &record).unwrap(), |ok| *ok = json!({"ok": ok}))
    });
}

#[test]
fn a_check_that_does_not_look_ahead() {
    for (row, code) in [
        ("no-offset", "ambiguous_time"),
        ("unused-exdate", "unused_exdate"),
        ("unknown-field", "unknown_field"),
        ("double-instance", "double_instance"),
    ] {
        overlooking(&format!("data-integrity/warnings/{row}"), "check_store", code);
    }
    caught_by("data-integrity/warnings/start-and-rule", "check_store", |args, ours| {
        edited(ours(&args), |report| rows(report, "findings").truncate(1))
    });
}

#[test]
fn seeding_before_refusing() {
    caught_by("security/refused-read/limit", LIST, |args, ours| {
        ours(&replaced(&args, r#""limit":0"#, r#""limit":1"#));
        ours(&args)
    });
}

#[test]
fn losing_a_loop_to_a_key_that_the_parser_reserves() {
    caught_by("security/parser-key", LIST, |args, ours| {
        let is_read = fs::read_to_string(store(&args)).unwrap().parse::<Value>().is_ok();
        edited(ours(&args), |page| rows(page, "loops").retain(|_| is_read))
    });
}

#[test]
fn an_old_entry_excusing_a_drop() {
    for (row, list) in [("old-lesson", "lessons_learned"), ("old-completion", "completed")] {
        caught_by(&format!("unit/excuses/{row}"), "check_state", |mut args, ours| {
            args["previous"][list] = json!([]);
            ours(&args)
        });
    }
}

#[test]
fn matching_items_by_their_letters() {
    misreading("unit/excuses/part-of-a-word", "check_state", "test_suite", "test suite");
    misreading("unit/excuses/full-stop", "check_state", "fault.", "fault stop");
}

#[test]
fn trusting_what_a_record_says() {
    for (id, code) in [
        ("unit/clock/future", "future_run"),
        ("unit/clock/stale", "stale_state"),
        ("unit/audit-records/failed", "failed_gate"),
        ("unit/judgement/owner-is-nobody", "missing_owner"),
        ("unit/judgement/verdict", "self_assessment"),
        ("security/restricted/assigned-password", "restricted_content"),
    ] {
        overlooking(id, "check_state", code);
    }
    misreading("unit/judgement/unproven-stop", "brief", "trust me", "OPS-12");
}

#[test]
fn taking_every_string_of_an_audit_record_for_a_reference() {
    misreading("unit/audit-records/names-the-state", "check_state", "exec-0413", "exec-0412");
}

#[test]
fn hiding_the_tasks_of_agents() {
    misseeing("e2e/assignees/agent", "impact", |vault| vault["tasks"] = json!([]));
}

#[test]
fn treating_completed_as_open() {
    misseeing("e2e/completed/history", "history", |vault| {
        vault["tasks"][0]["status"] = json!("pending");
    });
    overlooking("e2e/completed/check", "check_store", "nonstandard_status");
}

#[test]
fn proposing_tasks_for_a_classroom_loop() {
    misseeing("e2e/due-in-a-classroom/skipped", "due", |vault| {
        vault["task_loops"][0]["kind"] = json!("personal");
    });
}

#[test]
fn leaving_one_time_tasks_out_of_the_agenda() {
    misseeing("e2e/one-time-tasks/open-and-in-range", "agenda", |vault| {
        rows(vault, "tasks").retain(|task| task["title"] == "");
    });
}

#[test]
fn building_requests_that_knowtation_refuses() {
    misreading("e2e/drafts/absolute-note-path", "check_proposed", "/school", "school");
    misreading("e2e/drafts/space-before-equals", "check_proposed", " =", "=");
    misreading("e2e/external-ref-of-a-draft/kept", "propose_create", "external_ref", "unread");
    misseeing("e2e/task-request/reaches-the-first-row", "propose_task", |vault| {
        rows(vault, "tasks").reverse();
    });
}
