//! Plain values from JSON, and answers to JSON.
//!
//! Plain values are read without serde, because its errors would link float formatting and parsing
//! into each WebAssembly module.

use chrono::{DateTime, Utc};
use loop_json::Json;
use loop_schema::{Error, Result, Timestamp};
use serde::Serialize;

use crate::arguments::{Argument, bad};

/// Any JSON as it is written, for a library that reads it and reports its faults.
#[derive(Debug, Clone)]
pub(crate) struct Raw(pub(crate) String);

/// A time with an offset, or a date, which is midnight UTC.
pub(crate) type Instant = DateTime<Utc>;

impl Argument for Raw {
    fn read(json: Json<'_>) -> Result<Self> {
        Ok(Self(json.text().into()))
    }

    fn absent() -> Option<Self> {
        Some(Self("null".into()))
    }
}

impl Argument for String {
    fn read(json: Json<'_>) -> Result<Self> {
        json.as_str().map(Self::from).ok_or_else(|| must_be("a string", json))
    }
}

impl Argument for bool {
    fn read(json: Json<'_>) -> Result<Self> {
        json.text().parse().map_err(|_| must_be("true or false", json))
    }
}

impl Argument for u32 {
    fn read(json: Json<'_>) -> Result<Self> {
        json.text().parse().map_err(|_| bad("", "it must be a whole number from 0 to 4294967295"))
    }
}

impl Argument for Instant {
    fn read(json: Json<'_>) -> Result<Self> {
        Timestamp::read_argument(&String::read(json)?)
    }
}

/// A record's field, which may lack an offset.
impl Argument for Timestamp {
    fn read(json: Json<'_>) -> Result<Self> {
        Self::read(&String::read(json)?)
    }
}

impl<T: Argument> Argument for Option<T> {
    fn read(json: Json<'_>) -> Result<Self> {
        T::read(json).map(Some)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

impl<T: Argument> Argument for Vec<T> {
    fn read(json: Json<'_>) -> Result<Self> {
        if json.first() != b'[' {
            return Err(must_be("a list", json));
        }
        json.iter_items().map(T::read).collect()
    }
}

/// Lets these types be arguments through their `Deserialize`.
macro_rules! deserialized {
    ($($type:ty),+) => {$(
        impl $crate::arguments::Argument for $type {
            fn read(json: loop_json::Json<'_>) -> loop_schema::Result<Self> {
                json.decode().map_err(|error| $crate::values::decode_error(&error))
            }
        }
    )+};
}

pub(crate) use deserialized;

/// The position is left out: it is within the argument's JSON, which the caller may never have seen.
pub(crate) fn decode_error(error: &serde_json::Error) -> Error {
    let cause = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    bad("", cause.strip_suffix(&position).unwrap_or(&cause))
}

fn must_be(wanted: &str, json: Json<'_>) -> Error {
    bad("", &format!("it must be {wanted}, not {}", json.type_name()))
}

pub(crate) fn json(answer: impl Serialize) -> Result<String> {
    serde_json::to_string(&answer).map_err(|_| bad("answer", "the answer is not JSON"))
}
