//! Schedules in words, and the ones that deserve a warning.

use loop_rrule::{Schedule, Series};
use serde_json::json;

use crate::{at, cron, rrule};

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
        (
            "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
            "Every week on Monday to Friday at 09:00 (Europe/Berlin)",
        ),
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
            "Every month on the 13th when that is Friday at 09:00 (Europe/Berlin)",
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
fn the_other_kinds() {
    for (expression, words) in [
        ("30 7 * * MON-FRI", "At 07:30 on Monday to Friday (UTC)"),
        ("@daily", "At 00:00 every day (UTC)"),
        ("*/15 * * * *", "Every 15 minutes (UTC)"),
        ("*/30 9-17 * * *", "Every 30 minutes of hour 9 to 17 (UTC)"),
        ("@hourly", "At minute 0 of every hour (UTC)"),
        (
            "0 9,17 L 3,9 SUN#1",
            "At 09:00 and 17:00 on the last day or on the 1st Sunday in March and September (UTC)",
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
    for rule in ["FREQ=YEARLY;BYMONTHDAY=3", "FREQ=MONTHLY", "FREQ=MONTHLY;BYMONTHDAY=29"] {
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
