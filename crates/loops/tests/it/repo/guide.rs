//! The crontab line, the hook, the workflow and the example agent, as they are published.

use super::*;

/// The text of the guide's first code block that starts in this way.
fn block(language: &str, start: &str) -> String {
    let guide = fixture("../docs/repository.md");
    let rest = guide.split_once(&format!("```{language}\n{start}")).unwrap().1;
    format!("{start}{}", rest.split("```").next().unwrap())
}

/// A repository with a loop, and the example agent with a `make` that passes unless `broken` exists.
fn repository() -> Project {
    let project = Project::empty();
    project.json(&DAILY.replace("loop_a", "loop_triage"), 0);
    project.write("triage.sh", fixture("../examples/triage.sh"));
    project
        .write("bin/make", "#!/bin/sh\necho ran >> \"$HOME/count\"\ntest ! -e \"$HOME/broken\"\n");
    project.shell("chmod +x triage.sh bin/make");
    project
}

#[test]
fn the_crontab_line_runs_the_agent_which_escalates_and_recovers() {
    let project = repository();
    let crontab = block("crontab", "PATH=");
    let line = crontab.lines().nth(1).unwrap().splitn(6, ' ').last().unwrap();
    let line = line.replace("/home/you/project", "\"$root\"").replace("/home/you", "\"$HOME\"");
    let cron = |day| {
        project.shell(&format!(
            "root=$PWD; cd; export PATH=\"$root/bin:$PATH\" LOOPS_NOW=2026-06-0{day}T07:40Z; {line}"
        ))
    };
    cron(2);
    cron(2);
    assert_eq!(project.health("02T09:00Z"), "ok");
    project.shell("touch ~/broken");
    (3..=4).for_each(|day| drop(cron(day)));
    assert_eq!(project.health("04T09:00Z"), "ok!");
    project.shell("rm ~/broken");
    (5..=6).for_each(|day| drop(cron(day)));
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

/// Runs the workflow's three scripts in a clone, and `meanwhile` before the commit. Returns their
/// exit statuses.
fn job(project: &Project, clone: &str, now: &str, meanwhile: &str) -> Vec<i32> {
    let workflow = block("yaml", "name: Loops");
    let scripts =
        workflow.split("run: |\n").skip(1).map(|rest| rest.split("      - name:").next().unwrap());
    let step = |(index, script)| {
        project.shell(if index == 1 { meanwhile } else { "" });
        let mut shell = project.program("sh");
        shell.args(["-ec", &format!("PATH=\"$PWD/bin:$PATH\"\n{script}")]);
        shell
            .current_dir(project.temporary.path(clone))
            .env("LOOPS_NOW", format!("2026-06-{now}Z"));
        run(shell.env("GITHUB_STEP_SUMMARY", project.temporary.path("summary")), b"").status
    };
    scripts.enumerate().map(step).collect()
}

#[test]
fn the_workflow_runs_an_occurrence_once_from_two_stale_clones() {
    needs!("git");
    let project = with_clones();
    let push = "echo notes > notes; git add notes; git commit -qm notes; git push -q";
    assert_eq!(job(&project, "one", "02T07:35", push), [0, 0, 0]);
    assert_eq!(job(&project, "two", "02T08:35", ""), [0, 0, 0]);
    assert_eq!(project.temporary.read("count"), "ran\n");
    assert!(project.temporary.read("summary").contains("| `loop_triage` | ok |"));

    // A failed run is committed too, although the remote refuses the first push.
    project.shell(
        "git pull -q; echo 'exit 9' > triage.sh; chmod -x triage.sh; git commit -qam break; git push -q
        printf '#!/bin/sh\nrm \"$0\"; exit 1\n' > ~/remote/hooks/pre-receive; chmod +x ~/remote/hooks/pre-receive",
    );
    assert_eq!(job(&project, "two", "03T07:35", ""), [1, 0, 1]);
    project.shell("git pull -q");
    assert_eq!(project.health("03T09:00Z"), "failing!");
}

#[test]
fn the_workflow_records_the_run_even_if_the_state_record_conflicts() {
    needs!("git");
    let (project, state) = (with_clones(), ".loops/loop_triage/state.yaml");
    let edit = format!(
        "loops state next {state} 'Ask Ana' --keep-last-run; git commit -qam edit; git push -q"
    );
    assert_eq!(job(&project, "one", "02T07:35", &edit), [0, 1, 0]);
    assert_eq!(job(&project, "two", "02T08:35", ""), [0, 0, 0]);
    assert_eq!(project.temporary.read("count"), "ran\n");
    assert!(project.shell("git pull -q; git branch -r").contains("loops-conflict-"));
    assert!(project.read(state).contains("Ask Ana"));
}
