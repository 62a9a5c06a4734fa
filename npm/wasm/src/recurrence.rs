//! The root export, which wraps `loop-recur` alone. An instant is epoch milliseconds.
//!
//! An edit gives iCalendar text, which the wrapper then compiles like any other.

pub mod found;
pub mod options;
mod refusal;
pub mod time;

use std::cell::RefCell;

use loop_recur::Recurrence;
use slab::Slab;
use wasm_bindgen::prelude::wasm_bindgen;

use options::Options;
pub use refusal::Refusal;

thread_local! {
    /// The wrapper decides how long each one stays.
    static RECURRENCES: RefCell<Slab<Recurrence>> = const { RefCell::new(Slab::new()) };
}

/// Compiles iCalendar text, and gives its slot. The other arguments are what the text may lack.
#[wasm_bindgen]
pub fn parse(
    text: &str,
    start: Option<String>,
    zone: Option<String>,
    start_always_occurs: bool,
) -> Result<usize, Refusal> {
    Ok(keep(options::builder(start, zone, start_always_occurs)?.parse(text)?))
}

/// The same, for a phrase in English.
#[wasm_bindgen]
pub fn english(
    text: &str,
    start: Option<String>,
    zone: Option<String>,
    start_always_occurs: bool,
) -> Result<usize, Refusal> {
    Ok(keep(options::builder(start, zone, start_always_occurs)?.english(text)?))
}

/// Compiles an options object, and gives its slot.
#[wasm_bindgen]
pub fn build(options: &Options) -> Result<usize, Refusal> {
    Ok(keep(options.build()?))
}

/// Drops the recurrence in a slot.
#[wasm_bindgen(js_name = releaseRecurrence)]
pub fn release(slot: usize) {
    RECURRENCES.with_borrow_mut(|recurrences| recurrences.try_remove(slot));
}

/// Finds up to `most` occurrences from `from` on, and before `to`. It leaves them in [`found`], and
/// gives their number.
#[wasm_bindgen]
pub fn search(slot: usize, from: f64, to: f64, most: usize) -> usize {
    found::replace(get(slot).between(time::timestamp(from), time::timestamp(to)).take(most))
}

/// The same, for the last occurrence strictly before an instant.
#[wasm_bindgen]
pub fn previous(slot: usize, before: f64) -> usize {
    found::replace(get(slot).previous_before(time::timestamp(before)))
}

/// The instant that the ISO 8601 argument `name` means on a recurrence's clock. If it is an included
/// end, a date lasts through its day.
#[wasm_bindgen]
pub fn resolve(slot: usize, text: &str, name: &str, is_end: bool) -> Result<f64, Refusal> {
    Ok(time::millis(&time::read(text, name)?, get(slot).zone(), is_end))
}

/// The recurrence as iCalendar text.
#[wasm_bindgen]
pub fn print(slot: usize) -> String {
    get(slot).to_string()
}

/// Writes what the recurrence is made from into an empty object.
#[wasm_bindgen(js_name = fillOptions)]
pub fn fill_options(slot: usize, options: &Options) {
    options.fill(&get(slot));
}

/// Whether the recurrence ends.
#[wasm_bindgen(js_name = isFinite)]
pub fn is_finite(slot: usize) -> bool {
    get(slot).is_finite()
}

/// Whether the recurrence's start is a date with no time.
#[wasm_bindgen(js_name = isAllDay)]
pub fn is_all_day(slot: usize) -> bool {
    get(slot).is_all_day()
}

/// The recurrence in English.
#[wasm_bindgen]
pub fn describe(slot: usize, start: bool, time: bool, zone: bool, hour12: bool) -> String {
    get(slot).describe().start(start).time(time).zone(zone).hour12(hour12).to_string()
}

/// The recurrence with the same local times in another zone.
#[wasm_bindgen(js_name = withZone)]
pub fn with_zone(slot: usize, zone: &str) -> Result<String, Refusal> {
    Ok(get(slot).to_builder().zone(time::zone(zone, "zone")?).build()?.to_string())
}

/// The recurrence with another start. There is none if that start needs other changes too.
#[wasm_bindgen(js_name = withStart)]
pub fn with_start(slot: usize, start: &str) -> Result<Option<String>, Refusal> {
    Ok(get(slot).with_start(time::read(start, "start")?.moment).ok().map(|it| it.to_string()))
}

/// The recurrence without the occurrence at an ISO 8601 time.
#[wasm_bindgen]
pub fn skip(slot: usize, time: &str) -> Result<String, Refusal> {
    Ok(get(slot).skip(time::read(time, "time")?.moment)?.to_string())
}

/// The recurrence's halves before an instant and from it on. An absent half is empty.
#[wasm_bindgen(js_name = splitAt)]
pub fn split_at(slot: usize, at: f64) -> Result<Vec<String>, Refusal> {
    let (head, tail) = get(slot).split_at(time::timestamp(at))?;
    Ok([head, tail].map(|half| half.map(|half| half.to_string()).unwrap_or_default()).into())
}

/// The version of the zone data.
#[wasm_bindgen(js_name = tzdbVersion)]
pub fn tzdb_version() -> String {
    loop_recur::tzdb_version().into()
}

fn keep(recurrence: Recurrence) -> usize {
    RECURRENCES.with_borrow_mut(|recurrences| recurrences.insert(recurrence))
}

fn get(slot: usize) -> Recurrence {
    RECURRENCES.with_borrow(|recurrences| recurrences[slot].clone())
}
