//! A search in each cron dialect, as a ratio to the same search in `unix`.
//!
//! The differences are smaller than a busy machine's noise. So the dialects take turns in many short
//! rounds, and each one's fastest round counts.
#![allow(clippy::unwrap_used)]

use std::hint::black_box;
use std::time::{Duration, Instant};

use loop_recur::jiff::Timestamp;
use loop_recur::{Cron, Dialect, Recurrence};

const GOAL: f64 = 1.1;
const ROUNDS: usize = 2_000;
const EXPRESSIONS: [&str; 6] =
    ["* * * * ?", "*/15 * * * ?", "30 2 * * ?", "30 7 ? * MON-FRI", "0 9 L * ?", "0 0 1 1 ?"];

fn main() {
    // These are spread over a year, so that no one lucky date decides the figure.
    let instants: Vec<_> = (0..256)
        .map(|step| Timestamp::from_second(2_095_000_000 + step * 37 % 256 * 123_187).unwrap())
        .collect();
    for fields in EXPRESSIONS {
        let recurrences: Vec<_> = Dialect::ALL.iter().map(|&it| in_dialect(fields, it)).collect();
        let mut fastest = vec![Duration::MAX; recurrences.len()];
        for _ in 0..ROUNDS {
            for (recurrence, fastest) in recurrences.iter().zip(&mut fastest) {
                let started = Instant::now();
                instants.iter().for_each(|&at| drop(black_box(recurrence.next_after(at))));
                *fastest = started.elapsed().min(*fastest);
            }
        }
        let (unix, others) = (fastest[0], Dialect::ALL.iter().zip(&fastest).skip(1));
        let (slowest, time) = others.max_by_key(|(_, time)| **time).unwrap();
        let ratio = time.div_duration_f64(unix);
        println!(
            "{fields:<18} slowest dialect ({slowest}) / unix = {:?} / {:?} = {ratio:.2}  at most {GOAL}: {}",
            *time / 256,
            unix / 256,
            if ratio <= GOAL { "met" } else { "MISSED" }
        );
    }
}

/// The five fields, with seconds or a year if the dialect needs them.
fn in_dialect(fields: &str, dialect: Dialect) -> Recurrence {
    let expression = match dialect {
        Dialect::Unix | Dialect::Vixie | Dialect::Kubernetes => fields.into(),
        Dialect::Aws => format!("{fields} *"),
        _ => format!("0 {fields}"),
    };
    let cron = Cron::parse(&expression, dialect).unwrap();
    Recurrence::builder().cron(cron).zone("America/Los_Angeles").build().unwrap()
}
