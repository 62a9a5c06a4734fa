//! The answers through serde, as another program holds them.

use loop_store::loop_schema::{Stored, StoredGraph, StoredLoop, TaskLoopGet, Trigger};
use loop_store::{CatchUp, HistoryOptions, Mode, state_id};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::*;

#[track_caller]
fn survives<T: Serialize + DeserializeOwned + PartialEq + std::fmt::Debug>(answer: T) {
    let text = serde_json::to_string(&answer).unwrap();
    assert_eq!(serde_json::from_str::<T>(&text).unwrap(), answer);
}

#[test]
fn every_answer_can_be_read_back() {
    let (view, now, piano) = (lived_in("admin"), at("2026-12-15T00:00:00Z"), id("loop_piano"));
    let mut options = HistoryOptions::default();
    (options.loop_id, options.latest) = (Some(id("loop_piano")), 3);
    survives(view.due(now, CatchUp::All));
    survives(view.agenda(at("2026-12-01T00:00:00Z")..now).unwrap());
    survives(view.history(now, &options).unwrap());
    survives(view.wake(&piano, Trigger::OnPass, Some(&id("k")), now).unwrap());
    survives(view.impact(&piano).unwrap());
    survives(view.propose_cancel(&piano).unwrap());
    survives(view.list_task_loops(&Default::default()).unwrap());
    survives(view.get_orchestrator_graph(&id("graph_music")).unwrap());
    for row in view.list_task_loops(&Default::default()).unwrap().loops {
        survives(view.get_task_loop(&row.loop_id, Mode::Validate).unwrap());
    }
}

#[test]
fn a_stored_record_is_read_within_any_enum() {
    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(tag = "type")]
    enum Tagged {
        Loop { record: StoredLoop },
    }
    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Graph(Box<StoredGraph>),
        Got(Box<TaskLoopGet>),
    }
    let got = lived_in("viewer").get_task_loop(&id("loop_piano"), Mode::Stored).unwrap();
    let text = json!({"type": "Loop", "record": got.task_loop}).to_string();
    let Tagged::Loop { record } = serde_json::from_str(&text).unwrap();
    assert_eq!(state_id(&record), "loopst1_fdefd3c4acea24d5");
    assert_eq!(serde_json::from_value::<Untagged>(json!(got)).unwrap(), Untagged::Got(got.into()));
}

#[test]
fn the_portable_form_can_be_flattened() {
    #[derive(Serialize, Deserialize)]
    struct Noted {
        note: u8,
        #[serde(flatten, serialize_with = "Stored::serialize_portable")]
        record: StoredLoop,
    }
    let row = series("loop_a", json!({"own": [1]}));
    let noted: Noted = serde_json::from_value(with(row.clone(), json!({"note": 1}))).unwrap();
    assert_eq!(noted.record.to_value(), row);
    let text = serde_json::to_string(&noted).unwrap();
    assert_eq!(text.parse::<Value>().unwrap(), with(row, json!({"note": 1})));
}

#[test]
fn null_handoff_refs_hash_as_absent_ones() {
    let hash = |changes| state_id(&serde_json::from_value(series("loop_a", changes)).unwrap());
    assert_eq!(hash(json!({"handoff_refs": null})), hash(json!({})));
}
