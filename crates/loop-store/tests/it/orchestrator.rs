use loop_store::loop_schema::{StoredLoop, Trigger};
use loop_store::{CatchUp, Code, GraphFormat, state_id};

use super::*;

#[test]
fn state_ids_match_the_vectors() {
    #[derive(serde::Deserialize)]
    struct Vector {
        r#loop: StoredLoop,
        state_id: String,
    }
    let vectors = fs::read_to_string(fixture("vectors/state-ids.jsonl")).unwrap();
    assert!(vectors.lines().count() > 5);
    for line in vectors.lines() {
        let vector: Vector = serde_json::from_str(line).unwrap();
        assert_eq!(state_id(&vector.r#loop), vector.state_id, "{line}");
    }
}

#[test]
fn a_state_id_ignores_spelling_but_not_values() {
    let id = |recurrence: &str| {
        let text = series("loop_a", json!({"recurrence": "HERE"})).to_string();
        state_id(&serde_json::from_str(&text.replace("\"HERE\"", recurrence)).unwrap())
    };
    let plain = id(r#"{"a":"é/\n","b":[100,0,null]}"#);
    assert_eq!(id(r#"{"b":0, "b":[1.0e2,-0.0,1e999], "\u0061":"\u00e9\/\u000a"}"#), plain);
    assert_ne!(id(r#"{"a":"é/\n","b":[100,0.5,null]}"#), plain);
}

#[test]
fn the_lived_in_store_has_two_piano_lessons_due() {
    let due = lived_in("viewer").due(at("2026-12-15T00:00:00Z"), CatchUp::Latest);
    assert_eq!((column(&due, "due", "loop_id"), due.due[0].missed), ("loop_piano".into(), 2));
    assert_eq!(column(&due.due[0], "proposals", "occurrence_key"), "2026-W51-1");
    assert_eq!(column(&due.due[0], "proposals", "base_state_id"), "loopst1_fdefd3c4acea24d5");
    assert_eq!(column(&due, "skipped", "code"), "invalid_recurrence invalid_rrule");
    assert_eq!(due.next_wake_at, Some(at("2026-12-16T17:00:00Z")));

    let all = lived_in("viewer").due(at("2026-12-15T00:00:00Z"), CatchUp::All);
    assert_eq!(column(&all.due[0], "proposals", "occurrence_key"), "2026-W50-5 2026-W51-1");
}

#[test]
fn due_stops_at_an_instance_at_creation_or_at_the_cap() {
    let missed = |changes, tasks: Value, now| {
        let view = view_of(
            json!({"task_loops": [series("loop_a", with(rule("FREQ=DAILY"), changes))], "tasks": tasks}),
        );
        view.due(at(now), CatchUp::All)
            .due
            .first()
            .map(|due| (due.missed, due.proposals.len(), due.truncated))
    };
    let (none, fifth) = (|| json!({}), "2026-01-05T09:00:00Z");
    assert_eq!(missed(none(), json!([]), fifth), Some((5, 5, false)));
    assert_eq!(missed(none(), json!([]), "2026-01-05T08:59:59Z"), Some((4, 4, false)));
    assert_eq!(
        missed(json!({"created": "2026-01-04T09:00:00Z"}), json!([]), fifth),
        Some((2, 2, false))
    );
    assert_eq!(missed(json!({"status": "paused"}), json!([]), fifth), None);

    let third = instance("task_a", "loop_a", "2026-01-03");
    assert_eq!(missed(none(), json!([third]), fifth), Some((2, 2, false)));
    assert_eq!(
        missed(none(), json!([with(third, json!({"scope": "org"}))]), fifth),
        Some((5, 5, false))
    );
    let by_time = json!({"occurrence_at": "2026-01-05T10:00+01:00", "status": "cancelled"});
    assert_eq!(
        missed(none(), json!([with(instance("task_a", "loop_a", "other"), by_time)]), fifth),
        None
    );

    // 19 July is the 200th day of 2026.
    assert_eq!(missed(none(), json!([]), "2026-07-19T09:00:00Z"), Some((200, 200, false)));
    assert_eq!(missed(none(), json!([]), "2026-07-20T09:00:00Z"), Some((200, 200, true)));
}

#[test]
fn propose_names_an_occurrence_or_says_why_not() {
    let propose = |id: &str, key: Option<&str>, time: Option<&str>| {
        let key = key.map(|key| key.parse().unwrap());
        let proposal = lived_in("viewer").propose(
            &id.parse().unwrap(),
            key.as_ref(),
            time.map(at),
            at("2026-12-06T00:00:00Z"),
        );
        proposal
            .map(|made| format!("{} {:?}", made.occurrence_key, made.due_at))
            .map_err(|error| error.code())
    };
    assert_eq!(propose("loop_piano", None, None).unwrap(), "2026-W50-5 2026-12-11T17:00:00Z");
    assert_eq!(
        propose("loop_piano", Some("2026-W40-3"), None).unwrap(),
        "2026-W40-3 2026-09-30T16:00:00Z"
    );
    assert_eq!(propose("loop_piano2", Some("k"), None).unwrap(), "k 2026-12-06T00:00:00Z");
    assert_eq!(
        propose("loop_piano2", Some("k"), Some("2027-01-01T00:00:00Z")).unwrap(),
        "k 2027-01-01T00:00:00Z"
    );
    for (id, key, time, code) in [
        ("loop_piano", Some("2026-W50-1"), None, Code::OccurrenceExists),
        ("loop_piano", Some("2026-W50-2"), None, Code::NoOccurrence),
        ("loop_piano", None, Some("2027-01-01T00:00:00Z"), Code::BadRequest),
        ("loop_piano2", None, None, Code::BadRequest),
        ("loop_course", None, None, Code::NoOccurrence),
        ("loop_garden", None, None, Code::LoopNotActive),
        ("loop_legacy", None, None, Code::InvalidRrule),
        ("loop_mentor", None, None, Code::UnknownTaskLoop),
    ] {
        assert_eq!(propose(id, key, time), Err(code), "{id} {key:?}");
    }
}

#[test]
fn the_agenda_merges_loops_in_time_order_up_to_its_cap() {
    let agenda =
        lived_in("viewer").agenda(at("2026-11-30T17:00:00Z")..at("2026-12-09T17:00:00Z")).unwrap();
    assert_eq!(
        column(&agenda, "occurrences", "occurrence_key"),
        "2026-W49-1 2026-11 2026-W49-3 2026-W49-5 2026-W50-1"
    );
    assert_eq!(
        column(&agenda, "occurrences", "task_id"),
        "null task_rent_2026_11 null null task_piano_2026_w50_1"
    );

    let view = view_of(json!({"task_loops": [series("loop_a", rule("FREQ=DAILY"))]}));
    let start = at("2026-01-01T00:00:00Z");
    for (days, truncated) in [(10_000, false), (10_001, true)] {
        let agenda = view.agenda(start..start + chrono::Days::new(days)).unwrap();
        assert_eq!((agenda.occurrences.len(), agenda.truncated), (10_000, truncated));
    }
    assert_eq!(
        view.agenda(start..at("2025-01-01T00:00:00Z")).unwrap_err().code(),
        Code::BadRequest
    );
}

#[test]
fn wake_goes_one_hop_to_each_live_target_once() {
    let targets = ["loop_b", "loop_done", "loop_paused", "loop_ended", "loop_hidden", "loop_gone"];
    let view = view_of(json!({
        "task_loops": [
            series("loop_a", json!({})), series("loop_b", json!({})), series("loop_c", json!({})),
            series("loop_done", json!({})), series("loop_paused", json!({"status": "paused"})),
            series("loop_ended", json!({"until_at": "2026-01-31"})), series("loop_hidden", json!({"scope": "org"})),
        ],
        "orchestrator_graphs": [
            graph("graph_b", &targets.map(|to| ("loop_a", to))),
            graph("graph_a", &[("loop_a", "loop_b"), ("loop_b", "loop_c")]),
            with(graph("graph_hidden", &[("loop_a", "loop_c")]), json!({"scope": "org"})),
        ],
        "tasks": [instance("task_a", "loop_done", "k")],
    }));
    let now = at("2026-02-01T00:00:00Z");
    let wake = |trigger| {
        view.wake(&"loop_a".parse().unwrap(), trigger, Some(&"k".parse().unwrap()), now).unwrap()
    };
    let woken = wake(Trigger::OnPass);
    assert_eq!(column(&woken, "wake", "loop_id"), "loop_b loop_done");
    assert_eq!(column(&woken, "wake", "graph_id"), "graph_a graph_b");
    assert_eq!(woken.wake[0].proposal.as_ref().unwrap().occurrence_at, now);
    assert_eq!(woken.wake[1].proposal, None);
    assert_eq!(wake(Trigger::OnConflict).wake, []);
}

#[test]
fn impact_lists_the_open_instances() {
    let statuses = ["pending", "in_progress", "blocked", "done", "cancelled"];
    let tasks = statuses.map(|status| {
        with(instance(&format!("task_{status}"), "loop_a", status), json!({"status": status}))
    });
    let view = view_of(json!({"task_loops": [series("loop_a", json!({}))], "tasks": tasks}));
    let impact = view.impact(&"loop_a".parse().unwrap()).unwrap();
    assert_eq!(
        json!(impact.cascade_task_ids),
        json!(["task_blocked", "task_in_progress", "task_pending"])
    );
}

#[test]
fn a_drawing_ends_on_a_cycle_and_a_title_stays_in_its_string() {
    let view = view_of(json!({
        "task_loops": [series("loop_a", json!({"title": "\"];\n<b>\\"}))],
        "orchestrator_graphs": [graph("graph_a", &[("loop_a", "loop_b"), ("loop_b", "loop_a")])],
    }));
    let line = |format, n| {
        view.draw_graph(&"graph_a".parse().unwrap(), format)
            .unwrap()
            .lines()
            .nth(n)
            .map(String::from)
    };
    assert_eq!(line(GraphFormat::Text, 1).unwrap(), r#"loop_a: "];\n<b>\"#);
    assert_eq!(line(GraphFormat::Text, 3).unwrap(), "   └─ on_pass → loop_a (shown above)");
    assert_eq!(line(GraphFormat::Text, 4), None);
    assert_eq!(line(GraphFormat::Dot, 2).unwrap(), r#"    loop_a [label="loop_a: \"];\\n<b>\\"];"#);
    assert_eq!(
        line(GraphFormat::Mermaid, 1).unwrap(),
        r#"    loop_a["loop_a: #34;#93;#59;#92;n#60;b#62;#92;"]"#
    );
}

#[test]
fn a_store_that_is_large_enough_for_threads_is_answered_whole_and_in_order() {
    let ids: Vec<_> = (0..1200).map(|n| format!("loop_{n:04}")).collect();
    let padded = with(rule("FREQ=DAILY"), json!({"padding": "x".repeat(8000)}));
    let loops: Vec<_> = ids.iter().rev().map(|id| series(id, padded.clone())).collect();
    let (_folder, _, store) =
        on_disk(json!({"vaults": {"default": {"task_loops": loops}}}).to_string());
    let due = store
        .view("default", Scopes::default())
        .unwrap()
        .due(at("2026-01-02T00:00:00Z"), CatchUp::Latest);
    assert_eq!(column(due, "due", "loop_id"), ids.join(" "));
}
