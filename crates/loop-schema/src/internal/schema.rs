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

/// Requires one nullable property, which the derive takes for optional.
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
