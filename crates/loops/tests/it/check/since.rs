use super::repository::{KEY, Repository, record};
use super::*;

const RETIRED: &str = "Signing key expired: it was replaced";
pub(super) const DELETED: &str = "dropped_escalation dropped_risk";

#[test]
fn a_drop_on_the_way_is_reported_until_it_is_mended() {
    needs!("git");
    let repo = Repository::with(&[]);
    repo.commit(&[KEY], &[]).passes().edit(&[], &[]).drops().save().commit(&[], &["Other"]).drops();
    repo.edit(&[KEY], &[]).passes();
    repo.commit(&[], &[RETIRED]).passes().commit(&[], &[]).passes();
}

#[test]
fn a_lesson_from_an_earlier_commit_excuses_nothing() {
    needs!("git");
    let repo = Repository::with(&[KEY]);
    repo.commit(&[KEY], &[RETIRED]).commit(&[], &[RETIRED]).drops();
    repo.commit(&[], &[RETIRED, RETIRED]).passes();
}

#[test]
fn a_deleted_record_drops_all_that_it_held() {
    needs!("git");
    let repo = Repository::with(&[KEY]);
    repo.git("rm -q state/deps.yaml");
    for path in ["state", "state/deps.yaml", "."] {
        let report = repo.0.json(&format!("check {path} --since start"), 1);
        assert_eq!(codes(&report), DELETED);
        assert!(report["findings"][0]["file"].as_str().unwrap().ends_with("deps.yaml"));
    }
    assert_eq!(repo.save().check("state --since start", 1), DELETED);
    assert_eq!(repo.0.json("check stat --since start", 3)["code"], "io_error");
    repo.commit(&[], &[]).drops();

    for hidden in ["state/deps.yaml.bak", "state/.old/deps.yaml", "attic/deps.yaml"] {
        repo.git("reset -q --hard start").git("rm -q state/deps.yaml");
        repo.write(hidden, record("loop_deps", &[KEY], &[])).save();
        assert_eq!(repo.check("state --since start", 1), DELETED, "{hidden}");
    }
    repo.write("state/deps.yaml", record("loop_other", &[KEY], &[]));
    assert_eq!(repo.check("state --since start", 1), DELETED);
}

#[test]
fn a_moved_record_is_followed_whatever_its_name_and_form() {
    needs!("git");
    let repo = Repository::with(&[KEY]);
    let odd = if cfg!(unix) { "new/-ü \"*\t:\n.state" } else { "new/-ü [x].state" };
    repo.git("rm -q state/deps.yaml").write(odd, record("loop_deps", &[KEY], &[]));
    assert_eq!(repo.check("new --since start", 0), "");
    assert_eq!(repo.save().check(". --since start", 0), "");

    let block = record("loop_deps", &[], &[]).replace('\n', "\n  ");
    repo.git("rm -qr new")
        .write("docs/a.md", format!("# Notes\n```yaml\nloop_state:\n  {block}\n```\n"));
    for args in ["docs/a.md --since start", "docs --since HEAD", ". --since start"] {
        assert_eq!(repo.check(args, 1), "dropped_escalation", "{args}");
    }
    let ran = run(repo.0.command("check a.md --since start").current_dir(repo.0.path("docs")), b"");
    assert!(ran.stdout.starts_with("a.md:") && ran.status == 1, "{}", ran.stdout);
}

#[test]
fn records_outside_the_paths_are_not_the_checks_business() {
    needs!("git");
    let repo = Repository::with(&[KEY]);
    repo.write("other/new.yaml", record("loop_new", &[], &[]));
    repo.write("docs/example.yaml", record("loop_new", &[KEY], &[])).commit(&[], &[]);
    assert_eq!(repo.check("other --since start", 0), "");
}

#[test]
fn a_merge_must_keep_what_either_side_holds() {
    needs!("git");
    let repo = Repository::with(&[]);
    repo.git("checkout -qb side")
        .commit(&[KEY], &[])
        .git("checkout -q main")
        .commit(&["Quota"], &[]);
    repo.git("merge -q --no-commit -s ours side");
    assert_eq!(repo.check("state --since HEAD", 1), "dropped_escalation");
    repo.save().drops().commit(&["Quota", KEY], &[]).passes();
}

#[test]
fn what_one_side_retired_stays_retired_though_its_lesson_is_pruned() {
    needs!("git");
    let repo = Repository::with(&[KEY]);
    repo.git("checkout -qb side").commit(&[], &[RETIRED]).commit(&[], &[]);
    repo.git("checkout -q main").commit(&[KEY, "Quota"], &[]);
    repo.git("merge -q --no-commit -s ours side").commit(&["Quota"], &[]).passes();

    // A merge that keeps the entry makes it owed again.
    repo.git("reset -q --hard HEAD~1").git("merge -q --no-edit -s ours side").passes();
    repo.commit(&["Quota"], &[]).drops();
}

#[test]
fn a_branch_from_before_the_ref_is_not_blamed_for_what_left_before_it() {
    needs!("git");
    let repo = Repository::with(&[KEY]);
    repo.git("checkout -qb side").commit(&[KEY, "Quota"], &[]);
    repo.git("checkout -q main").commit(&[], &[]).git("tag -f start");
    repo.git("merge -q --no-commit -s ours side").commit(&["Quota"], &[]).passes();
    repo.commit(&[], &[]).drops();
}

#[test]
fn a_branch_is_not_blamed_for_what_the_ref_has_gained_since() {
    needs!("git");
    let repo = Repository::with(&[KEY]);
    repo.commit(&[KEY, "Quota"], &[]).git("checkout -qb side start").commit(&[KEY], &["More"]);
    assert_eq!(repo.check("state --since main", 0), "");
    assert_eq!(repo.commit(&[], &[]).check("state --since main", 1), "dropped_escalation");
}

#[test]
fn a_damaged_version_hides_no_drop_and_blocks_no_repair() {
    needs!("git");
    let repo = Repository::with(&[KEY]);
    repo.write("state/deps.yaml", "loop_id: loop_deps\n\tescalated: [hush").save();
    repo.write("state/deps.yaml", b"\xff\xff").save();
    assert_eq!(repo.check("state --since start", 3), "parse_error invalid_state");
    repo.edit(&[KEY], &[]);
    assert_eq!(repo.check("state --since start", 0), "invalid_state invalid_state");
    assert_eq!(repo.check("state --since HEAD", 0), "invalid_state");
    repo.edit(&[], &[]);
    assert_eq!(repo.check("state --since HEAD", 1), "dropped_escalation invalid_state");
}

#[test]
fn last_run_may_go_back_only_from_the_future() {
    needs!("git");
    let repo = Repository::with(&[]);
    let ran_on = |day| record("loop_deps", &[], &[]).replace("run: 2026-01-01", day);
    repo.write("state/deps.yaml", ran_on("run: 2062-01-05")).save();
    repo.write("state/deps.yaml", ran_on("run: 2026-01-05")).save().passes();
    repo.write("state/deps.yaml", ran_on("run: 2026-01-03")).save().save();
    assert_eq!(repo.check("state --since start", 1), "state_mismatch");
}

#[test]
fn nothing_restricted_is_repeated_from_any_commit() {
    needs!("git");
    let repo = Repository::with(&[]);
    repo.write("policy.yaml", fixture("state/policy.yaml"));
    repo.write("state/project-nightjar.yaml", record("loop_b", &[KEY], &[]));
    repo.commit(&["Ship Project Nightjar"], &[]);
    repo.write("state/project-nightjar.yaml", "current_goal: Project Nightjar: [").save();
    repo.git("rm -q state/project-nightjar.yaml").commit(&[], &[]);
    let args = "state --since start --policy policy.yaml";
    assert_eq!(
        repo.check(args, 1),
        "invalid_state restricted_content dropped_escalation dropped_risk"
    );
    for format in ["text", "github", "sarif"] {
        let ran = repo.0.run(&format!("check {args} --format {format}"));
        assert!(!(ran.stdout + &ran.stderr).to_lowercase().contains("nightjar"), "{format}");
    }
}

#[test]
fn a_history_that_is_not_there_is_refused_with_the_cure() {
    needs!("git");
    let repo = Repository::with(&[KEY]);
    let refusal = |folder: &Folder, args: &str, cure: &str| {
        let failure = folder.json(&format!("check {args}"), 3);
        assert!(failure["message"].as_str().unwrap().contains(cure), "{args}: {failure}");
    };
    repo.commit(&[], &[]).save();
    for reference in
        ["absent", "", "--output=made", "^HEAD", "start..HEAD", "HEAD:state", &"0".repeat(40)]
    {
        refusal(&repo.0, &format!("state --since={reference}"), "git fetch");
    }
    assert!(!repo.0.path("made").exists());

    repo.git("clone -q --no-local --depth 1 . shallow");
    refusal(&repo.0, "shallow/state --since HEAD~1", "--unshallow");
    repo.git("-C shallow fetch -q --depth 1 origin tag start");
    refusal(&repo.0, "shallow/state --since start", "--unshallow");
    assert_eq!(repo.check("shallow/state --since HEAD", 0), "");

    repo.git("checkout -q --orphan apart").git("commit -qm apart");
    refusal(&repo.0, "state --since start", "shares no history");
    let mut without_git = repo.0.command("check state --since HEAD");
    let ran = run(without_git.env("PATH", repo.0.path("state")), b"");
    assert!(ran.status == 3 && ran.stderr.contains("install"), "{}", ran.stderr);

    refusal(&Repository::empty().edit(&[], &[]).0, "state --since HEAD", "without --since");
    refusal(&Folder::with("a.yaml", record("a", &[], &[])), ". --since HEAD", "no Git repository");
    assert_eq!(repo.0.json("check --since HEAD", 2)["code"], "usage");
}

#[test]
fn a_record_is_followed_in_the_repository_that_holds_it() {
    needs!("git");
    let repo = Repository::with(&[]);
    repo.write("state/inner/b.yaml", record("loop_b", &[KEY], &[]));
    repo.git("-C state/inner init -q")
        .git("-C state/inner add -A")
        .git("-C state/inner commit -qm run");
    repo.write("state/inner/b.yaml", record("loop_b", &[], &[]));
    assert_eq!(repo.check("state --since HEAD", 1), "dropped_escalation");
}

#[cfg(unix)]
#[test]
fn a_record_deleted_from_a_linked_folder_is_dropped() {
    needs!("git");
    let repo = Repository::with(&[]);
    repo.write("other/b.yaml", record("loop_b", &[KEY], &[]));
    std::os::unix::fs::symlink("../other", repo.0.path("state/linked")).unwrap();
    std::os::unix::fs::symlink("../state", repo.0.path("other/back")).unwrap();
    repo.save().passes().git("rm -q other/b.yaml");
    assert_eq!(repo.check("state --since start", 1), "dropped_escalation dropped_risk");
}

#[test]
fn a_record_is_followed_while_it_is_away() {
    needs!("git");
    let repo = Repository::with(&[]);
    repo.git("mv state away").write("away/deps.yaml", record("loop_deps", &[KEY], &[])).save();
    repo.git("mv away state").save().passes();
    repo.git("reset -q --hard HEAD~1")
        .write("away/deps.yaml", record("loop_deps", &[], &[]))
        .save();
    repo.git("mv away state").save().drops();
}

#[test]
fn the_records_folder_is_entered_although_it_is_hidden() {
    needs!("git");
    let repo = Repository::empty();
    repo.write(".loops/loop_a/state.yaml", record("loop_a", &[KEY], &[])).save();
    repo.write(".loops/loop_a/state.yaml", record("loop_a", &[], &[]));
    assert_eq!(repo.check(". --since HEAD", 1), "dropped_escalation");
    assert_eq!(repo.git("rm -qrf .loops").check(". --since HEAD", 1), DELETED);
}
