//! The schedules of the loops that have state records, for `stale_state`.

use std::collections::{BTreeMap, BTreeSet};

use loop_rrule::Schedule;
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{LoopId, LoopStatus, Result, TaskLoop, TaskLoopGet};
use loop_state::{Checker, Document};
use loop_store::{Mode, Scopes, Store};

use crate::Gate;
use crate::files::Files;

/// If several active loops have the same id, the first one added is used.
pub(crate) struct Schedules {
    wanted: BTreeSet<LoopId>,
    found: BTreeMap<String, Schedule>,
    statuses: BTreeMap<String, LoopStatus>,
    /// Each found loop's `updated`, if the source is a records folder. Occurrences before that time
    /// do not make a record stale.
    updated: Option<BTreeMap<String, DateTime<Utc>>>,
}

impl Schedules {
    pub(crate) fn new<'a>(gate: &Gate<'_>, loop_ids: impl IntoIterator<Item = &'a str>) -> Self {
        let wanted = loop_ids.into_iter().filter_map(|id| id.trim().parse().ok()).collect();
        let updated = gate.records.is_some().then(BTreeMap::new);
        Self { wanted, found: BTreeMap::new(), statuses: BTreeMap::new(), updated }
    }

    /// The status of a loop whose record was found.
    pub(crate) fn status(&self, loop_id: &str) -> Option<LoopStatus> {
        let is_active = self.found.contains_key(loop_id).then_some(LoopStatus::Active);
        is_active.or(self.statuses.get(loop_id).copied())
    }

    /// Runs a checker that knows the schedule of a record's loop.
    pub(crate) fn with<T>(
        &self,
        checker: Checker<'_>,
        record: &Document,
        run: impl FnOnce(Checker<'_>) -> T,
    ) -> T {
        let id = record.loop_id().unwrap_or_default().trim();
        let updated = self.updated.as_ref().and_then(|updated| updated.get(id).copied());
        match self.found.get(id) {
            Some(schedule) => {
                run(checker.schedule(&|at| Some(schedule.next_after(updated.max(Some(at))?)?.at())))
            }
            None => run(checker),
        }
    }

    /// Adds the loops of the records folder, or else of the store.
    pub(crate) fn add_source(&mut self, gate: &Gate<'_>) {
        if self.wanted.is_empty() {
            return;
        }
        if let Some(folder) = &gate.records {
            let files = Files::under(folder, gate);
            files.records.iter().flatten().for_each(|(_, text)| self.add_record(text));
            for error in files.found.into_iter().filter_map(Result::err) {
                (gate.note)(&format!("a schedule may be missing: {error}"));
            }
            return;
        }
        let Some(open) = gate.schedules else { return };
        if let Err(error) = open().and_then(|store| self.add_store(&store, gate)) {
            (gate.note)(&format!("no schedule tells whether a record is stale: {error}"));
        }
    }

    /// Looks in the caller's vault first.
    pub(crate) fn add_store(&mut self, store: &Store, gate: &Gate<'_>) -> Result<()> {
        if self.wanted.is_empty() {
            return Ok(());
        }
        for vault in [gate.vault.clone()].into_iter().chain(store.vault_ids()?) {
            let Ok(view) = store.view(&vault, Scopes::of_role("admin")) else { continue };
            self.wanted.retain(|id| {
                let found = view.get_task_loop(id, Mode::default());
                let Ok(TaskLoopGet { task_loop, .. }) = found else { return true };
                let status = task_loop.status;
                self.statuses.entry(id.to_string()).or_insert(status);
                let is_active = status == LoopStatus::Active;
                let Some(schedule) = view.schedule(id).ok().filter(|_| is_active) else {
                    return true;
                };
                self.found.insert(id.to_string(), schedule.clone());
                if let Some(updated) = &mut self.updated {
                    updated.insert(id.to_string(), task_loop.updated.instant());
                }
                false
            });
        }
        Ok(())
    }

    /// Takes the text of any record, and keeps it if it is a wanted loop.
    pub(crate) fn add_record(&mut self, text: &str) {
        let may_be_wanted = !self.wanted.is_empty() && text.contains("recurrence");
        let record = may_be_wanted.then(|| serde_json::from_str::<TaskLoop>(text));
        let Some(Ok(task_loop)) = record else { return };
        self.statuses.entry(task_loop.loop_id.to_string()).or_insert(task_loop.status);
        if task_loop.status == LoopStatus::Active
            && let Ok(schedule) = Schedule::try_from(&task_loop)
            && self.wanted.remove(&task_loop.loop_id)
        {
            self.found.insert(task_loop.loop_id.to_string(), schedule);
            if let Some(updated) = &mut self.updated {
                updated.insert(task_loop.loop_id.to_string(), task_loop.updated.instant());
            }
        }
    }
}
