//! `status`.

use super::*;

#[test]
fn the_answer_has_the_documented_fields() {
    let project = Project::daily();
    let script =
        r#"loops state escalate "$LOOP_STATE" 'Key expired' --reason 'No access' --owner Änne"#;
    project.agent("02T08:00", "loop_a", script, 0);
    assert_eq!(
        project.json("status --now 2026-06-05 --owner äNNE", 1),
        json!({"now": "2026-06-05T00:00:00.000Z", "ok": false, "loops": [{
            "loop_id": "loop_a", "title": "Triage", "health": "late", "needs_attention": true,
            "last_run": {"occurrence_key": "2026-06-02T07:30", "status": "done", "at": "2026-06-02T07:30:00.000Z",
                "reason": null, "attempt": 1},
            "problem": "the occurrence of Thu 2026-06-04 07:30 has not run; check that something calls `loops run`",
            "next_at": "2026-06-05T07:30:00.000Z", "missed": 2,
            "escalations": [{"item": "Key expired", "owner": "Änne"}]}]})
    );
    assert_eq!(project.health("02T09:00Z"), "ok!");
    assert_eq!(project.json("status --now 2026-06-05 --owner Bo", 0)["loops"], json!([]));
}

#[test]
fn health_is_the_first_that_applies() {
    let project = Project::daily();
    assert_eq!(project.health("02T08:30Z"), "new");
    assert_eq!(project.health("02T08:31Z"), "late!");
    assert_eq!(project.health("02T08:31Z --grace 2h"), "new");

    project.json("mark loop_a 2026-06-02T07:30 in_progress --now 2026-06-02T09:00Z", 0);
    project.json("mark loop_a 2026-06-20T07:30 done", 0);
    assert_eq!(project.health("02T15:00Z"), "running");
    assert_eq!(project.health("02T15:01Z"), "stuck!");
    assert_eq!(project.health("03T08:00Z --stuck-after 2d"), "running");
    assert_eq!(project.health("04T00:00Z --stuck-after 2d"), "late!");

    project.agent("02T16:00", "loop_a --retry", "false", 1);
    assert_eq!(project.health("03T08:00Z"), "failing!");
    assert_eq!(project.health("03T09:00Z"), "late!");
    project.agent("03T20:00", "loop_a --max-late 6h", "true", 0);
    assert_eq!(project.health("03T20:00Z"), "late!");
    project.json("mark loop_a 2026-06-03T07:30 cancelled --reason Seen", 0);
    assert_eq!(project.health("03T20:00Z"), "ok");
    project.json("mark loop_a 2026-06-03T07:30 pending", 0);
    assert_eq!(project.health("03T20:00Z"), "late!");

    project.json(&format!("state stop {STATE} Finished --evidence OPS-12 --now 2026-06-04"), 0);
    assert_eq!(project.health("09"), "stopped");
    project.json("pause loop_a", 0);
    assert_eq!(project.health("09"), "paused");
    project.json(&format!("{DAILY} --replace --status cancelled"), 0);
    assert_eq!(project.health("09"), "cancelled");
    assert_eq!(project.json("resume loop_a", 1)["code"], "loop_not_active");
    let file = ".loops/loop_a/loop.json";
    project.write(file, project.read(file).replace("30 7", "61 7"));
    assert_eq!(project.health("09"), "invalid!");
}

#[test]
fn a_loop_ends_and_a_wake_can_be_late() {
    let project = Project::empty();
    project.json(&format!("{DAILY} --until 2026-06-02"), 0);
    project
        .json("new loop_b --title B --tz UTC --wake-from loop_a --save --now 2026-06-01T12:00Z", 0);
    assert_eq!(project.health("09"), "late! new");
    project.agent("09T08:00", "loop_a", "true", 0);
    assert_eq!(project.health("09T09:00Z"), "ended new");
    assert_eq!(project.health("09T09:01Z"), "ended late!");
    let table = project.run("status --now 2026-06-10").stdout;
    assert!(table.lines().nth(1).unwrap().starts_with("loop_b"), "{table}");
    fs::remove_file(project.path(STATE)).unwrap();
    assert_eq!(project.health("09T09:00Z"), "invalid! new");
}

#[test]
fn a_frequent_loop_is_late_even_if_the_counted_misses_are_within_the_grace() {
    let project = Project::empty();
    project.json(&DAILY.replace("30~7", "*~*"), 0);
    assert_eq!(project.health("01T17:00Z --grace 6h"), "new");
    assert_eq!(project.health("01T19:00Z --grace 6h"), "late!");
}

#[test]
fn restricted_text_is_withheld() {
    let project = Project::empty();
    project.json(&DAILY.replace("Triage", "Nightjar"), 0);
    project.json(
        &format!(
            "state escalate {STATE} Nightjar~slips --reason Late --owner Ana --now 2026-06-02"
        ),
        0,
    );
    project
        .write("policy.yaml", "sources: [{id: plans, sensitivity: internal, terms: [Nightjar]}]");
    for format in ["--json", "--format=text", "--format=markdown"] {
        let ran = project.run(&format!("status --policy policy.yaml {format}"));
        assert!(ran.status == 1 && ran.stdout.contains("withheld"), "{}", ran.stdout);
        assert!(!(ran.stdout + &ran.stderr).contains("Nightjar"));
    }
}

#[test]
fn state_list_calls_only_a_healthy_loop_running() {
    let project = Project::daily();
    let state = |now: &str| {
        project.json(&format!("state list .loops --now 2026-06-{now}Z"), 0)["loops"][0]["state"]
            .clone()
    };
    assert_eq!(state("01T13:00"), "never ran");
    project.agent("02T08:00", "loop_a", "true", 0);
    assert_eq!(
        [state("02T09:00"), state("03T09:00"), state("04T09:00")],
        ["running", "late", "stale"]
    );
    project.json("pause loop_a --now 2026-06-05", 0);
    assert_eq!(state("09T09:00"), "paused");
    project.json("resume loop_a --now 2026-06-10", 0);
    assert_eq!(state("10T01:00"), "running");
    assert_eq!(codes(&project.json("check --now 2026-06-10T01:00Z", 0)), "empty_risk_list");
    project.agent("10T08:00", "loop_a", "false", 1);
    assert_eq!(state("10T09:00"), "failing");
}

#[test]
fn a_new_time_of_day_neither_hides_todays_run_nor_is_taken_by_it() {
    let project = Project::daily();
    project.agent("02T08:00", "loop_a", "false", 1);
    project.json(
        "new loop_a --title T --tz UTC --cron 0~18~*~*~* --save --replace --now 2026-06-02T13:00Z",
        0,
    );
    assert_eq!(project.health("02T14:00Z"), "failing!");
    assert_eq!(
        project.agent("02T18:05", "loop_a", "true", 0)["occurrence_key"],
        "2026-06-02T18:00"
    );
}

#[test]
fn an_escalation_is_shown_even_if_its_loop_has_no_record() {
    let project = Project::daily();
    project.json(&format!("state escalate {STATE} Disk --reason Full --owner Release~team"), 0);
    fs::remove_file(project.path(".loops/loop_a/loop.json")).unwrap();
    let report = project.json("status", 1);
    assert_eq!(
        [&report["loops"][0]["health"], &report["loops"][0]["escalations"][0]["item"]],
        ["invalid", "Disk"]
    );
}

#[test]
fn work_in_progress_that_ten_runs_do_not_touch_has_stalled() {
    let project = Project::daily();
    project.agent("02T08:00", "loop_a", r#"loops state start "$LOOP_STATE" Bump --next Open"#, 0);
    for day in 3..=12 {
        assert_eq!(project.health(&format!("{day:02}T07:00Z")), "ok");
        project.agent(&format!("{day:02}T08:00"), "loop_a", "true", 0);
    }
    assert_eq!(project.health("12T09:00Z"), "stalled!");
    project.at("12T09:00", &format!("state learn {STATE} Seen --keep-last-run"), 0);
    assert_eq!(project.health("12T09:00Z"), "ok");
}

#[test]
fn a_loop_that_was_updated_in_the_future_is_invalid_until_that_is_corrected() {
    let project = Project::daily();
    project.json("pause loop_a --now 2099-01-01", 0);
    project.json("resume loop_a --now 2099-01-01", 0);
    assert_eq!(project.health("02T07:00Z"), "invalid!");
    project.agent("02T07:00", "loop_a --extra", "true", 0);
    project.write(LOOP, project.read(LOOP).replace("2099-01-01", "2026-06-02"));
    assert_eq!(project.health("02T07:00Z"), "ok");
}

#[test]
fn the_page_has_the_loops_that_need_a_person_first_and_no_markup_of_theirs() {
    let project = Project::daily();
    project.at(
        "01T12:00",
        "new loop_b --save --tz UTC --cron 0~7~*~*~* --title <script>##[x]</script>",
        0,
    );
    project.agent("02T08:00", "loop_a", "echo printed-by-the-agent", 0);
    project.agent(
        "02T08:00",
        "loop_b",
        r#"loops state escalate "$LOOP_STATE" '<img src=x>' --reason Why --owner Ana; false"#,
        1,
    );
    let page = project.run("status --format html --now 2026-06-02T09:00Z");
    assert!(page.status == 1 && page.stdout.find("loop_b") < page.stdout.find("loop_a"));
    assert!(page.stdout.contains("&lt;script&gt;") && page.stdout.contains("&lt;img src=x&gt;"));
    assert!(
        ["<script", "<img", "printed-by", "##", "\\"]
            .iter()
            .all(|text| !page.stdout.contains(text))
    );
}

#[test]
fn an_extra_run_hides_no_blocked_or_stuck_occurrence() {
    let project = Project::daily();
    project.agent("02T08:00", "loop_a", "false", 1);
    project.agent("02T09:00", "loop_a --extra", "true", 0);
    assert_eq!(project.health("02T10:00Z"), "failing!");
    let retried = project.agent("02T10:00", "loop_a --retry", "true", 0);
    assert_eq!(retried["occurrence_key"], "2026-06-02T07:30");
    assert_eq!(project.health("02T10:00Z"), "ok");

    project.at("03T08:00", "mark loop_a 2026-06-03T07:30 in_progress", 0);
    project.agent("03T09:00", "loop_a --extra", "true", 0);
    assert_eq!(project.health("03T20:00Z"), "stuck!");
}

#[test]
fn an_older_run_that_fails_last_is_shown_until_the_next_run() {
    let project = Project::daily();
    project.agent("03T08:00", "loop_a", "true", 0);
    project.at("03T09:00", "mark loop_a 2026-06-02T07:30 pending", 0);
    project.agent("03T09:00", "loop_a", "false", 1);
    project.agent("03T09:30", "loop_a --extra", "true", 0);
    assert_eq!(project.health("03T10:00Z"), "failing!");
    project.agent("04T08:00", "loop_a", "true", 0);
    assert_eq!(project.health("04T10:00Z"), "ok");
}

#[test]
fn an_extra_run_of_a_source_hides_no_wake() {
    let project = Project::daily();
    project.at("01T12:00", "new loop_b --save --tz UTC --wake-from loop_a", 0);
    project.agent("02T08:00", "loop_a", "false", 1);
    project.agent("02T08:10", "loop_a --extra", "true", 0);
    assert_eq!(project.agent("02T08:20", "loop_b", "true", 0)["status"], "done");
    project.agent("02T08:30", "loop_a --retry", "true", 0);
    assert_eq!(
        project.agent("02T08:40", "loop_b", "true", 0)["occurrence_key"],
        "2026-06-02T07:30"
    );
    assert_eq!(project.agent("02T08:50", "loop_b", "false", 0)["reason"], "not_due");
}
