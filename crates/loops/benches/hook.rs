//! The guide's commit hook on 100,000 committed runs, against reading every file once. It needs Git
//! and GNU time.
#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::Value;

const LOOPS: &str = env!("CARGO_BIN_EXE_loops");
const LOOP_COUNT: usize = 50;
const RUNS_EACH: i64 = 2_000;
const ROUNDS: usize = 5;
const START: &str = "2026-01-01T00:00:00Z";

const READ: &[&str] = &["find", ".loops", "-type", "f", "-exec", "cat", "{}", "+"];
const HOOK: &[&str] = &[LOOPS, "--records", ".loops", "check", "--staged", "--since", "HEAD"];

fn main() {
    // `cargo test --all-targets` builds and runs this too, without the flag.
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    run(folder, &["git", "init", "--quiet"]);
    (0..LOOP_COUNT).for_each(|index| create(folder, &format!("loop_{index}")));
    let who = ["git", "-c", "user.name=bench", "-c", "user.email=bench@localhost"];
    run(folder, &["git", "-c", "core.bigFileThreshold=1", "add", ".loops"]);
    run(folder, &[&who[..], &["-c", "gc.auto=0", "commit", "--quiet", "--message=runs"]].concat());
    run(folder, &[LOOPS, "state", "next", ".loops/loop_0/state.yaml", "Read the new failures"]);
    run(folder, &["git", "add", ".loops/loop_0/state.yaml"]);

    // The two take turns, so that a busy moment of the machine slows both.
    let rounds: Vec<_> = (0..ROUNDS).map(|_| [run(folder, READ), run(folder, HOOK)]).collect();
    let median = |program: usize, figure: usize| {
        let mut figures: Vec<_> = rounds.iter().map(|round| round[program][figure]).collect();
        figures.sort_by(f64::total_cmp);
        figures[ROUNDS / 2]
    };
    let (read, hook, memory) = (median(0, 0), median(1, 0), median(1, 1) / 1024.0);
    let verdict = |is_met| if is_met { "met" } else { "MISSED" };
    let ratio = hook / read;
    println!(
        "hook / find and cat = {hook:.2} s / {read:.2} s = {ratio:.2}, at most 2: {}",
        verdict(ratio <= 2.0)
    );
    println!("hook memory = {memory:.0} MiB, under 300: {}", verdict(memory < 300.0));
}

/// An hourly loop. Its first run is real, and the others are copies with their own times.
fn create(folder: &Path, id: &str) {
    let loops = [LOOPS, "--records", ".loops", "--now", START];
    let new = ["new", id, "--title", "Triage CI", "--tz", "UTC", "--cron", "0 * * * *", "--save"];
    run(folder, &[&loops[..], &new].concat());
    run(folder, &[&loops[..], &["run", id, "--", "true"]].concat());

    let runs = folder.join(".loops").join(id).join("runs");
    let text =
        fs::read_to_string(fs::read_dir(&runs).unwrap().next().unwrap().unwrap().path()).unwrap();
    let (real, start): (Value, DateTime<Utc>) = (text.parse().unwrap(), START.parse().unwrap());
    let key = |hours| (start + TimeDelta::hours(hours)).format("%Y-%m-%dT%H:%M").to_string();
    for hours in 1..RUNS_EACH {
        let task_id = format!("task_{id}_{hours:032x}");
        let copy =
            text.replace(real["task_id"].as_str().unwrap(), &task_id).replace(&key(0), &key(hours));
        fs::write(runs.join(format!("{task_id}.json")), copy).unwrap();
    }
}

/// Runs a command that must succeed, and returns its seconds and its peak memory in KiB.
fn run(folder: &Path, args: &[&str]) -> [f64; 2] {
    let mut command = Command::new("time");
    command.args(["-f", "%e %M"]).args(args).current_dir(folder).env_remove("KNOWTATION_DATA_DIR");
    let output = command.stdout(Stdio::null()).output().expect("this benchmark needs GNU time");
    let report = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{args:?}\n{report}");
    let (seconds, memory) = report.lines().last().unwrap().split_once(' ').unwrap();
    [seconds, memory].map(|figure| figure.parse().unwrap())
}
