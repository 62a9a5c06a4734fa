//! What `run` runs, and what it records.

use super::*;

#[test]
fn a_run_gets_its_occurrence_and_records_no_command_or_output() {
    let project = Project::daily();
    let script = r#"echo chatter; echo "$LOOP_ID $LOOP_KEY $LOOP_AT $LOOP_BOUNDARY_POLICY $LOOPS_NOW" > seen
        cd / && loops state learn "$LOOP_STATE" 'Runners are slow'"#;
    assert_eq!(
        project.agent("04T08:00", "loop_a", script, 0),
        json!({"ran": true, "reason": null, "loop_id": "loop_a", "occurrence_key": "2026-06-04T07:30",
            "status": "done", "exit_status": 0, "findings": []})
    );
    let now = "2026-06-04T08:00:00.000Z";
    assert_eq!(
        project.read("seen"),
        format!("loop_a 2026-06-04T07:30 2026-06-04T07:30:00.000Z observe_only {now}\n")
    );
    let [task] = &project.runs()[..] else { panic!("only the latest occurrence runs") };
    let fields = [
        "started_at",
        "ended_at",
        "exit_status",
        "attempt",
        "reason",
        "findings",
        "state_changed",
        "earlier",
    ];
    assert_eq!(
        json!(fields.map(|name| &task["run"][name])),
        json!([now, now, 0, 1, null, [], true, []])
    );
    assert!(!task.to_string().contains("chatter"));
    let state = project.json(&format!("state brief {STATE}"), 0);
    assert_eq!(
        (&state["last_run"], &state["lessons_learned"][0]["date"]),
        (&json!(now), &json!(now))
    );

    assert_eq!(
        project.agent("04T09:00", "loop_a", "exit 1", 0),
        json!({"ran": false, "reason": "not_due", "loop_id": "loop_a", "occurrence_key": null,
            "status": null, "exit_status": null, "findings": null})
    );
    assert_eq!(project.files().len(), 3);
}

#[test]
fn the_first_reason_not_to_run_is_given() {
    let project = Project::daily();
    project
        .json(&format!("state stop {STATE} Finished --evidence OPS-12 --now 2026-06-01T13:00Z"), 0);
    assert_eq!(project.agent("01T14:00", "loop_a", "exit 1", 0)["reason"], "stopped");
    project.json("pause loop_a", 0);
    assert_eq!(
        project.agent("02T08:00", "loop_a --key 2026-06-02T07:30", "exit 1", 0)["reason"],
        "not_active"
    );
    assert!(project.runs().is_empty());
}

#[test]
fn a_failure_is_blocked_until_it_is_retried_and_a_newer_occurrence_comes_first() {
    let project = Project::daily();
    let failed = project.agent("02T08:00", "loop_a", "exit 7", 1);
    assert_eq!((&failed["status"], &failed["exit_status"]), (&json!("blocked"), &json!(7)));
    assert_eq!(project.agent("02T09:00", "loop_a", "true", 0)["reason"], "not_due");
    assert_eq!(
        project.agent("03T08:00", "loop_a --retry", "true", 0)["occurrence_key"],
        "2026-06-03T07:30"
    );
    assert_eq!(project.agent("03T09:00", "loop_a --retry", "true", 0)["reason"], "not_due");

    let earlier = "loop_a --key 2026-06-02T07:30";
    assert_eq!(project.agent("03T10:00", earlier, "true", 1)["code"], "occurrence_exists");
    let retry = format!("{earlier} --retry --max-late 1m");
    assert_eq!(project.agent("03T10:00", &retry, "true", 0)["status"], "done");
    assert_eq!(project.agent("03T11:00", &retry, "true", 1)["code"], "occurrence_exists");
    assert_eq!(
        project.agent("03T11:00", "loop_a --key 2026-06-02T07:31", "true", 1)["code"],
        "no_occurrence"
    );
    assert_eq!(project.runs().len(), 2);
}

#[test]
fn a_command_that_cannot_start_is_a_blocked_run() {
    let project = Project::daily();
    let report =
        answer("run", project.run("run loop_a --json --now 2026-06-03 -- ./missing.sh"), 1);
    assert_eq!((&report["reason"], &report["exit_status"]), (&json!("not_started"), &Value::Null));
    assert_eq!(project.runs()[0]["status"], "blocked");
}

#[test]
fn max_late_cancels_only_an_occurrence_that_is_older() {
    let project = Project::daily();
    assert_eq!(project.agent("02T09:00", "loop_a --max-late 90m", "true", 0)["status"], "done");
    let report = project.agent("03T09:01", "loop_a --max-late 90m", "touch ran", 0);
    assert_eq!((&report["ran"], &report["reason"]), (&json!(false), &json!("too_late")));
    let task = &project.runs()[1];
    assert_eq!((&task["status"], &task["skip_reason"]), (&json!("cancelled"), &json!("too_late")));
    assert!(!project.path("ran").exists());
    for duration in ["6", "1w", "1.5h", "h", "99999999999999999999d"] {
        assert_eq!(
            project.agent("04T09:00", &format!("loop_a --max-late {duration}"), "true", 2)["code"],
            "usage"
        );
    }
}

#[test]
fn a_pending_run_is_due_once_its_time_has_come() {
    let project = Project::daily();
    project.json("mark loop_a 2026-06-02T07:30 pending --now 2026-06-01T13:00Z", 0);
    assert_eq!(project.agent("01T14:00", "loop_a", "true", 0)["reason"], "not_due");
    for key in ["2026-06-02T07:30", "2026-06-03T07:30"] {
        assert_eq!(project.agent("03T08:00", "loop_a", "true", 0)["occurrence_key"], key);
    }
    assert_eq!(project.runs().len(), 2);
}

#[test]
fn a_recurring_loop_needs_a_state_record_and_the_error_gives_the_command() {
    let project = Project::daily();
    fs::remove_file(project.path(STATE)).unwrap();
    let refusal = project.agent("02T08:00", "loop_a", "true", 1);
    assert_eq!(refusal["code"], "missing_state");
    assert!(project.runs().is_empty());
    project.shell(refusal["message"].as_str().unwrap().rsplit('`').nth(1).unwrap());
    assert_eq!(project.agent("02T08:00", "loop_a", "true", 0)["status"], "done");
}

#[test]
fn similar_keys_and_loops_get_different_portable_names() {
    let project = Project::empty();
    let long = "k".repeat(63);
    let keys = ["a.b", "a:b", "a-b", "A_B", "..", "CON", &format!("{long}1"), &format!("{long}2")];
    for id in ["x", "y"].map(|end| format!("loop_{}{end}", "n".repeat(47))) {
        project.json(&format!("new {id} --title T --tz UTC --manual --save --now 2026-06-01"), 0);
        assert_eq!(project.agent("02T08:00", &id, "true", 0)["reason"], "not_due");
        for key in keys {
            assert_eq!(
                project.agent("02T08:00", &format!("{id} --key {key}"), "true", 0)["status"],
                "done"
            );
        }
    }
    let names = project.shell("find .loops -path '*/runs/*' -exec basename {} .json ';' | sort -u");
    assert_eq!(names.lines().count(), 2 * keys.len());
    // A task's id has only lower-case letters, digits and underscores.
    assert!(names.lines().all(|name| name.parse::<loop_schema::TaskId>().is_ok()), "{names}");
}

/// Clones with different versions of `loops` must agree. The hash is SipHash-1-3 with a zero key,
/// which is also what Python's `hash(b"loop_a 2026-06-02T07:30")` gives under `PYTHONHASHSEED=0`.
#[test]
fn the_name_of_a_run_never_changes() {
    let project = Project::daily();
    project.agent("02T08:00", "loop_a", "true", 0);
    assert!(project.path(RUNS).join("task_a_2026_06_02t07_30_41a60eeac26193c2.json").exists());
}

#[test]
fn a_wake_follows_the_newest_done_run_unless_a_graph_names_another_trigger() {
    let project = Project::daily();
    project
        .json("new loop_b --title B --tz UTC --wake-from loop_a --save --now 2026-06-01T12:00Z", 0);
    project.agent("02T08:00", "loop_a", "true", 0);
    project.agent("03T08:00", "loop_a", "false", 1);
    assert_eq!(project.json("wake loop_a --on on_pass", 0)["wake"][0]["loop_id"], "loop_b");
    assert_eq!(project.json("wake loop_a --on on_conflict", 0)["wake"], json!([]));
    project.agent("03T09:00", "loop_b", r#"echo "$LOOP_KEY $LOOP_AT" > seen"#, 0);
    assert_eq!(project.read("seen"), "2026-06-02T07:30 2026-06-02T08:00:00.000Z\n");
    assert_eq!(project.agent("03T10:00", "loop_b", "true", 0)["reason"], "not_due");

    project.agent("04T08:00", "loop_a", "true", 0);
    for (trigger, ran) in [("on_conflict", false), ("on_pass", true)] {
        let graph = json!({"schema": "knowtation.orchestrator_graph/v0", "graph_id": "graph_g",
            "scope": "personal", "workspace_id": "ws", "title": "G", "nodes": ["loop_a", "loop_b"],
            "edges": [{"from": "loop_a", "to": "loop_b", "trigger": trigger}],
            "composition_tier": "personal_safe", "created": "2026-06-01", "updated": "2026-06-01"});
        project.write(".loops/graph.json", graph.to_string());
        assert_eq!(project.agent("04T09:00", "loop_b", "true", 0)["ran"], ran);
    }
}

#[test]
fn a_title_stays_text() {
    let project = Project::empty();
    let title = "$(touch pwned) | <b>*x*</b> [a](b)\n::error::\u{1b}[2J";
    let mut new =
        project.command("new loop_a --tz UTC --cron 30~7~*~*~* --save --now 2026-06-01 --title");
    assert_eq!(run(new.arg(title), b"").status, 0);
    project.agent("02T08:00", "loop_a", r#"{ env; echo "$0" "$@"; } > seen"#, 0);
    assert!(!project.read("seen").contains("pwned") && !project.path("pwned").exists());
    let text = project.run("status --now 2026-06-02T08:00Z").stdout;
    assert!(text.contains(r"[a](b)\n::error::\u{1b}[2J"), "{text}");
    let markdown = project.run("status --now 2026-06-02T08:00Z --format markdown").stdout;
    assert!(
        markdown.contains(r"\| \<b\>\*x\*\</b\> \[a\](b) ::error::\\u{1b}\[2J |"),
        "{markdown}"
    );
}

#[test]
fn a_run_lists_the_ten_attempts_before_its_last() {
    let project = Project::daily();
    for _ in 0..12 {
        project.agent(
            "02T08:00",
            "loop_a --retry --key 2026-06-02T07:30",
            r#"echo '"' >> "$LOOP_STATE""#,
            1,
        );
    }
    let run = &project.runs()[0]["run"];
    let earlier: Vec<_> =
        run["earlier"].as_array().unwrap().iter().map(|it| &it["attempt"]).collect();
    assert_eq!(
        (&run["attempt"], json!(earlier)),
        (&json!(12), json!([2, 3, 4, 5, 6, 7, 8, 9, 10, 11]))
    );
    assert_eq!(
        (&run["earlier"][0]["reason"], &run["findings"]),
        (&json!("state_rejected"), &json!(["parse_error"]))
    );
}

#[test]
fn an_extra_run_uses_up_no_occurrence_and_hides_no_missed_one() {
    let project = Project::daily();
    assert_eq!(project.agent("03T07:30", "loop_a --extra", "true", 0)["status"], "done");
    assert_eq!(project.at("03T07:40", "due", 0)["due"][0]["missed"], 2);
    assert_eq!(project.health("03T07:40Z"), "late!");
    assert_eq!(
        project.agent("03T07:40", "loop_a", "true", 0)["occurrence_key"],
        "2026-06-03T07:30"
    );
    assert_eq!(project.at("03T08:00", "check", 0)["ok"], true);
}
