//! Finding the files under a directory.

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use loop_schema::{Error, Result};
use walkdir::{DirEntry, WalkDir};

use super::open::{require_regular, unreadable};

/// The files under a directory that have one of the extensions, sorted by path. Hidden files are
/// left out.
pub fn files_under(folder: &Path, extensions: &[&str]) -> Vec<Result<PathBuf>> {
    files_where(folder, |path| {
        let extension = path.extension().unwrap_or_default();
        !is_hidden(path) && extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
    })
}

/// The files under a directory that `is_wanted` accepts, sorted by path. Hidden directories are
/// skipped, except `.loops`.
///
/// Links are followed, and a file that several paths lead to is listed once. A dangling link is an
/// error, because it might have been a directory of wanted files. The exception is a link that is
/// both hidden and unwanted. A pipe that `is_wanted` accepts is an error too.
pub fn files_where(folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Vec<Result<PathBuf>> {
    // Links are visited last, so that a file is listed under its real name if possible.
    let pending = VecDeque::from([folder.to_owned()]);
    let mut walk =
        DirectoryWalk { is_wanted: &is_wanted, pending, seen: HashSet::new(), found: Vec::new() };
    while let Some(root) = walk.pending.pop_front() {
        match fs::canonicalize(&root) {
            Ok(real) => walk.descend(&root, &real),
            Err(error) => walk.found.push((root.clone(), Some(unreadable(&root, error)))),
        }
    }
    walk.found.sort_by(|a, b| a.0.cmp(&b.0));
    walk.found.into_iter().map(|(path, error)| error.map_or(Ok(path), Err)).collect()
}

struct DirectoryWalk<'a> {
    is_wanted: &'a dyn Fn(&Path) -> bool,
    pending: VecDeque<PathBuf>,
    /// The real paths that have been visited, which keeps a cycle of links from looping.
    seen: HashSet<PathBuf>,
    found: Vec<(PathBuf, Option<Error>)>,
}

impl DirectoryWalk<'_> {
    /// Walks what `root` leads to, and leaves the links below it pending.
    fn descend(&mut self, root: &Path, real: &Path) {
        let is_wanted = self.is_wanted;
        let is_shown = |entry: &DirEntry| {
            let path = entry.path();
            let is_entered = entry.depth() == 0 || !is_hidden(path) || path.ends_with(".loops");
            is_entered || (!path.is_dir() && is_wanted(path))
        };
        let mut entries = WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_shown);
        while let Some(entry) = entries.next() {
            let path = match entry {
                Ok(entry) if entry.depth() > 0 && entry.path_is_symlink() => {
                    self.pending.push_back(entry.into_path());
                    continue;
                }
                Ok(entry) => entry.into_path(),
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    let error = unreadable(&path, error.into());
                    self.found.push((path, Some(error)));
                    continue;
                }
            };
            let real = real.join(path.strip_prefix(root).unwrap_or(&path));
            let metadata = fs::metadata(&path);
            if metadata.as_ref().is_ok_and(fs::Metadata::is_dir) {
                if !self.seen.insert(real) {
                    entries.skip_current_dir();
                }
            } else if is_wanted(&path) && self.seen.insert(real) {
                let refusal = metadata.and_then(|metadata| require_regular(&metadata)).err();
                let error = refusal.map(|error| unreadable(&path, error));
                self.found.push((path, error));
            }
        }
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
