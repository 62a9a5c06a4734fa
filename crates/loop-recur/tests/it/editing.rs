//! Skipping an occurrence, splitting, and changing the zone.

use loop_recur::jiff::civil::date;

use crate::{at, parse, times};

const NIGHTLY: &str = "DTSTART;TZID=America/New_York:20260306T023000|RRULE:FREQ=DAILY;COUNT=4";

#[test]
fn a_split_in_a_gap_keeps_the_scheduled_time_of_day() {
    let (head, tail) = parse(NIGHTLY).split_at(at("2026-03-08T03:30-04:00")).unwrap();
    assert_eq!(times(head.unwrap()), ["2026-03-06T02:30:00-05:00", "2026-03-07T02:30:00-05:00"]);
    assert_eq!(times(tail.unwrap()), ["2026-03-08T03:30:00-04:00", "2026-03-09T02:30:00-04:00"]);
}

#[test]
fn a_half_with_no_occurrence_is_absent() {
    let whole = parse(NIGHTLY);
    assert_eq!(whole.split_at(date(2020, 1, 1)).unwrap(), (None, Some(whole.clone())));
    assert_eq!(whole.split_at(date(2030, 1, 1)).unwrap(), (Some(whole), None));
}

#[test]
fn a_skipped_occurrence_stays_out_in_another_zone() {
    let skipped = parse(NIGHTLY).skip(at("2026-03-08T03:30-04:00")).unwrap();
    assert_eq!(
        times(skipped.to_builder().zone("Asia/Tokyo").build().unwrap()),
        ["2026-03-06T02:30:00+09:00", "2026-03-07T02:30:00+09:00", "2026-03-09T02:30:00+09:00"]
    );
}
