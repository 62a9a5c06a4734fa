//! A change that a command other than `run` makes to one of a loop's files.

use std::path::Path;

use loop_schema::{LoopId, Result};

use crate::Folder;
use crate::journal::{FileVersion, Journal, Lock, Role, hash};
use crate::write::{Fields, replace, with_fields, with_text};

/// The new text of a file, from its old text if it exists.
pub(crate) type TextChange<'a> = &'a dyn Fn(Option<&str>) -> Result<String>;

/// Writes to a loop's files, and keeps other `loops` commands out for as long as it exists.
pub(crate) struct Editor<'a> {
    folder: &'a Folder,
    /// `None` if there is no journal yet, or another worktree owns it.
    pub(crate) journal: Option<&'a Journal>,
    /// Whether the loop's own agent may make these changes without being held for them.
    pub(crate) is_harmless: bool,
    _lock: Option<Lock>,
}

impl Folder {
    pub(crate) fn editor(&self) -> Result<Editor<'_>> {
        let lock = self.journal.lock_if_present()?;
        let is_usable = lock.is_some() && self.journal.require_own().is_ok();
        Ok(Editor {
            folder: self,
            journal: is_usable.then_some(&self.journal),
            is_harmless: false,
            _lock: lock,
        })
    }
}

impl Editor<'_> {
    /// Sets fields of a record that exists, and returns its new text.
    pub(crate) fn set_fields(
        &self,
        id: &LoopId,
        role: Role,
        path: &Path,
        fields: &Fields,
    ) -> Result<String> {
        self.change(id, role, path, &|old| with_fields(old.unwrap_or_default(), fields.clone()))
    }

    /// Changes or creates a file, and returns its new text.
    pub(crate) fn change(
        &self,
        id: &LoopId,
        role: Role,
        path: &Path,
        change: TextChange<'_>,
    ) -> Result<String> {
        let apply = |old: Option<Vec<u8>>| match old {
            Some(old) => with_text(old, |old| change(Some(old))),
            None => change(None).map(String::into_bytes),
        };
        let mut bytes = Vec::new();
        replace(path, |old| {
            bytes = apply(old)?;
            Ok(bytes.clone())
        })?;
        let written = FileVersion::new(
            role,
            path.strip_prefix(&self.folder.root).unwrap_or(path).into(),
            bytes,
        );
        let text = written.text();
        // A journal that is damaged or read-only must not keep a person from pausing a loop. The
        // next run reports it.
        let _ = self.journal.map(|journal| self.tell(journal, id, written, &apply));
        text
    }

    /// Keeps the journal from taking our change for a rollback, or for an agent's doing.
    fn tell(
        &self,
        journal: &Journal,
        id: &LoopId,
        written: FileVersion,
        apply: &dyn Fn(Option<Vec<u8>>) -> Result<Vec<u8>>,
    ) -> Result<()> {
        let Some(mut accepted) = journal.accepted(id)? else { return Ok(()) };
        if journal.unsettled_ids().is_empty() {
            // The change is accepted when the next run starts. Until then a person may discard it.
            accepted.written.push(hash(written.bytes()));
            return journal.save_accepted(id, &accepted);
        }
        let is_definition = matches!(written.role, Role::Loop | Role::Job) && !self.is_harmless;
        if is_definition && journal.unsettled(id)?.is_some_and(|attempt| attempt.started_us()) {
            return Ok(());
        }
        // An agent may undo the change with Git, so it is accepted at once. We apply it to the
        // accepted version, because the file on disk may also have changes that the agent made.
        let old = accepted.files.iter().find(|kept| kept.is_same_file(&written));
        let bytes =
            old.map_or_else(|| Ok(written.bytes().into()), |old| apply(Some(old.bytes().into())))?;
        accepted.put(FileVersion::new(written.role, written.path, bytes));
        journal.save_accepted(id, &accepted)
    }
}
