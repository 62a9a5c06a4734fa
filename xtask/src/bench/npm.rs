//! The goals of the npm package, which its own benchmark measures in Node.

use anyhow::Result;

use super::results::Results;
use crate::npm;

pub(super) fn run(_: &Results) -> Result<()> {
    let root = crate::root();
    npm::build(&root)?;
    crate::run(&mut npm::node(&root.join("npm"), "bench/main.js"))
}
