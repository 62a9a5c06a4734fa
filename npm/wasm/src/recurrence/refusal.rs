//! The engine's errors, on their way to becoming a `TaskLoopsError`.

use loop_recur::{Error, ErrorKind};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "../recurrence/refusal.js")]
extern "C" {
    fn refusal(
        code: &str,
        detail: &str,
        message: &str,
        line: Option<usize>,
        suggestion: Option<&str>,
    ) -> JsValue;
}

/// The fields of a `TaskLoopsError`.
#[derive(Debug)]
pub struct Refusal {
    code: &'static str,
    detail: String,
    message: String,
    line: Option<usize>,
    suggestion: Option<String>,
}

impl Refusal {
    pub(super) fn bad_request(name: &str, message: String) -> Self {
        Self { code: "BAD_REQUEST", detail: name.into(), message, line: None, suggestion: None }
    }

    /// The engine's error about the value of one option.
    pub(super) fn of_option(name: &str, error: Error) -> Self {
        Self { detail: name.into(), ..Self::within(name, error) }
    }

    /// The engine's error about some part of the value at a place, such as `rules[1]`.
    pub(super) fn within(place: &str, error: Error) -> Self {
        Self { message: format!("`{place}`: {error}"), ..error.into() }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let code = match (error.kind(), error.part()) {
            (ErrorKind::UnknownZone, _) => "unknown_timezone",
            (ErrorKind::LimitExceeded, _) => "limit_exceeded",
            (_, Some("X-CRON" | "X-DIALECT")) => "invalid_cron",
            (ErrorKind::Unsupported, _) => "unsupported",
            _ => "invalid_recurrence",
        };
        let detail = error.part().unwrap_or("text").into();
        Self {
            code,
            detail,
            message: error.to_string(),
            line: error.line(),
            suggestion: error.suggestion().map(Into::into),
        }
    }
}

impl From<Refusal> for JsValue {
    fn from(Refusal { code, detail, message, line, suggestion }: Refusal) -> Self {
        refusal(code, &detail, &message, line, suggestion.as_deref())
    }
}
