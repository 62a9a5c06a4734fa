//! Writing records. A file is replaced atomically, so a crash never leaves it half-written.

use std::fs;
use std::path::Path;
use std::time::Duration;

use loop_files::{Limit, create_folder, read_bytes, write};
use loop_gate::layout::RUNS;
use loop_json::Json;
use loop_schema::input::decode;
use loop_schema::{Code, Error, Result};
use serde::Serialize;
use serde_json::Value;

/// How long to wait for another writer in the same directory.
pub(crate) const LOCK_TIMEOUT: Duration = Duration::from_secs(30);

/// The new values of some fields of a record.
pub(crate) type Fields = Vec<(String, Value)>;

/// Replaces or creates a file with what `change` makes of its bytes.
pub(crate) fn replace(
    path: &Path,
    change: impl FnMut(Option<Vec<u8>>) -> Result<Vec<u8>>,
) -> Result<()> {
    let directory = path.parent().unwrap_or(path);
    create_directory(directory)?;
    // A temporary file in `runs/` would make that directory look changed.
    let staging = directory.parent().filter(|_| directory.ends_with(RUNS));
    write(path, staging, LOCK_TIMEOUT, change)
}

/// Gives a file this content, whatever a command has left at its path.
pub(crate) fn overwrite(path: &Path, bytes: &[u8]) -> Result<()> {
    match read_bytes(path, Limit::Record) {
        Ok(found) if found == bytes => return Ok(()),
        Ok(_) => {}
        // It may be too large to read, or not be a regular file.
        Err(_) => drop(fs::remove_file(path).or_else(|_| fs::remove_dir(path))),
    }
    replace(path, |_| Ok(bytes.into()))
}

/// Creates a file, and fails with `code` if it exists.
pub(crate) fn create(path: &Path, text: &str, code: Code) -> Result<()> {
    replace(path, |old| match old {
        None => Ok(text.into()),
        Some(_) => Err(Error::new(code, "file", "this file exists already, and is left as it is")),
    })
}

/// A file's bytes after a change to its text. The encoding stays the same.
pub(crate) fn with_text(
    bytes: Vec<u8>,
    change: impl FnOnce(&str) -> Result<String>,
) -> Result<Vec<u8>> {
    let (text, encoding) = decode(bytes)?;
    Ok(encoding.encode(&change(&text)?))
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
pub(crate) fn with_fields(text: &str, fields: Fields) -> Result<String> {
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
