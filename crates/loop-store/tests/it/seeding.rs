#[cfg(unix)]
mod access;

use loop_store::{Code, Seeded, Seeds};

use super::*;

/// Whether `new` is `old` with text inserted.
pub(crate) fn only_adds(old: &str, new: &str) -> bool {
    let mut new = new.bytes();
    old.bytes().all(|byte| new.any(|other| other == byte))
}

#[test]
fn seeding_an_old_vault_changes_nothing_else() {
    let old = lived_in_text();
    let (_folder, path, store) = on_disk(&old);
    let view = store.view_or_seed("older", Scopes::default()).unwrap();
    assert_eq!(view.seeded(), Some(Seeded::Store));

    let new = fs::read_to_string(&path).unwrap();
    let kept = old.rfind(']').unwrap() + 1;
    assert!(new.starts_with(&old[..kept]) && new.ends_with(&old[kept..]));
    assert!(new[kept..].starts_with(",\n      \"tasks\": [\n        {\n          \"schema\": "));

    let again = store.seed("older", &Seeds::starter()).unwrap();
    assert_eq!((again.seeded, again.skipped), (0, 8));
    assert_eq!(store.view_or_seed("default", Scopes::default()).unwrap().seeded(), None);
    assert_eq!(fs::read_to_string(&path).unwrap(), new);
}

#[test]
fn added_text_follows_the_layout_of_the_file() {
    let seeded = |bytes: Vec<u8>| {
        let (_folder, path, store) = on_disk(bytes);
        store.seed("default", &Seeds::starter()).unwrap();
        fs::read_to_string(path).unwrap()
    };
    let spaced = "{\n  \"vaults\": {}\n}\n";
    let plain = seeded(spaced.into());
    assert!(plain.starts_with("{\n  \"vaults\": {\n    \"default\": {\n      \"flows\": [],\n"));
    assert!(plain.ends_with("\n        }\n      ]\n    }\n  }\n}\n"));
    assert_eq!(seeded(spaced.replace('\n', "\r\n").into()), plain.replace('\n', "\r\n"));
    assert_eq!(seeded(spaced.replace("  ", "\t").into()), plain.replace("  ", "\t"));
    assert_eq!(seeded(format!("\u{feff}{spaced}").into()), plain);
    assert_eq!(
        seeded(format!("\u{feff}{spaced}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        plain
    );

    let minified = seeded("{}".into());
    assert!(!minified.contains('\n'));
    assert_eq!(minified.parse::<Value>().unwrap(), plain.parse::<Value>().unwrap());
}

#[test]
fn a_taken_id_or_occurrence_is_skipped_even_if_hidden_or_damaged() {
    let store = store_of(&json!({
        "task_loops": [{"loop_id": "loop_school_trip"}],
        "tasks": [with(instance("task_theirs", "loop_school_trip", "2026-W25"), json!({"scope": "org"}))],
    }));
    let report = store.seed("default", &Seeds::starter()).unwrap();
    assert_eq!((report.seeded, report.skipped), (6, 2));
}

#[test]
fn a_folder_of_records_is_seeded_without_its_faulty_ones() {
    let records = tempfile::tempdir().unwrap();
    fs::create_dir(records.path().join("more")).unwrap();
    for (name, text) in [
        (
            "more/good.json",
            series("loop_good", json!({"n": "N"})).to_string().replace("\"N\"", "1.10"),
        ),
        ("bad.json", series("loop_bad", rule("FREQ=HOURLY")).to_string()),
        ("cut.json", "{".into()),
        ("notes.txt", "not a record".into()),
    ] {
        fs::write(records.path().join(name), text).unwrap();
    }
    let (_folder, path, store) = on_disk("{}");
    let report = store.seed("new", &Seeds::from_dir(&records).unwrap()).unwrap();
    assert_eq!((report.seeded, report.skipped), (1, 2));
    assert_eq!(column(&report, "findings", "code"), "invalid_rrule parse_error");
    let text = fs::read_to_string(path).unwrap();
    assert!(text.contains(r#""n":1.10"#) && text.contains(r#""truncated":false"#));
    assert_eq!(Seeds::from_dir(records.path().join("absent")).unwrap_err().code(), Code::IoError);
}

#[test]
fn a_record_that_would_make_the_store_too_deep_is_not_written() {
    let deep = (0..126).fold(json!(0), |inner, _| json!([inner]));
    let record = series("loop_a", json!({"deep": deep})).to_string();
    let (_folder, path, store) = on_disk("{}");
    let error = store.seed("default", &Seeds::from_texts([("a", &*record)])).unwrap_err();
    assert_eq!(
        (error.code(), fs::read_to_string(path).unwrap()),
        (Code::LimitExceeded, "{}".into())
    );
}

#[test]
fn each_skipped_record_is_named_with_its_reason() {
    let store = store_of(&json!({
        "task_loops": [series("loop_old", json!({}))],
        "tasks": [instance("task_old", "loop_old", "k")],
    }));
    let texts = [
        ("1", series("loop_old", json!({}))),
        ("2", instance("task_new", "loop_old", "k")),
        ("3", series("loop_bad", rule("FREQ=HOURLY"))),
        ("4", json!([])),
        ("5", instance("task_twin", "loop_old", "a")),
        ("6", instance("task_twin", "loop_old", "b")),
    ]
    .map(|(name, record)| (name, record.to_string()));
    let seeds = Seeds::from_texts(texts.iter().map(|(name, text)| (*name, &**text)));
    let report = store.seed("default", &seeds).unwrap();
    assert_eq!((report.seeded, report.skipped), (1, 5));
    assert_eq!(column(&report, "skipped_records", "id"), "loop_old task_new loop_bad 4 task_twin");
    assert_eq!(
        column(&report, "skipped_records", "reason"),
        "duplicate_id duplicate_occurrence invalid_rrule invalid_record duplicate_id"
    );
}

#[test]
fn a_faulty_record_is_in_no_sound_one_s_way() {
    let sound = [
        series("loop_a", json!({})),
        instance("task_a", "loop_a", "k"),
        graph("graph_a", &[("loop_a", "loop_b")]),
    ];
    let faulty = [
        with(sound[0].clone(), json!({"title": 1})),
        with(instance("task_b", "loop_a", "k"), json!({"title": 1})),
        with(sound[2].clone(), json!({"nodes": ["loop_a"]})),
    ];
    let texts: Vec<_> = faulty.iter().chain(&sound).map(Value::to_string).collect();
    let seeds = Seeds::from_texts(texts.iter().map(|text| ("record", &**text)));
    let report = store_of(&json!({})).seed("default", &seeds).unwrap();
    assert_eq!(report.seeded, 3);
    assert_eq!(
        column(&report, "findings", "code"),
        "invalid_record invalid_record edge_outside_graph"
    );
}

#[test]
fn a_store_of_records_serves_them_and_gives_its_bytes() {
    let (plants, water) = (series("loop_a", json!({"n": 1})), instance("task_a", "loop_a", "k"));
    let typed = Store::from_records(
        &[serde_json::from_value(plants.clone()).unwrap()],
        &[serde_json::from_value(water.clone()).unwrap()],
        &[],
    );
    let raw = Store::from_json_records([&*plants.to_string()], [&*water.to_string()], []);
    for store in [typed.unwrap(), raw.unwrap()] {
        assert_eq!(store.check().unwrap(), []);
        store.seed("default", &Seeds::starter()).unwrap();
        let file: Value = serde_json::from_slice(&store.to_bytes().unwrap()).unwrap();
        let vault = &file["vaults"]["default"];
        assert_eq!(column(vault, "tasks", "task_id"), "task_a task_school_trip_2026_w25");
        assert_eq!(vault["task_loops"][0]["n"], 1);
    }
    let error = Store::from_json_records(["{}", "{}, {}"], [], []).unwrap_err();
    assert_eq!((error.code(), error.file()), (Code::ParseError, Some(Path::new("task_loops[1]"))));
}
