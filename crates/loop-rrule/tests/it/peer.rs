//! A second opinion from the `rrule` crate, wherever that crate is right.

use loop_rrule::{Schedule, Series};
use proptest::prelude::*;
use proptest::sample::select;
use rrule::RRuleSet;

use crate::properties::rules;

proptest! {
    #![proptest_config(crate::seeded(300))]

    // Its zone data ends in 2099 and is stale elsewhere, and it drops days with no midnight.
    #[test]
    fn the_rrule_crate_agrees(rule in rules(select(vec!["UTC", "Europe/Berlin", "America/New_York", "Australia/Sydney"]), 1990i16..2040)) {
        let schedule = Schedule::new(&rule.recurrence(), Series::new(rule.zone, None)).unwrap();
        let schedule = schedule.until(crate::at("2090-01-01"));
        let ours: Vec<_> = schedule.range(..).take(12).collect();
        let at_night = ours.iter().any(|it| (1..4).contains(&chrono::Timelike::hour(&it.local())));
        if let (Ok(set), false) = (RRuleSet::try_from(&schedule), at_night || ours.is_empty()) {
            let theirs: Vec<_> = set.into_iter().take(12).map(|it| it.to_utc()).collect();
            prop_assert_eq!(ours.iter().map(|it| it.at()).collect::<Vec<_>>(), theirs);
        }
    }
}

#[test]
fn the_conversion_refuses_what_the_crate_would_get_wrong() {
    let convert =
        |rule| RRuleSet::try_from(&crate::rrule(rule, "2026-06-01T09:00:00Z", "UTC").unwrap());
    assert_eq!(convert("FREQ=DAILY;COUNT=3").unwrap().all(9).dates.len(), 3);
    assert_eq!(convert("FREQ=DAILY;INTERVAL=65536").unwrap_err().detail(), "INTERVAL");
    assert_eq!(convert("FREQ=MONTHLY;BYDAY=MO,1FR").unwrap_err().detail(), "BYDAY");
    assert_eq!(
        RRuleSet::try_from(&crate::cron("@daily", "UTC").unwrap()).unwrap_err().detail(),
        "kind"
    );
}
