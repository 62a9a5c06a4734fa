//! The engine's goals.

use anyhow::Result;

use super::results::{Goal, Results};

const RULES: [&str; 5] = ["daily", "weekly", "monthly-weekday", "monthly-day", "yearly"];
const GRAMMAR: [&str; 7] =
    ["set-pos", "set-pos-times", "week-no", "year-day", "hours", "minutely", "minutely-hours"];
const WORST: [&str; 5] = ["off-step", "off-days", "in-gaps", "sparse-count", "dense-count"];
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

pub(super) fn run(results: &Results) -> Result<()> {
    results.measure("loop-rrule", "next")?;
    for rule in RULES {
        results.ratio(rule, "rrule-10y", "ours-10y", Goal::AtLeast(200.0))?;
        results.ratio(rule, "rrule-best", "ours-10y", Goal::AtLeast(10.0))?;
        for variant in ["ours-100y", "ours-count", "ours-exdates"] {
            results.ratio(rule, variant, "ours-10y", Goal::AtMost(3.0))?;
        }
        results.ratio(rule, "ours-1y", "ours-10y", Goal::None)?;
        results.ratio(rule, "one-shot", "ours-10y", Goal::None)?;
    }
    for rule in GRAMMAR {
        results.ratio(rule, "rrule-best", "ours-10y", Goal::AtLeast(10.0))?;
        results.ratio(rule, "ours-100y", "ours-10y", Goal::AtMost(3.0))?;
        results.ratio(rule, "ours-count", "ours-10y", Goal::AtMost(3.0))?;
        results.ratio(rule, "rrule-parse", "ours-compile", Goal::AtLeast(1.0))?;
    }
    for rule in RULES.into_iter().chain(GRAMMAR) {
        results.ratio(rule, "rrule-best", "engine", Goal::AtLeast(10.0))?;
        results.ratio(rule, "rrule-list", "engine-list", Goal::AtLeast(3.0))?;
        results.ratio(rule, "rrule-list", "ours-list", Goal::AtLeast(3.0))?;
    }
    results.ratio("set", "three-rules", "one-rule", Goal::AtMost(5.0))?;
    for rule in WORST {
        results.ratio("never", "rrule", rule, Goal::AtLeast(1.0))?;
    }
    results.ratio("never", "rrule", "ours", Goal::AtLeast(50.0))?;
    CRONS.iter().try_for_each(|name| {
        results.ratio(&format!("cron-{name}"), "croner", "ours", Goal::AtLeast(1.0))
    })?;
    println!(
        "The floor, one conversion of a local time to UTC, is {:.0} ns.",
        results.time("floor", "jiff")?
    );
    results.measure("loop-recur", "dialects")
}
