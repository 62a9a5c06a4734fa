//! The few questions that the runner asks Git.

use std::collections::HashMap;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

/// What was checked out at some moment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Checkout {
    pub(crate) head: String,
    /// The branch's upstream at that moment. An agent may later give its own branch another.
    upstream: Option<String>,
}

impl Checkout {
    pub(crate) fn of(directory: &Path) -> Option<Self> {
        let head = head(directory)?;
        let upstream = ask_line(directory, &["rev-parse", "--symbolic-full-name", "@{upstream}"]);
        Some(Self { head, upstream })
    }

    /// Whether the upstream branch has since given a file the content that it has now, or has
    /// deleted a file that is missing.
    pub(crate) fn upstream_has_made(&self, file: &Path) -> bool {
        let range = self.upstream.as_ref().map(|upstream| format!("{}..{upstream}", self.head));
        range.is_some_and(|range| has_version(&range, file))
    }

    /// A file's content in the newest commit that has since been pulled, if one has changed it.
    pub(crate) fn pulled_content(&self, file: &Path) -> Option<Vec<u8>> {
        // What this clone has pushed may be the agent's own work.
        let log = ["log", "--walk-reflogs", "--format=%H %gs", self.upstream.as_ref()?, "--"];
        let updates = ask_line(file.parent()?, &log)?;
        let fetched = updates.lines().find(|update| !update.ends_with("update by push"))?;
        let merged = ask_line(file.parent()?, &["merge-base", "HEAD", fetched.split(' ').next()?])?;
        let range = format!("{}..{merged}", self.head);
        let change = ask_about(file, &["rev-list", "--max-count=1", &range])?;
        if change.is_empty() { None } else { content(&merged, file) }
    }
}

/// The commit that is checked out, if the directory is in a repository that has one.
pub(crate) fn head(directory: &Path) -> Option<String> {
    ask_line(directory, &["rev-parse", "--quiet", "--verify", "HEAD"])
}

/// Whether a commit in a range, such as `a..b`, gave a file the content that it has now, or deleted
/// a file that is missing.
pub(crate) fn has_version(range: &str, file: &Path) -> bool {
    if file.exists() {
        let id = ask_about(file, &["hash-object"]);
        return id.is_some_and(|id| versions(range, file).contains(&id.trim().into()));
    }
    versions(range, file).first().is_some_and(|id| id.bytes().all(|digit| digit == b'0'))
}

/// Whether the `earlier` content was committed, and a later commit replaced it with the file's
/// present content. Somebody then did that on purpose, as with `git revert`.
pub(crate) fn has_moved_on(file: &Path, earlier: &[u8]) -> bool {
    let check = || {
        let mut input = tempfile::tempfile().ok()?;
        input.write_all(earlier).and_then(|()| input.rewind()).ok()?;
        let hash = ["hash-object", "--stdin", "--path", file.file_name()?.to_str()?];
        let id = String::from_utf8(ask(file.parent()?, &hash, input.into())?).ok()?;
        let is_committed = committed_content(file)? == std::fs::read(file).ok()?;
        Some(is_committed && versions("HEAD", file).contains(&id.trim().into()))
    };
    check().unwrap_or(false)
}

/// The ids of the contents that the commits of a range gave a file, the newest first.
fn versions(range: &str, file: &Path) -> Vec<String> {
    let log = ["log", "--format=", "--raw", "--no-abbrev", "-m", "--end-of-options", range];
    let changes = ask_about(file, &log).unwrap_or_default();
    // A line has the old mode, the new mode, the old content's id and the new content's id.
    changes.lines().filter_map(|line| line.split(' ').nth(3)).map(String::from).collect()
}

/// A file's content in the present commit.
pub(crate) fn committed_content(file: &Path) -> Option<Vec<u8>> {
    content("HEAD", file)
}

/// A file's content in Git's index. A Git command that overwrites a file leaves it with this.
pub(crate) fn staged_content(file: &Path) -> Option<Vec<u8>> {
    content("", file)
}

fn content(commit: &str, file: &Path) -> Option<Vec<u8>> {
    let name = format!("{commit}:./{}", file.file_name()?.to_str()?);
    ask(file.parent()?, &["cat-file", "--filters", &name], Stdio::null())
}

/// Those of the files below a directory that are in the present commit with the content that they
/// have now. `None` if Git could not tell.
pub(crate) fn committed<'a>(directory: &Path, files: Vec<&'a Path>) -> Option<Vec<&'a Path>> {
    let tree = ask(directory, &["ls-tree", "-r", "-z", "HEAD"], Stdio::null())?;
    let tree = String::from_utf8_lossy(&tree);
    let entries = tree.split('\0').filter_map(|entry| entry.split_once('\t'));
    let ids: HashMap<PathBuf, _> =
        entries.map(|(about, name)| (directory.join(name), about.rsplit(' ').next())).collect();

    let is_listed =
        |file: &&Path| ids.contains_key(*file) && !file.to_string_lossy().contains('\n');
    let files: Vec<_> = files.into_iter().filter(is_listed).collect();
    let mut names = tempfile::tempfile().ok()?;
    for file in &files {
        writeln!(names, "{}", std::path::absolute(file).ok()?.display()).ok()?;
    }
    names.rewind().ok()?;
    let present = ask(directory, &["hash-object", "--stdin-paths"], names.into())?;
    let present = String::from_utf8_lossy(&present);
    let pairs = files.into_iter().zip(present.lines());
    Some(pairs.filter(|(file, id)| ids[*file] == Some(id)).map(|(file, _)| file).collect())
}

/// Runs a Git command on one file. The file may be missing, and so may its directory.
fn ask_about(file: &Path, args: &[&str]) -> Option<String> {
    let file = std::path::absolute(file).ok()?;
    let directory = file.ancestors().skip(1).find(|directory| directory.is_dir())?;
    let args = [args, &["--", file.strip_prefix(directory).ok()?.to_str()?]].concat();
    String::from_utf8(ask(directory, &args, Stdio::null())?).ok()
}

fn ask_line(directory: &Path, args: &[&str]) -> Option<String> {
    Some(String::from_utf8(ask(directory, args, Stdio::null())?).ok()?.trim().into())
}

/// What Git printed, or `None` if it failed or is not installed.
fn ask(directory: &Path, args: &[&str], input: Stdio) -> Option<Vec<u8>> {
    let mut git = Command::new("git");
    git.arg("--literal-pathspecs").args(args).current_dir(directory).stdin(input);
    // The journal goes by where the folder is, whichever repository a hook's variables name.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    git.output().ok().filter(|output| output.status.success()).map(|output| output.stdout)
}
