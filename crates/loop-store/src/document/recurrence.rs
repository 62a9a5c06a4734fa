//! What the engine needs of a stored recurrence, which may hold anything.

use loop_schema::MAX_EXDATES;
use loop_schema::internal::Json;
use serde_json::{Map, Value};

/// The fields that a schedule of any kind is compiled from, apart from `exdates` and `source_ical`.
const SINGLE: [&str; 9] = [
    "kind",
    "rrule",
    "dtstart",
    "anchor_tz",
    "expression",
    "every",
    "unit",
    "anchor_at",
    "source_loop_ref",
];

/// A recurrence that compiles, or fails to, just as the stored one does, and takes little more
/// memory than its text.
pub(crate) fn outline(recurrence: Json<'_>) -> Value {
    if recurrence.first() != b'{' {
        return Value::Null;
    }
    let field = |(key, value): (Json<'_>, Json<'_>)| {
        let key = key.as_str()?;
        let value = match (&*key, value.first()) {
            ("exdates", b'[') => value.iter_items().take(MAX_EXDATES + 1).map(single).collect(),
            ("source_ical", b'"') => "".into(),
            ("exdates" | "source_ical", _) => single(value),
            (key, _) if SINGLE.contains(&key) => single(value),
            _ => return None,
        };
        Some((key.into_owned(), value))
    };
    let mut fields = Map::new();
    fields.extend(recurrence.iter_members().filter_map(field));
    fields.into()
}

/// Where one value is wanted, any list or object is as wrong as an empty object.
fn single(value: Json<'_>) -> Value {
    if matches!(value.first(), b'[' | b'{') { Map::new().into() } else { value.to_value() }
}
