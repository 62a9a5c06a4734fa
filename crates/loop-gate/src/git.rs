//! Asking the `git` program. Only its plumbing is used, whose output no setting changes.

mod blobs;
mod named;

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, thread};

use loop_schema::{Code, Error, Result};

use crate::files::real;
use blobs::BlobReader;
use named::{NAMED, VARIABLES};

pub(crate) struct Repository {
    pub(crate) root: PathBuf,
    reader: Mutex<Option<BlobReader>>,
    /// The paths that are known to pass through a filter, such as git-crypt.
    filtered: Mutex<HashSet<Vec<u8>>>,
}

pub(crate) struct Commit {
    pub(crate) id: String,
    pub(crate) parents: Vec<String>,
}

/// A file as a commit has it.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Entry {
    /// From the root, with `/`. It need not be UTF-8.
    pub(crate) path: Vec<u8>,
    pub(crate) blob: String,
}

/// Whether Git notices that a staged file changes on disk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Watch {
    Watched,
    AssumedUnchanged,
    /// A sparse checkout may leave the file out.
    Sparse,
}

/// How a file on disk differs from the index.
pub(crate) enum Unstaged {
    Changed,
    /// `git add -N` has named the file, and a commit will not have it.
    OnlyAnnounced,
}

#[derive(Default)]
pub(crate) struct Changes {
    /// For each commit, the files that differ from its first parent's.
    pub(crate) entries: HashMap<String, Vec<Entry>>,
    /// All of their paths, and those of the deleted files.
    pub(crate) paths: HashSet<Vec<u8>>,
    /// The paths at which some commit left no file.
    pub(crate) deleted: HashSet<Vec<u8>>,
}

impl Repository {
    /// The innermost repository that contains `path`, whose symbolic links must already be
    /// resolved.
    pub(crate) fn around(path: &Path) -> Option<Self> {
        let is_named =
            |folder: &Path| NAMED.as_ref().is_some_and(|named| named.work_tree == folder);
        let root =
            path.ancestors().find(|folder| is_named(folder) || folder.join(".git").exists())?;
        Some(Self { root: root.into(), reader: Mutex::default(), filtered: Mutex::default() })
    }

    /// The id of the commit that a ref names, if it names one.
    pub(crate) fn resolve(&self, reference: &str) -> Result<Option<String>> {
        // No ref starts with a dash, and Git would take it for an option.
        if reference.starts_with('-') {
            return Ok(None);
        }
        let id =
            self.find(&["rev-parse", "--quiet", "--verify", &format!("{reference}^{{commit}}")])?;
        Ok(id.filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())))
    }

    pub(crate) fn is_shallow(&self) -> Result<bool> {
        Ok(self.find(&["rev-parse", "--is-shallow-repository"])?.is_some_and(|is| is == "true"))
    }

    /// The last commit that `start` shares with a merge of the tips.
    pub(crate) fn merge_base(&self, start: &str, tips: &[String]) -> Result<Option<String>> {
        let tips = tips.iter().map(String::as_str);
        self.find(&["merge-base", start].into_iter().chain(tips).collect::<Vec<_>>())
    }

    /// The commits that are reachable from the tips but not from `start`, parents first.
    pub(crate) fn commits(&self, start: &str, tips: &[String]) -> Result<Vec<Commit>> {
        let input = format!("^{start}\n{}\n", tips.join("\n"));
        let listed =
            self.run(&["rev-list", "--parents", "--topo-order", "--reverse", "--stdin"], &input)?;
        let commit = |line: &str| {
            let mut ids = line.split(' ').map(String::from);
            Commit { id: ids.next().unwrap_or_default(), parents: ids.collect() }
        };
        Ok(String::from_utf8_lossy(&listed).lines().map(commit).collect())
    }

    /// The commits that changed `file`, from `last` backwards.
    pub(crate) fn commits_of(&self, file: &str, last: &str) -> Result<Vec<String>> {
        let listed = self.run(&["rev-list", last, "--", file], "")?;
        Ok(String::from_utf8_lossy(&listed).lines().map(String::from).collect())
    }

    /// The files of a commit: all of them, or one.
    pub(crate) fn files(&self, commit: &str, only: Option<&str>) -> Result<Vec<Entry>> {
        let args: Vec<_> = ["ls-tree", "-r", "-z", commit, "--"].into_iter().chain(only).collect();
        Ok(self
            .run(&args, "")?
            .split(|&byte| byte == 0)
            .filter_map(|line| entry(line, 0, 2))
            .collect())
    }

    pub(crate) fn changes(&self, commits: &[Commit]) -> Result<Changes> {
        let pair = |commit: &Commit| match commit.parents.first() {
            Some(parent) => format!("{} {parent}\n", commit.id),
            None => format!("{}\n", commit.id),
        };
        let input: String = commits.iter().map(pair).collect();
        let listed =
            self.run(&["diff-tree", "--stdin", "--root", "--no-renames", "-r", "-z"], &input)?;
        let (mut changes, mut commit) = (Changes::default(), String::new());
        let mut parts = listed.split(|&byte| byte == 0);
        while let Some(part) = parts.next() {
            let Some(about) = part.strip_prefix(b":") else {
                commit = String::from_utf8_lossy(part).into();
                continue;
            };
            let path = parts.next().unwrap_or_default();
            changes.paths.insert(path.into());
            let entry = blob(about, 1, 3).map(|blob| Entry { path: path.into(), blob });
            changes.deleted.extend(entry.is_none().then(|| path.into()));
            changes.entries.entry(commit.clone()).or_default().extend(entry);
        }
        Ok(changes)
    }

    /// The tracked files that may differ from those of `HEAD`.
    pub(crate) fn uncommitted(&self) -> Result<Vec<Vec<u8>>> {
        let listed =
            self.run(&["diff-index", "--no-renames", "--name-only", "-z", "HEAD", "--"], "")?;
        Ok(listed.split(|&byte| byte == 0).map(Vec::from).collect())
    }

    /// The tracked files that may differ from what is staged.
    pub(crate) fn unstaged(&self) -> Result<HashMap<Vec<u8>, Unstaged>> {
        let listed = self.run(&["diff-files", "--no-renames", "--name-status", "-z"], "")?;
        let fields: Vec<_> = listed.split(|&byte| byte == 0).collect();
        let file = |&[status, path]: &[&[u8]; 2]| {
            (path.into(), if status == b"A" { Unstaged::OnlyAnnounced } else { Unstaged::Changed })
        };
        Ok(fields.as_chunks().0.iter().map(file).collect())
    }

    /// The staged files.
    pub(crate) fn index(&self) -> Result<Vec<(Entry, Watch)>> {
        let listed = self.run(&["ls-files", "--stage", "-v", "-z"], "")?;
        let watch = |line: &[u8]| match line {
            [b'S' | b's', ..] => Watch::Sparse,
            [b'a'..=b'z', ..] => Watch::AssumedUnchanged,
            _ => Watch::Watched,
        };
        let lines = listed.split(|&byte| byte == 0);
        Ok(lines.filter_map(|line| Some((entry(line, 1, 2)?, watch(line)))).collect())
    }

    /// Finds out which of some paths pass through a filter.
    pub(crate) fn find_filters<'a>(&self, paths: impl Iterator<Item = &'a [u8]>) -> Result<()> {
        let input: Vec<u8> = HashSet::<&[u8]>::from_iter(paths)
            .into_iter()
            .flat_map(|path| [path, b"\0"].concat())
            .collect();
        let listed = self.run(&["check-attr", "--stdin", "-z", "filter"], input)?;
        for answer in listed.split(|&byte| byte == 0).collect::<Vec<_>>().chunks(3) {
            if let [path, _, filter] = *answer
                && !matches!(filter, b"unspecified" | b"unset")
            {
                lock(&self.filtered).insert(path.into());
            }
        }
        Ok(())
    }

    pub(crate) fn is_filtered(&self, path: &[u8]) -> bool {
        lock(&self.filtered).contains(path)
    }

    /// The content of a file as a checkout would write it.
    pub(crate) fn checked_out(&self, entry: &Entry) -> Result<Vec<u8>> {
        let path = format!("--path={}", String::from_utf8_lossy(&entry.path));
        self.run(&["cat-file", "--filters", &path, &entry.blob], "")
    }

    /// Converts a path with its links resolved to Git's form: relative to the root, with `/`.
    /// `None` if the path is outside this repository.
    pub(crate) fn git_path(&self, real: &Path) -> Option<Vec<u8>> {
        let parts = real.strip_prefix(&self.root).ok()?.iter();
        Some(parts.map(|part| part.as_encoded_bytes()).collect::<Vec<_>>().join(&b'/'))
    }

    pub(crate) fn on_disk(&self, path: &[u8]) -> PathBuf {
        self.root.join(&*String::from_utf8_lossy(path))
    }

    /// The content of a blob, cut just past a record's limit.
    pub(crate) fn blob(&self, id: &str) -> Result<Vec<u8>> {
        let mut reader = lock(&self.reader);
        let reader = match &mut *reader {
            Some(reader) => reader,
            none => {
                none.insert(BlobReader::new(self.spawn(&["cat-file", "--batch"], Stdio::null())?)?)
            }
        };
        reader.read(id).ok_or_else(lacks_object)
    }

    /// Runs Git and returns the first line of its output. Exit status 1 means that nothing was
    /// found.
    fn find(&self, args: &[&str]) -> Result<Option<String>> {
        let output = self.spawn(args, Stdio::piped())?.wait_with_output().map_err(cannot_run)?;
        match output.status.code() {
            Some(0) => Ok(String::from_utf8_lossy(&output.stdout).lines().next().map(String::from)),
            Some(1) => Ok(None),
            _ => Err(failed(args, &output.stderr)),
        }
    }

    fn run(&self, args: &[&str], input: impl AsRef<[u8]> + Sync) -> Result<Vec<u8>> {
        let mut child = self.spawn(args, Stdio::piped())?;
        let stdin = child.stdin.take();
        let output = thread::scope(|scope| {
            // If the write fails, Git has ended, and its status says why.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_ref())));
            child.wait_with_output().map_err(cannot_run)
        })?;
        if output.status.success() { Ok(output.stdout) } else { Err(failed(args, &output.stderr)) }
    }

    fn spawn(&self, args: &[&str], stderr: Stdio) -> Result<Child> {
        let mut git = Command::new("git");
        git.args(["--no-replace-objects", "--literal-pathspecs"])
            .args(args)
            .current_dir(&self.root);
        // Git sets these variables for a hook. They describe the hook's repository, and may be
        // relative to its directory.
        for name in VARIABLES {
            git.env_remove(name);
        }
        if let Some(named) = NAMED.as_ref().filter(|named| named.work_tree == self.root) {
            git.env("GIT_DIR", &named.git_dir).env("GIT_WORK_TREE", &named.git_work_tree);
        }
        // `git commit -a` stages its changes in a temporary index, and names that to its hooks.
        if let Some(index) = env::var_os("GIT_INDEX_FILE")
            && Self::around(&real(Path::new("."))).is_some_and(|own| own.root == self.root)
        {
            git.env("GIT_INDEX_FILE", real(Path::new(&index)));
        }
        git.env("GIT_FLUSH", "0").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr);
        git.spawn().map_err(cannot_run)
    }
}

/// The error for Git history that the check needs and cannot get.
pub(crate) fn no_history(message: impl Into<String>) -> Error {
    Error::new(Code::IoError, "since", message)
}

/// Parses a line of fields, a tab and a path. `mode` and `id` are field indexes. `None` unless the
/// line describes a regular file.
fn entry(line: &[u8], mode: usize, id: usize) -> Option<Entry> {
    let (about, path) = line.split_at(line.iter().position(|&byte| byte == b'\t')?);
    Some(Entry { path: path[1..].into(), blob: blob(about, mode, id)? })
}

/// The object id in a line of fields, if the line's mode is that of a regular file.
fn blob(about: &[u8], mode: usize, id: usize) -> Option<String> {
    let field = |index| about.split(|&byte| byte == b' ').nth(index);
    field(mode)?
        .starts_with(b"100")
        .then(|| field(id))?
        .map(|id| String::from_utf8_lossy(id).into())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn lacks_object() -> Error {
    no_history(
        "the repository lacks a version of a file; run `git fetch --refetch`, or clone it in full",
    )
}

fn cannot_run(error: io::Error) -> Error {
    no_history(format!(
        "cannot run `git`, which --since and --staged need: {error}; install it, or compare with --previous instead"
    ))
}

fn failed(args: &[&str], stderr: &[u8]) -> Error {
    let said = String::from_utf8_lossy(stderr).split_whitespace().collect::<Vec<_>>().join(" ");
    no_history(format!("`git {}` failed: {said}", args[0]))
}
