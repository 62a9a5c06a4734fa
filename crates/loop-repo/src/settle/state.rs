//! The gate: which state record an attempt leaves. Nothing here opens a file or starts a process.

use std::path::Path;

use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Finding, Result, TaskId};
use loop_state::internal::{Repair, new_errors};
use loop_state::{AuditIndex, Checker, Document, Evidence, Policy};

use super::{Outcome, redo_lost_edits, state_hash, with_all_edits};
use crate::clock::{is_future, latest};
use crate::journal::{Edit, FileVersion};
use crate::{OpenEscalation, Reason};

pub(super) struct GateInput<'a> {
    pub(super) kept: &'a FileVersion,
    /// The record when the attempt started.
    pub(super) before: Document,
    /// The record as the commands left it, with the hash of its file.
    pub(super) after: Result<(u64, Document)>,
    /// The record on the upstream branch, if a new version of it was pulled meanwhile.
    pub(super) pulled: Option<Document>,
    /// The edits that `loops state` made meanwhile.
    pub(super) edits: Vec<Edit>,
    /// Identifies the edits that the attempt's own commands made.
    pub(super) scratch: &'a Path,
    pub(super) run: TaskId,
    pub(super) policy: &'a Policy,
    pub(super) checker: Result<Checker<'a>>,
    pub(super) outcome: Outcome,
    pub(super) now: DateTime<Utc>,
}

#[derive(Debug)]
pub(super) struct Verdict {
    pub(super) record: Document,
    /// Why the run is blocked.
    pub(super) reason: Option<Reason>,
    /// Why the command's version was rejected.
    pub(super) findings: Vec<Finding>,
    /// Whether anything but `last_run` differs from the version before the attempt.
    pub(super) is_changed: bool,
    /// The escalations that are new.
    pub(super) escalations: Vec<OpenEscalation>,
    pub(super) notes: Vec<String>,
}

impl GateInput<'_> {
    pub(super) fn judge(&self) -> Result<Verdict> {
        // If the audit records cannot be read, no claim has evidence.
        let no_evidence = AuditIndex::default();
        let strict = Checker::new().policy(self.policy).audit_index(&no_evidence);
        let checker = self.checker.clone().unwrap_or(strict).now(latest(self.now));

        let mut notes = Vec::new();
        let ((record, refused), findings) = match self.admit(checker, &mut notes) {
            Ok(admitted) => (admitted, Vec::new()),
            Err(findings) => (with_all_edits(&self.before, &self.edits, checker), findings),
        };
        let record = self.with_pulled_entries(record, checker, &mut notes);
        notes.extend(
            refused.iter().map(|code| format!("the gate refused one `loops state` edit ({code})")),
        );
        if findings.is_empty() && checker.check(&record).iter().any(is_lasting_error) {
            notes.push(
                "the state record still has errors from before this run; `loops check` shows them"
                    .into(),
            );
        }
        let reason = match self.outcome.failure {
            Some(failure) => Some(failure),
            None if !findings.is_empty() => Some(Reason::StateRejected),
            None if self.outcome.had_prompt && !self.has_recorded() => {
                Some(Reason::NothingRecorded)
            }
            None => None,
        };

        let record = self.with_stops_decided(&record, reason, &mut notes)?;
        let record = self.stamped(&record).unwrap_or_else(|error| {
            notes.push(format!("`last_run` was not set: {error}"));
            record
        });
        let [before, after] =
            [&self.before, &record].map(|it| OpenEscalation::all_in(it, self.policy));
        let escalations =
            after.into_iter().filter(|new| before.iter().all(|old| old.item != new.item)).collect();
        let is_changed = state_hash(&record) != state_hash(&self.before);
        Ok(Verdict { record, reason, findings, is_changed, escalations, notes })
    }

    /// The command's version, with whatever it has lost put back. The error is the findings for which
    /// the gate rejects it.
    fn admit(
        &self,
        checker: Checker<'_>,
        notes: &mut Vec<String>,
    ) -> Result<(Document, Vec<Code>), Vec<Finding>> {
        let refusal = |error| vec![Finding::from(&error)];
        self.checker.clone().map(drop).map_err(refusal)?;
        let (version, after) = self.after.clone().map_err(refusal)?;
        // `last_run` is ours, so whatever the command wrote there is not held against it.
        let stamped = self.stamped(&after).unwrap_or_else(|_| after.clone());
        let findings = new_errors(checker, &self.before, &stamped);
        if !findings.is_empty() {
            return Err(findings);
        }

        let is_earlier = |version, last_run| {
            self.kept.has_replaced(version) || last_run < Repair(&self.before).last_run()
        };
        let was_rolled_back = is_earlier(version, Repair(&after).last_run())
            || self.edits.iter().any(|Edit { edited: (version, last_run), .. }| {
                is_earlier(*version, last_run.as_ref().map(|it| it.instant()))
            });
        let whole = if self.kept.has_replaced(version) {
            self.before.clone()
        } else {
            Repair(&stamped)
                .put_back(&self.before, self.policy, was_rolled_back)
                .map_err(refusal)?
        };
        let (record, refused) = redo_lost_edits(&self.before, &whole, &self.edits, checker);
        if state_hash(&record) != state_hash(&stamped) {
            notes.push("the state record had lost entries that were recorded earlier, so they were put back".into());
        }
        Ok((record, refused))
    }

    /// An edit that a person made in another clone must survive the run that pulled it.
    fn with_pulled_entries(
        &self,
        record: Document,
        checker: Checker<'_>,
        notes: &mut Vec<String>,
    ) -> Document {
        let Some(pulled) = &self.pulled else { return record };
        let Ok(merged) = Repair(&record).put_back(pulled, self.policy, false) else {
            return record;
        };
        if merged.as_str() == record.as_str() || !new_errors(checker, &record, &merged).is_empty() {
            return record;
        }
        notes.push("the state record lacked entries that were pulled during the run, so they were put back".into());
        merged
    }

    /// Whether the attempt's commands made an edit, or changed the record in another way.
    fn has_recorded(&self) -> bool {
        let Ok((_, after)) = &self.after else { return true };
        let is_as_others_left_it = |count| {
            let version = with_all_edits(&self.before, &self.edits[..count], Checker::new()).0;
            state_hash(&version) == state_hash(after)
        };
        self.edits.iter().any(|edit| self.is_own(edit))
            || !(0..=self.edits.len()).any(is_as_others_left_it)
    }

    /// Only a run that is done may stop its loop. If the job has `until`, that alone decides.
    fn with_stops_decided(
        &self,
        record: &Document,
        reason: Option<Reason>,
        notes: &mut Vec<String>,
    ) -> Result<Document> {
        let why = match (reason, self.outcome.until) {
            (Some(reason), _) => format!("its run was blocked ({reason})"),
            (None, Some(false)) => "the job's `until` command did not pass".into(),
            (None, None) => return Ok(record.clone()),
            (None, Some(true)) => {
                let edit = record.next_run(self.now.try_into()?, self.policy).keep_last_run();
                let evidence = Evidence::new([format!("run:{}", self.run)])?;
                let stopped =
                    edit.meet("The job's until command passed".parse()?, evidence).write();
                notes.push(match &stopped {
                    Ok(_) => "`until` passed, so the loop has stopped".into(),
                    Err(error) => {
                        format!("`until` passed, but the stop could not be recorded: {error}")
                    }
                });
                return Ok(stopped.unwrap_or_else(|_| record.clone()));
            }
        };
        let outside = self.edits.iter().filter(|edit| !self.is_own(edit));
        let allowed = with_all_edits(&self.before, outside, Checker::new()).0;
        let allowed = self.with_pulled_entries(allowed, Checker::new(), &mut Vec::new());
        let take_back =
            |record| Repair(record).take_back_stops(&allowed, &why, self.now.try_into()?);
        // The command may have left a layout that cannot be edited.
        let reopened = take_back(record).unwrap_or_else(|_| allowed.clone());
        if reopened.as_str() != record.as_str() {
            notes.push(format!("a stop condition was taken back, because {why}"));
        }
        Ok(reopened)
    }

    /// The record with the time of this run as `last_run`. A run with an earlier `--now` does not
    /// move that time back, unless it was plainly wrong.
    fn stamped(&self, record: &Document) -> Result<Document> {
        let before = Repair(&self.before).last_run().filter(|at| !is_future(*at, self.now));
        let at = before.map_or(self.now, |before| before.max(self.now));
        if Repair(record).last_run() == Some(at) {
            return Ok(record.clone());
        }
        Repair(record).with_last_run(&at.try_into()?)
    }

    fn is_own(&self, edit: &Edit) -> bool {
        edit.by.as_deref() == Some(self.scratch)
    }
}

fn is_lasting_error(finding: &Finding) -> bool {
    finding.is_error() && finding.code != Code::FutureRun
}

#[cfg(test)]
mod tests;
