//! Which occurrence a task stands for, as each query sees it.

use loop_store::loop_schema::{Trigger, format_instant};
use loop_store::{CatchUp, Code, DueOptions};

use super::*;

fn every(every: u32, unit: &str, anchor: &str) -> Value {
    json!({"recurrence": {"kind": "interval", "every": every, "unit": unit, "anchor_at": anchor}})
}

fn cron(expression: &str) -> Value {
    json!({"recurrence": {"kind": "cron", "expression": expression, "anchor_tz": "UTC"}})
}

/// The task of each occurrence of the first days of 2026.
fn paired(view: &View, days: u64) -> String {
    let start = at("2026-01-01T00:00:00Z");
    column(view.agenda(start..start + chrono::Days::new(days)).unwrap(), "occurrences", "task_id")
}

fn proposed(view: &View, now: &str) -> String {
    let due = view.due(at(now), CatchUp::All).due;
    due.first().map(|due| column(due, "proposals", "occurrence_key")).unwrap_or_default()
}

#[test]
fn the_vectors_pair_each_occurrence_and_propose_the_others() {
    let vectors = fs::read_to_string(fixture("vectors/instances.jsonl")).unwrap();
    assert_eq!(vectors.lines().count(), 60);
    for line in vectors.lines() {
        let vector: Value = line.parse().unwrap();
        let (view, now) = (view_of(vector["vault"].clone()), at(vector["now"].as_str().unwrap()));
        let created = at(vector["vault"]["task_loops"][0]["created"].as_str().unwrap());
        let agenda = view.agenda(created..now + chrono::TimeDelta::milliseconds(1)).unwrap();
        let pairs = agenda.occurrences.iter().map(|entry| {
            json!({"occurrence_at": format_instant(entry.occurrence_at), "task_id": entry.task_id})
        });
        assert_eq!(pairs.collect::<Value>(), vector["expect"], "{}", vector["id"]);

        let lacking = vector["expect"].as_array().unwrap().iter();
        let lacking = lacking.filter(|pair| pair["task_id"].is_null());
        let lacking: Vec<_> = lacking.map(|it| at(it["occurrence_at"].as_str().unwrap())).collect();
        let due = view.due(now, CatchUp::All).due;
        let proposals: Vec<_> = due.into_iter().flat_map(|due| due.proposals).collect();
        let times: Vec<_> = proposals.iter().map(|made| made.occurrence_at).collect();
        assert_eq!(times, lacking, "{}", vector["id"]);

        let stored = column(&vector["vault"], "tasks", "occurrence_key");
        let mut keys: std::collections::HashSet<_> = stored.split(' ').collect();
        assert!(proposals.iter().all(|made| keys.insert(made.occurrence_key.as_str())), "{line}");
    }
}

#[test]
fn the_time_decides_before_the_key_and_the_key_before_the_day() {
    let tasks = json!([
        dated("task_time", "2026-01-04", "2026-01-01T09:00:00Z"),
        dated("task_key", "2026-01-02", "2026-01-04T12:00:00Z"),
        dated("task_day", "lazy-1", "2026-01-03T23:59:00Z"),
    ]);
    let view = view_of_loop(rule("FREQ=DAILY"), tasks);
    assert_eq!(paired(&view, 4), "task_time task_key task_day null");

    let twice = |time| {
        paired(&view_of_loop(cron("0 9,17 * * *"), json!([dated("task_a", "lazy-1", time)])), 1)
    };
    assert_eq!(twice("2026-01-01T13:00:00Z"), "task_a null");
    assert_eq!(twice("2026-01-01T13:00:01Z"), "null task_a");
    assert_eq!(twice("2025-12-31T23:59:00Z"), "null null");
}

#[test]
fn tasks_at_the_anchor_take_the_earliest_free_occurrences() {
    // Knowtation copies the anchor's text, even one with no offset.
    for (anchor, zone, second) in [
        ("2026-01-01T09:00:00Z", "UTC", "2026-01-02T09:00:00Z"),
        ("2026-01-01T20:00", "Asia/Tokyo", "2026-01-02T11:00:00Z"),
    ] {
        let tasks = json!([
            dated("task_1", "lazy-1", anchor),
            dated("task_again", "lazy-1", anchor),
            dated("task_3", "lazy-2", anchor),
            dated("task_2", "2026-01-02", second),
        ]);
        let view = view_of_loop(with(every(1, "day", anchor), json!({"timezone": zone})), tasks);
        assert_eq!(paired(&view, 4), "task_1 task_2 task_3 null");
    }
}

#[test]
fn the_walk_ends_where_knowtation_made_a_task_by_its_own_count() {
    let due = |key| {
        let task = dated("task_a", key, "2026-01-01T09:00:00Z");
        let task = with(task, json!({"created": "2026-01-03T10:00:00Z"}));
        let view = view_of_loop(every(1, "day", "2026-01-01T09:00:00Z"), json!([task]));
        proposed(&view, "2026-01-04T12:00:00Z")
    };
    assert_eq!(due("lazy-1"), "2026-01-04");
    assert_eq!(due("2026-01-01"), "2026-01-02 2026-01-03 2026-01-04");
}

#[test]
fn the_walk_ends_at_a_past_task_of_no_occurrence_and_at_since() {
    let stray = |time| view_of_loop(rule("FREQ=WEEKLY"), json!([dated("task_a", "old", time)]));
    let now = "2026-01-16T00:00:00Z";
    assert_eq!(proposed(&stray("2026-01-12T09:00:00Z"), now), "2026-W03");
    assert_eq!(proposed(&stray("2026-01-19T09:00:00Z"), now), "2026-W01 2026-W02 2026-W03");

    for (since, missed) in [("2026-01-08T09:00:00Z", 2), ("2026-01-08T09:00:01Z", 1)] {
        let options: DueOptions = serde_json::from_value(json!({"since": since})).unwrap();
        let due = view_of_loop(rule("FREQ=WEEKLY"), json!([])).due_with(at(now), &options);
        assert_eq!(due.unwrap().due[0].missed, missed);
    }
}

#[test]
fn an_occurrence_whose_key_is_taken_is_proposed_under_its_local_time() {
    let mut changes = with(rule("FREQ=DAILY"), json!({"timezone": "Europe/Berlin"}));
    changes["recurrence"]["anchor_tz"] = "Europe/Berlin".into();
    let usurper = dated("task_a", "2026-01-02", "2026-01-01T09:00:00Z");
    let view = view_of_loop(changes.clone(), json!([usurper]));
    assert_eq!(proposed(&view, "2026-01-03T12:00:00Z"), "2026-01-02T10:00 2026-01-03");

    let propose = |view: &View, key: Option<&str>| {
        let made =
            view.propose(&id("loop_a"), key.map(id).as_ref(), None, at("2026-01-02T00:00:00Z"));
        made.map(|made| made.occurrence_key.to_string()).map_err(|error| error.code())
    };
    for key in [None, Some("2026-01-02"), Some("2026-01-02T10:00")] {
        assert_eq!(propose(&view, key).unwrap(), "2026-01-02T10:00");
    }
    assert_eq!(propose(&view, Some("2026-01-03T10:00")), Err(Code::NoOccurrence));

    let stored = json!([usurper, instance("task_b", "loop_a", "2026-01-02T10:00")]);
    let view = view_of_loop(changes, stored);
    assert_eq!(propose(&view, Some("2026-01-02T10:00")), Err(Code::OccurrenceExists));

    // Under cron, the local time is the key that is taken.
    let usurper = dated("task_a", "2026-01-02T09:00", "2026-01-01T09:00:00Z");
    let view = view_of_loop(cron("0 9 * * *"), json!([usurper]));
    assert_eq!(proposed(&view, "2026-01-02T12:00:00Z"), "2026-01-02T09:00.2");
}

#[test]
fn wake_gives_each_target_what_propose_gives() {
    let classroom = json!({"kind": "assignment", "scope": "project"});
    let vault = json!({
        "task_loops": [
            series("loop_a", rule("FREQ=WEEKLY")), series("loop_class", classroom),
            series("loop_daily", rule("FREQ=DAILY")), series("loop_source", json!({})),
        ],
        "orchestrator_graphs": [graph("graph_a", &["loop_a", "loop_class", "loop_daily"].map(|to| ("loop_source", to)))],
    });
    let view = store_of(&vault).view("default", Scopes::of_role("editor")).unwrap();
    let (key, now) = (id("2026-W02"), at("2026-02-01T00:00:00Z"));
    let woken = view.wake(&id("loop_source"), Trigger::OnPass, Some(&key), now).unwrap().wake;
    let times: Vec<_> = woken.iter().map(|it| Some(it.proposal.as_ref()?.occurrence_at)).collect();
    assert_eq!(times, [Some(at("2026-01-08T09:00:00Z")), None, None]);

    let class = id("loop_class");
    let refusals = [
        view.propose(&class, Some(&key), None, now).unwrap_err(),
        view.propose_pause(&class).unwrap_err(),
        view.propose_cancel(&class).unwrap_err(),
    ];
    assert_eq!(refusals.map(|error| error.code()), [Code::TaskClassroomAuthorityRequired; 3]);
}

#[test]
fn only_an_active_loop_can_be_paused_and_any_can_be_cancelled() {
    let view = lived_in("viewer");
    let pause = json!(view.propose_pause(&id("loop_piano")).unwrap());
    assert_eq!(
        with(pause, json!({"intent": ""})),
        json!({"proposal_kind": "task_loop_pause", "intent": "", "loop_id": "loop_piano", "base_state_id": "loopst1_fdefd3c4acea24d5"})
    );
    assert_eq!(view.propose_pause(&id("loop_garden")).unwrap_err().code(), Code::LoopNotActive);
    let cancel = view.propose_cancel(&id("loop_garden")).unwrap();
    assert_eq!(json!(cancel)["proposal_kind"], "task_loop_cancel");
}

#[test]
fn tasks_that_share_an_id_are_each_listed_once_across_pages() {
    let shared = |of, key, due| with(instance("task_x", of, key), json!({"due_at": due}));
    let view = view_of(json!({"tasks": [
        task("task_x", json!({"due_at": "2026-01-03"})),
        shared("loop_b", "k", "2026-01-03"),
        shared("loop_a", "k", "2026-01-01"),
        shared("loop_a", "k", "2026-01-02"),
        shared("loop_a", "other", "2026-01-03"),
        task("task_y", json!({"due_at": "2026-01-02"})),
    ]}));
    let page = |filter| view.list_tasks(&serde_json::from_value(filter).unwrap()).unwrap();
    let (mut cursor, mut seen) = (json!({}), Vec::new());
    while let Some(row) = page(with(cursor, json!({"limit": 1}))).tasks.pop() {
        cursor = json!({"after_id": row.task_id, "after_loop": row.loop_ref, "after_key": row.occurrence_key});
        seen.push(row);
    }
    assert_eq!(seen, page(json!({})).tasks);
    assert_eq!(column(json!({"it": seen}), "it", "loop_ref"), "loop_a null loop_b loop_a null");
    assert_eq!(page(json!({"after_id": "task_x"})).tasks, []);
    assert_eq!(view.get_task(&id("task_x")).unwrap().task.loop_ref, None);
}
