//! Telling a person that an attempt needs them.

use std::io::{self, Seek};
use std::time::Duration;

use loop_gate::job::JobCommand;
use loop_schema::TaskStatus;
use loop_schema::chrono::TimeDelta;
use loop_state::Policy;
use serde::Serialize;

use super::{Runner, Work};
use crate::decide::has_stopped;
use crate::execute::{ExecuteOptions, Log, execute};
use crate::limits::{hold, retry_wait};
use crate::read::{Depth, Listing};
use crate::settle::Settled;
use crate::{Ending, OpenEscalation, RunReport};

/// The limit for `notify` once we have been told to stop, and may soon be killed.
const LAST_WORDS: Duration = Duration::from_secs(3);

#[derive(Serialize)]
struct Notice<'a> {
    #[serde(flatten)]
    report: &'a RunReport,
    escalations: &'a [OpenEscalation],
}

impl Runner<'_> {
    /// Runs the job's `notify` if an attempt calls for that. Returns why the loop is now held, if it is.
    pub(super) fn follow_up(
        &self,
        work: &Work,
        Settled { report, escalations }: &Settled,
    ) -> Option<String> {
        let listing = Listing::read(&self.folder.root);
        let read =
            listing.read_loop(&work.id, Depth::Recent, Some(&self.folder.journal), self.now());
        let series = read.ok().map(|read| read.series);
        let has_stopped =
            listing.state(&work.id).is_ok_and(|it| it.is_some_and(|it| has_stopped(&it.record)));
        let hold = series.as_ref().and_then(|series| hold(series, work.job.as_ref(), has_stopped));

        // A newer occurrence comes before a retry, and so takes its place.
        let retry = || {
            let series = series.as_ref()?;
            let run = series.run(report.occurrence_key.as_ref()?)?;
            let wait = retry_wait(series, run, work.job.as_ref()?)?;
            let at = run.ended_at().checked_add_signed(TimeDelta::from_std(wait).ok()?)?;
            series.schedule.next_after(run.at).is_none_or(|next| at < next.at()).then_some(at)
        };
        let is_blocked_for_good = report.status == Some(TaskStatus::Blocked) && retry().is_none();
        if let Some(command) = work.job.as_ref().and_then(|job| job.notify.as_ref())
            && (is_blocked_for_good || !escalations.is_empty() || hold.is_some())
        {
            let mut report = report.clone();
            report.notes.extend(hold.iter().map(|why| format!("`{}` is now held: {why}", work.id)));
            match self.notify(work, command, &Notice { report: &report, escalations }) {
                Ok(Ending::Exited(0)) => {}
                Ok(Ending::Exited(status)) => {
                    (self.note)(&format!("`notify` of `{}` exited with status {status}", work.id))
                }
                Ok(_) => (self.note)(&format!("`notify` of `{}` did not finish", work.id)),
                Err(error) => {
                    (self.note)(&format!("`notify` of `{}` could not be started: {error}", work.id))
                }
            }
        }
        hold
    }

    fn notify(&self, work: &Work, command: &JobCommand, notice: &Notice<'_>) -> io::Result<Ending> {
        let mut input = tempfile::tempfile()?;
        io::Write::write_all(&mut input, (serde_json::to_string(notice)? + "\n").as_bytes())?;
        input.rewind()?;
        let mut command = self.job_command(work, command);
        command.stdin(input).env("LOOP_ID", work.id.as_str());
        command.envs(notice.report.occurrence_key.as_ref().map(|key| ("LOOP_KEY", key.as_str())));

        let limit = if self.signals.has_come() {
            Some(LAST_WORDS)
        } else {
            work.options.timeout.unwrap_or_default().0
        };
        let options = ExecuteOptions {
            limit,
            signals: &self.signals,
            may_use_terminal: false,
            keeps_stdout_clear: self.keeps_stdout_clear,
        };
        execute(command, &options, &mut Log::new(None, &Policy::default()), drop)
    }
}
