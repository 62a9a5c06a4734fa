//! Four weeks in the life of a repository.

use super::*;

const TRIAGE: &str = ".loops/loop_triage/state.yaml";
const WORK: &str =
    r#"loops state done "$LOOP_STATE" "Triage $LOOP_KEY" --evidence "logs/$LOOP_ID.txt""#;

/// What cron does on a day of June, ten minutes after 07:30 in Berlin.
#[track_caller]
fn morning(project: &Project, day: u32) {
    for id in ["loop_triage", "loop_report"] {
        let report = project.agent(&format!("{day:02}T05:40"), id, WORK, 0);
        assert_eq!(report["occurrence_key"], format!("2026-06-{day:02}T07:30"));
    }
    project.shell("git add -A; git commit -qm run");
}

#[test]
fn four_weeks_end_in_a_folder_that_seeds_a_sound_store() {
    needs!("git");
    let project = Project::empty();
    for schedule in ["loop_triage --cron 30~7~*~*~MON-FRI", "loop_report --wake-from loop_triage"] {
        project.json(
            &format!("new {schedule} --title Work --tz Europe/Berlin --save --now 2026-05-31"),
            0,
        );
    }
    project.shell("git init -q -b main; git add -A; git commit -qm start; git tag start");
    assert_eq!(project.health("01"), "new new");

    // Week 1: a failure on Wednesday wakes nobody, and its retry does.
    (1..=2).for_each(|day| morning(&project, day));
    project.agent("03T05:35", "loop_triage", "exit 1", 1);
    assert_eq!(project.agent("03T05:40", "loop_report", WORK, 0)["reason"], "not_due");
    assert_eq!(project.health("03T09:00Z"), "ok failing!");
    project.agent("03T10:00", "loop_triage --retry", WORK, 0);
    project.agent("03T10:05", "loop_report", WORK, 0);
    (4..=5).for_each(|day| morning(&project, day));
    assert_eq!(project.agent("06T05:40", "loop_triage", WORK, 0)["reason"], "not_due");
    assert_eq!(project.health("07"), "ok ok");

    // Week 2: cron is dead until Thursday, and only the latest occurrence is made up for.
    assert_eq!(project.health("11"), "ok late!");
    assert_eq!(project.json("status --now 2026-06-11", 1)["loops"][1]["missed"], 3);
    (11..=12).for_each(|day| morning(&project, day));
    assert_eq!(project.health("13"), "ok ok");

    // Week 3: a pause.
    project.json("pause loop_triage --now 2026-06-13", 0);
    assert_eq!(project.agent("15T05:40", "loop_triage", WORK, 0)["reason"], "not_active");
    assert_eq!(project.health("18"), "ok paused");
    project.json("resume loop_triage --now 2026-06-19T12:00Z", 0);
    assert_eq!(project.agent("19T12:10", "loop_triage", WORK, 0)["reason"], "not_due");

    // Week 4: an escalation, which Ana answers on a branch while the runs go on.
    let escalate =
        r#"loops state escalate "$LOOP_STATE" 'Key expired' --reason 'No access' --owner Ana"#;
    project.agent("22T05:40", "loop_triage", escalate, 0);
    morning(&project, 23);
    assert_eq!(project.health("23T09:00Z"), "ok ok!");
    project.shell(&format!(
        "git switch -qc ana
        loops --now 2026-06-23T15:00Z state drop {TRIAGE} 'Key expired' --reason Renewed --keep-last-run
        git commit -qam answer; git switch -q main"
    ));
    morning(&project, 24);
    project.shell("git merge -q --no-edit ana");
    morning(&project, 25);
    assert_eq!(project.health("26"), "ok ok");
    assert_eq!(project.json("check --since start --now 2026-06-26", 0)["ok"], true);

    // Of 19 weekdays, 3 were lost to cron and 5 to the pause. The report also missed the 22nd.
    let history = project.json("history --now 2026-06-26", 0);
    let counts = &history["loops"][1]["counts"];
    assert_eq!((&counts["done"], &counts["missed"]), (&json!(11), &json!(8)));
    let seeded = project.json("seed --from .loops --data-dir data", 0);
    assert_eq!((&seeded["seeded"], &seeded["skipped"]), (&json!(2 + 11 + 10), &json!(0)));
    assert_eq!(
        project.json("check --data-dir data --states .loops --now 2026-06-26", 0)["ok"],
        true
    );
    assert_eq!(project.json("history --data-dir data --now 2026-06-26", 0), history);
    assert_eq!(project.health("26 --data-dir data --states .loops"), "ok ok");
}
