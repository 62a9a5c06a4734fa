//! Long histories, and `prune`.

use chrono::{DateTime, TimeDelta, Utc};

use super::*;

const NOW: &str = "10T12:10";

/// An hourly loop with a `done` run for each of the 216 hours up to noon on 10 June.
fn with_history() -> Project {
    let project = Project::empty();
    project.json(&DAILY.replace("30~7", "0~*").replace("12:00Z", "12:30Z"), 0);
    let first = project.at("01T13:00", "mark loop_a 2026-06-01T13:00 done", 0);
    let start: DateTime<Utc> = "2026-06-01T13:00:00Z".parse().unwrap();
    for hour in 1..216 {
        let key = (start + TimeDelta::hours(hour)).format("%Y-%m-%dT%H:%M").to_string();
        let text = format!("{first:#}")
            .replace(first["task_id"].as_str().unwrap(), &format!("task_{hour}"));
        project.write(&format!("{RUNS}/task_{hour}.json"), text.replace("2026-06-01T13:00", &key));
    }
    project
}

#[test]
fn an_old_run_is_read_again_as_soon_as_it_changes() {
    let project = with_history();
    assert_eq!(project.health(&format!("{NOW}Z")), "ok");
    assert!(project.path(".loops/.journal/loop_a/index").exists());
    let old = format!("{RUNS}/task_3.json");
    project.write(&old, project.read(&old).replace("done", "pending"));
    assert_eq!(project.agent(NOW, "loop_a", "true", 0)["occurrence_key"], "2026-06-01T16:00");
    assert_eq!(
        project.agent(NOW, "loop_a --key 2026-06-01T17:00", "true", 1)["code"],
        "occurrence_exists"
    );
    assert_eq!(
        project.at("02T00:10", "status", 1)["loops"][0]["last_run"]["occurrence_key"],
        "2026-06-02T00:00"
    );
    assert_eq!(project.agent("02T00:10", "loop_a", "false", 0)["reason"], "not_due");
}

#[test]
fn prune_keeps_the_newest_hundred_and_all_that_is_not_committed() {
    needs!("git");
    let project = with_history();
    let items: Vec<_> = (1..=130)
        .map(|number| format!("{{item: Item {number}, evidence: 'pr:{number}'}}"))
        .collect();
    project.write(
        STATE,
        project.read(STATE).replace("completed: []", &format!("completed: [{}]", items.join(", "))),
    );
    assert_eq!(project.at(NOW, "prune --keep 1h", 0)["loops"], json!([]));
    project.shell(&format!("git init -q; git add -A; git rm -q --cached {RUNS}/task_1.json; git commit -qm runs; echo >> {RUNS}/task_2.json"));
    assert_eq!(
        project.at(NOW, "prune", 0)["loops"],
        json!([{"loop_id": "loop_a", "runs": 0, "completed": 30}])
    );
    assert_eq!(project.at(NOW, "prune --keep 1h", 0)["loops"][0]["runs"], 216 - 100 - 2);
    assert!(project.read(STATE).contains("Item 31,") && !project.read(STATE).contains("Item 30,"));

    project.shell("git add -A; git commit -qm prune; rm -rf .git/loops");
    assert_eq!(project.at(NOW, "history", 0)["loops"][0]["counts"]["missed"], 0);
    assert_eq!(
        project.agent(NOW, "loop_a --key 2026-06-02T00:00", "true", 1)["code"],
        "occurrence_exists"
    );
    assert_eq!(project.agent("02T00:10", "loop_a", "false", 0)["reason"], "not_due");
    assert_eq!(project.at(NOW, "check --since HEAD^", 0)["ok"], true);
}

#[test]
fn runs_that_another_clone_has_pruned_are_not_missing_and_the_counts_survive() {
    needs!("git");
    let project = with_history();
    project.write(JOB, "command: 'true'\nmax_attempts: 2");
    project.at(NOW, "mark loop_a 2026-06-01T14:00 pending", 0);
    project.at(NOW, "run loop_a", 0);
    project.shell(
        "git init -q -b main; git add -A; git commit -qm runs; git clone -q . ~/other; cd ~/other
        export LOOPS_NOW=2026-06-11; for n in $(seq 10); do loops mark loop_a 2026-06-10T$((12 + n)):00 done; done
        git add -A; git commit -qm more; loops prune --keep 1h; git commit -qam prune; cd -; git pull -q ~/other main",
    );
    assert_eq!(project.at("11T00:00", "run loop_a", 0)["status"], "done");
    assert_eq!(project.at("11T01:00", "run loop_a", 1)["reason"], "held");
}

#[test]
fn a_pruned_key_of_a_manual_loop_never_runs_again_in_a_clone_with_no_history() {
    needs!("git");
    let project = with_history();
    project.at(NOW, "new loop_a --save --replace --manual", 0);
    project.shell("git init -q; git add -A; git commit -qm runs");
    assert_eq!(project.at(NOW, "prune --keep 1h", 0)["loops"][0]["runs"], 116);
    project.shell("rm -rf .git");
    let again = project.agent(NOW, "loop_a --key 2026-06-01T14:00", "true", 1);
    assert_eq!(again["code"], "occurrence_exists");
    assert_eq!(project.agent(NOW, "loop_a --key fresh", "true", 0)["status"], "done");
}
