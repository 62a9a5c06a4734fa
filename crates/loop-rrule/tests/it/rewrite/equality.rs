//! The loops of a rewriting, as stored records, against the naive model of their rule.

use std::cell::RefCell;
use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDateTime, TimeDelta, Utc};
use loop_rrule::{EqualLoop, LoopBuilder, Rule, Schedule, rewrite, rewrite_as_rules};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;

#[derive(Debug, Clone)]
pub(crate) struct Case {
    pub(crate) rule: String,
    pub(crate) start: NaiveDateTime,
    pub(crate) zone: &'static str,
}

impl Case {
    /// Holds the loops to the model, and returns how many occurrences that compared.
    #[track_caller]
    pub(crate) fn compare(&self, loops: &[EqualLoop]) -> usize {
        let days = match self.rule.split(';').next() {
            Some("FREQ=YEARLY") => 9 * 366,
            Some("FREQ=MONTHLY") => 5 * 366,
            Some("FREQ=HOURLY") => 40,
            Some("FREQ=MINUTELY") => 10,
            _ => 420,
        };
        // A zone is less than two days from UTC, gap included.
        let end = self.start.and_utc() + TimeDelta::days(days - 2);
        let mut expected =
            crate::model::instants(&self.rule, &self.start.to_string(), self.zone, days);
        expected.retain(|&instant| instant < end.timestamp());

        let mut found = Vec::new();
        for equal in loops {
            let builder =
                LoopBuilder::new("loop_a".parse().unwrap(), "A".parse().unwrap(), self.zone);
            let record = builder.equal(equal.clone()).build(DateTime::UNIX_EPOCH).unwrap();
            let from = match equal {
                EqualLoop::Cron { .. } => self.first_instant(expected.first()),
                _ => DateTime::<Utc>::MIN_UTC,
            };
            let schedule = Schedule::try_from(&record).unwrap();
            found.extend(schedule.range(from..end).map(|it| it.at().timestamp()));
        }
        found.sort_unstable();
        let differs = (0..=found.len()).find(|&index| found.get(index) != expected.get(index));
        let at = |list: &[i64]| DateTime::from_timestamp(*list.get(differs?)?, 0);
        assert_eq!(at(&found), at(&expected), "{self:?} is not {loops:#?}");
        expected.len()
    }

    /// The start, or the first occurrence if a gap moves the start past that.
    fn first_instant(&self, first: Option<&i64>) -> DateTime<Utc> {
        let start: jiff::civil::DateTime = self.start.to_string().parse().unwrap();
        let start = crate::model::zone(self.zone).to_timestamp(start).unwrap().as_second();
        DateTime::from_timestamp(start.min(*first.unwrap_or(&start)), 0).unwrap()
    }
}

/// A part with one of these values, in one rule of `odds`.
fn part(name: &'static str, odds: u32, values: &'static str) -> impl Strategy<Value = String> {
    let values = select(values.split(' ').collect::<Vec<_>>());
    (0..odds, values).prop_map(
        move |(die, value)| if die == 0 { format!(";{name}={value}") } else { String::new() },
    )
}

fn cases() -> impl Strategy<Value = Case> {
    let days = (
        part(
            "FREQ",
            1,
            "MINUTELY HOURLY HOURLY DAILY DAILY WEEKLY WEEKLY MONTHLY MONTHLY MONTHLY YEARLY YEARLY YEARLY",
        ),
        part("INTERVAL", 2, "2 2 3 4 5 6 7 8 12 15 30 36"),
        part(
            "BYMONTH",
            3,
            "1 2 3 12 2,8 3,10 3,6,9,12 1,2,3,4,5,6 2,4,6,8,10,12 1,2,3,4,5,6,7,8,9,10,11,12",
        ),
        part("BYWEEKNO", 10, "1 2 -1 1,53 20"),
        part("BYYEARDAY", 10, "1 -1 32,-306 60 100 1,2,-2"),
        part(
            "BYDAY",
            2,
            "MO SU SU,MO FR,SA,SU MO,TU,WE,TH,FR MO,TU,WE,TH,FR MO,TU,WE,TH,FR,SA,SU 2SU -1SU 5FR,TU 1MO,-2TH 7WE",
        ),
        part(
            "BYMONTHDAY",
            4,
            "1 13 29 31 -1 1,-1 30,-1 -31 28,29 28,29,30 28,29,30,31 8,9,10,11,12,13,14 24,25,-3,-4",
        ),
    );
    let rest = (
        part("BYHOUR", 4, "2 9 2,3 0,1 0,23 9,17 8,9,10,11,12,13,14,15,16,17,18,19,20"),
        part("BYMINUTE", 6, "0 30 0,30 15,45"),
        part("BYSECOND", 12, "0 0,30 60"),
        part("BYSETPOS", 3, "1 -1 -1 2 -2 1,-1 3,4"),
        part("WKST", 3, "MO SU SU TH"),
        part("COUNT", 4, "1 2 3 7 40 500"),
        part(
            "UNTIL",
            5,
            "20120101 20260329T010000Z 20260329T031500 20270328 20271107T013000 20300101T000000Z",
        ),
    );
    // Each zone with a day on which its clocks go forward.
    let gaps = select(vec![
        ("UTC", "2026-01-29"),
        ("Asia/Tokyo", "2027-12-30"),
        ("Europe/Berlin", "2026-03-29"),
        ("America/New_York", "2026-03-08"),
        ("America/Havana", "2026-03-08"),
        ("Australia/Lord_Howe", "2026-10-04"),
        ("Pacific/Apia", "2011-12-30"),
    ]);
    let before = prop_oneof![Just(0), 0..8_i64, 0..400_i64];
    let times = select(vec!["00:00", "02:00", "02:30", "09:00", "09:00", "23:30"]);
    let case =
        move |(days, rest, (zone, day), before, time): (_, _, (&'static str, &str), i64, &str)| {
            let parts = [<[String; 7]>::from(days), <[String; 7]>::from(rest)].concat().concat();
            let start = format!("{day}T{time}:00").parse::<NaiveDateTime>().unwrap()
                - TimeDelta::days(before);
            Case { rule: parts[1..].into(), start, zone }
        };
    (days, rest, gaps, before, times).prop_map(case)
}

#[test]
fn the_loops_have_exactly_the_occurrences_of_their_rule() {
    let proofs = RefCell::new(BTreeMap::new());
    let check = |case: Case| {
        let Ok(rule) = case.rule.parse::<Rule>() else { return Ok(()) };
        let Ok(loops) = rewrite(&rule, case.start, case.zone) else { return Ok(()) };
        let form = match &loops[..] {
            [EqualLoop::Interval { .. }] => "interval",
            [EqualLoop::Cron { .. }] => "cron",
            _ if loops.iter().any(|it| it.to_string().contains("except")) => "exdates",
            [_] if loop_rrule::check_subset(&rule).is_ok() => "subset",
            [_] => "one rule",
            _ => "several rules",
        };
        prop_assert!(loops.len() <= 12);
        if case.compare(&loops) > 0 {
            *proofs.borrow_mut().entry(form).or_insert(0) += 1;
        }
        if form == "interval" {
            case.compare(&rewrite_as_rules(&rule, case.start, case.zone).unwrap());
        }
        Ok(())
    };
    TestRunner::new(crate::seeded(700)).run(&cases(), check).unwrap();
    let proofs = proofs.into_inner();
    for (form, least) in [("one rule", 40), ("several rules", 80), ("cron", 5), ("exdates", 3)] {
        assert!(proofs.get(form) >= Some(&least), "too few rules fired to prove much: {proofs:?}");
    }
}

#[test]
fn a_clamped_day_is_exact_from_any_start() {
    let mut intervals = 0;
    for days in ["28,29", "28,29,30"] {
        for rest in
            ["INTERVAL=1", "INTERVAL=5;COUNT=14", "BYMONTH=2,8", "INTERVAL=3;UNTIL=20300228"]
        {
            for month in 1..=12 {
                let rule = format!("FREQ=MONTHLY;BYMONTHDAY={days};BYSETPOS=-1;{rest}");
                let start = format!("2026-{month:02}-28T02:30:00").parse().unwrap();
                let case = Case { rule, start, zone: "Europe/Berlin" };
                let loops = rewrite(&case.rule.parse().unwrap(), start, case.zone).unwrap();
                assert!(case.compare(&loops) > 0);
                intervals += usize::from(matches!(loops[..], [EqualLoop::Interval { .. }]));
            }
        }
    }
    assert!(intervals > 40, "{intervals}");
}
