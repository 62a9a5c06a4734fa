use loop_store::loop_schema::Scope;
use loop_store::{
    Code, LoopFilter, Mode, Query, TaskFilter, get_orchestrator_graph, get_task, list_tasks,
};

use super::*;

fn loops(view: &View, filter: Value) -> String {
    column(
        view.list_task_loops(&serde_json::from_value(filter).unwrap()).unwrap(),
        "loops",
        "loop_id",
    )
}

fn tasks(view: &View, filter: Value) -> String {
    column(view.list_tasks(&serde_json::from_value(filter).unwrap()).unwrap(), "tasks", "task_id")
}

#[test]
fn each_role_sees_its_own_rows_in_collation_order() {
    let ids = |role| loops(&lived_in(role), json!({})).replace("loop_", "");
    assert_eq!(ids("viewer"), "course future_kind garden hostile legacy piano piano2 rent");
    assert_eq!(
        ids("editor"),
        "course future_kind garden hostile legacy mentor piano piano_fees piano2 rent"
    );
    assert_eq!(ids("admin"), format!("ci_triage {}", ids("editor")));
    assert_eq!(ids(" Admin "), ids("admin"));
    assert_eq!(ids("member"), ids("viewer"));
}

#[test]
fn a_scope_filter_only_narrows() {
    let mut filter = LoopFilter::default();
    filter.scope = Some(Scope::Project);
    let page = lived_in("admin").list_task_loops(&filter).unwrap();
    assert_eq!((page.effective_scope, page.loops.len()), (Scope::Project, 2));
    assert_eq!(
        lived_in("viewer").list_task_loops(&filter).unwrap_err().code(),
        Code::TaskLoopScopeDenied
    );

    let mut filter = TaskFilter::default();
    filter.scope = Some(Scope::Org);
    assert_eq!(lived_in("editor").list_tasks(&filter).unwrap_err().code(), Code::TaskScopeDenied);
}

#[test]
fn a_hidden_loop_answers_as_a_missing_one_and_a_damaged_one_does_not() {
    let get = |id: &str| {
        lived_in("viewer").get_task_loop(&id.parse().unwrap(), Mode::Validate).unwrap_err()
    };
    assert_eq!(get("loop_nowhere").code(), Code::UnknownTaskLoop);
    // The scope of `loop_damaged` cannot be read, so nobody sees it.
    for id in ["loop_mentor", "loop_damaged"] {
        assert_eq!(get(id), get("loop_nowhere"));
    }
    let leaky = get("loop_leaky");
    assert_eq!((leaky.code(), leaky.detail()), (Code::InvalidRecord, "memory_links"));
}

#[test]
fn tasks_go_by_instant_with_undated_ones_last_and_page_by_cursor() {
    let due = |id, due: Value| {
        task(id, json!({"due_at": due, "loop_ref": "loop_a", "occurrence_key": id}))
    };
    let view = view_of(json!({"tasks": [
        due("task_none", Value::Null),
        due("task_b", json!("2026-06-01")),
        due("task_late", json!("2026-05-31T20:00:00-07:00")),
        due("task_a1", json!("2026-06-01T02:00+02:00")),
        due("task_a_", json!("2026-06-01T00:00:00.000Z")),
    ]}));
    for base in [json!({}), json!({"loop_ref": "loop_a"})] {
        assert_eq!(tasks(&view, base.clone()), "task_a_ task_a1 task_b task_late task_none");
        assert_eq!(
            tasks(&view, with(base.clone(), json!({"after_id": "task_a1", "limit": 2}))),
            "task_b task_late"
        );
        assert_eq!(tasks(&view, with(base, json!({"after_id": "task_none"}))), "");
    }
    for bad in [json!({"after_id": "task_gone"}), json!({"limit": 0}), json!({"workspace_id": " "})]
    {
        assert_eq!(
            view.list_tasks(&serde_json::from_value(bad).unwrap()).unwrap_err().code(),
            Code::BadRequest
        );
    }
}

#[test]
fn the_first_visible_valid_row_of_an_id_is_served() {
    let vault = json!({"task_loops": [
        null,
        series("loop_a", json!({"title": ""})),
        series("loop_a", json!({"title": "org", "scope": "org"})),
        series("loop_a", json!({"title": "first"})),
        series("loop_a", json!({"title": "second", "status": "paused"})),
    ]});
    let titles = |role, filter: Value| {
        let view = store_of(&vault).view("default", Scopes::of_role(role)).unwrap();
        column(
            view.list_task_loops(&serde_json::from_value(filter).unwrap()).unwrap(),
            "loops",
            "title",
        )
    };
    assert_eq!(titles("viewer", json!({})), "first");
    assert_eq!(titles("viewer", json!({"status": "paused"})), "");
    assert_eq!(titles("admin", json!({})), "org");
}

#[test]
fn a_loop_is_got_as_stored_and_validate_mode_adds_the_verdict() {
    let stored: Value = serde_json::from_str(&lived_in_text()).unwrap();
    let stored = &stored["vaults"]["default"]["task_loops"];
    let get = |id: &str, mode| {
        json!(lived_in("viewer").get_task_loop(&id.parse().unwrap(), mode).unwrap())["loop"].take()
    };
    assert_eq!(get("loop_piano", Mode::Validate), stored[0]);
    assert_eq!(get("loop_legacy", Mode::Stored), stored[6]);
    let verdict =
        json!({"recurrence_validation_error": {"code": "invalid_rrule", "detail": "BYSETPOS"}});
    assert_eq!(get("loop_legacy", Mode::Validate), with(stored[6].clone(), verdict));
}

#[test]
fn what_javascript_reads_is_served() {
    let row = series("loop_a", json!({"title": "HALF", "big": "HUGE"})).to_string();
    let row = row
        .replace("HALF", r"cut \ud83c")
        .replace("\"HUGE\"", "1e999")
        .replace("\"scope\"", r#""scope":"org","sc\u006fpe""#);
    let store =
        Store::from_bytes(format!(r#"{{"vaults":{{"default":{{"task_loops":[{row}]}}}}}}"#))
            .unwrap();
    let got = store
        .view("default", Scopes::default())
        .unwrap()
        .get_task_loop(&"loop_a".parse().unwrap(), Mode::Validate);
    assert_eq!(got.unwrap().task_loop.json(), row);
}

#[test]
fn a_task_get_keeps_known_fields_and_32_links() {
    for (count, truncated) in [(32, false), (33, true)] {
        let links = vec![json!({"kind": "note", "ref": "note:1"}); count];
        let view = view_of(
            json!({"tasks": [task("task_a", json!({"artifact_links": links, "secret": 1}))]}),
        );
        let task = view.get_task(&"task_a".parse().unwrap()).unwrap().task;
        assert_eq!(
            (task.artifact_links.len(), task.truncated, task.extra.len()),
            (32, truncated, 0)
        );
    }
}

#[test]
fn only_the_loop_reads_seed() {
    let folder = tempfile::tempdir().unwrap();
    let instance = "task_school_trip_2026_w25";
    assert!(list_tasks(&folder, "default", &Query::default()).unwrap().tasks.is_empty());
    assert_eq!(get_task(&folder, "default", instance, &Query::default()).unwrap(), None);
    let malformed = get_orchestrator_graph(&folder, "default", "../x", &Query::default());
    assert_eq!(malformed.unwrap_err().code(), Code::BadRequest);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

    assert!(
        get_orchestrator_graph(&folder, "default", "graph_school_trip", &Query::default())
            .unwrap()
            .is_some()
    );
    let task = get_task(&folder, "default", instance, &Query::default()).unwrap().unwrap();
    assert_eq!(task.occurrence_key.unwrap().as_str(), "2026-W25");
}

#[test]
fn an_unreadable_store_is_named_with_its_place_and_left_alone() {
    let deep = format!(r#"{{"vaults":{{}},"x":{}{}}}"#, "[".repeat(128), "]".repeat(128));
    for (text, code, place) in [
        ("", Code::ParseError, (1, 1)),
        ("{\"vaults\": {\n  \"default\": {", Code::ParseError, (2, 15)),
        ("{\"vaults\": {},}", Code::ParseError, (1, 14)),
        ("\n[]", Code::InvalidStore, (2, 1)),
        (r#"{"name": "a package"}"#, Code::InvalidStore, (1, 1)),
        (r#"{"vaults": []}"#, Code::InvalidStore, (1, 12)),
        (r#"{"vaults": {"default": 1}}"#, Code::InvalidStore, (1, 24)),
        (r#"{"vaults": {"default": {"tasks": {}}}}"#, Code::InvalidStore, (1, 34)),
        (&deep, Code::LimitExceeded, (1, 145)),
    ] {
        let (_folder, path, store) = on_disk(text);
        let seeding = store.seed("default", &loop_store::Seeds::starter()).unwrap_err();
        for error in [store.view_or_seed("default", Scopes::default()).unwrap_err(), seeding] {
            assert_eq!(
                (error.code(), error.position(), error.file()),
                (code, Some(place), Some(&*path)),
                "{text}"
            );
        }
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}

/// A list of 3 MB, in which objects that open as the rows do stand within some rows too.
fn long_list(nested_every: usize) -> Vec<String> {
    let row = |n| {
        let decoys =
            vec![instance("task_decoy", "loop_a", "k"); if n % nested_every == 0 { 3 } else { 0 }];
        let own = json!({"own": decoys, "padding": "x".repeat(900)});
        with(instance(&format!("task_{n}"), "loop_a", "k"), own).to_string()
    };
    (1..=2500).map(row).collect()
}

#[test]
fn a_list_that_threads_share_is_read_as_one_thread_would() {
    let open = |rows: &[String]| {
        let (rows, other) = (rows.join(",\n"), rows.join(","));
        let loops = series("loop_a", json!({}));
        let text = format!(
            "{{\"vaults\":{{\"default\":{{\"tasks\":[{rows}],\"other\":[{other}],\"task_loops\":[{loops}]}}}}}}"
        );
        Store::from_bytes(text)?.view("default", Scopes::default())
    };
    for nested_every in [1, 7, usize::MAX] {
        let impact = open(&long_list(nested_every)).unwrap().impact(&id("loop_a")).unwrap();
        let mut expected: Vec<_> = (1..=2500).map(|n| format!("task_{n}")).collect();
        expected.sort();
        assert_eq!(json!(impact.cascade_task_ids), json!(expected));
    }
    for (line, fault) in [(1700, "{\"artifact_links\":}"), (2500, "")] {
        let mut rows = long_list(usize::MAX);
        rows[line - 1] = fault.into();
        // A trailing comma is reported where it stands, on the line before.
        let expected = line - usize::from(fault.is_empty());
        assert_eq!(open(&rows).unwrap_err().position().unwrap().0, expected);
    }
}
