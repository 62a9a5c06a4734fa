//! The `state` commands.

use super::*;

const EDIT: &str = "--now 2026-12-21T09:00:00Z state";

fn good() -> String {
    fixture("state/good.yaml")
}

/// An agent with only a shell keeps its record for six runs, and the gate follows every commit.
#[test]
fn six_runs_need_nothing_but_loops_and_git() {
    needs!("git");
    let folder = Folder::new();
    let git = |args: &str| {
        let mut git = Command::new("git");
        git.args([
            "-c",
            "user.name=Loop",
            "-c",
            "user.email=loop@example.org",
            "-c",
            "commit.gpgsign=false",
        ]);
        let ran = run(git.args(args.split(' ')).current_dir(&folder.0), b"");
        assert_eq!(ran.status, 0, "git {args}: {}", ran.stderr);
    };
    let commit = || ["add .", "commit -qm run"].map(git);
    git("init -q");
    let first =
        folder.run("state new loop_deps --goal Keep~dependencies~fresh --next Run~the~audit");
    fs::write(folder.path("deps.yaml"), first.stdout).unwrap();
    commit();
    git("tag start");

    let runs: [&[&str]; 6] = [
        &["start Bump~serde --next Open~a~PR", "risk arm64~is~untested --mitigation none~yet"],
        &[
            "done bump~serde. --evidence PR~#218 9fceb02",
            "escalate Signing~key:~expired --reason No~access --owner release~team",
        ],
        &[
            "rename Signing~key:~expired The~signing~key~expired",
            "start Bump~serde --next Again",
            "learn CI~is~slow~on~Mondays",
        ],
        &[
            "escalate Bump~serde --reason Breaks~the~API --owner Ana",
            "drop arm64~is~untested --reason We~ship~no~arm64",
        ],
        &[
            "start The~signing~key~expired --next Use~the~new~one",
            "done Bump~serde --evidence PR~#218 9fceb02",
            "next Sign~it",
        ],
        &[
            "done The~signing~key~expired --evidence OPS-12",
            "stop Nothing~is~stale --evidence logs/audit.txt",
        ],
    ];
    for (edits, day) in runs.into_iter().zip(14..) {
        let now = format!("--now 2026-12-{day}T09:00:00Z");
        for edit in edits {
            let ran = folder.run(&format!("{now} state {}", edit.replacen(' ', " deps.yaml ", 1)));
            assert_eq!((ran.status, &*ran.stderr), (0, ""), "{edit}");
        }
        folder.json(&format!("check deps.yaml --since HEAD {now}"), 0);
        commit();
        if day == 17 {
            let brief = folder.run("state brief deps.yaml").stdout;
            assert!(
                brief.contains("- The signing key expired\n  - Owner: release team\n"),
                "{brief}"
            );
            assert!(brief.contains("We ship no arm64") && !brief.contains("renamed"), "{brief}");

            // The same gate stops a drop that is made by hand.
            let record = folder.read("deps.yaml");
            fs::write(folder.path("deps.yaml"), record.replacen("The signing", "A", 1)).unwrap();
            assert!(
                codes(&folder.json(&format!("check . --since start {now}"), 1))
                    .contains("dropped_escalation")
            );
            git("checkout -q deps.yaml");
        }
    }
    assert_eq!(codes(&folder.json("check . --since start --now 2026-12-20", 0)), "empty_risk_list");
    let last = folder.json("state brief deps.yaml", 0);
    assert_eq!(
        [&last["last_run"], &last["next_action"], &last["in_progress"], &last["escalated"]],
        [&json!("2026-12-19T09:00:00.000Z"), &json!(null), &json!([]), &json!([])]
    );
    assert_eq!(last["completed"].as_array().unwrap().len(), 3);
}

#[test]
fn a_rewording_by_hand_is_accounted_for_afterwards() {
    let reworded = good().replace("Signing key expires", "The signing key runs out");
    let folder = Folder::with("old.yaml", good()).and("new.yaml", reworded);
    let check = "check new.yaml --previous old.yaml --now 2026-12-22";
    assert_eq!(codes(&folder.json(check, 1)), "dropped_escalation");
    let rename =
        "state rename new.yaml Signing~key~expires~in~January The~signing~key~runs~out~in~January";
    folder.json(&format!("{rename} --now 2026-12-21"), 0);
    assert_eq!(codes(&folder.json(check, 0)), "");
}

#[test]
fn a_refused_edit_names_its_cause_and_changes_nothing() {
    let folder = Folder::with("a.yaml", good()).and("policy.yaml", fixture("state/policy.yaml"));
    let password = format!("DB_{}={}", "PASSWORD", "aB3dE5gH7j".repeat(2));
    for (args, status, code) in [
        ("done a.yaml It --evidence looks~fine", 1, "self_assessment"),
        ("done a.yaml It --evidence TBD", 1, "missing_evidence"),
        ("escalate a.yaml It --reason Hard --owner the~agent", 1, "missing_owner"),
        ("escalate a.yaml It --reason n/a --owner Ana", 1, "missing_reason"),
        ("risk a.yaml It --mitigation ~", 1, "missing_mitigation"),
        ("next a.yaml TODO", 1, "missing_next_action"),
        ("drop a.yaml Signing~key~expired --reason Moot", 1, "BAD_REQUEST"),
        ("learn a.yaml Project~Nightjar --policy policy.yaml", 1, "restricted_content"),
        (&format!("learn a.yaml {password}"), 1, "restricted_content"),
        (&format!("new a --goal {password} --next Go"), 1, "restricted_content"),
        ("learn policy.yaml It", 1, "invalid_state"),
        ("learn b.yaml It", 3, "io_error"),
        ("learn - It", 2, "usage"),
        ("list b", 3, "io_error"),
    ] {
        let now = if args.contains("--now") { "" } else { " --now 2026-12-21" };
        let failure = folder.json(&format!("state {args}{now}"), status);
        assert_eq!(failure["code"], code, "{args}");
        assert!(!["Nightjar", "aB3d"].iter().any(|text| failure.to_string().contains(text)));
    }
    assert_eq!((folder.read("a.yaml"), fs::read_dir(&folder.0).unwrap().count()), (good(), 2));
}

#[test]
fn an_edit_keeps_the_encoding_and_the_line_ends() {
    let before = format!("\u{feff}# Größe 𝄞\n{}", good()).replace('\n', "\r\n");
    let after = before
        .replace("2026-12-11T14:42:00Z", "2026-12-21T09:00:00.000Z")
        .replace("Read the failures since run 9917", "Üben");
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let folder = Folder::with("a.yaml", encode(&before));
        assert_eq!(folder.run(&format!("{EDIT} next a.yaml Üben")).status, 0);
        assert_eq!(fs::read(folder.path("a.yaml")).unwrap(), encode(&after));
    }
}

#[cfg(unix)]
#[test]
fn an_edit_keeps_the_mode_and_a_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with("real/a.yaml", good());
    fs::set_permissions(folder.path("real/a.yaml"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real/a.yaml", folder.path("a.yaml")).unwrap();
    assert_eq!(folder.run(&format!("{EDIT} next a.yaml Rest")).status, 0);
    assert!(folder.path("a.yaml").is_symlink() && folder.read("real/a.yaml").contains(": Rest\n"));
    assert_eq!(fs::metadata(folder.path("a.yaml")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn edits_at_once_lose_nothing() {
    let folder = Folder::with("a.yaml", good().replace("2026-12-11T14:42:00Z", "null"));
    let start = |n| {
        folder
            .command(&format!("state start a.yaml Job~{n} --next Go"))
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    let children: Vec<_> = (0..8).map(start).collect();
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));
    let record = folder.read("a.yaml");
    assert!((0..8).all(|n| record.contains(&format!("item: Job {n}\n"))), "{record}");
}

#[test]
fn what_is_restricted_or_unproven_is_never_stated() {
    let folder = Folder::with("secret.yaml", fixture("faults/state/assigned-secret.yaml"))
        .and("stop.yaml", fixture("faults/state/brief-unproven-stop.yaml"));
    for args in ["brief secret.yaml", "list .", "next secret.yaml Rest --now 2026-12-22"] {
        let answer = folder.json(&format!("state {args}"), 0).to_string();
        assert!(answer.contains("withheld") && !answer.contains("madeUp"), "{answer}");
    }
    let brief = folder.json("state brief stop.yaml", 0);
    assert_eq!(brief["stop_conditions_met"][0]["unproven"], true);
    assert!(brief["text"].as_str().unwrap().contains("- All green (**unproven**"));
}

#[test]
fn the_list_leaves_out_a_record_with_too_many_entries() {
    let record = format!(
        r#"{{"loop_state": {{"loop_id": "a", "escalated": [{}"b"]}}}}"#,
        r#""a","#.repeat(500_000)
    );
    let list = Folder::with("states/a.json", record).json("state list states", 0);
    assert_eq!(list["skipped"][0]["code"], "limit_exceeded");
}

#[test]
fn the_list_shows_each_loop_and_says_what_it_left_out() {
    let fresh = Folder::new().json("state new loop_a --goal Win --next Try", 0);
    let folder = Folder::with("states/triage.yaml", good())
        .and("states/z.yaml", fresh["text"].as_str().unwrap())
        .and("states/broken.yaml", "loop_state:\n\tloop_id: a\n");
    let list = |age| folder.json(&format!("state list states --now 2026-12-21 --max-age {age}"), 0);
    let (strict, lax) = (list(9), list(10));
    let triage = &strict["loops"][1];
    assert_eq!(
        [&strict["loops"][0]["stale"], &triage["stale"], &lax["loops"][1]["stale"]],
        [false, true, false]
    );
    assert_eq!(
        [&triage["last_run"], &triage["escalated"][0]["owner"], &strict["skipped"][0]["code"]],
        ["2026-12-11T14:42:00Z", "release manager", "parse_error"]
    );
    let text = strict["text"].as_str().unwrap();
    assert!(
        text.contains("stale") && text.contains("escalated to release manager  Signing key"),
        "{text}"
    );
}

#[test]
fn reopening_takes_back_the_stop_conditions_and_says_why() {
    let folder = Folder::with("a.yaml", good());
    let edit = |args: &str, status| folder.json(&format!("state {args} --now 2026-12-21"), status);
    let reopen = "reopen a.yaml --reason CI~is~red~again --next Read~the~log";
    assert_eq!(edit(reopen, 1)["code"], "BAD_REQUEST");
    edit("stop a.yaml All~green --evidence run:9920", 0);
    fs::copy(folder.path("a.yaml"), folder.path("stopped.yaml")).unwrap();

    let record = edit(reopen, 0);
    let lesson = record["lessons_learned"].as_array().unwrap().last().unwrap();
    assert_eq!(record["stop_conditions_met"], json!([]));
    assert_eq!(
        [&record["next_action"], &lesson["note"]],
        ["Read the log", "Reopened: CI is red again"]
    );
    assert_eq!(codes(&folder.json("check a.yaml --previous stopped.yaml --now 2026-12-21", 0)), "");
}

#[test]
fn an_edit_between_runs_can_keep_last_run() {
    let folder = Folder::with("a.yaml", good());
    assert_eq!(folder.run(&format!("{EDIT} next a.yaml Rest --keep-last-run")).status, 0);
    assert_eq!(folder.read("a.yaml"), good().replace("Read the failures since run 9917", "Rest"));
}

#[test]
fn a_near_miss_is_recorded_with_a_note_and_the_own_file_is_no_evidence() {
    let folder = Folder::with("a.yaml", good());
    let ran = folder.run(&format!("{EDIT} done a.yaml Bisect~the~slow~startup --evidence pr:7"));
    assert!(
        ran.status == 0 && ran.stderr.contains("Bisect the slow start-up on Windows"),
        "{}",
        ran.stderr
    );
    assert!(folder.read("a.yaml").contains("item: Bisect the slow startup\n"));
    assert_eq!(
        folder.json("state done a.yaml It --evidence ./a.yaml", 1)["code"],
        "self_assessment"
    );

    let folder = folder.and("a.yaml", good().replace("audit:exec-0412", "a.yaml"));
    assert_eq!(codes(&folder.json("check .", 1)), "self_assessment");
}

#[test]
fn the_list_tells_a_loop_that_never_ran_from_one_that_is_paused() {
    let weekly = fixture("task-loops/starter/loop_weekly_checkin.json");
    let new = |id: &str| Folder::new().run(&format!("state new {id} --goal Win --next Try")).stdout;
    let folder = Folder::with("states/a.yaml", new("loop_weekly_checkin"))
        .and("paused/a.json", weekly.replace("\"active\"", "\"paused\""));
    let ran = folder.run("state list states");
    assert!(
        ran.stdout.contains("never ran") && ran.stderr.contains("no schedule"),
        "{}",
        ran.stderr
    );

    folder.json("seed --from paused", 0);
    assert_eq!(folder.json("state list states", 0)["loops"][0]["state"], "paused");
    assert_eq!(folder.run("state list states").stderr, "");
}
