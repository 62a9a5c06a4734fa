//! Transforms that make a derived JSON Schema say what serde does.

use schemars::Schema;
use serde_json::Value;

/// Requires every property, for answers that write an absent value as null.
pub fn all_required(schema: &mut Schema) {
    let names =
        schema.get("properties").and_then(Value::as_object).into_iter().flat_map(|p| p.keys());
    let names: Value = names.cloned().collect();
    schema.insert("required".into(), names);
}

/// Requires one nullable property, which the derive treats as optional.
pub(crate) fn require(name: &'static str) -> impl Fn(&mut Schema) {
    move |schema| {
        if let Some(Value::Array(names)) = schema.get_mut("required") {
            names.push(name.into());
        }
    }
}

/// The schema of an instant that we compute.
#[derive(Debug)]
pub struct Instant;

crate::string_schema!(Instant, {
    "description": "A computed instant, in UTC with milliseconds: 2026-06-08T16:00:00.000Z.",
    "pattern": r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{3}Z$",
});

/// The schema of a timestamp whose time needs an offset.
#[derive(Debug)]
pub struct UnambiguousTimestamp;

crate::string_schema!(UnambiguousTimestamp, {
    "description": "ISO 8601 with Z or an offset, or a date alone, which is midnight UTC.",
    "pattern": timestamp_pattern(false),
});

/// Every validator checks `pattern`, but not every one checks `format`. So the pattern itself
/// covers month lengths and leap years.
pub(crate) fn timestamp_pattern(offset_is_optional: bool) -> String {
    const DATE: &str = concat!(
        "(?:[0-9]{4}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)",
        "|(?:[0-9]{2}(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)-02-29)",
    );
    const TIME: &str = r"[T ](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\.[0-9]+)?)?";
    const OFFSET: &str = "(?:Z|[+-](?:[01][0-9]|2[0-3]):?[0-5][0-9])";
    format!("^{DATE}(?:{TIME}{OFFSET}{})?$", if offset_is_optional { "?" } else { "" })
}
