//! The status of a records folder's loops.

mod memory;

use std::collections::BTreeSet;

use loop_gate::input;
use loop_gate::job::Job;
use loop_json::Json;
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Error, LoopId, RecordKind, Result};
use loop_state::internal::withhold;
use loop_state::{Document, Policy};
use loop_store::Scopes;

use super::health::{self, Activity, Facts};
use super::states::States;
use super::{Health, LoopHealth, OpenEscalation, Status, StatusOptions, require_valid};
use crate::Folder;
use crate::clock::is_future;
use crate::folder::Snapshot;
use crate::journal::{Journal, Liveness};
use crate::limits::hold;
use crate::read::{Depth, Loop, StateFile};
use crate::restore::gone;
use crate::series::Series;
use memory::Memory;

/// Beyond these sizes, a note suggests `loops prune`.
const MANY_RUNS: usize = 5_000;
const LARGE_STATE: usize = 1 << 20;

struct Survey<'a> {
    folder: &'a Folder,
    snapshot: Snapshot<'a>,
    /// `None` if another worktree or another user owns it.
    journal: Option<&'a Journal>,
    states: States,
    options: &'a StatusOptions,
    now: DateTime<Utc>,
    notes: Vec<String>,
}

impl Folder {
    /// The health of each loop that a caller with these scopes sees.
    ///
    /// # Errors
    /// Those of [`Status::of_store`].
    pub fn status(
        &self,
        scopes: Scopes,
        options: &StatusOptions,
        now: DateTime<Utc>,
    ) -> Result<Status> {
        let _lock = self.journal.lock_for_reading()?;
        let (mut snapshot, states) = (self.snapshot(), States::read(options)?);
        let (mut notes, mut unreadable) = (Vec::new(), states.unreadable.clone());
        let journal =
            match self.journal.require_readable().and_then(|()| self.journal.require_own()) {
                Ok(()) => Some(&self.journal),
                Err(error) if error.code() == Code::DamagedJournal => {
                    unreadable.push(error);
                    None
                }
                Err(error) => {
                    notes.push(format!(
                        "this answer comes from the records alone, without the journal: {error}"
                    ));
                    None
                }
            };
        snapshot.attempts.retain(|_| journal.is_some());

        let listing = &snapshot.listing;
        unreadable.extend(listing.damage.iter().map(|damage| damage.error.clone()));
        let others = listing
            .records
            .iter()
            .filter(|it| it.kind == RecordKind::Graph || it.loop_id.is_none());
        unreadable.extend(others.filter_map(|record| record.fault.clone()));
        // An escalation must not disappear along with its loop's record.
        let waiting = listing
            .other_states()
            .iter()
            .filter(|it| !OpenEscalation::all_in(&it.record, &options.policy).is_empty());
        let mut ids: BTreeSet<LoopId> =
            waiting.filter_map(|it| it.record.loop_id()?.trim().parse().ok()).collect();
        ids.extend(listing.loop_ids());
        let remembered = journal.into_iter().flat_map(|it| {
            it.loop_ids().into_iter().filter(|id| !ids.contains(id) && it.remembers(id))
        });
        ids.extend(remembered.collect::<Vec<_>>());

        let mut survey = Survey { folder: self, snapshot, journal, states, options, now, notes };
        let loops =
            ids.into_iter().filter_map(|id| survey.judge(id, scopes, &mut unreadable)).collect();
        Status::new(loops, unreadable, survey.notes, options, now)
    }
}

impl Survey<'_> {
    /// `None` if the loop is hidden from these scopes, or is gone.
    fn judge(
        &mut self,
        id: LoopId,
        scopes: Scopes,
        unreadable: &mut Vec<Error>,
    ) -> Option<LoopHealth> {
        let mut read = self.snapshot.listing.read_loop(&id, Depth::Recent, self.journal, self.now);
        let (memory, journal_error) = match self.remember(&id, read.as_ref().ok()) {
            Ok(memory) => (memory, None),
            Err(error) => (Memory::default(), Some(error)),
        };
        if memory.is_gone {
            self.notes.push(gone(&id));
            return None;
        }
        if memory.has_lost_files
            || (memory.is_in_flux && read.as_ref().map_or(true, |it| it.damage.is_some()))
        {
            read = self.read_accepted(&memory).or(read);
        }
        let file = self.snapshot.listing.loop_file(&id).ok().flatten();
        let record = read
            .as_ref()
            .map(|it| it.series.record.raw())
            .ok()
            .or(file.and_then(|it| Json::parse(&it.text).ok()));
        let field = |name| {
            record.and_then(|record| record.get(name)?.as_str()).unwrap_or_default().into_owned()
        };
        if field("scope").parse().is_ok_and(|scope| !scopes.contains(scope)) {
            return None;
        }

        let on_disk = self
            .snapshot
            .listing
            .state(&id)
            .and_then(|it| it.map_or_else(|| self.states.of(&id), |it| Ok(Some(it))));
        let (state, has_stopped) = self.true_state(&id, &memory, on_disk.iter().flatten().next());
        let job = self.folder.read_job(&id);
        let job_policy = job.clone().and_then(|job| self.job_policy(&id, job.as_ref()));
        let job = job.ok().flatten();
        let mut shown = self.outline(id, &field("title"), state.as_ref(), job_policy.as_ref().ok());
        let damage = read.iter().filter_map(|it| it.damage.clone());
        unreadable.extend(damage.filter(|error| !unreadable.contains(error)).collect::<Vec<_>>());
        let health = read.and_then(|mut read| {
            read.series.spent.clone_from(&memory.accepted.spent);
            shown.add_timeline(&read.series, has_stopped, self.options.recent);
            self.suggest_pruning(&read, state.as_ref());
            journal_error.map_or(Ok(()), Err)?;
            if !memory.is_in_flux {
                self.require_sound(&read, on_disk, &job_policy?)?;
            }
            self.health(&read.series, job.as_ref(), state.as_ref(), has_stopped, &memory)
        });
        let mut shown = shown.conclude(health);
        if let (Health::Invalid, Some(problem), Some(_)) =
            (shown.health, &mut shown.problem, &memory.behind)
        {
            *problem += &format!(". `loops restore {}` puts back what it has lost", shown.loop_id);
        }
        Some(shown)
    }

    /// The policies of the loop's job, or else those of its last attempt here.
    fn job_policy(&self, id: &LoopId, job: Option<&Job>) -> Result<Policy> {
        let files = self.folder.overriding(id, job, &Default::default()).policies;
        match self.journal {
            Some(journal) if files.is_empty() => journal.policy(id),
            Some(_) | None => Ok(input::policies(&files)?.0),
        }
    }

    /// A loop's title and escalations, without what the caller's policy or the loop's own restricts.
    fn outline(
        &self,
        id: LoopId,
        title: &str,
        state: Option<&Document>,
        own: Option<&Policy>,
    ) -> LoopHealth {
        // If the job's policy cannot be read, the last attempt's is the best that is known.
        let saved = own.is_none().then(|| self.journal?.policy(&id).ok()).flatten();
        let clean = |text: &str| {
            own.or(saved.as_ref()).map_or(text, |policy| withhold(text, policy)).to_owned()
        };
        let mut shown = LoopHealth::invalid(id, clean(withhold(title, &self.options.policy)));
        let escalations =
            state.into_iter().flat_map(|state| OpenEscalation::all_in(state, &self.options.policy));
        let cleaned = |it: OpenEscalation| OpenEscalation {
            item: it.item.as_deref().map(clean),
            owner: it.owner.as_deref().map(clean),
        };
        shown.escalations = escalations.map(cleaned).collect();
        shown
    }

    /// Fails if the loop is `invalid`.
    fn require_sound(
        &self,
        Loop { series, damage, .. }: &Loop,
        state: Result<Option<StateFile>>,
        own: &Policy,
    ) -> Result<()> {
        match state? {
            Some(state) => [&self.options.policy, own]
                .into_iter()
                .try_for_each(|it| require_valid(&state, it, self.now))?,
            None if series.recurs() => {
                return Err(self.snapshot.listing.missing_state(series.id()));
            }
            None => {}
        }
        damage.clone().map_or(Ok(()), Err)?;
        if is_future(series.record.updated.instant(), self.now)
            || series.due_from.is_some_and(|at| is_future(at, self.now))
        {
            let message = "`updated` or `due_from` is over a day ahead of the clock, so nothing is due until then; correct it";
            return Err(Error::new(Code::InvalidRecord, "updated", message)
                .in_file(&self.snapshot.listing.require_loop(series.id())?.path));
        }
        Ok(())
    }

    fn health(
        &self,
        series: &Series,
        job: Option<&Job>,
        state: Option<&Document>,
        has_stopped: bool,
        memory: &Memory,
    ) -> Result<(Health, Option<String>)> {
        let activity = match &memory.attempt {
            None => Activity::Idle,
            Some((_, Liveness::Dead)) => Activity::Dead,
            Some((attempt, _)) if attempt.is_overdue() => Activity::Overdue,
            Some(_) => Activity::Live,
        };
        let limit = || hold(series, job, has_stopped).filter(|_| activity == Activity::Idle);
        let hold = memory.behind.clone().or_else(limit);

        // Every wake since the loop's own newest run counts.
        let since =
            series.past().find(|run| !run.is_extra()).map_or(series.first_due(), |run| run.at);
        let source =
            match self.snapshot.listing.read_source(series, Depth::Since(since), self.journal) {
                Err(_) if memory.has_lost_files => None,
                source => source?,
            };
        let source = source.as_ref().map(|source| &source.series);
        Ok(health::of(&Facts { series, source, state, has_stopped, hold, activity }, self.options))
    }

    fn suggest_pruning(&mut self, read: &Loop, state: Option<&Document>) {
        let size = match state {
            _ if read.run_count > MANY_RUNS => format!("{} runs", read.run_count),
            Some(state) if state.as_str().len() > LARGE_STATE => {
                "a state record of over 1 MiB".into()
            }
            Some(_) | None => return,
        };
        self.notes.push(format!(
            "`{}` has {size}; `loops prune` removes what is old and committed",
            read.series.id()
        ));
    }
}
