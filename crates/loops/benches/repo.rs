//! `status` and `run` with 100,000 committed runs, against `git status`, and the logging of 1 GB.
#![allow(clippy::unwrap_used)]

mod history;

use std::path::Path;

use history::{Cost, END, LOOPS, at_most, compare, repository, run};

const GIT: &[&str] = &["git", "status"];
const STATUS: &[&str] = &[LOOPS, "--now", END, "status"];
const RUN: &[&str] = &[LOOPS, "--now", END, "run", "loop_0"];
const RUN_ALL: &[&str] = &[LOOPS, "--now", END, "run", "--all"];

fn main() {
    // `cargo test --all-targets` builds and runs this too, without the flag.
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    let many = repository(&[2_000; 50]);
    against_git("50 loops", many.path());
    let [status, all] = compare([(many.path(), STATUS), (many.path(), RUN_ALL)]);
    at_most("50 loops: run --all / status", processor(all) / processor(status), 2.0);

    // GNU time counts hundredths of a second, so a quick command is repeated.
    let young = repository(&[1; 50]);
    let [status, all] =
        compare([(young.path(), &repeated(STATUS)), (young.path(), &repeated(RUN_ALL))]);
    at_most(
        "50 loops with one run each: run --all / status",
        processor(all) / processor(status),
        2.0,
    );

    let (long, short) = (repository(&[100_000, 1]), repository(&[200, 1]));
    against_git("one loop", long.path());
    for (name, flags) in [("nothing due", &[][..]), ("a real run", &["--extra", "--", "true"])] {
        let other = repeated(&[&[LOOPS, "--now", END, "run", "loop_1"], flags].concat());
        let [long, short] = compare([(long.path(), &other), (short.path(), &other)]);
        at_most(
            &format!("{name}, beside 100,000 runs / beside 200"),
            processor(long) / processor(short),
            1.25,
        );
    }

    let print = "yes 'test upload::retries_a_failed_part ... ok (0.02 s)' | head -c 1000000000";
    let log = run(short.path(), &[LOOPS, "run", "loop_1", "--extra", "--", "sh", "-c", print]);
    at_most(&format!("logging 1 GB in {} s, MiB", log.seconds[0]), log.memory, 50.0);
}

fn against_git(name: &str, folder: &Path) {
    let first = run(folder, STATUS);
    println!(
        "{name}: the first status takes {:.2} s and {:.0} MiB",
        processor(first),
        first.memory
    );
    // A real run fills the journal, which `status` and `run` then compare the files with.
    run(folder, &[RUN, &["--extra", "--", "true"]].concat());
    let [git, status, run] = compare([(folder, GIT), (folder, STATUS), (folder, RUN)]);
    for (command, cost) in [("status", status), ("run", run)] {
        let times = format!("{:.2} s / {:.2} s", processor(cost), processor(git));
        at_most(
            &format!("{name}: {command} / git status = {times}"),
            processor(cost) / processor(git),
            2.0,
        );
        at_most(&format!("{name}: {command}, MiB"), cost.memory, 50.0);
    }
}

fn repeated<'a>(args: &[&'a str]) -> Vec<&'a str> {
    [&["sh", "-ec", r#"for _ in $(seq 20); do "$@"; done"#, "sh"], args].concat()
}

fn processor(cost: Cost) -> f64 {
    cost.seconds[1]
}
