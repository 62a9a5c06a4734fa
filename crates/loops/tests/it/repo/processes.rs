//! Races, signals, kills, and disks that cannot be written.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;

use super::*;

fn start(project: &Project, before: &str) -> Child {
    project.paused_agent("02T08:00", "loop_a", before, "")
}

#[test]
fn of_many_processes_one_runs_each_occurrence() {
    let project = Project::daily();
    for day in 2..6 {
        let spawn = |_| {
            let mut command = project.agent_command(
                &format!("0{day}T08:00"),
                "loop_a --retry",
                "echo $LOOP_KEY >> log",
            );
            command.stdout(Stdio::piped()).spawn().unwrap()
        };
        let racers: Vec<_> = (0..12).map(spawn).collect();
        let outputs = racers.into_iter().map(|racer| racer.wait_with_output().unwrap());
        let reports: Vec<Value> =
            outputs.map(|it| serde_json::from_slice(&it.stdout).unwrap()).collect();
        let lost =
            reports.iter().filter(|it| it["reason"] == "running" || it["reason"] == "not_due");
        assert_eq!(lost.count(), 11, "{reports:?}");
    }
    assert_eq!(
        project.read("log"),
        (2..6).map(|day| format!("2026-06-0{day}T07:30\n")).collect::<String>()
    );
}

#[test]
fn a_live_run_keeps_out_other_runs_and_marks_but_no_edits() {
    let project = Project::daily();
    let mut child = start(&project, "");
    assert_eq!(project.agent("03T08:00", "loop_a --retry", "true", 0)["reason"], "running");
    assert_eq!(project.json("mark loop_a 2026-06-02T07:30 done", 1)["code"], "run_is_live");
    project.json("mark loop_a 2026-06-09T07:30 cancelled", 0);
    project.json(&format!("state learn {STATE} Slow --now 2026-06-02T08:00Z"), 0);
    // This replaces the loop's file, which must not release the lock.
    project.json(&format!("{DAILY} --replace"), 0);
    assert_eq!(project.agent("03T08:00", "loop_a", "true", 0)["reason"], "running");
    child.stdin.take().unwrap().write_all(b"\n").unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(project.runs()[0]["status"], "done");
}

#[test]
fn a_signal_reaches_the_command_and_blocks_the_run() {
    for signal in ["INT", "TERM", "HUP", "QUIT"] {
        let project = Project::daily();
        let mut child = start(&project, &format!("trap 'touch trapped; exit 0' {signal}"));
        let _keeps_waiting = child.stdin.take();
        project.shell(&format!("kill -s {signal} {}", child.id()));
        assert_eq!(child.wait().unwrap().code(), Some(1));
        assert!(project.path("trapped").exists());
        assert_eq!(project.runs()[0]["status"], "blocked");
    }
}

#[test]
fn after_a_kill_the_run_is_live_until_its_command_ends() {
    let project = Project::daily();
    let mut child = start(&project, "");
    let stdin = child.stdin.take();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(project.agent("02T09:00", "loop_a --retry", "true", 0)["reason"], "running");

    drop(stdin);
    while project.agent("02T09:00", "loop_a", "false", 0)["reason"] == "running" {}
    assert_eq!(project.runs()[0]["run"]["reason"], "killed");
    assert_eq!(project.agent("02T09:00", "loop_a --retry", "true", 0)["status"], "done");
}

#[test]
fn a_process_that_the_command_leaves_behind_does_not_keep_the_lock() {
    let project = Project::daily();
    let mut child = start(&project, "exec 3<&0; cat <&3 >/dev/null & exec 0<<END\nline\nEND");
    let _keeps_it_alive = child.stdin.take();
    assert!(child.wait().unwrap().success());
    assert_eq!(project.agent("03T08:00", "loop_a", "true", 0)["status"], "done");
}

/// Each step of a run shows in the files, so the test kills the run as soon as it sees the next one.
#[test]
fn a_kill_at_any_step_leaves_whole_files_and_no_second_run() {
    let temporary = ".loops/loop_a/.loops.editing";
    let has_run = |project: &Project| {
        fs::read_dir(project.path(RUNS)).is_ok_and(|mut it| it.next().is_some())
    };
    let steps: [&dyn Fn(&Project) -> bool; 9] = [
        &|_| true,
        &|project| project.path(".loops/.journal/loop_a/attempt.json").exists(),
        &|project| project.path(temporary).exists(),
        &has_run,
        &|project| project.path("log").exists(),
        &|project| project.read(STATE).contains("dropped"),
        &|project| project.path(".loops/.journal/loop_a/replaced").exists(),
        &|project| project.path("log").exists() && project.path(temporary).exists(),
        &|project| !project.read(STATE).contains("run: null"),
    ];
    let script = r#"echo ran >> log; sed 's/Start the first run/""  # dropped/' "$LOOP_STATE" > new; mv new "$LOOP_STATE""#;
    for (number, has_reached) in steps.into_iter().enumerate() {
        let project = Project::daily();
        let mut command = project.agent_command("02T08:00", "loop_a", script);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !has_reached(&project) && child.try_wait().unwrap().is_none() {}
        child.kill().unwrap();
        child.wait().unwrap();

        while project.agent("02T08:01", "loop_a", "echo ran >> log", 0)["reason"] == "running" {}
        let log = fs::read_to_string(project.path("log")).unwrap_or_default();
        assert!(log.lines().count() <= 1, "step {number}");
        assert_eq!(project.runs().len(), 1, "step {number}");
        project.agent("03T08:00", "loop_a", "true", 0);
        assert_eq!(project.files().len(), 4, "step {number}: only records are left");
    }
}

#[test]
fn a_full_disk_is_an_error_before_the_command_starts() {
    // In blocks of 512 bytes: no room at all, and room for the small state record but not for a run.
    for blocks in [0, 1] {
        let project = Project::daily();
        project.write(
            STATE,
            "{loop_id: loop_a, current_goal: G, next_action: Go, unresolved_risks: []}",
        );
        let before = project.files();
        let script = format!(
            "ulimit -f {blocks}; exec loops run loop_a --json --now 2026-06-03 -- mkdir ran"
        );
        let ran = run(project.program("sh").args(["-c", &script]), b"");
        assert_eq!(answer("run", ran, 3)["code"], "io_error");
        assert!(!project.path("ran").exists());
        assert_eq!(project.files(), before);
    }
}

#[test]
fn a_read_only_folder_is_an_error_before_the_command_starts() {
    let project = Project::daily();
    project.agent("02T08:00", "loop_a", "true", 0);
    let before = project.files();
    // Root may write anywhere, so it runs a copy of the command as another user.
    let is_root = fs::metadata(project.path("")).unwrap().uid() == 0;
    project.shell(&format!(
        "cp '{LOOPS}' loops; {}",
        if is_root { "chown -R 60001:60001 ." } else { ":" }
    ));
    for read_only in [RUNS, ".loops/loop_a", STATE] {
        project.shell(&format!("chmod a-w {read_only}"));
        for (day, status, field, value) in [(2, 0, "reason", "not_due"), (3, 3, "code", "io_error")]
        {
            let mut command = project.program(project.path("loops"));
            command.args(
                format!("run loop_a --json --now 2026-06-0{day}T09:00Z -- mkdir ran").split(' '),
            );
            if is_root {
                command.uid(60_001).gid(60_001);
            }
            assert_eq!(answer("run", run(&mut command, b""), status)[field], value, "{read_only}");
        }
        project.shell(&format!("chmod u+w {read_only}"));
        assert!(!project.path("ran").exists());
        assert_eq!(project.files(), before);
    }
}

#[test]
fn a_run_stays_live_if_its_command_removes_the_untracked_runs() {
    let script = format!("rm -r {RUNS}; loops run loop_a --json -- true > inner.json");
    let project = Project::daily();
    assert_eq!(project.agent("02T08:00", "loop_a", &script, 0)["status"], "done");
    assert_eq!(project.read("inner.json").parse::<Value>().unwrap()["reason"], "running");
}
