//! Every file below a path, whatever its name, as it is on disk or as it is staged.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use loop_schema::{Error, Result};
use walkdir::{DirEntry, WalkDir};

use crate::layout::{FOLDER_NAME, JOURNAL};
use crate::{Notes, input, staged::Stage};

/// A file to read.
#[derive(Clone)]
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    /// Its staged content, if that is to be read and may differ from what is on disk.
    pub(crate) staged: Option<Vec<u8>>,
}

impl Source {
    pub(crate) fn on_disk(path: PathBuf) -> Self {
        Self { path, staged: None }
    }

    pub(crate) fn open(self) -> Result<Box<dyn Read>> {
        Ok(match self.staged {
            Some(bytes) => Box::new(Cursor::new(bytes)),
            None if self.path.as_os_str() == "-" => Box::new(io::stdin()),
            None => {
                Box::new(File::open(&self.path).map_err(|error| unreadable(&self.path, &error))?)
            }
        })
    }
}

/// The file at `root`, or all files below it, and an error for each that cannot be listed. Only
/// `.git` and the journal of a records folder are left out.
pub(crate) fn all_files(
    root: &Path,
    is_records_folder: bool,
    stage: Option<&mut Stage>,
    note: Notes<'_>,
) -> Vec<Result<Source>> {
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    if input::is_folder(root) {
        let is_journal = |entry: &DirEntry| {
            let is_in_records =
                entry.path().parent().is_some_and(|parent| parent.ends_with(FOLDER_NAME));
            entry.file_name() == JOURNAL
                && (is_in_records || (is_records_folder && entry.depth() == 1))
        };
        let is_listed = |entry: &DirEntry| {
            entry.depth() == 0 || !(entry.file_name() == ".git" || is_journal(entry))
        };
        for entry in WalkDir::new(root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_listed)
        {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
                Ok(entry) => errors
                    .push(unreadable(entry.path(), &io::Error::other("it is not a regular file"))),
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    errors.push(
                        loop_files::dangling_link(&path)
                            .unwrap_or_else(|| unreadable(&path, &error.into())),
                    );
                }
            }
        }
    } else if stage.is_none() || root.exists() {
        files.push(root.into());
    }
    let mut sources = match stage {
        Some(stage) => stage.sources(root, files, note).unwrap_or_else(|error| vec![Err(error)]),
        None => files.into_iter().map(|path| Ok(Source::on_disk(path))).collect(),
    };
    if sources.is_empty() && !root.exists() {
        sources.push(Ok(Source::on_disk(root.into())));
    }
    sources.splice(..0, errors.into_iter().map(Err));
    sources
}

pub(crate) fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::io("read", error).in_file(input::name(path))
}
