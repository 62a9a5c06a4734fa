//! Falling behind, `restore`, worktrees, and a journal that is damaged.

use super::*;

const JOURNAL: &str = ".git/loops/loops-*";

#[test]
fn restore_merges_a_folder_that_is_both_behind_and_ahead() {
    needs!("git");
    let project = Project::in_git();
    project.agent(
        "02T08:00",
        "loop_a",
        &format!(r#"{ESCALATE}; loops state learn "$LOOP_STATE" Slow"#),
        0,
    );
    project.shell("git stash -qu");
    project.at("02T09:00", &format!("state escalate {STATE} Disk --reason Full --owner Bo"), 0);
    project.at("02T09:00", "mark loop_a 2026-06-09T07:30 cancelled", 0);
    assert_eq!(
        project.at("02T09:00", "status", 1)["loops"][0]["escalations"].as_array().unwrap().len(),
        2
    );
    assert_eq!(project.at("02T09:00", "resume loop_a", 1)["detail"], "behind");

    assert_eq!(project.at("02T09:00", "restore", 0)["files"].as_array().unwrap().len(), 2);
    assert!(["Key expired", "Slow", "Disk"].iter().all(|text| project.read(STATE).contains(text)));
    assert_eq!((project.runs().len(), project.health("02T09:00Z")), (2, "ok!".into()));
}

#[test]
fn a_hold_ends_when_the_files_return_and_no_other_run_ends_it() {
    needs!("git");
    let project = Project::in_git();
    project.agent("02T08:00", "loop_a", "true", 0);
    project.shell("git stash -qu");
    project.json(&DAILY.replace("loop_a", "loop_b"), 0);
    project.agent("02T09:00", "loop_b", "true", 0);
    assert_eq!(project.health("02T09:00Z"), "held! ok");
    project.shell("git stash pop -q");
    assert_eq!(project.health("02T09:00Z"), "ok ok");
}

#[test]
fn after_accept_an_occurrence_that_has_run_does_not_run_again() {
    needs!("git");
    let project = Project::in_git();
    project.agent("02T08:00", "loop_a", ESCALATE, 0);
    project.shell("git stash -qu");
    assert_eq!(project.json("restore --accept", 0)["accepted"], json!(["loop_a"]));
    assert_eq!(project.health("02T12:00Z"), "new");
    assert_eq!(project.agent("02T12:00", "loop_a", "false", 0)["reason"], "not_due");
    assert_eq!(
        project.agent("02T12:00", "loop_a --key 2026-06-02T07:30", "false", 1)["code"],
        "occurrence_exists"
    );
    project.at("02T12:00", "mark loop_a 2026-06-02T07:30 pending", 0);
    assert_eq!(project.agent("02T12:00", "loop_a", "true", 0)["status"], "done");
}

#[test]
fn an_earlier_loop_record_is_behind_and_a_discarded_edit_or_a_deleted_job_is_not() {
    needs!("git");
    let project = Project::in_git();
    project.at("02T07:00", "new loop_a --save --replace --title New", 0);
    project.write(JOB, "command: x");
    project.agent("02T08:00", "loop_a", "true", 0);
    project.shell(&format!("git add -A; git commit -qm run; rm {JOB}"));
    project.at("02T09:00", &format!("state learn {STATE} Unsure"), 0);
    project.at("02T09:00", "pause loop_a", 0);
    project.shell(&format!("git checkout -q {STATE} {LOOP}"));
    assert_eq!(project.agent("03T08:00", "loop_a", "true", 0)["status"], "done");
    assert!(!project.read(STATE).contains("Unsure"));
    project.shell(&format!("git checkout -q HEAD~ {LOOP}"));
    assert_eq!(project.health("03T09:00Z"), "held!");
}

#[test]
fn a_removed_loop_gets_a_note_and_comes_back_only_by_name() {
    needs!("git");
    let project = Project::in_git();
    project.json(&DAILY.replace("loop_a", "loop_b"), 0);
    project.agent("02T08:00", "loop_a", ESCALATE, 0);
    project.shell("rm -r .loops/loop_a");
    let status = project.at("02T08:00", "status", 0);
    assert!(
        status["loops"][0]["loop_id"] == "loop_b" && status["notes"].to_string().contains("loop_a")
    );
    assert_eq!(project.json("restore", 0)["files"], json!([]));

    project.shell("rm -r .loops");
    project.json("restore loop_a", 0);
    assert_eq!(project.health("02T09:00Z"), "ok!");

    project.shell("rm -r .loops/loop_a");
    project.json(DAILY, 0);
    assert_eq!(project.agent("02T09:00", "loop_a", "true", 0)["status"], "done");
}

#[test]
fn restore_never_puts_restricted_content_back() {
    let secret = format!("ghp_{}", "aB3dE6gH9jK2".repeat(3));
    let project = Project::daily();
    project.write(
        STATE,
        project.read(STATE).replace(
            "risks: []",
            &format!("risks: [{{risk: {secret} leaked, mitigation: Revoke}}]"),
        ),
    );
    project.agent("02T08:00", "loop_a", ESCALATE, 0);
    project.shell(&format!("rm {STATE}"));
    project.json("restore", 0);
    assert!(project.read(STATE).contains("Key expired") && !project.read(STATE).contains(&secret));
}

#[test]
fn a_persons_commands_during_a_run_hold_nothing_and_survive_the_agents_git() {
    needs!("git");
    let project = Project::in_git();
    project.json(&DAILY.replace("loop_a", "loop_b"), 0);
    let agent =
        project.paused_agent("02T08:00", "loop_a", "", "git reset -q --hard; git clean -qfd");
    project.at("02T08:01", "pause loop_a", 0);
    project.at("02T08:01", "state next .loops/loop_b/state.yaml Wait --keep-last-run", 0);
    project.at("02T08:01", "new loop_c --save --manual --tz UTC", 0);
    assert_eq!(release(agent)["status"], "done");
    assert_eq!(project.health("02T08:02Z"), "paused new new");
    assert!(project.read(".loops/loop_b/state.yaml").contains("next_action: Wait"));
}

#[test]
fn a_job_that_was_pulled_or_only_fell_behind_holds_nothing() {
    needs!("git");
    let project = Project::with_job("command: first\n");
    project.shell(
        "git init -q -b main; git add -A; git commit -qm start
        git clone -q . ~/remote; git remote add origin ~/remote; git fetch -q; git branch -qu origin/main",
    );
    project.write(JOB, "command: second\n");
    assert_eq!(
        project.agent("02T08:00", "loop_a", &format!("git checkout -q {JOB}"), 0)["status"],
        "done"
    );
    assert_eq!(project.read(JOB), "command: second\n");

    project.shell(&format!("cd ~/remote; echo 'command: third' > {JOB}; git commit -qam third"));
    let pull = format!("git checkout -q {JOB}; git pull -q");
    assert_eq!(project.agent("03T08:00", "loop_a", &pull, 0)["status"], "done");
    assert_eq!(project.read(JOB), "command: third\n");
}

#[test]
fn an_agents_edits_survive_where_it_cannot_write_to_the_journal() {
    needs!("git");
    let project = Project::in_git();
    let blocker = format!("$(echo {JOURNAL})/loop_a/edits.jsonl");
    let script =
        format!(r#"mkdir {blocker}; {ESCALATE}; rmdir {blocker}; echo '"' >> "$LOOP_STATE""#);
    assert_eq!(project.agent("02T08:00", "loop_a", &script, 1)["reason"], "state_rejected");
    assert!(project.read(STATE).contains("Key expired"));
    assert_eq!(project.shell("ls ~"), "", "the scratch directory is removed");
}

#[test]
fn only_the_worktree_that_ran_first_runs_loops_while_it_exists() {
    needs!("git");
    let project = Project::in_git();
    project.shell(
        "git worktree add -q ~/side; cd ~/side; loops run loop_a --now 2026-06-02T08:00Z -- true",
    );
    assert_eq!(project.agent("02T08:00", "loop_a", "true", 1)["code"], "other_worktree");
    assert_eq!(project.json("restore", 1)["code"], "other_worktree");
    assert_eq!(project.health("02T08:00Z"), "new");
    project.shell("git worktree remove --force ~/side");
    assert_eq!(project.agent("02T08:00", "loop_a", "true", 1)["reason"], "held");
}

#[test]
fn a_damaged_journal_stops_the_command_and_costs_no_record() {
    needs!("git");
    let project = Project::in_git();
    project.agent("02T08:00", "loop_a", ESCALATE, 0);
    let before = project.files();
    project.shell(&format!("for file in $(find {JOURNAL} -type f); do echo junk > $file; done"));
    assert_eq!(project.agent("03T08:00", "loop_a", "touch ran", 3)["code"], "damaged_journal");
    assert!(!project.path("ran").exists() && project.files() == before);
    assert_eq!(project.at("02T09:00", "check", 0)["ok"], true);
    project.json("restore --accept", 0);

    // A command that removes the journal still goes through the gate.
    let report =
        project.agent("03T08:00", "loop_a", r#"sleep 0.5; rm -r .git/loops; : > "$LOOP_STATE""#, 1);
    assert!(report["reason"] == "state_rejected" && project.read(STATE).contains("Key expired"));
    project.shell("rm -r .git/loops; touch .git/loops");
    assert_eq!(project.agent("04T08:00", "loop_a", "touch ran", 3)["code"], "io_error");
    assert!(!project.path("ran").exists());
}

#[test]
fn a_journal_from_before_git_init_is_not_committed_and_moves_into_git() {
    needs!("git");
    let project = Project::daily();
    project.agent("02T08:00", "loop_a", "true", 0);
    assert!(!project.shell("git init -q; git add -A; git ls-files").contains("journal"));
    project.shell(&format!("rm -r {RUNS}"));
    assert_eq!(project.health("02T09:00Z"), "held!");
    assert!(!project.path(".loops/.journal").exists());
}

#[test]
fn a_stale_buffer_that_drops_an_edit_holds_the_loop_and_a_discard_with_git_does_not() {
    needs!("git");
    let project = Project::in_git();
    let escalate = |item| {
        project.at("02T09:00", &format!("state escalate {STATE} {item} --reason Why --owner Bo"), 0)
    };
    project.agent("02T08:00", "loop_a", "true", 0);
    let buffer = project.read(STATE);
    escalate("Disk");
    project.write(STATE, buffer);
    assert_eq!(project.agent("03T08:00", "loop_a", "true", 1)["reason"], "held");
    project.json("restore", 0);
    assert!(project.read(STATE).contains("Disk"));

    project.shell("git add -A; git commit -qm records");
    escalate("Mistake");
    project.shell(&format!("git checkout -q {STATE}"));
    escalate("Memory");
    assert_eq!(project.agent("03T08:00", "loop_a", "true", 0)["status"], "done");
    assert!(project.read(STATE).contains("Memory") && !project.read(STATE).contains("Mistake"));
}

#[test]
fn an_agent_cannot_make_a_finished_run_due_again() {
    let project = Project::daily();
    project.agent("02T08:00", "loop_a", "true", 0);
    let reopen = format!(
        r#"for run in {RUNS}/*; do sed 's/"done"/"pending"/' $run > ~/new; cp ~/new $run; done"#
    );
    project.agent("03T08:00", "loop_a", &reopen, 0);
    assert_eq!(project.agent("03T09:00", "loop_a", "false", 0)["reason"], "not_due");
}

#[test]
fn new_line_endings_from_git_change_no_definition() {
    needs!("git");
    let project = Project::in_git();
    project.write(JOB, "command: x\n");
    let stash = "git config core.autocrlf true; git stash -qu; git stash pop -q";
    assert_eq!(project.agent("02T08:00", "loop_a", stash, 0)["status"], "done");
    assert!(project.read(JOB).contains('\r'));
}

#[test]
fn edits_survive_the_removal_of_a_folder_with_its_journal() {
    let project = Project::daily();
    project.agent("02T08:00", "loop_a", &format!("{ESCALATE}; rm -r .loops"), 1);
    assert!(project.read(STATE).contains("Key expired"));
}

#[test]
fn an_edit_through_the_target_of_a_linked_state_record_survives() {
    needs!("git");
    let project = Project::daily();
    project.shell(&format!("mv {STATE} .; ln -s ../../state.yaml {STATE}; git init -q; git add -A; git commit -qm start"));
    let agent = project.paused_agent("02T08:00", "loop_a", "", "git checkout -q .");
    project.at("02T08:01", "state escalate state.yaml Disk --reason Full --owner Bo", 0);
    release(agent);
    assert!(project.read("state.yaml").contains("Disk"));
}
