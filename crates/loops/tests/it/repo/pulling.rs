//! Changes that come from another clone.

use super::*;

const OTHER_JOB: &str = ".loops/loop_b/job.yaml";
const LOOSEN: &str = "sed s/observe_only/execute_with_consent/ .loops/loop_a/loop.json > ~/new; cp ~/new .loops/loop_a/loop.json";

/// Two committed loops with a remote, and a colleague's clone in `~/other`.
fn with_colleague() -> Project {
    let project = Project::with_job("command: x\n");
    project.json(&DAILY.replace("loop_a", "loop_b"), 0);
    project.write(OTHER_JOB, "command: x\ntimeout: 1h\n");
    project.shell(
        "git init -q -b main; git add -A; git commit -qm start; git config pull.rebase false
        git clone -q --bare . ~/remote; git remote add origin ~/remote; git push -qu origin main
        git clone -q ~/remote ~/other",
    );
    project
}

fn colleague_pushes(project: &Project, change: &str) {
    project.shell(&format!(
        "cd ~/other; export LOOPS_NOW=2026-06-02T07:00Z; git pull -q; {change}; git commit -qam change; git push -q"
    ));
}

fn escalation() -> String {
    format!("loops state escalate {STATE} Disk --reason Full --owner Bo")
}

#[test]
fn an_escalation_that_is_pulled_during_a_run_survives_the_agent() {
    needs!("git");
    for (spoil, status) in [(r#"cp ~/read "$LOOP_STATE""#, 0), (r#"echo '"' >> "$LOOP_STATE""#, 1)]
    {
        let project = with_colleague();
        colleague_pushes(&project, &escalation());
        let agent = format!(r#"cp "$LOOP_STATE" ~/read; git pull -q; {spoil}"#);
        project.agent("02T08:00", "loop_a", &agent, status);
        assert!(project.read(STATE).contains("Disk"), "{spoil}");
    }
}

#[test]
fn only_the_upstream_that_a_run_started_with_may_change_its_definition() {
    needs!("git");
    let project = with_colleague();
    colleague_pushes(&project, &format!("echo 'retries: 1' >> {JOB}"));
    assert_eq!(
        project.agent("02T08:00", "loop_a", "git pull -q; git switch -qc fix", 0)["status"],
        "done"
    );
    project.shell("git switch -q main");
    let agent =
        format!("git switch -qc mine; {LOOSEN}; git commit -qam mine; git push -qu origin mine");
    assert_eq!(project.agent("03T08:00", "loop_a", &agent, 1)["reason"], "definition_changed");
}

#[test]
fn restore_keeps_both_sides_of_a_merge_conflict() {
    needs!("git");
    let project = with_colleague();
    colleague_pushes(&project, &escalation());
    project.agent("02T08:00", "loop_a", ESCALATE, 0);
    project.shell("git add -A; git commit -qm run; ! git pull -q");
    assert!(project.read(STATE).contains("<<<<<<<"));
    project.json("restore", 0);
    let shown = &project.at("02T08:00", "status", 1)["loops"][0];
    assert_eq!(
        (&shown["health"], shown["escalations"].as_array().unwrap().len()),
        (&json!("ok"), 2)
    );
}

#[test]
fn a_pulled_revert_is_accepted() {
    needs!("git");
    let project = with_colleague();
    project.agent("02T08:00", "loop_a", "true", 0);
    project.shell(&format!(
        "git add -A; git commit -qm run; {LOOSEN}; git commit -qam loosen; git push -q"
    ));
    project.agent("03T08:00", "loop_a", "true", 0);
    colleague_pushes(&project, "git revert --no-commit HEAD");
    project.shell("git pull -q");
    let is_reverted = "test $LOOP_BOUNDARY_POLICY = observe_only";
    assert_eq!(project.agent("04T08:00", "loop_a", is_reverted, 0)["status"], "done");
}

#[test]
fn a_job_or_a_loop_that_was_deleted_upstream_is_not_put_back() {
    needs!("git");
    for deleted in [OTHER_JOB, ".loops/loop_b"] {
        let project = with_colleague();
        colleague_pushes(&project, &format!("git rm -qr {deleted}"));
        project.agent("02T08:00", "loop_a", "git pull -q", 0);
        assert!(!project.path(deleted).exists(), "{deleted}");
    }
}

#[test]
fn a_person_may_give_a_job_its_old_value_while_another_loop_runs() {
    needs!("git");
    let project = with_colleague();
    let old = project.read(OTHER_JOB);
    project.shell(&format!("echo 'command: y' > {OTHER_JOB}; git commit -qam new"));
    let agent = project.paused_agent("02T08:00", "loop_a", "", "");
    project.write(OTHER_JOB, &old);
    release(agent);
    assert_eq!(project.read(OTHER_JOB), old);
}

#[test]
fn a_blocked_run_keeps_a_pulled_stop_and_not_one_that_its_agent_pushed() {
    needs!("git");
    let (project, stop) =
        (with_colleague(), format!("loops state stop {STATE} Over --evidence pr:1"));
    project.agent(
        "02T08:00",
        "loop_a",
        &format!("{stop}; git commit -qam stop; git push -q; false"),
        1,
    );
    assert_eq!(project.health("02T08:00Z"), "failing! new");

    let project = with_colleague();
    colleague_pushes(&project, &stop);
    project.agent("02T08:00", "loop_a", "git pull -q; false", 1);
    assert_eq!(project.health("02T08:00Z"), "stopped new");
}
