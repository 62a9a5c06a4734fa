//! What must hold of any schedule that compiles.

use std::borrow::Cow;

use chrono::{DateTime, Utc};
use loop_recur::jiff::Timestamp;
use loop_recur::{Occurrence, Recurrence};
use loop_rrule::Schedule;

pub const ZONES: [&str; 4] = ["UTC", "America/Los_Angeles", "Pacific/Apia", "Australia/Lord_Howe"];

/// Reads an input as a zone, an instant and a text.
pub fn split(data: &[u8]) -> Option<(&'static str, DateTime<Utc>, Cow<'_, str>)> {
    let ([zone, instant @ ..], text) = data.split_first_chunk::<5>()?;
    let start = DateTime::from_timestamp(i64::from(i32::from_le_bytes(*instant)) * 30, 0)?;
    Some((ZONES[usize::from(*zone) % ZONES.len()], start, String::from_utf8_lossy(text)))
}

/// The occurrences after an instant are in order, the same both ways, and found by their keys.
pub fn assert_consistent(schedule: &Schedule, start: DateTime<Utc>) {
    assert!(!schedule.to_string().is_empty());
    let found: Vec<_> = schedule.after(start).take(4).collect();
    for pair in found.windows(2) {
        assert!(pair[0].at() < pair[1].at() && pair[0].key() != pair[1].key());
        assert_eq!(schedule.at_or_before(pair[1].at()).nth(1), Some(pair[0]));
    }
    for occurrence in found {
        assert_eq!(schedule.occurrence(&occurrence.key()), Some(occurrence));
    }
}

pub fn timestamp(instant: DateTime<Utc>) -> Timestamp {
    Timestamp::from_second(instant.timestamp()).unwrap()
}

/// Its text parses back, its searches agree both ways, and a split at an instant loses nothing near it.
pub fn assert_sound(recurrence: &Recurrence, at: Timestamp) {
    assert_eq!(recurrence.to_string().parse().as_ref(), Ok(recurrence));
    assert!(!recurrence.describe().time(false).hour12(true).to_string().is_empty());
    assert!(!recurrence.describe().to_string().is_empty());
    let following = few(recurrence.range(at..));
    for pair in following.windows(2) {
        assert_eq!(few(recurrence.previous_before(pair[1]).into_iter()), [pair[0]]);
    }
    if let Ok((head, tail)) = recurrence.split_at(at) {
        assert_eq!(few(head.into_iter().flatten().rev()), few(recurrence.range(..at).rev()));
        assert_eq!(few(tail.into_iter().flatten()), following);
    }
}

fn few(occurrences: impl Iterator<Item = Occurrence>) -> Vec<Timestamp> {
    occurrences.take(4).map(|it| it.timestamp()).collect()
}
