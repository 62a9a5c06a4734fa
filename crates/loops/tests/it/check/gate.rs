use super::repository::{KEY, record};
use super::*;

#[test]
fn each_known_fault_gets_its_right_answer() {
    let faults = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/faults/state");
    for (args, expected) in [
        ("stale-lesson.yaml --previous stale-lesson.prev.yaml", "dropped_escalation"),
        ("old-completed.yaml --previous old-completed.prev.yaml", "dropped_escalation"),
        ("prefix-lesson.yaml --previous base.yaml", "dropped_work"),
        ("reworded.yaml --previous base.yaml", ""),
        ("misspelt", "invalid_state"),
        ("future.yaml", "future_run"),
        ("base.yaml --previous future.yaml", ""),
        ("owner-nobody.yaml", "missing_owner"),
        ("assigned-secret.yaml", "restricted_content"),
        ("audit-state.yaml --audit audit-record.yaml", ""),
        ("audit-state.yaml --audit audit-failed-gate.json", "failed_gate"),
        ("audit-id-state.yaml --audit audit-id.txt", ""),
        ("quotes-pricing.yaml --policy knowledge-pack.yaml", "restricted_content"),
    ] {
        let folder = Folder::new();
        let mut check = folder.command(&format!("--now 2026-12-22 --json check {args}"));
        let ran = run(check.current_dir(&faults), b"");
        let answer = (codes(&ran.stdout.parse().unwrap()), ran.status);
        assert_eq!(answer, (expected.into(), i32::from(!expected.is_empty())), "{args}");
    }
}

#[test]
fn a_previous_folder_is_joined_by_loop_and_shows_deleted_records() {
    let folder = Folder::with("old/a.yaml", record("loop_a", &[KEY], &[]))
        .and("old/b.yaml", record("loop_b", &[], &[]))
        .and("new/moved.yaml", record("loop_a", &[], &[]))
        .and("new/c.yaml", record("loop_c", &[], &[]));
    let check = |args: &str, status| codes(&folder.json(&format!("check {args}"), status));
    assert_eq!(check("new --previous old", 1), "dropped_escalation dropped_risk");
    assert_eq!(check(". --previous old", 1), "dropped_escalation dropped_risk");
    assert_eq!(check("new/moved.yaml --previous old", 1), "dropped_escalation");
    assert_eq!(check("old --previous old", 0), "");
    fs::write(folder.path("old/b.yaml"), "loop_id: [").unwrap();
    assert_eq!(folder.json("check new --previous old", 3)["code"], "parse_error");
}

#[test]
fn two_records_of_one_loop_are_an_error_and_one_named_twice_is_not() {
    let folder = Folder::with("a.yaml", record("loop_a", &[], &[]));
    assert_eq!(codes(&folder.json("check a.yaml ./a.yaml .", 0)), "");
    let folder = folder.and("b.yaml", record("loop_a", &[], &[]));
    assert_eq!(codes(&folder.json("check .", 1)), "duplicate_state");
}

#[test]
fn a_record_is_stale_by_its_loops_schedule_or_by_its_age() {
    // The loop runs on Mondays at 16:00 UTC, as on 15 and 22 June.
    let text =
        record("loop_weekly_checkin", &[], &[]).replace("run: 2026-01-01", "run: 2026-06-09");
    let weekly = fixture("task-loops/starter/loop_weekly_checkin.json");
    let folder = Folder::with("a.yaml", text)
        .and("active.json", &weekly)
        .and("paused.json", weekly.replace("\"active\"", "\"paused\""));
    let check =
        |now: &str, args: &str| codes(&folder.json(&format!("check a.yaml{args} --now {now}"), 0));
    assert_eq!(check("2026-06-23", ""), "");
    assert_eq!(check("2026-06-23", " active.json"), "stale_state");
    assert_eq!(check("2026-06-23", " paused.json"), "");
    assert_eq!(check("2026-06-11", " --max-age 2"), "");
    assert_eq!(check("2026-06-11", " --max-age 1.5"), "stale_state");
    folder.json("seed --vault other", 0);
    assert_eq!(check("2026-06-22T15:59:59Z", ""), "");
    assert_eq!(check("2026-06-22T16:00:00Z", ""), "stale_state");
    assert_eq!(folder.json("check a.yaml --max-age=-1", 2)["code"], "usage");
}

#[test]
fn every_policy_counts_and_an_empty_source_is_warned_of_once() {
    let source = |id: &str, terms: &str| {
        format!("sources: [{{id: {id}, sensitivity: internal, terms: [{terms}]}}]")
    };
    let folder = Folder::with("a.yaml", record("loop_a", &["Ship Osprey", "Ship Kestrel"], &[]))
        .and("one.yaml", source("one", "Osprey"))
        .and("two.yaml", source("two", "Kestrel"))
        .and("none.yaml", source("empty", ""));
    let report = folder.json("check . --policy one.yaml --policy two.yaml --policy none.yaml", 1);
    assert_eq!(codes(&report), "empty_source restricted_content restricted_content");
    assert_eq!(report["findings"][0]["file"], "none.yaml");
}

#[test]
fn a_manifests_text_is_looked_for_upward() {
    let fault = |name: &str| fixture(&format!("faults/state/{name}"));
    let folder = Folder::with("packs/sales/pack.yaml", fault("knowledge-pack.yaml"))
        .and("a.yaml", fault("quotes-pricing.yaml"));
    let check = "check a.yaml --policy packs/sales/pack.yaml --now 2026-12-22";
    assert_eq!(folder.json(check, 3)["code"], "io_error");
    let folder = folder.and("pricing.md", fault("pricing.md"));
    assert_eq!(codes(&folder.json(check, 1)), "restricted_content");
}

#[test]
fn a_previous_file_that_can_show_no_drop_does_not_pass_in_silence() {
    let folder = Folder::with("a.yaml", record("loop_a", &[], &[]))
        .and("other.yaml", "name: CI")
        .and("misspelt.yaml", "loopstate: {loop_id: loop_a, escalated: [{item: Quota}]}")
        .and("nameless.yaml", "escalated: [{item: Quota}]");
    for previous in ["other.yaml", "misspelt.yaml"] {
        assert_eq!(
            folder.json(&format!("check a.yaml --previous {previous}"), 3)["code"],
            "parse_error"
        );
    }
    assert_eq!(
        codes(&folder.json("check a.yaml --previous nameless.yaml", 1)),
        "dropped_escalation"
    );
    assert!(folder.run("check a.yaml --previous ./a.yaml").stderr.contains("no drop can show"));
}

#[test]
fn aletheias_records_get_their_right_answers() {
    let faults = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/faults/state");
    for (args, status, expected) in [
        ("claims.yaml --audit audit", 1, "failed_gate failed_gate self_assessment"),
        ("claims.yaml --policy registry-pack.yaml", 1, "empty_source self_assessment"),
        ("others", 0, ""),
        ("json-fence.md", 0, "empty_risk_list"),
        ("list-dashes.md", 0, ""),
    ] {
        let folder = Folder::new();
        let mut check = folder.command(&format!("--now 2026-12-25 --json check {args}"));
        let ran = run(check.current_dir(&faults), b"");
        assert_eq!(
            (ran.status, &*codes(&ran.stdout.parse().unwrap())),
            (status, expected),
            "{args}"
        );
        assert_eq!(ran.stderr.matches("skipped").count(), if args == "others" { 2 } else { 0 });
    }
}

#[test]
fn a_drop_by_hand_is_not_hidden_by_a_similar_entry() {
    let fault = |name: &str| fixture(&format!("faults/state/{name}"));
    let folder = Folder::with("old.yaml", fault("prefix.yaml")).and("a.yaml", fault("prefix.yaml"));
    folder.json("state drop a.yaml Disk~full~on~db2 --reason Moot", 0);
    let edited = folder
        .read("a.yaml")
        .replace("  - {item: Disk full, reason: No access, owner: Ops team}\n", "");
    let check = "check a.yaml --previous old.yaml";
    assert_eq!(codes(&folder.and("a.yaml", edited).json(check, 1)), "dropped_escalation");

    let edited =
        fault("hash.yaml").replace("  - item: Fix issue #12\n    next_action: Write it\n", "");
    let report = Folder::with("old.yaml", fault("hash.yaml")).and("a.yaml", edited).json(check, 1);
    assert!(codes(&report).contains("dropped_work"), "{report}");
}
