//! Reading one file, and telling whether it is a record.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use loop_json::Json;
use loop_schema::check::first_fault;
use loop_schema::input::{Limit, Syntax, decode, opens_as_json, read_limited};
use loop_schema::{Code, Error, RecordKind, Result};
use loop_store::internal::kind_of;
use walkdir::WalkDir;

use super::scan::RecordFile;
use super::{Damage, LOOP_FILE, RUNS, Scan, StateFile};
use crate::input::content::{Content, Look, ascii_only, kind_by_opening, sniff};
use crate::input::{self, FileKind, file_name};

/// What one thread has read. Each of `scan.files` has its text in `texts`.
#[derive(Default)]
pub(super) struct Part {
    pub(super) scan: Scan,
    pub(super) texts: Vec<String>,
}

/// Whether one of the first files near the top of a directory is a loop's record.
pub(super) fn has_loop_record(directory: &Path) -> bool {
    let entries = WalkDir::new(directory).max_depth(3).into_iter().flatten().take(1000);
    let mut files = entries.filter(|entry| entry.file_type().is_file());
    files.any(|entry| {
        let is_loop = |text: &str| Ok(Json::parse(text)?.members().and_then(|it| kind_of(&it)));
        entry.path().extension().is_some_and(|extension| extension == "json")
            && input::parse(entry.path(), is_loop) == Ok(Some(RecordKind::Loop))
    })
}

impl Part {
    pub(super) fn read(root: &Path, paths: &[Result<PathBuf>]) -> Self {
        let mut part = Self::default();
        for path in paths {
            let added = path
                .as_ref()
                .map_err(Error::clone)
                .and_then(|path| part.add(root, path).map_err(|error| error.in_file(path)));
            part.scan.damage.extend(added.err().map(|error| Damage::unparsed(root, error)));
        }
        part
    }

    fn add(&mut self, root: &Path, path: &Path) -> Result<()> {
        if Look::at(&file_name(path)) != Look::Whole && !may_be_record(path)? {
            return Ok(());
        }
        // Nearly every file is a run, which one pass can recognise.
        if quick_read(path).is_some_and(|text| self.add_record(root, path, text, true)) {
            return Ok(());
        }
        let is_record = match sniff(path, false)? {
            Content::Record(text) => self.add_record(root, path, text, false),
            Content::State(_, record) if record.loop_id().is_none() => {
                let message = "this state record has no `loop_id`; add the id of its loop";
                return Err(Error::new(Code::InvalidState, "loop_id", message));
            }
            Content::State(_, record) => {
                self.scan.states.push(StateFile { path: path.into(), record });
                true
            }
            // Broken JSON may look like another program's file and still be a damaged run.
            Content::Skipped(_) if Syntax::of_name(&file_name(path)) == Some(Syntax::Json) => {
                input::parse(path, |text| Ok(Json::parse(text).map(|_| false)?))?
            }
            Content::Store(..) | Content::Policy(_) | Content::Skipped(_) => false,
        };
        if !is_record && is_place_of_record(path) {
            let message = "a record belongs here, but this is not one; restore or remove the file";
            return Err(Error::new(Code::InvalidRecord, "record", message));
        }
        Ok(())
    }

    /// Returns whether the text is a loop, a graph or a task.
    fn add_record(&mut self, root: &Path, path: &Path, text: String, needs_tag: bool) -> bool {
        let Ok(json) = Json::parse(&text) else { return false };
        let members = json.members().unwrap_or_default();
        let is_tagged =
            |kind: &RecordKind| members.get("schema").is_some_and(|it| it.is(kind.schema()));
        let Some(kind) = kind_of(&members).filter(|kind| !needs_tag || is_tagged(kind)) else {
            return false;
        };
        let file = RecordFile {
            path: path.into(),
            kind,
            loop_id: members.parsed(if kind == RecordKind::Task { "loop_ref" } else { "loop_id" }),
            key: members.parsed("occurrence_key"),
        };
        if let Some(fault) = first_fault(kind, json, &members) {
            let message = format!("invalid at `{}`: {}", fault.finding.path, fault.finding.message);
            let error = Error::new(Code::InvalidRecord, fault.finding.path, message);
            let error = error.at_offset(&text, fault.offset).in_file(path);
            self.scan.damage.push(Damage::invalid(root, &file, &members, error));
        }
        self.scan.files.push(file);
        self.texts.push(text);
        true
    }
}

/// The text of a small file, or `None` to let `sniff` say what is wrong with it.
fn quick_read(path: &Path) -> Option<String> {
    let bytes = read_limited(File::open(path).ok()?, 0, Limit::Record).ok()?;
    let (mut text, _) = decode(bytes).ok()?;
    text.shrink_to_fit();
    Some(text)
}

/// Whether a file with an unusual name starts as a record does.
fn may_be_record(path: &Path) -> Result<bool> {
    let (name, mut opening) = (file_name(path), Vec::new());
    let read = |file: File| file.take(1 << 12).read_to_end(&mut opening);
    File::open(path).and_then(read).map_err(|error| Error::io("read", &error))?;
    let text = ascii_only(&opening);
    Ok(kind_by_opening(&name, &opening) == Some(FileKind::State)
        || FileKind::of(&name, &text) == FileKind::Record
        || is_among_runs(path) && opens_as_json(&text))
}

fn is_place_of_record(path: &Path) -> bool {
    path.ends_with(LOOP_FILE)
        || is_among_runs(path) && Syntax::of_name(&file_name(path)) == Some(Syntax::Json)
}

pub(super) fn is_among_runs(path: &Path) -> bool {
    path.parent().is_some_and(|parent| parent.ends_with(RUNS))
}
