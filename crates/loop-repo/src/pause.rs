//! Pausing a loop, and resuming one that is paused or held.

use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Error, LoopId, LoopStatus, Result, StoredLoop, TaskStatus, Timestamp};
use serde_json::{Value, json};

use crate::change::Editor;
use crate::decide::has_stopped;
use crate::journal::Role;
use crate::limits::hold;
use crate::read::{Depth, Listing};
use crate::schedule_change::skipped_by_restart;
use crate::series::{DUE_FROM, RunId, Series};
use crate::write::Fields;
use crate::{Folder, Saved};

impl Folder {
    /// Pauses a loop, and returns its record. A loop that is paused already is left as it is.
    ///
    /// # Errors
    /// [`Code::UnknownTaskLoop`], [`Code::LoopNotActive`] for a cancelled loop, and [`Code::IoError`].
    pub fn pause(&self, id: &LoopId, now: DateTime<Utc>) -> Result<StoredLoop> {
        let editor = self.editor()?;
        let listing = Listing::read(&self.root);
        let file = listing.require_loop(id)?;
        let record = Saved::of(&file.path, &file.text)?.task_loop;
        match record.status {
            LoopStatus::Cancelled => Err(cancelled(id)),
            LoopStatus::Paused => Ok(record),
            LoopStatus::Active => {
                let text = editor.set_fields(
                    id,
                    Role::Loop,
                    &file.path,
                    &fields(LoopStatus::Paused, now)?,
                )?;
                Ok(Saved::of(&file.path, &text)?.task_loop)
            }
        }
    }

    /// Resumes a loop that is paused or held, and starts the counts of its job's limits again.
    /// Nothing from before `now` will be due. Any other active loop is left as it is, so that it
    /// loses no occurrence.
    ///
    /// # Errors
    /// Those of [`pause`](Self::pause), and [`Code::BadRequest`] for a loop that is behind, which
    /// needs [`restore`](Self::restore).
    pub fn resume(&self, id: &LoopId, now: DateTime<Utc>) -> Result<StoredLoop> {
        self.resume_with_notes(id, now).map(|saved| saved.task_loop)
    }

    /// Like [`resume`](Self::resume), and also says which occurrences that skips.
    ///
    /// # Errors
    /// Those of [`resume`](Self::resume).
    pub fn resume_with_notes(&self, id: &LoopId, now: DateTime<Utc>) -> Result<Saved> {
        let mut notes = self.recover_if_own(id, now)?;
        let editor = self.editor()?;
        let snapshot = self.snapshot();
        if let Some(accepted) =
            editor.journal.and_then(|journal| journal.accepted(id).ok().flatten())
        {
            let comparison = snapshot.compare(id, &accepted, None, now)?;
            if comparison.is_behind() && !comparison.may_be_restored() {
                return Err(Error::new(Code::BadRequest, "behind", comparison.explain(id)));
            }
        }
        let file = snapshot.listing.require_loop(id)?;
        let series = snapshot.listing.read_loop(id, Depth::Recent, editor.journal, now)?.series;
        let (job, state) = (self.read_job(id), snapshot.listing.state(id));
        let has_stopped = state.iter().flatten().any(|state| has_stopped(&state.record));
        let is_held = hold(&series, job.iter().flatten().next(), has_stopped).is_some();
        match series.record.status {
            LoopStatus::Active if !is_held => {
                return Ok(Saved { notes, ..Saved::of(&file.path, &file.text)? });
            }
            LoopStatus::Cancelled if !is_held => return Err(cancelled(id)),
            LoopStatus::Active | LoopStatus::Paused | LoopStatus::Cancelled => {}
        }

        if is_held || job != Ok(None) {
            restart_counts(&editor, &series)?;
        }
        let _ = editor.journal.map(|journal| journal.note_hold(id, false));
        if series.record.status == LoopStatus::Cancelled {
            return Ok(Saved { notes, ..Saved::of(&file.path, &file.text)? });
        }
        notes.extend(skipped_by_restart(&snapshot.listing, series));
        let text =
            editor.set_fields(id, Role::Loop, &file.path, &fields(LoopStatus::Active, now)?)?;
        Ok(Saved { notes, ..Saved::of(&file.path, &text)? })
    }
}

fn fields(status: LoopStatus, now: DateTime<Utc>) -> Result<Fields> {
    let updated = json!(Timestamp::try_from(now)?);
    Ok(vec![
        ("status".into(), json!(status)),
        ("updated".into(), updated),
        (DUE_FROM.into(), Value::Null),
    ])
}

/// Records in the run of the last attempt that a person has resumed the loop since.
fn restart_counts(editor: &Editor<'_>, series: &Series) -> Result<()> {
    let Some(run) = series.last_attempted().filter(|run| !run.is(TaskStatus::InProgress)) else {
        return Ok(());
    };
    let (Some(key), Some(mut attempts)) = (run.key.clone(), run.attempts.clone()) else {
        return Ok(());
    };
    attempts.counts.resumed = true;
    let updated = Timestamp::try_from(run.updated.map_or(series.now, |at| at.max(series.now)))?;
    let fields = vec![("updated".into(), json!(updated)), ("run".into(), json!(attempts))];
    let role = Role::Run(RunId { key, at: run.at.try_into()? });
    editor.set_fields(series.id(), role, &run.file, &fields).map(drop)
}

fn cancelled(id: &LoopId) -> Error {
    let message = format!(
        "the loop is cancelled; to bring it back, use `loops new {id} --save --replace --status active`"
    );
    Error::new(Code::LoopNotActive, "status", message)
}
