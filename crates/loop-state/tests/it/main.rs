//! The loop-state contract, through the public API.

#![allow(clippy::cast_possible_truncation, clippy::unwrap_used)]

mod editing;
mod formats;
mod judgement;
mod logs;
mod memory;
mod policies;
mod previous;
mod record;
mod restricted;
mod rules;

use std::path::Path;

use loop_state::{Checker, Code, Document, Finding, Policy};
use proptest::test_runner::{Config, RngSeed};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/state").join(name),
    )
    .unwrap()
}

/// The sound sample, with one text replaced.
#[track_caller]
fn good_with(old: &str, new: &str) -> String {
    let good = fixture("good.yaml");
    assert!(good.contains(old), "{old}");
    good.replacen(old, new, 1)
}

#[track_caller]
fn check(checker: Checker<'_>, text: &str) -> Vec<Finding> {
    checker.check(&Document::parse(text).unwrap())
}

/// Each finding's code and pointer, joined by commas.
fn places(findings: &[Finding]) -> String {
    let place = |found: &Finding| {
        format!("{} {}", found.code, found.path.trim_start_matches("/loop_state"))
    };
    findings.iter().map(place).collect::<Vec<_>>().join(", ")
}

fn sample_policy() -> Policy {
    Policy::parse(&fixture("policy.yaml"), |_| unreachable!()).unwrap()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() }
}
