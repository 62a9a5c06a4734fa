//! The benchmarks' results, as ratios against their goals.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Suite {
    Schedules,
    Store,
    State,
}

const RULES: [&str; 5] = ["daily", "weekly", "monthly-weekday", "monthly-day", "yearly"];
const CRONS: [&str; 8] = [
    "minutely",
    "quarter-hours",
    "nightly",
    "workdays",
    "month-end",
    "second-tuesday",
    "new-year",
    "leap-day",
];

pub(crate) fn run(root: &Path, only: Option<Suite>) -> Result<()> {
    let results = root.join("target/criterion");
    let bench = |package, name| {
        crate::run(
            crate::cargo()
                .args(["bench", "--quiet", "-p", package, "--bench", name, "--", "--quiet"])
                .env("CRITERION_HOME", &results),
        )
    };
    let time = |group: &str, id: &str| -> Result<f64> {
        let path = results.join(group).join(id).join("new/estimates.json");
        let estimates: Value = fs::read_to_string(&path)
            .with_context(|| format!("cannot read {}", path.display()))?
            .parse()?;
        estimates["median"]["point_estimate"].as_f64().context("the estimate has no median")
    };
    let ratio = |group: &str, slow: &str, fast: &str, goal: Goal| -> Result<()> {
        let (slow_time, fast_time) = (time(group, slow)?, time(group, fast)?);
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
    };

    let wanted = |suite| only.is_none_or(|only| only == suite);
    if wanted(Suite::Schedules) {
        bench("loop-rrule", "next")?;
        for rule in RULES {
            ratio(rule, "rrule-10y", "ours-10y", Goal::AtLeast(200.0))?;
            ratio(rule, "rrule-best", "ours-10y", Goal::AtLeast(10.0))?;
            for variant in ["ours-100y", "ours-count", "ours-exdates"] {
                ratio(rule, variant, "ours-10y", Goal::AtMost(3.0))?;
            }
            ratio(rule, "ours-1y", "ours-10y", Goal::None)?;
            ratio(rule, "one-shot", "ours-10y", Goal::None)?;
        }
        ratio("never", "rrule", "ours", Goal::AtLeast(50.0))?;
        CRONS.iter().try_for_each(|name| {
            ratio(&format!("cron-{name}"), "croner", "ours", Goal::AtLeast(1.0))
        })?;
        println!(
            "The floor, one conversion of a local time to UTC, is {:.0} ns.",
            time("floor", "jiff")?
        );
    }
    if wanted(Suite::State) {
        bench("loop-state", "check")?;
        for larger in
            ["10000-entries-1000-terms", "1000-entries-10000-terms", "10000-entries-10000-terms"]
        {
            ratio("state", larger, "1000-entries-1000-terms", Goal::AtMost(12.0))?;
        }
    }
    if wanted(Suite::Store) {
        bench("loops", "store")?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Goal {
    AtLeast(f64),
    AtMost(f64),
    None,
}
