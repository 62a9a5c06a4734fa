//! Where each loop of a directory of state records stands.

use std::collections::BTreeMap;
use std::path::Path;

use loop_schema::{Code, Error, LoopStatus, Result};
use loop_state::internal::summary_size;
use loop_state::{Checker, Policy, Summary};
use loop_store::Scopes;
use serde::Serialize;

use super::Gate;
use super::files::{Files, State};
use super::schedules::Schedules;
use crate::{Folder, Health, StatusOptions, input};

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
    /// `stale` and `running`. In a records folder, `running` gives way to the health `invalid`, `stuck`,
    /// `late`, `failing` or `ended`.
    pub state: &'static str,
    /// What the record says.
    #[serde(flatten)]
    pub summary: Summary,
}

impl Gate<'_> {
    /// Each state record of a directory, or why a file could not be read. Records are parsed one at a
    /// time. Restricted text is withheld.
    pub fn list(&self, folder: &Path, policy: &Policy) -> impl Iterator<Item = Result<Listed>> {
        let files = Files::under(folder, self.note);
        let mut schedules =
            Schedules::new(self, files.states.iter().filter_map(|state| state.loop_id.as_deref()));
        files.records.iter().flatten().for_each(|(_, text)| schedules.add_record(text));
        schedules.add_data_dir(self);
        let is_unknown =
            |state: &&State| state.loop_id.as_ref().is_none_or(|id| schedules.status(id).is_none());
        if let unknown @ 1.. = files.states.iter().filter(is_unknown).count() {
            (self.note)(&format!(
                "found no schedule for {unknown} of {} loops, so they are never shown as paused, and as stale only by --max-age; pass --records or --data-dir",
                files.states.len()
            ));
        }
        let healths = self.healths();
        let failures = files.found.into_iter().filter_map(Result::err).map(Err);
        failures.chain(
            files
                .states
                .into_iter()
                .map(move |state| self.listed(&state, &schedules, &healths, policy)),
        )
    }

    /// The health of each loop in the records folder that has ended or needs attention. A loop's
    /// runs show problems that `last_run` does not.
    fn healths(&self) -> BTreeMap<String, Health> {
        let status = |root| {
            Folder::open(root)?.status(
                Scopes::of_role("admin"),
                &StatusOptions::default(),
                self.now,
            )
        };
        // An unreadable folder was already noted when the schedules were looked up.
        let loops = self.records.iter().flat_map(status).flat_map(|status| status.loops);
        let unusual = loops.filter(|it| it.health.needs_attention() || it.health == Health::Ended);
        unusual.map(|it| (it.loop_id.into(), it.health)).collect()
    }

    fn listed(
        &self,
        state: &State,
        schedules: &Schedules,
        healths: &BTreeMap<String, Health>,
        policy: &Policy,
    ) -> Result<Listed> {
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
            _ => state
                .loop_id
                .as_ref()
                .and_then(|id| healths.get(id))
                .map_or("running", |it| it.as_str()),
        };
        Ok(Listed { file: state.path.to_string_lossy().into(), stale, state: name, summary })
    }
}
