//! Histories in which it is hard to tell which record is meant, or what it held.

use super::repository::{KEY, Repository, record};
use super::since::DELETED;
use super::*;

fn two_records() -> Repository {
    let repo = Repository::with(&[]);
    repo.write("state/b.yaml", record("loop_b", &[KEY], &[])).save().git("tag -f start");
    repo
}

#[test]
fn a_record_that_is_lost_while_its_folder_moves_is_dropped() {
    needs!("git");
    for steps in [
        &["mv state agents", "rm -qf agents/b.yaml"][..],
        &["mv state agents", "rm -qf agents/b.yaml", "commit -qm both"],
        &["mv state agents", "commit -qm move", "rm -q agents/b.yaml", "commit -qm remove"],
        &["rm -q state/b.yaml", "commit -qm remove", "mv state agents", "commit -qm move"],
    ] {
        let repo = two_records();
        steps.iter().fold(&repo, |repo, step| repo.git(step));
        assert_eq!(repo.check("agents --since start", 1), DELETED, "{steps:?}");
    }
    let repo = two_records();
    repo.git("mv state agents").git("mv agents/b.yaml b.yaml").save();
    assert_eq!(repo.check("agents --since start", 0), "");
}

#[test]
fn a_deleted_neighbour_of_a_named_file_gets_a_note() {
    needs!("git");
    let repo = two_records();
    let check = || repo.0.run("check state/deps.yaml --since start");
    assert_eq!(check().stderr, "");
    repo.git("rm -q state/b.yaml").save();
    assert!(check().status == 0 && check().stderr.contains("b.yaml was deleted"));
}

#[cfg(unix)]
#[test]
fn a_filtered_record_is_read_through_its_filter_or_fails() {
    needs!("git");
    let repo = Repository::empty();
    let config = repo.0.read(".git/config");
    let filter = "[filter \"hide\"]\nclean = tr a-z n-za-m\n";
    repo.write(".git/config", format!("{config}{filter}smudge = tr a-z n-za-m\n"));
    repo.write(".gitattributes", "state/* filter=hide\n").commit(&[KEY], &[]).git("tag start");
    repo.passes().commit(&[], &[]).drops();
    assert_eq!(repo.git("rm -q state/deps.yaml").check("state --since start", 1), DELETED);

    repo.git("reset -q --hard").write(".git/config", config + filter);
    assert_eq!(repo.0.json("check state --since start", 3)["code"], "io_error");
}

#[test]
fn a_past_that_is_only_ciphertext_fails() {
    needs!("git");
    let repo = Repository::empty();
    repo.write("state/deps.yaml", b"\0GITCRYPT\0\x93\x11\xfe").save().edit(&[], &[]);
    assert_eq!(repo.0.json("check state --since HEAD", 3)["code"], "io_error");
}

#[test]
fn a_secret_that_was_committed_and_removed_is_warned_of_once() {
    needs!("git");
    let token = format!("ghp_{}", "aB3dE5gH7j".repeat(4));
    let repo = Repository::with(&[]);
    let commit = run(
        repo.commit(&[], &[&token]).command("git").args(["rev-parse", "--short=7", "HEAD"]),
        b"",
    );
    assert_eq!(
        repo.commit(&[], &[&token, "More"]).check("state --since start", 1),
        "restricted_content"
    );

    let report = repo.commit(&[], &[]).0.json("check state --since start", 0);
    assert_eq!(
        (&*codes(&report), &report["findings"][0]["severity"]),
        ("restricted_content", &json!("warning"))
    );
    assert!(
        report.to_string().contains(commit.stdout.trim()) && !report.to_string().contains("aB3d")
    );
    assert_eq!(repo.check("state --since HEAD", 0), "");
}

#[test]
fn the_advice_after_a_revert_works() {
    needs!("git");
    let repo = Repository::with(&[]);
    repo.0.json("state next state/deps.yaml Rest --now 2026-02-01", 0);
    let report = repo.save().git("revert --no-edit HEAD").0.json("check state --since start", 1);
    let advice = report["findings"][0]["message"].as_str().unwrap();
    assert!(advice.contains("git revert") && advice.contains("state learn"), "{advice}");
    repo.0.json("state learn state/deps.yaml Reverted --now 2026-02-02", 0);
    repo.passes();
}

#[test]
fn a_sparse_checkout_drops_nothing() {
    needs!("git");
    let repo = two_records();
    repo.git("sparse-checkout set --no-cone /state/deps.yaml");
    let failure = repo.0.json("check state --since start", 3);
    assert!(failure["message"].as_str().unwrap().contains("sparse"), "{failure}");
    assert_eq!(repo.check("state/deps.yaml --since start", 0), "");
}

#[test]
fn a_loop_is_followed_through_a_mistyped_id() {
    needs!("git");
    for typo in ["loop_dpes", "deps", "loop_something_else"] {
        let repo = Repository::with(&[KEY]);
        repo.write("state/deps.yaml", record(typo, &[KEY, "Quota"], &[])).save();
        repo.edit(&[KEY, "Quota"], &[]).passes().save().passes();
        repo.git("reset -q --hard HEAD~1").edit(&[KEY], &[]).drops().save().drops();
    }
    let repo = Repository::empty();
    repo.write("state/deps.yaml", record("loop_dpes", &[KEY], &[])).save().git("tag start");
    repo.edit(&[], &[]).drops().commit(&[KEY], &[]).passes();
}

#[test]
fn staged_files_are_checked_in_place_of_those_on_disk() {
    needs!("git");
    let repo = Repository::with(&[KEY]);
    let staged = |status| repo.check("state --staged --since HEAD", status);
    repo.edit(&[], &[]);
    assert_eq!(staged(0), "");
    repo.git("add -A").edit(&[KEY], &[]).passes();
    assert_eq!(staged(1), "dropped_escalation");
    fs::remove_dir_all(repo.0.path("state")).unwrap();
    assert_eq!(staged(1), "dropped_escalation");

    repo.git("reset -q --hard").git("rm -q --cached state/deps.yaml");
    assert_eq!([staged(1), repo.check("state --since HEAD", 1)], [DELETED; 2]);
}
