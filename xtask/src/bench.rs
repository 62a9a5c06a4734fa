//! The benchmarks' suites.

mod calendar;
mod npm;
mod results;
mod schedules;
mod state;

use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;

use results::Results;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Suite {
    Schedules,
    Store,
    State,
    Repo,
    Hook,
    Calendar,
    Npm,
}

pub(crate) fn run(root: &Path, only: Option<Suite>) -> Result<()> {
    let results = Results(root.join("target/criterion"));
    let suites = only.as_ref().map_or(Suite::value_variants(), std::slice::from_ref);
    suites.iter().try_for_each(|suite| match suite {
        Suite::Schedules => schedules::run(&results),
        Suite::Store => results.measure("loops", "store"),
        Suite::State => state::run(&results),
        Suite::Repo => results.measure("loops", "repo"),
        Suite::Hook => results.measure("loops", "hook"),
        Suite::Calendar => calendar::run(&results),
        Suite::Npm => npm::run(&results),
    })
}
