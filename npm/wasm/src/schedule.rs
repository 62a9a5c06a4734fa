//! `task-loops/schedule`. An instant is epoch milliseconds, and NaN is "none".

use std::cell::RefCell;

use chrono::{DateTime, Utc};
use loop_request::{Arguments, ScheduleRequest};
use loop_rrule::internal::{civil, exact_zone, to_chrono};
use loop_rrule::{Occurrence, Schedule};
use loop_schema::wire::format_local;
use loop_schema::{Timestamp, format_instant};
use slab::Slab;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::Refusal;

thread_local! {
    /// The wrapper decides how long each one stays.
    static SCHEDULES: RefCell<Slab<Schedule>> = const { RefCell::new(Slab::new()) };
}

/// Answers a [`ScheduleRequest`].
#[wasm_bindgen(js_name = askSchedule)]
pub fn ask(operation: &str, arguments: &str) -> Result<String, Refusal> {
    Ok(ScheduleRequest::read(operation, &Arguments::parse(arguments)?)?.answer()?)
}

/// Compiles the schedule that a [`ScheduleRequest`] is about, and gives its slot.
#[wasm_bindgen]
pub fn compile(operation: &str, arguments: &str) -> Result<usize, Refusal> {
    let schedule = ScheduleRequest::read(operation, &Arguments::parse(arguments)?)?.schedule()?;
    Ok(SCHEDULES.with_borrow_mut(|schedules| schedules.insert(schedule)))
}

/// Drops the schedule in a slot.
#[wasm_bindgen(js_name = releaseSchedule)]
pub fn release(slot: usize) {
    SCHEDULES.with_borrow_mut(|schedules| schedules.try_remove(slot));
}

/// The first occurrence strictly after an instant.
#[wasm_bindgen]
pub fn next(slot: usize, after: f64) -> f64 {
    with(slot, |schedule| schedule.first_second_from(second(after) + 1).map_or(f64::NAN, millis))
}

/// The latest occurrence at or before an instant.
#[wasm_bindgen]
pub fn latest(slot: usize, until: f64) -> f64 {
    with(slot, |schedule| schedule.last_second_until(second(until)).map_or(f64::NAN, millis))
}

/// Up to `most` occurrences from `from` on, and before `to`.
#[wasm_bindgen]
pub fn range(slot: usize, from: f64, to: f64, most: usize) -> Vec<f64> {
    with(slot, |schedule| {
        let mut found = Vec::with_capacity(most.min(256));
        let mut after = second(from - 1.0);
        while found.len() < most
            && let Some(next) = schedule.first_second_from(after + 1)
            && millis(next) < to
        {
            found.push(millis(next));
            after = next;
        }
        found
    })
}

/// The occurrence that a key names.
#[wasm_bindgen]
pub fn find(slot: usize, key: &str) -> Result<f64, Refusal> {
    let key = key.parse()?;
    let found = with(slot, |schedule| schedule.occurrence(&key));
    Ok(found.map_or(f64::NAN, |found| millis(found.at().timestamp())))
}

/// The key of the occurrence at an instant.
#[wasm_bindgen]
pub fn key(slot: usize, at: f64) -> String {
    occurrence(slot, at).map(|found| found.key().as_str().into()).unwrap_or_default()
}

/// How many exdates precede the occurrence at an instant.
#[wasm_bindgen(js_name = skippedExdates)]
pub fn skipped_exdates(slot: usize, at: f64) -> usize {
    occurrence(slot, at).map_or(0, |found| found.skipped_exdates())
}

/// An instant on the clock of the schedule's zone, as RFC 3339.
#[wasm_bindgen]
pub fn local(slot: usize, at: f64) -> String {
    with(slot, |schedule| format_local(schedule.local_time(instant(at))))
}

/// The schedule in words.
#[wasm_bindgen]
pub fn words(slot: usize) -> String {
    with(slot, Schedule::to_string)
}

/// Reads an ISO 8601 instant.
#[wasm_bindgen(js_name = readInstant)]
pub fn read_instant(text: &str) -> Result<f64, Refusal> {
    Ok(text.parse::<Timestamp>()?.instant().timestamp_millis() as f64)
}

/// A time with no offset, as the instant that it means in a zone. Any other text is given back, so
/// that `compile` can read or refuse it.
#[wasm_bindgen(js_name = withOffset)]
pub fn with_offset(text: String, zone: &str) -> String {
    let time = Timestamp::read(&text).ok().filter(|time| !time.is_date());
    let Some(local) = time.and_then(|time| time.wall()) else { return text };
    // `compile` refuses an unknown zone by name.
    format_instant(
        exact_zone(zone).map_or(local.and_utc(), |zone| to_chrono(zone.to_timestamp(civil(local)))),
    )
}

/// The version of the zone data.
#[wasm_bindgen(js_name = tzdbVersion)]
pub fn tzdb_version() -> String {
    loop_rrule::tzdb_version().into()
}

fn with<T>(slot: usize, ask: impl FnOnce(&Schedule) -> T) -> T {
    SCHEDULES.with_borrow(|schedules| ask(&schedules[slot]))
}

fn occurrence(slot: usize, at: f64) -> Option<Occurrence> {
    with(slot, |schedule| schedule.latest_at_or_before(instant(at)))
}

/// A `Date` reaches a little further than chrono does, and nothing occurs out there.
fn instant(millis: f64) -> DateTime<Utc> {
    let nearest = if millis < 0.0 { DateTime::<Utc>::MIN_UTC } else { DateTime::<Utc>::MAX_UTC };
    DateTime::from_timestamp_millis(millis as i64).unwrap_or(nearest)
}

/// The second that holds an instant.
fn second(millis: f64) -> i64 {
    (millis / 1000.0).floor() as i64
}

fn millis(second: i64) -> f64 {
    second as f64 * 1000.0
}
