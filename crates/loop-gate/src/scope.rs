//! Which files of a repository's history are followed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use loop_schema::input::decode;
use loop_schema::{Code, Error, Result};
use loop_state::Version;
use loop_store::STORE_FILE;

use crate::files::{Files, real};
use crate::git::{Entry, Repository, no_history};
use crate::input::FileKind;
use crate::input::content::{Look, ascii_only, is_misencoded, kind_by_opening};
use crate::layout::{FOLDER_NAME, Place};

/// The checked part of one repository. Its paths are spelt as Git spells them.
pub(crate) struct Scope {
    pub(crate) repository: Repository,
    /// The files and directories that were named.
    named: Vec<Vec<u8>>,
    /// The records folders among those, and below them.
    folders: Vec<Vec<u8>>,
    /// The files that hold a record today.
    records: BTreeSet<Vec<u8>>,
    current_dir: PathBuf,
}

/// What a version of a file turned out to be.
pub(crate) enum Read {
    Record(Version),
    /// It is meant as a record, and cannot be followed.
    Unreadable(Vec<u8>),
    Other,
}

impl Scope {
    /// One scope for each repository, since a directory may contain other repositories or link into
    /// them.
    pub(crate) fn all(paths: &[&Path], files: &Files) -> Result<Vec<Self>> {
        if paths.is_empty() || paths.iter().any(|path| path.as_os_str() == "-") {
            let message =
                "--since needs the files or directories of the state records, and not stdin";
            return Err(Error::new(Code::Usage, "since", message));
        }
        let named = paths.iter().map(|path| (*path, real(path), false));
        let records = files.states.iter().map(|state| (&*state.path, state.real.clone(), true));
        let (mut scopes, current_dir) = (BTreeMap::new(), real(Path::new(".")));
        for (path, real, is_record) in named.chain(records) {
            let message = "this is in no Git repository, so it has no history; commit it to one, or use --previous";
            let repository =
                Repository::around(&real).ok_or_else(|| no_history(message).in_file(path))?;
            let scope = scopes.entry(repository.root.clone()).or_insert_with(|| Self {
                folders: files.folders.iter().filter_map(|it| repository.git_path(it)).collect(),
                repository,
                named: Vec::new(),
                records: BTreeSet::new(),
                current_dir: current_dir.clone(),
            });
            let spelt = scope.repository.git_path(&real).unwrap_or_default();
            if is_record {
                scope.records.insert(spelt);
            } else {
                scope.named.push(spelt);
            }
        }
        // A linked directory or a nested repository may have had a record deleted too.
        for folder in linked_or_nested(paths) {
            let repository = Repository::around(&folder);
            if let Some(scope) = repository.and_then(|around| scopes.get_mut(&around.root)) {
                scope.named.extend(scope.repository.git_path(&folder));
            }
        }
        Ok(scopes.into_values().collect())
    }

    pub(crate) fn records(&self) -> impl Iterator<Item = &Vec<u8>> {
        self.records.iter()
    }

    /// Whether today's check would have looked at a file of this name.
    pub(crate) fn covers(&self, path: &[u8]) -> bool {
        let is_under = |named: &Vec<u8>| match below(named, path) {
            Some([]) => true,
            Some(rest) => is_walked(rest) && may_be_record(path),
            None => false,
        };
        let may_hold_state =
            matches!(self.place(path), None | Some(Place::State(_) | Place::Elsewhere(_)));
        self.records.contains(path) || (may_hold_state && self.named.iter().any(is_under))
    }

    /// What belongs at a path, if it is in a records folder.
    pub(crate) fn place(&self, path: &[u8]) -> Option<Place> {
        let rest = self.folders.iter().find_map(|folder| below(folder, path))?;
        Some(Place::of(Path::new(&*String::from_utf8_lossy(rest))))
    }

    /// Whether a file of a records folder is outside the usual places, and is no state record today.
    pub(crate) fn is_stray(&self, path: &[u8]) -> bool {
        matches!(self.place(path), Some(Place::Elsewhere(_))) && !self.records.contains(path)
    }

    /// Whether to read a file that no commit has changed. That spares most source code.
    pub(crate) fn may_have_been_record(&self, path: &[u8]) -> bool {
        self.records.contains(path)
            || is_likely_record(path)
            || !self.repository.on_disk(path).exists()
    }

    /// Reads a version of a file, through Git's filter if it has one.
    pub(crate) fn load(&self, entry: &Entry) -> Result<Read> {
        let (path, stored) = (&*entry.path, self.repository.blob(&entry.blob)?);
        let is_record = self.records.contains(path);
        if !self.repository.is_filtered(path) || !(is_record || is_likely_record(path)) {
            return Ok(self.read(path, stored));
        }
        let bytes = self.repository.checked_out(entry)?;
        let kind = FileKind::of(&name(path), &ascii_only(&bytes));
        // A filter that is not set up changes nothing.
        let is_raw =
            bytes == stored && !bytes.is_empty() && (is_record || kind == FileKind::Unclear);
        if kind != FileKind::State && (is_raw || is_garbled(&bytes)) && self.covers(path) {
            let message = "a version of this file cannot be read through its Git filter; set the filter up, as `git-crypt unlock` does";
            return Err(no_history(message).in_file(self.show(path)));
        }
        Ok(self.read(path, bytes))
    }

    /// The part of `path` below a checked directory that contains it.
    pub(crate) fn within_named<'p>(&self, path: &'p [u8]) -> Option<&'p [u8]> {
        self.named.iter().filter_map(|named| below(named, path)).find(|rest| !rest.is_empty())
    }

    pub(crate) fn read(&self, path: &[u8], bytes: Vec<u8>) -> Read {
        let name = name(path);
        let is_known = self.records.contains(path) || self.named.iter().any(|named| named == path);
        let opening = &bytes[..bytes.len().min(1 << 12)];
        if !is_known
            && Look::at(&name) != Look::Whole
            && kind_by_opening(&name, opening) != Some(FileKind::State)
        {
            return Read::Other;
        }
        let is_meant = |text: &str| {
            self.records.contains(path) || FileKind::of(&name, text) == FileKind::State
        };
        if std::str::from_utf8(&bytes).is_err() && !is_meant(&ascii_only(&bytes)) {
            return Read::Other;
        }
        let record = match decode(bytes.clone()) {
            Ok((text, _)) if !is_meant(&text) => return Read::Other,
            text => text.and_then(|(text, _)| Version::parse(&text, &self.show(path))),
        };
        match record {
            Ok(version) if version.loop_id().is_some() => Read::Record(version),
            Ok(_) | Err(_) => Read::Unreadable(bytes),
        }
    }

    /// A file's path for messages: relative to the current directory if it is below it, or else
    /// absolute.
    pub(crate) fn show(&self, path: &[u8]) -> String {
        let path = self.repository.on_disk(path);
        path.strip_prefix(&self.current_dir).unwrap_or(&path).to_string_lossy().into()
    }
}

/// The real paths of the linked directories and nested repositories below `paths`. Read errors are
/// ignored, since an unreadable directory has already failed the check.
fn linked_or_nested(paths: &[&Path]) -> Vec<PathBuf> {
    let mut pending: Vec<_> = paths.iter().map(|path| real(path)).collect();
    let (mut seen, mut found) = (BTreeSet::from_iter(pending.clone()), Vec::new());
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, is_file) = (entry.path(), entry.file_type().is_ok_and(|it| it.is_file()));
            if is_file || !is_entered(entry.file_name().as_encoded_bytes()) || !path.is_dir() {
                continue;
            }
            let target = real(&path);
            if target != path || path.join(".git").exists() {
                found.push(target.clone());
            }
            pending.extend(seen.insert(target.clone()).then_some(target));
        }
    }
    found
}

/// Whether a walk from a directory reaches this path below it.
fn is_walked(path: &[u8]) -> bool {
    path.rsplit(|&byte| byte == b'/').skip(1).all(is_entered)
}

/// Whether a walk enters a directory of this name.
pub(crate) fn is_entered(name: &[u8]) -> bool {
    !name.starts_with(b".") || name == FOLDER_NAME.as_bytes()
}

pub(crate) fn may_be_record(path: &[u8]) -> bool {
    let name = name(path);
    name != STORE_FILE && Look::at(&name) != Look::Not
}

/// Whether a file has a usual name for a record.
pub(crate) fn is_likely_record(path: &[u8]) -> bool {
    may_be_record(path) && Look::at(&name(path)) == Look::Whole
}

/// Whether a file is binary or encoded, as an encrypted one is, and not merely damaged.
pub(crate) fn is_garbled(bytes: &[u8]) -> bool {
    let text = ascii_only(bytes);
    let is_one_word = !text.trim().is_empty() && !text.contains([' ', ':', '{', '[', '#']);
    is_one_word
        || (is_misencoded(bytes) && (bytes.contains(&0) || text.len() * 4 < bytes.len() * 3))
}

/// The part of `path` below `folder`. It is empty if the two are equal, and `None` if `path` is
/// outside `folder`.
pub(crate) fn below<'a>(folder: &[u8], path: &'a [u8]) -> Option<&'a [u8]> {
    match path.strip_prefix(folder)? {
        rest if folder.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix(b"/"),
    }
}

fn name(path: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(path.rsplit(|&byte| byte == b'/').next().unwrap_or(path))
}
