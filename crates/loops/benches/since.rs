//! `check --since` over 1,000 commits of 20 records, against `git log -p` on them.

#![allow(clippy::unwrap_used)]

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const COMMITS: usize = 1000;
const RECORDS: usize = 20;
const ROUNDS: usize = 7;
const GOAL: f64 = 6.0;

fn main() {
    // How many records each commit changes, and how many completed items a record keeps.
    for (name, changed, kept) in [("one-a-commit", 1, COMMITS), ("all-a-commit", RECORDS, 20)] {
        let folder = tempfile::tempdir().unwrap();
        create(folder.path(), changed, kept);
        let ours = [env!("CARGO_BIN_EXE_loops"), "check", "state", "--since", "start", "--strict"];
        let theirs = ["git", "log", "-p", "start..HEAD", "--", "state"];
        let mut times = [const { Vec::new() }; 2];
        for _ in 0..ROUNDS {
            times[0].push(seconds(folder.path(), &ours));
            times[1].push(seconds(folder.path(), &theirs));
        }
        let [ours, theirs] = times.map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[ROUNDS / 2] * 1000.0
        });
        let verdict = if ours / theirs <= GOAL { "met" } else { "MISSED" };
        println!(
            "{name:<20} --since / git log -p = {ours:.0} ms / {theirs:.0} ms = {:.2}  at most {GOAL}: {verdict}",
            ours / theirs
        );
    }
}

fn create(folder: &Path, changed: usize, kept: usize) {
    seconds(folder, &["git", "init", "-q", "--initial-branch=main"]);
    let mut import =
        command(folder, &["git", "fast-import", "--quiet"]).stdin(Stdio::piped()).spawn().unwrap();
    let mut stream = std::io::BufWriter::new(import.stdin.take().unwrap());
    let mut runs = [0; RECORDS];
    for commit in 0..=COMMITS {
        let time = 1_700_000_000 + commit;
        writeln!(
            stream,
            "commit refs/heads/main\ncommitter bench <bench@localhost> {time} +0000\ndata 3\nrun"
        )
        .unwrap();
        for index in
            (commit..).take(if commit == 0 { RECORDS } else { changed }).map(|n| n % RECORDS)
        {
            runs[index] += 1;
            let text = record(index, runs[index], kept);
            writeln!(stream, "M 100644 inline state/{index}.yaml\ndata {}\n{text}", text.len())
                .unwrap();
        }
    }
    drop(stream);
    assert!(import.wait().unwrap().success());
    seconds(folder, &["git", "tag", "start", &format!("main~{COMMITS}")]);
    seconds(folder, &["git", "reset", "-q", "--hard"]);
}

/// Each run completes its item, and starts the next.
fn record(index: usize, run: usize, kept: usize) -> String {
    let mut text = format!(
        "loop_state:
  loop_id: loop_{index}
  last_run: 2026-01-01T{:02}:{:02}:00Z
  current_goal: Keep the dependencies of service {index} fresh
  in_progress:
    - item: Bump package {run}
      next_action: Open a pull request
  escalated:
    - item: The signing key expires
      reason: The loop has no access
      owner: release team
  unresolved_risks:
    - risk: The Arm build is untested
      mitigation: none yet
  next_action: Read the advisories
  completed:
",
        run / 60,
        run % 60
    );
    for done in run.saturating_sub(kept)..run {
        writeln!(text, "    - item: Bump package {done}\n      evidence: OPS-1{done}").unwrap();
    }
    text
}

fn command(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(args[0]);
    command
        .args(&args[1..])
        .current_dir(folder)
        .env_remove("KNOWTATION_DATA_DIR")
        .stdout(Stdio::null());
    command
}

fn seconds(folder: &Path, args: &[&str]) -> f64 {
    let start = Instant::now();
    assert!(command(folder, args).status().unwrap().success(), "{args:?}");
    start.elapsed().as_secs_f64()
}
