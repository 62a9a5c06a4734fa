//! The days of an all-day series depend on neither its writer's zone nor its reader's.

use chrono::{FixedOffset, NaiveDate, TimeDelta};
use proptest::prelude::*;

use super::*;

/// Midnight at the start of a day of June 2026, less some seconds, as a writer gives it in UTC.
fn written(day: u32, less: i64, quarter_hours_east: i32) -> String {
    let midnight = NaiveDate::from_ymd_opt(2026, 6, day).unwrap().and_hms_opt(0, 0, 0).unwrap();
    let utc = midnight - FixedOffset::east_opt(quarter_hours_east * 900).unwrap();
    (utc - TimeDelta::seconds(less)).format("%Y%m%dT%H%M%SZ").to_string()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, ..seeded() })]

    #[test]
    fn every_pair_of_zones_agrees(last in 10..25u32, excluded in 2..6u32, moved in 6..10u32) {
        let expected: Vec<_> = (1..=last).filter(|&day| day != excluded && day != moved).chain([28]).collect();
        for writer in (-9 * 4..=11 * 4).filter(|east| east % 4 == 0 || [-14, 22, 23, 38].contains(east)) {
            // Only a zone on the full hour can write the end of a day as `:59`.
            let less = if writer % 4 == 0 { [0, 1, 60][last as usize % 3] } else { 0 };
            let until = written(last + u32::from(less > 0), less, writer);
            let text = calendar(&events(&[
                &format!("DTSTART:20260601 | RRULE:FREQ=DAILY;UNTIL={until} | EXDATE:{}", written(excluded, 0, writer)),
                &format!("RECURRENCE-ID:{} | DTSTART:20260628", written(moved, 0, writer)),
            ]));
            for reader in (-9..=11).map(|east: i32| format!("Etc/GMT{:+}", -east)) {
                let import = import(text.as_bytes(), &options().timezone(&reader)).unwrap();
                prop_assert_eq!(&days_of_month(&import, &reader), &expected, "{}\n{}", text, reader);
            }
        }
    }
}

#[test]
fn noon_in_utc_is_the_next_day_only_where_the_calendar_or_the_reader_is_that_far_east() {
    let series = events(&["DTSTART:20260601 | RRULE:FREQ=DAILY;COUNT=3 | EXDATE:20260602T120000Z"]);
    for (named, reader, expected) in [
        ("UTC", "Europe/Berlin", [1, 3]),
        ("Pacific/Auckland", "Europe/Berlin", [1, 2]),
        ("UTC", "Pacific/Auckland", [1, 2]),
        ("Etc/GMT+12", "Etc/GMT+12", [1, 3]),
    ] {
        let text = calendar(&format!("X-WR-TIMEZONE:{named} | {series}"));
        let import = import(text.as_bytes(), &options().timezone(reader)).unwrap();
        assert_eq!(days_of_month(&import, reader), expected, "{named} read in {reader}");
    }
}
