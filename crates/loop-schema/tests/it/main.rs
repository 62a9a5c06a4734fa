//! The wire types, the checker and the schemas, held to each other and to independent readers.

#![allow(clippy::unwrap_used)]

mod agreement;
mod input;
mod strings;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() }
}
