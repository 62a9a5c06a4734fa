use loop_schema::internal::{Json, Limit, decode, read_limited};
use loop_schema::{Code, MAX_RECORD_BYTES};
use proptest::prelude::*;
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
        assert_eq!((error.code(), error.position()), (Code::ParseError, Some(place)), "{text}");
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn marked_encodings_are_read_and_others_are_named() {
    let text = "[\"é🎹\"]";
    let units = || std::iter::once(0xfeff).chain(text.encode_utf16());
    for bytes in [
        format!("\u{feff}{text}").into(),
        units().flat_map(u16::to_le_bytes).collect(),
        units().flat_map(u16::to_be_bytes).collect(),
    ] {
        assert_eq!(decode(bytes).unwrap().0, text);
    }
    for (bytes, cause) in
        [(&b"[\"\xe9\"]"[..], "Windows-1252"), (b"[\x001\x00]\x00", "no byte-order mark")]
    {
        assert!(decode(bytes.into()).unwrap_err().message().contains(cause));
    }
}

#[test]
fn an_endless_input_is_refused_at_the_limit() {
    use std::io::{Read, repeat};

    let at_the_limit = repeat(b' ').take(MAX_RECORD_BYTES as u64);
    assert_eq!(read_limited(at_the_limit, 0, Limit::Record).unwrap().len(), MAX_RECORD_BYTES);
    assert_eq!(
        read_limited(repeat(b' '), 0, Limit::Record).unwrap_err().code(),
        Code::LimitExceeded
    );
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
    #![proptest_config(crate::seeded(2000))]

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
