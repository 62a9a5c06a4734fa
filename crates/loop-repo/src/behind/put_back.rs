//! Putting back what a loop's files have lost.

use std::path::{Path, PathBuf};

use loop_files::{Limit, read_bytes};
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Error, LoopId, Result};
use loop_state::internal::{Repair, restricted_in};
use loop_state::{Checker, Document, Policy};

use super::compare::fails_gate;
use super::{Comparison, DifferentFile};
use crate::folder::Snapshot;
use crate::journal::{Accepted, FileVersion, Role, hash};
use crate::read::parse_state;
use crate::settle::redo_lost_edits;
use crate::write::{overwrite, with_text};

/// What stands in place of restricted content in a file that is put back.
const WITHHELD: &str = "WITHHELD";

impl Snapshot<'_> {
    /// Restores every idle loop that fell behind while an attempt was unsettled. Returns notes.
    pub(crate) fn put_back_all(&self, now: DateTime<Utc>) -> Vec<String> {
        let restore = |id: &LoopId| {
            let Some(accepted) = self.journal.accepted(id)? else { return Ok(Vec::new()) };
            let comparison = self.compare(id, &accepted, None, now)?;
            if !comparison.is_behind() {
                return Ok(Vec::new());
            }
            if comparison.may_be_restored() {
                return self.restore(id, &comparison, false, now);
            }
            // The loop stays held, but must not lose an edit that was made since.
            let Some(state) = self.listing.state(id).ok().flatten() else { return Ok(Vec::new()) };
            let redone = self.with_edits(id, &state.record, &state.record, now)?;
            let bytes =
                with_text(read_bytes(&state.path, Limit::Record)?, |_| Ok(redone.as_str().into()))?;
            self.replace(id, &state.path, &bytes).map(Vec::from_iter)
        };
        let note = |id: LoopId| match restore(&id) {
            Ok(files) => describe(&id, &files),
            Err::<_, Error>(error) => Some(format!("`{id}` could not be restored: {error}")),
        };
        self.idle_loops().into_iter().filter_map(note).collect()
    }

    /// Puts back the files that a loop has lost, accepts what it wrote, and returns their paths.
    pub(crate) fn restore(
        &self,
        id: &LoopId,
        comparison: &Comparison<'_>,
        is_asked: bool,
        now: DateTime<Utc>,
    ) -> Result<Vec<PathBuf>> {
        let mut accepted = Accepted { is_held: false, ..comparison.accepted.clone() };
        let files = self.put_back(id, comparison, &mut accepted, is_asked, now)?;
        self.journal.save_accepted(id, &accepted)?;
        if comparison.losses().any(|file| file.kept.role == Role::State) {
            self.journal.keep_edits(id, &[])?;
        }
        Ok(files)
    }

    /// Puts back the files that a loop has lost, and returns their paths. What is written also goes
    /// into `accepted`. It is not read back, since another loop's agent may undo it at once.
    ///
    /// `is_asked` is set for `loops restore`. A person may have removed a secret on purpose, so
    /// restricted content is then withheld from every file, and not only from the state record.
    pub(crate) fn put_back(
        &self,
        id: &LoopId,
        comparison: &Comparison<'_>,
        accepted: &mut Accepted,
        is_asked: bool,
        now: DateTime<Utc>,
    ) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for DifferentFile { kept, path, .. } in comparison.losses() {
            let bytes = match kept.role {
                Role::State => self.merged_state(id, kept, path, is_asked, now)?,
                _ if is_asked => withheld(kept, path, &self.journal.policy(id)?)?,
                Role::Loop | Role::Job | Role::Prompt | Role::Run(_) => kept.bytes().into(),
            };
            files.extend(self.replace(id, path, &bytes)?);
            accepted.put(FileVersion::new(kept.role.clone(), self.relative(path), bytes));
        }
        Ok(files)
    }

    /// A state record with all that either the accepted version or the present one has.
    fn merged_state(
        &self,
        id: &LoopId,
        kept: &FileVersion,
        path: &Path,
        is_asked: bool,
        now: DateTime<Utc>,
    ) -> Result<Vec<u8>> {
        let policy = self.journal.policy(id)?;
        let accepted_bytes = withheld(kept, path, &policy)?;
        let Ok(accepted) = parse_state(path, kept.bytes().into()) else {
            return Ok(accepted_bytes);
        };
        // A version that was accepted earlier has nothing to add, and nor has another loop's record.
        let present =
            read_bytes(path, Limit::Record).ok().filter(|bytes| !kept.has_replaced(hash(bytes)));
        let merged = present.and_then(|bytes| {
            let mut merged = None;
            for side in
                versions_in(path, &bytes).iter().filter(|it| it.loop_id() == accepted.loop_id())
            {
                merged =
                    Some(merge(side, merged.as_ref().unwrap_or(&accepted), &policy, now).ok()?);
            }
            let checker = Checker::new().policy(&policy);
            merged
                .filter(|it| is_asked || !fails_gate(checker, &accepted, it, now))
                .zip(Some(bytes))
        });
        let (record, bytes) = match merged {
            Some(merged) => merged,
            None => (parse_state(path, accepted_bytes.clone())?, accepted_bytes),
        };
        with_text(bytes, |_| Ok(self.with_edits(id, &accepted, &record, now)?.as_str().into()))
    }

    fn with_edits(
        &self,
        id: &LoopId,
        accepted: &Document,
        record: &Document,
        now: DateTime<Utc>,
    ) -> Result<Document> {
        let (edits, policy) = (self.journal.edits(id, &self.attempts)?, self.journal.policy(id)?);
        let checker = Checker::new().policy(&policy).now(crate::clock::latest(now));
        Ok(redo_lost_edits(accepted, record, &edits, checker).0)
    }

    /// Saves what is there, and writes the file. Returns its path if that changed it.
    fn replace(&self, id: &LoopId, path: &Path, bytes: &[u8]) -> Result<Option<PathBuf>> {
        if read_bytes(path, Limit::Record).is_ok_and(|found| found == bytes) {
            return Ok(None);
        }
        if path.is_file() {
            self.journal.save_replaced(id, path)?;
        }
        overwrite(path, bytes).map(|()| Some(path.into()))
    }
}

/// A note about the files that were put back, if there are any.
pub(crate) fn describe(id: &LoopId, files: &[PathBuf]) -> Option<String> {
    let (first, others) = files.split_first()?;
    let more =
        if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
    Some(format!(
        "`{id}` fell behind during the run, as after `git stash -u`; restored {}{more}",
        first.display()
    ))
}

/// The state record in a file, or both sides if the file has Git's conflict markers.
fn versions_in(path: &Path, bytes: &[u8]) -> Vec<Document> {
    if let Ok(record) = parse_state(path, bytes.into()) {
        return vec![record];
    }
    let (mut sides, mut belongs) = ([Vec::new(), Vec::new()], [true, true]);
    for line in bytes.split_inclusive(|byte| *byte == b'\n') {
        match line.first_chunk() {
            Some(b"<<<<<<<") => belongs = [true, false],
            Some(b"|||||||") => belongs = [false, false],
            Some(b"=======") => belongs = [false, true],
            Some(b">>>>>>>") => belongs = [true, true],
            _ => (0..2).filter(|side| belongs[*side]).for_each(|side| sides[side].extend(line)),
        }
    }
    sides.into_iter().filter_map(|side| parse_state(path, side).ok()).collect()
}

fn merge(
    present: &Document,
    accepted: &Document,
    policy: &Policy,
    now: DateTime<Utc>,
) -> Result<Document> {
    let later_run = Repair(accepted).last_run().filter(|at| Some(*at) > Repair(present).last_run());
    let merged = Repair(present).put_back(accepted, policy, later_run.is_some())?;
    let Some(last_run) = later_run else { return Ok(merged) };

    // The present version comes from before the last run, so it says nothing about what is next.
    let mut merged = Repair(&merged).with_last_run(&last_run.try_into()?)?;
    if Repair(&merged).was_reopened_since(present) {
        let why = "it came back with an earlier version of this record";
        merged = Repair(&merged).take_back_stops(accepted, why, now.try_into()?)?;
    }
    match Repair(accepted).content()["next_action"].as_str().and_then(|action| action.parse().ok())
    {
        Some(action) => {
            let edit = merged.next_run(now.try_into()?, policy).keep_last_run().next_action(action);
            Ok(edit.write().unwrap_or_else(|_| merged.clone()))
        }
        None => Ok(merged),
    }
}

/// An accepted file without its restricted content.
fn withheld(kept: &FileVersion, path: &Path, policy: &Policy) -> Result<Vec<u8>> {
    let Ok(text) = kept.text() else { return Ok(kept.bytes().into()) };
    let (mut clean, mut copied) = (String::new(), 0);
    for (span, _) in restricted_in(policy, &text) {
        if text[span.clone()].contains("PRIVATE") {
            let message = "its accepted version holds a private key, so it is not put back; write the file again, and use `loops restore --accept`";
            return Err(Error::new(Code::RestrictedContent, "restore", message).in_file(path));
        }
        if span.start >= copied {
            clean.extend([&text[copied..span.start], WITHHELD]);
        }
        copied = copied.max(span.end);
    }
    with_text(kept.bytes().into(), |_| Ok(clean + &text[copied..]))
}
