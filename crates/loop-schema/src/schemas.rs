//! The exported JSON Schemas (2020-12) and TypeScript declarations.
//!
//! ```
//! let schema: serde_json::Value = loop_schema::schemas::get("loop")?.parse()?;
//! assert_eq!(schema["$id"], "urn:task-loops:v0:loop");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::input::unbundle;
use crate::{Error, Result};

const SUFFIX: &str = ".schema.json";

/// The name and text of each exported file, the declarations in `index.d.ts` included.
pub fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    unbundle(include_str!("schemas.bundle"))
}

/// The name of each schema, such as `loop` for `loop.schema.json`.
pub fn names() -> impl Iterator<Item = &'static str> {
    files().filter_map(|(file, _)| file.strip_suffix(SUFFIX))
}

/// The text of a schema by its name, or of any exported file by its file name.
///
/// # Errors
/// [`Code::BadRequest`](crate::Code::BadRequest), with the names that exist.
///
/// ```
/// assert!(loop_schema::schemas::get("loop")?.contains("urn:task-loops:v0:loop"));
/// # Ok::<(), loop_schema::Error>(())
/// ```
pub fn get(name: &str) -> Result<&'static str> {
    let found = files().find(|(file, _)| *file == name || file.strip_suffix(SUFFIX) == Some(name));
    found
        .map(|(_, text)| text)
        .ok_or_else(|| Error::not_one_of("schema", name, &names().collect::<Vec<_>>()))
}

/// One exported schema, compiled. It needs the `jsonschema` feature.
///
/// ```
/// # use loop_schema::schemas::Validator;
/// let recurrence = Validator::new("recurrence")?;
/// assert_eq!(recurrence.validate(&serde_json::json!({"kind": "manual"})), []);
/// assert_ne!(recurrence.validate(&serde_json::json!({"kind": "hourly"})), []);
/// # Ok::<(), loop_schema::Error>(())
/// ```
#[cfg(feature = "jsonschema")]
#[derive(Debug)]
pub struct Validator(jsonschema::Validator);

#[cfg(feature = "jsonschema")]
impl Validator {
    /// Compiles a schema.
    ///
    /// # Errors
    /// [`Code::BadRequest`](crate::Code::BadRequest) if no schema has this name.
    ///
    /// ```
    /// let validator = loop_schema::schemas::Validator::new("recurrence")?;
    /// assert!(validator.validate(&serde_json::json!({"kind": "manual"})).is_empty());
    /// assert!(!validator.validate(&serde_json::json!({"kind": "cron"})).is_empty());
    /// # Ok::<(), loop_schema::Error>(())
    /// ```
    pub fn new(name: &str) -> Result<Self> {
        let schema = serde_json::from_str(get(name)?).ok();
        let compiled = schema.and_then(|schema| jsonschema::draft202012::new(&schema).ok());
        compiled.map(Self).ok_or_else(|| {
            Error::new(crate::Code::BadRequest, "schema", "this file is not a JSON Schema")
        })
    }

    /// Each way in which a value breaks the schema, with its JSON Pointer.
    pub fn validate(&self, value: &serde_json::Value) -> Vec<crate::Finding> {
        let errors = self.0.iter_errors(value);
        errors
            .map(|error| {
                crate::Finding::new(
                    crate::Code::InvalidRecord,
                    error.instance_path().to_string(),
                    error.masked().to_string(),
                )
            })
            .collect()
    }
}
