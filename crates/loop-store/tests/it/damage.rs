//! What damaged rows do to an answer, and how it says so.

use loop_store::loop_schema::{StoredLoop, Trigger};
use loop_store::{CatchUp, Code, HistoryOptions, LoopFilter, Mode, Query, list_task_loops};

use super::*;

/// The `left_out` of `due`, `agenda`, `history`, `wake`, `impact` and the two lists, once this row
/// is added to a sound vault.
fn left_out(bucket: &str, row: Value) -> [usize; 7] {
    let mut vault = json!({
        "task_loops": [series("loop_a", rule("FREQ=DAILY"))], "tasks": [],
        "orchestrator_graphs": [graph("graph_a", &[("loop_a", "loop_target")])],
    });
    vault[bucket].as_array_mut().unwrap().push(row);
    let (view, now) = (view_of(vault), at("2026-01-05T00:00:00Z"));
    [
        view.due(now, CatchUp::Latest).left_out,
        view.agenda(at("2026-01-01T00:00:00Z")..now).unwrap().left_out,
        view.history(now, &HistoryOptions::default()).unwrap().left_out,
        view.wake(&id("loop_a"), Trigger::OnPass, None, now).unwrap().left_out,
        view.impact(&id("loop_a")).unwrap().left_out,
        view.list_task_loops(&Default::default()).unwrap().left_out,
        view.list_tasks(&Default::default()).unwrap().left_out,
    ]
}

#[test]
fn a_damaged_row_is_counted_by_the_answers_that_it_bears_on() {
    let untitled = || json!({"title": ""});
    let own = |changes| with(instance("task_a", "loop_a", "2026-01-02"), changes);
    let edge = |from| with(graph("graph_b", &[(from, "loop_b")]), untitled());
    for (bucket, row, expected) in [
        ("task_loops", series("loop_b", untitled()), [1, 1, 1, 0, 0, 1, 0]),
        ("task_loops", series("loop_target", untitled()), [1, 1, 1, 1, 0, 1, 0]),
        ("task_loops", json!({"scope": "personal"}), [1, 1, 1, 0, 0, 1, 0]),
        (
            "task_loops",
            series("loop_b", json!({"title": "", "status": "paused"})),
            [0, 0, 1, 0, 0, 1, 0],
        ),
        ("task_loops", series("loop_b", json!({"title": "", "scope": "org"})), [0; 7]),
        ("task_loops", series("loop_a", untitled()), [0; 7]),
        ("tasks", own(untitled()), [1, 1, 1, 0, 1, 0, 1]),
        ("tasks", own(json!({"title": "", "status": "done"})), [1, 1, 1, 0, 0, 0, 1]),
        ("tasks", own(json!({"occurrence_key": 7})), [1, 1, 1, 0, 1, 0, 1]),
        ("tasks", own(json!({"loop_ref": "Loop A"})), [1, 1, 1, 0, 1, 0, 1]),
        ("tasks", task("task_a", untitled()), [0, 0, 0, 0, 0, 0, 1]),
        ("orchestrator_graphs", edge("loop_a"), [0, 0, 0, 1, 0, 0, 0]),
        ("orchestrator_graphs", edge("loop_other"), [0; 7]),
    ] {
        assert_eq!(left_out(bucket, row.clone()), expected, "{row}");
    }
}

#[test]
fn a_damaged_instance_counts_by_what_can_be_read() {
    for damage in [json!({"occurrence_at": "soon"}), json!({"occurrence_key": "a b"})] {
        let task = with(dated("task_a", "2026-01-02", "2026-01-02T09:00:00Z"), damage);
        let (view, now) =
            (view_of_loop(rule("FREQ=DAILY"), json!([task])), at("2026-01-03T00:00:00Z"));
        assert_eq!(view.due(now, CatchUp::All).due, []);
        let again = view.propose(&id("loop_a"), Some(&id("2026-01-02")), None, now);
        assert_eq!(again.unwrap_err().code(), Code::OccurrenceExists);
        assert_eq!(view.get_task(&id("task_a")).unwrap_err().code(), Code::InvalidRecord);
    }
}

#[test]
fn each_damaged_row_is_counted_on_one_page() {
    let row = |name: &str| {
        series(&format!("loop_{name}"), json!({"title": if name.len() == 1 { name } else { "" }}))
    };
    let view = view_of(json!({"task_loops": (["a", "a1", "b", "b1", "b2"].map(row))}));
    let page = |filter| view.list_task_loops(&serde_json::from_value(filter).unwrap()).unwrap();
    assert_eq!(page(json!({"limit": 1})).left_out, 0);
    assert_eq!(page(json!({"limit": 1, "after_id": "loop_a"})).left_out, 3);
    assert_eq!(page(json!({"status": "paused"})).left_out, 0);
    assert_eq!(json!(page(json!({}))).get("left_out"), None);
}

#[test]
fn a_field_with_the_name_that_serde_json_keeps_for_itself_is_data() {
    for value in ["x", "1"] {
        let private = json!({"$serde_json::private::RawValue": value});
        let recurrence = with(private.clone(), rule("FREQ=DAILY")["recurrence"].take());
        let row = with(
            series("loop_a", private.clone()),
            json!({"recurrence": recurrence, "own": private}),
        );
        let view = view_of(
            json!({"task_loops": [row], "tasks": [task("task_a", json!({"own": private}))]}),
        );
        assert_eq!(view.due(at("2026-01-02T00:00:00Z"), CatchUp::Latest).due.len(), 1);
        assert!(view.get_task(&id("task_a")).is_ok());

        let got = view.get_task_loop(&id("loop_a"), Mode::Validate).unwrap().task_loop;
        assert_eq!((got.json(), &got.extra["own"]), (&*row.to_string(), &private));
        assert_eq!(serde_json::to_string(&got).unwrap(), got.json());
        let read: StoredLoop = serde_json::from_str(got.json()).unwrap();
        assert_eq!(read.json(), got.json());
    }
}

#[test]
fn a_refused_list_seeds_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for filter in [json!({"limit": 0}), json!({"scope": "org"}), json!({"workspace_id": " "})] {
        let options: LoopFilter = serde_json::from_value(filter).unwrap();
        let query = Query { scopes: Scopes::default(), options };
        assert!(list_task_loops(&folder, "default", &query).is_err());
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    }
}

#[test]
fn a_damaged_task_is_counted_where_it_moves_another_or_holds_a_key() {
    let untitled = |task| with(task, json!({"title": ""}));
    let now = at("2026-01-03T12:00:00Z");

    let anchor = "2026-01-01T09:00:00Z";
    let daily = json!({"kind": "interval", "every": 1, "unit": "day", "anchor_at": anchor});
    let tasks = [untitled(dated("task_a", "lazy-1", anchor)), dated("task_b", "lazy-2", anchor)];
    let view = view_of_loop(json!({"recurrence": daily}), json!(tasks));
    let due = view.due(now, CatchUp::All);
    assert_eq!((due.due[0].missed, due.left_out), (1, 1));
    assert_eq!(view.agenda(at("2026-01-02T00:00:00Z")..now).unwrap().left_out, 1);

    let holder = untitled(dated("task_a", "2026-01-03", "2026-01-09T09:00:00Z"));
    let due = view_of_loop(rule("FREQ=DAILY"), json!([holder])).due(now, CatchUp::Latest);
    let key = due.due[0].proposals[0].occurrence_key.as_str();
    assert_eq!((key, due.left_out), ("2026-01-03T09:00", 1));
}
