//! The lines of `fixtures/vectors/` as the rows of a group.

use std::collections::BTreeMap;

use serde_json::{Value, json};

/// The row's name, and the row.
pub(crate) fn row(vector: &Value, recent_zones: &BTreeMap<String, String>) -> (String, Value) {
    let mut row = if vector.get("state_id").is_some() {
        json!({"args": {"loop": vector["loop"]}, "expect": vector["state_id"]})
    } else if vector.get("detail").is_some() {
        validation(vector)
    } else if vector.get("vault").is_some() {
        instances(vector)
    } else if vector.get("rrule").is_some() {
        grammar(vector)
    } else {
        projection(vector)
    };
    if vector.get("expect").is_some() {
        let zones = ["/timezone", "/tz", "/recurrence/anchor_tz", "/vault/task_loops/0/timezone"];
        let needs = |pointer| recent_zones.get(vector.pointer(pointer)?.as_str()?);
        row["tzdb"] = json!(zones.into_iter().filter_map(needs).max());
    }
    let name = vector.get("id").unwrap_or(&vector["state_id"]);
    (name.as_str().unwrap_or_default().into(), row)
}

fn series(vector: &Value) -> Value {
    json!({"recurrence": vector["recurrence"], "timezone": vector["timezone"], "until_at": vector["until_at"]})
}

fn validation(vector: &Value) -> Value {
    let expect = match &vector["detail"] {
        Value::Null => json!({"ok": true}),
        detail => json!({"ok": false, "code": "invalid_rrule", "detail": detail}),
    };
    json!({"args": series(vector), "expect": expect})
}

fn projection(vector: &Value) -> Value {
    let mut args = series(vector);
    args["after"] = vector["after"].clone();
    let op = match vector["recurrence"]["kind"].as_str() {
        Some("cron") => "project_next_cron",
        Some("interval") => "project_next_interval",
        _ => "project_next_occurrence",
    };
    json!({"op": op, "args": args, "take": vector["take"], "expect": vector["expect"]})
}

fn grammar(vector: &Value) -> Value {
    let args = json!({
        "rrule": vector["rrule"], "dtstart": vector["dtstart"], "timezone": vector["tz"], "after": vector["after"],
    });
    let instants = vector["expect"].as_array().into_iter().flatten();
    let expect: Value = instants.map(|at| json!({"occurrenceAt": at})).collect();
    json!({"args": args, "take": vector["take"], "expect": expect})
}

fn instances(vector: &Value) -> Value {
    let args = json!({"from": vector["vault"]["task_loops"][0]["created"], "to": vector["now"]});
    json!({"vault": vector["vault"], "args": args, "expect": {"occurrences": vector["expect"]}})
}
