//! The workspace's chores: `cargo xtask --help`.

mod bench;
mod clauses;
mod generate;
mod npm;
mod schemas;
mod typescript;
mod workspace;

use std::process::Command;

use anyhow::Result;
use clap::Parser;

use workspace::{cargo, root, run};

/// The workspace's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Regenerate `schemas/` from the types.
    Schemas {
        /// Write nothing, and fail if a file has drifted.
        #[arg(long)]
        check: bool,
    },
    /// Regenerate every generated file: schemas, embedded bundles, licences and the clause table.
    Generate {
        /// Write nothing, and fail if a file has drifted.
        #[arg(long)]
        check: bool,
    },
    /// Build the npm package, and leave its tarball in `target/npm/`. It also needs Node.
    Npm,
    /// Run all the tests. It needs only Rust, and uses cargo-nextest if that is installed.
    Test,
    /// Run everything that CI runs. It also needs Bash and Node.
    Ci,
    /// Run the benchmarks, and print each ratio. They also need Node and GNU time.
    Bench {
        /// Only this suite.
        suite: Option<bench::Suite>,
    },
}

fn main() -> Result<()> {
    let root = root();
    match Task::parse() {
        Task::Schemas { check } => generate::sync(&root, &generate::schemas()?, check, "schemas"),
        Task::Generate { check } => {
            generate::sync(&root, &generate::everything(&root)?, check, "generate")
        }
        Task::Npm => npm::build(&root),
        Task::Test => test(),
        Task::Bench { suite } => bench::run(&root, suite),
        Task::Ci => run(Command::new("bash").arg(root.join(".ci/run"))),
    }
}

fn test() -> Result<()> {
    if !cargo().args(["nextest", "--version"]).output().is_ok_and(|it| it.status.success()) {
        return run(cargo().args(["test", "--workspace"]));
    }
    run(cargo().args(["nextest", "run", "--workspace"]))?;
    // Nextest does not run doctests.
    run(cargo().args(["test", "--workspace", "--doc"]))
}
