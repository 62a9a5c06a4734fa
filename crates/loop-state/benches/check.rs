//! How checking grows with the record and with the policy. `cargo xtask bench` prints the ratios.

#![allow(missing_docs, clippy::unwrap_used)]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use loop_state::{Checker, Document, Policy};

/// A sound record, whose entries are spread over four lists.
fn record(entries: usize) -> String {
    let list = |name: &str, entry: fn(usize) -> String| {
        format!(
            "  {name}:\n{}",
            (0..entries / 4).map(|n| format!("    - {}\n", entry(n))).collect::<String>()
        )
    };
    [
        "loop_state:\n  loop_id: triage\n  current_goal: Keep CI green\n  next_action: Read the log\n".into(),
        list("completed", |n| format!("item: Sort the failures of batch {n}\n      evidence: audit:exec-{n}")),
        list("in_progress", |n| format!("item: Bisect slow test {n}\n      next_action: Run the midpoint")),
        list("escalated", |n| format!("item: Key {n} expires\n      reason: Cannot be undone\n      owner: Release manager")),
        list("unresolved_risks", |n| format!("risk: Test {n} may hide a fault\n      mitigation: It runs nightly")),
    ]
    .concat()
}

fn policy(terms: usize) -> String {
    let terms: String =
        (0..terms).map(|n| format!("      - Project {:x} Nightjar\n", n * 7919)).collect();
    format!(
        "sources:\n  - id: plans\n    sensitivity: confidential\n    text_file: plans.txt\n    terms:\n{terms}"
    )
}

/// Times everything that a user pays for: reading all three files, and checking.
fn growth(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("state");
    group.sample_size(10);
    for (entries, terms) in [(1_000, 1_000), (10_000, 1_000), (1_000, 10_000), (10_000, 10_000)] {
        let (record, policy) = (record(entries), policy(terms));
        group.bench_function(format!("{entries}-entries-{terms}-terms"), |bencher| {
            bencher.iter(|| {
                let policy =
                    Policy::parse(
                        &policy,
                        |_| Ok("one two three four five six seven eight".into()),
                    )
                    .unwrap();
                let [previous, next] =
                    [&record; 2].map(|text| Document::parse(black_box(text)).unwrap());
                assert_eq!(Checker::new().policy(&policy).previous(&previous).check(&next), []);
            });
        });
    }
}

criterion_group!(benches, growth);
criterion_main!(benches);
