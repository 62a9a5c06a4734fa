//! Schedules in words, and the ones that deserve a warning.

use loop_rrule::{Schedule, Series};
use serde_json::json;

use crate::{at, cron, rfc5545, rrule};

fn berlin(rule: &str) -> Schedule {
    rrule(rule, "2026-01-31T09:00:00+01:00", "Europe/Berlin").unwrap()
}

#[test]
fn rules() {
    for (rule, words) in [
        (
            "FREQ=WEEKLY;INTERVAL=2;BYDAY=FR,MO;COUNT=10",
            "Every 2 weeks on Monday and Friday at 09:00 (Europe/Berlin), 10 times",
        ),
        ("FREQ=DAILY;UNTIL=20261231", "Every day at 09:00 (Europe/Berlin), through 2026-12-31"),
        (
            "FREQ=WEEKLY;UNTIL=20260701T100000Z",
            "Every week on Saturday at 09:00 (Europe/Berlin), until 2026-07-01 12:00",
        ),
        ("FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", "Every weekday at 09:00 (Europe/Berlin)"),
        (
            "FREQ=MONTHLY;BYDAY=2TU,-1FR",
            "Every month on the 2nd Tuesday and the last Friday at 09:00 (Europe/Berlin)",
        ),
        (
            "FREQ=MONTHLY;BYMONTHDAY=1,22,-2",
            "Every month on the 1st, 22nd and 2nd-to-last day at 09:00 (Europe/Berlin)",
        ),
        (
            "FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13",
            "Every month on Friday the 13th at 09:00 (Europe/Berlin)",
        ),
        ("FREQ=YEARLY;COUNT=1", "Every year on 31 January at 09:00 (Europe/Berlin), once"),
        (
            "FREQ=YEARLY;BYMONTHDAY=3",
            "Every year on the 3rd of each month at 09:00 (Europe/Berlin)",
        ),
    ] {
        assert_eq!(berlin(rule).to_string(), words);
    }
    let shortened =
        berlin("FREQ=DAILY").until(at("2026-03-01")).except([at("2026-02-01T08:00Z")]).unwrap();
    assert_eq!(
        shortened.to_string(),
        "Every day at 09:00 (Europe/Berlin), until 2026-03-01 01:00, except 1 date"
    );
}

#[test]
fn a_repeated_exdate_counts_once() {
    let twice = berlin("FREQ=DAILY").except([at("2026-02-01T08:00Z"); 2]).unwrap();
    assert!(twice.to_string().ends_with(", except 1 date"));
}

#[test]
fn a_rule_outside_the_subset_is_pointed_to_the_engine() {
    let refusal = |rule| Schedule::rrule(rule, at("2026-06-01"), loop_rrule::Tz::UTC).unwrap_err();
    assert!(refusal("FREQ=WEEKLY;WKST=SU").message().contains("`loop-recur`"));
    assert!(!refusal("FREQ=WEEKLY;WKST=XX").message().contains("`loop-recur`"));
}

#[test]
fn the_whole_grammar() {
    for (rule, words) in [
        (
            "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
            "Every month on the last weekday at 09:00",
        ),
        ("FREQ=YEARLY;BYMONTH=11;BYDAY=4TH", "Every year on the 4th Thursday in November at 09:00"),
        ("FREQ=YEARLY;BYMONTH=3,7", "Every year on the 31st in March and July at 09:00"),
        (
            "FREQ=YEARLY;BYYEARDAY=111,-1",
            "Every year on the 111th and last day of the year at 09:00",
        ),
        (
            "FREQ=YEARLY;BYWEEKNO=20;WKST=SU",
            "Every year on Saturday in the 20th week at 09:00, with weeks from Sunday",
        ),
        ("FREQ=DAILY;BYHOUR=17,8;BYSECOND=30", "Every day at 08:00:30 and 17:00:30"),
        (
            "FREQ=DAILY;BYHOUR=9,10,11;BYMINUTE=0,30",
            "Every day, every 30 minutes from 09:00 to 11:30",
        ),
        ("FREQ=HOURLY;INTERVAL=3", "Every 3 hours at minute 0"),
        (
            "FREQ=MINUTELY;INTERVAL=20;BYDAY=SA;BYHOUR=9,10",
            "Every 20 minutes on Saturday in hour 9 and 10",
        ),
    ] {
        assert_eq!(rfc5545(rule, "2026-01-31T09:00", "UTC").to_string(), format!("{words} (UTC)"));
    }
    let both = berlin("FREQ=DAILY;COUNT=9;UNTIL=20260203").including([at("2026-05-01")]).unwrap();
    assert!(both.to_string().ends_with("9 times, through 2026-02-03, plus 1 date"));
}

#[test]
fn the_other_kinds() {
    for (expression, words) in [
        ("30 7 * * MON-FRI", "At 07:30 on Monday to Friday (UTC)"),
        ("@daily", "At 00:00 every day (UTC)"),
        ("*/15 * * * *", "Every 15 minutes (UTC)"),
        ("*/30 9-17 * * *", "Every 30 minutes from 09:00 to 17:30 (UTC)"),
        ("@hourly", "Every hour (UTC)"),
        (
            "0 9,17 L 3,9 SUN#1",
            "At 09:00 and 17:00 on the last day of the month or on the 1st Sunday in March and September (UTC)",
        ),
    ] {
        assert_eq!(cron(expression, "UTC").unwrap().to_string(), words);
    }
    let words =
        |recurrence| Schedule::new(&recurrence, Series::new("UTC", None)).unwrap().to_string();
    assert_eq!(words(json!({"kind": "manual"})), "On demand");
    assert_eq!(
        words(json!({"kind": "on_wake", "source_loop_ref": "loop_a"})),
        "When loop_a wakes it"
    );
    assert_eq!(
        words(
            json!({"kind": "interval", "every": 1, "unit": "month", "anchor_at": "2026-01-31T09:00Z"})
        ),
        "Every month on the 31st, or the last day of a shorter month, at 09:00 (UTC)"
    );
}

#[test]
fn surprises() {
    for rule in [
        "FREQ=DAILY;COUNT=2;UNTIL=20270101",
        "FREQ=YEARLY;BYMONTHDAY=3",
        "FREQ=MONTHLY",
        "FREQ=MONTHLY;BYMONTHDAY=29",
    ] {
        assert!(berlin(rule).surprise().is_some(), "{rule}");
    }
    for rule in [
        "FREQ=YEARLY",
        "FREQ=MONTHLY;BYMONTHDAY=-1",
        "FREQ=MONTHLY;BYMONTHDAY=28",
        "FREQ=MONTHLY;INTERVAL=6",
    ] {
        assert_eq!(berlin(rule).surprise(), None, "{rule}");
    }
    assert!(cron("0 9 1-7 * TUE", "UTC").unwrap().surprise().is_some());
    assert_eq!(cron("0 9 * * TUE#1", "UTC").unwrap().surprise(), None);
}
