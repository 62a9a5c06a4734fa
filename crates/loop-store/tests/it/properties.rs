use loop_store::loop_schema::Trigger;
use loop_store::{CatchUp, GraphFormat, Mode, Seeds};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::seeding::only_adds;
use super::*;

// Few names, so that rows collide and point at each other.
const LOOPS: &[&str] = &["loop_a", "loop_b", "loop_school_trip"];
const TASKS: &[&str] = &["task_a", "task_b", "task_c", "task_d"];
const KEYS: &[&str] = &["2026-01-02", "2026-01-04", "2026-W02", "2026-W25"];
const SCOPES: &[&str] = &["personal", "personal", "project", "org", "damaged"];

fn vaults() -> impl Strategy<Value = Value> {
    let rules =
        select(vec![json!({}), rule("FREQ=DAILY"), rule("FREQ=WEEKLY"), rule("FREQ=NEVER")]);
    let loops = (select(LOOPS), rules, select(&["active", "active", "paused"][..]), any::<u8>())
        .prop_map(|(id, rule, status, n)| {
            series(id, with(rule, json!({"status": status, "title": n.to_string()})))
        });
    let tasks =
        (select(TASKS), select(LOOPS), select(KEYS), 1..4).prop_map(|(id, series, key, day)| {
            with(instance(id, series, key), json!({"due_at": format!("2026-01-0{day}")}))
        });
    let graphs =
        vec((select(LOOPS), select(LOOPS)), 1..4).prop_map(|edges| graph("graph_a", &edges));
    fn rows(row: impl Strategy<Value = Value>) -> impl Strategy<Value = Vec<Value>> {
        let damage = select(vec![json!({}), json!({}), json!({}), json!({"title": ""})]);
        let row = (row, select(SCOPES), damage)
            .prop_map(|(row, scope, damage)| with(with(row, damage), json!({"scope": scope})));
        vec(row, 0..7)
    }
    (rows(loops), rows(tasks), rows(graphs))
        .prop_map(|(loops, tasks, graphs)| json!({"task_loops": loops, "tasks": tasks, "orchestrator_graphs": graphs}))
}

/// The answer of every query, refusals and their wording included.
fn answers(view: &View) -> Vec<Value> {
    let (now, graph) = (at("2026-01-06T00:00:00Z"), "graph_a".parse().unwrap());
    let mut all = vec![
        json!(view.due(now, CatchUp::All)),
        json!(view.agenda(at("2026-01-01T00:00:00Z")..now)),
        json!(view.history(now, &Default::default())),
        json!(view.list_tasks(&Default::default()).unwrap().left_out),
        json!(view.list_task_loops(&Default::default()).unwrap().left_out),
        json!(view.get_orchestrator_graph(&graph)),
        json!(view.draw_graph(&graph, GraphFormat::Text)),
    ];
    for filter in
        [json!({}), json!({"limit": 1}), json!({"scope": "project"}), json!({"status": "paused"})]
    {
        all.push(json!(view.list_task_loops(&serde_json::from_value(filter).unwrap())));
    }
    for id in TASKS {
        all.push(json!(view.get_task(&id.parse().unwrap())));
        all.push(json!(
            view.list_tasks(&serde_json::from_value(json!({"after_id": id, "limit": 1})).unwrap())
        ));
    }
    for id in LOOPS {
        all.push(json!(view.list_tasks(&serde_json::from_value(json!({"loop_ref": id})).unwrap())));
        let id = id.parse().unwrap();
        all.extend([json!(view.get_task_loop(&id, Mode::Validate)), json!(view.impact(&id))]);
        for key in KEYS.iter().map(|key| key.parse().ok()).chain([None]) {
            all.push(json!(view.propose(&id, key.as_ref(), None, now)));
            all.push(json!(view.wake(&id, Trigger::OnPass, key.as_ref(), now)));
        }
    }
    all
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(2026),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn deleting_hidden_rows_changes_no_answer(vault in vaults(), role in select(&["viewer", "editor"][..])) {
        let mut pruned = vault.clone();
        for rows in pruned.as_object_mut().unwrap().values_mut() {
            let visible = |row: &Value| row["scope"] == "personal" || (role == "editor" && row["scope"] == "project");
            rows.as_array_mut().unwrap().retain(visible);
        }
        let view = |vault| store_of(vault).view("default", Scopes::of_role(role)).unwrap();
        prop_assert_eq!(answers(&view(&vault)), answers(&view(&pruned)));
    }

    #[test]
    fn seeding_only_adds_and_seeding_twice_changes_nothing(
        mut vault in vaults(),
        absent in select(&["", "tasks", "task_loops"][..]),
        name in select(&["default", "new \"vault\"", "__proto__"][..]),
        foreign in any::<String>(),
        pretty in any::<bool>(),
    ) {
        vault.as_object_mut().unwrap().remove(absent);
        let old = json!({"vaults": {"default": with(vault, json!({"foreign": [foreign, "NUMBERS"]}))}, "z": {}});
        let old = if pretty { format!("{old:#}") } else { old.to_string() };
        let old = old.replace("\"NUMBERS\"", "[1.10, 1E+2, 12345678901234567890123]");
        let (_folder, path, store) = on_disk(&old);

        let seeded = store.seed(name, &Seeds::starter()).unwrap().seeded;
        let new = fs::read_to_string(&path).unwrap();
        prop_assert!(only_adds(&old, &new));

        // Taking the added rows away again leaves the old store.
        let (before, mut after): (Value, Value) = (old.parse().unwrap(), new.parse().unwrap());
        let mut added = 0;
        after["vaults"][name].as_object_mut().unwrap().retain(|bucket, rows| {
            let kept = before["vaults"][name][bucket].as_array().map(Vec::len);
            added += rows.as_array_mut().unwrap().split_off(kept.unwrap_or(0)).len();
            kept.is_some()
        });
        after["vaults"].as_object_mut().unwrap().retain(|vault, _| vault == "default");
        prop_assert_eq!((after, added), (before, seeded));
        prop_assert!(seeded >= 6);

        prop_assert_eq!(store.seed(name, &Seeds::starter()).unwrap().seeded, 0);
        prop_assert_eq!(fs::read_to_string(&path).unwrap(), new);
    }

    #[test]
    fn a_stored_proposal_is_never_proposed_again(mut vault in vaults(), day in 1..29) {
        let now = at(&format!("2026-02-{day:02}T12:00:00Z"));
        let proposals = view_of(vault.clone()).due(now, CatchUp::All).due.into_iter().flat_map(|due| due.proposals);
        let proposals: Vec<_> = proposals.collect();
        for (n, made) in proposals.iter().enumerate() {
            let stored = instance(&format!("task_{n}"), made.loop_id.as_str(), made.occurrence_key.as_str());
            vault["tasks"].as_array_mut().unwrap().push(stored);
        }
        let view = view_of(vault);
        prop_assert_eq!(view.due(now, CatchUp::All).due, []);
        for made in proposals {
            let again = view.propose(&made.loop_id, Some(&made.occurrence_key), None, now);
            prop_assert_eq!(again.unwrap_err().code(), loop_store::Code::OccurrenceExists);
        }
    }
}
