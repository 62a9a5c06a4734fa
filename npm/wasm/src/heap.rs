//! The size of the heap, from which the wrapper's cache learns what a compiled value takes.

use peak_alloc::PeakAlloc;
use wasm_bindgen::prelude::wasm_bindgen;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// How many bytes are allocated now.
#[wasm_bindgen(js_name = heapBytes)]
pub fn bytes() -> usize {
    HEAP.current_usage()
}
