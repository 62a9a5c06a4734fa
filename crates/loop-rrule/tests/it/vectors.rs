//! The vectors under `fixtures/vectors/`, which come from a model that shares nothing with us.

use loop_rrule::{
    Occurrence, OccurrenceProjection, Schedule, Series, project_next_occurrence,
    validate_recurrence, validate_task_loop_rrule_in_series,
};
use serde_json::{Value, json};

use crate::{at, rfc5545};

fn vectors(name: &str) -> Vec<Value> {
    let path = format!("{}/../../fixtures/vectors/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let cases: Vec<_> = std::fs::read_to_string(path)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(!cases.is_empty());
    cases
}

fn series(case: &Value) -> Series<'_> {
    Series::new(case["timezone"].as_str().unwrap(), case["until_at"].as_str().map(at))
}

#[test]
fn validation() {
    for case in vectors("validation") {
        let expected = match &case["detail"] {
            Value::Null => json!({"ok": true}),
            detail => json!({"ok": false, "code": "invalid_rrule", "detail": detail}),
        };
        let verdict = validate_task_loop_rrule_in_series(&case["recurrence"], series(&case));
        assert_eq!(json!(verdict), expected, "{}", case["id"]);
    }
}

#[test]
fn occurrences_and_edges() {
    for case in vectors("occurrences").into_iter().chain(vectors("edges")) {
        let (id, after) = (&case["id"], at(case["after"].as_str().unwrap()));
        let schedule = Schedule::new(&case["recurrence"], series(&case)).unwrap();
        let found: Vec<_> =
            schedule.after(after).take(case["take"].as_u64().unwrap() as usize).collect();
        let projections: Vec<_> = found.iter().copied().map(OccurrenceProjection::from).collect();
        assert_eq!(json!(projections), case["expect"], "{id}");
        let one_shot = project_next_occurrence(&case["recurrence"], series(&case), after).unwrap();
        assert_eq!(json!(one_shot), case["expect"][0], "{id}");
        for occurrence in found {
            assert_eq!(schedule.occurrence(&occurrence.key()), Some(occurrence), "{id}");
            assert_eq!(schedule.latest_at_or_before(occurrence.at()), Some(occurrence), "{id}");
        }
    }
}

#[test]
fn each_kind_names_its_code_and_field() {
    let anchor = "2026-06-02T16:00:00Z";
    for (recurrence, zone, code, detail) in [
        (json!("weekly"), "UTC", "invalid_recurrence", "recurrence"),
        (json!({"kind": "calendar_anchor"}), "UTC", "invalid_recurrence", "kind"),
        (
            json!({"kind": "on_wake", "source_loop_ref": "../x"}),
            "UTC",
            "invalid_recurrence",
            "source_loop_ref",
        ),
        (
            json!({"kind": "interval", "every": 0, "unit": "day", "anchor_at": anchor}),
            "UTC",
            "invalid_interval",
            "every",
        ),
        (
            json!({"kind": "interval", "every": 1.5, "unit": "day", "anchor_at": anchor}),
            "UTC",
            "invalid_interval",
            "every",
        ),
        (
            json!({"kind": "interval", "every": 1u64 << 32, "unit": "day", "anchor_at": anchor}),
            "UTC",
            "invalid_interval",
            "every",
        ),
        (
            json!({"kind": "interval", "every": 1.0, "unit": "year", "anchor_at": anchor}),
            "UTC",
            "invalid_interval",
            "unit",
        ),
        (
            json!({"kind": "interval", "every": 1, "unit": "day", "anchor_at": "06/02/2026"}),
            "Mars",
            "invalid_interval",
            "anchor_at",
        ),
        (
            json!({"kind": "interval", "every": 1, "unit": "day", "anchor_at": anchor}),
            "Mars",
            "unknown_timezone",
            "timezone",
        ),
        (
            json!({"kind": "cron", "expression": "@daily", "anchor_tz": "utc"}),
            "UTC",
            "invalid_cron",
            "anchor_tz",
        ),
        (
            json!({"kind": "cron", "expression": "@daily", "anchor_tz": "UTC"}),
            "Mars",
            "unknown_timezone",
            "timezone",
        ),
        (json!({"kind": "manual"}), "europe/berlin", "unknown_timezone", "timezone"),
        (
            json!({"kind": "rrule", "rrule": "FREQ=DAILY", "dtstart": anchor, "anchor_tz": "US/Pacific"}),
            "America/Los_Angeles",
            "invalid_rrule",
            "timezone_mismatch",
        ),
    ] {
        let verdict = validate_recurrence(&recurrence, Series::new(zone, None));
        assert_eq!(
            json!(verdict),
            json!({"ok": false, "code": code, "detail": detail}),
            "{recurrence}"
        );
    }
}

fn text<'a>(case: &'a Value, field: &str) -> &'a str {
    case[field].as_str().unwrap()
}

#[track_caller]
fn assert_expected(found: &[Occurrence], case: &Value) {
    let expected = case["expect"].as_array().unwrap().iter().map(|it| at(it.as_str().unwrap()));
    let found: Vec<_> = found.iter().map(Occurrence::at).collect();
    assert_eq!(found, expected.collect::<Vec<_>>(), "{case}");
}

#[test]
fn the_whole_grammar() {
    for case in vectors("grammar") {
        let (id, after) = (&case["id"], at(text(&case, "after")));
        let schedule = rfc5545(text(&case, "rrule"), text(&case, "dtstart"), text(&case, "tz"));
        let found: Vec<_> =
            schedule.after(after).take(case["take"].as_u64().unwrap() as usize).collect();
        assert_expected(&found, &case);
        for occurrence in &found {
            assert_eq!(schedule.occurrence(&occurrence.key()), Some(*occurrence), "{id}");
        }
        let end = found.last().map_or(after, Occurrence::at);
        let back = schedule.at_or_before(end).take_while(|it| it.at() > after);
        assert!(back.eq(found.into_iter().rev()), "{id}");
    }
}

#[test]
fn rules_that_went_wrong_elsewhere() {
    let mut rules = vectors("reports");
    rules.retain(|case| case["recurrence"].is_object());
    assert!(!rules.is_empty());
    for case in rules {
        let (recurrence, zone) = (&case["recurrence"], text(&case, "timezone"));
        let start = chrono::DateTime::parse_from_rfc3339(text(recurrence, "dtstart")).unwrap();
        let rule = text(recurrence, "rrule").parse().unwrap();
        let schedule = Schedule::rfc5545(&rule, start.naive_local(), zone).unwrap();
        let take = case["expect"].as_array().unwrap().len() + usize::from(case["ends"] == true);
        let found: Vec<_> = schedule.after(at(text(&case, "after"))).take(take).collect();
        assert_expected(&found, &case);
    }
}
