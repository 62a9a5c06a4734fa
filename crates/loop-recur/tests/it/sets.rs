//! How rules, extra dates and exclusions combine.

use std::fmt::Write;

use loop_recur::Recurrence;
use loop_recur::jiff::civil::date;

use crate::{at, days, parse, times};

#[test]
fn the_start_occurs_only_if_a_rule_has_it_or_the_caller_asks() {
    let mondays = parse("DTSTART:20260106T090000Z|RRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=2");
    assert_eq!(days(&mondays), ["2026-01-12", "2026-01-19"]);
    let as_in_calendars = mondays.to_builder().start_always_occurs(true).build().unwrap();
    assert_eq!(days(as_in_calendars), ["2026-01-06", "2026-01-12"]);
}

#[test]
fn a_date_with_no_time_excludes_a_day_and_adds_the_time_of_the_start() {
    let text = "DTSTART:20260105T090000Z|RRULE:FREQ=HOURLY;INTERVAL=12;COUNT=3|EXDATE:20260105|RDATE:20260301";
    assert_eq!(times(parse(text)), ["2026-01-06T09:00:00+00:00", "2026-03-01T09:00:00+00:00"]);
}

#[test]
fn a_utc_time_on_an_all_day_series_names_the_same_day_in_every_zone() {
    let text = "DTSTART;VALUE=DATE:20260601\nRRULE:FREQ=DAILY;UNTIL=20260603T220000Z\nEXDATE:20260601T220000Z";
    for zone in ["America/Anchorage", "UTC", "Europe/Berlin", "Australia/Sydney"] {
        let series = Recurrence::builder().zone(zone).parse(text).unwrap();
        assert_eq!(days(series), ["2026-06-01", "2026-06-03", "2026-06-04"], "{zone}");
    }
}

#[test]
fn skip_moves_a_day_that_its_month_lacks() {
    let monthly =
        |parts| parse(&format!("DTSTART:20260130|RRULE:RSCALE=GREGORIAN;FREQ=MONTHLY;{parts}"));
    assert_eq!(
        days(monthly("BYMONTHDAY=30,31;SKIP=BACKWARD;COUNT=4")),
        ["2026-01-30", "2026-01-31", "2026-02-28", "2026-03-30"]
    );
    assert_eq!(
        days(monthly("BYMONTHDAY=1,30;SKIP=FORWARD;COUNT=4")),
        ["2026-01-30", "2026-02-01", "2026-03-01", "2026-03-30"]
    );
}

#[test]
fn a_search_in_a_set_allocates_nothing() {
    let mut text = "DTSTART;TZID=Europe/Berlin:20260105T090000|RRULE:FREQ=DAILY|RRULE:FREQ=WEEKLY;BYHOUR=7|RRULE:FREQ=MONTHLY;BYHOUR=20|EXRULE:FREQ=WEEKLY;BYDAY=SU".to_owned();
    for year in 2026..2526 {
        write!(text, "|RDATE:{year}0601T120000|EXDATE:{year}0602").unwrap();
    }
    let (set, from) = (parse(&text), at("2030-05-01T00:00Z"));
    let counted = allocation_counter::measure(|| {
        assert_eq!(set.after(from).take(100).count(), 100);
        assert!(set.previous_before(date(2030, 6, 3)).is_some());
    });
    assert_eq!(counted.count_total, 0);
}
