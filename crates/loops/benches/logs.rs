//! `check --logs` over 1 GB, against `grep -i` for one term.

#![allow(clippy::unwrap_used)]

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

const BYTES: usize = 1_000_000_000;
const ROUNDS: usize = 3;
const TERM: &str = "Project Nightjar";

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let policy = format!("sources: [{{id: plans, sensitivity: confidential, terms: [{TERM}]}}]");
    fs::write(folder.path().join("policy.yaml"), policy).unwrap();
    write_log(&folder.path().join("run.log"));

    let ours =
        [env!("CARGO_BIN_EXE_loops"), "check", "--logs", "run.log", "--policy", "policy.yaml"];
    let rounds: Vec<_> = (0..ROUNDS)
        .map(|_| {
            [
                measure(folder.path(), &ours, "1 error"),
                measure(folder.path(), &["grep", "-i", TERM, "run.log"], TERM),
            ]
        })
        .collect();
    let median = |program: usize, figure: usize| {
        let mut figures: Vec<_> = rounds.iter().map(|round| round[program][figure]).collect();
        figures.sort_by(f64::total_cmp);
        figures[ROUNDS / 2]
    };
    let (ours, grep, memory) = (median(0, 0), median(1, 0), median(0, 1) / 1024.0);
    let verdict = |is_met| if is_met { "met" } else { "MISSED" };
    println!(
        "logs                 --logs / grep -i = {ours:.2} s / {grep:.2} s = {:.1}  at most 10: {}",
        ours / grep,
        verdict(ours / grep <= 10.0)
    );
    println!(
        "logs                 memory = {memory:.0} MiB  under 200: {}",
        verdict(memory < 200.0)
    );
}

/// An agent's log. Words such as `token` and `key`, which make the search for secrets look closer,
/// are in a third of its lines. The last line has the term.
fn write_log(path: &Path) {
    let mut log = BufWriter::new(File::create(path).unwrap());
    let (mut written, mut number) = (0, 0_u64);
    while written < BYTES {
        number += 1;
        let id = number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let event = match number % 9 {
            0 => format!(
                "GET https://ci.example.org/api/runs/{number} returned 200 in {} ms",
                id % 900
            ),
            1 => format!("--- PASS: TestUpload_Retry{} (0.0{}s)", id % 50, id % 10),
            2 => {
                format!("model call finished input_tokens={} output_tokens={}", id % 9000, id % 700)
            }
            3 => format!("cache key build-{:x} restored from the project store", id >> 32),
            4 => format!("checked out commit {id:016x} on branch main"),
            5 => format!("Compiling crate_{} v1.{}.0 ✓", id % 300, id % 40),
            6 => format!("warning: unused variable in src/module_{}.rs:{}", id % 70, id % 400),
            7 => "the step finished, and the next one starts after the queue is drained".into(),
            _ => {
                format!(r#"{{"tool": "read_file", "path": "docs/page{}.md", "ok": true}}"#, id % 99)
            }
        };
        let line =
            format!("2026-12-24T07:{:02}:{:02}Z INFO {event}\n", number / 60 % 60, number % 60);
        written += line.len();
        log.write_all(line.as_bytes()).unwrap();
    }
    writeln!(log, "read the plan for {TERM}").unwrap();
}

/// The seconds and the peak kibibytes of a command, which must print `expected`.
fn measure(folder: &Path, args: &[&str], expected: &str) -> [f64; 2] {
    let mut time = Command::new("time");
    let output = time.args(["-f", "%e %M"]).args(args).current_dir(folder).output();
    let output = output.expect("GNU time measures memory");
    assert!(String::from_utf8(output.stdout).unwrap().contains(expected), "{args:?}");
    let stderr = String::from_utf8(output.stderr).unwrap();
    let (seconds, memory) = stderr.lines().last().unwrap().split_once(' ').unwrap();
    [seconds, memory].map(|figure| figure.parse().unwrap())
}
