//! The scanner, against `serde_json`.

#![allow(clippy::unwrap_used)]

use loop_json::Json;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

#[test]
fn a_slip_is_named_with_its_line_and_column() {
    for (text, place, cause) in [
        ("{\n  \"é\": 1,\n}", (2, 9), "trailing comma"),
        ("{\r\n  // why\r\n}", (2, 3), "comments"),
        ("{'a': 1}", (1, 2), "double quotes"),
        (r#"["C:\data"]"#, (1, 5), "backslash"),
        ("```json\n{}\n```", (1, 1), "fence"),
        ("[NaN]", (1, 2), "NaN"),
        ("[1, 2", (1, 6), "cut off"),
    ] {
        let error = Json::parse(text).unwrap_err();
        assert_eq!(error.position(), place, "{text}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}

fn values() -> impl Strategy<Value = Value> {
    let scalars = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (-1e9..1e9).prop_map(Value::from),
        "(?s).{0,20}".prop_map(Value::from)
    ];
    scalars.prop_recursive(3, 20, 4, |inner| {
        prop_oneof![
            proptest::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            proptest::collection::vec((".{0,3}", inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_scanner_agrees_with_serde_json(value in values(), at in any::<prop::sample::Index>(), damage in r#"[\]\[{}",:\\\n 0.e-]{0,2}"#, cut in 0..2_usize) {
        let pretty = format!("{value:#}");
        prop_assert_eq!(Json::parse(&pretty).unwrap().compact(), value.to_string());

        let mut chars: Vec<_> = pretty.chars().collect();
        let at = at.index(chars.len());
        chars.splice(at..at + cut, damage.chars());
        let text: String = chars.into_iter().collect();
        // Like JavaScript, and unlike `Value`, this takes a number of any size.
        let theirs = serde_json::from_str::<serde::de::IgnoredAny>(&text);
        prop_assert_eq!(Json::parse(&text).is_ok(), theirs.is_ok(), "{}", text);
    }
}
