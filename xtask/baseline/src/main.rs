//! Times a search in both of today's crates against the last release, in one process.
//!
//! The three take turns, and each keeps its fastest round, so that a noisy machine affects them alike.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use loop_recur::Recurrence;
use loop_recur::jiff::Timestamp;
use loop_rrule::chrono::DateTime;

const ZONE: &str = "America/Los_Angeles";
const RULES: [&str; 8] = [
    "FREQ=DAILY",
    "FREQ=WEEKLY;BYDAY=MO,WE,FR",
    "FREQ=MONTHLY;BYDAY=2TU",
    "FREQ=MONTHLY;BYMONTHDAY=15",
    "FREQ=YEARLY",
    "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
    "FREQ=DAILY;BYHOUR=9,12,17",
    "FREQ=MINUTELY;INTERVAL=15",
];
const MOST_SLOWDOWN: f64 = 1.1;

fn main() -> Result<(), Box<dyn Error>> {
    // 64 instants that are spread over the year 2036.
    let seconds = || (0..64).map(|step| 2_082_758_400 + step * 37 % 64 * 492_751);
    let in_chrono: Vec<_> = seconds().filter_map(|it| DateTime::from_timestamp(it, 0)).collect();
    let in_jiff = seconds().map(Timestamp::from_second).collect::<Result<Vec<_>, _>>()?;
    let start = "2026-06-02T09:00:00";
    for rule in RULES {
        let old = released::Schedule::rfc5545(&rule.parse()?, start.parse()?, ZONE)?;
        let wrapper = loop_rrule::Schedule::rfc5545(&rule.parse()?, start.parse()?, ZONE)?;
        let engine: Recurrence = format!("DTSTART;TZID={ZONE}:20260602T090000\n{rule}").parse()?;
        let mut best = [f64::MAX; 3];
        for _ in 0..500 {
            best[0] = best[0].min(time(&in_chrono, |now| old.next_after(now)));
            best[1] = best[1].min(time(&in_chrono, |now| wrapper.next_after(now)));
            best[2] = best[2].min(time(&in_jiff, |now| engine.next_after(now)));
        }
        for (name, new) in [("loop-rrule", best[1]), ("loop-recur", best[2])] {
            let (old, ratio) = (best[0], new / best[0]);
            let verdict = if ratio <= MOST_SLOWDOWN { "met" } else { "MISSED" };
            println!(
                "{rule:<46} {name} / last release = {new:.0} ns / {old:.0} ns = {ratio:.2}  at most {MOST_SLOWDOWN}: {verdict}"
            );
        }
    }
    Ok(())
}

/// The mean time of one search, in nanoseconds.
fn time<T: Copy, O>(instants: &[T], search: impl Fn(T) -> O) -> f64 {
    const SEARCHES: usize = 2_048;
    let began = Instant::now();
    for &now in instants.iter().cycle().take(SEARCHES) {
        black_box(&search(black_box(now)));
    }
    began.elapsed().as_secs_f64() * 1e9 / SEARCHES as f64
}
