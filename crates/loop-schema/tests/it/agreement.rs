//! The checker, the types and the exported schemas give one verdict.

use std::sync::LazyLock;

use loop_schema::schemas::{self, Validator};
use loop_schema::{Code, OrchestratorGraph, RecordKind, Task, TaskLoop, check_record};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

/// Valid records that have every optional field between them, and unknown ones.
fn records() -> Vec<(RecordKind, Value)> {
    let with = |text: &str, more: Value| {
        let mut record: Value = text.parse().unwrap();
        record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        record["unknown"] = json!({"kept": [1.5]});
        record
    };
    let time = "2026-06-02T09:00-07:00";
    let series = |recurrence| {
        let more = json!({"recurrence": recurrence, "flow_id": "f", "until_at": time, "memory_links": [{"kind": "note", "ref": "n:1"}]});
        (
            RecordKind::Loop,
            with(
                include_str!("../../../../fixtures/task-loops/starter/loop_school_trip.json"),
                more,
            ),
        )
    };
    let task = json!({
        "assignee_ref": format!("uid_hash:{}", "a".repeat(64)), "assigner_ref": "x", "run_ref": "run_a", "skip_reason": "ill",
        "artifact_links": [{"kind": "media", "ref": "m#1"}],
    });
    vec![
        series(json!({"kind": "manual", "unknown": 1})),
        series(json!({"kind": "on_wake", "source_loop_ref": "loop_a"})),
        series(json!({"kind": "cron", "expression": "@daily", "anchor_tz": "UTC"})),
        series(json!({"kind": "interval", "every": 2, "unit": "week", "anchor_at": time})),
        series(
            json!({"kind": "rrule", "rrule": "FREQ=DAILY", "dtstart": time, "anchor_tz": "UTC", "exdates": [time], "source_ical": "x"}),
        ),
        (
            RecordKind::Task,
            with(
                include_str!("../../../../fixtures/tasks/starter/task_school_trip_2026_w25.json"),
                task,
            ),
        ),
        (
            RecordKind::Graph,
            with(
                include_str!(
                    "../../../../fixtures/orchestrator-graphs/starter/graph_school_trip.json"
                ),
                json!({}),
            ),
        ),
    ]
}

fn through_the_type(kind: RecordKind, record: &Value) -> Option<Value> {
    let text = record.to_string();
    match kind {
        RecordKind::Loop => serde_json::from_str::<TaskLoop>(&text).ok().map(|typed| json!(typed)),
        RecordKind::Task => serde_json::from_str::<Task>(&text).ok().map(|typed| json!(typed)),
        _ => serde_json::from_str::<OrchestratorGraph>(&text).ok().map(|typed| json!(typed)),
    }
}

fn pointers(value: &Value, at: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(map) => {
            map.iter().map(|(key, child)| (format!("{at}/{key}"), child)).collect()
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(index, child)| (format!("{at}/{index}"), child))
            .collect(),
        _ => Vec::new(),
    };
    children
        .into_iter()
        .flat_map(|(at, child)| pointers(child, &at).into_iter().chain([at]))
        .collect()
}

/// `None` removes the value.
fn replacements() -> Vec<Option<Value>> {
    let plain = json!([
        null, true, 0, 1, 1.0, 1.5, -1, 4_294_967_295_u64, 4_294_967_296_u64, [], [[]], ["loop_a"], ["manual"], ["note", "n:1"], {},
        {"kind": "manual"}, {"kind": "note", "ref": "n:1", "body": "x"}, {"active": null}, "", " ", "\u{a0}", "\u{feff}", "\u{85}", "x",
        "*", "agent_a", "agent_", "agent_A", "Active", "active", "org", "manual", "cron", "loop_a", "loop_a\n", "graph_a", "2026-06-02", "2026-06-02T09:00", "2026-06-02T24:00Z",
        "2026-06-02T09:00:60Z", "2026-02-29", "2028-02-29", "2100-02-29", "2026-04-31T00:00:00.5+0200", "2026-06-02t09:00z", "٢٠٢٦-06-02",
        "x".repeat(256), "🎹".repeat(100), "x".repeat(257), "x".repeat(513),
    ]);
    plain.as_array().unwrap().iter().cloned().map(Some).chain([None]).collect()
}

fn mutate(record: &mut Value, pointer: &str, replacement: Option<Value>) {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    match (replacement, record.pointer_mut(parent).unwrap()) {
        (Some(value), parent) => *parent.pointer_mut(&format!("/{key}")).unwrap() = value,
        (None, Value::Array(items)) => drop(items.remove(key.parse().unwrap())),
        (None, parent) => drop(parent.as_object_mut().unwrap().remove(key)),
    }
}

/// The verdicts of the checker and of the schema.
fn verdicts(kind: RecordKind, record: &Value) -> [bool; 2] {
    static SCHEMAS: LazyLock<[Validator; 3]> =
        LazyLock::new(|| ["loop", "graph", "task"].map(|name| Validator::new(name).unwrap()));
    [
        check_record(kind, &record.to_string()).unwrap().is_empty(),
        SCHEMAS[kind as usize].validate(record).is_empty(),
    ]
}

#[test]
fn a_valid_record_survives_a_round_trip_with_its_unknown_fields() {
    for (kind, record) in records() {
        assert_eq!(verdicts(kind, &record), [true; 2]);
        assert_eq!(through_the_type(kind, &record), Some(record));
    }
}

#[test]
fn every_single_change_gets_one_verdict() {
    let mut disagreements = std::collections::BTreeSet::new();
    for (kind, valid) in records() {
        for pointer in pointers(&valid, "") {
            for replacement in replacements() {
                let mut record = valid.clone();
                mutate(&mut record, &pointer, replacement.clone());
                let ([checker, schema], typed) =
                    (verdicts(kind, &record), through_the_type(kind, &record).is_some());
                if checker != schema || checker != typed {
                    disagreements.insert(format!(
                        "{pointer} = {:.40}: checker {checker}, schema {schema}, type {typed}",
                        json!(replacement).to_string()
                    ));
                }
            }
        }
    }
    assert!(disagreements.is_empty(), "{disagreements:#?}");
}

#[test]
fn the_checker_reports_every_fault_with_its_code_and_pointer() {
    let (kind, mut record) = records().swap_remove(3);
    for (pointer, value) in [
        ("/memory_links/0/ref", Some(json!("a b"))),
        ("/recurrence/every", Some(json!(0))),
        ("/scope", None),
    ] {
        mutate(&mut record, pointer, value);
    }
    let findings = check_record(kind, &record.to_string()).unwrap();
    let found: Vec<_> = findings.iter().map(|finding| (finding.code, &*finding.path)).collect();
    assert_eq!(
        found,
        [
            (Code::InvalidRecord, "/scope"),
            (Code::InvalidRecord, "/memory_links/0/ref"),
            (Code::InvalidInterval, "/recurrence/every")
        ]
    );
}

#[test]
fn a_completed_task_is_read_as_done_with_a_warning() {
    let (kind, mut task) = records().swap_remove(5);
    task["status"] = json!("completed");
    assert_eq!(through_the_type(kind, &task).unwrap()["status"], "done");
    let findings = check_record(kind, &task.to_string()).unwrap();
    let found: Vec<_> = findings.iter().map(|it| (it.code, it.is_error(), &*it.path)).collect();
    assert_eq!(found, [(Code::NonstandardStatus, false, "/status")]);
}

#[test]
fn every_schema_stands_alone() {
    assert!(schemas::names().count() > 20);
    for name in schemas::names() {
        let schema: Value = schemas::get(name).unwrap().parse().unwrap();
        assert!(
            schema["description"].is_string() && schema["$id"].as_str().unwrap().ends_with(name),
            "{name}"
        );
        assert_ne!(Validator::new(name).unwrap().validate(&json!(7)), [], "{name}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(1000))]

    #[test]
    fn several_changes_get_one_verdict(
        (kind, mut record) in select(records()),
        changes in proptest::collection::vec((any::<Index>(), select(replacements())), 1..4),
    ) {
        for (place, replacement) in changes {
            let pointer = place.get(&pointers(&record, "")).clone();
            mutate(&mut record, &pointer, replacement);
        }
        let [checker, schema] = verdicts(kind, &record);
        prop_assert_eq!(checker, schema, "{}", record);
    }
}
