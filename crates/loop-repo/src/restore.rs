//! Settling attempts that have died, and putting back what a person's Git commands have removed.

use std::path::{Path, PathBuf};

use loop_gate::read_audit;
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Error, LoopId, Result, TaskStatus};
use loop_state::{AuditIndex, Checker, Policy};
use serde::Serialize;

use crate::behind::{Comparison, DifferentFile};
use crate::journal::{Accepted, Liveness, Role};
use crate::read::parse_run;
use crate::settle::{Attempt, Outcome, Settled};
use crate::{Folder, Reason, RunReport};

/// What to restore. The default is every loop that still has a record or a state record.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RestoreOptions {
    /// Only this loop. It is restored even if all its files are gone.
    pub loop_id: Option<LoopId>,
    /// Takes the files as they are, and puts nothing back. An occurrence that has run still does not
    /// run again. This also replaces a damaged journal.
    pub accept: bool,
}

/// What [`Folder::restore`] did.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::wire::schema::all_required))]
#[non_exhaustive]
pub struct Restored {
    /// The attempts that had died, and are now recorded.
    pub settled: Vec<RunReport>,
    /// The files that were put back, or got their entries back.
    pub files: Vec<PathBuf>,
    /// The loops that were behind, and whose files were taken as they are.
    pub accepted: Vec<LoopId>,
    /// Remarks for a person, such as that a loop is still running.
    pub notes: Vec<String>,
}

impl Folder {
    /// Settles the attempts that have died, and puts back what the loops have lost since the last
    /// run. It adds runs and entries, and never puts restricted content back.
    ///
    /// # Errors
    /// [`Code::OtherWorktree`], [`Code::UnknownTaskLoop`], [`Code::DamagedJournal`] unless `accept`
    /// is set, and [`Code::IoError`].
    pub fn restore(&self, options: &RestoreOptions, now: DateTime<Utc>) -> Result<Restored> {
        self.restore_with(options, now, &|_| {})
    }

    /// Calls `follow_up` for each attempt that it settles.
    pub(crate) fn restore_with(
        &self,
        options: &RestoreOptions,
        now: DateTime<Utc>,
        follow_up: &dyn Fn(&Settled),
    ) -> Result<Restored> {
        let is_forgiven = |error: &Error| options.accept && error.code() == Code::DamagedJournal;
        match self.journal.require_own() {
            Err(error) if is_forgiven(&error) => self.journal.claim()?,
            owned => owned?,
        }
        let known = self.journal.loop_ids();
        if let Some(id) = options.loop_id.as_ref().filter(|id| !known.contains(id)) {
            self.snapshot().listing.require_loop(id)?;
        }
        let ids: Vec<_> = known
            .into_iter()
            .filter(|id| options.loop_id.as_ref().is_none_or(|only| only == id))
            .collect();
        let mut restored = Restored::default();
        for id in &ids {
            match self.recover(id, now) {
                Err(error)
                    if is_forgiven(&error)
                        && self.journal.liveness(id, None)? == Liveness::Dead =>
                {
                    self.journal.remove_unsettled(id)?;
                }
                recovered => restored
                    .settled
                    .extend(recovered?.inspect(follow_up).map(|settled| settled.report)),
            }
        }

        let _lock = self.journal.lock_if_present()?;
        let busy = self.journal.unsettled_ids();
        for id in &ids {
            if busy.contains(id) {
                restored.notes.push(format!("`{id}` is running, so it is left to that run's gate"));
                continue;
            }
            match self.restore_loop(id, options, &mut restored, now) {
                Err(error) if is_forgiven(&error) => {
                    self.journal.save_policy(id, &Default::default())?;
                    self.snapshot().accept(
                        id,
                        &Accepted { is_held: true, ..Accepted::default() },
                        now,
                    )?;
                    restored.accepted.push(id.clone());
                }
                result => result?,
            }
            self.journal.note_hold(id, false)?;
        }
        Ok(restored)
    }

    fn restore_loop(
        &self,
        id: &LoopId,
        options: &RestoreOptions,
        restored: &mut Restored,
        now: DateTime<Utc>,
    ) -> Result<()> {
        let Some(accepted) = self.journal.accepted(id)? else { return Ok(()) };
        self.journal.policy(id)?;
        let snapshot = self.snapshot();
        let comparison = snapshot.compare(id, &accepted, None, now)?;
        if !comparison.is_behind() {
            return Ok(());
        }
        if options.accept {
            restored.accepted.push(id.clone());
            return snapshot.accept(id, &with_lost_runs_spent(&comparison), now);
        }
        if comparison.is_gone() && options.loop_id.is_none() {
            restored.notes.push(gone(id));
            return Ok(());
        }
        restored.files.extend(snapshot.restore(id, &comparison, true, now)?);
        if comparison.has_damage() {
            let copies = self.journal.replaced_directory(id);
            restored.notes.push(format!("what was damaged is saved in {}", copies.display()));
        }
        Ok(())
    }

    /// For a command that is about to change a loop's runs, which a later recovery would overwrite.
    /// Returns notes.
    pub(crate) fn recover_if_own(&self, id: &LoopId, now: DateTime<Utc>) -> Result<Vec<String>> {
        let settled =
            if self.journal.require_own().is_ok() { self.recover(id, now)? } else { None };
        Ok(settled.iter().flat_map(Settled::recovery_notes).collect())
    }

    /// Settles a loop's attempt if that has died. A command that has outlived its `run` is ended
    /// first, if it is past its time limit.
    pub(crate) fn recover(&self, id: &LoopId, now: DateTime<Utc>) -> Result<Option<Settled>> {
        let inspect = || {
            let Some(attempt) = self.journal.unsettled(id)? else { return Ok(None) };
            self.journal.liveness(id, Some(&attempt)).map(|liveness| Some((attempt, liveness)))
        };
        match inspect()? {
            Some((attempt, Liveness::Orphaned)) if attempt.is_overdue() => {
                attempt.process.iter().for_each(|it| it.end())
            }
            // If a wrapper script was killed along with `run`, the real agent may still be working.
            Some((attempt, Liveness::Dead)) if self.journal.has_survivors(id)? => {
                attempt.process.iter().for_each(|it| it.end_survivors())
            }
            Some((_, Liveness::Dead)) => {}
            Some((_, Liveness::Orphaned | Liveness::Supervised)) | None => return Ok(None),
        }
        let _lock = self.journal.lock()?;
        let Some((unsettled, Liveness::Dead)) = inspect()? else { return Ok(None) };
        let (accepted, policy) =
            (self.journal.accepted(id)?.unwrap_or_default(), self.journal.policy(id)?);
        let audit = audit_index(unsettled.audit.as_deref(), &|_| {});
        let attempt = Attempt {
            id,
            unsettled: &unsettled,
            accepted: &accepted,
            policy: &policy,
            checker: checker(&policy, &audit),
            outcome: Outcome { failure: Some(Reason::Killed), ..Outcome::default() },
            now,
        };
        self.settle(&attempt).map(Some)
    }
}

impl Settled {
    /// What to tell a person about an attempt that had died.
    pub(crate) fn recovery_notes(&self) -> Vec<String> {
        let RunReport { loop_id, occurrence_key, reason, findings, notes, .. } = &self.report;
        let first = occurrence_key.as_ref().zip(*reason).map(|(key, reason)| {
            format!(
                "the run `{key}` of `{loop_id}` had died, and is now recorded as blocked ({reason})"
            )
        });
        let findings = findings.iter().flatten().map(ToString::to_string);
        first.into_iter().chain(findings).chain(notes.iter().cloned()).collect()
    }
}

/// The note about a loop whose files are all gone.
pub(crate) fn gone(id: &LoopId) -> String {
    format!(
        "the files of `{id}` are gone; `loops restore {id}` brings them back, and `loops restore {id} --accept` forgets the loop"
    )
}

pub(crate) fn audit_index(path: Option<&Path>, note: &dyn Fn(&str)) -> Result<Option<AuditIndex>> {
    path.map(|path| read_audit(path, note)).transpose()
}

pub(crate) fn checker<'a>(
    policy: &'a Policy,
    audit: &'a Result<Option<AuditIndex>>,
) -> Result<Checker<'a>> {
    let checker = Checker::new().policy(policy);
    Ok(audit
        .as_ref()
        .map_err(Error::clone)?
        .as_ref()
        .map_or(checker, |index| checker.audit_index(index)))
}

/// The accepted copy, remembering the lost runs that were started, so that none runs again.
fn with_lost_runs_spent(comparison: &Comparison<'_>) -> Accepted {
    let mut accepted = Accepted { runs_changed: None, ..comparison.accepted.clone() };
    for DifferentFile { kept, .. } in comparison.losses() {
        let Role::Run(spent) = &kept.role else { continue };
        let run = kept.text().ok().and_then(|text| parse_run(&text));
        let has_run = run.is_some_and(|run| run.attempts.is_some() || run.is(TaskStatus::Done));
        if has_run && !accepted.spent.contains(spent) {
            accepted.spent.push(spent.clone());
        }
    }
    // The versions that are given up are forgotten, so that their return is not taken for a rollback.
    accepted.files.retain(|kept| comparison.losses().all(|lost| !lost.kept.is_same_file(kept)));
    accepted
}
