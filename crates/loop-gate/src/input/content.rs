//! Reading a file whose kind is not known.

use std::path::Path;

use loop_json::Json;
use loop_schema::input::{Encoding, Limit, Syntax, decode, opens_as_json};
use loop_schema::{Code, Error, Finding, Result};
use loop_state::Document;
use loop_store::STORE_FILE;

use crate::input::{self, FileKind};

/// Endings of the copies that editors, patches and our own interrupted writes leave.
const LEFTOVERS: [&str; 8] =
    [".loops.editing", "~", ".bak", ".orig", ".rej", ".swp", ".tmp", ".old"];

#[derive(Debug)]
pub(crate) enum Content {
    Store(String, Encoding),
    Record(String),
    State(String, Document),
    /// A policy that could be read, with its warnings.
    Policy(Vec<Finding>),
    /// Nothing to check, and why.
    Skipped(&'static str),
}

/// How much of a file in a directory is examined, which depends on its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Look {
    /// It may be any kind of file that we read.
    Whole,
    /// It is read only if it starts like a state record.
    Opening,
    Not,
}

impl Look {
    pub(crate) fn at(name: &str) -> Self {
        match Syntax::of_name(name) {
            _ if LEFTOVERS.iter().any(|ending| name.ends_with(ending)) => Self::Not,
            _ if name.ends_with(".jsonl") || name.ends_with(".ndjson") => Self::Opening,
            Some(_) if !name.starts_with('.') => Self::Whole,
            Some(_) | None => Self::Opening,
        }
    }
}

/// Recognises a state record or a calendar by the start of a file with an unusual name. Source code
/// that only quotes a record does not count.
pub(crate) fn kind_by_opening(name: &str, opening: &[u8]) -> Option<FileKind> {
    let text = ascii_only(opening);
    let lines =
        text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with(['#', '-']));
    let start: Vec<_> = lines.take(3).collect();
    let text = if Syntax::of_name(name).is_some() { text.clone() } else { start.join("\n") };
    let kind = FileKind::of(name, &text);
    (kind == FileKind::Calendar || (kind == FileKind::State && text.contains("loop_id")))
        .then_some(kind)
}

/// Reads a file and detects its kind. A file that the user named is never skipped. An unrelated
/// file that was found in a directory is skipped. `bytes` take the place of what is on disk.
pub(crate) fn sniff(path: &Path, is_named: bool, bytes: Option<Vec<u8>>) -> Result<Content> {
    read(path, is_named, bytes).map_err(|error| error.in_file(input::name(path)))
}

fn read(path: &Path, is_named: bool, given: Option<Vec<u8>>) -> Result<Content> {
    let name = input::file_name(path);
    let kind_of =
        |text: &str| if name == STORE_FILE { FileKind::Store } else { FileKind::of(&name, text) };
    let mut shown = FileKind::Unclear;
    let mut limit_of = |opening: &[u8]| {
        let opening = ascii_only(opening);
        shown = kind_of(&opening);
        // Only a store may be large, and its first key need not tell.
        match shown {
            FileKind::Record | FileKind::State | FileKind::Policy => Limit::Record,
            FileKind::Store | FileKind::Calendar => Limit::Store,
            FileKind::Audit | FileKind::Foreign | FileKind::Unclear => {
                let may_be_large =
                    !is_named || opens_as_json(&opening) || opening.trim().is_empty();
                if may_be_large { Limit::Store } else { Limit::Record }
            }
        }
    };
    let bytes = match given {
        Some(bytes) => {
            limit_of(&bytes[..bytes.len().min(1 << 16)]).admit(bytes.len() as u64).map(|()| bytes)
        }
        None => input::bytes(path, limit_of),
    };
    let bytes = match bytes {
        _ if shown == FileKind::Calendar => return calendar(is_named),
        Err(error) if !is_named && error.code() == Code::LimitExceeded && is_other(shown) => {
            return Ok(Content::Skipped(FOREIGN));
        }
        bytes => bytes?,
    };
    if !is_named && shown != FileKind::Store && is_misencoded(&bytes) {
        let text = ascii_only(&bytes);
        if is_other(kind_of(&text)) && !text.trim().is_empty() {
            return Ok(Content::Skipped(FOREIGN));
        }
    }
    let (text, encoding) = decode(bytes)?;
    let kind = kind_of(&text);
    let fits = Limit::Record.admit(text.len() as u64);
    let is_json = Syntax::of_name(&name) == Some(Syntax::Json) || opens_as_json(&text);
    let state = |text: String| {
        if is_json && !opens_as_json(&text) {
            Json::parse(&text)?;
        }
        input::state(path, &text).map(|record| Content::State(text, record))
    };
    let record = |text: String| {
        fits.clone()?;
        Json::parse(&text)?;
        Ok(Content::Record(text))
    };
    match kind {
        FileKind::Store => Ok(Content::Store(text, encoding)),
        FileKind::Record => record(text),
        FileKind::State => state(text),
        FileKind::Policy => {
            input::policy_at(path, &text).map(|policy| Content::Policy(policy.findings().into()))
        }
        FileKind::Calendar => calendar(is_named),
        FileKind::Audit | FileKind::Foreign | FileKind::Unclear if is_named => {
            if is_json {
                record(text)
            } else {
                state(text)
            }
        }
        FileKind::Audit => Ok(Content::Skipped("it is an audit record, which --audit reads")),
        // A truncated record may have no recognisable keys, so this file is skipped only if it
        // parses.
        FileKind::Unclear if fits.is_ok() && is_json => {
            record(text).map(|_| Content::Skipped(FOREIGN))
        }
        FileKind::Unclear if fits.is_ok() => {
            let record = input::state(path, &text)?;
            let is_state = record.loop_id().is_some();
            Ok(if is_state { Content::State(text, record) } else { Content::Skipped(FOREIGN) })
        }
        FileKind::Foreign | FileKind::Unclear => Ok(Content::Skipped(FOREIGN)),
    }
}

const FOREIGN: &str = "it is not a store, record or state file";
pub(crate) const CALENDAR: &str = "it is a calendar; `loops import` turns its series into loops";

fn calendar(is_named: bool) -> Result<Content> {
    match is_named {
        true => {
            Err(Error::new(Code::ParseError, "calendar", format!("cannot check this: {CALENDAR}")))
        }
        false => Ok(Content::Skipped(CALENDAR)),
    }
}

fn is_other(kind: FileKind) -> bool {
    match kind {
        FileKind::Audit | FileKind::Calendar | FileKind::Foreign | FileKind::Unclear => true,
        FileKind::Store | FileKind::Record | FileKind::State | FileKind::Policy => false,
    }
}

pub(crate) fn is_misencoded(bytes: &[u8]) -> bool {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    is_malformed || text.contains('\0')
}

/// Keeps only the ASCII bytes other than NUL. Keys are ASCII, so this makes them readable in any
/// encoding. It also drops a byte-order mark.
pub(crate) fn ascii_only(bytes: &[u8]) -> String {
    bytes.iter().filter(|byte| (1..0x80).contains(*byte)).map(|&byte| char::from(byte)).collect()
}
