//! Where a folder's journal is, and which worktree it belongs to.
//!
//! This reads Git's own files and does not start `git`, so it is quick, and gives the same answer
//! under cron, in a hook and in an agent's sandbox.

use std::fs;
use std::path::{Path, PathBuf};

use loop_files::real_path;
use loop_gate::layout::JOURNAL;
use loop_schema::{Code, Error, Result};

use super::{Journal, hash, private, read, unwritable};

const OWNER: &str = "owner.json";

#[derive(Debug, Clone)]
pub(super) struct Worktree {
    /// The `.git` directory that all worktrees of the clone share.
    common: PathBuf,
    /// The name under which Git lists a linked worktree. The main worktree has none.
    name: Option<String>,
}

impl Journal {
    /// The journal of a records folder. Neither needs to exist.
    pub(crate) fn of(root: &Path) -> Self {
        let root = real_path(root);
        let inside = Self { directory: root.join(JOURNAL), root: root.clone(), worktree: None };
        let Some((top, worktree)) = root.ancestors().find_map(|up| Some((up, Worktree::at(up)?)))
        else {
            return inside;
        };
        let parts =
            root.strip_prefix(top).unwrap_or(&root).iter().map(|part| part.to_string_lossy());
        let relative = parts.collect::<Vec<_>>().join("/");
        let words = relative.replace(|c: char| !c.is_ascii_alphanumeric(), "");
        let name = format!("{words:.24}-{:016x}", hash(relative.as_bytes()));
        let directory = worktree.common.join("loops").join(name);

        // The folder had a journal before `git init`. It moves once no attempt is using it.
        if inside.exists() && !directory.exists() {
            let move_journal = || {
                loop_files::create_folder(&worktree.common.join("loops"))?;
                fs::rename(&inside.directory, &directory)
            };
            if !inside.unsettled_ids().is_empty() || move_journal().is_err() && inside.exists() {
                return inside;
            }
        }
        Self { directory, root, worktree: Some(worktree) }
    }

    /// Fails if another worktree of the clone runs these loops.
    pub(crate) fn require_own(&self) -> Result<()> {
        let Some(Worktree { common, name }) = &self.worktree else { return Ok(()) };
        let owner = match read::<Option<String>>(&self.directory.join(OWNER))? {
            Some(owner) if owner != *name => owner,
            Some(_) | None => return Ok(()),
        };
        let link = match owner {
            Some(owner) => pointer(&common.join("worktrees").join(owner).join("gitdir"), ""),
            None => Some(common.clone()),
        };
        let Some(link) = link.filter(|link| link.exists()) else { return Ok(()) };
        let message = format!(
            "this clone runs its loops in the worktree {}, so that no occurrence runs twice; run the command there",
            link.parent().unwrap_or(&link).display()
        );
        Err(Error::new(Code::OtherWorktree, "worktree", message))
    }

    /// Records that this worktree runs the loops.
    pub(crate) fn claim(&self) -> Result<()> {
        let (Some(worktree), path) = (&self.worktree, self.directory.join(OWNER)) else {
            return Ok(());
        };
        if read(&path).ok().flatten().as_ref() == Some(&worktree.name) {
            return Ok(());
        }
        let name = serde_json::json!(worktree.name).to_string();
        private::replace(&path, name.as_bytes()).map_err(|error| unwritable(&path, &error))
    }
}

impl Worktree {
    fn at(top: &Path) -> Option<Self> {
        let link = top.join(".git");
        let own = if link.is_dir() { link } else { pointer(&link, "gitdir:")? };
        match pointer(&own.join("commondir"), "") {
            Some(common) => {
                Some(Self { common, name: Some(own.file_name()?.to_string_lossy().into()) })
            }
            None => own.is_dir().then_some(Self { common: own, name: None }),
        }
    }
}

/// The path that one of Git's small files holds, which may be relative to that file.
fn pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = fs::read_to_string(file).ok()?;
    Some(real_path(&file.parent()?.join(text.strip_prefix(prefix)?.trim())))
}
