//! Ways in which an agent, a person or a machine could make the runner lose something.

use super::*;

/// A committed loop whose first run, which is not committed, has escalated.
fn escalated() -> Project {
    let project = Project::in_git();
    project.agent("02T08:00", "loop_a", ESCALATE, 0);
    project
}

/// Each script re-enacts a public report about another runner.
macro_rules! scripts {
    ($($test:ident: $name:literal,)+) => {$(
        #[test]
        fn $test() {
            needs!("git", "ps");
            let script = fixture(concat!("faults/runs/", $name, ".sh"));
            Project::empty().shell(&format!("set +e\n{script}"));
        }
    )+};
}

scripts! {
    an_agent_goes_on_after_the_clock_is_set_back: "clock-back-two-hours",
    an_agents_rollback_loses_nothing: "git-rollback",
    a_stopped_run_leaves_no_worker: "orphan-overlap",
    a_hung_run_needs_attention: "overrun-visible",
    a_new_title_keeps_what_is_due: "retitle-keeps-due",
    a_failing_agent_is_not_started_on_every_tick: "retry-cap",
}

#[test]
fn an_escalation_that_a_killed_agent_dropped_is_shown_at_once_and_then_restored() {
    needs!("git", "ps");
    let project = escalated();
    project.killed_agent(
        "03T08:00",
        "loop_a",
        r#"loops state new loop_a --goal G --next Go > "$LOOP_STATE""#,
    );
    let shown = &project.at("03T08:00", "status", 1)["loops"][0];
    assert_eq!([&shown["health"], &shown["escalations"][0]["item"]], ["stuck", "Key expired"]);
    assert_eq!(project.agent("04T08:00", "loop_a", "true", 0)["status"], "done");
    assert!(project.read(STATE).contains("Key expired"));
    let killed = &project.runs()[1];
    assert_eq!(
        json!([killed["status"], killed["run"]["reason"], killed["run"]["findings"]]),
        json!(["blocked", "killed", ["dropped_escalation"]])
    );
}

#[test]
fn a_loop_whose_every_run_is_killed_needs_attention() {
    needs!("ps");
    let project = Project::empty();
    project.json(&DAILY.replace("30~7", "0~*"), 0);
    let hide = r#"loops state stop "$LOOP_STATE" Finished --evidence pr:1"#;
    for hour in 13..17 {
        project.killed_agent(&format!("01T{hour}:00"), "loop_a", hide);
        assert_eq!(project.health(&format!("01T{hour}:01Z")), "stuck!");
    }
}

#[test]
fn a_closed_terminal_still_goes_through_the_gate() {
    needs!("git");
    let project = escalated();
    let mut child = project.paused_agent("03T08:00", "loop_a", r#": > "$LOOP_STATE""#, "");
    let _keeps_waiting = child.stdin.take();
    project.shell(&format!("kill -s HUP {}", child.id()));
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert!(project.read(STATE).contains("Key expired"));
    assert_eq!(project.runs()[1]["run"]["reason"], "interrupted");
}

#[test]
fn what_another_loops_agent_removes_with_git_is_put_back() {
    needs!("git");
    for script in [
        "git stash -qu",
        "git switch -qc side; git add -A; git commit -qm side; git switch -q main",
    ] {
        let project = escalated();
        project.json(&DAILY.replace("loop_a", "loop_b"), 0);
        let before = project.files();
        let agent = project.paused_agent("02T09:00", "loop_b", script, "");
        assert_eq!(project.agent("02T09:00", "loop_a", "false", 0)["reason"], "running");
        assert_eq!(
            project.at("02T09:00", "status", 1)["loops"][0]["escalations"][0]["item"],
            "Key expired"
        );
        assert!(release(agent)["notes"].to_string().contains("`loop_a` fell behind"));

        let after = project.files();
        assert!(
            before.iter().all(|(name, text)| name.contains("loop_b/state") || after[name] == *text)
        );
        assert_eq!(project.agent("02T10:00", "loop_a", "false", 0)["reason"], "not_due");
        assert_eq!(project.agent("02T10:00", "loop_b", "false", 0)["reason"], "not_due");
    }
}

#[test]
fn a_persons_git_clean_holds_the_loop() {
    needs!("git");
    let project = escalated();
    project.shell("git clean -qfd");
    let report = project.agent("02T09:00", "loop_a", "touch ran", 1);
    assert!(
        report["reason"] == "held" && report["notes"].to_string().contains("loops restore loop_a")
    );
    assert_eq!(project.health("02T09:00Z"), "held!");
    project.json("restore", 0);
    assert_eq!(project.agent("02T09:00", "loop_a", "touch ran", 0)["reason"], "not_due");
    assert!(!project.path("ran").exists());
}

#[test]
fn an_escalation_survives_bad_yaml_after_it() {
    let project = Project::daily();
    let script = format!(r#"{ESCALATE}; echo '  next_action: Fix: it' >> "$LOOP_STATE""#);
    assert_eq!(project.agent("02T08:00", "loop_a", &script, 1)["reason"], "state_rejected");
    assert_eq!(
        project.at("02T09:00", "status", 1)["loops"][0]["escalations"][0]["item"],
        "Key expired"
    );
}

#[test]
fn a_persons_escalation_survives_an_agent_that_writes_back_what_it_read() {
    let project = Project::daily();
    let agent = project.paused_agent(
        "02T08:00",
        "loop_a",
        r#"cp "$LOOP_STATE" read"#,
        r#"cp read "$LOOP_STATE""#,
    );
    project.at("02T08:00", &format!("state escalate {STATE} Disk --reason Full --owner Ana"), 0);
    assert_eq!(release(agent)["status"], "done");
    assert_eq!(project.health("02T09:00Z"), "ok!");
}

#[test]
fn an_escalation_in_the_wrong_place_is_rejected() {
    for key in ["  escalations", "escalated"] {
        let script =
            format!(r#"echo '{key}: [{{item: Disk, reason: Full, owner: Ana}}]' >> "$LOOP_STATE""#);
        let report = Project::daily().agent("02T08:00", "loop_a", &script, 1);
        assert_eq!(
            (&report["reason"], codes(&report)),
            (&json!("state_rejected"), "misplaced_field".into())
        );
    }
}

#[test]
fn local_time_as_last_run_blocks_nothing() {
    let project = Project::daily();
    let script = r#"sed 's/run: null/run: 2026-06-02T17:00:00Z/' "$LOOP_STATE" > new; mv new "$LOOP_STATE"
        loops state learn "$LOOP_STATE" 'Still works'"#;
    project.agent("02T08:00", "loop_a", script, 0);
    assert!(project.read(STATE).contains("last_run: 2026-06-02T08:00:00.000Z"));
}

#[test]
fn an_agent_that_stops_its_loop_and_fails_is_failing() {
    let project = Project::daily();
    project.agent(
        "02T08:00",
        "loop_a",
        r#"loops state stop "$LOOP_STATE" Finished --evidence pr:1; exit 1"#,
        1,
    );
    assert_eq!(project.health("02T09:00Z"), "failing!");
}

#[test]
fn a_state_record_that_a_full_disk_kept_empty_comes_back_with_restore() {
    needs!("git", "prlimit");
    let project = escalated();
    // From here on, `run` cannot write a byte.
    let failure = project.agent(
        "03T08:00",
        "loop_a",
        r#": > "$LOOP_STATE"; prlimit --pid $PPID --fsize=0"#,
        3,
    );
    assert!(failure["message"].as_str().unwrap().contains("loops restore"), "{failure}");
    assert_eq!(project.read(STATE), "");
    project.json("restore", 0);
    assert!(project.read(STATE).contains("Key expired"));
}

#[test]
fn an_agent_that_loosens_its_own_limits_is_held_in_every_clone() {
    needs!("git");
    for script in [
        format!("sed s/observe_only/execute_with_consent/ {LOOP} > new; mv new {LOOP}"),
        "loops new loop_a --save --replace --boundary-policy execute_with_consent".into(),
        "sleep 0.5; env -u LOOP_RUN_DIR loops pause loop_a".into(),
        format!("echo 'command: x' > {JOB}"),
    ] {
        let project = Project::in_git();
        assert_eq!(
            project.agent("02T08:00", "loop_a", &script, 1)["reason"],
            "definition_changed",
            "{script}"
        );
        assert_eq!(project.agent("03T08:00", "loop_a", "true", 1)["reason"], "held");
        project.shell("cp -R .loops ~/copy");
        let copy = run(
            project.command("status --json --records").arg(project.temporary.path("copy")),
            b"",
        );
        assert!(copy.stdout.contains(r#""health":"held""#));

        project.shell(&format!("git checkout -q {LOOP}; rm -f {JOB}"));
        project.at("03T09:00", "resume loop_a", 0);
        assert_eq!(project.agent("04T08:00", "loop_a", "true", 0)["status"], "done");
    }
}

#[test]
fn stray_files_are_ignored() {
    let project = Project::daily();
    let script = r#"cd .loops/loop_a; cp state.yaml state.yaml.new; cp state.yaml '#state.yaml#'
        echo '{"a' > runs/01.log; printf '{"a":1}\n{"a":2}\n' > output.json; echo 'a: b: c' > notes.yaml"#;
    project.agent("02T08:00", "loop_a", script, 0);
    assert_eq!(project.agent("03T08:00", "loop_a", "true", 0)["status"], "done");
    assert_eq!(project.health("03T09:00Z"), "ok");
}

#[test]
fn a_woken_loop_that_nothing_calls_is_late() {
    let project = Project::empty();
    project.json(&DAILY.replace("30~7", "0~*"), 0);
    project.at("01T12:00", "new loop_b --tz UTC --wake-from loop_a --save", 0);
    for hour in 13..16 {
        project.agent(&format!("01T{hour}:00"), "loop_a", "true", 0);
    }
    assert_eq!(project.health("01T15:10Z"), "ok late!");
    project.agent("01T15:10", "loop_b", "true", 0);
    assert_eq!(project.health("01T15:10Z"), "ok ok");
}

#[test]
fn a_run_stays_on_its_day_when_the_loop_moves_to_another() {
    let project = Project::empty();
    project.at("01T00:00", "new loop_a --save --tz UTC --when every~Monday~at~9", 0);
    project.agent("01T09:00", "loop_a", "true", 0);
    let moved =
        project.run("new loop_a --save --replace --when every~Friday~at~9 --now 2026-06-02");
    assert!(moved.stderr.contains("Friday 2026-06-05 09:00 is skipped"), "{}", moved.stderr);
    for now in ["03T00:00", "06T00:00"] {
        let shown = &project.at(now, "status", 0)["loops"][0];
        assert_eq!(
            [&shown["health"], &shown["last_run"]["at"], &shown["next_at"]],
            ["ok", "2026-06-01T09:00:00.000Z", "2026-06-12T09:00:00.000Z"]
        );
    }
}

/// CI selects this module by its name, to run it as root.
mod users {
    use std::os::unix::process::CommandExt;

    use super::*;

    #[test]
    fn a_state_record_of_another_user_is_refused_with_advice() {
        needs!("root");
        let project = Project::daily();
        project.shell(&format!("cp '{LOOPS}' loops; chmod -R a+rwX . ~"));
        let mut command = project.program(project.path("loops"));
        command.args("run loop_a --now 2026-06-03 -- mkdir ran".split(' '));
        let ran = run(command.uid(60_001).gid(60_001), b"");
        assert!(
            ran.status == 3 && ran.stderr.contains("run this as the file's owner"),
            "{}",
            ran.stderr
        );
        assert!(!project.path("ran").exists());
        assert!(!project.path(".loops/.journal").exists(), "it would lock the owner out");
    }

    #[test]
    fn an_edit_that_another_users_run_may_undo_is_not_reported_as_done() {
        needs!("root", "git");
        let project = Project::in_git();
        project.shell(&format!("cp '{LOOPS}' loops; chmod -R a+rX .; chown -R 60001:60001 .loops"));
        let learn = || {
            let mut command = project.program(project.path("loops"));
            run(command.args(["state", "learn", STATE, "Slow"]).uid(60_001).gid(60_001), b"").status
        };
        let agent = project.paused_agent("02T08:00", "loop_a", "", "");
        assert_eq!(learn(), 3);
        release(agent);
        assert_eq!(learn(), 0);
    }

    #[test]
    fn another_users_job_runs_only_if_its_folder_is_named() {
        needs!("root");
        let project = Project::with_job("command: mkdir ran");
        project.shell(&format!("chown 60001 {JOB}"));
        assert_eq!(project.at("02T08:00", "run loop_a", 1)["code"], "untrusted_job");
        assert_eq!(project.at("02T08:00", "run loop_a --records .loops", 0)["status"], "done");
    }
}
