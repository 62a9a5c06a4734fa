//! Runs the commands that the docs show. `loop-conformance`'s tests use this file too.
//!
//! In a `console` block, a line after `$ ` is a command, and the lines below it are what it
//! prints. `…` stands for any text, and a command with no lines below it need only succeed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// For a block that starts with `git`: a record whose last commit drops an escalation.
const HISTORY: &str = "git init -q && mkdir state && for name in good drops-an-escalation-of-good; do
    cp fixtures/state/$name.yaml state/triage.yaml && git add state &&
    git -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm $name; done";

/// Runs each `console` block whose first command is `wanted`, and returns how many commands ran.
pub(crate) fn check_docs(binary: &str, wanted: impl Fn(&str) -> bool) -> usize {
    let files =
        |folder| fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let pages =
        files(".").chain(files("docs")).chain(files("crates").map(|path| path.join("README.md")));
    let pages = pages.filter(|page| page.extension().is_some_and(|ending| ending == "md"));
    pages.map(|page| check_page(binary, &fs::read_to_string(page).unwrap(), &wanted)).sum::<usize>()
        + check_released(binary, &wanted)
}

/// The commands of the last release's docs must keep their exit status. Their wording may change.
fn check_released(binary: &str, wanted: impl Fn(&str) -> bool) -> usize {
    let page = fs::read_to_string(root().join("fixtures/releases/0.1.2/commands.md")).unwrap();
    let loosen = |line: &str| match line.contains("error[") {
        _ if line.starts_with("$ ") || line.starts_with("```") => Some(format!("{line}\n")),
        true => Some("…error[…\n".into()),
        false => None,
    };
    check_page(binary, &page.lines().filter_map(loosen).collect::<String>(), wanted)
}

fn check_page(binary: &str, text: &str, wanted: impl Fn(&str) -> bool) -> usize {
    let mut count = 0;
    for block in text.split("```console\n$ ").skip(1).map(|rest| rest.split("```").next().unwrap())
    {
        let commands: Vec<_> = block
            .split_inclusive("\n$ ")
            .map(|part| part.trim_end_matches("$ ").split_once('\n').unwrap())
            .collect();
        if wanted(commands[0].0) {
            count += commands.len();
            check(binary, &commands);
        }
    }
    count
}

/// Runs the examples of a `--help` text, and returns how many there were.
pub(crate) fn check_help(binary: &str, help: &str) -> usize {
    let examples = help
        .split_once("\nExample")
        .map_or("", |(_, rest)| rest)
        .lines()
        .filter_map(|line| line.strip_prefix("  "));
    let commands: Vec<_> =
        [("mkdir data", "")].into_iter().chain(examples.map(|line| (line, ""))).collect();
    check(binary, &commands);
    commands.len() - 1
}

/// The commands share a fresh folder with a copy of `fixtures/`.
fn check(binary: &str, commands: &[(&str, &str)]) {
    let folder = tempfile::tempdir().unwrap();
    assert!(
        Command::new("cp")
            .arg("-R")
            .arg(root().join("fixtures"))
            .arg(folder.path())
            .status()
            .unwrap()
            .success()
    );
    let path = format!(
        "{}:{}",
        Path::new(binary).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let needs_history = commands[0].0.starts_with("git ");
    for (command, expected) in needs_history.then_some(&(HISTORY, "")).into_iter().chain(commands) {
        let mut shell = Command::new("sh");
        shell
            .arg("-c")
            .arg(format!("exec 2>&1; {}", command.replace("cargo run -q -p loops --", "loops")));
        // In a Git hook these would point at the real repository.
        shell.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
        let output = shell
            .current_dir(&folder)
            .env("PATH", &path)
            .env_remove("KNOWTATION_DATA_DIR")
            .output()
            .unwrap();
        let actual = String::from_utf8(output.stdout).unwrap();
        assert!(
            expected.is_empty() || fits(expected, &actual),
            "$ {command}\n{actual}\nThe docs show:\n{expected}"
        );
        assert_eq!(output.status.success(), !expected.contains("error["), "$ {command}\n{actual}");
    }
}

fn fits(expected: &str, actual: &str) -> bool {
    let Some((start, rest)) = expected.split_once('…') else { return expected == actual };
    actual
        .strip_prefix(start)
        .is_some_and(|actual| actual.char_indices().any(|(at, _)| fits(rest, &actual[at..])))
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}
