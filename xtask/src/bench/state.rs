//! The goals of loop state.

use anyhow::Result;

use super::results::{Goal, Results};

pub(super) fn run(results: &Results) -> Result<()> {
    results.measure("loop-state", "check")?;
    for larger in
        ["10000-entries-1000-terms", "1000-entries-10000-terms", "10000-entries-10000-terms"]
    {
        results.ratio("state", larger, "1000-entries-1000-terms", Goal::AtMost(12.0))?;
    }
    results.measure("loops", "since")?;
    results.measure("loops", "logs")
}
