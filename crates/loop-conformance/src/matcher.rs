//! Comparing an answer with what a case expects.
//!
//! An object may have more keys than are expected, and a list must match item by item. An object
//! whose keys start with `$` is a set of conditions; `docs/adapter-protocol.md` lists them.

use std::collections::HashSet;

use loop_schema::Timestamp;
use serde_json::Value;
use similar::TextDiff;

/// A diff of a huge answer would bury the report.
const MOST_DIFF_LINES: usize = 60;
const MOST_LINE_CHARACTERS: usize = 300;

/// `actual` is `None` for an absent key.
pub(crate) fn matches(expected: &Value, actual: Option<&Value>) -> bool {
    match (expected, actual) {
        (Value::Object(conditions), _) if has_conditions(expected) => {
            conditions.iter().all(|(name, operand)| holds(name, operand, actual))
        }
        (Value::Object(expected), Some(Value::Object(actual))) => {
            expected.iter().all(|(key, value)| matches(value, actual.get(key)))
        }
        (Value::Array(expected), Some(Value::Array(actual))) => {
            expected.len() == actual.len()
                && expected.iter().zip(actual).all(|(one, other)| matches(one, Some(other)))
        }
        (Value::Number(expected), Some(actual)) => expected.as_f64() == actual.as_f64(),
        _ => Some(expected) == actual,
    }
}

fn holds(condition: &str, operand: &Value, actual: Option<&Value>) -> bool {
    let operands = operand.as_array().map_or(&[][..], Vec::as_slice);
    let items = actual.and_then(Value::as_array);
    let has =
        |wanted| items.is_some_and(|items| items.iter().any(|item| matches(wanted, Some(item))));
    let instant = |value: &Value| Timestamp::parse_instant(value.as_str()?).ok();
    match condition {
        "$absent" => actual.is_none(),
        "$not" => !matches(operand, actual),
        "$any_of" => operands.iter().any(|one| matches(one, actual)),
        "$exact" => actual
            .is_some_and(|actual| matches(operand, Some(actual)) && has_no_more(operand, actual)),
        "$instant" => {
            actual.and_then(instant).is_some_and(|actual| Some(actual) == instant(operand))
        }
        "$length" => items.is_some_and(|items| *operand == items.len()),
        "$contains" => items.is_some() && operands.iter().all(has),
        "$set" => items.is_some_and(|items| {
            let is_there_as_often = |wanted| {
                items.iter().filter(|item| matches(wanted, Some(item))).count()
                    >= operands.iter().filter(|other| *other == wanted).count()
            };
            items.len() == operands.len() && operands.iter().all(is_there_as_often)
        }),
        "$each" => items.is_some_and(|items| items.iter().all(|item| matches(operand, Some(item)))),
        "$unique" => items.zip(operand.as_str()).is_some_and(|(items, key)| {
            let mut seen = HashSet::new();
            items.iter().all(|item| seen.insert(&item[key]))
        }),
        "$lacks_text" => actual.zip(operand.as_str()).is_some_and(|(actual, text)| {
            !actual.to_string().to_lowercase().contains(&text.to_lowercase())
        }),
        _ => false,
    }
}

fn has_no_more(expected: &Value, actual: &Value) -> bool {
    match actual {
        Value::Object(map) => map
            .iter()
            .all(|(key, value)| expected.get(key).is_some_and(|known| has_no_more(known, value))),
        Value::Array(items) => {
            items.iter().enumerate().all(|(index, item)| has_no_more(&expected[index], item))
        }
        _ => true,
    }
}

fn has_conditions(expected: &Value) -> bool {
    expected.as_object().is_some_and(|map| map.keys().any(|key| key.starts_with('$')))
}

/// A unified diff that shows only the parts that fail to match.
pub(crate) fn diff(expected: &Value, actual: &Value) -> String {
    let (expected, actual) =
        (format!("{:#}\n", filled_in(expected, actual)), format!("{actual:#}\n"));
    let diff = TextDiff::configure()
        .timeout(std::time::Duration::from_secs(1))
        .diff_lines(&expected, &actual);
    let diff = diff.unified_diff().header("expected", "actual").to_string();
    let more = (diff.lines().count() > MOST_DIFF_LINES).then_some("…");
    let lines = diff.lines().take(MOST_DIFF_LINES).chain(more);
    lines.map(|line| cut(line, MOST_LINE_CHARACTERS, "…")).collect::<Vec<_>>().join("\n")
}

/// The text, or its first `most` characters and then `mark`.
pub(crate) fn cut(text: &str, most: usize, mark: &str) -> String {
    text.char_indices()
        .nth(most)
        .map_or_else(|| text.into(), |(end, _)| format!("{}{mark}", &text[..end]))
}

/// The expected value, with each part that matches replaced by the actual value.
fn filled_in(expected: &Value, actual: &Value) -> Value {
    match (expected, actual) {
        _ if matches(expected, Some(actual)) => actual.clone(),
        _ if has_conditions(expected) => expected.get("$exact").unwrap_or(expected).clone(),
        (Value::Object(expected), Value::Object(actual)) => {
            let mut filled = actual.clone();
            for (key, value) in
                expected.iter().filter(|(key, value)| !matches(value, actual.get(*key)))
            {
                filled.insert(
                    key.clone(),
                    actual
                        .get(key)
                        .map_or_else(|| value.clone(), |actual| filled_in(value, actual)),
                );
            }
            filled.into()
        }
        (Value::Array(expected), Value::Array(_)) => expected
            .iter()
            .enumerate()
            .map(|(index, item)| filled_in(item, &actual[index]))
            .collect(),
        _ => expected.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_condition_can_pass_and_can_fail() {
        for (expected, good, bad) in [
            (json!({"a": 1}), json!({"a": 1.0, "b": 2}), json!({"b": 1})),
            (json!({"a": null}), json!({"a": null}), json!({})),
            (json!([1]), json!([1]), json!([1, 1])),
            (json!({"a": {"$absent": true}}), json!({}), json!({"a": null})),
            (json!({"$not": null}), json!(0), json!(null)),
            (json!({"$any_of": [1, 2]}), json!(2), json!(3)),
            (json!({"$exact": [{"a": 1}]}), json!([{"a": 1}]), json!([{"a": 1, "b": 2}])),
            (
                json!({"$instant": "2026-01-01"}),
                json!("2026-01-01T01:00+01:00"),
                json!("2026-01-01T01:00Z"),
            ),
            (json!({"$length": 0}), json!([]), json!(null)),
            (json!({"$contains": [2]}), json!([1, 2]), json!([1])),
            (json!({"$set": [1, 2]}), json!([2, 1]), json!([2, 1, 1])),
            (json!({"$set": [1, 1, 2]}), json!([1, 2, 1]), json!([1, 2, 2])),
            (json!({"$each": 1}), json!([1, 1]), json!([1, 2])),
            (json!({"$unique": "a"}), json!([{"a": 1}, {"a": 2}]), json!([{"a": 1}, {"a": 1}])),
            (json!({"$lacks_text": "Hush"}), json!({"a": "b"}), json!({"a": ["HUSH!"]})),
        ] {
            assert!(
                matches(&expected, Some(&good)) && !matches(&expected, Some(&bad)),
                "{expected}"
            );
        }
        assert!(!matches(&json!({"$misspelt": 1}), Some(&json!(1))));
    }
}
