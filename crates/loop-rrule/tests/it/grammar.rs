//! The whole grammar: what it refuses, and the points on which libraries disagree.

use crate::{at, keys, rfc5545};

#[track_caller]
fn assert_keys(rule: &str, start: &str, expected: &str) {
    let found = keys(rfc5545(rule, start, "Europe/Berlin").range(..), 9);
    assert_eq!(found.join(" "), expected, "{rule}");
}

#[test]
fn what_the_rfc_forbids_is_refused_by_the_name_of_the_part() {
    for (rule, detail) in [
        ("FREQ=WEEKLY;BYDAY=1MO", "BYDAY"),
        ("FREQ=HOURLY;BYDAY=1MO", "BYDAY"),
        ("FREQ=YEARLY;BYWEEKNO=1;BYDAY=1MO", "BYDAY"),
        ("FREQ=YEARLY;BYDAY=54MO", "BYDAY"),
        ("FREQ=MONTHLY;BYWEEKNO=1", "BYWEEKNO"),
        ("FREQ=YEARLY;BYWEEKNO=0", "BYWEEKNO"),
        ("FREQ=DAILY;BYYEARDAY=1", "BYYEARDAY"),
        ("FREQ=MONTHLY;BYYEARDAY=1", "BYYEARDAY"),
        ("FREQ=YEARLY;BYYEARDAY=-367", "BYYEARDAY"),
        ("FREQ=WEEKLY;BYMONTHDAY=1", "BYMONTHDAY"),
        ("FREQ=MONTHLY;BYSETPOS=1", "BYSETPOS"),
        ("FREQ=MONTHLY;BYDAY=MO;BYSETPOS=0", "BYSETPOS"),
        ("FREQ=YEARLY;BYMONTH=13", "BYMONTH"),
        ("FREQ=DAILY;BYHOUR=24", "BYHOUR"),
        ("FREQ=DAILY;BYMINUTE=60", "BYMINUTE"),
        ("FREQ=DAILY;BYSECOND=61", "BYSECOND"),
        ("FREQ=DAILY;WKST=MO,TU", "WKST"),
        ("FREQ=DAILY;BYHOUR=1;BYHOUR=2", "BYHOUR"),
        ("RSCALE=GREGORIAN;FREQ=YEARLY", "RSCALE"),
        ("BYHOUR=1", "FREQ"),
        ("RRULE:FREQ=DAILY", "parse"),
    ] {
        assert_eq!(loop_rrule::parse_rule(rule).unwrap_err().detail(), detail, "{rule}");
    }
}

#[test]
fn week_numbers() {
    // The start, a Thursday, gives the weekday.
    assert_keys("FREQ=YEARLY;BYWEEKNO=2;COUNT=2", "2026-01-01", "2026-01-08 2027-01-14");
    // 30 December 2024 is in the first week of 2025, so it is the odd years that count.
    assert_keys("FREQ=YEARLY;INTERVAL=2;BYWEEKNO=1;COUNT=2", "2024-12-30", "2024-12-30 2027-01-04");
}

#[test]
fn positions_count_the_whole_first_period() {
    assert_keys("FREQ=WEEKLY;BYDAY=MO,WE,FR;BYSETPOS=1;COUNT=1", "2026-06-03", "2026-06-08");
}

#[test]
fn short_steps_pass_over_a_gap_and_a_second_pass() {
    assert_keys(
        "FREQ=HOURLY;COUNT=3",
        "2026-03-29T01:30",
        "2026-03-29T01:30 2026-03-29T03:30 2026-03-29T04:30",
    );
    let autumn = rfc5545("FREQ=HOURLY;COUNT=2", "2026-10-25T02:30", "Europe/Berlin");
    let instants: Vec<_> = autumn.range(..).map(|it| it.at()).collect();
    assert_eq!(instants, [at("2026-10-25T00:30Z"), at("2026-10-25T02:30Z")]);
}

#[test]
fn a_gap_moves_the_times_of_a_longer_frequency_among_the_others() {
    // 02:00 lands on 03:00 and counts, and 02:40 moves behind it.
    assert_keys(
        "FREQ=DAILY;BYHOUR=2,3;BYMINUTE=0,40;COUNT=3",
        "2026-03-29",
        "2026-03-29T03:00 2026-03-29T02:40",
    );
}

#[test]
fn rules_that_never_fire() {
    for rule in [
        "FREQ=SECONDLY;INTERVAL=2;BYSECOND=1",
        "FREQ=MINUTELY;BYSECOND=60",
        "FREQ=DAILY;INTERVAL=7;BYDAY=TU",
        "FREQ=HOURLY;BYMONTH=2;BYMONTHDAY=30",
        "FREQ=WEEKLY;BYDAY=MO;BYSETPOS=2;COUNT=1",
        "FREQ=YEARLY;BYWEEKNO=20;BYMONTH=1",
        "FREQ=MINUTELY;BYMONTH=3;BYMONTHDAY=25,26,27,28,29,30,31;BYDAY=SU;BYHOUR=2;COUNT=1",
    ] {
        let schedule = rfc5545(rule, "2026-06-01T09:00", "Europe/Berlin");
        assert_eq!(schedule.range(..).next().or(schedule.range(..).next_back()), None, "{rule}");
    }
}

#[test]
fn extra_dates_lie_outside_the_rules_own_ends_but_within_the_series() {
    let dates = ["2026-05-01T08:00Z", "2026-06-01T09:00Z", "2026-07-01T08:00Z", "2027-01-01"];
    let once = || rfc5545("FREQ=DAILY;UNTIL=20260601T090000Z", "2026-06-01T09:00", "UTC");
    let schedule = once().including(dates.map(at)).unwrap().until(at("2026-12-01"));
    assert_eq!(
        keys(schedule.range(..), 9),
        ["2026-05-01T08:00:00", "2026-06-01", "2026-07-01T08:00:00"]
    );
    assert_eq!(once().including([at("9999-06-01")]).unwrap_err().detail(), "rdates");
    assert_eq!(once().including([at("2026-06-01"); 10_001]).unwrap_err().detail(), "rdates");
}

#[test]
fn a_local_day_may_start_late_or_last_25_hours() {
    let hours = |zone, day: &str| {
        let schedule = crate::cron("@hourly", zone).unwrap();
        schedule.on_day(day.parse().unwrap()).count()
    };
    assert_eq!(hours("America/Sao_Paulo", "2018-11-04"), 23);
    assert_eq!(hours("Europe/Berlin", "2026-10-25"), 25);
    assert_eq!(hours("Pacific/Apia", "2011-12-30"), 0);
}
