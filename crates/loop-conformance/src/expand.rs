//! The abbreviations that keep case files short.
//!
//! - `{$loop: {…}}`, and likewise for each template: the template with these changes.
//! - `{$repeat: N, each: X}`: a list of N copies of X, in whose strings `{n}` counts from `0000`.
//! - `{$join: [A, B]}`: the parts as one list, with each list among them flattened. If every item
//!   is then a string, they are concatenated into one string.

use std::collections::BTreeMap;

use serde_json::Value;

pub(crate) type Templates = BTreeMap<String, Value>;

/// In the changes to a template, this value removes its key.
const REMOVE: &str = "$remove";

pub(crate) fn expand(value: &Value, templates: &Templates) -> Value {
    let inner = |value| expand(value, templates);
    let Value::Object(map) = value else {
        return value
            .as_array()
            .map_or_else(|| value.clone(), |items| items.iter().map(inner).collect());
    };
    if let Some(count) = map.get("$repeat").and_then(Value::as_u64) {
        let each = inner(&value["each"]);
        return (0..count).map(|n| numbered(&each, &format!("{n:04}"))).collect();
    }
    if let Some(Value::Array(parts)) = map.get("$join").map(inner) {
        let flat: Vec<_> = parts
            .into_iter()
            .flat_map(|part| if let Value::Array(items) = part { items } else { vec![part] })
            .collect();
        return flat
            .iter()
            .map(Value::as_str)
            .collect::<Option<String>>()
            .map_or_else(|| flat.clone().into(), Value::from);
    }
    match map
        .iter()
        .find_map(|(key, changes)| Some((templates.get(key.strip_prefix('$')?)?, changes)))
    {
        Some((template, changes)) => {
            let mut record = inner(template);
            if let (Some(record), Value::Object(changes)) = (record.as_object_mut(), inner(changes))
            {
                record.extend(changes);
                record.retain(|_, value| value != REMOVE);
            }
            record
        }
        None => map.iter().map(|(key, value)| (key.clone(), inner(value))).collect(),
    }
}

/// Objects merge key by key, and anything else is replaced.
pub(crate) fn merge(base: Value, changes: &Value) -> Value {
    match (base, changes) {
        (Value::Object(mut base), Value::Object(changes)) => {
            for (key, change) in changes {
                let merged = merge(base.remove(key).unwrap_or_default(), change);
                base.insert(key.clone(), merged);
            }
            base.into()
        }
        _ => changes.clone(),
    }
}

fn numbered(value: &Value, number: &str) -> Value {
    match value {
        Value::String(text) => text.replace("{n}", number).into(),
        Value::Array(items) => items.iter().map(|item| numbered(item, number)).collect(),
        Value::Object(map) => {
            map.iter().map(|(key, value)| (key.clone(), numbered(value, number))).collect()
        }
        other => other.clone(),
    }
}
