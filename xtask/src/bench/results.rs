//! Running a benchmark, and reading Criterion's results as ratios against their goals.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::workspace;

/// The folder of Criterion's results.
pub(super) struct Results(pub(super) PathBuf);

#[derive(Clone, Copy)]
pub(super) enum Goal {
    AtLeast(f64),
    AtMost(f64),
    None,
}

impl Results {
    pub(super) fn measure(&self, package: &str, name: &str) -> Result<()> {
        let args = ["bench", "--quiet", "-p", package, "--bench", name, "--", "--quiet"];
        workspace::run(workspace::cargo().args(args).env("CRITERION_HOME", &self.0))
    }

    /// The median, in nanoseconds.
    pub(super) fn time(&self, group: &str, id: &str) -> Result<f64> {
        let path = self.0.join(group).join(id).join("new/estimates.json");
        let estimates: Value = fs::read_to_string(&path)
            .with_context(|| format!("cannot read {}", path.display()))?
            .parse()?;
        estimates["median"]["point_estimate"].as_f64().context("the estimate has no median")
    }

    pub(super) fn ratio(&self, group: &str, slow: &str, fast: &str, goal: Goal) -> Result<()> {
        let (slow_time, fast_time) = (self.time(group, slow)?, self.time(group, fast)?);
        let ratio = slow_time / fast_time;
        let verdict = match goal {
            Goal::AtLeast(least) => {
                format!("at least {least}: {}", if ratio >= least { "met" } else { "MISSED" })
            }
            Goal::AtMost(most) => {
                format!("at most {most}: {}", if ratio <= most { "met" } else { "MISSED" })
            }
            Goal::None => String::new(),
        };
        println!(
            "{group:<20} {slow} / {fast} = {slow_time:.0} ns / {fast_time:.0} ns = {ratio:.2}  {verdict}"
        );
        Ok(())
    }
}
