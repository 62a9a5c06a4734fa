//! The far ends of every range.

use chrono::{DateTime, Datelike, NaiveDateTime, TimeDelta, Utc};
use chrono_tz::UTC;
use loop_rrule::Schedule;

use crate::{at, cron, keys, rfc5545, rrule};

const START: &str = "2026-06-01T09:00:00Z";

#[test]
fn the_largest_interval_and_count() {
    for frequency in ["DAILY", "WEEKLY", "MONTHLY", "YEARLY"] {
        let once =
            rrule(&format!("FREQ={frequency};INTERVAL=4294967295;COUNT=4294967295"), START, "UTC")
                .unwrap();
        assert_eq!(once.range(..).map(|it| it.at()).collect::<Vec<_>>(), [at(START)]);
        assert_eq!(once.latest_at_or_before(DateTime::<Utc>::MAX_UTC).unwrap().at(), at(START));
        let endless = rrule(&format!("FREQ={frequency};COUNT=4294967295"), START, "UTC").unwrap();
        assert!(endless.range(..).next_back().unwrap().key().as_str().starts_with("9998"));
    }
}

#[test]
fn time_runs_from_the_year_1_to_the_year_9998() {
    for zone in ["Pacific/Kiritimati", "America/Los_Angeles"] {
        let daily = rrule("FREQ=DAILY", "0000-01-01T00:00:00Z", zone).unwrap();
        assert_eq!(keys(daily.after(DateTime::<Utc>::MIN_UTC), 1), ["0001-01-01"]);
        assert_eq!(keys(daily.at_or_before(DateTime::<Utc>::MAX_UTC), 1), ["9998-12-31"]);
        let nightly = cron("59 23 * * *", zone).unwrap();
        assert_eq!(keys(nightly.range(..), 1), ["0001-01-01T23:59"]);
        assert_eq!(keys(nightly.range(..).rev(), 1), ["9998-12-31T23:59"]);
        for schedule in [daily, nightly] {
            assert_eq!(schedule.next_after(DateTime::<Utc>::MAX_UTC), None);
            assert_eq!(schedule.latest_at_or_before(DateTime::<Utc>::MIN_UTC), None);
        }
        assert_eq!(
            rrule("FREQ=MONTHLY;COUNT=2", "9999-12-31T23:59:59-12:00", zone)
                .unwrap()
                .range(..)
                .next(),
            None
        );
    }
    for start in [DateTime::<Utc>::MIN_UTC, DateTime::<Utc>::MAX_UTC] {
        for rule in ["FREQ=WEEKLY;COUNT=5", "FREQ=MONTHLY;COUNT=5"] {
            assert_eq!(Schedule::rrule(rule, start, UTC).unwrap().range(..).next(), None);
        }
    }
}

#[test]
fn the_whole_grammar_at_the_ends_of_every_range() {
    let parts = ["", ";BYMONTH=2;BYDAY=MO", ";BYHOUR=1,2;BYSETPOS=-1"];
    let starts = [NaiveDateTime::MIN, NaiveDateTime::MAX, NaiveDateTime::default()];
    for frequency in ["SECONDLY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"] {
        for (parts, start) in parts.into_iter().flat_map(|parts| starts.map(|it| (parts, it))) {
            for interval in [1, u32::MAX] {
                let rule = format!("FREQ={frequency};INTERVAL={interval};COUNT=4294967295{parts}");
                let schedule =
                    Schedule::rfc5545(&rule.parse().unwrap(), start, "Asia/Tokyo").unwrap();
                let (first, last) = (schedule.range(..).next(), schedule.range(..).next_back());
                assert_eq!(first.is_some(), last.is_some(), "{rule} from {start}");
                assert!(first.is_none() || start != NaiveDateTime::MAX, "{rule}");
                for found in first.into_iter().chain(last) {
                    assert!((1..=9998).contains(&found.local().year()), "{rule} from {start}");
                    assert_eq!(
                        schedule.occurrence(&found.key()),
                        Some(found),
                        "{rule} from {start}"
                    );
                }
            }
        }
    }
    let seconds = rfc5545("FREQ=SECONDLY;COUNT=4294967295", "1970-01-01T00:00:00", "UTC");
    assert_eq!(seconds.range(..).next_back().unwrap().at().timestamp(), 4_294_967_294);
}

#[test]
fn instants_before_1970_round_toward_the_past() {
    let daily = rrule("FREQ=DAILY", "1969-12-29T23:59:59.900Z", "UTC").unwrap();
    assert_eq!(
        daily.next_after(at("1969-12-30T23:59:58.500Z")).unwrap().at(),
        at("1969-12-30T23:59:59Z")
    );
    assert_eq!(
        keys(daily.range(at("1969-12-30T23:59:59.500Z")..at("1970-01-01T23:59:59Z")), 9),
        ["1969-12-31"]
    );
}

#[test]
fn the_day_that_samoa_skipped() {
    let daily = rrule("FREQ=DAILY", "2011-12-28T09:00:00-10:00", "Pacific/Apia").unwrap();
    assert_eq!(daily.occurrence(&"2011-12-30".parse().unwrap()), None);
    let fridays = rrule("FREQ=WEEKLY", "2011-12-23T09:00:00-10:00", "Pacific/Apia").unwrap();
    let moved = fridays.occurrence(&"2011-W52".parse().unwrap()).unwrap();
    assert_eq!(moved.local().to_rfc3339(), "2011-12-31T09:00:00+14:00");
    assert_eq!(moved.moved_from().unwrap().to_string(), "2011-12-30 09:00:00");
}

#[test]
fn ten_thousand_exdates_in_a_row() {
    let day = |number| at(START) + TimeDelta::days(number);
    let daily = || rrule("FREQ=DAILY", START, "UTC").unwrap();
    let schedule = daily().except((1..=10_000).map(day)).unwrap();
    let next = schedule.next_after(day(0)).unwrap();
    assert_eq!((next.at(), next.skipped_exdates()), (day(10_001), 10_000));
    assert_eq!(schedule.latest_at_or_before(day(10_000)).unwrap().at(), day(0));
    assert_eq!(daily().except((0..=10_000).map(day)).unwrap_err().detail(), "exdates");
}

#[test]
fn rules_that_never_fire() {
    for rule in [
        "FREQ=MONTHLY;BYDAY=1MO;BYMONTHDAY=8",
        "FREQ=MONTHLY;INTERVAL=12;BYMONTHDAY=31;COUNT=9",
        "FREQ=DAILY;UNTIL=20200101",
    ] {
        let schedule = rrule(rule, START, "UTC").unwrap();
        assert_eq!(
            (schedule.range(..).next(), schedule.range(..).next_back()),
            (None, None),
            "{rule}"
        );
    }
    let off_leap_years =
        rrule("FREQ=MONTHLY;INTERVAL=48;BYMONTHDAY=29;COUNT=2", "2027-02-01T09:00:00Z", "UTC")
            .unwrap();
    assert_eq!(off_leap_years.range(..).next(), None);
}

#[test]
fn a_key_of_another_form_names_nothing() {
    let schedule = rrule("FREQ=WEEKLY", START, "UTC").unwrap();
    for key in [
        "2026",
        "2026-06-01",
        "2026-W23-1",
        "2026-W22",
        "2026-W54",
        "9999-W52-9",
        "0000-W01-0",
        "x",
        "2026-06-01T99:99",
    ] {
        assert_eq!(schedule.occurrence(&key.parse().unwrap()), None, "{key}");
    }
}

#[test]
fn a_search_allocates_nothing() {
    fn shareable<T: Send + Sync>(schedule: T) -> T {
        schedule
    }
    let monthly = rrule("FREQ=MONTHLY;BYDAY=-1FR;COUNT=900", START, "Europe/Berlin").unwrap();
    let berlin = |rule| rfc5545(rule, "2026-06-01T09:00", "Europe/Berlin");
    let now = at("2036-03-30T00:30:00Z");
    for schedule in shareable([
        monthly.except([at("2026-06-26T09:00:00Z")]).unwrap(),
        cron("*/5 2 * * *", "Europe/Berlin").unwrap(),
        berlin("FREQ=MONTHLY;BYDAY=MO,FR;BYHOUR=2,3;BYSETPOS=1,-1"),
        berlin("FREQ=YEARLY;BYWEEKNO=1,13;BYDAY=MO,WE,SU"),
        berlin("FREQ=MINUTELY;INTERVAL=7;BYMONTH=3;COUNT=999999").including([now]).unwrap(),
    ]) {
        let key = schedule.next_after(now).unwrap().key();
        let counted = allocation_counter::measure(|| {
            assert_eq!(
                schedule.after(now).take(50).chain(schedule.at_or_before(now).take(50)).count(),
                100
            );
            assert!(schedule.occurrence(&key).is_some());
        });
        assert_eq!(counted.count_total, 0);
    }
}
