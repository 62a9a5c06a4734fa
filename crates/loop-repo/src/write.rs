//! Writing records. A file is replaced atomically, so a crash never leaves it half-written.

use std::path::Path;
use std::time::Duration;

use loop_files::{create_folder, write};
use loop_json::Json;
use loop_schema::input::decode;
use loop_schema::{Code, Error, Result};
use serde::Serialize;
use serde_json::Value;

use crate::folder::RUNS;

/// How long to wait for another writer in the same directory.
const LOCK_TIMEOUT: Duration = Duration::from_secs(30);

/// Replaces or creates a file with what `change` makes of its bytes.
pub(crate) fn replace(
    path: &Path,
    change: impl FnMut(Option<Vec<u8>>) -> Result<Vec<u8>>,
) -> Result<()> {
    let directory = path.parent().unwrap_or(path);
    create_directory(directory)?;
    // A live run holds the lock of `runs/`, so writers take turns one level up.
    let staging = directory.parent().filter(|_| directory.ends_with(RUNS));
    write(path, staging, LOCK_TIMEOUT, change)
}

/// Replaces a file that must exist and must not be read-only.
pub(crate) fn rewrite(path: &Path, change: impl FnMut(Vec<u8>) -> Result<Vec<u8>>) -> Result<()> {
    loop_files::rewrite(path, LOCK_TIMEOUT, change)
}

/// Creates a file, and fails with `code` if it exists.
pub(crate) fn create(path: &Path, text: &str, code: Code) -> Result<()> {
    replace(path, |old| match old {
        None => Ok(text.into()),
        Some(_) => Err(Error::new(code, "file", "this file exists already, and is left as it is")),
    })
}

/// Sets the fields that `fields` gives for the record in a JSON file, and returns the new text.
pub(crate) fn update(
    path: &Path,
    mut fields: impl FnMut(Json<'_>) -> Result<Vec<(String, Value)>>,
) -> Result<String> {
    let mut written = String::new();
    replace(path, |old| {
        let old = old.ok_or_else(|| Error::io("read", &std::io::ErrorKind::NotFound.into()))?;
        let (text, encoding) = decode(old)?;
        written = with_fields(&text, fields(Json::parse(&text)?)?)?;
        Ok(encoding.encode(&written))
    })?;
    Ok(written)
}

pub(crate) fn create_directory(directory: &Path) -> Result<()> {
    create_folder(directory)
        .map_err(|error| Error::io("create the folder", &error).in_file(directory))
}

/// A record as we save it.
pub(crate) fn pretty(record: &impl Serialize) -> Result<String> {
    serde_json::to_string_pretty(record).map(|text| text + "\n").map_err(invalid)
}

pub(crate) fn invalid(error: serde_json::Error) -> Error {
    Error::new(Code::InvalidRecord, "record", error.to_string())
}

/// Changes only the text of the given fields, so that a diff shows nothing else.
pub(crate) fn with_fields(text: &str, fields: Vec<(String, Value)>) -> Result<String> {
    let mut text = text.to_owned();
    for (name, value) in fields {
        let record = Json::parse(&text)?;
        let Some((last_key, last_value)) = record.iter_members().last() else {
            return Err(Error::new(Code::InvalidRecord, "record", "this is not a record"));
        };
        let before = &text[..last_key.span().start];
        let indent = &before[before.trim_end().len()..];
        let spelled = format!("{value:#}").replace('\n', indent);
        let end = last_value.span().end;
        let (span, new) = match record.get(&name) {
            Some(old) if old.to_value() == value => continue,
            None if value.is_null() => continue,
            Some(old) => (old.span(), spelled),
            None => (end..end, format!(",{indent}{}: {spelled}", Value::from(name))),
        };
        text.replace_range(span, &new);
    }
    Ok(text)
}
