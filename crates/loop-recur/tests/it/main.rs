//! The engine, through its public API.

#![allow(clippy::unwrap_used)]

mod chrono;
mod cron;
mod editing;
mod english;
mod properties;
mod sets;
mod strategies;
mod text;
mod vectors;
mod words;
mod zones;

use loop_recur::jiff::Timestamp;
use loop_recur::{Occurrence, Recurrence};

/// Parses text in which `|` stands for a line break.
#[track_caller]
fn parse(text: &str) -> Recurrence {
    text.replace('|', "\n").parse().unwrap()
}

/// Up to 20 occurrences, as local times with their offsets.
fn times(occurrences: impl IntoIterator<Item = Occurrence>) -> Vec<String> {
    occurrences.into_iter().take(20).map(|it| it.to_string()).collect()
}

/// The local dates of up to 20 occurrences.
fn days(occurrences: impl IntoIterator<Item = Occurrence>) -> Vec<String> {
    occurrences.into_iter().take(20).map(|it| it.local().date().to_string()).collect()
}

#[track_caller]
fn at(time: &str) -> Timestamp {
    time.parse().unwrap()
}
