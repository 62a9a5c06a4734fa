//! Step 4 of a run: settling an attempt through the gate. A normal end and the recovery of a killed
//! run both come here.

mod edits;
mod state;

use std::path::{Path, PathBuf};

use loop_files::{Limit, read_bytes, real_path};
use loop_gate::input;
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Error, LoopId, Result, TaskStatus};
use loop_state::internal::Repair;
use loop_state::{Checker, Document, Policy};

use crate::attempt::Attempts;
use crate::behind::{Comparison, Difference, describe};
use crate::folder::Snapshot;
use crate::journal::{Accepted, Failure, FileVersion, Role, Unsettled, hash};
use crate::read::{parse_run, parse_state};
use crate::task::{Change, task_id};
use crate::write::{overwrite, with_fields, with_text};
use crate::{Ending, Folder, OpenEscalation, Reason, RunReport};
pub(crate) use edits::{has_lost_edits, redo_lost_edits, surviving_edits, with_all_edits};
use state::{GateInput, Verdict};

/// How an attempt's commands went, before the gate has seen their work.
#[derive(Debug, Clone, Default)]
pub(crate) struct Outcome {
    pub(crate) exit_status: Option<i32>,
    pub(crate) failure: Option<Reason>,
    /// Whether the command must have written to the state record.
    pub(crate) had_prompt: bool,
    /// Whether the job's `until` passed, if it has one.
    pub(crate) until: Option<bool>,
    pub(crate) verify_output: Option<String>,
}

/// An attempt that is ready for the gate.
pub(crate) struct Attempt<'a> {
    pub(crate) id: &'a LoopId,
    pub(crate) unsettled: &'a Unsettled,
    pub(crate) accepted: &'a Accepted,
    pub(crate) policy: &'a Policy,
    /// An error, such as unreadable audit records, fails the gate.
    pub(crate) checker: Result<Checker<'a>>,
    pub(crate) outcome: Outcome,
    pub(crate) now: DateTime<Utc>,
}

#[derive(Debug)]
pub(crate) struct Settled {
    pub(crate) report: RunReport,
    /// The escalations that the attempt opened.
    pub(crate) escalations: Vec<OpenEscalation>,
}

impl From<Ending> for Outcome {
    fn from(ending: Ending) -> Self {
        let (exit_status, failure) = match ending {
            Ending::Exited(0) => (Some(0), None),
            Ending::Exited(status) => (Some(status), Some(Reason::CommandFailed)),
            Ending::Interrupted(status) => (status, Some(Reason::Interrupted)),
            Ending::TimedOut(status) => (status, Some(Reason::TimedOut)),
            Ending::NotStarted => (None, Some(Reason::NotStarted)),
        };
        Self { exit_status, failure, ..Self::default() }
    }
}

impl Folder {
    /// The caller holds the journal's lock. After an error the attempt is still unsettled, so the
    /// next `run` or `restore` tries again.
    pub(crate) fn settle(&self, attempt: &Attempt<'_>) -> Result<Settled> {
        let Attempt { id, unsettled, accepted, now, .. } = *attempt;
        // If this fails, the edits are read from where they are.
        let _ = self.journal.take_edits(unsettled);
        let mut snapshot = self.snapshot();
        // The command may have removed or damaged the journal's own copy.
        if snapshot.attempts.iter().all(|other| other.scratch != unsettled.scratch) {
            snapshot.attempts.push(unsettled.clone());
        }
        let mut comparison = snapshot.compare(id, accepted, None, now)?;
        let changes_definition = changes_definition(&snapshot, &comparison);
        let own_file = self.root.join(&unsettled.file);
        comparison
            .differences
            .retain(|file| file.kept.role != Role::State && file.path != own_file);

        let failure =
            changes_definition.then_some(Reason::DefinitionChanged).or(attempt.outcome.failure);
        // What we write is accepted as it is written, since another loop's agent may undo it at once.
        let (mut notes, mut written) =
            (Vec::new(), Accepted { runs_changed: None, ..accepted.clone() });
        let (verdict, rejected) =
            settle_state(&snapshot, attempt, failure, &mut written, &mut notes)?;
        let restored =
            snapshot.put_back(id, &comparison, &mut written, false, now).map_err(try_again)?;
        notes.extend(describe(id, &restored));
        notes.extend(snapshot.put_back_all(now));

        let reason = verdict.as_ref().map_or(failure, |verdict| verdict.reason);
        let status = if reason.is_none() { TaskStatus::Done } else { TaskStatus::Blocked };
        let attempts = ended(attempt, reason, verdict.as_ref())?;
        let change = Change { status, skip_reason: None, attempts: Some(&attempts), now };
        // Our own copy is the base, since the command may have changed or removed the file.
        let task = with_fields(&unsettled.task, change.fields()?)?.into_bytes();
        overwrite(&own_file, &task).map_err(try_again)?;
        written.put(FileVersion::new(
            Role::Run(unsettled.run.clone()),
            unsettled.file.clone(),
            task,
        ));

        let (findings, escalations) =
            verdict.map(|it| (it.findings, it.escalations)).unwrap_or_default();
        let details = Failure {
            serial: attempts.counts.serial,
            findings: findings.iter().map(ToString::to_string).collect(),
            rejected,
            verify_output: attempt.outcome.verify_output.clone(),
        };
        match self.close(attempt, &written, reason.map(|_| &details)) {
            Ok(more) => notes.extend(more),
            Err(error) => notes
                .push(format!("the run is recorded, but the journal is not up to date: {error}")),
        }
        let report = RunReport {
            ran: true,
            reason,
            loop_id: id.clone(),
            occurrence_key: Some(unsettled.run.key.clone()),
            status: Some(status),
            exit_status: attempt.outcome.exit_status,
            findings: Some(findings),
            notes,
        };
        Ok(Settled { report, escalations })
    }

    /// Brings the journal up to date with an attempt that is recorded.
    fn close(
        &self,
        attempt: &Attempt<'_>,
        written: &Accepted,
        failure: Option<&Failure>,
    ) -> Result<Vec<String>> {
        let Attempt { id, unsettled, now, .. } = *attempt;
        let saved =
            self.journal.save_accepted(id, written).and_then(|()| self.journal.keep_edits(id, &[]));
        // Even if the disk is full, the attempt must not be settled a second time.
        self.journal.remove_unsettled(id)?;
        unsettled.remove_scratch();
        saved?;
        if let Some(failure) = failure {
            self.journal.save_failure(id, failure)?;
        }
        self.snapshot().accept_all(id, now)
    }
}

/// Whether the loop's record or job is a version that nobody but the command can have made.
fn changes_definition(snapshot: &Snapshot<'_>, comparison: &Comparison<'_>) -> bool {
    let is_changed = comparison.differences.iter().any(|file| {
        matches!(file.kept.role, Role::Loop | Role::Job)
            && matches!(file.how, Difference::Changed | Difference::Damaged)
    });
    let mut new_job = comparison
        .present
        .iter()
        .filter(|file| file.role == Role::Job && comparison.accepted.file(&Role::Job).is_none());
    is_changed || new_job.any(|job| !snapshot.was_pulled(&snapshot.listing.root.join(&job.path)))
}

/// Puts the state record through the gate, and writes the result. Also returns where the rejected
/// version was saved. A manual loop may have no state record.
fn settle_state(
    snapshot: &Snapshot<'_>,
    attempt: &Attempt<'_>,
    failure: Option<Reason>,
    written: &mut Accepted,
    notes: &mut Vec<String>,
) -> Result<(Option<Verdict>, Option<PathBuf>)> {
    let Some(kept) = attempt.accepted.file(&Role::State) else { return Ok((None, None)) };
    let path = snapshot.listing.root.join(&kept.path);
    let bytes = read_bytes(&path, Limit::Record);
    let pulled = attempt.unsettled.checkout.as_ref().and_then(|it| it.pulled_content(&path));
    let gate = GateInput {
        kept,
        before: parse_state(&path, kept.bytes().into())?,
        after: bytes.clone().and_then(|bytes| Ok((hash(&bytes), parse_state(&path, bytes)?))),
        pulled: pulled.and_then(|bytes| parse_state(&path, bytes).ok()),
        edits: snapshot.journal.edits(attempt.id, &snapshot.attempts)?,
        scratch: &attempt.unsettled.scratch,
        run: task_id(attempt.id, &attempt.unsettled.run.key)?,
        policy: attempt.policy,
        checker: attempt.checker.clone(),
        outcome: Outcome { failure, ..attempt.outcome.clone() },
        now: attempt.now,
    };
    let mut verdict = gate.judge()?;
    verdict.findings = input::in_file(verdict.findings, &real_path(&path));
    notes.append(&mut verdict.notes);

    let is_rejected = !verdict.findings.is_empty();
    let rejected = is_rejected.then(|| save_rejected(snapshot, attempt.id, &path, notes)).flatten();
    let encoded_like = bytes.ok().filter(|_| !is_rejected).unwrap_or_else(|| kept.bytes().into());
    let bytes = with_text(encoded_like, |_| Ok(verdict.record.as_str().into()))?;
    overwrite(&path, &bytes).map_err(|error| {
        let message = format!("{}. The state record could not be restored or updated, but its good version is safe in the journal", error.message());
        try_again(error.with_message(message))
    })?;
    written.put(FileVersion::new(Role::State, kept.path.clone(), bytes));
    if is_rejected {
        notes.push("the state record is back as it was before the run, with the edits that `loops state` made".into());
    }
    Ok((Some(verdict), rejected))
}

fn save_rejected(
    snapshot: &Snapshot<'_>,
    id: &LoopId,
    file: &Path,
    notes: &mut Vec<String>,
) -> Option<PathBuf> {
    let saved = file.is_file().then(|| snapshot.journal.save_replaced(id, file))?;
    notes.push(match &saved {
        Ok(copy) => format!("the rejected state record is saved as {}", copy.display()),
        Err(error) => format!("the rejected state record could not be saved: {error}"),
    });
    saved.ok()
}

/// The run's attempts, with the last one ended.
fn ended(
    attempt: &Attempt<'_>,
    reason: Option<Reason>,
    verdict: Option<&Verdict>,
) -> Result<Attempts> {
    let attempts = parse_run(&attempt.unsettled.task).and_then(|run| run.attempts);
    let message = "the journal's copy of the run is damaged; use `loops restore --accept`";
    let mut attempts =
        *attempts.ok_or_else(|| Error::new(Code::DamagedJournal, "journal", message))?;
    let last = &mut attempts.last;
    last.ended_at = Some(attempt.now.try_into()?);
    (last.exit_status, last.reason) = (attempt.outcome.exit_status, reason);
    last.findings =
        verdict.iter().flat_map(|verdict| &verdict.findings).map(|it| it.code).collect();
    last.findings.sort_by_key(|code| code.as_str());
    last.findings.dedup();
    last.state_changed = Some(verdict.is_some_and(|verdict| verdict.is_changed));
    last.state_hash = verdict.map(|verdict| state_hash(&verdict.record));
    Ok(attempts)
}

/// A hash of a state record's values, without `last_run`.
pub(crate) fn state_hash(record: &Document) -> String {
    let content = Repair(record).content().to_string();
    format!("{:016x}", hash(content.as_bytes()))
}

fn try_again(error: Error) -> Error {
    let message =
        format!("{}; fix that, and then type `loops restore` to finish the run", error.message());
    error.with_message(message)
}
