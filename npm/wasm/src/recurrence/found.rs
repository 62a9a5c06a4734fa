//! The results of the latest search. The wrapper reads them straight from memory, because passing
//! strings or arrays would cost more than the search does.

use std::cell::RefCell;

use loop_recur::{Occurrence, Zone};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

/// The most occurrences that one search gives.
const CAPACITY: usize = 256;

/// An occurrence, in seconds: its instant, its offset, and its scheduled local time read as UTC.
type Row = [f64; 3];

thread_local! {
    static ROWS: RefCell<[Row; CAPACITY]> = const { RefCell::new([[0.0; 3]; CAPACITY]) };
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

fn row_of(occurrence: &Occurrence) -> Row {
    let (at, offset) = (occurrence.timestamp().as_second(), occurrence.offset().seconds());
    let scheduled = if occurrence.is_moved() {
        Zone::utc().to_timestamp(occurrence.scheduled()).as_second()
    } else {
        at + i64::from(offset)
    };
    [at as f64, offset.into(), scheduled as f64]
}
