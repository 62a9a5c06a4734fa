use chrono::DateTime;
use loop_schema::*;
use proptest::prelude::*;
use regex::Regex;

#[test]
fn ids_sort_as_locale_compare_does() {
    let sorted = ["loop_a", "loop_a_", "loop_a_z", "loop_a1", "loop_a10", "loop_a2", "loop_aa"];
    assert!(
        sorted.map(|id| id.parse::<LoopId>().unwrap()).is_sorted_by(|left, right| left < right)
    );
}

#[test]
fn a_timestamp_keeps_its_spelling_and_compares_as_an_instant() {
    for text in [
        "2026-06-02",
        "2026-06-02T00:00Z",
        "2026-06-01T17:00:00-07:00",
        "2026-06-02T05:45:00.000+0545",
    ] {
        let time: Timestamp = text.parse().unwrap();
        assert_eq!(format_instant(time.instant()), "2026-06-02T00:00:00.000Z");
        assert_eq!(serde_json::to_value(&time).unwrap(), text);
    }
    assert!("2026-06-02".parse::<ExactTimestamp>().is_err());
}

#[test]
fn a_record_is_read_widely_and_from_str_stays_strict() {
    for (text, has_offset) in [
        ("2026-06-02T09:00", false),
        ("2026-06-02 09:00:00.0", false),
        ("2026-06-02 11:00+02:00", true),
    ] {
        let time: ExactTimestamp = serde_json::from_value(text.into()).unwrap();
        assert_eq!(format_instant(time.instant()), "2026-06-02T09:00:00.000Z");
        assert_eq!((time.as_str(), time.has_offset()), (text, has_offset));
        assert!(text.parse::<Timestamp>().is_err() && text.parse::<ExactTimestamp>().is_err());
    }
}

#[test]
fn an_io_error_keeps_its_kind_and_its_source() {
    let kind = std::io::ErrorKind::PermissionDenied;
    let error = Error::io("read", &kind.into());
    let source = std::error::Error::source(&error).unwrap().downcast_ref::<std::io::Error>();
    assert_eq!((error.io_kind(), source.map(std::io::Error::kind)), (Some(kind), Some(kind)));
}

#[test]
fn a_bad_timestamp_names_its_cause() {
    for (text, cause) in [
        ("2026-06-02T09:00:00", "offset"),
        ("06/07/2026", "ambiguous"),
        ("2026-02-29", "no such date"),
    ] {
        let error = text.parse::<Timestamp>().unwrap_err();
        assert!(error.code() == Code::BadRequest && error.message().contains(cause), "{error}");
    }
}

#[test]
fn a_wrong_letter_case_in_an_enum_gets_the_right_spelling() {
    assert!("In-Progress".parse::<TaskStatus>().unwrap_err().message().contains("`in_progress`"));
}

#[test]
fn the_patterns_are_the_specifications() {
    assert_eq!(
        (LOOP_ID_RE, GRAPH_ID_RE, OCCURRENCE_KEY_RE, MAX_TASK_LOOP_SUMMARIES),
        ("^loop_[a-z0-9_]{1,48}$", "^graph_[a-z0-9_]{1,48}$", "^[A-Za-z0-9._:-]{1,64}$", 200),
    );
}

#[test]
fn each_validated_string_takes_what_its_pattern_matches() {
    type Parses = fn(&str) -> bool;
    let types: [(&str, Parses); 7] = [
        (LOOP_ID_RE, |text| text.parse::<LoopId>().is_ok()),
        (GRAPH_ID_RE, |text| text.parse::<GraphId>().is_ok()),
        (TASK_ID_RE, |text| text.parse::<TaskId>().is_ok()),
        (RUN_ID_RE, |text| text.parse::<RunId>().is_ok()),
        (OCCURRENCE_KEY_RE, |text| text.parse::<OccurrenceKey>().is_ok()),
        (ASSIGNEE_REF_RE, |text| text.parse::<AssigneeRef>().is_ok()),
        (LINK_REF_RE, |text| text.parse::<LinkRef>().is_ok()),
    ];
    let types = types.map(|(pattern, parses)| (Regex::new(pattern).unwrap(), parses));
    let texts =
        "(loop_|graph_|task_|run_|uid_hash:|)([a-f0-9]{0,2}|a{46,49}|a{62,65}|a{255,257})[ -~é\n]?";
    proptest!(crate::seeded(2000), |(text in texts)| {
        for (pattern, parses) in &types {
            prop_assert_eq!(parses(&text), pattern.is_match(&text), "{}", pattern);
        }
    });
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn timestamps_agree_with_chrono(
        text in r"[0-9]{4}-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-6][0-9]:[0-5][0-9](\.[0-9]{1,3})?(Z|[+-][0-2][0-9]:[0-6][0-9])",
    ) {
        let theirs = DateTime::parse_from_rfc3339(&text).ok().map(|time| time.to_utc());
        prop_assert_eq!(Timestamp::parse_instant(&text).ok(), theirs);
    }
}
