//! One file that holds a loop, a graph or a task, or that should.

use std::path::{Path, PathBuf};

use loop_gate::layout::tagged_kind;
use loop_json::{Json, Members};
use loop_schema::check::first_fault;
use loop_schema::{Code, Error, LoopId, OccurrenceKey, RecordKind, Result};

/// A file that parses as a record, and may have an invalid field.
#[derive(Debug)]
pub(crate) struct Record {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    pub(crate) kind: RecordKind,
    /// A loop's own id, or the id of the loop that a task belongs to.
    pub(crate) loop_id: Option<LoopId>,
    pub(crate) key: Option<OccurrenceKey>,
    /// Its first invalid field.
    pub(crate) fault: Option<Error>,
}

/// A file in a record's place that cannot be read as one.
#[derive(Debug)]
pub(crate) struct Damage {
    pub(crate) error: Error,
    pub(crate) kind: RecordKind,
    /// The loop that its path names. A task with none may be a run of any loop.
    pub(crate) loop_id: Option<LoopId>,
}

impl Record {
    /// A file in the place of a record of this kind.
    pub(crate) fn in_place(path: &Path, text: String, kind: RecordKind) -> Result<Self> {
        let about = inspect(path, &text, kind, |members| {
            (members.parsed(owner_field(kind)), members.parsed("occurrence_key"))
        });
        let ((loop_id, key), fault) = about?;
        Ok(Self { path: path.into(), text, kind, loop_id, key, fault })
    }

    /// A file anywhere else, if it declares itself to be a record.
    pub(crate) fn elsewhere(path: &Path) -> Option<Self> {
        let text = read_text(path).ok()?;
        let kind = tagged_kind(&Json::parse(&text).ok()?.members()?)?;
        Self::in_place(path, text, kind).ok()
    }
}

/// Parses a record once, and returns what `take` makes of its fields, with its first fault.
pub(super) fn inspect<T>(
    path: &Path,
    text: &str,
    kind: RecordKind,
    take: impl FnOnce(&Members<'_>) -> T,
) -> Result<(T, Option<Error>)> {
    let json = Json::parse(text).map_err(|error| Error::from(error).in_file(path))?;
    let Some(members) = json.members() else {
        let message = "a record belongs here, but this is not one; restore or remove the file";
        return Err(Error::new(Code::InvalidRecord, "record", message).in_file(path));
    };
    let fault = first_fault(kind, json, &members).map(|fault| {
        let message = format!("invalid at `{}`: {}", fault.finding.path, fault.finding.message);
        let error = Error::new(Code::InvalidRecord, fault.finding.path, message);
        error.at_offset(text, fault.offset).in_file(path)
    });
    Ok((take(&members), fault))
}

pub(super) fn owner_field(kind: RecordKind) -> &'static str {
    if kind == RecordKind::Task { "loop_ref" } else { "loop_id" }
}

pub(super) fn read_text(path: &Path) -> Result<String> {
    loop_files::read_text(path, loop_files::Limit::Record).map(|(text, _)| text)
}
