//! JSON in, and JSON out.

use std::collections::BTreeMap;

use loop_schema::{Code, Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

/// The arguments of a request, by name. Each stays text until an operation asks for it, and those
/// that it does not ask for are ignored.
///
/// ```
/// # use loop_request::Arguments;
/// let arguments = Arguments::parse(r#"{"limit": 3}"#)?;
/// assert_eq!(arguments.get::<u8>("limit")?, 3);
/// assert_eq!(arguments.get::<Option<String>>("cursor")?, None);
/// assert_eq!(arguments.get::<String>("limit").unwrap_err().detail(), "limit");
/// # Ok::<(), loop_request::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Arguments<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Arguments<'a> {
    /// Reads a JSON object. `null` holds no arguments.
    ///
    /// # Errors
    /// [`Code::BadRequest`] for any other text.
    pub fn parse(json: &'a str) -> Result<Self> {
        let members: Option<_> = serde_json::from_str(json)
            .map_err(|_| bad("args", "the arguments must be a JSON object".into()))?;
        Ok(Self(members.unwrap_or_default()))
    }

    /// One argument. An absent one reads as `null`.
    ///
    /// # Errors
    /// [`Code::BadRequest`], with the argument's name as its detail.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let json = self.text(name);
        serde_json::from_str(json).map_err(|error| malformed(name, json, &error))
    }

    fn text(&self, name: &str) -> &str {
        self.0.get(name).map_or("null", |json| json.get())
    }
}

fn malformed(name: &str, json: &str, error: &serde_json::Error) -> Error {
    if json == "null" {
        return bad(name, format!("`{name}` is missing; add it"));
    }
    // The position is within the argument's JSON, which the caller may never have seen.
    let (cause, position) =
        (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
    bad(name, format!("`{name}`: {}", cause.strip_suffix(&position).unwrap_or(&cause)))
}

pub(crate) fn bad(name: &str, message: String) -> Error {
    Error::new(Code::BadRequest, name, message)
}

pub(crate) fn unknown_operation() -> Error {
    bad("op", "there is no such operation".into())
}

pub(crate) fn json(answer: impl Serialize) -> Result<String> {
    serde_json::to_string(&answer)
        .map_err(|error| bad("answer", format!("the answer cannot be written as JSON: {error}")))
}
