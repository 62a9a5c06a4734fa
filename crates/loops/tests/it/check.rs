mod audit;
mod folders;
mod formats;
mod gate;
mod history;
mod logs;
#[cfg(unix)]
mod recipes;
mod records;
mod repository;
mod since;

use super::*;

fn states() -> Folder {
    let names = ["good", "policy", "restricted-under-policy", "drops-an-escalation-of-good"];
    names.iter().fold(Folder::new(), |folder, name| {
        folder.and(&format!("{name}.yaml"), fixture(&format!("state/{name}.yaml")))
    })
}

#[test]
fn state_files_are_checked_with_what_the_flags_name() {
    let folder = states()
        .and("audit.txt", "exec-0412\n")
        .and(
            "p/policy.json",
            r#"{"sources": [{"id": "log", "sensitivity": "internal", "text_file": "log.txt"}]}"#,
        )
        .and("p/log.txt", "So: time-outs on the ARM runner come from... what?");
    for (args, status, expected) in [
        ("good.yaml --policy policy.yaml --previous good.yaml --strict", 0, ""),
        ("drops-an-escalation-of-good.yaml --previous good.yaml", 1, "dropped_escalation"),
        ("restricted-under-policy.yaml --policy policy.yaml", 1, "restricted_content"),
        ("good.yaml --policy p/policy.json", 1, "restricted_content"),
        ("good.yaml --audit audit.txt", 1, "unresolved_evidence"),
    ] {
        assert_eq!(codes(&folder.json(&format!("check {args}"), status)), expected, "{args}");
    }
    assert_eq!(folder.json("check good.yaml --policy good.yaml", 3)["code"], "invalid_policy");
    assert_eq!(folder.json("check --previous good.yaml", 2)["code"], "usage");

    let brief =
        folder.json("state brief restricted-under-policy.yaml --policy policy.yaml", 0).to_string();
    assert!(brief.contains("withheld") && !brief.contains("Nightjar"));
}

#[test]
fn a_folder_is_told_apart_by_content_and_one_bad_file_hides_nothing() {
    let record = fixture("tasks/starter/task_school_trip_2026_w25.json");
    let folder = Folder::with("all/a store.json", lived_in())
        .and("all/b.json", record.replace("pending", "Pending"))
        .and(
            "all/c.md",
            format!(
                "# Notes\n```yaml\n{}```\n",
                fixture("state/good.yaml").replace("release manager", "TBD")
            ),
        )
        .and("all/README.md", "Just: prose: here")
        .and("all/package.json", r#"{"name": "other"}"#)
        .and("all/dbt.yml", "sources: [{name: shop}]")
        .and("all/.hidden/d.json", "{");
    let report = folder.json("check all --now 2026-12-12", 1);
    let found = |file: &str| {
        report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|found| found["file"].as_str().unwrap().ends_with(file))
            .count()
    };
    assert_eq!((found("a store.json"), found("b.json"), found("c.md"), found("")), (8, 1, 1, 10));
    assert_eq!(codes(&folder.json("check all/package.json", 1)), "invalid_record");

    let report = folder.json("check all/README.md absent all/b.json", 3);
    assert_eq!(
        (&*codes(&report), &report["code"]),
        ("parse_error io_error invalid_record", &json!("parse_error"))
    );
}

#[test]
fn a_warning_fails_only_a_strict_check() {
    let folder = Folder::with(STORE, "\u{feff}{\"vaults\": {}}");
    assert_eq!(codes(&folder.json("check", 0)), "unreadable_by_knowtation");
    assert_eq!(folder.json("check --strict", 1)["ok"], false);
}

#[test]
fn states_are_joined_to_the_stores_loops_without_their_titles() {
    let folder = Folder::with(
        "states/any name.yml",
        fixture("state/good.yaml").replace("loop_ci_triage", "loop_weekly_checkin"),
    );
    folder.json("seed", 0);
    let report = folder.json("check --states . --now 2026-12-12", 1);
    assert_eq!(codes(&report), ["missing_state"; 4].join(" "));
    assert!(!report.to_string().contains("weekly") && !report.to_string().contains("forecast"));
}

#[test]
fn a_proposed_loop_is_held_to_the_posture() {
    let folder = Folder::with("new.json", fixture("task-loops/starter/loop_weekly_checkin.json"));
    assert_eq!(codes(&folder.json("check --proposed new.json", 1)), "rrule_not_enabled");
    assert_eq!(codes(&folder.json("check --proposed new.json --rrule-enabled", 0)), "");
    assert_eq!(folder.json("seed --from .", 0)["seeded"], 1);
    assert_eq!(
        codes(&folder.json("check --proposed new.json --rrule-enabled", 1)),
        "TASK_LOOP_LINEAGE_CONFLICT"
    );
}

#[test]
fn the_schemas_take_the_sound_state_files_and_refuse_the_faulty_one() {
    let state: loop_state::LoopState = fixture("state/good.yaml").parse().unwrap();
    let (schema, good) = (Validator::new("loop-state").unwrap(), state.to_json());
    assert_eq!(schema.validate(&json!(state)), []);
    for (old, new) in [
        ("", ""),
        ("\"audit:exec-0412\"", "\"(TBD)\""),
        ("\"audit:exec-0412\"", "[]"),
        ("\"release manager\"", "\"n/a\""),
        ("\"release manager\"", "\"None of the interns\""),
        ("\"It still runs nightly\"", "\" \""),
        ("\"Read the failures since run 9917\"", "null"),
        ("\"stop_conditions_met\": []", "\"stop_conditions_met\": null"),
        ("\"unresolved_risks\"", "\"risks\""),
        ("\"2026-12-04\"", "\"soon\""),
    ] {
        let text = good.replacen(old, new, 1);
        let ours = loop_state::Document::parse(&text).unwrap().to_state().is_ok();
        assert_eq!(schema.validate(&text.parse().unwrap()).is_empty(), ours, "{new}");
    }
}
