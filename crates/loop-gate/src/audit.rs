//! `--audit`: reading the audit records in which evidence must be found.

use std::path::Path;

use loop_files::files_where;
use loop_schema::input::{Limit, Syntax};
use loop_schema::{Code, Error, Result};
use loop_state::AuditIndex;

use crate::input;

/// Reads an audit file, or all the audit files of a directory. `note` is told of the files that
/// are skipped.
pub fn read(path: &Path, note: &dyn Fn(&str)) -> Result<AuditIndex> {
    let message =
        "this directory holds no JSON, YAML or text file; name the one with the audit records";
    read_if_any(path, note)?
        .ok_or_else(|| Error::new(Code::IoError, "audit", message).in_file(path))
}

/// Like [`read_audit`](crate::read_audit), but a directory with no audit file gives `None`.
pub fn read_if_any(path: &Path, note: &dyn Fn(&str)) -> Result<Option<AuditIndex>> {
    if !input::is_folder(path) {
        return read_file(path).map(Some);
    }
    let mut index = None;
    for file in files_where(path, |file| !input::file_name(file).starts_with('.')) {
        let file = file?;
        if is_index(&file) {
            index.get_or_insert_with(AuditIndex::default).merge(read_file(&file)?);
        } else {
            note(&format!("skipped {}: an audit file is JSON, YAML or text", file.display()));
        }
    }
    Ok(index)
}

/// Whether a file may hold audit records. A README is skipped, since its lines are not references.
fn is_index(file: &Path) -> bool {
    let name = input::file_name(file).to_ascii_lowercase();
    match Syntax::of_name(&name) {
        Some(Syntax::Json | Syntax::Yaml) => true,
        Some(Syntax::Markdown) => false,
        None if name.starts_with("readme") => false,
        None => name.rsplit_once('.').is_none_or(|(_, end)| ["txt", "log", "list"].contains(&end)),
    }
}

fn read_file(path: &Path) -> Result<AuditIndex> {
    let (text, _) = input::read(path, |_| Limit::Store)?;
    AuditIndex::parse_file(&input::file_name(path), &text)
        .map_err(|error| error.in_file(input::name(path)))
}
