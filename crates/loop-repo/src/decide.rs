//! Steps 1 and 2 together: reading what the plan needs, with what the journal knows.

use loop_gate::job::Job;
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Error, LoopId, Result};
use loop_state::{Document, Policy};

use crate::folder::Snapshot;
use crate::plan::{Facts, Plan, has_run_here, plan};
use crate::read::{Depth, Loop};
use crate::series::{Series, Slot};
use crate::task::run_path;
use crate::{Reason, RunOptions};

pub(crate) enum Decision {
    /// Why nothing runs, with a note if the loop is held.
    Skip(Reason, Option<String>),
    Cancel(Series, Slot),
    Run(Series, Slot),
}

impl Snapshot<'_> {
    /// What to do about a loop. This writes no record.
    pub(crate) fn decide(
        &self,
        id: &LoopId,
        job: Option<&Job>,
        options: &RunOptions,
        now: DateTime<Utc>,
    ) -> Result<Decision> {
        if self.journal.unsettled(id)?.is_some() || self.journal.has_runner(id)? {
            return Ok(Decision::Skip(Reason::Running, None));
        }
        let depth = if options.key.is_some() { Depth::All } else { Depth::Recent };
        match self.decide_at(id, job, options, depth, now)? {
            // The key belongs to an old run, which was not read.
            Decision::Run(_, slot) | Decision::Cancel(_, slot)
                if depth != Depth::All
                    && slot.status.is_none()
                    && run_path(&self.listing.root, id, &slot.key)?.exists() =>
            {
                self.decide_at(id, job, options, Depth::All, now)
            }
            decision => Ok(decision),
        }
    }

    fn decide_at(
        &self,
        id: &LoopId,
        job: Option<&Job>,
        options: &RunOptions,
        depth: Depth,
        now: DateTime<Utc>,
    ) -> Result<Decision> {
        let accepted = self.journal.accepted(id)?.unwrap_or_default();
        let (read, state) =
            (self.listing.read_loop(id, depth, Some(self.journal), now), self.listing.state(id));
        let comparison =
            self.compare(id, &accepted, read.as_ref().ok().map(|it| &*it.series.runs), now)?;
        if comparison.is_behind() {
            if comparison.may_be_restored() {
                return Ok(Decision::Skip(Reason::Running, None));
            }
            let damage = read.map_or_else(Some, |read| read.damage).or(state.err());
            return match damage.filter(|_| comparison.has_damage()) {
                Some(error) => Err(adding(error, &format!("Fix it, or type `loops restore {id}`"))),
                None => Ok(Decision::Skip(Reason::Held, Some(comparison.explain(id)))),
            };
        }

        let Loop { mut series, damage, .. } = read?;
        series.spent.clone_from(&accepted.spent);
        let (source, source_error) =
            match self.listing.read_source(&series, Depth::Recent, Some(self.journal)) {
                Ok(source) => (source, None),
                Err(error) => (None, Some(error)),
            };
        let damage = damage.or_else(|| source.as_ref()?.damage.clone());
        let damage =
            damage.map(|error| adding(error, "This may be a run that matters, so nothing was run"));
        let facts = Facts {
            series: &series,
            source: source.as_ref().map(|source| &source.series),
            job,
            has_stopped: state.iter().flatten().any(|state| has_stopped(&state.record)),
            obstacle: state
                .as_ref()
                .err()
                .cloned()
                .or(damage)
                .or(source_error.filter(|_| options.key.is_none())),
        };
        let (slot, is_too_late) = match plan(&facts, options)? {
            Plan::Nothing(reason) => return Ok(Decision::Skip(reason, None)),
            Plan::Held(why) => return Ok(Decision::Skip(Reason::Held, Some(why))),
            Plan::TooLate(slot) => (slot, true),
            Plan::Run(slot) => (slot, false),
        };
        if state?.is_none() && series.recurs() {
            return Err(self.listing.missing_state(id));
        }
        if slot.status.is_none() {
            match self.refuse_forgotten(&series, &slot) {
                Err(error) if options.key.is_none() && error.code() == Code::OccurrenceExists => {
                    return Ok(Decision::Skip(Reason::NotDue, Some(error.to_string())));
                }
                refusal => refusal?,
            }
        }
        Ok(if is_too_late { Decision::Cancel(series, slot) } else { Decision::Run(series, slot) })
    }

    /// Refuses a key that has run, although neither the records nor the accepted copy show that.
    fn refuse_forgotten(&self, series: &Series, Slot { key, .. }: &Slot) -> Result<()> {
        let file = run_path(&self.listing.root, series.id(), key)?;
        if !file.exists() && self.journal.has_started(series.id(), key)? {
            return Err(has_run_here(key));
        }
        Ok(())
    }
}

pub(crate) fn has_stopped(state: &Document) -> bool {
    !state.summary(&Policy::default()).stop_conditions_met.is_empty()
}

fn adding(error: Error, sentence: &str) -> Error {
    let message = format!("{}. {sentence}", error.message());
    error.with_message(message)
}
