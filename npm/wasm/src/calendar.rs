//! `task-loops/calendar`.

use loop_request::{Arguments, CalendarRequest};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::Refusal;

/// Answers a [`CalendarRequest`].
#[wasm_bindgen(js_name = askCalendar)]
pub fn ask(operation: &str, arguments: &str, file: Option<Vec<u8>>) -> Result<String, Refusal> {
    Ok(CalendarRequest::read(operation, &Arguments::parse(arguments)?)?.answer(file.as_deref())?)
}
