use loop_state::{PolicyFile, Search};

use super::*;

const PRICING: &str = "From March the family plan costs nineteen euros a month.";

fn manifest(rest: &str) -> String {
    format!("knowledge_pack:\n  id: pricing-notes\n  name: Pricing notes\n  {rest}\n")
}

/// What the sound sample is told, with this risk's mitigation.
fn told(policy: &Policy, mitigation: &str) -> Vec<String> {
    let findings =
        check(Checker::new().policy(policy), &good_with("It still runs nightly", mitigation));
    findings.into_iter().map(|found| found.message).collect()
}

#[test]
fn a_manifest_is_a_policy_and_policies_merge() {
    let text = manifest("sensitivity: confidential\n  source_location: docs/pricing.md");
    let pack = PolicyFile::parse(&text, |name, search| {
        assert_eq!((name, search), ("docs/pricing.md", Search::Upward));
        Ok(PRICING.into())
    });
    let listed = PolicyFile::parse(&fixture("policy.yaml"), |_, _| unreachable!());
    let files = [pack.unwrap(), listed.unwrap()];
    assert!(files.iter().all(|file| file.findings().is_empty()));
    let policy = Policy::merge(files).unwrap();
    assert!(
        told(&policy, "the family plan costs nineteen euros a month")[0]
            .contains("`pricing-notes`")
    );
    assert!(told(&policy, "Project Nightjar")[0].contains("`unreleased-products`"));
    assert_eq!(told(&policy, "See pricing-notes, the Pricing notes"), [""; 0]);
}

#[test]
fn a_restricted_source_that_guards_nothing_gets_a_warning() {
    let listed = |rest: &str| format!("sources:\n  - {{id: a, sensitivity: {rest}}}\n");
    for (text, content, expected) in [
        (listed("internal"), "", "empty_source /sources/0"),
        (listed("internal, terms: []"), "", "empty_source /sources/0"),
        (listed("internal, text_file: a"), " \n", "empty_source /sources/0"),
        (
            listed("internal, text_file: a"),
            "one two three four five six seven",
            "empty_source /sources/0",
        ),
        (listed("internal, text_file: a"), "one two three four five six seven eight", ""),
        (listed("internal, terms: [Hush], text_file: a"), "", ""),
        (listed("public"), "", ""),
        (manifest("sensitivity: regulated"), "", "empty_source /knowledge_pack"),
        (
            manifest("sensitivity: internal\n  source_location: https://wiki.acme.io/a"),
            PRICING,
            "empty_source /knowledge_pack",
        ),
        (manifest("sensitivity: public"), "", ""),
    ] {
        let file = PolicyFile::parse(&text, |_, _| Ok(content.into())).unwrap();
        assert_eq!(places(file.findings()), expected, "{text}");
        assert!(file.findings().iter().all(|found| !found.is_error() && found.line == Some(2)));
    }
}

#[test]
fn a_file_that_is_not_understood_is_an_error() {
    for text in [
        "name: Pricing notes\n".into(),
        "- id: a\n".into(),
        "sources:\n".into(),
        "sources: [a]\n".into(),
        "knowledge_pack: pricing\n".into(),
        manifest("source_location: a.md"),
        manifest("sensitivity: secret"),
        manifest("sensitivity: internal\n  source_locaton: a.md"),
        manifest("sensitivity: internal\n  source_location: [a.md]"),
    ] {
        let error = PolicyFile::parse(&text, |_, _| Ok(PRICING.into())).unwrap_err();
        assert_eq!(error.code(), Code::InvalidPolicy, "{text}");
    }
}
