//! The schedules of the loops that have state records, for `stale_state`.

use std::collections::{BTreeMap, BTreeSet};

use loop_rrule::Schedule;
use loop_schema::{LoopId, LoopStatus, Result, TaskLoop};
use loop_state::{Checker, Document};
use loop_store::{Mode, Scopes, Store};

use super::Gate;

/// Of several active loops with one id, the first that is offered counts.
pub(super) struct Schedules {
    wanted: BTreeSet<LoopId>,
    found: BTreeMap<String, Schedule>,
    statuses: BTreeMap<String, LoopStatus>,
}

impl Schedules {
    pub(super) fn new<'a>(loop_ids: impl IntoIterator<Item = &'a str>) -> Self {
        let wanted = loop_ids.into_iter().filter_map(|id| id.trim().parse().ok()).collect();
        Self { wanted, found: BTreeMap::new(), statuses: BTreeMap::new() }
    }

    /// The status of a loop whose record was found.
    pub(super) fn status(&self, loop_id: &str) -> Option<LoopStatus> {
        let is_active = self.found.contains_key(loop_id).then_some(LoopStatus::Active);
        is_active.or(self.statuses.get(loop_id).copied())
    }

    /// Runs a checker that knows the schedule of a record's loop.
    pub(super) fn with<T>(
        &self,
        checker: Checker<'_>,
        record: &Document,
        run: impl FnOnce(Checker<'_>) -> T,
    ) -> T {
        match record.loop_id().and_then(|id| self.found.get(id.trim())) {
            Some(schedule) => run(checker.schedule(&|at| Some(schedule.next_after(at)?.at()))),
            None => run(checker),
        }
    }

    pub(super) fn add_data_dir(&mut self, gate: &Gate<'_>) {
        let Some(open) = gate.schedules.filter(|_| !self.wanted.is_empty()) else {
            return;
        };
        if let Err(error) = open().and_then(|store| self.add_store(&store, gate)) {
            (gate.note)(&format!("no schedule tells whether a record is stale: {error}"));
        }
    }

    /// Looks in the caller's vault first.
    pub(super) fn add_store(&mut self, store: &Store, gate: &Gate<'_>) -> Result<()> {
        if self.wanted.is_empty() {
            return Ok(());
        }
        for vault in [gate.vault.clone()].into_iter().chain(store.vault_ids()?) {
            let Ok(view) = store.view(&vault, Scopes::of_role("admin")) else { continue };
            self.wanted.retain(|id| {
                let found = view.get_task_loop(id, Mode::default());
                let Ok(status) = found.map(|found| found.task_loop.status) else { return true };
                self.statuses.entry(id.to_string()).or_insert(status);
                let is_active = status == LoopStatus::Active;
                let Some(schedule) = view.schedule(id).ok().filter(|_| is_active) else {
                    return true;
                };
                self.found.insert(id.to_string(), schedule.clone());
                false
            });
        }
        Ok(())
    }

    /// Takes the text of any record, and keeps it if it is a wanted loop.
    pub(super) fn add_record(&mut self, text: &str) {
        let record = (!self.wanted.is_empty()).then(|| serde_json::from_str::<TaskLoop>(text));
        let Some(Ok(task_loop)) = record else { return };
        self.statuses.entry(task_loop.loop_id.to_string()).or_insert(task_loop.status);
        if task_loop.status == LoopStatus::Active
            && let Ok(schedule) = Schedule::try_from(&task_loop)
            && self.wanted.remove(&task_loop.loop_id)
        {
            self.found.insert(task_loop.loop_id.to_string(), schedule);
        }
    }
}
