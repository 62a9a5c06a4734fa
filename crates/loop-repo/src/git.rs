//! The few questions that the runner asks Git.

use std::collections::HashMap;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The commit that is checked out, if the directory is in a repository that has one.
pub(crate) fn head(directory: &Path) -> Option<String> {
    let id = ask(directory, &["rev-parse", "--quiet", "--verify", "HEAD"], Stdio::null())?;
    Some(String::from_utf8_lossy(&id).trim().into())
}

/// Whether a commit in a range, such as `a..b`, gave a file the content that it has now.
pub(crate) fn has_version(range: &str, file: &Path) -> bool {
    let Some(id) = ask_about(file, &["hash-object"]) else { return false };
    let log = ["log", "--format=", "--raw", "--no-abbrev", "-m", "--end-of-options", range];
    // A line has the old mode, the new mode, the old content's id and the new content's id.
    let is_new_content = |line: &str| line.split(' ').nth(3) == Some(id.trim());
    ask_about(file, &log).is_some_and(|changes| changes.lines().any(is_new_content))
}

/// Whether the history of the present commit has a file at this path, in the given directory.
pub(crate) fn has_had(directory: &Path, file: &str) -> bool {
    let found = ask(directory, &["rev-list", "--max-count=1", "HEAD", "--", file], Stdio::null());
    found.is_some_and(|commit| !commit.is_empty())
}

/// A file's content in the present commit.
pub(crate) fn committed_content(file: &Path) -> Option<Vec<u8>> {
    let name = format!("HEAD:./{}", file.file_name()?.to_str()?);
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

fn ask_about(file: &Path, args: &[&str]) -> Option<String> {
    let args = [args, &["--", file.file_name()?.to_str()?]].concat();
    String::from_utf8(ask(file.parent()?, &args, Stdio::null())?).ok()
}

/// What Git printed, or `None` if it failed or is not installed.
fn ask(directory: &Path, args: &[&str], input: Stdio) -> Option<Vec<u8>> {
    let mut git = Command::new("git");
    git.arg("--literal-pathspecs").args(args).current_dir(directory).stdin(input);
    // The journal goes by where the folder is, whichever repository a hook's variables name.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    git.output().ok().filter(|output| output.status.success()).map(|output| output.stdout)
}
