//! `chrono`'s types, going in and coming out.

use chrono::{DateTime, NaiveDate, TimeDelta, TimeZone, Utc};
use loop_recur::{Recurrence, Rule, Start};

use crate::times;

fn twice_a_year(start: impl Into<Start>) -> loop_recur::RecurrenceBuilder {
    Recurrence::builder().start(start).rule("FREQ=MONTHLY;INTERVAL=6;COUNT=2".parse().unwrap())
}

#[test]
fn a_start_brings_its_zone_or_else_its_offset() {
    let named = chrono_tz::Europe::Berlin.with_ymd_and_hms(2026, 1, 5, 9, 0, 0).unwrap();
    let in_berlin = ["2026-01-05T09:00:00+01:00", "2026-07-05T09:00:00+02:00"];
    assert_eq!(times(twice_a_year(named).build().unwrap()), in_berlin);
    assert_eq!(
        times(twice_a_year(named.fixed_offset()).build().unwrap())[1],
        "2026-07-05T09:00:00+01:00"
    );
    for builder in [twice_a_year(named.to_utc()), twice_a_year(named.naive_local())] {
        assert_eq!(times(builder.zone("Europe/Berlin").build().unwrap()), in_berlin);
    }
    assert!(twice_a_year(named.date_naive()).build().unwrap().is_all_day());
}

#[test]
fn searches_and_dates_take_them_and_occurrences_give_them() {
    let first = Utc.with_ymd_and_hms(2026, 1, 5, 9, 0, 0).unwrap();
    let day = |days| first + TimeDelta::days(days);
    let rule = Rule::builder(loop_recur::Frequency::Daily).until(day(3)).build().unwrap();
    let builder = Recurrence::builder().start(first).rule(rule).exdate(day(1).date_naive());
    let daily = builder.rdate(day(9).naive_utc()).build().unwrap().skip(day(2)).unwrap();
    let all = daily.range(NaiveDate::MIN..=NaiveDate::MAX).map(DateTime::<Utc>::from);
    assert_eq!(all.collect::<Vec<_>>(), [first, day(3), day(9)]);
    let just_after = first + TimeDelta::nanoseconds(1);
    assert_eq!(daily.previous_before(just_after).unwrap().to_chrono(), first);
    assert_eq!(daily.next_after(DateTime::<Utc>::MAX_UTC), None);
}
