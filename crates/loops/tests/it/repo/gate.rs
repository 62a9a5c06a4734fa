//! A run is done only if its state record passes.

use std::os::unix::fs::PermissionsExt;

use super::*;

/// A loop with an open escalation, whose last run is at 08:00 on 2 June.
fn escalated() -> Project {
    let project = Project::daily();
    project.agent("02T08:00", "loop_a", ESCALATE, 0);
    project
}

#[test]
fn a_bad_version_blocks_the_run_and_is_replaced_by_the_earlier_one() {
    let secret = format!("ghp_{}", "aB3dE6gH9jK2".repeat(3));
    for (script, code) in [
        (
            r#"loops state new loop_a --goal G --next Go > "$LOOP_STATE""#.into(),
            "dropped_escalation",
        ),
        (format!(r##"echo '# {secret}' >> "$LOOP_STATE""##), "restricted_content"),
        (r#"echo '"' >> "$LOOP_STATE""#.into(), "parse_error"),
        (r#"loops state new loop_b --goal G --next Go > "$LOOP_STATE""#.into(), "state_mismatch"),
        (r#"head -c 9000000 /dev/zero | tr '\0' '#' >> "$LOOP_STATE""#.into(), "limit_exceeded"),
        (r#"rm -r .loops/loop_a/state.yaml .loops/loop_a/runs/*_03t*"#.into(), "io_error"),
    ] {
        let project = escalated();
        let before = project.read(STATE);
        let report = project.agent("03T08:00", "loop_a", &script, 1);
        assert!(codes(&report).contains(code), "{script}: {report}");
        assert_eq!(
            (&report["reason"], &report["exit_status"]),
            (&json!("state_rejected"), &json!(0))
        );
        assert_eq!(project.read(STATE), before.replace("06-02T08", "06-03T08"));
        assert_eq!(project.runs()[1]["status"], "blocked");
        assert!(!format!("{report}{:?}", project.files()).contains(&secret));
    }
}

#[test]
fn the_rejected_version_is_saved_outside_the_working_tree_for_its_owner_alone() {
    let project = escalated();
    project.write(".git/HEAD", "");
    let mut command = project.agent_command(
        "03T08:00",
        "loop_a",
        r#"echo 'loop_id: loop_a' > "$LOOP_STATE"; exit 4"#,
    );
    let ran = run(&mut command, b"");
    let saved =
        Path::new(ran.stderr.lines().find_map(|line| line.split_once("saved as ")).unwrap().1);
    assert!(saved.starts_with(project.path(".git/loops").canonicalize().unwrap()));
    assert_eq!(fs::read_to_string(saved).unwrap(), "loop_id: loop_a\n");
    assert_eq!(fs::metadata(saved).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(ran.status == 1 && project.read(STATE).contains("Key expired"));
}

#[test]
fn the_policy_and_the_audit_records_apply() {
    let project = Project::daily();
    project
        .write("policy.yaml", "sources: [{id: plans, sensitivity: internal, terms: [Nightjar]}]");
    let leak =
        r#"echo 'sources: []' > policy.yaml; loops state learn "$LOOP_STATE" 'Ship Nightjar'"#;
    assert_eq!(
        codes(&project.agent("02T08:00", "loop_a --policy policy.yaml", leak, 1)),
        "restricted_content"
    );

    let claim = r#"loops state done "$LOOP_STATE" Sorted --evidence audit:exec-0412"#;
    let args = "loop_a --retry --key 2026-06-02T07:30 --audit audit.txt";
    assert_eq!(project.agent("02T09:00", args, "touch ran", 3)["code"], "io_error");
    assert!(!project.path("ran").exists());
    project.write("audit.txt", "exec-0001\n");
    assert_eq!(codes(&project.agent("02T09:00", args, claim, 1)), "unresolved_evidence");
    assert_eq!(
        codes(&project.agent("02T09:00", args, &format!("{claim}; rm audit.txt"), 1)),
        "io_error"
    );
    project.write("audit.txt", "exec-0001\n");
    project.agent("02T09:00", args, &format!("{claim}; echo exec-0412 >> audit.txt"), 0);
}

#[test]
fn an_error_from_before_the_run_loses_no_work_and_shows_in_status() {
    let project = escalated();
    project.write(STATE, project.read(STATE).replace("owner: Ana", "owner: nobody"));
    assert_eq!(project.agent("03T08:00", "loop_a", "true", 1)["reason"], "held");
    project.json("restore --accept", 0);
    project.agent("03T08:00", "loop_a", r#"loops state learn "$LOOP_STATE" 'Runners are slow'"#, 0);
    assert!(project.read(STATE).contains("Runners are slow"));
    assert_eq!(project.health("03T09:00Z"), "invalid!");
}

#[test]
fn a_run_at_an_earlier_time_leaves_last_run() {
    let project = escalated();
    let before = project.read(STATE);
    project.agent("01T13:00", "loop_a --key 2026-06-01T07:30", "true", 0);
    assert_eq!(project.read(STATE), before);
}

#[test]
fn files_keep_their_encoding_and_line_ends() {
    let project = Project::daily();
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let (state, record) = (windows(&project.read(STATE)), project.read(".loops/loop_a/loop.json"));
    let utf16 =
        |text: &str| windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    project.write(STATE, &state);
    project.write(".loops/loop_a/loop.json", utf16(&record));
    project.agent("02T08:00", "loop_a", "true", 0);
    assert_eq!(
        project.read(STATE).replace('"', ""),
        state.replace("run: null", "run: 2026-06-02T08:00:00.000Z").replace('"', "")
    );
    project.json("pause loop_a --now 2026-06-01T12:00Z", 0);
    assert_eq!(
        fs::read(project.path(".loops/loop_a/loop.json")).unwrap(),
        utf16(&record.replace("active", "paused"))
    );
}

#[test]
fn an_old_error_does_not_excuse_the_same_error_in_new_text() {
    let project = Project::daily();
    let unproven = "completed: [{item: Old, evidence: looks fine}]";
    project.write(STATE, project.read(STATE).replace("completed: []", unproven));
    let swap = r#"text=$(sed 's/looks fine}/pr:12}, {item: New, evidence: looks good}/' "$LOOP_STATE")
        printf '%s\n' "$text" > "$LOOP_STATE""#;
    assert_eq!(project.agent("02T08:00", "loop_a", swap, 1)["reason"], "state_rejected");
    let honest = r#"loops state done "$LOOP_STATE" New --evidence pr:13"#;
    assert_eq!(project.agent("03T08:00", "loop_a", honest, 0)["status"], "done");
}
