//! The checks that judge by shape, against model-labelled strings.

use loop_state::Evidence;
use proptest::prelude::Rng;
use proptest::test_runner::TestRunner;
use regex::{Captures, Regex};

use super::*;

/// The strings of a fixture whose label is not the one that `label_of` gives.
fn mislabelled(name: &str, mut label_of: impl FnMut(&str) -> &'static str) -> Vec<String> {
    let corpus = fixture(name);
    let cases: Vec<_> = corpus.lines().filter_map(|line| line.split_once('\t')).collect();
    assert!(cases.len() >= 100);
    let wrong = cases.into_iter().filter(|(label, text)| label_of(text) != *label);
    wrong.map(|(label, text)| format!("{label}: {text}")).collect()
}

/// Whether the sound sample gets this finding, with a text in the place of one of its values.
fn finds(code: Code, value: &str, text: &str) -> bool {
    let record = good_with(value, &serde_json::to_string(text).unwrap());
    check(Checker::new(), &record).iter().any(|found| found.code == code)
}

#[test]
fn references_are_told_from_claims() {
    let wrong = mislabelled("evidence.tsv", |text| {
        if text.parse::<Evidence>().is_ok() { "reference" } else { "claim" }
    });
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn owners_are_told_from_nobody() {
    let wrong = mislabelled("owners.tsv", |text| {
        if finds(Code::MissingOwner, "release manager", text) { "nobody" } else { "owner" }
    });
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// A short random value now and then reads like a word, so each string is drawn ten times, and the
/// verdict is the one that eight of them get.
#[test]
fn secrets_are_told_from_what_looks_like_them() {
    let blank = Regex::new(r"\{([mluhHd])([0-9]+)\}").unwrap();
    let mut runner = TestRunner::new(seeded(1));
    let mut draw = |blank: &Captures<'_>| {
        let all = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ".as_bytes();
        let size = match &blank[1] {
            "m" => 62,
            "l" | "u" => 36,
            "h" | "H" => 16,
            _ => 10,
        };
        let drawn = (0..blank[2].parse().unwrap())
            .map(|_| char::from(all[runner.rng().next_u32() as usize % size]));
        let drawn: String = drawn.collect();
        if matches!(&blank[1], "u" | "H") { drawn.to_uppercase() } else { drawn }
    };
    let wrong = mislabelled("secrets.tsv", |text| {
        let drawn = (0..10).map(|_| blank.replace_all(text, &mut draw).replace('¦', ""));
        match drawn
            .filter(|text| finds(Code::RestrictedContent, "It still runs nightly", text))
            .count()
        {
            8.. => "secret",
            0 => "harmless",
            _ => "unsure",
        }
    });
    assert!(wrong.is_empty(), "{wrong:#?}");
}
