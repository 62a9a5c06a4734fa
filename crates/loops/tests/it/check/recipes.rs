//! The CI recipe and the commit hook, as they are published.

use super::repository::{KEY, Repository};
use super::*;

fn shell(repo: &Repository, folder: &str, script: &str, base: &str) -> Ran {
    let path = format!(
        "{}:{}",
        Path::new(LOOPS).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut shell = repo.command("sh");
    shell.args(["-c", script]).current_dir(repo.0.path(folder));
    run(shell.env("PATH", path).env("BASE", base), b"")
}

/// Whether the recipe passes in a checkout of one commit.
#[track_caller]
fn ci_passes(repo: &Repository, branch: &str, before: &str) -> bool {
    let page = fixture("../docs/state-gate.md");
    let script = page.split_once("run: |\n").unwrap().1.split("```").next().unwrap();
    let base = run(repo.command("git").args(["rev-parse", before]), b"").stdout;
    repo.git(&format!("clone -q --no-local --depth 1 --branch {branch} . .git/ci"));
    let ran = shell(repo, ".git/ci", script, base.trim());
    fs::remove_dir_all(repo.0.path(".git/ci")).unwrap();
    let has_dropped = ran.stdout.contains("title=dropped_escalation");
    assert_eq!(ran.status, i32::from(has_dropped), "{}{}", ran.stdout, ran.stderr);
    !has_dropped
}

#[test]
fn the_recipe_sees_every_commit_of_a_push_in_a_shallow_clone() {
    needs!("git");
    let repo = Repository::with(&[]);
    let nothing = "0".repeat(40);
    repo.commit(&[KEY], &[]).save();
    assert!(ci_passes(&repo, "main", "start") && ci_passes(&repo, "main", &nothing));

    repo.git("checkout -qb side").commit(&[], &[]).save().git("checkout -q main");
    assert!(!ci_passes(&repo, "side", &nothing) && !ci_passes(&repo, "side", "main"));

    repo.git("merge -q side");
    assert!(!ci_passes(&repo, "main", "start") && !ci_passes(&repo, "main", &nothing));
    repo.commit(&[], &["Signing key expired: it was replaced"]);
    assert!(ci_passes(&repo, "main", "start"));
}

#[test]
fn the_hook_takes_a_first_commit_and_refuses_a_drop() {
    needs!("git");
    let repo = Repository::empty();
    let hooks = fixture("../.pre-commit-hooks.yaml");
    let value = |key| hooks.lines().find_map(|line| line.trim().strip_prefix(key)).unwrap();
    let hook = format!("{} {}", value("entry: "), value("args: ").trim_matches(['[', ']']));
    repo.write(".git/hooks/pre-commit", format!("#!/bin/sh\n{hook}\n"));
    let commits = |args: &str| {
        let script = format!("chmod +x .git/hooks/pre-commit && git commit -qm run {args}");
        shell(&repo, "", &script, "").status == 0
    };
    repo.edit(&[KEY], &[]).git("add -A");
    assert!(commits(""));
    repo.edit(&[KEY, "Quota"], &[]);
    assert!(commits("-a"));
    repo.edit(&[], &[]);
    assert!(!commits("-a") && !commits("state") && commits("--allow-empty"));
    repo.git("reset -q --hard").git("rm -q --cached state/deps.yaml");
    assert!(!commits(""));

    // As `pre-commit run --from-ref HEAD~1 --to-ref HEAD` calls it, after a drop was committed.
    repo.git("reset -q --hard").edit(&[], &[]).git("commit -qam drop --no-verify");
    assert_eq!(shell(&repo, "", &hook, "").status, 0);
    let ranged = shell(&repo, "", &format!("PRE_COMMIT_FROM_REF=HEAD~1 {hook}"), "");
    assert!(
        ranged.status == 1 && ranged.stdout.contains("dropped_escalation"),
        "{}",
        ranged.stdout
    );
}
