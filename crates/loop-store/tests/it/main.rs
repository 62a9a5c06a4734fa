//! The store, through its public API.

#![allow(clippy::cast_possible_truncation, clippy::unwrap_used)]

mod check;
mod damage;
mod freshness;
mod history;
mod instances;
mod memory;
mod orchestrator;
mod properties;
mod reads;
mod seeding;
mod wire;
mod year;

use std::fs;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use loop_store::{STORE_FILE, Scopes, Store, View};
use serde_json::{Value, json};

fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(path)
}

fn lived_in_text() -> String {
    fs::read_to_string(fixture("stores/lived-in").join(STORE_FILE)).unwrap()
}

fn lived_in(role: &str) -> View {
    Store::from_bytes(lived_in_text()).unwrap().view("default", Scopes::of_role(role)).unwrap()
}

/// A data folder with a store file, and the file's path.
fn on_disk(bytes: impl AsRef<[u8]>) -> (tempfile::TempDir, PathBuf, Store) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(STORE_FILE);
    fs::write(&path, bytes).unwrap();
    let store = Store::open(&folder).unwrap();
    (folder, path, store)
}

fn at(text: &str) -> DateTime<Utc> {
    text.parse().unwrap()
}

fn with(mut record: Value, changes: Value) -> Value {
    record.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    record
}

fn series(id: &str, changes: Value) -> Value {
    let record = json!({
        "schema": "knowtation.task_loop/v0", "loop_id": id, "kind": "personal", "scope": "personal",
        "status": "active", "title": "A loop", "workspace_id": "ws", "recurrence": {"kind": "manual"},
        "timezone": "UTC", "boundary_policy": "observe_only", "memory_links": [],
        "created": "2026-01-01T00:00:00Z", "updated": "2026-01-01T00:00:00Z",
    });
    with(record, changes)
}

/// The changes that make a loop occur by a rule, from 09:00 UTC on Thursday 1 January 2026.
fn rule(rule: &str) -> Value {
    json!({"recurrence": {"kind": "rrule", "rrule": rule, "dtstart": "2026-01-01T09:00:00Z", "anchor_tz": "UTC"}})
}

fn task(id: &str, changes: Value) -> Value {
    let record = json!({
        "schema": "knowtation.task/v0", "task_id": id, "kind": "personal", "scope": "personal",
        "status": "pending", "title": "A task", "workspace_id": "ws", "due_at": null,
        "artifact_links": [], "created": "2026-01-01T00:00:00Z", "updated": "2026-01-01T00:00:00Z",
    });
    with(record, changes)
}

fn instance(id: &str, series: &str, key: &str) -> Value {
    task(id, json!({"loop_ref": series, "occurrence_key": key}))
}

/// A graph of `on_pass` edges, whose ends are its nodes.
fn graph(id: &str, edges: &[(&str, &str)]) -> Value {
    let nodes: std::collections::BTreeSet<_> =
        edges.iter().flat_map(|edge| [edge.0, edge.1]).collect();
    let edges: Vec<_> = edges
        .iter()
        .map(|(from, to)| json!({"from": from, "to": to, "trigger": "on_pass"}))
        .collect();
    json!({
        "schema": "knowtation.orchestrator_graph/v0", "graph_id": id, "scope": "personal",
        "workspace_id": "ws", "title": "A graph", "nodes": nodes, "edges": edges,
        "composition_tier": "personal_safe", "created": "2026-01-01", "updated": "2026-01-01",
    })
}

fn store_of(vault: &Value) -> Store {
    Store::from_bytes(json!({"vaults": {"default": vault}}).to_string()).unwrap()
}

fn view_of(vault: Value) -> View {
    store_of(&vault).view("default", Scopes::default()).unwrap()
}

/// One field of each item of a list in an answer, joined by spaces.
fn column(answer: impl serde::Serialize, list: &str, field: &str) -> String {
    let answer = serde_json::to_value(answer).unwrap();
    let cell =
        |row: &Value| row[field].as_str().map_or_else(|| row[field].to_string(), String::from);
    answer[list].as_array().unwrap().iter().map(cell).collect::<Vec<_>>().join(" ")
}

fn id<T: std::str::FromStr<Err = loop_store::Error>>(text: &str) -> T {
    text.parse().unwrap()
}

/// A task of `loop_a` with a key and a time.
fn dated(id: &str, key: &str, time: &str) -> Value {
    with(instance(id, "loop_a", key), json!({"occurrence_at": time}))
}

/// A vault of `loop_a` and its tasks.
fn view_of_loop(changes: Value, tasks: Value) -> View {
    view_of(json!({"task_loops": [series("loop_a", changes)], "tasks": tasks}))
}
