//! The errors of the modules that answer requests.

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
