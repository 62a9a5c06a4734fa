//! Running every loop that has a job.

use loop_schema::{Code, Error, LoopId, Result};

use super::{Runner, Work};
use crate::decide::Decision;
use crate::{Reason, RefusedLoop, RunAllReport, RunReport};

/// Something that happened while running all loops, and that a person has not been told yet.
#[derive(Debug, Clone, Copy)]
pub enum News<'a> {
    /// A loop ran, or is newly held.
    Report(&'a RunReport),
    /// A loop could not be run.
    Refused(&'a RefusedLoop),
}

/// Collects the answer, and passes on the news as it comes.
struct Tally<'a> {
    all: RunAllReport,
    tell: &'a mut dyn FnMut(News<'_>),
}

impl Runner<'_> {
    /// Runs each loop that has a job and is due, in the order of their ids, and then the loops that
    /// those runs woke. No loop runs twice, and one loop's failure stops no other.
    ///
    /// `tell` hears of a hold only once in one clone. The answer has every hold.
    ///
    /// # Errors
    /// [`Code::BadRequest`] if no loop has a job, and [`Code::OtherWorktree`].
    pub fn run_all(&self, mut tell: impl FnMut(News<'_>)) -> Result<RunAllReport> {
        self.folder.journal.require_own()?;
        let mut tally = Tally { all: RunAllReport::default(), tell: &mut tell };
        // An attempt that has died may have taken jobs with it, so it is settled first.
        for id in self.folder.journal.unsettled_ids() {
            self.recover(&id).unwrap_or_else(|error| tally.refuse(&id, error));
        }
        let (ids, busy) = (self.folder.loops_with_jobs(), self.folder.journal.unsettled_ids());
        if ids.is_empty() && busy.is_empty() {
            let message = "no loop here has a job; save one with `loops new LOOP_ID --save --replace -- COMMAND`";
            return Err(Error::new(Code::BadRequest, "job", message).in_file(&self.folder.root));
        }
        let mut waiting = Vec::new();
        for id in ids.iter().filter(|id| !busy.contains(id)) {
            match self.read_work(id) {
                Ok(work) => waiting.push(work),
                Err(error) => tally.refuse(id, error),
            }
        }

        let mut is_first_round = true;
        loop {
            let due = self.take_due(&mut waiting, is_first_round, &mut tally)?;
            for work in due.iter().take_while(|_| !self.signals.has_come()) {
                match self.perform(work) {
                    Ok((report, _)) => self.record(report, &mut tally),
                    Err(error) => tally.refuse(&work.id, error),
                }
            }
            if due.is_empty() || self.signals.has_come() {
                return Ok(tally.all);
            }
            is_first_round = false;
        }
    }

    /// The loops that [`run_all`](Self::run_all) would start with, or would record as too late. This
    /// runs nothing and writes no record. A loop that would be refused is left out.
    ///
    /// # Errors
    /// [`Code::OtherWorktree`].
    pub fn due(&self) -> Result<Vec<LoopId>> {
        self.folder.journal.require_own()?;
        let _lock = self.folder.journal.lock_for_reading()?;
        let (snapshot, now) = (self.folder.snapshot(), self.now());
        let is_due = |id: &LoopId| {
            let decision = self
                .read_work(id)
                .and_then(|work| snapshot.decide(id, work.job.as_ref(), &work.options, now));
            matches!(decision, Ok(Decision::Run(..) | Decision::Cancel(..)))
        };
        Ok(self.folder.loops_with_jobs().into_iter().filter(is_due).collect())
    }

    /// Leaves in `waiting` only the loops that may yet be woken. All loops share one reading of the
    /// folder, so a call with nothing due costs no more than `status`.
    fn take_due(
        &self,
        waiting: &mut Vec<Work>,
        is_first_round: bool,
        tally: &mut Tally<'_>,
    ) -> Result<Vec<Work>> {
        let lock = self.folder.journal.lock_for_reading()?;
        let (snapshot, now) = (self.folder.snapshot(), self.now());
        let is_woken = |work: &Work| snapshot.listing.source_of(&work.id).is_some();
        let candidates = waiting.drain(..).filter(|work| is_first_round || is_woken(work));
        let decide = |work: Work| {
            let skip =
                snapshot.decide(&work.id, work.job.as_ref(), &work.options, now).map(|decision| {
                    match decision {
                        Decision::Skip(reason, note) => {
                            Some(RunReport::noting(&work.id, reason, note))
                        }
                        Decision::Cancel(..) | Decision::Run(..) => None,
                    }
                });
            (work, skip)
        };
        let decisions: Vec<_> = candidates.map(decide).collect();
        drop(lock);

        let mut due = Vec::new();
        for (work, skip) in decisions {
            match skip {
                Ok(None) => due.push(work),
                Ok(Some(report)) => {
                    let may_be_woken = report.reason != Some(Reason::Held);
                    self.record(report, tally);
                    waiting.extend(may_be_woken.then_some(work));
                }
                Err(error) => tally.refuse(&work.id, error),
            }
        }
        Ok(due)
    }

    fn record(&self, report: RunReport, tally: &mut Tally<'_>) {
        let is_held = report.reason == Some(Reason::Held);
        // If the journal cannot remember a hold, it is better told again than never.
        let is_new_hold =
            self.folder.journal.note_hold(&report.loop_id, is_held).unwrap_or(is_held);
        if report.ran || is_new_hold {
            (tally.tell)(News::Report(&report));
        }
        if let Some(key) =
            report.occurrence_key.as_ref().filter(|_| report.reason == Some(Reason::TooLate))
        {
            (self.note)(&format!(
                "the occurrence `{key}` of `{}` was cancelled (too_late)",
                report.loop_id
            ));
        }
        tally.all.runs.extend((report.ran || is_held).then_some(report));
    }
}

impl Tally<'_> {
    fn refuse(&mut self, id: &LoopId, error: Error) {
        let refused = RefusedLoop { loop_id: id.clone(), error };
        (self.tell)(News::Refused(&refused));
        self.all.refused.push(refused);
    }
}
