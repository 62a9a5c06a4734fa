//! Reading phrases in English. The expected rules are model-labelled, and not taken from the parser.
//! python-dateutil gave the times in `fixtures/recurrences/english.jsonl`.

use loop_recur::jiff::Timestamp;
use loop_recur::jiff::civil::date;
use loop_recur::{ErrorKind, Recurrence, RecurrenceBuilder, Rule};
use proptest::prelude::*;
use proptest::sample::select;

use crate::strategies::{config, time};
use crate::vectors::{cases, expected};
use crate::{days, times};

/// Wednesday 7 January 2026, at a time that no phrase names.
fn start() -> RecurrenceBuilder {
    Recurrence::builder().start(date(2026, 1, 7).at(8, 11, 7, 0)).zone("Europe/Berlin")
}

fn first(recurrence: &Recurrence, count: usize) -> Vec<Timestamp> {
    recurrence.iter().take(count).map(|it| it.timestamp()).collect()
}

/// `rules` has spaces between rules. `@9:30` stands for the three parts of that time of day.
#[track_caller]
fn assert_means(phrase: &str, rules: &str) {
    let rule = |text: &str| -> Rule {
        let text = match text.split_once('@') {
            Some((rule, time)) => {
                format!("{rule};BYSECOND=0;BYHOUR={}", time.replace(':', ";BYMINUTE="))
            }
            None => text.into(),
        };
        format!("FREQ={text}").parse().unwrap()
    };
    let expected = start().rules(rules.split(' ').map(rule)).build().unwrap();
    let read = start().english(phrase).unwrap_or_else(|error| panic!("{phrase}: {error}"));
    assert_eq!(first(&read, 80), first(&expected, 80), "{phrase}: {read}");
    let words = read.describe().start(false).to_string();
    let again = start().english(&words).unwrap_or_else(|error| panic!("{words}: {error}"));
    assert_eq!(first(&again, 80), first(&expected, 80), "{words}");
}

#[test]
fn vectors() {
    for case in cases("english", 56) {
        let text = |name: &str| case[name].as_str().unwrap();
        let start: jiff::civil::DateTime = text("start").parse().unwrap();
        let read = Recurrence::builder().start(start).zone(text("zone")).english(text("text"));
        let expected = case["expect"].is_array().then(|| expected(&case));
        assert_eq!(read.ok().map(|it| first(&it, 12)), expected, "{case}");
    }
}

#[test]
fn every_name_and_its_abbreviations() {
    for names in [
        "MO mon Monday Mondays Mon.",
        "TU tue tues Tuesday",
        "WE wed weds Wednesday",
        "TH thu thur thurs Thursday",
        "FR fri Friday",
        "SA sat Saturday",
        "SU sun Sunday",
    ] {
        for name in names.split(' ') {
            assert_means(&format!("every {name}"), &format!("WEEKLY;BYDAY={}", &names[..2]));
        }
    }
    let months =
        "January February March April May June July August September October November December";
    for (number, name) in (1..).zip(months.split(' ')).chain([(9, "Sept.")]) {
        for phrase in [format!("every {name} 3rd"), format!("every year on 3 {}", &name[..3])] {
            assert_means(&phrase, &format!("YEARLY;BYMONTH={number};BYMONTHDAY=3"));
        }
    }
}

#[test]
fn forms() {
    for line in include_str!("english/forms.txt").lines().filter(|line| !line.is_empty()) {
        let (phrase, rules) = line.split_once(" => ").unwrap();
        assert_means(phrase, rules);
    }
}

#[test]
fn a_refusal_names_the_word_and_offers_phrases_that_work() {
    for line in include_str!("english/refused.txt").lines().filter(|line| !line.is_empty()) {
        let (phrase, word) = line.split_once(" => ").unwrap();
        let error = start().english(phrase).expect_err(phrase);
        let (cause, choices) = error.message().split_once("; try ").unwrap();
        assert!(cause.contains(word), "{phrase}: {error}");
        for choice in choices.split(" or ").map(|it| it.trim_matches('`')).chain(error.suggestion())
        {
            assert!(start().english(choice).is_ok(), "{phrase}: {choice}");
        }
    }
}

#[test]
fn both_readings_of_an_ambiguous_phrase_are_offered() {
    for (phrase, choices) in [
        ("every 3rd Friday", "`every month on the 3rd Friday` or `every 3 weeks on Friday`"),
        ("daily until 3/4/2027", "`daily until 2027-03-04` or `daily until 2027-04-03`"),
        ("every 10 days when done", "`every 10 days`"),
    ] {
        let error = start().english(phrase).unwrap_err();
        assert!(error.message().ends_with(choices), "{error}");
    }
}

#[test]
fn a_phrase_may_have_1_kib() {
    assert!(start().english(&format!("{:1024}", "daily")).is_ok());
    let error = start().english(&format!("{:1025}", "daily")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
    assert!(start().english("").is_err());
}

#[test]
fn a_date_as_the_start_stays_all_day_unless_the_phrase_has_a_time() {
    let from_monday = Recurrence::builder().start(date(2026, 1, 5)).zone("Asia/Tokyo");
    let all_day = from_monday.clone().english("daily for 2 days").unwrap();
    assert!(all_day.is_all_day());
    assert_eq!(days(all_day), ["2026-01-05", "2026-01-06"]);
    assert_eq!(
        times(from_monday.english("every 12 hours, 2 times").unwrap()),
        ["2026-01-05T00:00:00+09:00", "2026-01-05T12:00:00+09:00"]
    );
    assert_eq!(Recurrence::builder().english("daily").unwrap_err().kind(), ErrorKind::Missing);
}

/// One clause of each kind, or none, in any order.
fn phrase() -> impl Strategy<Value = String> {
    let clause = |forms: &'static str| select(forms.split('|').collect::<Vec<_>>());
    let clauses = vec![
        clause(
            "||daily|every 3 days|weekly|every other week|monthly|quarterly|yearly|every 2 years",
        ),
        clause("||||hourly|every 5 hours|every 20 minutes|every 45 seconds"),
        clause(
            "||on Monday|on Sat-Tue|on weekdays|on the 1st to 3rd and last|on the 2nd last day|on the first and last Sunday|on the 3rd weekday|on the last weekend day|on Friday the 13th|on 29 February|on Jan 1 and Jul 4|on the 1st day and the last Friday|on the 100th day",
        ),
        clause("|||in March|in Oct-Jan and June"),
        clause("||||except Sunday|except Mon, Wed and August"),
        clause(
            "|||at 2:30|at 9 and 5pm|at 9:30:15 and 17:00|at 1, 2, 3, 4, 5 and 9|from 1 to 3:30|from 0:00 to 23:59|at minute 15|in hour 2 to 4|at second 0",
        ),
        clause(
            "|||for 1 time|for 7 times|for 3 months|until 25 October|until 2026-10-25 01:30 UTC",
        ),
    ];
    clauses.prop_shuffle().prop_map(|clauses| clauses.join(" "))
}

proptest! {
    #![proptest_config(config(4_000))]

    #[test]
    fn a_description_reads_back_to_the_same_occurrences(
        phrase in phrase(),
        start in time(),
        second in select(vec![0, 0, 7]),
        is_all_day: bool,
        hour12: bool,
    ) {
        let builder = Recurrence::builder().zone("Europe/Berlin");
        let start = start.date().at(start.hour(), start.minute(), second, 0);
        let builder = if is_all_day { builder.start(start.date()) } else { builder.start(start) };
        if let Ok(read) = builder.clone().english(&phrase) {
            let rules: Vec<_> = read.rules().iter().map(|it| it.describe().to_string()).collect();
            for words in [rules.join("; "), read.describe().start(false).hour12(hour12).to_string()] {
                let again = builder.clone().english(&words).map(|it| first(&it, 60));
                prop_assert_eq!(again, Ok(first(&read, 60)), "{}", words);
            }
        }
    }
}

#[test]
fn a_suggestion_keeps_what_was_understood_unless_that_changes_its_meaning() {
    let suggestion = |phrase| {
        let start = date(2026, 1, 5);
        let error = Recurrence::builder().start(start).english(phrase).unwrap_err();
        error.suggestion().map(String::from)
    };
    assert_eq!(suggestion("every Friday starting July 1").as_deref(), Some("every Friday"));
    assert_ne!(suggestion("every Friday at 7p").as_deref(), Some("every Friday at 7"));
}
