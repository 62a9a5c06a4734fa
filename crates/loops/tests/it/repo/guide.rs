//! The crontab line, the jobs, the hook, the workflow and the example agent, as they are published.

use super::*;

/// The text of the guide's first code block that starts in this way.
fn block(language: &str, start: &str) -> String {
    let guide = fixture("../docs/repository.md");
    let rest = guide.split_once(&format!("```{language}\n{start}")).unwrap().1;
    format!("{start}{}", rest.split("```").next().unwrap())
}

/// Saves a file that the guide shows, with its path in a comment on the first line.
fn save(project: &Project, path: &str) {
    let text = match path.ends_with(".md") {
        true => block("markdown", &format!("<!-- {path}")),
        false => block("yaml", &format!("# {path}")),
    };
    project.write(path, text);
}

/// A repository with the guide's plain script, and stand-ins in `bin` for the programs that the
/// guide's jobs call. The tests pass unless `~/broken` exists.
fn repository() -> Project {
    let project = Project::empty();
    project.json(&DAILY.replace("loop_a", "loop_triage"), 0);
    save(&project, ".loops/loop_triage/job.yaml");
    project.write("triage.sh", fixture("../examples/triage.sh"));
    project.write("bin/cargo", "#!/bin/sh\necho ran >> ~/count\ntest ! -e ~/broken\n");
    project.write("bin/mail", "#!/bin/sh\ncat >> ~/mail\n");
    // It does what the last line of its prompt asks for.
    project.write("bin/claude", "#!/bin/sh\ntee ~/prompt | tail -n 1 | sh\n");
    project.shell("chmod +x triage.sh bin/*");
    project
}

/// Calls the guide's crontab line at a time in June, as cron would, and returns its exit status.
fn cron(project: &Project, now: &str) -> i32 {
    let line = block("crontab", "*/10").splitn(6, ' ').last().unwrap().to_owned();
    let line = line
        .replace("/home/you/project", "\"$root\"")
        .replace("/home/you/.cargo/bin/loops", &format!("'{LOOPS}'"));
    let script = format!(
        "root=$PWD; cd; export PATH=\"$root/bin:/usr/bin:/bin\" LOOPS_NOW=2026-06-{now}Z; {line}"
    );
    run(project.program("sh").args(["-c", &script]), b"").status
}

/// A repository whose only loop is one of the guide's agents, and whose tests fail.
fn with_agent(id: &str, when: &str) -> Project {
    let project = repository();
    project.shell(&format!("rm -r .loops; touch ~/broken; loops new {id} --when '{when}' --tz UTC --save --now 2026-06-01T12:10Z"));
    ["job.yaml", "prompt.md"]
        .iter()
        .for_each(|name| save(&project, &format!(".loops/{id}/{name}")));
    project
}

#[test]
fn the_nightly_agent_is_retried_twice_and_is_done_only_when_verified() {
    let project = with_agent("loop_nightly", "every day at 2");
    let statuses = ["02:00", "02:05", "02:10", "02:20", "02:30", "09:00"]
        .map(|time| cron(&project, &format!("02T{time}")));
    assert_eq!(statuses, [1, 0, 1, 0, 1, 0]);
    assert_eq!(project.temporary.read("mail").parse::<Value>().unwrap()["reason"], "verify_failed");
    assert!(project.temporary.read("prompt").contains("Update one dependency"));
    project.shell("rm ~/broken");
    assert_eq!((cron(&project, "03T02:00"), project.health("03T09:00Z")), (0, "ok".into()));
}

#[test]
fn the_fixing_agent_goes_on_until_the_tests_pass() {
    let project = with_agent("loop_fix", "every 30 minutes");
    assert_eq!((cron(&project, "01T12:30"), project.health("01T12:40Z")), (0, "ok".into()));
    project.shell("rm ~/broken");
    assert_eq!((cron(&project, "01T13:00"), project.health("02")), (0, "stopped".into()));
}

#[test]
fn the_crontab_line_runs_the_script_which_escalates_and_recovers() {
    let project = repository();
    let cron = |day| assert_eq!(cron(&project, &format!("0{day}T07:40")), 0);
    cron(2);
    cron(2);
    assert_eq!(project.health("02T09:00Z"), "ok");
    project.shell("touch ~/broken");
    (3..=4).for_each(cron);
    assert_eq!(project.health("04T09:00Z"), "ok!");
    project.shell("rm ~/broken");
    (5..=6).for_each(cron);
    assert_eq!(project.health("06T09:00Z"), "ok");
    assert_eq!(project.temporary.read("count").lines().count(), 5);
}

#[test]
fn the_hook_takes_a_first_commit_and_refuses_a_drop() {
    needs!("git");
    let (project, state) = (repository(), ".loops/loop_triage/state.yaml");
    project.shell("git init -q");
    project.write(".git/hooks/pre-commit", block("sh", "#!/bin/sh"));
    project.shell(&format!(
        "chmod +x .git/hooks/pre-commit; git add -A; git commit -qm start
        loops state start {state} 'Bump serde' --next Open; git commit -qam work
        sed 's/Bump serde/Other/' {state} > new; mv new {state}; git add -A; git show HEAD:{state} > {state}"
    ));
    let refused = run(project.program("git").args(["commit", "-qm", "drop"]), b"");
    assert!(refused.status != 0 && refused.stderr.contains("dropped_work"), "{}", refused.stderr);
}

/// A remote, two shallow clones `one` and `two`, and the project itself as a person's clone.
fn with_clones() -> Project {
    let project = repository();
    project.shell(
        "git init -q -b main; git add -A; git commit -qm start
        git clone -q --bare . ~/remote; git remote add origin ~/remote; git push -qu origin main
        for clone in one two; do git clone -q --no-local --depth 1 ~/remote ~/$clone; done",
    );
    project
}

/// Runs the workflow's four scripts in a clone, under their conditions, and `meanwhile` before the
/// commit. Returns their exit statuses, with `-` for one that is skipped.
fn job(project: &Project, clone: &str, now: &str, meanwhile: &str) -> String {
    let workflow = block("yaml", "name: Loops");
    let steps = workflow.split("      - name:").filter_map(|step| step.split_once("run: |\n"));
    project.shell(": > ~/env");
    let step = |(header, script): (&str, &str)| {
        if header.contains("env.LOOPS_MAY_RUN")
            && !project.temporary.read("env").contains("LOOPS_MAY_RUN=true")
        {
            return "-".to_owned();
        }
        project.shell(if header.contains("Commit the records") { meanwhile } else { "" });
        let mut shell = project.program("bash");
        shell.args(["-eo", "pipefail", "-c", &format!("PATH=\"$PWD/bin:$PATH\"\n{script}")]);
        shell
            .current_dir(project.temporary.path(clone))
            .env("LOOPS_NOW", format!("2026-06-{now}Z"));
        shell.env("GITHUB_REF_NAME", "main").env("GITHUB_ENV", project.temporary.path("env"));
        shell.env("RUNNER_TEMP", project.temporary.path(""));
        let status = shell
            .env("GITHUB_STEP_SUMMARY", project.temporary.path("summary"))
            .output()
            .unwrap()
            .status;
        status.code().map_or("killed".into(), |code| code.to_string())
    };
    steps.map(step).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_workflow_runs_nothing_if_the_branch_refuses_its_push() {
    needs!("git", "bash", "jq");
    let project = with_clones();
    project.shell("printf '#!/bin/sh\nexit 1\n' > ~/remote/hooks/pre-receive; chmod +x ~/remote/hooks/pre-receive");
    assert_eq!(job(&project, "one", "02T07:35", ""), "1 - - 0");
    assert!(!project.temporary.path("count").exists());
}

#[test]
fn the_workflow_pushes_a_killed_run_and_nothing_that_the_gate_has_not_seen() {
    needs!("git", "bash", "jq", "ps");
    let (project, secret) = (with_clones(), format!("ghp_{}", "aB3dE6gH9jK2".repeat(3)));
    let leak = r##"echo "# $(cat ~/secret)" | tee .loops/run.log >> "$LOOP_STATE"; git add -A; git commit -qm leak"##;
    project.write("triage.sh", format!("#!/bin/sh\n{ESCALATE}\n{leak}\ngit switch -qc mine\necho $$ > ~/pid; kill -KILL $PPID $$"));
    project.shell(&format!("echo {secret} > ~/secret; git commit -qam agent; git push -q"));
    let wait = "while ps -o stat= -p $(cat ~/pid) | grep -qv Z; do sleep 0.05; done";
    assert_eq!(job(&project, "one", "02T07:35", wait), "0 killed 0 1");
    assert!(!project.shell("git pull -q; git log -p").contains(&secret));
    let shown = &project.at("02T08:00", "status", 1)["loops"][0];
    assert_eq!(
        [&shown["last_run"]["reason"], &shown["escalations"][0]["item"]],
        ["killed", "Key expired"]
    );
    assert_eq!(job(&project, "two", "02T08:35", ""), "0 - - 1");
}

#[test]
fn the_workflow_runs_an_occurrence_once_from_two_stale_clones() {
    needs!("git", "bash", "jq");
    let project = with_clones();
    let push = "git pull -q; echo notes > notes; git add notes; git commit -qm notes; git push -q";
    assert_eq!(job(&project, "one", "02T07:35", push), "0 0 0 0");
    assert_eq!(job(&project, "two", "02T08:35", ""), "0 - - 0");
    assert_eq!(project.temporary.read("count"), "ran\n");
    assert!(project.temporary.read("summary").contains("| `loop_triage` | ok |"));

    // A failed run is committed too, although the remote refuses the first push.
    project.shell(
        "git pull -q; echo 'exit 9' > triage.sh; chmod -x triage.sh; git commit -qam break; git push -q",
    );
    let refuse = "printf '#!/bin/sh\nrm \"$0\"; exit 1\n' > ~/remote/hooks/pre-receive; chmod +x ~/remote/hooks/pre-receive";
    assert_eq!(job(&project, "two", "03T07:35", refuse), "0 1 0 1");
    project.shell("git pull -q");
    assert_eq!(project.health("03T09:00Z"), "failing!");
}

#[test]
fn the_workflow_records_the_run_even_if_the_state_record_conflicts() {
    needs!("git", "bash", "jq");
    let (project, state) = (with_clones(), ".loops/loop_triage/state.yaml");
    let edit = format!(
        "git pull -q; loops state next {state} 'Ask Ana' --keep-last-run; git commit -qam edit; git push -q"
    );
    assert_eq!(job(&project, "one", "02T07:35", &edit), "0 0 1 0");
    assert_eq!(job(&project, "two", "02T08:35", ""), "0 - - 0");
    assert_eq!(project.temporary.read("count"), "ran\n");
    assert!(project.shell("git pull -q; git branch -r").contains("loops-conflict-"));
    assert!(project.read(state).contains("Ask Ana"));
}

#[test]
fn the_workflow_records_a_run_whatever_else_the_agent_or_another_job_has_spoilt() {
    needs!("git", "bash", "jq");
    let (project, secret) = (with_clones(), format!("ghp_{}", "aB3dE6gH9jK2".repeat(3)));
    project.json(&DAILY.replace("loop_a", "loop_bad"), 0);
    project.write(".loops/loop_bad/job.yaml", "command: x\nretrys: 2\n");
    project.write(".loops/notes.md", "");
    let agent = [
        "#!/bin/sh\necho ran >> ~/count; cat ~/secret >> .loops/notes.md",
        ESCALATE,
        "loops new loop_own --manual --save -- true; loops run loop_own --extra",
        r#"for run in .loops/loop_triage/runs/*; do sed "s/Triage/$(cat ~/secret)/" $run > $run.json; done"#,
    ];
    project.write("triage.sh", agent.join("\n"));
    project
        .shell(&format!("echo {secret} > ~/secret; git add -A; git commit -qm more; git push -q"));
    assert_eq!(job(&project, "one", "02T07:35", ""), "0 1 1 1");
    assert_eq!(job(&project, "two", "02T08:35", ""), "0 - - 1");
    assert_eq!(project.temporary.read("count"), "ran\n");
    let history = project.shell("git pull -q; git log -p");
    assert!(history.contains("+      owner: Ana") && !history.contains(&secret));
    assert!(!project.path(".loops/loop_own").exists());
}
