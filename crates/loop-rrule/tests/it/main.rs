//! The schedule engine, through its public API.
#![allow(
    clippy::cast_possible_truncation,
    clippy::cast_possible_wrap,
    clippy::cast_sign_loss,
    clippy::unwrap_used
)]

mod builder;
mod cron;
mod extremes;
mod grammar;
mod model;
mod offers;
mod peer;
mod properties;
mod rewrite;
mod stored;
mod strategies;
mod vectors;
mod words;

use chrono::{DateTime, Utc};
use loop_rrule::{Result, Schedule, Series};
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

fn at(text: &str) -> DateTime<Utc> {
    loop_schema::Timestamp::parse_instant(text).unwrap()
}

fn rrule(rule: &str, dtstart: &str, zone: &str) -> Result<Schedule> {
    let recurrence = json!({"kind": "rrule", "rrule": rule, "dtstart": dtstart, "anchor_tz": zone});
    Schedule::new(&recurrence, Series::new(zone, None))
}

/// Any rule, from a local start.
fn rfc5545(rule: &str, start: &str, zone: &str) -> Schedule {
    let start = loop_schema::Timestamp::read(start).unwrap().wall().unwrap();
    Schedule::rfc5545(&rule.parse().unwrap(), start, zone).unwrap()
}

fn cron(expression: &str, zone: &str) -> Result<Schedule> {
    Schedule::new(
        &json!({"kind": "cron", "expression": expression, "anchor_tz": zone}),
        Series::new(zone, None),
    )
}

fn keys(occurrences: impl Iterator<Item = loop_rrule::Occurrence>, count: usize) -> Vec<String> {
    occurrences.take(count).map(|occurrence| occurrence.key().into()).collect()
}

/// `PROPTEST_CASES` asks for a longer run.
fn seeded(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() }
}
