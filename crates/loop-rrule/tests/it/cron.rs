//! The cron forms that the vectors lack, against the calendar of 2026.

use crate::{at, cron, keys};

#[track_caller]
fn assert_next(expression: &str, expected: [&str; 3]) {
    let schedule = cron(expression, "UTC").unwrap();
    assert_eq!(keys(schedule.after(at("2026-01-01T00:00:00Z")), 3), expected, "{expression}");
}

#[test]
fn last_and_nth_days() {
    assert_next("0 9 L * *", ["2026-01-31T09:00", "2026-02-28T09:00", "2026-03-31T09:00"]);
    assert_next("0 9 15,L 2 *", ["2026-02-15T09:00", "2026-02-28T09:00", "2027-02-15T09:00"]);
    assert_next("0 9 * * 5L", ["2026-01-30T09:00", "2026-02-27T09:00", "2026-03-27T09:00"]);
    assert_next("0 9 ? * tue#2", ["2026-01-13T09:00", "2026-02-10T09:00", "2026-03-10T09:00"]);
    assert_next("0 9 * * 7#5", ["2026-03-29T09:00", "2026-05-31T09:00", "2026-08-30T09:00"]);
    assert_next("0 0 29 FEB ?", ["2028-02-29T00:00", "2032-02-29T00:00", "2036-02-29T00:00"]);
}

#[test]
fn steps_ranges_and_nicknames() {
    assert_next("5/15 * * * *", ["2026-01-01T00:05", "2026-01-01T00:20", "2026-01-01T00:35"]);
    assert_next("0 0 * * SAT-SUN", ["2026-01-03T00:00", "2026-01-04T00:00", "2026-01-10T00:00"]);
    assert_next("0 0 * * WED", ["2026-01-07T00:00", "2026-01-14T00:00", "2026-01-21T00:00"]);
    assert_next("@daily", ["2026-01-02T00:00", "2026-01-03T00:00", "2026-01-04T00:00"]);
    assert_next("@weekly", ["2026-01-04T00:00", "2026-01-11T00:00", "2026-01-18T00:00"]);
    assert_next("@monthly", ["2026-02-01T00:00", "2026-03-01T00:00", "2026-04-01T00:00"]);
    assert_next("@annually", ["2027-01-01T00:00", "2028-01-01T00:00", "2029-01-01T00:00"]);
}

#[test]
fn either_day_field_matches_unless_one_is_a_bare_star() {
    assert_next("0 0 30 2 MON", ["2026-02-02T00:00", "2026-02-09T00:00", "2026-02-16T00:00"]);
    assert_next("0 0 */10 * MON", ["2026-01-05T00:00", "2026-01-11T00:00", "2026-01-12T00:00"]);
}

#[test]
fn hourly_follows_the_clock() {
    let schedule = cron("@hourly", "America/New_York").unwrap();
    assert_eq!(
        keys(schedule.after(at("2026-11-01T04:30Z")), 2),
        ["2026-11-01T01:00", "2026-11-01T01:00_2"]
    );
    assert_eq!(schedule.occurrence(&"2026-03-08T02:00".parse().unwrap()), None);
    assert_eq!(schedule.occurrence(&"2026-11-01T03:00_2".parse().unwrap()), None);
}

#[test]
fn forms_on_which_tools_disagree_are_refused() {
    let oversized = format!("{}0 * * * *", "0,".repeat(252));
    for expression in [
        "",
        "* * * *",
        "0 0 9 * * *",
        "0 9 1-5W * *",
        "0 9 1 * +MON",
        "0 22-2 * * *",
        "0 9 * * FRI-MON",
        "0 9 * NOV-FEB *",
        "0 0 30 2 *",
        "0 0 31 4,6 *",
        "60 * * * *",
        "*/0 * * * *",
        "CRON_TZ=UTC 0 9 * * *",
        "? * * * *",
        "0 9 * * 1#6",
        "0 9 * * 1#2L",
        "@reboot",
        "0 9 * * ſun",
        "0 9 * *\n*",
        &oversized,
    ] {
        let error = cron(expression, "UTC").unwrap_err();
        assert_eq!(
            (error.code().as_str(), error.detail()),
            ("invalid_cron", "expression"),
            "{expression}"
        );
    }
}
