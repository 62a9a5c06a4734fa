#![no_main]

use chrono::{DateTime, Timelike};
use loop_schema::Timestamp;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(ours) = text.parse::<Timestamp>() else { return };
    assert_eq!(ours.as_str(), text);
    if let Ok(theirs) = DateTime::parse_from_rfc3339(text) {
        assert_eq!(ours.instant().timestamp(), theirs.timestamp());
        assert_eq!(ours.instant().nanosecond() / 1_000_000, theirs.nanosecond() / 1_000_000);
    }
});
