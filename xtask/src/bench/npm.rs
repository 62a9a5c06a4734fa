//! The goals of the npm package, which its own benchmark measures in Node.

use anyhow::Result;

use super::results::Results;
use crate::{npm, workspace};

/// They are kept out of the lock file, which `npm ci` refuses if it lacks one of `rrule-rust`'s binaries.
const PEERS: [&str; 4] =
    ["croner@11.2.0", "rrule@2.8.1", "rrule-rust@3.1.1", "rrule-temporal@2.3.0"];

pub(super) fn run(_: &Results) -> Result<()> {
    let root = workspace::root();
    npm::build(&root)?;
    workspace::run(npm::npm(&root.join("npm")).args(["install", "--no-save"]).args(PEERS))?;
    workspace::run(&mut npm::node(&root.join("npm"), "bench/main.js"))
}
