//! Time limits, process groups and the terminal.

use super::*;

#[test]
fn a_group_that_ignores_the_time_limit_is_killed_before_the_gate_runs() {
    needs!("ps");
    let project = Project::daily();
    let worker =
        r#"sh -c 'echo $$ > ~/pid; while :; do echo \" >> "$LOOP_STATE"; sleep 0.1; done'"#;
    let report = project.agent(
        "02T08:00",
        "loop_a --timeout 2s",
        &format!("trap '' TERM; {worker} & wait"),
        1,
    );
    assert_eq!(report["reason"], "timed_out");
    assert!(!project.is_running("~/pid"));
    assert_eq!(project.health("02T09:00Z"), "failing!");
}

#[test]
fn an_agent_that_ignores_sigterm_is_killed() {
    let project = Project::daily();
    let mut child = project.paused_agent("02T08:00", "loop_a --timeout none", "trap '' TERM", "");
    let _keeps_waiting = child.stdin.take();
    project.shell(&format!("kill -s TERM {}", child.id()));
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(project.runs()[0]["run"]["reason"], "interrupted");
}

#[test]
fn a_signal_that_was_ignored_stays_ignored() {
    let script =
        "trap '' HUP; loops run loop_a --now 2026-06-03 -- sh -c 'kill -s HUP $PPID $$; sleep 0.3'";
    assert!(Project::daily().shell(script).contains("done"));
}

#[test]
fn a_process_that_is_left_behind_can_go_on_writing() {
    needs!("ps");
    let project = Project::daily();
    let child =
        "sh -ec 'until [ -e go ]; do echo waiting; sleep 0.05; done; echo more; touch finished'";
    project.agent("02T08:00", "loop_a", &format!("{child} & echo $! > ~/pid"), 0);
    project.write("go", "");
    project.wait_for_end_of("~/pid");
    assert!(project.path("finished").exists());
}

#[test]
fn a_command_that_outlives_its_run_is_ended_once_it_is_past_its_limit() {
    needs!("ps");
    let project = Project::daily();
    // It closes the lock that it inherited, as `sudo` and `ssh` do.
    let script = "echo $$ > ~/pid; until grep -q group .loops/.journal/loop_a/attempt.json; do sleep 0.1; done
        kill -KILL $PPID; echo alive; exec bash -c 'exec sleep 60 10>&-'";
    let mut command = project.agent_command("02T08:00", "loop_a --timeout 8s", script);
    command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
    assert_eq!(project.agent("09T08:00", "loop_a", "false", 0)["reason"], "running");
    while project.health("02T08:00Z") != "stuck!" {
        std::thread::sleep(std::time::Duration::from_millis(500));
    }
    assert!(project.is_running("~/pid"));
    assert_eq!(project.agent("03T08:00", "loop_a", "true", 0)["status"], "done");
    assert!(!project.is_running("~/pid"));
    assert_eq!(project.runs()[0]["run"]["reason"], "killed");
}

#[test]
#[cfg(target_os = "linux")]
fn a_command_can_read_the_terminal_and_gets_ctrl_c_once() {
    needs!("script");
    let project = Project::daily();
    let agent = "trap 'echo INT >> signals' INT; echo ready; read name; echo $name > name; sh -c 'echo waiting; read _'; sleep 0.5";
    project.write("agent.sh", agent);
    let session = "loops run loop_a --now 2026-06-03 -- sh agent.sh; echo again; read more; echo $more >> name";
    let mut script = project.program("script");
    script.args(["-qc", session, "/dev/null"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut script = script.spawn().unwrap();
    let mut lines = BufReader::new(script.stdout.take().unwrap()).lines();
    for (prompt, keys) in [("ready", "Ana\n"), ("waiting", "\x03"), ("again", "Bo\n")] {
        assert!(lines.any(|line| line.unwrap().contains(prompt)), "{prompt}");
        script.stdin.as_mut().unwrap().write_all(keys.as_bytes()).unwrap();
    }
    script.wait().unwrap();
    assert_eq!([project.read("name"), project.read("signals")], ["Ana\nBo\n", "INT\n"]);
    assert_eq!(project.runs()[0]["run"]["reason"], "interrupted");
    assert_eq!(project.json("logs loop_a", 0)["text"], "");
}

#[test]
fn an_agent_whose_wrapper_was_killed_with_run_is_ended_before_the_next_starts() {
    needs!("ps");
    let project = Project::daily();
    let script = "until grep -q group .loops/.journal/loop_a/attempt.json; do sleep 0.1; done
        sleep 60 >/dev/null 2>&1 & echo $! > ~/inner";
    project.killed_agent("02T08:00", "loop_a", script);
    assert!(project.is_running("~/inner"));
    let is_alone = "! ps -o stat= -p $(cat ~/inner) | grep -qv Z";
    assert_eq!(project.agent("03T08:00", "loop_a", is_alone, 0)["status"], "done");
}
