//! A proposal on demand.

use chrono::{DateTime, SubsecRound, Utc};
use loop_schema::{
    Code, Error, LoopId, LoopStatus, MaterializeProposal, OccurrenceKey, Result, TaskLoop,
};
use serde_json::Value;

use super::instances::Instances;
use crate::{View, state_id};

impl View {
    /// Proposes one instance of a loop: the occurrence that `key` names, or else the next one
    /// after `now` that has no instance.
    ///
    /// With no schedule to go by (`manual`, `on_wake`), `key` is required, and the time is `at` or
    /// `now`.
    ///
    /// ```
    /// # use loop_store::{Code, Scopes, Store};
    /// let view = Store::starter()?.view("default", Scopes::default())?;
    /// let (trip, now) = ("loop_school_trip".parse()?, "2026-06-22T09:00:00Z".parse()?);
    ///
    /// let proposal = view.propose(&trip, Some(&"2026-W26".parse()?), None, now)?;
    /// assert_eq!(proposal.due_at, now);
    ///
    /// let refusal = view.propose(&trip, Some(&"2026-W25".parse()?), None, now).unwrap_err();
    /// assert_eq!(refusal.code(), Code::OccurrenceExists);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::UnknownTaskLoop`], [`Code::LoopNotActive`], [`Code::OccurrenceExists`] and
    /// [`Code::NoOccurrence`]; the validator's error if the schedule cannot be read; and
    /// [`Code::BadRequest`] for a missing key, or for `at` on a scheduled loop.
    pub fn propose(
        &self,
        id: &LoopId,
        key: Option<&OccurrenceKey>,
        at: Option<DateTime<Utc>>,
        now: DateTime<Utc>,
    ) -> Result<MaterializeProposal> {
        let (row, series) = self.series(id)?;
        if series.record.status != LoopStatus::Active {
            let message = format!(
                "the loop is {}, and only an active loop gets instances",
                series.record.status
            );
            return Err(Error::new(Code::LoopNotActive, "status", message));
        }
        let schedule = series.schedule().map_err(Error::clone)?;

        let (key, at) = match (schedule.is_timed(), key) {
            (true, _) if at.is_some() => {
                let message =
                    "this loop's schedule sets its times; name an occurrence by its key instead";
                return Err(Error::new(Code::BadRequest, "at", message));
            }
            (true, None) => {
                let instances = Instances::new(self, id, schedule);
                let next = schedule.after(now).find(|next| instances.of(next).is_none());
                next.map(|next| (next.key(), next.at())).ok_or_else(ended)?
            }
            (true, Some(key)) => {
                let named = schedule.occurrence(key).ok_or_else(|| {
                    let sample =
                        schedule.next_after(now).or_else(|| schedule.latest_at_or_before(now));
                    let hint =
                        sample.map(|sample| format!("; its keys look like `{}`", sample.key()));
                    let message =
                        format!("the series has no occurrence `{key}`{}", hint.unwrap_or_default());
                    Error::new(Code::NoOccurrence, "occurrence_key", message)
                })?;
                if Instances::new(self, id, schedule).of(&named).is_some() {
                    return Err(exists(key));
                }
                (key.clone(), named.at())
            }
            (false, None) => {
                let message =
                    "this loop has no schedule, so give the occurrence a key, such as `2026-W25`";
                return Err(Error::new(Code::BadRequest, "occurrence_key", message));
            }
            (false, Some(key)) if self.has_instance(id, key) => return Err(exists(key)),
            (false, Some(_)) if has_ended(&series.record, at.unwrap_or(now)) => return Err(ended()),
            (false, Some(key)) => (key.clone(), at.unwrap_or(now)),
        };
        Ok(proposal(id, key, at, &state_id::of_row(row.json())))
    }
}

pub(super) fn proposal(
    id: &LoopId,
    key: OccurrenceKey,
    at: DateTime<Utc>,
    state_id: &str,
) -> MaterializeProposal {
    // The wire form has milliseconds, and the value should survive it.
    let at = at.trunc_subsecs(3);
    MaterializeProposal {
        intent: format!("Create the task for occurrence {key} of {id}."),
        loop_id: id.clone(),
        occurrence_key: key,
        occurrence_at: at,
        due_at: at,
        base_state_id: state_id.into(),
    }
}

pub(super) fn has_ended(series: &TaskLoop<Value>, at: DateTime<Utc>) -> bool {
    series.until_at.as_ref().is_some_and(|end| end.instant() < at)
}

fn ended() -> Error {
    Error::new(Code::NoOccurrence, "ended", "the series has ended, so there is nothing to propose")
}

fn exists(key: &OccurrenceKey) -> Error {
    let message = format!("the occurrence `{key}` has an instance already");
    Error::new(Code::OccurrenceExists, "occurrence_key", message)
}
