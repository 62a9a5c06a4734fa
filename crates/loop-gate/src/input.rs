//! Reading what the user names: a file, a pipe, or `-` for stdin.

pub(crate) mod content;
mod kind;

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use loop_files::{read_bytes, read_text};
use loop_schema::input::{Encoding, Limit, Syntax, decode, read_limited};
use loop_schema::{Code, Error, Finding, Result};
use loop_state::{Document, Policy, PolicyFile, Search};
use loop_store::STORE_FILE;

pub(crate) use kind::FileKind;
pub use kind::is_calendar;

/// How many bytes are looked at to tell an input's kind.
const OPENING: u64 = 1 << 16;

/// The name that findings and errors give an input.
pub fn name(path: &Path) -> &Path {
    if path.as_os_str() == "-" { Path::new("<stdin>") } else { path }
}

/// Reads a record, state or policy file, and hands its text to `parse`.
pub fn parse<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    read(path, |_| Limit::Record)
        .and_then(|(text, _)| parse(&text))
        .map_err(|error| error.in_file(name(path)))
}

/// Reads an input whose size limit `limit_of` can tell from its first bytes.
pub fn read(path: &Path, limit_of: impl FnOnce(&[u8]) -> Limit) -> Result<(String, Encoding)> {
    bytes(path, limit_of).and_then(decode).map_err(|error| error.in_file(name(path)))
}

/// Like [`read`], without decoding.
pub fn bytes(path: &Path, limit_of: impl FnOnce(&[u8]) -> Limit) -> Result<Vec<u8>> {
    let unreadable = |error| Error::io("read", &error);
    let opening_of = |input: &mut dyn Read| {
        let mut opening = Vec::new();
        input.take(OPENING).read_to_end(&mut opening).map(|_| opening).map_err(unreadable)
    };
    let read = || {
        let mut input: Box<dyn Read> = match fs::metadata(path) {
            _ if path.as_os_str() == "-" => Box::new(io::stdin().lock()),
            // A store must be a regular file, and the error says so.
            Ok(found) if !found.is_file() && file_name(path) == STORE_FILE => {
                return read_bytes(path, Limit::Store);
            }
            Ok(found) if !found.is_file() => Box::new(File::open(path).map_err(unreadable)?),
            Ok(_) => {
                let mut file = File::open(path).map_err(unreadable)?;
                let limit = limit_of(&opening_of(&mut file)?);
                // On some systems, every handle to `/dev/stdin` shares one file position.
                file.rewind().map_err(unreadable)?;
                return read_bytes(path, limit);
            }
            // Its error tells a dangling link from a missing file.
            Err(_) => return read_bytes(path, limit_of(&[])),
        };
        let opening = opening_of(&mut input)?;
        // At a terminal, reading on would wait for a second end of input.
        let rest = input.take(if (opening.len() as u64) < OPENING { 0 } else { u64::MAX });
        read_limited(opening.as_slice().chain(rest), 0, limit_of(&opening))
    };
    read().map_err(|error| error.in_file(name(path)))
}

/// Whether a path is a directory, and not `-`.
pub fn is_folder(path: &Path) -> bool {
    path.as_os_str() != "-" && path.is_dir()
}

/// The last part of a path.
pub fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// Sets `path` as the file of each finding that has none.
pub fn in_file(mut findings: Vec<Finding>, path: &Path) -> Vec<Finding> {
    let file = Some(name(path).to_string_lossy().into());
    for finding in findings.iter_mut().filter(|finding| finding.file.is_none()) {
        finding.file.clone_from(&file);
    }
    findings
}

fn is_markdown(path: &Path) -> bool {
    Syntax::of_name(&file_name(path)) == Some(Syntax::Markdown)
}

/// Reads a state record. Markdown with no record block gets its own error, in place of a confusing
/// YAML one.
pub fn state(path: &Path, text: &str) -> Result<Document> {
    let record = Document::parse(text);
    if is_markdown(path)
        && !loop_state::internal::has_block(text)
        && !record.as_ref().is_ok_and(|record| record.loop_id().is_some())
    {
        let message = "no fenced YAML or JSON block of this file has the key `loop_state`; add one";
        return Err(Error::new(Code::ParseError, "markdown", message));
    }
    record.map(|record| record.in_file(std::path::absolute(path).unwrap_or_else(|_| path.into())))
}

/// The policies as one, and their warnings.
pub fn policies(paths: &[PathBuf]) -> Result<(Policy, Vec<Finding>)> {
    let (mut files, mut warnings) = (Vec::new(), Vec::new());
    for path in paths {
        let file = parse(path, |text| policy_at(path, text))?;
        warnings.extend(in_file(file.findings().into(), path));
        files.push(file);
    }
    Ok((Policy::merge(files)?, warnings))
}

pub(crate) fn policy_at(path: &Path, text: &str) -> Result<PolicyFile> {
    PolicyFile::parse(text, |file, search| policy_source(path, file, search))
}

/// The text file of one of a policy's sources, which is looked up from the policy's directory.
pub fn policy_source(policy: &Path, file: &str, search: Search) -> Result<String> {
    let folder = policy.parent().unwrap_or(Path::new(""));
    let found = match search {
        Search::Beside => None,
        Search::Upward => {
            let folder = fs::canonicalize(folder.join(".")).unwrap_or_default();
            let mut places = folder.ancestors().map(|folder| folder.join(file));
            places.find(|place| fs::symlink_metadata(place).is_ok())
        }
    };
    Ok(read_text(&found.unwrap_or_else(|| folder.join(file)), Limit::Record)?.0)
}
