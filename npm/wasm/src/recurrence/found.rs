//! The results of the latest search. The wrapper reads them straight from memory, because passing
//! strings or arrays would cost more than the search does.

use std::cell::RefCell;

use loop_recur::{Occurrence, Zone};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

/// The most occurrences that one search gives.
const CAPACITY: usize = 256;

const DAY: i64 = 86_400;

/// An occurrence: its local day since 1970, and then in seconds its time of day, its offset, and how
/// far a gap has moved it.
type Row = [i32; 4];

thread_local! {
    static ROWS: RefCell<[Row; CAPACITY]> = const { RefCell::new([[0; 4]; CAPACITY]) };
}

/// The module's memory.
#[wasm_bindgen(js_name = foundMemory, unchecked_return_type = "WebAssembly.Memory")]
pub fn memory() -> JsValue {
    wasm_bindgen::memory()
}

/// Where in that memory the rows start.
#[wasm_bindgen(js_name = foundAddress)]
pub fn address() -> usize {
    ROWS.with_borrow(|rows| rows.as_ptr().addr())
}

/// Stores as many of the occurrences as fit, and gives their number.
pub(super) fn replace(occurrences: impl IntoIterator<Item = Occurrence>) -> usize {
    ROWS.with_borrow_mut(|rows| {
        let mut count = 0;
        for (row, occurrence) in rows.iter_mut().zip(occurrences) {
            *row = row_of(&occurrence);
            count += 1;
        }
        count
    })
}

#[inline(always)]
fn row_of(occurrence: &Occurrence) -> Row {
    let offset = occurrence.offset().seconds();
    let local = occurrence.timestamp().as_second() + i64::from(offset);
    let moved = if occurrence.is_moved() {
        local - Zone::utc().to_timestamp(occurrence.scheduled()).as_second()
    } else {
        0
    };
    let day = local.div_euclid(DAY);
    [day as i32, (local - day * DAY) as i32, offset, moved as i32]
}
