//! A records folder, on disk and as the commit hook sees it.

use super::repository::{KEY, Repository, record};
use super::*;

const STATE: &str = ".loops/loop_a/state.yaml";
const LOOP: &str = ".loops/loop_a/loop.json";
const RUN: &str = ".loops/loop_a/runs/first.json";
const HOOK: &str = "--records .loops --staged --since HEAD";

fn token() -> String {
    format!("ghp_{}", "aB3dE5gH7j".repeat(4))
}

/// One committed loop, with an open escalation and one run.
fn project() -> Repository {
    let repo = Repository::empty();
    let new = repo.0.run("new loop_a --title Triage --tz UTC --manual --now 2026-01-01");
    let task = json!({
        "schema": "knowtation.task/v0", "task_id": "task_a_1", "kind": "personal", "scope": "personal",
        "status": "done", "title": "Triage", "workspace_id": "ws-personal", "due_at": null,
        "loop_ref": "loop_a", "occurrence_key": "first", "artifact_links": [], "truncated": false,
        "created": "2026-01-01T00:00:00Z", "updated": "2026-01-01T00:00:00Z",
    });
    repo.write(LOOP, new.stdout).write(RUN, task.to_string());
    repo.write(STATE, record("loop_a", &[KEY], &[])).save();
    assert_eq!(repo.check(HOOK, 0), "");
    repo
}

#[test]
fn every_staged_file_is_searched_as_it_is_staged() {
    needs!("git");
    let repo = project();
    let titled = |name| repo.0.read(name).replace("Triage", &format!(r"Use\n{}", token()));
    for (name, text) in [
        (LOOP, titled(LOOP)),
        (RUN, titled(RUN)),
        (".loops/loop_a/state.yaml.bak", token()),
        (".loops/loop_a/run.log", token()),
        (".loops/loop_a/prompt.md", token()),
        (".loops/.cache/env", token()),
        (".loops/copy.yaml", record("loop_a", &[KEY, &token()], &[])),
    ] {
        repo.write(name, text);
        assert_eq!(repo.check(HOOK, 0), "", "{name}");
        assert_eq!(repo.check("--records .loops", 1), "restricted_content", "{name}");
        repo.git("add -A");
        assert_eq!(repo.check(HOOK, 1), "restricted_content", "{name}");
        fs::remove_file(repo.0.path(name)).unwrap();
        for args in [HOOK, ".loops --staged", ". --staged"] {
            assert_eq!(repo.check(args, 1), "restricted_content", "{name}: {args}");
        }
        repo.git("reset -q --hard");
    }
}

#[test]
fn the_generated_id_of_a_run_is_not_taken_for_a_token() {
    needs!("git");
    let repo = project();
    let id = "task_rnd_review_2026_w02_614eb096bd353519";
    repo.write(RUN, repo.0.read(RUN).replace("task_a_1", id)).git("add -A");
    assert_eq!(repo.check(HOOK, 0), "");
}

#[test]
fn the_path_decides_which_files_are_records() {
    needs!("git");
    let repo = project();
    let ignored = [
        ("loop_a/state.yaml.new", "loop_id: [".into()),
        ("loop_a/#state.yaml#", record("loop_a", &[], &[])),
        ("loop_a/runs/01.log", "{".into()),
        ("loop_a/output.json", "{\"a\": 1}\n{\"a\": 2}\n".into()),
        ("old/state.yaml", record("loop_a", &["Long since settled"], &[])),
        ("old/loop.json", repo.0.read(LOOP)),
        ("loop_copy.json", repo.0.read(LOOP)),
        ("old/run.json", repo.0.read(RUN).replace("task_a_1", "task_a_2")),
    ];
    ignored.iter().for_each(|(name, text)| _ = repo.write(&format!(".loops/{name}"), text));
    repo.write(".loops/loop_a/job.yaml", "command: [sh, work.sh]\n")
        .write(".loops/loop_a/prompt.md", "Triage.\n");
    repo.write(".loops/.journal/log", token()).write(".loops/.journal/.gitignore", "*").save();
    for args in ["--records .loops", "--records .loops --since HEAD^", HOOK] {
        let ran = repo.0.run(&format!("check {args}"));
        assert_eq!((ran.status, &*ran.stdout), (0, "0 errors, 0 warnings.\n"), "{args}");
        let notes = ran.stderr.replace('\\', "/");
        assert!(ignored.iter().all(|(name, _)| notes.contains(name)), "{notes}");
        assert_eq!(notes.lines().count(), ignored.len(), "{notes}");
    }
    assert_eq!(repo.check("--logs .loops", 0), "");
    repo.write(".loops/notes.json", "{\n");
    assert_eq!(repo.0.run("export .loops").status, 0);

    for (name, text, status, code) in [
        (".loops/loop_a/runs/2.json", "{\"schema", 3, "parse_error"),
        (".loops/loop_a/runs/2.json", "{}", 1, "invalid_record"),
        (".loops/task_b.json", "", 3, "parse_error"),
        (".loops/loop_b/state.yaml", "a: [", 3, "parse_error"),
        (
            ".loops/archive/b.json",
            &repo.0.read(RUN).replace("loop_a", "loop_b").replace("a_1", "b"),
            1,
            "dangling_ref",
        ),
    ] {
        repo.write(name, text).git("add -A");
        assert_eq!(repo.check("--records .loops", status), code, "{name}");
        assert_eq!(repo.check(HOOK, status), code, "{name}");
        repo.git("reset -q --hard");
    }
}

#[test]
fn a_state_record_elsewhere_is_followed_until_one_in_its_place_takes_over() {
    needs!("git");
    let repo = project();
    repo.git(&format!("mv {STATE} .loops/triage.yaml")).save();
    assert_eq!(repo.check(HOOK, 0), "");
    repo.write(STATE, record("loop_a", &[], &[])).git("add -A");
    assert_eq!(repo.check(HOOK, 1), "dropped_escalation");
}

#[cfg(unix)]
#[test]
fn an_editors_lock_is_ignored_and_any_other_dangling_link_fails() {
    needs!("git");
    let repo = project();
    std::os::unix::fs::symlink("ana@host.1", repo.0.path(".loops/loop_a/.#state.yaml")).unwrap();
    assert_eq!(repo.check(HOOK, 0), "");
    std::os::unix::fs::symlink("/unmounted", repo.0.path(".loops/loop_b")).unwrap();
    assert_eq!(repo.check("--records .loops", 3), "io_error");
}

#[test]
fn the_hook_passes_where_no_loop_is_staged() {
    needs!("git");
    let repo = project();
    repo.git("rm -qr .loops");
    assert_eq!(repo.check(HOOK, 1), "dropped_escalation dropped_risk");
    repo.save();
    assert_eq!(repo.check(HOOK, 0), "");
    assert_eq!(repo.check("--records .loops --staged", 0), "");
    assert_eq!(repo.check("--records .loops", 3), "io_error");
    assert_eq!(repo.check("--records .lopos --staged", 3), "io_error");
    repo.git("restore --source HEAD~1 .loops").git("add -N .loops");
    assert_eq!(repo.check(HOOK, 0), "");
}

#[test]
fn a_staged_drop_is_seen_in_a_file_that_git_no_longer_watches() {
    needs!("git");
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let repo = project();
        repo.write(STATE, record("loop_a", &[], &[])).git("add -A");
        repo.git(&format!("update-index {flag} {STATE}"))
            .write(STATE, record("loop_a", &[KEY], &[]));
        assert_eq!(repo.check(HOOK, 1), "dropped_escalation", "{flag}");
    }
}

#[test]
fn a_log_is_searched_as_it_is_staged() {
    needs!("git");
    let repo = Repository::empty();
    repo.write("logs/a.log", "word ".repeat(2_000_000) + &token())
        .write("logs/b.log", "clean")
        .git("add -A");
    repo.write("logs/a.log", "clean").write("logs/b.log", token());
    assert_eq!(repo.check("--staged --logs logs/a.log", 1), "restricted_content");
    assert_eq!(repo.check("--staged --logs logs/b.log", 0), "");
    assert_eq!(repo.check("--staged --logs logs/c.log", 3), "io_error");
    repo.write("logs/a.log", token()).git("add logs/a.log");
    fs::remove_dir_all(repo.0.path("logs")).unwrap();
    assert_eq!(repo.check("--staged --logs logs", 1), "restricted_content");
}

#[test]
fn a_repository_is_reached_through_git_dir() {
    needs!("git");
    let (repo, elsewhere) = (project(), Folder::new());
    repo.write(STATE, record("loop_a", &[], &[])).git("add -A");
    fs::rename(repo.0.path(".git"), elsewhere.path("bare")).unwrap();
    for (work_tree, directory, args) in [(None, "", HOOK), (Some(".."), ".loops", ". --since HEAD")]
    {
        let mut check = repo.0.command(&format!("check {args}"));
        check.env("GIT_DIR", elsewhere.path("bare")).current_dir(repo.0.path(directory));
        let ran = run(check.envs(work_tree.map(|it| ("GIT_WORK_TREE", it))), b"");
        assert!(
            ran.status == 1 && ran.stdout.contains("dropped_escalation"),
            "{}{}",
            ran.stdout,
            ran.stderr
        );
    }
}
