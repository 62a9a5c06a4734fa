//! What a refusal offers instead.

use proptest::prelude::*;
use proptest::sample::select;
use rrule::RRuleSet;

fn offer(rule: &str, start: &str) -> Option<String> {
    let error = crate::rrule(rule, start, "UTC").unwrap_err();
    let (_, offer) = error.message().split_once("For this `dtstart`, `")?;
    assert_eq!(error.suggestion(), offer.split('`').next());
    error.suggestion().map(String::from)
}

/// The `rrule` crate gives a second opinion on the original.
#[track_caller]
fn assert_same_occurrences(rule: &str, offer: &str, start: &str) {
    let text = format!(
        "DTSTART:{}\nRRULE:{}",
        start.replace(['-', ':'], ""),
        rule.trim_start_matches("RRULE:")
    );
    let ours: Vec<_> =
        crate::rrule(offer, start, "UTC").unwrap().range(..).take(40).map(|it| it.at()).collect();
    assert!(!ours.is_empty(), "{offer} never fires, which proves nothing");
    let theirs: Vec<_> =
        text.parse::<RRuleSet>().unwrap().into_iter().take(40).map(|it| it.to_utc()).collect();
    assert_eq!(ours, theirs, "{rule} is not {offer} from {start}");
}

#[test]
fn calendar_exports_get_an_equal_rule() {
    let monday = "2026-06-08T09:00:00Z";
    for (rule, expected) in [
        ("FREQ=MONTHLY;BYDAY=MO;BYSETPOS=2", "FREQ=MONTHLY;BYDAY=2MO"),
        ("FREQ=MONTHLY;BYDAY=FR;BYSETPOS=1,-1;COUNT=9", "FREQ=MONTHLY;BYDAY=1FR,-1FR;COUNT=9"),
        ("FREQ=MONTHLY;BYMONTHDAY=28,29,30,31;BYSETPOS=-1", "FREQ=MONTHLY;BYMONTHDAY=-1"),
        ("FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR,SA,SU;BYSETPOS=3", "FREQ=MONTHLY;BYMONTHDAY=3"),
        ("RRULE:FREQ=WEEKLY;BYDAY=MO", "FREQ=WEEKLY;BYDAY=MO"),
        ("FREQ=WEEKLY;WKST=SU;BYDAY=SU,MO", "FREQ=WEEKLY;BYDAY=SU,MO"),
        ("RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,FR;WKST=SU", "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,FR"),
        ("FREQ=YEARLY;BYMONTH=6;BYMONTHDAY=8", "FREQ=YEARLY"),
        ("FREQ=YEARLY;BYMONTH=6;BYDAY=MO;BYSETPOS=2", "FREQ=MONTHLY;INTERVAL=12;BYDAY=2MO"),
        ("FREQ=YEARLY;BYMONTH=3,6,9,12;BYMONTHDAY=15", "FREQ=MONTHLY;INTERVAL=3;BYMONTHDAY=15"),
        ("FREQ=DAILY;BYDAY=MO,TU,WE,TH,FR", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
        ("FREQ=DAILY;BYHOUR=9;BYMINUTE=0", "FREQ=DAILY"),
        ("FREQ=YEARLY;BYMONTH=6;BYMONTHDAY=-1", "FREQ=MONTHLY;INTERVAL=12;BYMONTHDAY=-1"),
        (
            "FREQ=YEARLY;BYMONTH=6,12;BYDAY=-1FR,2FR;BYMONTHDAY=9,24,-3",
            "FREQ=MONTHLY;INTERVAL=6;BYDAY=-1FR,2FR;BYMONTHDAY=9,24,-3",
        ),
    ] {
        assert_eq!(offer(rule, monday).as_deref(), Some(expected));
        assert_same_occurrences(rule, expected, monday);
    }
}

#[test]
fn a_position_with_no_other_part_is_forgiven() {
    assert_eq!(offer("FREQ=MONTHLY;BYSETPOS=1", "2026-06-08T09:00:00Z").unwrap(), "FREQ=MONTHLY");
}

#[test]
fn only_one_rule_with_the_same_start_is_a_suggestion() {
    for (rule, offered) in [
        ("FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1", "2 loops together say the same"),
        ("FREQ=WEEKLY;INTERVAL=2;BYDAY=SU,MO;WKST=SU", "2 loops together say the same"),
        ("FREQ=YEARLY;BYMONTH=11;BYDAY=4TH", "BYDAY=4TH` from 2026-11-26T09:00:00Z"),
        ("FREQ=DAILY;BYHOUR=10", "`FREQ=DAILY` from 2026-06-08T10:00:00Z"),
        ("FREQ=MINUTELY;INTERVAL=5", "the `cron` expression `*/5 * * * *`"),
    ] {
        let error = crate::rrule(rule, "2026-06-08T09:00:00Z", "UTC").unwrap_err();
        assert!(error.message().contains(offered), "{error}");
        assert_eq!(error.suggestion(), None, "{rule}");
    }
}

#[test]
fn nothing_is_offered_where_no_loops_say_the_same() {
    for rule in [
        "FREQ=YEARLY;BYYEARDAY=100",
        "FREQ=YEARLY;BYMONTH=6;BYMONTHDAY=31",
        "FREQ=DAILY;WKST=MO;WKST=SU",
    ] {
        let error = crate::rrule(rule, "2026-06-08T09:00:00Z", "UTC").unwrap_err();
        assert!(error.suggestion().is_none() && !error.message().contains("the same"), "{error}");
    }
}

#[test]
fn an_offer_for_yearly_with_a_day_of_the_month_warns_that_it_fires_monthly() {
    for (rule, warns) in [
        ("FREQ=YEARLY;WKST=MO;INTERVAL=1;BYMONTHDAY=8", true),
        ("RRULE:FREQ=YEARLY;BYMONTHDAY=8", true),
        ("FREQ=YEARLY;BYMONTHDAY=8;BYHOUR=10", true),
        ("FREQ=YEARLY;BYMONTHDAY=8;BYMONTH=6", false),
    ] {
        let error = crate::rrule(rule, "2026-06-08T09:00:00Z", "UTC").unwrap_err();
        assert_eq!(error.message().contains("fires monthly"), warns, "{error}");
    }
}

#[test]
fn an_unknown_zone_gets_the_nearest_name() {
    for (typed, meant) in [
        ("europe/berlin", "Europe/Berlin"),
        ("America/Los Angeles", "America/Los_Angeles"),
        ("America/NewYork", "America/New_York"),
        ("Europe/Berlni", "Europe/Berlin"),
        ("Asia/Tokio", "Asia/Tokyo"),
        ("Sydney", "Australia/Sydney"),
        ("Pacific Standard Time", "America/Los_Angeles"),
    ] {
        let error = crate::cron("@daily", typed).unwrap_err();
        assert!(error.message().contains(&format!("did you mean `{meant}`")), "{typed}: {error}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn every_offer_has_the_occurrences_of_the_original(
        frequency in select(vec!["DAILY", "WEEKLY", "MONTHLY", "YEARLY"]),
        interval in select(vec![1, 1, 2, 3]),
        days in select(vec!["", ";BYDAY=MO", ";BYDAY=SU,WE", ";BYDAY=FR,SA", ";BYMONTHDAY=7", ";BYMONTHDAY=-1,30"]),
        months in select(vec!["", ";BYMONTH=6", ";BYMONTH=6,12", ";BYMONTH=2,4,6,8,10,12", ";BYMONTH=1,2,3,4,5,6,7,8,9,10,11,12"]),
        positions in select(vec!["", "", ";BYSETPOS=1", ";BYSETPOS=-1", ";BYSETPOS=2,4"]),
        week_start in select(vec!["MO", "SU", "TH"]),
        day in 1..=30,
    ) {
        let rule = format!("FREQ={frequency};INTERVAL={interval}{days}{months}{positions};WKST={week_start}");
        let start = format!("2026-06-{day:02}T09:00:00Z");
        // The peer refuses positions alone, and counts those of the first week from the start.
        if let Some(offer) = offer(&rule, &start).filter(|_| positions.is_empty() || (frequency != "WEEKLY" && !days.is_empty())) {
            assert_same_occurrences(&rule, &offer, &start);
        }
    }
}
