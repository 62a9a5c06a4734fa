//! The goals of the calendar import. They need Node, and `npm ci --prefix consumers`.

use std::env::consts::EXE_SUFFIX;
use std::process::Command;

use anyhow::Result;

use super::results::Results;
use crate::workspace;

pub(super) fn run(_: &Results) -> Result<()> {
    let root = workspace::root();
    let target = std::env::var_os("CARGO_TARGET_DIR").map_or(root.join("target"), Into::into);
    workspace::run(workspace::cargo().args(["build", "--quiet", "--release", "-p", "loops"]))?;
    workspace::run(
        Command::new("node")
            .arg(root.join("consumers/calendar-bench.mjs"))
            .arg(target.join(format!("release/loops{EXE_SUFFIX}"))),
    )
}
