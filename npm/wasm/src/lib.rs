//! The WebAssembly side of the npm package. It moves values across the boundary, and holds no rule.
//!
//! For any other target, this crate is empty.

#![cfg_attr(not(target_family = "wasm"), allow(missing_docs))]
#![cfg(target_family = "wasm")]

#[cfg(feature = "calendar")]
pub mod calendar;
#[cfg(feature = "schedule")]
pub mod schedule;
#[cfg(feature = "state")]
pub mod state;
#[cfg(feature = "store")]
pub mod store;

use wasm_bindgen::JsValue;

/// An error on its way out. It is thrown as a string, the JSON of a failure, which is how the
/// wrapper tells it from a trap.
#[derive(Debug)]
pub struct Refusal(loop_schema::Error);

impl From<loop_schema::Error> for Refusal {
    fn from(error: loop_schema::Error) -> Self {
        Self(error)
    }
}

impl From<Refusal> for JsValue {
    fn from(Refusal(error): Refusal) -> Self {
        serde_json::to_string(&error).unwrap_or_default().into()
    }
}
