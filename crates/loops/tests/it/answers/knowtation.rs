//! What Knowtation stores and accepts beyond the specification.

use super::super::*;

const CLOCK: &str = "--no-seed --now 2026-06-02";

fn folder() -> Folder {
    let files =
        [STORE, "draft-external-ref.json", "draft-binding-path.json", "draft-spaced-rule.json"];
    let add =
        |folder: Folder, name| folder.and(name, fixture(&format!("stores/knowtation/{name}")));
    files.into_iter().fold(Folder::new(), add)
}

#[track_caller]
fn ask(vault: &str, args: &str, status: i32) -> Value {
    folder().json(&format!("{args} --vault {vault} {CLOCK}"), status)
}

#[test]
fn a_task_assigned_to_an_agent_counts() {
    assert_eq!(ask("agents", "impact loop_a", 0)["cascade_task_ids"], json!(["task_a_2026_w23"]));
    assert_eq!(ask("agents", "get task_a_2026_w23", 0)["task"]["assignee_ref"], "agent_triage");
}

#[test]
fn a_completed_task_is_done_and_check_warns_about_it() {
    let counts = &ask("completed", "history", 0)["loops"][0]["counts"];
    assert_eq!([&counts["done"], &counts["overdue"]], [1, 0]);
    assert_eq!(codes(&folder().json("check", 0)), "nonstandard_status");
}

#[test]
fn due_skips_a_loop_whose_requests_knowtation_would_refuse() {
    let answer = ask("classroom", "due --role editor", 0);
    assert_eq!(answer["due"], json!([]));
    assert_eq!(answer["skipped"][0]["code"], "TASK_CLASSROOM_AUTHORITY_REQUIRED");
}

#[test]
fn hidden_loops_and_an_empty_vault_get_the_same_note() {
    for command in ["due", "due --json", "agenda", "history", "list"] {
        let notes = |args| folder().run(&format!("{command} {args} {CLOCK}")).stderr;
        assert!(notes("--vault project_only").contains("sees no loops"), "{command}");
        assert_eq!(notes("--vault project_only"), notes("--vault default"), "{command}");
        assert_eq!(notes("--vault project_only --role editor"), "", "{command}");
    }
}

#[test]
fn a_draft_keeps_its_external_ref_unless_the_flag_replaces_it() {
    let create =
        |flag| ask("agents", &format!("propose --create draft-external-ref.json{flag}"), 0);
    assert_eq!(create("")["external_ref"], "scooling.task:abc");
    assert_eq!(create(" --external-ref scooling.task:b")["external_ref"], "scooling.task:b");
}

#[test]
fn every_request_takes_a_well_formed_external_ref() {
    let longest = format!("scooling.task:{}", "x".repeat(200));
    for request in
        ["loop_a", "loop_a --pause", "loop_a --cancel", "--task task_a_2026_w23 --status done"]
    {
        let with = |text: &str, status| {
            ask("agents", &format!("propose {request} --external-ref {text}"), status)
        };
        assert_eq!(with(&longest, 0)["external_ref"], longest);
        for malformed in ["scooling.task:", "abc", &format!("{longest}x")] {
            assert_eq!(with(malformed, 1)["code"], "EXTERNAL_REF_INVALID");
        }
        assert_eq!(ask("agents", &format!("propose {request}"), 0).get("external_ref"), None);
    }
}

#[test]
fn drafts_that_knowtation_would_refuse_fail_the_check() {
    for (draft, code, path) in [
        ("binding-path", "invalid_record", "/trigger_bindings/0/match/path"),
        ("spaced-rule", "invalid_rrule", "/recurrence/rrule"),
    ] {
        let report =
            ask("agents", &format!("check --proposed draft-{draft}.json --rrule-enabled"), 1);
        assert_eq!((&*codes(&report), &report["findings"][0]["path"]), (code, &json!(path)));
    }
    let refusal = ask("agents", "propose --create draft-spaced-rule.json --rrule-enabled", 1);
    assert_eq!(refusal["suggestion"], "FREQ=DAILY");
}

#[test]
fn a_task_is_closed_by_request() {
    let request =
        ask("agents", "propose --task task_a_2026_w23 --status cancelled --reason Rain", 0);
    // The hash was computed by a separate script, from the definition in docs/decisions.md.
    assert_eq!(request["base_state_id"], "taskst1_22db113d9fe42132");
    assert_eq!([&request["status"], &request["skip_reason"]], ["cancelled", "Rain"]);

    let reopen = ask("completed", "propose --task task_a_2026_w23 --status pending", 1);
    assert_eq!(reopen["code"], "invalid_transition");
    for args in [
        "--task task_a",
        "--status done",
        "loop_a --status done",
        "loop_a --reason R",
        "loop_a --task task_a --status done",
    ] {
        assert_eq!(ask("agents", &format!("propose {args}"), 2)["code"], "usage", "{args}");
    }
}

#[test]
fn a_request_for_a_shared_task_id_says_that_it_reaches_only_the_first() {
    let folder = Folder::with(STORE, fixture("stores/faults/hub_flow_store.json"));
    let tasks = folder.json("tasks --vault shared_ids", 0);
    let id = tasks["tasks"][0]["task_id"].as_str().unwrap();
    let ran = folder.run(&format!("propose --task {id} --status done --vault shared_ids"));
    assert!(ran.status == 0 && ran.stderr.contains("only the first"), "{}", ran.stderr);
}

#[test]
fn a_moved_occurrence_of_an_imported_calendar_is_on_the_agenda() {
    let calendar = fixture("calendars/faults/moved-missing-from-agenda.ics");
    let folder = Folder::with("class.ics", calendar);
    assert_eq!(folder.run("import class.ics --out records --now 2026-05-30").status, 0);
    assert_eq!(folder.run("seed --from records").status, 0);

    let agenda = "agenda --from 2026-06-01 --to 2026-07-01";
    let tasks = &folder.json(agenda, 0)["tasks"];
    assert_eq!(tasks.as_array().unwrap().len(), 1);
    assert!(tasks[0]["due_at"].as_str().unwrap().starts_with("2026-06-09T09:00"));
    let table = folder.run(agenda).stdout;
    let days: Vec<_> = table.lines().filter(|line| !line.starts_with(' ')).collect();
    assert_eq!(days, ["Monday 2026-06-01", "Tuesday 2026-06-09", "Monday 2026-06-15"]);
}
