//! Records folders that releases wrote. That of 0.1.2 has some records in unusual places.

use super::*;

const NOW: &str = "--now 2026-06-03T10:00Z";

fn released(version: &str) -> Project {
    let project = Project::empty();
    let records =
        format!("{}/../../fixtures/releases/{version}/records", env!("CARGO_MANIFEST_DIR"));
    project.shell(&format!("cp -R '{records}' .loops"));
    project
}

/// Later releases may add fields, and must keep the value of each old one.
#[track_caller]
fn assert_includes(new: &Value, old: &Value) {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().for_each(|(name, old)| assert_includes(&new[name], old));
        }
        (Value::Array(new), Value::Array(old)) if new.len() == old.len() => {
            new.iter().zip(old).for_each(|(new, old)| assert_includes(new, old));
        }
        _ => assert_eq!(new, old),
    }
}

#[test]
fn it_gives_the_answers_that_the_release_gave() {
    let project = released("0.1.2");
    for (query, status) in [("status", 1), ("history", 0)] {
        let old = fixture(&format!("releases/0.1.2/{query}.json")).parse().unwrap();
        assert_includes(&project.json(&format!("{query} {NOW}"), status), &old);
    }
    assert_eq!(project.json(&format!("check {NOW}"), 0)["ok"], true);
    // Five loops and nine runs.
    assert_eq!(project.json("seed --from .loops --data-dir data", 0)["seeded"], 14);
}

#[test]
fn its_loops_go_on_where_they_stopped() {
    let project = released("0.1.2");
    let archived = "loop_triage --key 2026-06-01T07:30";
    assert_eq!(project.agent("03T10:00", archived, "true", 1)["code"], "occurrence_exists");
    assert_eq!(project.agent("03T10:00", "loop_report", "false", 0)["reason"], "not_due");
    assert_eq!(project.agent("03T10:00", "loop_triage --retry", "true", 0)["status"], "done");
    assert_eq!(project.agent("05T10:00", "loop_triage", "false", 0)["reason"], "not_due");

    let learn = r#"loops state learn "$LOOP_STATE" 'Still here'"#;
    for (id, state) in [
        ("loop_review", "team/REVIEW.md"),
        ("loop_check_the_b_dhzqhkve", "loop_check_the_b_dhzqhkve.yaml"),
    ] {
        assert_eq!(project.agent("09T13:00", id, learn, 0)["status"], "done");
        assert!(project.read(&format!(".loops/{state}")).contains("Still here"));
    }
    assert!(project.read(".loops/loop_triage/state.yaml").contains("The deploy key has expired"));
}

#[test]
fn a_job_keeps_its_attempts_and_its_budget() {
    let project = released("0.2.0");
    assert_eq!(project.health("01T09:00Z"), "held!");
    project.at("01T09:00", "resume loop_fix", 0);
    let retried = project.at("01T09:00", "run loop_fix --retry", 1);
    assert_eq!(retried["reason"], "verify_failed");
    assert_eq!(project.at("01T09:00", "run loop_fix --retry", 1)["reason"], "no_attempts_left");
}
