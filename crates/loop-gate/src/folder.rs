//! The records of a records folder, whatever their names, and its damaged files.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use loop_files::{files_where, read_bytes};
use loop_json::Json;
use loop_schema::input::{Limit, Syntax, opens_as_json};
use loop_schema::{Code, Error, RecordKind, Result};
use loop_store::internal::kind_of;

use crate::input::content::{Content, Look, ascii_only, kind_by_opening, sniff};
use crate::input::{self, FileKind, file_name};

#[derive(Default)]
pub(crate) struct Scan {
    /// The loops, graphs and tasks that parse.
    pub(crate) records: Vec<PathBuf>,
    /// The files that cannot be read, other than state records.
    pub(crate) damage: Vec<Error>,
}

impl Scan {
    pub(crate) fn of(root: &Path) -> Self {
        let mut scan = Self::default();
        for path in files_where(root, |path| Look::at(&file_name(path)) != Look::Not) {
            match path.and_then(|path| scan.add(&path).map_err(|error| error.in_file(path))) {
                Err(error) if !was_state(error.file().unwrap_or(root)) => scan.damage.push(error),
                Ok(()) | Err(_) => {}
            }
        }
        scan
    }

    fn add(&mut self, path: &Path) -> Result<()> {
        let name = file_name(path);
        if Look::at(&name) != Look::Whole && !may_be_record(path)? {
            return Ok(());
        }
        let is_json = Syntax::of_name(&name) == Some(Syntax::Json);
        match sniff(path, false)? {
            Content::Record(text) if is_record(&text) => {
                self.records.push(path.into());
                return Ok(());
            }
            Content::State(..) => return Ok(()),
            // Broken JSON may look like another program's file and still be a damaged run.
            Content::Skipped(_) if is_json => {
                input::parse(path, |text| Ok(Json::parse(text).map(drop)?))?;
            }
            Content::Record(_) | Content::Store(..) | Content::Policy(_) | Content::Skipped(_) => {}
        }
        if name == "loop.json" || (is_among_runs(path) && is_json) {
            let message = "a record belongs here, but this is not one; restore or remove the file";
            return Err(Error::new(Code::InvalidRecord, "record", message));
        }
        Ok(())
    }
}

fn is_record(text: &str) -> bool {
    Json::parse(text).ok().and_then(|json| kind_of(&json.members()?)).is_some()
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

/// Whether a damaged file was probably a state record.
fn was_state(path: &Path) -> bool {
    let text = ascii_only(&read_bytes(path, Limit::Record).unwrap_or_default());
    let name = file_name(path);
    let kinds = [RecordKind::Task, RecordKind::Loop, RecordKind::Graph];
    if name == "loop.json" || kinds.iter().any(|kind| text.contains(kind.schema())) {
        return false;
    }
    FileKind::of(&name, &text) == FileKind::State
        || matches!(Syntax::of_name(&name), Some(Syntax::Yaml | Syntax::Markdown))
}

fn is_among_runs(path: &Path) -> bool {
    path.parent().is_some_and(|parent| parent.ends_with("runs"))
}
