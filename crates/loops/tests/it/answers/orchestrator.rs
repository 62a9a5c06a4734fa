//! An orchestrator's questions, on vaults as Knowtation leaves them.

use super::super::*;

fn faults() -> Folder {
    Folder::with(STORE, fixture("stores/faults/hub_flow_store.json"))
}

#[track_caller]
fn ask(vault: &str, args: &str) -> Value {
    faults().json(&format!("{args} --vault {vault} --no-seed --now 2026-06-02"), 0)
}

#[test]
fn loops_whose_tasks_share_an_id_each_keep_their_own() {
    let south = "loop_weekly_mentor_checkin_south";
    assert_eq!(ask("shared_ids", &format!("tasks --loop {south}"))["tasks"][0]["loop_ref"], south);
    assert_eq!(ask("shared_ids", "due")["due"], json!([]));

    let first = faults().run("tasks --vault shared_ids --limit 1").stderr;
    let cursor = first.trim_end().split_once("go on with ").unwrap().1;
    assert_eq!(ask("shared_ids", &format!("tasks {cursor}"))["tasks"][0]["loop_ref"], south);
}

#[test]
fn times_with_no_offset_are_on_the_clock_of_the_loop() {
    let agenda = |only: &str| {
        let agenda =
            ask("no_offsets", &format!("agenda --from 2026-06-01 --to 2026-06-05 --loop {only}"));
        let entries = agenda["occurrences"].as_array().unwrap().iter();
        entries
            .map(|it| json!([it["occurrence_at"].as_str().unwrap()[8..13], it["task_id"]]))
            .collect::<Value>()
    };
    assert_eq!(agenda("loop_a"), json!([["01T16", "task_a_1"], ["02T16", null], ["04T16", null]]));
    assert_eq!(agenda("loop_b"), json!([["02T07", null]]));
    assert_eq!(agenda("loop_c"), json!([["01T16", null], ["02T16", null], ["03T16", null]]));
    assert_eq!(ask("no_offsets", "agenda")["occurrences"][0]["local"], "2026-06-02T00:00:00-07:00");
}

#[test]
fn damage_is_told_in_the_answer_and_in_a_note() {
    assert_eq!(ask("damaged", "due")["due"], json!([]));
    for (args, left_out) in
        [("due", 2), ("history", 2), ("wake loop_a --on on_pass", 1), ("impact loop_a", 1)]
    {
        assert_eq!(ask("damaged", args)["left_out"], left_out, "{args}");
        let notes = faults().run(&format!("{args} --vault damaged --now 2026-06-02")).stderr;
        assert!(notes.contains(&format!("left out {left_out} invalid row")), "{args}");
    }
    let got = faults().json("get loop_c --vault damaged", 1);
    assert_eq!([&got["code"], &got["detail"]], ["invalid_record", "title"]);
}

#[test]
fn a_changed_schedule_invents_no_misses() {
    let due = |args| faults().json(&format!("due --vault rescheduled --now 2026-06-24{args}"), 0);
    assert_eq!(due("")["due"][0]["missed"], 1);
    assert_eq!(due("")["due"][0]["proposals"][0]["occurrence_at"], "2026-06-23T16:00:00.000Z");
    assert_eq!(due(" --since 2026-06-24")["due"], json!([]));
}

#[test]
fn wake_agrees_with_propose() {
    let woken = ask("timed_target", "wake loop_a --on on_pass --key 2026-W25");
    let proposal = ask("timed_target", "propose loop_b --key 2026-W25");
    assert_eq!(proposal["occurrence_at"], "2026-06-15T16:00:00.000Z");
    assert_eq!(woken["wake"][0]["proposal"], proposal);
}

#[test]
fn a_strip_shows_the_newest_outcomes_and_that_there_are_more() {
    let strip = |now| {
        let table = faults().run(&format!("history --vault shared_ids --now {now}")).stdout;
        table.lines().nth(1).unwrap().split_whitespace().skip(1).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(strip("2026-06-16"), "0 0 0 1 2 !..");
    assert_eq!(strip("2026-12-29"), format!("0 0 0 1 30 <{}", ".".repeat(30)));
}

#[test]
fn a_loop_is_created_paused_and_cancelled_by_request() {
    let draft = json!({
        "loop_id": "loop_new", "kind": "personal", "scope": "project", "title": "New",
        "workspace_id": "ws", "recurrence": {"kind": "manual"}, "timezone": "UTC",
        "boundary_policy": "draft_only",
    });
    let folder = Folder::with(STORE, lived_in()).and("draft.json", draft.to_string());
    assert_eq!(folder.json("propose --create draft.json --role editor", 0)["loop"], draft);
    assert_eq!(folder.json("propose --create draft.json", 1)["code"], "TASK_SCOPE_DENIED");
    for change in ["pause", "cancel"] {
        let request = folder.json(&format!("propose loop_piano --{change}"), 0);
        assert_eq!(request["proposal_kind"], format!("task_loop_{change}"));
    }
    for args in [
        "",
        " loop_a --pause --cancel",
        " loop_a --pause --key k",
        " loop_a --create x",
        " loop_a --rrule-enabled",
    ] {
        assert_eq!(folder.json(&format!("propose{args}"), 2)["code"], "usage");
    }
    assert_eq!(folder.read(STORE), lived_in());
}
