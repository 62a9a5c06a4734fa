//! `task-loops/state`.

use loop_request::{Arguments, StateRequest};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::Refusal;

/// Answers a [`StateRequest`].
#[wasm_bindgen(js_name = askState)]
pub fn ask(operation: &str, arguments: &str) -> Result<String, Refusal> {
    Ok(StateRequest::read(operation, &Arguments::parse(arguments)?)?.answer()?)
}
