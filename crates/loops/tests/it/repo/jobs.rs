//! `job.yaml` and `run --all`.

use super::*;

const NEXT: &str = r#"loops state next "$LOOP_STATE" Again"#;

/// Each report of `run --all`, as its loop and its reason or `done`.
fn run_all(project: &Project, now: &str, status: i32) -> String {
    let all = project.at(now, "run --all", status);
    let show = |it: &Value| {
        format!("{} {}", it["loop_id"].as_str().unwrap(), it["reason"].as_str().unwrap_or("done"))
    };
    all["runs"].as_array().unwrap().iter().map(show).collect::<Vec<_>>().join(", ")
}

#[test]
fn new_saves_any_command_exactly_and_replaces_only_that() {
    let project = Project::empty();
    let words = ["printf", "%s|", "1.10", "null", "a: #b", "-", "--x=[y]", "", "ü\"\\"];
    assert_eq!(
        run(project.command("new loop_a --save --manual --tz UTC --").args(words), b"").status,
        0
    );
    assert!(
        project.run("run loop_a --extra").stdout.starts_with("1.10|null|a: #b|-|--x=[y]||ü\"\\|")
    );

    // Every other key is there as a comment, and is valid once it is uncommented.
    let (schema, mut job) = (project.json("schema job", 0), project.read(JOB));
    for key in schema["properties"].as_object().unwrap().keys().filter(|key| *key != "command") {
        assert!(job.contains(&format!("\n# {key}: ")), "{key}");
        job = job.replace(&format!("\n# {key}: "), &format!("\n{key}: "));
    }
    loop_repo::Job::parse(&job).unwrap();

    project.write(JOB, "# Ours\r\ncommand:\r\n  - old\r\n  - words\r\nretries: 2 # Twice\r\n");
    assert_eq!(project.run("new loop_a --save --replace -- ./new.sh").status, 0);
    assert_eq!(project.read(JOB), "# Ours\r\ncommand: [./new.sh]\r\nretries: 2 # Twice\r\n");
}

#[test]
fn a_bad_job_names_its_line_runs_nothing_and_stops_no_other_loop() {
    let project = Project::daily();
    project.shell("loops new loop_b --save --cron '0 * * * *' --tz UTC --now 2026-06-01 -- true");
    project.write(".loops/loop_a/latin.md", b"caf\xe9");
    for (hour, line) in (4..).zip([
        "verfy: x",
        "timeout: 30",
        "timeout: 0s",
        "retries: -1",
        "max_failures: 0",
        "until: x",
        "verify:",
        "verify: ''",
        "verify: ! grep x y",
        "verify: [test, ! -f, x]",
        "'verify': [sh, -c, ! grep x y]",
        "prompt:",
        "max_attempts:",
        "prompt: latin.md",
        "audit: missing.json",
        "verify: [ -f x ]",
        "prompt: missing.md",
        "command: twice",
        "notify: {a: b}",
    ]) {
        project.write(JOB, format!("command: touch ran\n# A comment\n{line}\n"));
        let all = project.at(&format!("02T{hour:02}:00"), "run --all", 1);
        let error = &all["refused"][0]["error"];
        assert_eq!(
            json!([error["code"], error["line"], all["runs"][0]["status"]]),
            json!(["invalid_job", 3, "done"]),
            "{line}: {error}"
        );
    }
    project.write(JOB, "command: touch ran\nverfy: x");
    assert_eq!(project.at("02T08:00", "run loop_a", 1)["suggestion"], "verify");
    assert_eq!(project.health("02T22:00Z"), "invalid! ok");
    assert!(codes(&project.json("check", 1)).contains("invalid_job"));
    assert!(!project.path("ran").exists());
}

#[test]
fn a_job_reads_the_same_as_windows_saves_it() {
    let job = "\u{feff}command: [sleep, 0]\r\nverify: true\r\n";
    let project = Project::daily();
    project.write(JOB, job);
    assert_eq!(run_all(&project, "02T08:00", 0), "loop_a done");
    project.write(JOB, job.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(run_all(&project, "03T08:00", 0), "loop_a done");
}

#[test]
fn a_job_starts_beside_the_folder_finds_loops_and_yields_to_flags() {
    let project = Project::with_job(&format!(
        "command: {NEXT} && touch here\nverify: test -e here\nmax_late: 1m"
    ));
    project.shell(&format!("mkdir sub; cd sub; PATH=/usr/bin:/bin '{LOOPS}' run --all --max-late 1h --now 2026-06-02T08:00Z"));
    assert!(project.path("here").exists());
    assert_eq!(project.at("03T08:00", "run loop_a", 0)["reason"], "too_late");
    assert_eq!(project.agent("04T07:30", "loop_a", "rm here", 1)["reason"], "verify_failed");
}

#[test]
fn all_runs_by_id_then_the_woken_loops_and_is_silent_otherwise() {
    let project = Project::with_job("command: 'true'");
    project.shell(
        "export LOOPS_NOW=2026-06-01T12:00Z TZ=UTC
        loops new loop_b --save --wake-from loop_a -- true; loops new loop_0 --save --wake-from loop_b -- true
        loops new loop_c --save --when 'every day at 7' -- false; loops new loop_d --save --when 'every day at 7'",
    );
    assert_eq!(project.at("02T08:00", "run --all --dry-run", 0)["text"], "loop_a\nloop_c\n");
    assert_eq!(
        run_all(&project, "02T08:00", 1),
        "loop_a done, loop_c command_failed, loop_b done, loop_0 done"
    );
    let again = project.run("run --all --now 2026-06-02T08:10Z");
    assert_eq!((again.status, again.stdout + &again.stderr), (0, String::new()));
    assert_eq!(project.at("02T08:00", "run loop_d", 2)["code"], "usage");
    assert_eq!(Project::daily().json("run --all", 1)["code"], "BAD_REQUEST");
}

#[test]
fn a_budget_holds_the_loop_in_any_clone_and_is_reported_once() {
    let project = Project::with_job(
        "command: echo >> starts; exit 1\nretries: 1\nmax_failures: 2\nnotify: cat >> notices",
    );
    for (now, status, expected) in [
        ("02T08:00", 1, "loop_a command_failed"),
        ("02T08:09", 0, ""),
        ("02T08:10", 1, "loop_a command_failed"),
        ("02T12:00", 0, ""),
        ("03T08:00", 1, "loop_a command_failed"),
    ] {
        assert_eq!(run_all(&project, now, status), expected, "{now}");
    }
    assert_eq!(project.read("notices").lines().count(), 2);
    project.shell("rm -r .loops/.journal");
    let [first, second] = [(); 2].map(|()| project.run("run --all --now 2026-06-04T08:00Z"));
    assert!(first.stdout.contains("held") && first.stderr.contains("loops resume loop_a"));
    assert_eq!(
        (first.status, second.status, second.stdout + &second.stderr),
        (1, 1, String::new())
    );
    assert_eq!((project.health("04T08:00Z"), project.read("starts").len()), ("held!".into(), 3));

    project.at("04T09:00", "resume loop_a", 0);
    assert_eq!(run_all(&project, "05T08:00", 1), "loop_a command_failed");
    assert_eq!(project.health("05T08:00Z"), "failing!");
}

#[test]
fn until_alone_stops_the_loop_and_its_budget_ends_the_trying() {
    let claim = r#"loops state stop "$LOOP_STATE" Finished --evidence pr:1"#;
    let project =
        Project::with_job(&format!("command: {claim}\nuntil: test -e fixed\nmax_attempts: 2"));
    assert_eq!(run_all(&project, "02T08:00", 0), "loop_a done");
    assert_eq!(project.health("02T09:00Z"), "ok");
    assert_eq!(run_all(&project, "03T08:00", 0), "loop_a done");
    assert_eq!(run_all(&project, "04T08:00", 1), "loop_a held");
    project.at("04T09:00", "resume loop_a", 0);
    project.write("fixed", "");
    run_all(&project, "05T08:00", 0);
    assert_eq!(project.health("09"), "stopped");
    assert!(project.read(STATE).contains(project.runs()[2]["task_id"].as_str().unwrap()));
    assert_eq!(project.json("check", 0)["ok"], true);
}

#[test]
fn the_prompt_has_the_brief_the_last_failure_and_the_guide() {
    let agent = r#"cat > seen; cmp seen "$LOOP_PROMPT" && sh act"#;
    let project = Project::with_job(&format!(
        "command: {agent}\nprompt: prompt.md\nverify: sh verify\nretries: 3"
    ));
    project.write(".loops/loop_a/prompt.md", "Fix the build.");
    project.write("act", "echo 'Credit balance is too low'");
    project.write("verify", "");
    assert_eq!(run_all(&project, "02T08:00", 1), "loop_a nothing_recorded");
    assert!(!project.read("seen").contains("last attempt"));

    project.write("act", r#"echo '"' >> "$LOOP_STATE""#);
    project.write(
        "verify",
        format!("seq 5000; echo 3 tests failed with ghp_{}; exit 1", "aB3dE6gH9jK2".repeat(3)),
    );
    assert_eq!(run_all(&project, "02T09:00", 1), "loop_a verify_failed");
    project.write("act", NEXT);
    project.write("verify", "");
    assert_eq!(run_all(&project, "02T10:00", 0), "loop_a done");
    let seen = project.read("seen");
    let parts = [
        "Fix the build.",
        "# Brief for",
        "verify_failed",
        "parse_error",
        "replaced/",
        "3 tests failed",
        "loops state next",
    ];
    assert!(parts.map(|part| seen.find(part).unwrap()).is_sorted(), "{seen}");
    assert!(!seen.contains("ghp_") && seen.len() < 12_000);
}

#[test]
fn notify_gets_the_report_with_the_new_escalations_and_may_fail() {
    let project =
        Project::with_job(&format!("command: {ESCALATE}\nnotify: cat >> notices; exit 1"));
    let ran = project.run("run loop_a --now 2026-06-02T08:00Z");
    assert!(ran.status == 0 && ran.stderr.contains("`notify`"), "{}", ran.stderr);
    run_all(&project, "03T08:00", 0);
    let notice: Value = project.read("notices").parse().unwrap();
    assert_eq!(
        json!([notice["status"], notice["escalations"]]),
        json!(["done", [{"item": "Key expired", "owner": "Ana"}]])
    );
}

#[test]
fn a_jobs_policy_also_keeps_its_terms_out_of_the_status() {
    let project = Project::with_job("command: x\npolicy: ../../policy.yaml");
    project
        .write("policy.yaml", "sources: [{id: plans, sensitivity: internal, terms: [Nightjar]}]");
    project.at(
        "01T13:00",
        &format!("state escalate {STATE} Nightjar --reason Late --owner Ana"),
        0,
    );
    assert!(!project.at("02T07:00", "status", 1).to_string().contains("Nightjar"));
    for args in ["check", &format!("check {STATE}")] {
        assert!(codes(&project.at("02T07:00", args, 1)).contains("restricted_content"));
    }
}

#[test]
fn notify_runs_at_once_if_the_next_occurrence_would_come_before_the_retry() {
    let job = "command: 'false'\nretries: 2\nretry_after: 20h\nnotify: echo told >> notices";
    let project = Project::with_job(job);
    run_all(&project, "02T08:00", 1);
    assert!(!project.path("notices").exists());
    run_all(&project, "03T04:00", 1);
    assert_eq!(project.read("notices"), "told\n");
}

#[test]
fn a_script_with_blank_lines_is_replaced_and_a_failed_start_is_logged() {
    let project = Project::with_job("command: |\n  one\n\n  two\n\nretries: 1\n");
    project.shell("loops new loop_a --save --replace --now 2026-06-01T13:00Z -- ./absent");
    assert_eq!(project.read(JOB), "command: [./absent]\n\nretries: 1\n");
    run_all(&project, "02T08:00", 1);
    assert!(project.run("logs loop_a").stdout.contains("./absent"));
}

#[test]
fn an_until_that_cannot_be_found_blocks_the_run() {
    let project = Project::with_job("command: 'true'\nuntil: no-such-program\nmax_attempts: 9");
    assert_eq!(project.at("02T08:00", "run loop_a", 1)["reason"], "not_started");
}
