mod drafts;

use loop_store::check_records;
use loop_store::loop_schema::Finding;

use super::*;

fn places(findings: &[Finding]) -> Vec<String> {
    findings
        .iter()
        .map(|found| format!("{} {}", found.code, found.path.trim_start_matches("/vaults/default")))
        .collect()
}

#[track_caller]
fn assert_finds(vault: Value, expected: &[&str]) {
    assert_eq!(places(&store_of(&vault).check().unwrap()), expected);
}

#[test]
fn each_planted_fault_is_found_where_it_stands() {
    let text = lived_in_text();
    let findings = Store::from_bytes(text.clone()).unwrap().check().unwrap();
    let expected = [
        ("duplicate_occurrence /tasks/3/occurrence_key", "\"2026-11\""),
        ("dangling_ref /tasks/6/loop_ref", "\"loop_deleted\""),
        ("dangling_ref /tasks/7/run_ref", "\"run_missing\""),
        ("invalid_rrule /task_loops/6/recurrence/rrule", "\"FREQ=MONTHLY;BYDAY=MO;BYSETPOS=2\""),
        ("invalid_recurrence /task_loops/7/recurrence/kind", "\"calendar_anchor\""),
        ("invalid_record /task_loops/11/scope", "\"everyone\""),
        ("invalid_record /task_loops/12/memory_links/0/body", "\"body\""),
        ("scope_leak /orchestrator_graphs/0/nodes/2", "\"loop_piano_fees\""),
    ];
    assert_eq!(places(&findings), expected.map(|(place, _)| place));
    for (finding, (_, token)) in findings.iter().zip(expected) {
        let line = text.lines().nth(finding.line.unwrap() - 1).unwrap();
        assert!(line[finding.column.unwrap() - 1..].starts_with(token), "{finding}");
    }
}

#[test]
fn the_starter_set_is_sound() {
    assert_eq!(Store::starter().unwrap().check().unwrap(), []);
}

#[test]
fn schedules_are_checked() {
    let one = |changes| json!({"task_loops": [series("loop_a", changes)]});
    let cron = |expression, zone| json!({"recurrence": {"kind": "cron", "expression": expression, "anchor_tz": zone}});
    assert_finds(one(json!({"timezone": "utc"})), &["unknown_timezone /task_loops/0/timezone"]);
    assert_finds(
        one(with(rule("FREQ=HOURLY"), json!({"timezone": "Mars/Base"}))),
        &[
            "invalid_rrule /task_loops/0/recurrence/rrule",
            "unknown_timezone /task_loops/0/timezone",
        ],
    );
    assert_finds(
        one(with(rule("FREQ=DAILY"), json!({"timezone": "Asia/Tokyo"}))),
        &["invalid_rrule /task_loops/0/recurrence/anchor_tz"],
    );
    assert_finds(
        one(cron("0 9 30 2 *", "UTC")),
        &["invalid_cron /task_loops/0/recurrence/expression"],
    );
    assert_finds(
        one(
            json!({"recurrence": {"kind": "interval", "anchor_at": "2026-01-01", "every": 0, "unit": "day"}}),
        ),
        &[
            "ambiguous_time /task_loops/0/recurrence/anchor_at",
            "invalid_interval /task_loops/0/recurrence/every",
        ],
    );
    assert_finds(
        one(with(rule("FREQ=DAILY"), json!({"until_at": "2025-01-01"}))),
        &["never_fires /task_loops/0/recurrence"],
    );
    for surprising in ["FREQ=YEARLY;BYMONTHDAY=1", "FREQ=MONTHLY;BYMONTHDAY=31"] {
        assert_finds(
            one(rule(surprising)),
            &["surprising_schedule /task_loops/0/recurrence/rrule"],
        );
    }
    assert_finds(
        one(cron("0 9 1 * MON", "UTC")),
        &["surprising_schedule /task_loops/0/recurrence/expression"],
    );
    assert_finds(
        one(cron("0 9 * * *", "Asia/Tokyo")),
        &["surprising_schedule /task_loops/0/recurrence/anchor_tz"],
    );
}

#[test]
fn links_between_rows_are_checked() {
    let wakes = |source| json!({"recurrence": {"kind": "on_wake", "source_loop_ref": source}});
    assert_finds(
        json!({
            "orchestrator_graphs": [
                graph("graph_a", &[("loop_a", "loop_b")]),
                with(graph("graph_b", &[("loop_b", "loop_a")]), json!({"nodes": ["loop_b", "loop_x"]})),
            ],
            "runs": [{"run_id": "run_a", "task_ref": "task_other"}, {"run_id": "run_b"}],
            "task_loops": [
                series("loop_a", json!({"handoff_refs": ["graph_a", "graph_x"], "status": "cancelled"})),
                series("loop_b", wakes("loop_a")),
                series("loop_b", json!({})),
                series("loop_c", wakes("loop_a")),
                series("loop_d", wakes("loop_x")),
            ],
            "tasks": [
                with(instance("task_a", "loop_a", "k"), json!({"run_ref": "run_a"})),
                task("task_b", json!({"loop_ref": "loop_b", "run_ref": "run_b"})),
                task("task_c", json!({"occurrence_key": "k", "title": 1})),
            ],
        }),
        &[
            "wake_cycle /orchestrator_graphs/0/edges/0",
            "edge_outside_graph /orchestrator_graphs/1/edges/0/to",
            "dangling_ref /orchestrator_graphs/1/nodes/1",
            "dangling_ref /task_loops/0/handoff_refs/1",
            "duplicate_id /task_loops/2/loop_id",
            "wake_without_edge /task_loops/3/recurrence/source_loop_ref",
            "dangling_ref /task_loops/4/recurrence/source_loop_ref",
            "run_link_mismatch /tasks/0/run_ref",
            "open_instance_of_cancelled_loop /tasks/0/status",
            "incomplete_instance /tasks/1/occurrence_key",
            "incomplete_instance /tasks/2/loop_ref",
            "invalid_record /tasks/2/title",
        ],
    );
}

#[test]
fn every_vault_is_checked_and_a_mark_is_reported() {
    let text = "\u{feff}".to_owned()
        + r#"{"vaults": {"a/b": {"tasks": {}}, "c": [], "d": {"task_loops": [1]}}}"#;
    assert_eq!(
        places(&Store::from_bytes(text).unwrap().check().unwrap()),
        [
            "unreadable_by_knowtation ",
            "invalid_store /vaults/a~1b/tasks",
            "invalid_store /vaults/c",
            "invalid_record /vaults/d/task_loops/0"
        ],
    );
}

#[test]
fn a_recurring_loop_needs_a_state_record() {
    let store = store_of(&json!({
        "task_loops": [
            series("loop_timed", rule("FREQ=DAILY")), series("loop_known", rule("FREQ=DAILY")),
            series("loop_paused", with(rule("FREQ=DAILY"), json!({"status": "paused"}))),
            series("loop_once", json!({})), series("loop_twice", json!({})),
        ],
        "tasks": [instance("task_a", "loop_once", "1"), instance("task_b", "loop_twice", "1"), instance("task_c", "loop_twice", "2")],
    }));
    let findings = store.check_with_states(|id| id == "loop_known").unwrap();
    assert_eq!(
        places(&findings),
        ["missing_state /task_loops/0/loop_id", "missing_state /task_loops/4/loop_id"]
    );
}

#[test]
fn record_files_are_checked_against_each_other_but_may_point_elsewhere() {
    let record = instance("task_a", "loop_elsewhere", "k").to_string();
    let findings = check_records([("a", &*record), ("b", &*record), ("c", "{"), ("d", "[]")]);
    let found: Vec<_> = findings
        .iter()
        .map(|found| format!("{} {}", found.file.as_deref().unwrap(), found.code))
        .collect();
    assert_eq!(
        found,
        ["b duplicate_occurrence", "b duplicate_id", "c parse_error", "d invalid_record"]
    );
}

#[test]
fn a_shared_task_id_is_a_duplicate_only_for_the_same_loop_and_key() {
    let [north, south] =
        ["north", "south"].map(|side| format!("loop_weekly_mentor_checkin_{side}"));
    assert_finds(
        json!({
            "task_loops": [
                series(&north, json!({})), series(&south, json!({})),
                series("loop_weekly_mentor_checkup", json!({})),
            ],
            "tasks": [
                instance("task_a", &north, "k"), instance("task_a", &south, "k"),
                instance("task_a", &south, "other"), instance("task_a", &south, "k"),
                task("task_b", json!({})), task("task_b", json!({})),
            ],
        }),
        &[
            "task_id_collision /task_loops/1/loop_id",
            "task_id_collision /tasks/1/task_id",
            "task_id_collision /tasks/2/task_id",
            "duplicate_occurrence /tasks/3/occurrence_key",
            "duplicate_id /tasks/3/task_id",
            "duplicate_id /tasks/5/task_id",
        ],
    );
}

#[test]
fn a_time_with_no_offset_is_ambiguous_and_a_date_is_not() {
    let times = json!({"created": "2026-01-01 09:00", "updated": "2026-01-01"});
    assert_finds(
        json!({
            "orchestrator_graphs": [with(graph("graph_a", &[("loop_a", "loop_b")]), times.clone())],
            "task_loops": [
                series("loop_a", json!({"until_at": "2027-01-01T09:00:00"})),
                series("loop_b", json!({"until_at": "2027-01-01T09:00:00+01:00"})),
            ],
            "tasks": [with(task("task_a", times), json!({"due_at": "2026-01-02T09:00"}))],
        }),
        &[
            "ambiguous_time /orchestrator_graphs/0/created",
            "ambiguous_time /task_loops/0/until_at",
            "ambiguous_time /tasks/0/created",
            "ambiguous_time /tasks/0/due_at",
        ],
    );
}

#[test]
fn a_long_bucket_is_checked_to_its_end_with_each_row_at_its_index() {
    let faulty = [0, 1023, 1024, 1025, 2048, 2999];
    let row = |n| {
        if faulty.contains(&n) { json!(n) } else { task(&format!("task_{}", n % 2997), json!({})) }
    };
    let mut expected = faulty.map(|n| format!("invalid_record /tasks/{n}")).to_vec();
    expected.insert(5, "duplicate_id /tasks/2998/task_id".into());
    let store = json!({"vaults": {"default": {"tasks": (0..3000).map(row).collect::<Vec<_>>()}}});
    for text in [format!("{store}"), format!("{store:#}")] {
        assert_eq!(places(&Store::from_bytes(text).unwrap().check().unwrap()), expected);
    }
}

#[test]
fn two_keys_for_one_occurrence_are_a_double_instance() {
    let timed = |id, key, at| with(instance(id, "loop_a", key), json!({"occurrence_at": at}));
    let anchored = |id, key| {
        with(instance(id, "loop_b", key), json!({"occurrence_at": "2026-01-01T09:00:00Z"}))
    };
    let weekly = json!({"kind": "interval", "every": 1, "unit": "week", "anchor_at": "2026-01-01T09:00:00Z"});
    assert_finds(
        json!({
            "task_loops": [series("loop_a", rule("FREQ=DAILY")), series("loop_b", json!({"recurrence": weekly}))],
            "tasks": [
                instance("task_by_key", "loop_a", "2026-01-05"),
                timed("task_by_time", "lazy-1", "2026-01-05T09:00:00Z"),
                timed("task_by_day", "lazy-2", "2026-01-05T17:30:00Z"),
                timed("task_next_day", "lazy-3", "2026-01-06T17:30:00Z"),
                // Knowtation gives each of these the anchor, and they stand for two weeks.
                anchored("task_first", "2026-W01"), anchored("task_second", "2026-W02"),
            ],
        }),
        &["double_instance /tasks/1/occurrence_key", "double_instance /tasks/2/occurrence_key"],
    );
}

#[test]
fn what_knowtation_really_stores_gets_warnings_and_idle_fields_are_named() {
    let findings = Store::open(fixture("stores/faults")).unwrap().check().unwrap();
    let of = |vault: &str| -> Vec<_> {
        let prefix = format!("/vaults/{vault}");
        let below = |found: &Finding| {
            Some((found.code.as_str(), found.path.strip_prefix(&prefix)?.to_owned()))
        };
        findings.iter().filter_map(below).collect()
    };
    let no_offsets = of("no_offsets");
    assert!(no_offsets.iter().any(|(code, _)| *code == "ambiguous_time"));
    assert!(
        no_offsets.iter().all(|(code, _)| ["ambiguous_time", "surprising_schedule"].contains(code)),
        "{no_offsets:?}"
    );
    assert!(of("shared_ids").iter().map(|(code, _)| *code).eq(["task_id_collision"; 2]));
    let idle = [
        ("unused_exdate", "0/recurrence/exdates/0"),
        ("unknown_field", "1/recurrence/rdates"),
        ("unknown_field", "1/recurrence/exdate"),
        ("unknown_field", "2/recurrence/exdates"),
        ("invalid_rrule", "3/recurrence/rrule"),
        ("invalid_rrule", "3/recurrence/dtstart"),
    ];
    assert_eq!(of("idle_fields"), idle.map(|(code, path)| (code, format!("/task_loops/{path}"))));
}

#[test]
fn a_field_with_a_slash_in_its_name_is_found_where_it_stands() {
    let text =
        series("loop_a", json!({"recurrence": {"kind": "manual", "a/~b": 4242}})).to_string();
    let findings = check_records([("a", &*text)]);
    assert_eq!(places(&findings), ["unknown_field /recurrence/a~1~0b"]);
    assert!(text[findings[0].column.unwrap() - 1..].starts_with("4242"));
}
