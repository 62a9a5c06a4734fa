//! Making a loop's present files its accepted copy.

use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{LoopId, Result};

use super::Comparison;
use crate::folder::Snapshot;
use crate::journal::{Accepted, Edit, FileVersion, Role};
use crate::read::{parse_run, parse_state};
use crate::settle::surviving_edits;

impl Snapshot<'_> {
    /// Every loop that has files or a part in the journal, and has no unsettled attempt.
    pub(crate) fn idle_loops(&self) -> Vec<LoopId> {
        let mut ids = self.listing.loop_ids();
        ids.extend(self.journal.loop_ids());
        let busy = self.journal.unsettled_ids();
        ids.into_iter().filter(|id| !busy.contains(id)).collect()
    }

    /// Accepts the files of every idle loop that is not behind. This happens whenever a run starts
    /// or ends. An error in the loop `own` is returned, and one in any other loop becomes a note.
    pub(crate) fn accept_all(&self, own: &LoopId, now: DateTime<Utc>) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        for id in self.idle_loops() {
            match self.accept_unless_behind(&id, now) {
                Err(error) if id == *own => return Err(error),
                Err(error) => notes.push(format!("the journal cannot protect `{id}`: {error}")),
                Ok(()) => {}
            }
        }
        Ok(notes)
    }

    /// Accepts a loop's files as they are.
    pub(crate) fn accept(&self, id: &LoopId, before: &Accepted, now: DateTime<Utc>) -> Result<()> {
        self.save(id, before, self.present_files(id, before, None, now))
    }

    fn accept_unless_behind(&self, id: &LoopId, now: DateTime<Utc>) -> Result<()> {
        let accepted = self.journal.accepted(id)?.unwrap_or_default();
        let comparison = self.compare(id, &accepted, None, now)?;
        if !comparison.is_behind() {
            return self.save(id, &accepted, comparison.present);
        }
        if self.attempts.is_empty() {
            self.hold(id, &comparison)?;
        }
        Ok(())
    }

    /// Records that a person put the loop behind, and forgets the edits that they discarded.
    fn hold(
        &self,
        id: &LoopId,
        Comparison { accepted, present, .. }: &Comparison<'_>,
    ) -> Result<()> {
        let edits = match present.iter().find(|file| file.role == Role::State) {
            Some(state) => self.edits_to_keep(id, state)?,
            None => Vec::new(),
        };
        self.journal.keep_edits(id, &edits)?;
        if accepted.is_held {
            return Ok(());
        }
        self.journal.save_accepted(id, &Accepted { is_held: true, ..(*accepted).clone() })
    }

    fn edits_to_keep(&self, id: &LoopId, state: &FileVersion) -> Result<Vec<Edit>> {
        let path = self.listing.root.join(&state.path);
        let live = self.live_edits(id, &path, state.bytes())?;
        if !live.is_empty() {
            return Ok(live);
        }
        // The file may be Git's version, and still have some edits, which `restore` may need again.
        let Ok(record) = parse_state(&path, state.bytes().into()) else { return Ok(Vec::new()) };
        Ok(surviving_edits(&record, self.journal.edits(id, &[])?))
    }

    fn save(&self, id: &LoopId, before: &Accepted, present: Vec<FileVersion>) -> Result<()> {
        // Until a person has reviewed a definition that changed during a run, going back to the
        // earlier one must not count as falling behind.
        let is_disputed =
            present.iter().any(disputes_definition) && before.file(&Role::Loop).is_some();
        let stays = |file: &FileVersion| is_disputed && matches!(file.role, Role::Loop | Role::Job);
        let successor =
            |file: FileVersion| match before.files.iter().find(|old| old.is_same_file(&file)) {
                Some(old) => file.after(old),
                None => file,
            };
        let mut files: Vec<_> =
            present.into_iter().filter(|file| !stays(file)).map(successor).collect();
        files.extend(before.files.iter().filter(|file| stays(file)).cloned());
        // With no record of its own, there is no loop to protect.
        if files.iter().all(|file| file.role != Role::Loop) {
            files.clear();
        }
        let runs_changed = self.runs_changed(id).filter(|_| !files.is_empty());
        let accepted =
            Accepted { files, runs_changed, spent: before.spent.clone(), ..Accepted::default() };
        if accepted != *before {
            self.journal.save_accepted(id, &accepted)?;
        }
        self.journal.keep_edits(id, &[])
    }
}

fn disputes_definition(file: &FileVersion) -> bool {
    let reason = crate::Reason::DefinitionChanged.as_str();
    let may_dispute = matches!(file.role, Role::Run(_))
        && str::from_utf8(file.bytes()).is_ok_and(|it| it.contains(reason));
    let run = may_dispute.then(|| parse_run(&file.text().ok()?)).flatten();
    run.and_then(|run| run.attempts).is_some_and(|attempts| attempts.disputes_definition())
}
