//! The arguments of a request.

use loop_json::{Json, Members};
use loop_schema::{Code, Error, Result};

/// The arguments of a request, by name. An argument is parsed only when an operation asks for it.
/// Other arguments are ignored.
///
/// ```
/// use loop_request::{Arguments, RecordRequest};
///
/// let arguments = Arguments::parse(r#"{"kind": "task", "text": "loop_rent"}"#)?;
/// assert_eq!(RecordRequest::read("match_id", &arguments)?.answer()?, "false");
/// # Ok::<(), loop_request::Error>(())
/// ```
#[derive(Debug)]
pub struct Arguments<'a>(Option<Members<'a>>);

/// A type that an argument can have.
pub(crate) trait Argument: Sized {
    /// Reads a value that is not `null`. Only the error's message is kept.
    fn read(json: Json<'_>) -> Result<Self>;

    /// What `null` or absence means, if the argument may be left out.
    fn absent() -> Option<Self> {
        None
    }
}

impl<'a> Arguments<'a> {
    /// Reads a JSON object. `null` holds no arguments.
    ///
    /// # Errors
    /// [`Code::BadRequest`] for any other text, and [`Code::LimitExceeded`] if it is nested too deep.
    pub fn parse(json: &'a str) -> Result<Self> {
        let not_an_object = || bad("args", "the arguments must be a JSON object");
        let json = Json::parse(json).map_err(|error| {
            let is_limit = *error.cause() == loop_json::Cause::TooDeep;
            if is_limit { Error::too_deep() } else { not_an_object() }
        })?;
        match json.members() {
            None if !json.is_null() => Err(not_an_object()),
            members => Ok(Self(members)),
        }
    }

    /// Reads one argument. An error has the argument's name as its detail.
    pub(crate) fn get<T: Argument>(&self, name: &str) -> Result<T> {
        match self.json(name) {
            Some(json) => T::read(json).map_err(|error| malformed(name, &error)),
            None => T::absent().ok_or_else(|| missing(name)),
        }
    }

    pub(crate) fn json(&self, name: &str) -> Option<Json<'a>> {
        self.0.as_ref()?.get(name).filter(|json| !json.is_null())
    }
}

fn missing(name: &str) -> Error {
    bad(name, &format!("`{name}` is missing; add it"))
}

fn malformed(name: &str, cause: &Error) -> Error {
    bad(name, &format!("`{name}`: {}", cause.message()))
}

pub(crate) fn bad(name: &str, message: &str) -> Error {
    Error::new(Code::BadRequest, name, message)
}

pub(crate) fn unknown_operation() -> Error {
    bad("op", "there is no such operation")
}
