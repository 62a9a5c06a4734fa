//! Where records come from, and the queries on a records folder.

use super::*;

#[test]
fn the_source_is_a_flag_then_the_variable_then_the_nearest_folder() {
    let project = Project::daily();
    project.json("new loop_other --title T --tz UTC --manual --save --records other", 0);
    project.json("seed --data-dir data", 0);
    let first = |prefix: &str, flags: &str| {
        let list: Value =
            project.shell(&format!("{prefix} loops list --json {flags}")).parse().unwrap();
        list["loops"][0]["loop_id"].clone()
    };
    assert_eq!(first("mkdir -p a/b; cd a/b;", ""), "loop_a");
    assert_eq!(first("KNOWTATION_DATA_DIR=data", ""), first("", "--data-dir data"));
    assert_ne!(first("KNOWTATION_DATA_DIR=data", ""), "loop_a");
    assert_eq!(first("KNOWTATION_DATA_DIR=data", "--records other"), "loop_other");
    assert_eq!(project.json("--records other list --data-dir data", 2)["code"], "usage");
    assert_eq!(project.json("list --records missing", 1)["code"], "unknown_data_dir");
}

#[test]
fn no_source_no_loops_and_a_store_are_refused() {
    let project = Project::empty();
    let commands = ["run loop_a -- true", "mark loop_a k done", "pause loop_a", "resume loop_a"];
    let refusal =
        |flags: &str, args: &str| answer("", project.run(&format!("--json {flags} {args}")), 1);
    fs::create_dir(project.path("empty")).unwrap();
    for args in commands.into_iter().chain(["status"]) {
        assert_eq!(refusal("--role=admin", args)["code"], "unknown_data_dir");
        assert_eq!(refusal("--records=empty", args)["code"], "unknown_task_loop");
    }
    assert_eq!(refusal("--data-dir=empty", "status")["code"], "unknown_task_loop");
    assert_eq!(project.json("list --records empty", 0)["loops"], json!([]));
    assert_eq!(project.shell("find empty"), "empty\n");

    project.json("seed --data-dir data", 0);
    let before = project.shell("cat data/*; find data");
    for args in commands.into_iter().chain([DAILY]) {
        for flags in ["--data-dir=data", "--records=data"] {
            assert!(refusal(flags, args)["message"].as_str().unwrap().contains("loops propose"));
        }
    }
    assert_eq!(project.shell("cat data/*; find data"), before);
}

#[test]
fn every_query_works_as_admin_and_writes_nothing() {
    let project = Project::empty();
    project.json(&format!("{DAILY} --scope org --kind assignment"), 0);
    project.agent("02T08:00", "loop_a", "true", 0);
    let before = project.files();
    for args in [
        "list",
        "tasks",
        "get loop_a",
        "agenda",
        "due",
        "history",
        "impact loop_a",
        "propose loop_a",
        "export",
        "state list .loops",
    ] {
        let ran = project.run(&format!("{args} --now 2026-06-04"));
        assert!(
            ran.status == 0 && ran.stdout.contains("loop_a"),
            "{args}: {}{}",
            ran.stdout,
            ran.stderr
        );
    }
    assert_eq!(
        project.json("next loop_a --now 2026-06-04", 0)[0]["occurrenceKey"],
        "2026-06-04T07:30"
    );
    assert_eq!(project.json("due --now 2026-06-04", 0)["due"][0]["missed"], 1);
    assert_eq!(project.json("list --role viewer", 0)["loops"], json!([]));
    assert_eq!(project.files(), before);
}

#[test]
fn records_may_be_in_other_places() {
    let project = Project::daily();
    project.agent("02T08:00", "loop_a", "false", 1);
    project.shell(
        "cd .loops; mkdir -p x/y; mv loop_a/loop.json x/triage.json; mv loop_a/runs/* x/y/first.json
        { echo '# Notes'; echo '```yaml'; cat loop_a/state.yaml; echo '```'; } > STATE.md; rm -r loop_a",
    );
    assert_eq!(
        project.agent("02T09:00", "loop_a --retry", r#"test "${LOOP_STATE##*/}" = STATE.md"#, 0)["status"],
        "done"
    );
    assert_eq!(project.files().len(), 3);
    assert_eq!(project.health("02T10:00Z"), "ok");
    assert_eq!(project.json("seed --from .loops --data-dir data", 0)["seeded"], 2);
    fs::remove_file(project.path(".loops/STATE.md")).unwrap();
    assert_eq!(codes(&project.json("check", 1)), "missing_state");
}

#[test]
fn an_imported_calendar_can_be_run() {
    let project = Project::empty();
    let event = "UID:1\nSUMMARY:Triage\nDTSTART:20260601T073000Z\nRRULE:FREQ=DAILY";
    project.write(
        "a.ics",
        format!("BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR\n"),
    );
    let import = project.json("import a.ics --tz UTC --out .loops --now 2026-06-01", 0);
    let id = import["loops"][0]["loop_id"].as_str().unwrap();
    let refusal = project.agent("02T08:00", id, "true", 1);
    project.shell(refusal["message"].as_str().unwrap().rsplit('`').nth(1).unwrap());
    assert_eq!(project.agent("02T08:00", id, "true", 0)["occurrence_key"], "2026-06-02");
    assert_eq!(project.health("02T09:00Z"), "ok");
}

#[test]
fn check_wants_states_and_sources_but_no_edges() {
    let project = Project::daily();
    project.json("new loop_b --title B --tz UTC --wake-from loop_a --save", 0);
    assert_eq!(codes(&project.json("check", 0)), "empty_risk_list empty_risk_list");
    project.shell("rm -r .loops/loop_a .loops/loop_b/state.yaml");
    assert_eq!(codes(&project.json("check", 1)), "missing_state dangling_ref");
}

#[test]
fn records_given_as_a_data_dir_get_a_note_that_points_to_the_flag() {
    let project = Project::daily();
    let before = project.files();
    for args in ["due", "list"] {
        assert!(project.run(&format!("{args} --data-dir .loops")).stderr.contains("--records"));
    }
    assert_eq!(project.files(), before);
    fs::create_dir(project.path("empty")).unwrap();
    assert!(!project.run("due --data-dir empty").stderr.contains("--records"));
}

#[test]
fn the_time_comes_from_the_flag_then_from_the_variable() {
    let project = Project::daily();
    let now = |value: &str, args: &str, status| {
        answer("due", run(project.command(args).env("LOOPS_NOW", value), b""), status)
    };
    assert_eq!(now("2026-06-03", "due --json", 0)["now"], "2026-06-03T00:00:00.000Z");
    assert_eq!(now("soon", "due --json --now 2026-06-04", 0)["now"], "2026-06-04T00:00:00.000Z");
    assert_eq!(now("soon", "due --json", 2)["code"], "usage");
}
