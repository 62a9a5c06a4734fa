//! Recording a run by hand.

use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Error, LoopId, OccurrenceKey, Result, SkipReason, Task, TaskStatus};
use loop_state::Policy;
use loop_state::internal::withhold;

use crate::Folder;
use crate::journal::Role;
use crate::read::{Depth, Listing, Loop};
use crate::series::RunId;
use crate::task::Change;
use crate::write::{invalid, with_fields};

impl Folder {
    /// Creates or changes the run of an occurrence, and returns it. `reason` becomes its
    /// `skip_reason`. If an attempt of the loop has died, that is settled first.
    ///
    /// # Errors
    /// [`Code::UnknownTaskLoop`], [`Code::NoOccurrence`] for a key that the schedule does not have,
    /// [`Code::RunIsLive`] while a process is running it, [`Code::RestrictedContent`] for a secret
    /// in the reason, and the error of a damaged file that may be a run of this loop.
    pub fn mark(
        &self,
        id: &LoopId,
        key: &OccurrenceKey,
        status: TaskStatus,
        reason: Option<SkipReason>,
        now: DateTime<Utc>,
    ) -> Result<Task> {
        if reason.iter().any(|reason| reason != withhold(reason.as_str(), &Policy::default())) {
            let message = "rule 5: the reason seems to hold a secret; leave that out";
            return Err(Error::new(Code::RestrictedContent, "reason", message));
        }
        self.recover_if_own(id, now)?;
        let editor = self.editor()?;
        let Loop { series, damage, .. } =
            Listing::read(&self.root).read_loop(id, Depth::All, None, now)?;
        damage.map_or(Ok(()), Err)?;
        let slot = series.slot(key)?;
        if let Some(journal) = editor.journal
            && journal.unsettled(id)?.is_some_and(|attempt| attempt.run.key == slot.key)
        {
            let message = format!("a process is running `{}`; wait for it, or stop it", slot.key);
            return Err(Error::new(Code::RunIsLive, "occurrence_key", message));
        }

        let change = Change { status, skip_reason: reason, attempts: None, now };
        let (file, new) = change.applied(&self.root, &series, &slot)?;
        let role = Role::Run(RunId { key: slot.key.clone(), at: slot.at.try_into()? });
        let text = editor
            .change(id, role, &file, &|old| with_fields(old.unwrap_or(&new), change.fields()?))?;

        // A person who asks for a run again may have it, even if its first record was given up.
        if let Some(journal) = editor.journal.filter(|_| status == TaskStatus::Pending)
            && let Ok(Some(mut accepted)) = journal.accepted(id)
            && let Some(index) = accepted.spent.iter().position(|spent| spent.key == slot.key)
        {
            accepted.spent.remove(index);
            journal.save_accepted(id, &accepted)?;
        }
        serde_json::from_str(&text).map_err(invalid)
    }
}
