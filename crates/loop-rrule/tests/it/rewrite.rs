//! Rewriting: the form that each kind of rule takes, and that it has the rule's occurrences.

mod equality;

use chrono::NaiveDateTime;
use loop_rrule::{Code, EqualLoop, Error, Schedule, rewrite, rewrite_as_rules};

use equality::Case;

const BERLIN: &str = "Europe/Berlin";
const MONDAY: &str = "2026-06-08T09:00:00";

/// The loops in words, once the naive model has agreed with them for some years.
#[track_caller]
fn loops(rule: &str, start: &str, zone: &'static str) -> Vec<String> {
    let case = Case { rule: rule.into(), start: start.parse().unwrap(), zone };
    let loops = rewrite(&rule.parse().unwrap(), case.start, zone).unwrap();
    assert!(case.compare(&loops) > 0, "{rule} never fires, which proves nothing");
    loops.iter().map(|equal| equal.to_string().replace('`', "")).collect()
}

#[track_caller]
fn refusal(rule: &str, start: &str, zone: &str) -> Error {
    rewrite(&rule.parse().unwrap(), start.parse().unwrap(), zone).unwrap_err()
}

#[test]
fn one_rule_keeps_its_start_where_it_can() {
    for (rule, equal) in [
        ("FREQ=WEEKLY;BYDAY=TU;COUNT=3", "FREQ=WEEKLY;BYDAY=TU;COUNT=3"),
        ("FREQ=DAILY;INTERVAL=7;WKST=SU", "FREQ=DAILY;INTERVAL=7"),
        ("FREQ=DAILY;INTERVAL=2;BYDAY=MO", "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO"),
        ("FREQ=HOURLY;INTERVAL=48", "FREQ=DAILY;INTERVAL=2"),
        ("FREQ=WEEKLY;BYDAY=TU,SA;BYSETPOS=1", "FREQ=WEEKLY;BYDAY=TU"),
        ("FREQ=DAILY;BYMONTHDAY=13;BYDAY=FR", "FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13"),
        ("FREQ=YEARLY;BYMONTH=3,6,9,12;COUNT=5", "FREQ=MONTHLY;INTERVAL=3;COUNT=5"),
        ("FREQ=MONTHLY;BYMONTH=1,3,5,7,8,10,12;BYMONTHDAY=-1", "FREQ=MONTHLY;BYMONTHDAY=31"),
    ] {
        assert_eq!(loops(rule, MONDAY, BERLIN), [format!("{equal} from {MONDAY}+02:00")]);
    }
}

#[test]
fn one_rule_may_need_another_start() {
    for (rule, equal) in [
        ("FREQ=DAILY;BYHOUR=8", "FREQ=DAILY from 2026-06-09T08:00:00+02:00"),
        (
            "FREQ=WEEKLY;INTERVAL=2;BYDAY=SU;WKST=SU",
            "FREQ=WEEKLY;INTERVAL=2;BYDAY=SU from 2026-06-21T09:00:00+02:00",
        ),
        (
            "FREQ=YEARLY;BYMONTH=11;BYDAY=4TH",
            "FREQ=MONTHLY;INTERVAL=12;BYDAY=4TH from 2026-11-26T09:00:00+01:00",
        ),
        (
            "FREQ=YEARLY;INTERVAL=2;BYDAY=2MO",
            "FREQ=MONTHLY;INTERVAL=24;BYDAY=2MO from 2028-01-10T09:00:00+01:00",
        ),
        (
            "FREQ=YEARLY;BYWEEKNO=1;BYDAY=TH",
            "FREQ=MONTHLY;INTERVAL=12;BYDAY=1TH from 2027-01-07T09:00:00+01:00",
        ),
        ("FREQ=YEARLY;BYYEARDAY=-1", "FREQ=YEARLY from 2026-12-31T09:00:00+01:00"),
        ("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=29", "FREQ=YEARLY from 2028-02-29T09:00:00+01:00"),
    ] {
        assert_eq!(loops(rule, MONDAY, BERLIN), [equal]);
    }
}

#[test]
fn the_fewest_loops_are_taken() {
    for (rule, count) in [
        ("FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1", 2),
        ("FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1,-1", 2),
        ("FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-2", 3),
        ("FREQ=MONTHLY;BYDAY=SA,SU;BYSETPOS=1", 2),
        ("FREQ=WEEKLY;INTERVAL=2;BYDAY=SU,MO;WKST=SU", 2),
        ("FREQ=DAILY;INTERVAL=2;BYDAY=MO,TU,WE,TH,FR", 2),
        ("FREQ=YEARLY;BYMONTH=1,4,7,10,12", 2),
        ("FREQ=YEARLY;BYWEEKNO=1;BYDAY=MO", 2),
        ("FREQ=YEARLY;INTERVAL=2;BYMONTHDAY=5;BYHOUR=9,17", 2),
        ("FREQ=WEEKLY;BYDAY=MO;BYMONTH=6,7,8", 3),
        ("FREQ=HOURLY;INTERVAL=6", 4),
    ] {
        assert_eq!(loops(rule, MONDAY, BERLIN).len(), count, "{rule}");
    }
}

#[test]
fn a_day_that_clamps_is_an_interval_or_else_two_rules() {
    let rule = "FREQ=MONTHLY;BYMONTHDAY=28,29,30;BYSETPOS=-1;COUNT=9";
    assert_eq!(
        loops(rule, MONDAY, "UTC"),
        ["an interval of 1 month from 2026-06-30T09:00:00Z until 2027-02-28T09:00:00Z"]
    );
    let rules = rewrite_as_rules(&rule.parse().unwrap(), MONDAY.parse().unwrap(), "UTC").unwrap();
    assert!(matches!(rules[..], [EqualLoop::Rule { .. }, EqualLoop::Rule { .. }]));
    // An interval's anchor gives its day, and February's is the wrong one.
    assert_eq!(loops(rule, "2026-02-01T09:00:00", "UTC").len(), 2);
}

#[test]
fn a_count_is_shared_out() {
    assert_eq!(
        loops("FREQ=DAILY;BYHOUR=9,17;COUNT=5", MONDAY, "UTC"),
        [
            "FREQ=DAILY;UNTIL=20260610T090000Z from 2026-06-08T09:00:00Z",
            "FREQ=DAILY;UNTIL=20260609T170000Z from 2026-06-08T17:00:00Z",
        ]
    );
}

#[test]
fn a_series_that_ends_needs_no_lasting_pattern() {
    let rule = "FREQ=DAILY;INTERVAL=2;BYMONTH=6";
    assert_eq!(refusal(rule, MONDAY, "UTC").detail(), "BYMONTH");
    assert_eq!(
        loops(&format!("{rule};UNTIL=20261231"), MONDAY, "UTC"),
        ["FREQ=DAILY;INTERVAL=2;COUNT=12 from 2026-06-08T09:00:00Z"]
    );
}

#[test]
fn a_start_in_a_gap_keeps_its_time_of_day() {
    let skipped = "2026-03-29T02:30:00";
    assert_eq!(
        loops("FREQ=WEEKLY", skipped, BERLIN),
        ["FREQ=WEEKLY;BYDAY=SU from 2026-03-28T02:30:00+01:00"]
    );
    assert_eq!(
        loops("FREQ=DAILY;COUNT=3", skipped, BERLIN),
        ["FREQ=DAILY;COUNT=4 from 2026-03-28T02:30:00+01:00 except 2026-03-28T01:30:00Z"]
    );
    assert_eq!(loops("FREQ=YEARLY", skipped, BERLIN).len(), 1);
}

#[test]
fn a_gap_makes_no_occurrence_double_or_appear() {
    let eve = "2026-03-28T02:00:00";
    for rule in ["FREQ=DAILY;BYHOUR=2,3;BYMINUTE=30", "FREQ=HOURLY;INTERVAL=12"] {
        let error = refusal(rule, eve, BERLIN);
        assert!(error.message().contains("2026-03-29"), "{error}");
        assert_eq!(loops(rule, eve, "Asia/Tokyo").len(), 2);
        assert_eq!(loops(&format!("{rule};UNTIL=20280101"), eve, BERLIN).len(), 2);
    }
}

#[test]
fn too_many_times_are_a_cron() {
    for (rule, zone, expression) in [
        ("FREQ=HOURLY", "UTC", "0 * * * *"),
        ("FREQ=HOURLY", BERLIN, "0 0-23 * * *"),
        ("FREQ=MINUTELY;INTERVAL=15;BYHOUR=9,10,11,12;BYDAY=MO,SU", "UTC", "*/15 9-12 * * 1,0"),
        ("FREQ=HOURLY;BYMONTHDAY=1,-1;BYMONTH=6,7,8", "UTC", "0 * 1,L 6-8 *"),
        (
            "FREQ=MONTHLY;BYDAY=2MO,-1FR;BYHOUR=9,10,11,12;BYMINUTE=0,5,10,15",
            "UTC",
            "0,5,10,15 9-12 * * 1#2,5L",
        ),
    ] {
        assert_eq!(loops(rule, MONDAY, zone), [format!("the cron expression {expression}")]);
    }
}

#[test]
fn a_refusal_says_why() {
    for (rule, code, detail, reason) in [
        ("FREQ=YEARLY;BYYEARDAY=100", Code::InvalidRrule, "BYYEARDAY", "its days follow neither"),
        ("FREQ=SECONDLY", Code::InvalidRrule, "FREQ", "more than 12"),
        ("FREQ=HOURLY;INTERVAL=5", Code::InvalidRrule, "FREQ", "more than 12"),
        ("FREQ=HOURLY;BYMINUTE=30", Code::InvalidRrule, "FREQ", "clocks go forward"),
        ("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", Code::NeverFires, "rrule", "no occurrence"),
    ] {
        let error = refusal(rule, MONDAY, BERLIN);
        assert_eq!((error.code(), error.detail()), (code, detail), "{rule}");
        assert!(error.message().contains(reason), "{rule}: {error}");
    }
    assert_eq!(refusal("FREQ=DAILY", MONDAY, "Berlin").code(), Code::UnknownTimezone);
}

#[test]
fn the_ends_of_the_calendar_and_the_largest_numbers_are_safe() {
    let starts = ["0001-01-01T00:00:00", "9998-12-31T23:59:59", "9998-01-31T02:30:00", MONDAY];
    let mut rewritten = 0;
    for frequency in ["SECONDLY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"] {
        for rest in ["INTERVAL=4294967295", "COUNT=4294967295", "INTERVAL=4294967294;COUNT=2"] {
            for parts in ["BYDAY=MO,SU;WKST=SU", "BYMONTH=1,6,12;BYHOUR=0,9,23"] {
                let rule = format!("FREQ={frequency};{rest};{parts}").parse().unwrap();
                for start in starts.map(|start| start.parse().unwrap()) {
                    let Ok(loops) = rewrite(&rule, start, "Asia/Tokyo") else { continue };
                    let first = |schedule: Schedule| schedule.range(..).next().map(|it| it.at());
                    if !matches!(loops[0], EqualLoop::Cron { .. }) {
                        let ours =
                            loops.iter().map(|it| first(it.schedule("Asia/Tokyo").unwrap())).min();
                        let own = Schedule::rfc5545(&rule, start, "Asia/Tokyo").unwrap();
                        assert_eq!(ours, Some(first(own)), "{rule} from {start}");
                        rewritten += 1;
                    }
                }
            }
        }
    }
    assert!(rewritten > 40, "{rewritten}");
    let twice = "FREQ=MONTHLY;BYHOUR=9,17".parse().unwrap();
    let [too_early, too_late] =
        [NaiveDateTime::MIN, NaiveDateTime::MAX].map(|start| rewrite(&twice, start, BERLIN));
    assert_eq!(too_early.unwrap().len(), 2);
    assert_eq!(too_late.unwrap_err().code(), Code::NeverFires);
}

#[test]
fn a_cron_follows_the_clock_where_the_rule_has_no_time_in_the_repeated_hour() {
    // New York skips 02:00 and repeats 01:00. Berlin skips and repeats 02:00.
    for start in ["2026-03-07T02:00:00", "2026-10-31T02:00:00"] {
        for (rule, expression) in [
            ("FREQ=HOURLY;INTERVAL=2", "0 */2 * * *"),
            ("FREQ=HOURLY;INTERVAL=6", "*/60 2,8,14,20 * * *"),
            ("FREQ=MINUTELY;INTERVAL=30;BYHOUR=2", "*/30 2 * * *"),
        ] {
            let expected = format!("the cron expression {expression}");
            assert_eq!(loops(rule, start, "America/New_York"), [expected]);
            assert_eq!(refusal(rule, start, BERLIN).code(), Code::InvalidRrule);
        }
    }
}
