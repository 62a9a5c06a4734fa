//! Reading what the user names: a file, a pipe, or `-` for stdin.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use loop_schema::internal::{Encoding, Limit, decode, read_limited};
use loop_schema::{Code, Error, Result};
use loop_state::{Document, Policy};

/// The name that findings and errors give an input.
pub(crate) fn name(path: &Path) -> &Path {
    if path.as_os_str() == "-" { Path::new("<stdin>") } else { path }
}

/// Reads a record, state or policy file, and hands its text to `parse`.
pub(crate) fn parse<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    read(path, |_| Limit::Record)
        .and_then(|(text, _)| parse(&text))
        .map_err(|error| error.in_file(name(path)))
}

/// Reads an input whose size limit `limit_of` can tell from its first bytes.
pub(crate) fn read(
    path: &Path,
    limit_of: impl FnOnce(&[u8]) -> Limit,
) -> Result<(String, Encoding)> {
    let unreadable = |error| Error::io("read", &error);
    let read = || {
        let (mut input, size): (Box<dyn Read>, _) = if path.as_os_str() == "-" {
            (Box::new(io::stdin().lock()), 0)
        } else {
            let file = File::open(path).map_err(unreadable)?;
            let size = file.metadata().map_err(unreadable)?.len();
            (Box::new(file), size)
        };
        let mut opening = Vec::new();
        input.by_ref().take(1 << 16).read_to_end(&mut opening).map_err(unreadable)?;
        // At a terminal, reading on would wait for a second end of input.
        let rest = input.take(if opening.len() < 1 << 16 { 0 } else { u64::MAX });
        decode(read_limited(opening.as_slice().chain(rest), size, limit_of(&opening))?)
    };
    read().map_err(|error| error.in_file(name(path)))
}

pub(crate) fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|ending| {
        ending.eq_ignore_ascii_case("md") || ending.eq_ignore_ascii_case("markdown")
    })
}

/// Reads a state record. Markdown with no block would otherwise fail as baffling YAML.
pub(crate) fn state(path: &Path, text: &str) -> Result<Document> {
    let record = Document::parse(text);
    if is_markdown(path)
        && !loop_state::internal::has_block(text)
        && !record.as_ref().is_ok_and(|record| record.loop_id().is_some())
    {
        let message = "no fenced YAML block of this file has the key `loop_state`; add one";
        return Err(Error::new(Code::ParseError, "markdown", message));
    }
    record
}

pub(crate) fn policy(path: Option<&Path>) -> Result<Policy> {
    path.map_or_else(|| Ok(Policy::default()), |path| parse(path, |text| policy_at(path, text)))
}

/// A `text_file` is relative to its policy.
pub(crate) fn policy_at(path: &Path, text: &str) -> Result<Policy> {
    let folder = path.parent().unwrap_or(Path::new(""));
    Policy::parse(text, |file| {
        Ok(loop_store::internal::read_text(&folder.join(file), Limit::Record)?.0)
    })
}
