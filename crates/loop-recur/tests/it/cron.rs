//! What sets the dialects of cron apart.

use loop_recur::Dialect::{Aws, CronRs, Kubernetes, Node, Quartz, Spring, Unix, Vixie};
use loop_recur::jiff::civil::date;
use loop_recur::{Cron, Dialect, Recurrence};

use crate::{days, times};

fn cron(expression: &str, dialect: Dialect) -> Recurrence {
    Recurrence::builder().cron(Cron::parse(expression, dialect).unwrap()).build().unwrap()
}

#[test]
fn days_in_2026() {
    // 1 August 2026 is a Saturday, and 31 May is a Sunday.
    for (expression, dialect, expected) in [
        ("0 9 1W 8 *", Unix, &["2026-08-03"][..]),
        ("0 9 15W 8,11 *", Unix, &["2026-08-14", "2026-11-16"]),
        ("0 9 31W 4,5 *", Unix, &["2026-05-29"]),
        ("0 9 LW 1,5,6 *", Unix, &["2026-01-30", "2026-05-29", "2026-06-30"]),
        ("0 9 L-3 2 *", Unix, &["2026-02-25"]),
        ("0 0 9 L-1W 5 ?", Quartz, &["2026-05-29"]),
        ("0 0 9 ? 6 6#3", Quartz, &["2026-06-19"]),
        ("0 0 9 * 6 6#3", Node, &["2026-06-20"]),
        ("cron(0 9 ? 6 1L *)", Aws, &["2026-06-28"]),
        ("0 0 9 13 * FRI", Spring, &["2026-02-13", "2026-03-13", "2026-11-13"]),
        ("0 0 9 13 6 FRI#1", Node, &["2026-06-05", "2026-06-13"]),
        ("0 9 /15 february *", Unix, &["2026-02-01", "2026-02-16"]),
        ("0 9 */14 Sept tues", Vixie, &["2026-09-01", "2026-09-15", "2026-09-29"]),
        ("0 9 */1 6 FRI#1", Unix, &["2026-06-05"]),
        ("0 0 9 1-7 6 7-2", Spring, &["2026-06-01", "2026-06-02", "2026-06-07"]),
        ("0 0 9 1-7 6 Saturday-Sunday", CronRs, &["2026-06-06", "2026-06-07"]),
        ("0 9 31-1 DEC-JAN ? *", Aws, &["2026-01-01", "2026-01-31", "2026-12-01", "2026-12-31"]),
        ("0 0 9 1 1 * 2026", Node, &["2026-01-01"]),
        ("@yearly", Quartz, &["2026-01-01"]),
    ] {
        let year = cron(expression, dialect).between(date(2026, 1, 1), date(2027, 1, 1));
        assert_eq!(days(year), expected, "{expression}");
    }
}

#[test]
fn a_list_of_years_ends_in_both_directions() {
    let twice = cron("5 0 9 1 1 ? 2027,2030", Quartz);
    let expected = ["2027-01-01T09:00:05+00:00", "2030-01-01T09:00:05+00:00"];
    assert_eq!(times(&twice), expected);
    assert_eq!(times(twice.iter().rev()), [expected[1], expected[0]]);
    assert!(twice.is_finite());
    assert!(!cron("5 0 9 1 1 ? *", Quartz).is_finite());
}

#[test]
fn aws_skips_a_gap_and_fires_in_the_first_pass() {
    let nightly = cron("TZ=America/New_York 30 1,2 1,8 3,11 ? 2026", Aws);
    assert_eq!(
        times(nightly.between(date(2026, 3, 8), date(2026, 11, 2))),
        ["2026-03-08T01:30:00-05:00", "2026-11-01T01:30:00-04:00", "2026-11-01T02:30:00-05:00"]
    );
}

#[test]
fn the_only_match_of_all_may_lie_in_a_gap_or_a_fold() {
    for (fields, dialect, expected) in [
        ("0 30 1 1 11 ?", CronRs, &["2026-11-01T01:30:00-04:00", "2026-11-01T01:30:00-05:00"][..]),
        ("0 30 1 1 11 ?", Quartz, &["2026-11-01T01:30:00-05:00"]),
        ("0 30 1 1 11 ?", Node, &["2026-11-01T01:30:00-04:00"]),
        ("0 30 2 8 3 ?", Node, &["2026-03-08T03:30:00-04:00"]),
        ("0 30 2 8 3 ?", Quartz, &[]),
    ] {
        let once = cron(&format!("CRON_TZ=America/New_York {fields} 2026"), dialect);
        assert_eq!(times(&once), expected, "{dialect}");
        assert!(times(once.iter().rev()).iter().rev().eq(expected), "{dialect}");
        for minutes in (0..240).step_by(10) {
            let at = crate::at("2026-11-01T04:00Z") + jiff::SignedDuration::from_mins(minutes);
            assert_eq!(once.range(..at).rev().count() + once.range(at..).count(), expected.len());
        }
    }
}

#[test]
fn a_local_time_skips_the_pass_in_which_the_dialect_fires() {
    let once = cron("CRON_TZ=America/New_York 0 30 1 1 11 ? 2026", Quartz);
    assert_eq!(once.skip(date(2026, 11, 1).at(1, 30, 0, 0)).unwrap().iter().next(), None);
}

#[test]
fn the_zone_before_an_expression_wins_and_can_be_changed_afterwards() {
    let named: Cron = "CRON_TZ=Asia/Tokyo @daily".parse().unwrap();
    assert_eq!(named.to_string().parse().as_ref(), Ok(&named));
    let daily = Recurrence::builder().cron(named).zone("UTC").build().unwrap();
    assert_eq!(daily.to_string(), "X-CRON;TZID=Asia/Tokyo:@daily");
    assert_eq!(daily.to_builder().zone("UTC").build().unwrap().zone().name(), "UTC");
}

#[test]
fn a_cron_with_no_start_begins_in_1970() {
    assert_eq!(days(cron("@yearly", Unix))[0], "1970-01-01");
}

#[test]
fn refusals_name_their_cause() {
    for (expression, dialect, cause) in [
        ("0 15 10 ? * 6#3", Unix, "node, spring, quartz or aws"),
        ("0 9 * * *", Quartz, "six or seven fields"),
        ("0 0 9 * * *", Quartz, "must be `?`"),
        ("0 9 ? * ? *", Aws, "must be `?`"),
        ("0 0 9 ? * 0", Quartz, "from 1 to 7"),
        ("60 0 9 * * *", Node, "second"),
        ("0 9 * * ? 1969", Aws, "year"),
        ("0 9 1-5W * *", Unix, "day of month"),
        ("0 9 L-31 * *", Unix, "day of month"),
        ("0 22-2 * * *", Unix, "`22-23,0-2`"),
        ("0 0 9 * NOV-FEB *", Spring, "`11-12,1-2`"),
        ("0 0 20-4/3 * * *", CronRs, "`20,23,2`"),
        ("0 9 * * 7", Kubernetes, "from 0 to 6"),
        ("0 0 9 ? * MON-FRI/2", Quartz, "ignores a step"),
        ("0 0 9 1 JAN/3 ?", Quartz, "ignores a step"),
        ("@every 2h", Kubernetes, "`FREQ=HOURLY;INTERVAL=2`"),
        ("@every 1h30m", Unix, "`FREQ=MINUTELY;INTERVAL=90`"),
        ("H/15 * * * *", Unix, "Jenkins"),
        ("0 H(0-7) * * *", Vixie, "Jenkins"),
        ("TZ=Mars/Olympus 0 9 * * *", Unix, "time zone"),
        ("0 0 9 29 2 ? 2027", Quartz, "never fire"),
    ] {
        let message = Cron::parse(expression, dialect).unwrap_err().to_string();
        assert!(message.contains(cause), "{expression}: {message}");
    }
    assert!("jenkins".parse::<Dialect>().unwrap_err().message().contains("quartz"));
}

/// cron-parser 5.10 has these besides the usual ones. 2 January 2026 is a Friday.
#[test]
fn node_has_nicknames_of_its_own() {
    for (nickname, next) in [
        ("@weekdays", "2026-01-05T00:00:00"),
        ("@weekends", "2026-01-03T00:00:00"),
        ("@minutely", "2026-01-02T00:01:00"),
        ("@secondly", "2026-01-02T00:00:01"),
    ] {
        let cron = Cron::parse(nickname, Node).unwrap();
        let found = Recurrence::builder().cron(cron).build().unwrap().next_after(date(2026, 1, 2));
        assert_eq!(found.unwrap().local().to_string(), next);
        assert!(Cron::parse(nickname, Unix).is_err());
    }
}
