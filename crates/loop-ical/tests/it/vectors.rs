//! Series from real exports, and calendars that went wrong for people elsewhere.

use std::ops::Bound;

use serde_json::Value;

use super::*;

fn cases(name: &str) -> Vec<Value> {
    fixture(name).lines().map(|line| line.parse().unwrap()).collect()
}

#[track_caller]
fn run(case: &Value, zone: &str) -> (Import, Vec<DateTime<Utc>>) {
    let options = options().timezone(case[zone].as_str().unwrap());
    let import = import(case["ics"].as_str().unwrap().as_bytes(), &options).unwrap();
    assert_eq!(import.skipped, [], "{}", case["id"]);
    let expected = case["expect"].as_array().unwrap();
    (import, expected.iter().map(|time| instant(time.as_str().unwrap())).collect())
}

#[test]
fn real_exports_show_their_times() {
    let cases = cases("exports.jsonl");
    assert_eq!(cases.len(), 102);
    for case in cases {
        let (import, mut expected) = run(&case, "tz");
        // Seven vectors go by the name `Europe/lisbon`, whose VTIMEZONE is an hour ahead of Lisbon.
        // We go by the VTIMEZONE, as their writer did: two of them end on an occurrence of that
        // clock, which the vectors lose.
        if case["ics"].as_str().unwrap().contains("TZID:Europe/lisbon") {
            expected.iter_mut().for_each(|time| *time -= chrono::TimeDelta::hours(1));
            expected.extend(match case["id"].as_str().unwrap() {
                "calendar-126" => Some(instant("2014-03-13T18:00Z")),
                "calendar-186" => Some(instant("2014-05-23T17:00Z")),
                _ => None,
            });
        }
        let [from, to] = ["from", "to"].map(|name| instant(case[name].as_str().unwrap()));
        assert_eq!(shown(&import, from..to, usize::MAX), expected, "{}", case["id"]);
    }
}

#[test]
fn reported_faults_do_not_recur() {
    let cases = cases("reports.jsonl");
    assert_eq!(cases.len(), 3);
    for case in cases {
        let (import, expected) = run(&case, "timezone");
        let after = (Bound::Excluded(instant(case["after"].as_str().unwrap())), Bound::Unbounded);
        let most = expected.len() + usize::from(case["ends"] == true);
        assert_eq!(shown(&import, after, most), expected, "{}", case["source"]);
    }
}
