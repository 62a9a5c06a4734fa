//! The lines of `fixtures/vectors/` as the rows of a group.

use std::collections::BTreeMap;

use serde_json::{Value, json};

pub(crate) fn row(vector: &Value, recent_zones: &BTreeMap<String, String>) -> (String, Value) {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let (recurrence, zone) = (&vector["recurrence"], &vector["timezone"]);
    let mut args =
        json!({"recurrence": recurrence, "timezone": zone, "until_at": vector["until_at"]});

    if let Some(state_id) = vector.get("state_id") {
        return (text(state_id), json!({"args": {"loop": vector["loop"]}, "expect": state_id}));
    }
    let row = match vector.get("detail") {
        Some(Value::Null) => json!({"args": args, "expect": {"ok": true}}),
        Some(detail) => {
            json!({"args": args, "expect": {"ok": false, "code": "invalid_rrule", "detail": detail}})
        }
        None => {
            args["after"] = vector["after"].clone();
            let op = match recurrence["kind"].as_str() {
                Some("cron") => "project_next_cron",
                Some("interval") => "project_next_interval",
                _ => "project_next_occurrence",
            };
            let tzdb = [zone, &recurrence["anchor_tz"]]
                .into_iter()
                .filter_map(|zone| recent_zones.get(&text(zone)))
                .max();
            json!({"op": op, "args": args, "take": vector["take"], "expect": vector["expect"], "tzdb": tzdb})
        }
    };
    (text(&vector["id"]), row)
}
