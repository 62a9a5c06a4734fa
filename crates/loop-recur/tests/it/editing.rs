//! Skipping an occurrence, splitting, and changing the zone or the time of day.

use loop_recur::Recurrence;
use loop_recur::jiff::civil::date;

use crate::{at, days, parse, times};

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

#[test]
fn an_instant_names_its_local_day_in_an_all_day_series() {
    let (noon, daily) =
        (at("2026-01-09T12:00-05:00"), "FREQ=DAILY;COUNT=4".parse::<loop_recur::Rule>().unwrap());
    let series = Recurrence::builder().start(date(2026, 1, 7)).zone("America/New_York");
    let skipped = series.clone().rule(daily.clone()).build().unwrap().skip(noon).unwrap();
    assert_eq!(days(skipped), ["2026-01-07", "2026-01-08", "2026-01-10"]);
    let ended = series.clone().rule(daily.with_until(Some(noon.into()))).build().unwrap();
    assert_eq!(days(ended), ["2026-01-07", "2026-01-08", "2026-01-09"]);
    assert_eq!(
        days(series.rdate(noon).parse("FREQ=DAILY;COUNT=1").unwrap()),
        ["2026-01-07", "2026-01-09"]
    );
}

#[test]
fn a_new_time_of_day_moves_exdates_and_the_end_but_no_extra_date() {
    let berlin = |lines: &str| parse(&lines.replace('@', ";TZID=Europe/Berlin:"));
    let evening = date(2026, 1, 7).at(18, 0, 0, 0);
    for (before, after) in [
        (
            "FREQ=DAILY;UNTIL=20260110T083000Z|EXDATE@20260108T093000|RDATE@20260201T093000",
            "FREQ=DAILY;UNTIL=20260110T170000Z|EXDATE@20260108T180000|RDATE@20260201T093000",
        ),
        ("FREQ=DAILY;UNTIL=20260110T225959Z", "FREQ=DAILY;UNTIL=20260110T225959Z"),
        (
            "FREQ=DAILY;BYHOUR=20|EXDATE@20260108T203000",
            "FREQ=DAILY;BYHOUR=20|EXDATE@20260108T200000",
        ),
        (
            "FREQ=HOURLY;INTERVAL=5|EXDATE@20260107T143000",
            "FREQ=HOURLY;INTERVAL=5|EXDATE@20260107T230000",
        ),
    ] {
        let moved = berlin(&format!("DTSTART@20260107T093000|{before}")).with_start(evening);
        assert_eq!(moved, Ok(berlin(&format!("DTSTART@20260107T180000|{after}"))));
    }
}

#[test]
fn an_included_end_that_is_a_date_lasts_through_its_day() {
    let daily = parse("DTSTART:20260107T093000Z|FREQ=DAILY");
    assert_eq!(
        days(daily.range(date(2026, 1, 8)..=date(2026, 1, 9))),
        ["2026-01-08", "2026-01-09"]
    );
}
