//! The guide's commit hook on 100,000 committed runs, against reading every file once.
#![allow(clippy::unwrap_used)]

mod history;

use history::{LOOPS, at_most, compare, repository, run};

const READ: &[&str] = &["find", ".loops", "-type", "f", "-exec", "cat", "{}", "+"];
const HOOK: &[&str] = &[LOOPS, "--records", ".loops", "check", "--staged", "--since", "HEAD"];

fn main() {
    // `cargo test --all-targets` builds and runs this too, without the flag.
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    let folder = repository(&[2_000; 50]);
    let folder = folder.path();
    run(folder, &[LOOPS, "state", "next", ".loops/loop_0/state.yaml", "Read the new failures"]);
    run(folder, &["git", "add", ".loops/loop_0/state.yaml"]);

    let [read, hook] = compare([(folder, READ), (folder, HOOK)]);
    let (read_time, hook_time) = (read.seconds[0], hook.seconds[0]);
    at_most(
        &format!("hook / find and cat = {hook_time} s / {read_time} s"),
        hook_time / read_time,
        2.0,
    );
    at_most("hook, MiB", hook.memory, 300.0);
}
