//! The suite passes our crates, and fails what is wrong.

#![allow(clippy::unwrap_used)]

mod faults;
mod runner;
#[cfg(unix)]
#[path = "../../../loops/tests/it/transcript.rs"]
mod transcript;
