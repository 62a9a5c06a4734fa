//! Where each loop of a directory of state records stands.

use std::path::Path;

use loop_schema::{Code, Error, LoopStatus, Result};
use loop_state::internal::summary_size;
use loop_state::{Checker, Policy, Summary};
use serde::Serialize;

use crate::Gate;
use crate::files::{Files, State};
use crate::input;
use crate::schedules::Schedules;

/// A summary of more values would break the memory bound. No record of real entries has as many.
const MAX_VALUES: usize = 500_000;

/// One state record, as `loops state list` shows it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// The record's file.
    pub file: String,
    /// Whether a check would warn of `stale_state`.
    pub stale: bool,
    /// The first that applies of `stopped`, `unproven stop`, `paused`, `cancelled`, `never ran`,
    /// `stale` and `running`.
    pub state: &'static str,
    /// What the record says.
    #[serde(flatten)]
    pub summary: Summary,
}

impl Gate<'_> {
    /// Each state record of a directory, or why a file could not be read. Records are parsed one at a
    /// time. Restricted text is withheld.
    pub fn list(&self, folder: &Path, policy: &Policy) -> impl Iterator<Item = Result<Listed>> {
        let files = Files::under(folder, self);
        let mut schedules =
            Schedules::new(self, files.states.iter().filter_map(|state| state.loop_id.as_deref()));
        files.records.iter().flatten().for_each(|(_, text)| schedules.add_record(text));
        schedules.add_source(self);
        let is_unknown =
            |state: &&State| state.loop_id.as_ref().is_none_or(|id| schedules.status(id).is_none());
        if let unknown @ 1.. = files.states.iter().filter(is_unknown).count() {
            (self.note)(&format!(
                "found no schedule for {unknown} of {} loops, so they are never shown as paused, and as stale only by --max-age; pass --records or --data-dir",
                files.states.len()
            ));
        }
        let failures = files.found.into_iter().filter_map(Result::err).map(Err);
        failures.chain(
            files.states.into_iter().map(move |state| self.listed(&state, &schedules, policy)),
        )
    }

    fn listed(&self, state: &State, schedules: &Schedules, policy: &Policy) -> Result<Listed> {
        let record = input::state(&state.path, &state.text)?;
        if summary_size(&record) > MAX_VALUES {
            let message =
                format!("over the limit of {MAX_VALUES} open entries and references for a list");
            return Err(Error::new(Code::LimitExceeded, "entries", message).in_file(&state.path));
        }
        let checker = self.max_age.into_iter().fold(Checker::new().now(self.now), Checker::max_age);
        let stale = schedules.with(checker, &record, |checker| checker.is_stale(&record));
        let summary = record.summary(policy);
        let status = state.loop_id.as_deref().and_then(|id| schedules.status(id));
        let name = match (&*summary.stop_conditions_met, status) {
            (stops, _) if stops.iter().any(|stop| !stop.unproven) => "stopped",
            ([_, ..], _) => "unproven stop",
            (_, Some(status)) if status != LoopStatus::Active => status.as_str(),
            _ if summary.last_run.is_none() => "never ran",
            _ if stale => "stale",
            _ => "running",
        };
        Ok(Listed { file: state.path.to_string_lossy().into(), stale, state: name, summary })
    }
}
