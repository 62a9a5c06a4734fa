//! What users stored with a release opens, whole.

use loop_state::Document;

use super::*;

fn released() -> Folder {
    let files = [STORE, "first.yaml", "second.yaml", "second.json", "template.yaml", "policy.yaml"];
    let copy = |folder: Folder, name| folder.and(name, fixture(&format!("releases/0.1.0/{name}")));
    files.into_iter().fold(Folder::new(), copy)
}

#[test]
fn every_seeded_record_is_served_as_it_was_stored() {
    let folder = released();
    let before = folder.read(STORE);
    let store: Value = before.parse().unwrap();
    for vault in ["default", "second"] {
        for (bucket, kind, seeded) in
            [("task_loops", "loop", 6), ("orchestrator_graphs", "graph", 1), ("tasks", "task", 1)]
        {
            let rows = store["vaults"][vault][bucket].as_array().unwrap();
            for row in &rows[rows.len() - seeded..] {
                let id = row[format!("{kind}_id")].as_str().unwrap();
                let got = folder.json(&format!("get {id} --vault {vault}"), 0);
                for (field, value) in row.as_object().unwrap() {
                    assert_eq!(got[kind].get(field), Some(value), "{id}: {field}");
                }
            }
        }
        assert_eq!(folder.json(&format!("seed --vault {vault}"), 0)["seeded"], 0);
    }
    assert_eq!(folder.read(STORE), before);
}

#[test]
fn two_runs_of_loop_state_pass_under_their_policy() {
    for second in ["second.yaml", "second.json"] {
        let args =
            format!("check {second} --previous first.yaml --policy policy.yaml --now 2026-12-12");
        assert_eq!(codes(&released().json(&args, 0)), "");
    }
}

#[test]
fn loop_state_is_read_whole() {
    let folder = released();
    let stored: Value = folder.read("second.json").parse().unwrap();
    for name in ["second.yaml", "second.json"] {
        let state = Document::parse(&folder.read(name)).unwrap().to_state().unwrap();
        assert_eq!(state.to_json().parse::<Value>().unwrap(), stored);
    }
}

#[test]
fn a_template_lacks_only_what_it_asks_to_have_filled_in() {
    let filled = released().read("template.yaml").replace("\"\"", "Something that is stated");
    assert_eq!(codes(&Folder::with("state.yaml", filled).json("check state.yaml", 0)), "");
}
