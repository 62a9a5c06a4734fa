//! The repository that `GIT_DIR` or `GIT_WORK_TREE` names, such as one that keeps a home directory.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::files::real;

/// The variables that tell Git where a repository's parts are.
pub(super) const VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// `None` unless the environment names a repository that a search for `.git` would not find.
pub(super) static NAMED: LazyLock<Option<Named>> = LazyLock::new(|| {
    let has_work_tree = env::var_os("GIT_WORK_TREE").is_some();
    if !has_work_tree && env::var_os("GIT_DIR").is_none() {
        return None;
    }
    let named = Named::ask(&mut Command::new("git"))?;
    // Git sets `GIT_DIR` for a hook in a linked worktree. If the hook then enters a subdirectory,
    // Git takes that for the top.
    let found = Named::ask(Command::new("git").env_remove("GIT_DIR"));
    (has_work_tree || found.is_none_or(|found| found.git_dir != named.git_dir)).then_some(named)
});

pub(super) struct Named {
    pub(super) git_dir: String,
    /// The work tree as Git spells it.
    pub(super) git_work_tree: String,
    /// The same with its links resolved.
    pub(super) work_tree: PathBuf,
}

impl Named {
    fn ask(git: &mut Command) -> Option<Self> {
        let output =
            git.args(["rev-parse", "--absolute-git-dir", "--show-toplevel"]).output().ok()?;
        let text = String::from_utf8(output.stdout).ok().filter(|_| output.status.success())?;
        let (git_dir, top) = text.trim_end_matches('\n').split_once('\n')?;
        Some(Self {
            git_dir: git_dir.into(),
            git_work_tree: top.into(),
            work_tree: real(Path::new(top)),
        })
    }
}
