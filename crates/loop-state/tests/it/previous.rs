use super::*;

const WORK: &str = "Bisect the slow start-up on Windows";
const ESCALATION: &str = "Signing key expires in January";
const RISK: &str = "A quarantined test can hide a real regression";
const DONE: &str = "Quarantine the flaky upload test";
const LESSON: &str = "Time-outs on the Arm runner";

fn after(previous: &str, changes: &[(&str, &str)]) -> String {
    let next =
        changes.iter().fold(fixture("good.yaml"), |text, (old, new)| text.replacen(old, new, 1));
    places(&check(
        Checker::new().policy(&sample_policy()).previous(&Document::parse(previous).unwrap()),
        &next,
    ))
}

#[test]
fn an_entry_leaves_its_list_only_for_a_place_that_accounts_for_it() {
    let good = fixture("good.yaml");
    for (text, dropped) in [
        (WORK, "dropped_work /in_progress"),
        (ESCALATION, "dropped_escalation /escalated"),
        (RISK, "dropped_risk /unresolved_risks"),
    ] {
        assert_eq!(after(&good, &[(text, "Another")]), dropped);
        assert_eq!(after(&good, &[(text, &text.to_uppercase().replace(' ', "  "))]), "");
        assert_eq!(after(&good, &[(text, "Another"), (DONE, text)]), "");
        assert_eq!(after(&good, &[(text, "Another"), (LESSON, &format!("{text} is moot."))]), "");
        assert_eq!(
            after(&good, &[(text, "Another"), (LESSON, &format!("Moot is {text}."))]),
            dropped
        );
    }
    assert_eq!(after(&good, &[(ESCALATION, WORK), (WORK, ESCALATION)]), "");
    assert_eq!(
        after(&good, &[(RISK, WORK), (WORK, RISK)]),
        "dropped_work /in_progress, dropped_risk /unresolved_risks"
    );
    assert_eq!(after(&good, &[(DONE, "Another"), (LESSON, "Another")]), "");
}

#[test]
fn a_previous_entry_with_restricted_content_may_go() {
    let previous = good_with("Rotating it", "Project Nightjar");
    assert_eq!(after(&previous, &[(ESCALATION, "Another")]), "");
    assert_eq!(after(&previous, &[(WORK, "Another")]), "dropped_work /in_progress");
}

#[test]
fn the_previous_record_is_this_loops_and_is_not_newer() {
    let good = fixture("good.yaml");
    assert_eq!(after(&good, &[("loop_ci_triage", "loop_other")]), "state_mismatch /loop_id");
    assert_eq!(after(&good, &[("14:42:00Z", "14:42:00+01:00")]), "state_mismatch /last_run");
    assert_eq!(after(&good, &[("2026-12-11T14:42:00Z", "null")]), "state_mismatch /last_run");
    assert_eq!(after(&good, &[("14:42:00Z", "13:42:00-01:00")]), "");
}
