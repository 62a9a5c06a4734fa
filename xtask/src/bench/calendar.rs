//! The goals of the calendar import.

use anyhow::Result;

use super::results::Results;

pub(super) fn run(_: &Results) -> Result<()> {
    anyhow::bail!("this suite has no benchmark")
}
