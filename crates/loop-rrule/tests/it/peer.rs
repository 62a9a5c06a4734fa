//! A second opinion from the `rrule` crate, wherever that crate is right.

use std::cell::Cell;

use chrono::Timelike;
use jiff::ToSpan;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;
use rrule::RRuleSet;

use crate::properties::whole;
use crate::strategies::{rules, subset_rules};

/// Its zone data ends in 2099 and is stale elsewhere, and it has another rule for clock changes.
#[test]
fn the_rrule_crate_agrees() {
    let zones = || select(vec!["UTC", "Europe/Berlin", "America/New_York", "Australia/Sydney"]);
    let rules =
        prop_oneof![subset_rules(zones(), 1990i16..2040), rules(Just("UTC"), 1990i16..2040)];
    let (config, compared) = (crate::seeded(500), Cell::new(0));
    let cases = config.cases;
    let outcome = TestRunner::new(config).run(&rules, |rule| {
        let schedule = whole(&rule);
        let ours: Vec<_> = schedule.range(..crate::at("2090-01-01")).take(12).collect();
        let at_night =
            rule.zone != "UTC" && ours.iter().any(|it| (1..4).contains(&it.local().hour()));
        // It walks step by step, and would take minutes to reach a far occurrence.
        let horizon = rule.start + (20_000 * rule.unit().unwrap_or(86_400)).seconds();
        let horizon = crate::at(&format!("{horizon}Z"));
        let is_near = ours.last().is_some_and(|last| last.at() < horizon);
        if let (Ok(set), true) = (RRuleSet::try_from(&schedule), is_near && !at_night) {
            let theirs: Vec<_> = set.into_iter().take(ours.len()).map(|it| it.to_utc()).collect();
            prop_assert_eq!(ours.iter().map(|it| it.at()).collect::<Vec<_>>(), theirs);
            compared.set(compared.get() + 1);
        }
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(compared.get() * 2 > cases, "only {} of {cases} were compared", compared.get());
}

#[test]
fn the_conversion_refuses_what_the_crate_would_get_wrong() {
    let convert =
        |rule| RRuleSet::try_from(&crate::rrule(rule, "2026-06-01T09:00:00Z", "UTC").unwrap());
    assert_eq!(convert("FREQ=DAILY;COUNT=3").unwrap().all(9).dates.len(), 3);
    assert_eq!(convert("FREQ=DAILY;INTERVAL=65536").unwrap_err().detail(), "INTERVAL");
    assert_eq!(convert("FREQ=MONTHLY;BYDAY=MO,1FR").unwrap_err().detail(), "BYDAY");
    for (rule, start, detail) in [
        ("FREQ=YEARLY;INTERVAL=2;BYWEEKNO=1", "2026-06-01T09:00", "BYWEEKNO"),
        ("FREQ=WEEKLY;BYDAY=MO,FR;BYSETPOS=1", "2026-06-03T09:00", "BYSETPOS"),
        ("FREQ=DAILY", "2026-03-29T02:30", "dtstart"),
    ] {
        let refusal =
            RRuleSet::try_from(&crate::rfc5545(rule, start, "Europe/Berlin")).unwrap_err();
        assert_eq!(refusal.detail(), detail);
    }
    assert_eq!(
        RRuleSet::try_from(&crate::cron("@daily", "UTC").unwrap()).unwrap_err().detail(),
        "kind"
    );
}

#[test]
fn dates_survive_that_crates_text() {
    let [first, second, third, extra] =
        ["01T07", "02T07", "03T07", "09T12"].map(|it| crate::at(&format!("2026-06-{it}:00Z")));
    let daily = crate::rrule("FREQ=DAILY;COUNT=3", "2026-06-01T07:00Z", "Europe/Berlin").unwrap();
    let schedule = daily.except([second]).unwrap().including([third, extra]).unwrap();
    let set = RRuleSet::try_from(&schedule).unwrap();
    assert_eq!(set.to_string().parse::<RRuleSet>().unwrap().all(9).dates, [first, third, extra]);
}
