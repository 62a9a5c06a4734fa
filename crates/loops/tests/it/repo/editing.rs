//! `new --save`, `pause`, `resume` and `mark`.

use super::*;

#[test]
fn save_writes_two_records_and_never_overwrites() {
    let project = Project::daily();
    let before = project.files();
    assert_eq!(before.keys().collect::<Vec<_>>(), [".loops/loop_a/loop.json", STATE]);
    let state = project.json(&format!("state brief {STATE}"), 0);
    assert_eq!(
        (&state["current_goal"], &state["next_action"]),
        (&json!("Triage"), &json!("Start the first run"))
    );
    assert_eq!(project.json(&DAILY.replace("Triage", "Other"), 1)["code"], "duplicate_id");
    assert_eq!(project.files(), before);

    project.json("new loop_b --title B --tz UTC --manual --save --goal Green~CI --next Read~it --records a/b", 0);
    let state = project.json("state brief a/b/loop_b/state.yaml", 0);
    assert_eq!(
        (&state["current_goal"], &state["next_action"]),
        (&json!("Green CI"), &json!("Read it"))
    );
}

#[test]
fn replace_keeps_what_the_loop_has_gathered_and_starts_no_stale_run() {
    let project = Project::daily();
    let file = ".loops/loop_a/loop.json";
    project.write(file, project.read(file).replacen('{', "{\n  \"budget\": 1.50,", 1));
    project.agent("02T08:00", "loop_a", "true", 0);
    let mut before = project.files();
    let new = project.json("new loop_a --title Hourly --tz UTC --cron 0~*~*~*~* --save --replace --now 2026-06-05T10:30Z", 0);
    assert_eq!(
        (&new["created"], &new["updated"]),
        (&json!("2026-06-01T12:00:00.000Z"), &json!("2026-06-05T10:30:00.000Z"))
    );
    assert!(
        project.read(file).contains(r#""budget": 1.50"#) && project.read(file).contains("Hourly")
    );
    before.insert(file.into(), project.read(file));
    assert_eq!(project.files(), before);
    assert_eq!(project.json("due --now 2026-06-05T10:59Z", 0)["due"], json!([]));
    assert_eq!(
        project.agent("05T11:00", "loop_a", "true", 0)["occurrence_key"],
        "2026-06-05T11:00"
    );
}

#[test]
fn nothing_from_before_a_resume_is_due_or_late() {
    let project = Project::daily();
    project
        .json("new loop_b --title B --tz UTC --wake-from loop_a --save --now 2026-06-01T12:00Z", 0);
    project.agent("02T08:00", "loop_a", "true", 0);
    for id in ["loop_a", "loop_b"] {
        assert_eq!(
            project.json(&format!("pause {id} --now 2026-06-02T09:00Z"), 0)["status"],
            "paused"
        );
        assert_eq!(
            project.json(&format!("resume {id} --now 2026-06-09T12:00Z"), 0)["updated"],
            "2026-06-09T12:00:00.000Z"
        );
        assert_eq!(project.agent("09T18:00", id, "true", 0)["reason"], "not_due");
    }
    assert_eq!(project.health("09T18:00Z"), "ok new");
    project.json("resume loop_a --now 2026-06-10T08:00Z", 0);
    assert_eq!(project.agent("10T08:00", "loop_a", "true", 0)["status"], "done");
}

#[test]
fn mark_skips_an_occurrence_and_accepts_a_failure() {
    let project = Project::daily();
    assert_eq!(
        project.json("mark loop_a 2026-06-02T07:30 cancelled --reason Holiday", 0)["skip_reason"],
        "Holiday"
    );
    assert_eq!(project.agent("02T08:00", "loop_a", "true", 0)["reason"], "not_due");
    project.agent("03T08:00", "loop_a", "exit 3", 1);
    let task = project.json("mark loop_a 2026-06-03T07:30 done", 0);
    assert_eq!((&task["status"], &task["run"]["exit_status"]), (&json!("done"), &json!(3)));
    assert_eq!(project.health("03T09:00Z"), "ok");

    let before = project.files();
    assert_eq!(project.json("mark loop_a tomorrow done", 1)["code"], "no_occurrence");
    assert_eq!(project.json("mark loop_x 2026-06-03T07:30 done", 1)["code"], "unknown_task_loop");
    let leak =
        format!("mark loop_a 2026-06-03T07:30 done --reason ghp_{}", "aB3dE6gH9jK2".repeat(3));
    assert_eq!(project.json(&leak, 1)["code"], "restricted_content");
    assert_eq!(project.files(), before);
}

#[test]
fn replace_changes_only_what_its_flags_name() {
    let project = Project::empty();
    let rule = "--rrule FREQ=DAILY --dtstart 2026-06-02T07:30 --skip 2026-06-04 --until 2026-06-30";
    let flags = "--tz UTC --scope org --boundary-policy draft_only --status paused";
    let mut expected = project.at("01T12:00", &format!("new loop_a --save {rule} {flags}"), 0);
    let changed = project.at("02T09:00", "new loop_a --save --replace --title Other", 0);
    expected["title"] = json!("Other");
    (expected["updated"], expected["due_from"]) =
        (json!("2026-06-02T09:00:00.000Z"), json!("2026-06-01T12:00:00.000Z"));
    assert_eq!(changed, expected);

    // A new zone keeps the local times and the skipped day.
    project.at("02T09:00", "new loop_a --save --replace --tz Asia/Tokyo --status active", 0);
    let next = project.at("02T09:00", "next loop_a -n 2", 0);
    assert_eq!(
        [&next[0]["occurrenceAt"], &next[1]["occurrenceAt"]],
        ["2026-06-02T22:30:00.000Z", "2026-06-04T22:30:00.000Z"]
    );

    project.at("02T09:00", "new loop_a --save --replace --status cancelled", 0);
    assert_eq!(
        project.at("02T09:00", "new loop_a --save --replace --manual", 0)["status"],
        "cancelled"
    );
    assert_eq!(project.at("02T09:00", "new loop_b --save --replace", 2)["code"], "usage");
}

#[test]
fn a_note_names_what_a_new_schedule_or_a_resume_skips_and_a_pending_run_stays_due() {
    for change in [
        "loops new loop_a --save --replace --cron '0 6 * * *'",
        "loops pause loop_a; loops resume loop_a",
    ] {
        let project = Project::daily();
        project.at("02T08:00", "mark loop_a 2026-06-02T07:30 pending", 0);
        let said =
            project.shell(&format!("export LOOPS_NOW=2026-06-03T08:00Z; exec 2>&1; {change}"));
        assert!(said.contains("skips what had no run yet: 2026-06-03T07:30"), "{said}");
        assert_eq!(
            project.agent("03T09:00", "loop_a", "true", 0)["occurrence_key"],
            "2026-06-02T07:30"
        );
        assert_eq!(project.agent("03T09:00", "loop_a", "true", 0)["reason"], "not_due");
    }
}

#[test]
fn a_new_skip_leaves_today_due_and_a_new_time_keeps_the_skipped_days() {
    let project = Project::empty();
    project.at("01T06:00", "new loop_a --save --tz UTC --when daily~at~9", 0);
    project.at("01T10:00", "new loop_a --save --replace --skip 2026-06-03", 0);
    assert_eq!(project.agent("01T10:00", "loop_a", "true", 0)["status"], "done");
    project.at("02T08:00", "new loop_a --save --replace --when daily~at~10", 0);
    assert_eq!(
        project.at("02T12:00", "status", 1)["loops"][0]["next_at"],
        "2026-06-04T10:00:00.000Z"
    );
    let hourly = project.at("02T08:00", "new loop_a --save --replace --when hourly", 0);
    assert_eq!(hourly["recurrence"]["kind"], "cron");
}
