//! What users stored with a release opens, whole.

use loop_state::Document;

use super::*;

const RELEASES: [&str; 2] = ["0.1.0", "0.1.1"];

fn released(release: &str, files: &[&str]) -> Folder {
    let read = |name| fixture(&format!("releases/{release}/{name}"));
    files.iter().fold(Folder::new(), |folder, name| folder.and(name, read(name)))
}

#[test]
fn every_seeded_record_is_served_as_it_was_stored() {
    RELEASES.into_iter().for_each(assert_store_is_served);
}

fn assert_store_is_served(release: &str) {
    let folder = released(release, &[STORE]);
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
        let folder = released("0.1.0", &["first.yaml", second, "policy.yaml"]);
        assert_eq!(codes(&folder.json(&args, 0)), "");
    }
    let folder = released("0.1.1", &["first.yaml", "second.yaml"]);
    let args = "check second.yaml --previous first.yaml --now 2026-12-22";
    assert_eq!(codes(&folder.json(args, 0)), "empty_risk_list");
}

#[test]
fn authored_and_imported_records_equal_their_seeded_rows() {
    let files = [
        "loop_swim.json",
        "loop_triage.json",
        "imported/loop_geburtstag_rfat82xd.json",
        "imported/loop_piano_v1bpat4t.json",
        "imported/loop_pay_the_ren_tyej3qv7.json",
        "imported/task_piano_yxqcqcmg_20260623t140000.json",
    ];
    let folder = released("0.1.1", &[STORE]);
    for file in files {
        let record: Value = fixture(&format!("releases/0.1.1/{file}")).parse().unwrap();
        let kind = if record.get("task_id").is_some() { "task" } else { "loop" };
        let id = record[format!("{kind}_id")].as_str().unwrap();
        let got = folder.json(&format!("get {id} --vault own"), 0);
        for (field, value) in record.as_object().unwrap() {
            assert_eq!(got[kind].get(field), Some(value), "{id}: {field}");
        }
    }
}

#[test]
fn loop_state_is_read_whole() {
    let folder = released("0.1.0", &["second.yaml", "second.json"]);
    let stored: Value = folder.read("second.json").parse().unwrap();
    for name in ["second.yaml", "second.json"] {
        let state = Document::parse(&folder.read(name)).unwrap().to_state().unwrap();
        assert_eq!(state.to_json().parse::<Value>().unwrap(), stored);
    }
}

#[test]
fn a_template_lacks_only_what_it_asks_to_have_filled_in() {
    for release in RELEASES {
        let template = fixture(&format!("releases/{release}/template.yaml"));
        let filled = template.replace("\"\"", "Something that is stated");
        assert_eq!(codes(&Folder::with("state.yaml", filled).json("check state.yaml", 0)), "");
    }
}
