//! A repository with a long history, and a way to measure a command in it. It needs Git and GNU time.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::Value;

pub(crate) const LOOPS: &str = env!("CARGO_BIN_EXE_loops");
/// The time of every loop's last run.
pub(crate) const END: &str = "2026-06-01T12:00:00Z";
const ROUNDS: usize = 5;

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    /// Seconds on the wall clock, and of processor time.
    pub(crate) seconds: [f64; 2],
    /// The peak, in MiB.
    pub(crate) memory: f64,
}

/// A repository with hourly loops `loop_0`, `loop_1` and so on, with these numbers of committed runs.
pub(crate) fn repository(runs: &[i64]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (index, count) in runs.iter().enumerate() {
        create(folder.path(), &format!("loop_{index}"), *count);
    }
    let git = |args: &[&str]| {
        let options = [
            "user.name=bench",
            "user.email=bench@localhost",
            "gc.auto=0",
            "core.bigFileThreshold=1",
        ];
        run(folder.path(), &[&["git"], &*options.map(|it| ["-c", it]).concat(), args].concat())
    };
    git(&["init", "--quiet"]);
    git(&["add", ".loops"]);
    git(&["commit", "--quiet", "--message=runs"]);
    folder
}

/// The median cost of each command. They take turns, so that a busy moment of the machine slows them
/// all. A first round warms the caches, and does not count.
pub(crate) fn compare<const N: usize>(commands: [(&Path, &[&str]); N]) -> [Cost; N] {
    let rounds: Vec<_> =
        (0..=ROUNDS).map(|_| commands.map(|(folder, args)| run(folder, args))).collect();
    std::array::from_fn(|index| {
        let median = |figure: &dyn Fn(Cost) -> f64| {
            let mut figures: Vec<_> =
                rounds[1..].iter().map(|round| figure(round[index])).collect();
            figures.sort_by(f64::total_cmp);
            figures[ROUNDS / 2]
        };
        Cost {
            seconds: [0, 1].map(|kind| median(&|it| it.seconds[kind])),
            memory: median(&|it| it.memory),
        }
    })
}

pub(crate) fn at_most(name: &str, figure: f64, goal: f64) {
    println!(
        "{name} = {figure:.2}, at most {goal}: {}",
        if figure <= goal { "met" } else { "MISSED" }
    );
}

/// Runs a command that must succeed.
pub(crate) fn run(folder: &Path, args: &[&str]) -> Cost {
    let mut command = Command::new("time");
    command
        .args(["-f", "%e %U %S %M"])
        .args(args)
        .current_dir(folder)
        .env_remove("KNOWTATION_DATA_DIR");
    let output = command.stdout(Stdio::null()).output().expect("this benchmark needs GNU time");
    let report = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{args:?}\n{report}");
    let figures: Vec<f64> =
        report.lines().last().unwrap().split(' ').map(|it| it.parse().unwrap()).collect();
    Cost { seconds: [figures[0], figures[1] + figures[2]], memory: figures[3] / 1024.0 }
}

/// The loop's first run is real, and the others are copies with their own times and counts. Its
/// job would fail, so a `run` that succeeds has found nothing due.
fn create(folder: &Path, id: &str, count: i64) {
    let end: DateTime<Utc> = END.parse().unwrap();
    let key =
        |number: i64| (end - TimeDelta::hours(count - number)).format("%Y-%m-%dT%H:%M").to_string();
    let (scratch, start) = (tempfile::tempdir_in(folder).unwrap(), key(1) + "Z");
    let loops = [LOOPS, "--records", ".loops", "--now", &start];
    let new = [
        "new",
        id,
        "--title",
        "Triage CI",
        "--tz",
        "UTC",
        "--cron",
        "0 * * * *",
        "--save",
        "--",
        "false",
    ];
    run(scratch.path(), &[&loops[..], &new].concat());
    run(scratch.path(), &[&loops[..], &["run", id, "--", "true"]].concat());
    let home = folder.join(".loops").join(id);
    fs::create_dir_all(folder.join(".loops")).unwrap();
    fs::rename(scratch.path().join(".loops").join(id), &home).unwrap();

    let runs = home.join("runs");
    let text =
        fs::read_to_string(fs::read_dir(&runs).unwrap().next().unwrap().unwrap().path()).unwrap();
    let real: Value = text.parse().unwrap();
    for number in 2..=count {
        let task_id = format!("task_{id}_{number:032x}");
        let copy = text
            .replace(real["task_id"].as_str().unwrap(), &task_id)
            .replace(&key(1), &key(number));
        let copy = copy.replace(r#""serial": 1"#, &format!(r#""serial": {number}"#));
        fs::write(runs.join(format!("{task_id}.json")), copy).unwrap();
    }
}
