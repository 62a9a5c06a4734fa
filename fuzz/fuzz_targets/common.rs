//! What must hold of any schedule that compiles.

use chrono::DateTime;
use loop_rrule::{Schedule, Series};
use serde_json::Value;

pub const ZONES: [&str; 4] = ["UTC", "America/Los_Angeles", "Pacific/Apia", "Australia/Lord_Howe"];

/// The input is a zone, an instant and a text, which `recurrence` puts together.
pub fn schedule(data: &[u8], recurrence: impl Fn(&str, &str, String) -> Value) {
    let Some(([zone, a, b, c, d], text)) = data.split_first_chunk() else { return };
    let zone = ZONES[usize::from(*zone) % ZONES.len()];
    let start =
        DateTime::from_timestamp(i64::from(i32::from_le_bytes([*a, *b, *c, *d])) * 30, 0).unwrap();
    let recurrence =
        recurrence(&String::from_utf8_lossy(text), zone, loop_schema::format_instant(start));
    let Ok(schedule) = Schedule::new(&recurrence, Series::new(zone, None)) else { return };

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
