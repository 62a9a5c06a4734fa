//! `import` and `export`.

use super::*;

fn family() -> Folder {
    Folder::with("family.ics", fixture("calendars/family.ics"))
}

fn names(folder: &Folder, name: &str) -> Vec<String> {
    let entries = fs::read_dir(folder.path(name)).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn the_records_of_real_exports_pass_both_checks() {
    let folder = Folder::new();
    for (index, case) in fixture("calendars/exports.jsonl").lines().enumerate() {
        let case: Value = case.parse().unwrap();
        let ics = case["ics"].as_str().unwrap().replace("UID:", &format!("UID:{index}-"));
        let args = format!("import - --out records --tz {}", case["tz"].as_str().unwrap());
        assert_eq!(run(&mut folder.command(&args), ics.as_bytes()).status, 0, "{}", case["id"]);
    }
    assert_eq!(
        codes(&folder.json("check records", 0)).replace("surprising_schedule", "").trim(),
        ""
    );
    let loops: Vec<_> =
        names(&folder, "records").into_iter().filter(|it| it.starts_with("loop_")).collect();
    assert!(loops.len() > 95);
    for name in loops {
        let ran = folder.run(&format!("check --proposed records/{name} --rrule-enabled"));
        assert_eq!(ran.status, 0, "{name}: {}", ran.stdout);
    }
    assert!(!folder.path(STORE).exists());
}

#[test]
fn a_second_import_changes_no_file() {
    let folder = family();
    folder.json("import family.ics --out out --now 2026-06-01", 0);
    let files = names(&folder, "out");
    assert_eq!(files.len(), 4);
    let [first, second] = [0, 1].map(|index| format!("out/{}", files[index]));
    let before = folder.read(&first);
    folder.json("import family.ics --out out --now 2026-07-01", 0);
    assert_eq!((names(&folder, "out"), folder.read(&first)), (files.clone(), before.clone()));

    let edited = before.replace("observe_only", "draft_only");
    let folder = folder.and(&first, &edited);
    fs::remove_file(folder.path(&second)).unwrap();
    let answer = folder.json("import family.ics --out out", 1);
    assert_eq!(answer["notes"].as_array().unwrap().last().unwrap()["kind"], "not_written");
    assert_eq!((names(&folder, "out"), folder.read(&first)), (files, edited));
}

#[test]
fn a_skipped_series_leaves_the_rest_and_is_status_1() {
    let text = fixture("calendars/family.ics").replace("EXDATE;TZID=Europe/Berlin", "EXRULE");
    let folder = Folder::with("a.ics", text.replace("Piano", "Piano\u{1b}[2J"));
    let answer = folder.json("import a.ics", 1);
    assert_eq!(
        (&answer["skipped"][0]["line"], &answer["skipped"][0]["detail"]),
        (&json!(12), &json!("EXRULE"))
    );
    assert_eq!(answer["loops"].as_array().unwrap().len(), 2);
    let table = folder.run("import a.ics").stdout;
    assert!(table.contains("EXRULE") && !table.contains('\u{1b}'), "{table}");
}

#[test]
fn a_bad_file_or_flag_writes_nothing() {
    let text = fixture("calendars/family.ics");
    let zoneless = text.replace("X-WR-TIMEZONE", "X").replace("W. Europe", "Tokyo");
    let folder = family().and("cut.ics", &text[..300]).and("a.json", "{}").and("b.ics", zoneless);
    assert_eq!(folder.json("import cut.ics --out out", 3)["line"], 12);
    assert_eq!(folder.json("import a.json --out out", 3)["line"], 1);
    assert_eq!(folder.json("import none.ics --out out", 3)["code"], "io_error");
    assert_eq!(folder.json("import b.ics --out out", 2)["detail"], "tz");
    assert_eq!(folder.json("import b.ics --out out --tz berlin", 1)["suggestion"], "Europe/Berlin");
    assert!(!folder.path("out").exists());
}

#[test]
fn export_keeps_to_the_callers_scopes_and_notes_what_it_leaves_out() {
    let folder = Folder::with(STORE, lived_in());
    let viewer = folder.run("export");
    assert!(
        viewer.stdout.contains("UID:loop_piano@") && viewer.stderr.contains("loop_future_kind")
    );
    assert!(!viewer.stdout.contains("loop_mentor") && !viewer.stderr.contains("loop_mentor"));
    assert_eq!(folder.json("export", 0)["text"], viewer.stdout);
    assert_eq!(folder.json("export loop_mentor", 1)["code"], "unknown_task_loop");
    assert!(folder.run("export --role admin").stdout.contains("UID:loop_mentor@"));
    assert_eq!(folder.read(STORE), lived_in());
}

#[test]
fn export_takes_every_page_of_a_store() {
    let mut store: Value = lived_in().parse().unwrap();
    let loops = &mut store["vaults"]["default"]["task_loops"];
    let piano = loops
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["loop_id"] == "loop_piano")
        .unwrap()
        .to_string();
    let copy =
        |index| piano.replace("loop_piano", &format!("loop_{index}")).parse::<Value>().unwrap();
    *loops = (0..450).map(copy).collect();
    // In the order of ids, these are on the first page and on the last.
    for invalid in [0, 99] {
        loops[invalid]["title"] = json!("");
    }
    let ran = Folder::with(STORE, store.to_string()).run("export");
    assert_eq!(ran.stdout.matches("BEGIN:VEVENT").count(), 448);
    assert!(ran.stderr.contains("2 invalid"), "{}", ran.stderr);
}

#[test]
fn export_finds_the_loops_of_a_records_folder() {
    let folder = Folder::new();
    let write = |args| {
        assert_eq!(folder.run(&format!("{args} --records .loops --now 2026-01-02")).status, 0)
    };
    write("new loop_a --title A --tz UTC --cron @daily --save");
    write("mark loop_a 2026-01-02T00:00 done");
    let ran = folder.run("export .loops");
    assert_eq!((ran.stdout.matches("UID:loop_a@").count(), &*ran.stderr), (1, ""));
}

#[test]
fn export_takes_what_import_writes() {
    let folder = family();
    let answer = folder.json("import family.ics --out out", 0);
    let folder = folder.and("answer.json", answer.to_string()).and("bad.json", r#"{"loop_id": 1}"#);
    for target in ["out", "answer.json"] {
        let ran = folder.run(&format!("export {target}"));
        assert_eq!((ran.status, ran.stdout.matches("BEGIN:VEVENT").count()), (0, 3));
        assert!(ran.stderr.contains("left out"), "the task is not noted");
    }
    assert_eq!(folder.json("export bad.json", 1)["code"], "invalid_record");
}

#[test]
fn errors_about_zones_name_the_flag_that_helps() {
    let folder = Folder::with("old.ics", fixture("calendars/faults/old-vtimezone-skipped.ics"))
        .and("days.ics", fixture("calendars/faults/allday-exdate-utc.ics"));
    assert!(folder.run("import days.ics").stderr.contains("--tz"));
    assert!(folder.run("import old.ics").stdout.contains("--zone NAME=IANA"));
    let answer = folder.json("import old.ics --zone US-Eastern=America/New_York", 0);
    assert_eq!(answer["loops"][0]["timezone"], "America/New_York");
    assert_eq!(
        folder.json("import old.ics --zone US-Eastern=Eastern", 1)["code"],
        "unknown_timezone"
    );
    assert_eq!(folder.json("import old.ics --zone US-Eastern", 2)["code"], "usage");
}

#[test]
#[cfg(unix)]
fn a_record_is_whole_or_absent_if_the_import_is_killed_while_writing() {
    let folder = family();
    // With no room for any file, the first write gets the process killed.
    let script = format!("ulimit -f 0; exec '{LOOPS}' import family.ics --out out");
    let killed = Command::new("sh").args(["-c", &script]).current_dir(&folder.0).output().unwrap();
    assert_eq!(killed.status.code(), None);
    assert!(names(&folder, "out").iter().all(|name| !name.ends_with(".json")));
    folder.json("import family.ics --out out", 0);
    folder.json("seed --from out", 0);
}

#[test]
fn export_reads_all_that_import_prints() {
    let folder = family();
    let mut answer = folder.json("import family.ics", 0);
    answer["notes"] = json!([{"message": "x".repeat(9 << 20)}]);
    let ran = folder.and("large.json", answer.to_string()).run("export large.json");
    assert_eq!((ran.status, ran.stdout.matches("BEGIN:VEVENT").count()), (0, 3), "{}", ran.stderr);
}
