//! The workspace's chores: `cargo xtask --help`.

mod bench;
mod clauses;
mod generate;
mod npm;
mod schemas;
mod typescript;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;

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
    /// Run all the tests. It needs only Rust.
    Test,
    /// Run everything that CI runs. It also needs Bash and Node.
    Ci,
    /// Run the benchmarks, and print each goal with its ratio. They also need Node and GNU time.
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
        Task::Test => run(cargo().args(["test", "--workspace"])),
        Task::Bench { suite } => bench::run(&root, suite),
        Task::Ci => run(Command::new("bash").arg(root.join(".ci/run"))),
    }
}

/// Cargo's word at run time comes first, since a checkout may be copied with its `target/`.
fn root() -> PathBuf {
    let here = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&here).parent().unwrap_or(Path::new(".")).into()
}

fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root());
    cargo
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}
