//! Files that cannot be read.

use super::*;

fn two_loops() -> Project {
    let project = Project::daily();
    project.json(&DAILY.replace("loop_a", "loop_b"), 0);
    project.agent("02T08:00", "loop_a", "true", 0);
    project.agent("02T08:00", "loop_b", "true", 0);
    project
}

#[test]
fn a_damaged_run_stops_its_loop_alone_and_shows_everywhere() {
    let damages: [fn(&str) -> String; 6] = [
        |text| text[..text.len() / 2].into(),
        |_| String::new(),
        |_| "{}".into(),
        |text| format!("<<<<<<< HEAD\n{text}=======\n{text}>>>>>>> side\n"),
        |text| text.replace(r#""scope": "personal""#, r#""scope": "everyone""#),
        |text| text.replace(r#""loop_ref": "loop_a""#, r#""loop_ref": 7"#),
    ];
    for damage in damages {
        let project = two_loops();
        let (name, text) =
            project.files().into_iter().find(|(name, _)| name.starts_with(RUNS)).unwrap();
        project.write(&name, damage(&text));
        let ran = run(&mut project.agent_command("02T09:00", "loop_a", "touch ran"), b"");
        assert!(ran.status != 0 && ran.stdout.contains(&name), "{}", ran.stdout);
        assert!(!project.path("ran").exists());
        assert_eq!(project.health("02T09:00Z"), "invalid! ok");
        assert!(project.run("due").stderr.contains(&name));
        let check = project.run("check");
        assert!(check.status != 0 && check.stdout.contains(&name), "{}", check.stdout);
        assert_eq!(project.agent("03T08:00", "loop_b", "true", 0)["status"], "done");
    }
}

#[test]
fn a_broken_task_at_the_top_may_be_a_run_of_any_loop() {
    for (name, text) in
        [(".loops/task_old.json", r#"{"schema": "knowt"#), (".loops/task_old.json", "")]
    {
        let project = two_loops();
        project.write(name, text);
        assert_eq!(project.agent("03T08:00", "loop_b", "true", 3)["code"], "parse_error");
        assert_eq!(project.json("mark loop_a 2026-06-03T07:30 done", 3)["code"], "parse_error");
        assert_eq!(project.json("due", 0)["left_out"], 1);
        // No loop is shown, and still the answer is not that all is well.
        assert_eq!(project.json("status --owner Ana", 3)["ok"], false);
    }
}

#[test]
fn a_broken_loop_or_state_record_is_invalid_and_stops_no_other_loop() {
    for name in [STATE, ".loops/loop_a/loop.json"] {
        let project = two_loops();
        project.write(name, "{\"");
        assert_eq!(project.health("02T09:00Z"), "invalid! ok");
        assert_eq!(project.agent("03T08:00", "loop_a", "true", 3)["code"], "parse_error");
        assert_eq!(project.agent("03T08:00", "loop_b", "true", 0)["status"], "done");
    }
}

#[test]
fn a_record_in_its_usual_place_wins_and_two_elsewhere_are_refused() {
    for (name, code) in [(STATE, "duplicate_state"), (LOOP, "duplicate_id")] {
        let project = Project::daily();
        project.shell(&format!("mkdir .loops/x; cp {name} .loops; cp {name} .loops/x"));
        assert_eq!(project.health("02T07:00Z"), "new");
        assert_eq!(project.json("list", 0)["loops"].as_array().unwrap().len(), 1);
        project.shell(&format!("rm {name}"));
        assert_eq!(project.agent("02T08:00", "loop_a", "true", 1)["code"], code);
        assert_eq!(project.health("02T09:00Z"), "invalid!");
    }
}

#[test]
fn unrelated_files_are_no_damage() {
    let project = two_loops();
    project.write(".loops/README.md", "# Our loops\n\nOwner: Ana\n");
    project.write(".loops/loop_a/runs/.gitkeep", "");
    project.write(".loops/loop_a/runs/.DS_Store", [0, 0, 0, 1, 0xff]);
    project.write(".loops/loop_a/state.yaml.orig", project.read(STATE));
    project.shell("loops schema loop-state > .loops/loop_a/loop-state.schema.json");
    assert_eq!(project.health("02T09:00Z"), "ok ok");
}

#[test]
fn an_emptied_loop_record_does_not_hide_its_loop() {
    let project = two_loops();
    project.write(".loops/loop_a/loop.json", "{}");
    assert_eq!(project.health("02T09:00Z"), "invalid! ok");
}

#[test]
fn the_advice_for_a_missing_state_record_overwrites_no_file() {
    let project = Project::daily();
    project.write(STATE, project.read(STATE).replace("loop_a", "loop_typo"));
    let refusal = project.agent("02T08:00", "loop_a", "true", 1);
    assert_eq!(refusal["code"], "missing_state");
    assert!(!refusal["message"].as_str().unwrap().contains('>'), "{refusal}");
}
