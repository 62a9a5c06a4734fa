//! The command, as a process.

#![allow(clippy::unwrap_used)]

/// Ends a test early if this machine lacks one of these programs, or `"root"`. The tests need only
/// Rust, so that is no failure, unless `LOOPS_TEST_NEEDS` lists the name, as it does in CI.
macro_rules! needs {
    ($($name:literal),+) => {
        if $($crate::lacks($name))||+ {
            return;
        }
    };
}

mod answers;
mod calendar;
mod check;
#[cfg(unix)]
mod docs;
mod files;
mod inert;
mod new;
mod next;
mod release;
#[cfg(unix)]
mod repo;
mod safety;
mod state;
#[cfg(unix)]
mod transcript;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use loop_schema::schemas::Validator;
use serde_json::{Value, json};

const LOOPS: &str = env!("CARGO_BIN_EXE_loops");
const STORE: &str = "hub_flow_store.json";

fn lacks(name: &str) -> bool {
    let is_there = match name {
        "root" => Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n"),
        program => Command::new(program).arg("--version").output().is_ok(),
    };
    if !is_there {
        let required = std::env::var("LOOPS_TEST_NEEDS").unwrap_or_default();
        assert!(!required.split(' ').any(|it| it == name), "this test needs {name}");
        eprintln!("skipped: this test needs {name}");
    }
    !is_there
}

fn fixture(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(path))
        .unwrap()
}

fn lived_in() -> String {
    fixture("stores/lived-in/hub_flow_store.json")
}

/// A working folder, which is also the data folder.
struct Folder(tempfile::TempDir);

struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::Builder::new().prefix("dätä with spaces ").tempdir().unwrap())
    }

    fn with(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        Self::new().and(name, bytes)
    }

    fn and(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Arguments are split at spaces, and `~` is a space within one.
    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(LOOPS);
        command.args(args.split(' ').map(|arg| arg.replace('~', " ")));
        command.current_dir(&self.0).env("KNOWTATION_DATA_DIR", self.0.path());
        command
    }

    fn run(&self, args: &str) -> Ran {
        run(&mut self.command(args), b"")
    }

    /// Runs with `--json`, and holds the answer to the schema of its command.
    #[track_caller]
    fn json(&self, args: &str, status: i32) -> Value {
        let ran = self.run(&format!("{args} --json"));
        assert_eq!(ran.status, status, "{args}\n{}{}", ran.stdout, ran.stderr);
        let answer: Value = ran.stdout.parse().unwrap();
        let schema = match args.split(['_', ' ']).collect::<Vec<_>>()[..] {
            _ if answer.get("code").is_some() => "failure".into(),
            ["list", ..] => "loop-list".into(),
            ["tasks", ..] => "task-list".into(),
            ["get", kind, ..] => format!("{kind}-get"),
            ["next", ..] => "occurrences".into(),
            ["propose", ..] if args.contains("--create") => "create-proposal".into(),
            ["propose", ..] if args.contains("--pause") || args.contains("--cancel") => {
                "status-proposal".into()
            }
            ["propose", "--task", ..] => "task-proposal".into(),
            ["propose", ..] => "instance-proposal".into(),
            ["new", ..] => "loop".into(),
            ["state", "new" | "brief", ..] => "state-brief".into(),
            ["state", "list", ..] => "state-list".into(),
            ["state", ..] => "loop-state".into(),
            ["seed", ..] => "seed-report".into(),
            ["check", ..] => "findings".into(),
            [name @ ("agenda" | "due" | "wake" | "impact" | "history" | "import"), ..] => {
                name.into()
            }
            _ => "text".into(),
        };
        assert_eq!(Validator::new(&schema).unwrap().validate(&answer), [], "{args}");
        answer
    }
}

fn run(command: &mut Command, stdin: &[u8]) -> Ran {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A refusal may come before all of the input is taken.
    let _ = child.stdin.take().unwrap().write_all(stdin);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

fn codes(report: &Value) -> String {
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["code"].as_str().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}
