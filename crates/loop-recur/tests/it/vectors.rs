//! The vectors under `fixtures/recurrences/`. They come from a slow model, and each was confirmed by
//! another library.

use loop_recur::jiff::Timestamp;
use loop_recur::{Cron, Recurrence, RecurrenceBuilder};
use serde_json::Value;

use crate::at;

/// The cases of a file, which has at least `count`.
pub(crate) fn cases(name: &str, count: usize) -> Vec<Value> {
    let path = format!("{}/../../fixtures/recurrences/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let lines = std::fs::read_to_string(path).unwrap();
    assert!(lines.lines().count() >= count);
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub(crate) fn expected(case: &Value) -> Vec<Timestamp> {
    case["expect"].as_array().unwrap().iter().map(|it| at(it.as_str().unwrap())).collect()
}

/// `read` finishes a builder that has the vector's zone.
fn check(name: &str, read: impl Fn(RecurrenceBuilder, &Value) -> Recurrence) {
    for vector in cases(name, 200) {
        let zone = vector["zone"].as_str().unwrap_or("UTC");
        let recurrence = read(Recurrence::builder().zone(zone), &vector);
        let expected = expected(&vector);
        let take = vector["take"].as_u64().unwrap().try_into().unwrap();

        let found = recurrence.after(at(vector["after"].as_str().unwrap())).take(take);
        assert_eq!(found.map(|it| it.timestamp()).collect::<Vec<_>>(), expected, "{vector}");
        for pair in expected.windows(2) {
            assert_eq!(
                recurrence.previous_before(pair[1]).unwrap().timestamp(),
                pair[0],
                "{vector}"
            );
        }
        assert_eq!(recurrence.to_string().parse().as_ref(), Ok(&recurrence), "{vector}");
    }
}

#[test]
fn sets() {
    check("sets", |builder, vector| builder.parse(vector["text"].as_str().unwrap()).unwrap());
}

#[test]
fn dialects() {
    for name in ["dialects", "schedulers"] {
        check(name, |builder, vector| {
            let dialect = vector["dialect"].as_str().unwrap().parse().unwrap();
            let cron = Cron::parse(vector["cron"].as_str().unwrap(), dialect).unwrap();
            builder.cron(cron).build().unwrap()
        });
    }
}
