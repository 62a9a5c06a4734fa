//! The vectors under `fixtures/recurrences/`. They come from a slow model, and each was confirmed by
//! another library.

use loop_recur::jiff::Timestamp;
use loop_recur::{Cron, Recurrence, RecurrenceBuilder};
use serde_json::Value;

use crate::at;

/// `read` finishes a builder that has the vector's zone.
fn check(name: &str, read: impl Fn(RecurrenceBuilder, &Value) -> Recurrence) {
    let path = format!("{}/../../fixtures/recurrences/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let lines = std::fs::read_to_string(path).unwrap();
    assert!(lines.lines().count() >= 200);
    for line in lines.lines() {
        let vector: Value = serde_json::from_str(line).unwrap();
        let zone = vector["zone"].as_str().unwrap_or("UTC");
        let recurrence = read(Recurrence::builder().zone(zone), &vector);
        let expected = vector["expect"].as_array().unwrap().iter();
        let expected: Vec<Timestamp> = expected.map(|it| at(it.as_str().unwrap())).collect();
        let take = vector["take"].as_u64().unwrap().try_into().unwrap();

        let found = recurrence.after(at(vector["after"].as_str().unwrap())).take(take);
        assert_eq!(found.map(|it| it.timestamp()).collect::<Vec<_>>(), expected, "{line}");
        for pair in expected.windows(2) {
            assert_eq!(recurrence.previous_before(pair[1]).unwrap().timestamp(), pair[0], "{line}");
        }
        assert_eq!(recurrence.to_string().parse().as_ref(), Ok(&recurrence), "{line}");
    }
}

#[test]
fn sets() {
    check("sets", |builder, vector| builder.parse(vector["text"].as_str().unwrap()).unwrap());
}

#[test]
fn dialects() {
    check("dialects", |builder, vector| {
        let dialect = vector["dialect"].as_str().unwrap().parse().unwrap();
        builder
            .cron(Cron::parse(vector["cron"].as_str().unwrap(), dialect).unwrap())
            .build()
            .unwrap()
    });
}
