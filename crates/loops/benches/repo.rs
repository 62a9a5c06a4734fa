//! `status` and a `run` with nothing due, on 50 loops with many runs, against reading every file.
#![allow(clippy::cast_possible_wrap, clippy::unwrap_used)]

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::Value;

const LOOPS: &str = env!("CARGO_BIN_EXE_loops");
const LOOP_COUNT: usize = 50;
const SIZES: [usize; 2] = [20_000, 200_000];
const ROUNDS: usize = 5;
const NOW: &str = "2026-06-01T12:10:00Z";

const COMMANDS: [(&str, &[&str]); 3] = [
    ("find and cat", &["find", ".loops", "-type", "f", "-exec", "cat", "{}", "+"]),
    ("status", &[LOOPS, "--now", NOW, "status"]),
    // The command would fail, so success shows that nothing was due.
    ("run", &[LOOPS, "--now", NOW, "run", "loop_25", "--", "false"]),
];

/// The median time in milliseconds, and the peak memory in MiB.
#[derive(Clone, Copy)]
struct Cost {
    time: f64,
    memory: f64,
}

fn main() {
    let [small, large] = measure();
    for index in 1..COMMANDS.len() {
        let (name, ours, tenfold) = (COMMANDS[index].0, small[index], large[index]);
        at_most(&format!("{name} / find and cat"), ours.time / small[0].time, 2.0);
        at_most(&format!("{name}, time at ten times the runs"), tenfold.time / ours.time, 12.0);
        at_most(
            &format!("{name}, memory at ten times the runs"),
            tenfold.memory / ours.memory,
            12.0,
        );
    }
}

/// The cost of each command at each size.
fn measure() -> [[Cost; 3]; 2] {
    let folders = SIZES.map(|runs| {
        let folder = tempfile::tempdir().unwrap();
        create(folder.path(), runs / LOOP_COUNT);
        folder
    });
    let mut times = [const { [const { Vec::new() }; 3] }; 2];
    // The sizes and the commands take turns, so that a busy moment of the machine slows them all.
    for _ in 0..ROUNDS {
        for (times, folder) in times.iter_mut().zip(&folders) {
            for (times, (_, args)) in times.iter_mut().zip(COMMANDS) {
                let start = Instant::now();
                assert!(
                    command(folder.path(), args).stdout(Stdio::null()).status().unwrap().success()
                );
                times.push(start.elapsed().as_secs_f64() * 1000.0);
            }
        }
    }
    std::array::from_fn(|size| {
        std::array::from_fn(|index| {
            let ((name, args), times) = (COMMANDS[index], &mut times[size][index]);
            times.sort_by(f64::total_cmp);
            let cost =
                Cost { time: times[ROUNDS / 2], memory: peak_memory(folders[size].path(), args) };
            println!(
                "{} runs: {name:<12} {:6.0} ms {:6.1} MiB",
                SIZES[size], cost.time, cost.memory
            );
            cost
        })
    })
}

/// Hourly loops. The first run of each is real, and the others are copies with their own times.
fn create(folder: &Path, runs_each: usize) {
    let last: DateTime<Utc> = "2026-06-01T12:00:00Z".parse().unwrap();
    let times: Vec<_> =
        (0..runs_each).rev().map(|age| last - TimeDelta::hours(age.try_into().unwrap())).collect();
    let ids: Vec<_> = (0..LOOP_COUNT).map(|index| format!("loop_{index}")).collect();
    let first = times[0].to_rfc3339();
    for id in &ids {
        let new =
            ["new", id, "--title", "Triage CI", "--tz", "UTC", "--cron", "0 * * * *", "--save"];
        for args in [&new[..], &["run", id, "--", "true"]] {
            let args = [&[LOOPS, "--records", ".loops", "--now", &first], args].concat();
            assert!(command(folder, &args).output().unwrap().status.success());
        }
    }

    let key = |time: &DateTime<Utc>| time.format("%Y-%m-%dT%H:%M").to_string();
    for (index, id) in ids.iter().enumerate() {
        let runs = folder.join(".loops").join(id).join("runs");
        let text = fs::read_to_string(fs::read_dir(&runs).unwrap().next().unwrap().unwrap().path())
            .unwrap();
        let real: Value = text.parse().unwrap();
        for (number, time) in times.iter().enumerate().skip(1) {
            let task_id = format!("task_{index}_{}_{number:016x}", time.format("%Y_%m_%dt%H_%M"));
            let copy = text
                .replace(real["task_id"].as_str().unwrap(), &task_id)
                .replace(&key(&times[0]), &key(time));
            fs::write(runs.join(format!("{task_id}.json")), copy).unwrap();
        }
    }
}

fn command(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(args[0]);
    command.args(&args[1..]).current_dir(folder).env_remove("KNOWTATION_DATA_DIR");
    command
}

/// GNU time prints the peak in KiB.
fn peak_memory(folder: &Path, args: &[&str]) -> f64 {
    let timed =
        command(folder, &[&["time", "-f", "%M"], args].concat()).stdout(Stdio::null()).output();
    let report = String::from_utf8(timed.expect("this benchmark needs GNU time").stderr).unwrap();
    report.lines().last().unwrap().parse::<f64>().unwrap() / 1024.0
}

fn at_most(name: &str, ratio: f64, goal: f64) {
    println!(
        "{name} = {ratio:.2}, at most {goal}: {}",
        if ratio <= goal { "met" } else { "MISSED" }
    );
}
