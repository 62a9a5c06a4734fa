mod knowtation;
mod orchestrator;
#[cfg(unix)]
mod recipe;

use super::*;

/// Every query, each with one value that the sample settles.
const QUERIES: [(&str, &str, &str); 18] = [
    ("list --role admin --scope org", "/loops/0/loop_id", "loop_ci_triage"),
    ("list --status paused --kind personal --workspace ws-home", "/loops/0/loop_id", "loop_garden"),
    ("list --after-id loop_piano --limit 99999999999999999999", "/loops/0/loop_id", "loop_piano2"),
    ("list", "/loops/3/loop_id", "loop_hostile"),
    ("tasks --loop loop_piano --key 2026-W50-3", "/tasks/0/status", "blocked"),
    ("get loop_legacy", "/loop/recurrence_validation_error/detail", "BYSETPOS"),
    ("get loop_hostile", "/loop/title", "\u{1b}[2J\"]; $(rm -rf x) <b>\nsecond line \u{202e}"),
    ("get graph_music", "/graph/nodes/1", "loop_piano2"),
    ("get task_buy_stamps", "/task/due_at", "2026-12-20"),
    ("next loop_rent --after 2027-02-01", "/0/occurrenceAt", "2027-02-28T17:00:00.000Z"),
    ("next --cron 0~9~L~*~* --tz Asia/Tokyo", "/0/occurrenceKey", "2026-12-31T09:00"),
    (
        "next --rrule freq=daily;~count=2 --dtstart 2027-01-01T09:00Z --tz UTC --exdate 2027-01-01T09:00Z",
        "/0/occurrenceKey",
        "2027-01-02",
    ),
    ("agenda --from 2026-12-09", "/occurrences/0/task_id", "task_piano_2026_w50_3"),
    ("due --catch-up all", "/due/0/proposals/1/occurrence_key", "2026-W51-1"),
    ("propose loop_piano2 --key k --at 2027-01-01", "/due_at", "2027-01-01T00:00:00.000Z"),
    ("wake loop_piano --on on_pass --key k --role editor", "/wake/0/loop_id", "loop_piano_fees"),
    ("history loop_rent --from 2026-11-01", "/loops/0/entries/0/outcome", "done"),
    ("impact loop_piano", "/cascade_task_ids/0", "task_piano_2026_w50_3"),
];

#[test]
fn each_query_answers_for_programs_and_for_people_and_writes_nothing() {
    let folder = Folder::with(STORE, lived_in());
    for (args, pointer, expected) in QUERIES {
        let args = format!("{args} --now 2026-12-15T00:00:00Z");
        assert_eq!(folder.json(&args, 0).pointer(pointer), Some(&json!(expected)), "{args}");
        for ran in [folder.run(&args), folder.run(&format!("--json {args}"))] {
            assert!(ran.status == 0 && ran.stdout.ends_with('\n'), "{args}");
            assert!(
                !ran.stdout.contains(['\u{1b}', '\u{202e}']) && !ran.stdout.contains("\nsecond"),
                "{args}"
            );
        }
    }
    assert_eq!(folder.read(STORE), lived_in());
}

#[test]
fn each_failure_has_its_code_and_exit_status() {
    let folder =
        Folder::with(STORE, lived_in()).and("cut/hub_flow_store.json", "{").and("empty.json", "{}");
    let long =
        format!("next --rrule FREQ=DAILY{} --dtstart 2026-01-01T00:00Z --tz UTC", ";".repeat(503));
    for (args, status, code) in [
        ("get loop_mentor", 1, "unknown_task_loop"),
        ("get graph_other", 1, "unknown_orchestrator_graph"),
        ("get task_ci_triage_dec_11", 1, "unknown_task"),
        ("get ../x", 1, "BAD_REQUEST"),
        ("list --status Active", 1, "BAD_REQUEST"),
        ("list --limit -1", 1, "BAD_REQUEST"),
        ("list --scope org", 1, "TASK_LOOP_SCOPE_DENIED"),
        ("tasks --scope org", 1, "TASK_SCOPE_DENIED"),
        ("list --vault typo", 1, "unknown_vault"),
        ("list --data-dir typo", 1, "unknown_data_dir"),
        ("next loop_legacy", 1, "invalid_rrule"),
        ("next loop_X", 1, "BAD_REQUEST"),
        ("next empty.json", 1, "invalid_record"),
        ("next --cron @daily --tz Mars/Base", 1, "invalid_cron"),
        (&long, 1, "invalid_rrule"),
        ("propose loop_garden", 1, "loop_not_active"),
        ("schema nothing", 1, "BAD_REQUEST"),
        ("next", 2, "usage"),
        ("due --now 06/07/2026", 2, "usage"),
        ("seed --no-seed", 2, "usage"),
        ("list --data-dir cut", 3, "parse_error"),
        ("next absent.json", 3, "io_error"),
        ("seed --from absent --data-dir typo", 3, "io_error"),
    ] {
        assert_eq!(folder.json(args, status)["code"], code, "{args}");
        let ran = folder.run(args);
        assert!(
            ran.status == status && ran.stdout.is_empty() && ran.stderr.starts_with("error"),
            "{args}"
        );
    }
    assert_eq!((folder.read(STORE), folder.path("typo").exists()), (lived_in(), false));
}

#[test]
fn a_hidden_loop_is_a_missing_one_to_the_byte() {
    let folder = Folder::with(STORE, lived_in());
    for command in [
        "get",
        "next",
        "propose",
        "history",
        "agenda --loop",
        "impact",
        "tasks --loop",
        "wake --on on_pass",
    ] {
        let [hidden, missing] =
            ["loop_ci_triage", "loop_nowhere"].map(|id| folder.run(&format!("{command} {id}")));
        assert_eq!(
            (hidden.status, hidden.stdout, hidden.stderr),
            (missing.status, missing.stdout, missing.stderr)
        );
    }
}

#[test]
fn only_seed_and_the_three_loop_reads_write() {
    for (args, writes) in [
        ("list", true),
        ("get loop_school_trip", true),
        ("get graph_school_trip", true),
        ("seed", true),
        ("list --no-seed", false),
        ("list --scope Org", false),
        ("list --scope org", false),
        ("list --limit 0", false),
        ("list --workspace ~", false),
        ("list --after-id x", false),
        ("get loop_typo", false),
        ("get graph_typo", false),
        ("history", false),
        ("get task_a", false),
        ("next loop_weekly_checkin", false),
        ("graph graph_school_trip", false),
        ("tasks", false),
        ("due", false),
        ("agenda", false),
        ("check", false),
    ] {
        let folder = Folder::new();
        folder.run(args);
        assert_eq!(fs::read_dir(&folder.0).unwrap().count(), usize::from(writes), "{args}");
    }
    let folder = Folder::new();
    assert_eq!(
        folder.json("seed --data-dir a/b --vault new", 0),
        json!({"seeded": 8, "skipped": 0, "skipped_records": [], "findings": []})
    );
    assert_eq!(
        folder.json("tasks --data-dir a/b --vault new", 0)["tasks"][0]["loop_ref"],
        "loop_school_trip"
    );
}

#[test]
fn with_no_data_folder_the_starter_set_is_served_with_a_note() {
    let folder = Folder::new();
    let ran = run(
        folder
            .command("--json next loop_weekly_checkin --after 2026-06-10 -n 1")
            .env("KNOWTATION_DATA_DIR", ""),
        b"",
    );
    let expected = json!([{"occurrenceAt": "2026-06-15T16:00:00.000Z", "occurrenceKey": "2026-W25", "skippedExdates": 0}]);
    assert_eq!(ran.stdout.parse::<Value>().unwrap(), expected);
    assert!(ran.stderr.starts_with("note: "));
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 0);
}

#[test]
fn next_reads_a_record_or_a_get_from_stdin_and_names_the_rule_before_the_zone() {
    let folder = Folder::with(STORE, lived_in());
    let next = |record: &str| {
        run(&mut folder.command("next - --json --after 2026-12-15 -n 1"), record.as_bytes()).stdout
    };
    let got = folder.json("get loop_piano", 0);
    assert!(
        next(&got.to_string()).contains("2026-W51-3")
            && next(&got["loop"].to_string()).contains("2026-W51-3")
    );
    assert!(
        next(&got.to_string().replace("America/", "Mars/"))
            .contains(r#""code":"invalid_rrule","detail":"anchor_tz""#)
    );
    assert_eq!(folder.json("next loop_course --after 2027-01-01", 0), json!([]));
}

#[test]
fn texts_and_schemas_are_printed_and_written() {
    let folder = Folder::with(STORE, lived_in());
    for (args, part) in [
        ("graph graph_music --format dot", "loop_piano -> loop_piano2"),
        ("state new triage", "loop_id: \"triage\""),
        ("schema", "\nloop-state\n"),
        ("completions zsh", "#compdef loops"),
    ] {
        assert_eq!(folder.json(args, 0)["text"], folder.run(args).stdout);
        assert!(folder.run(args).stdout.contains(part), "{args}");
    }
    folder.json("schema --out out", 0);
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../schemas")).unwrap() {
        let (name, path) =
            file.map(|file| (file.file_name().into_string().unwrap(), file.path())).unwrap();
        assert_eq!(folder.read(&format!("out/{name}")), fs::read_to_string(path).unwrap());
    }
    assert_eq!(folder.run("schema task").stdout, folder.read("out/task.schema.json"));
    assert!(folder.run("--version").stdout.contains(loop_rrule::tzdb_version()));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = Folder::new();
    let mut command = folder.command("next --cron *~*~*~*~* --tz UTC -n 20000");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn rows_that_are_left_out_get_a_note_unless_the_caller_cannot_see_them() {
    let folder = Folder::with(STORE, lived_in().replace("\"Mentor check-in\"", "null"));
    for command in ["list", "due", "agenda"] {
        assert!(folder.run(&format!("{command} --json")).stderr.contains("1 invalid row;"));
        assert!(folder.run(&format!("{command} --role editor")).stderr.contains("2 invalid rows;"));
    }
}

#[test]
fn propose_notes_a_damaged_task_that_is_or_may_be_an_instance() {
    for (field, status) in [("title", 1), ("loop_ref", 0)] {
        let folder = Folder::new();
        folder.json("seed", 0);
        let mut store: Value = folder.read(STORE).parse().unwrap();
        store["vaults"]["default"]["tasks"][0][field] = json!("");
        let folder = folder.and(STORE, store.to_string());
        let ran = folder.run("propose loop_school_trip --key 2026-W25 --json");
        assert_eq!(ran.status, status, "{field}");
        assert!(ran.stderr.contains("1 invalid row;"), "{field}: {}", ran.stderr);
    }
}
