//! The requests about one stored loop: an instance, a pause and a cancel.

use chrono::{DateTime, SubsecRound, Utc};
use loop_schema::{
    Code, Error, ExternalRef, LoopId, LoopStatus, MaterializeProposal, OccurrenceKey, Result,
    Scope, TaskKind,
};
use serde::{Deserialize, Serialize};

use super::instances::Instances;
use crate::bucket::{Field, Row};
use crate::document::Loop;
use crate::state_id;
use crate::view::View;

loop_schema::string_enum! {
    /// What a [`StatusProposal`] asks for.
    #[non_exhaustive]
    StatusChange, "proposal kind" {
        /// Stop creating instances. Knowtation has no request that resumes a loop.
        Pause = "task_loop_pause",
        /// End the loop, and cancel its open instances.
        Cancel = "task_loop_cancel",
    }
}

/// The body of a request that asks Knowtation to pause or cancel a loop.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct StatusProposal {
    /// Whether to pause or to cancel.
    pub proposal_kind: StatusChange,
    /// A sentence for the reviewer. It never holds the loop's title.
    pub intent: String,
    /// The loop.
    pub loop_id: LoopId,
    /// A hash of the loop. Knowtation refuses the request if the loop has changed since.
    #[cfg_attr(feature = "schemars", schemars(pattern(r"^loopst1_[0-9a-f]{16}$")))]
    pub base_state_id: String,
    /// The sender's own reference for the request. Set it before sending, if you need one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub external_ref: Option<ExternalRef>,
}

/// The body of a request for an instance, with the sender's own reference added.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct InstanceProposal {
    /// The request itself.
    #[serde(flatten)]
    pub proposal: MaterializeProposal,
    /// The sender's own reference for the request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub external_ref: Option<ExternalRef>,
}

impl InstanceProposal {
    /// Adds a reference to a proposal from [`View::propose`], [`View::due`] or [`View::wake`].
    ///
    /// ```
    /// # use loop_store::{InstanceProposal, Scopes, Store};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// let (weekly, now) = ("loop_weekly_checkin".parse()?, "2026-06-09T00:00:00Z".parse()?);
    /// let proposal = view.propose(&weekly, None, None, now)?;
    /// let request = InstanceProposal::new(proposal, Some("scooling.task:w25".parse()?));
    ///
    /// let body = serde_json::to_value(request)?;
    /// assert_eq!(body["occurrence_key"], "2026-W25");
    /// assert_eq!(body["external_ref"], "scooling.task:w25");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(proposal: MaterializeProposal, external_ref: Option<ExternalRef>) -> Self {
        Self { proposal, external_ref }
    }
}

impl View {
    /// Proposes one instance of a loop: the occurrence that `key` names, or else the next one
    /// after `now` that has no instance. If another task holds the occurrence's key, the proposal's
    /// key is its local date and time.
    ///
    /// For a `manual` or `on_wake` loop, `key` is required. The time is then `at`, which defaults
    /// to `now`.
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
    /// [`Code::UnknownTaskLoop`], [`Code::TaskClassroomAuthorityRequired`],
    /// [`Code::LoopNotActive`], [`Code::OccurrenceExists`] and [`Code::NoOccurrence`]; the
    /// validator's error if the schedule cannot be read; and [`Code::BadRequest`] for a missing
    /// key, or for `at` on a scheduled loop.
    pub fn propose(
        &self,
        id: &LoopId,
        key: Option<&OccurrenceKey>,
        at: Option<DateTime<Utc>>,
        now: DateTime<Utc>,
    ) -> Result<MaterializeProposal> {
        let task_loop = self.open_to_requests(id)?;
        require_active(&task_loop, "gets instances")?;
        let schedule = task_loop.schedule()?;
        let instances = Instances::new(self, &task_loop, &schedule);

        let (key, at) = match (schedule.is_timed(), key) {
            (true, _) if at.is_some() => {
                let message =
                    "this loop's schedule sets its times; name an occurrence by its key instead";
                return Err(Error::new(Code::BadRequest, "at", message));
            }
            (true, None) => {
                let next = schedule.after(now).find(|next| instances.of(next.at()).is_none());
                next.map(|next| (instances.free_key(&next), next.at())).ok_or_else(ended)?
            }
            (true, Some(key)) => {
                let wanted = instances.named(key, now)?;
                if instances.of(wanted.at()).is_some() {
                    return Err(exists(key));
                }
                (instances.free_key(&wanted), wanted.at())
            }
            (false, None) => {
                let message =
                    "this loop has no schedule, so give the occurrence a key, such as `2026-W25`";
                return Err(Error::new(Code::BadRequest, "occurrence_key", message));
            }
            (false, Some(key)) if instances.has_key(key.as_str()) => return Err(exists(key)),
            (false, Some(_)) if task_loop.has_ended(at.unwrap_or(now)) => return Err(ended()),
            (false, Some(key)) => (key.clone(), at.unwrap_or(now)),
        };
        Ok(proposal(id, key, at, &state_id::of_loop(&task_loop.members)))
    }

    /// How many invalid, visible tasks are, or may be, instances of a loop. They could change what
    /// [`propose`](Self::propose) returns, but a request's body has no field for this count.
    ///
    /// ```
    /// # use loop_store::{Scopes, Store};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// assert_eq!(view.damaged_instances(&"loop_school_trip".parse()?), 0);
    /// # Ok::<(), loop_store::Error>(())
    /// ```
    pub fn damaged_instances(&self, id: &LoopId) -> usize {
        self.damaged(self.vault.tasks.of_loop(id.as_str())) + self.loose()
    }

    /// Proposes to pause an active loop.
    ///
    /// ```
    /// # use loop_store::{Scopes, Store};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// let pause = view.propose_pause(&"loop_weekly_checkin".parse()?)?;
    /// assert_eq!(serde_json::to_value(&pause)?["proposal_kind"], "task_loop_pause");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::UnknownTaskLoop`], [`Code::TaskClassroomAuthorityRequired`] and
    /// [`Code::LoopNotActive`].
    pub fn propose_pause(&self, id: &LoopId) -> Result<StatusProposal> {
        let task_loop = self.open_to_requests(id)?;
        require_active(&task_loop, "can be paused")?;
        Ok(change(task_loop, StatusChange::Pause, format!("Pause {id}.")))
    }

    /// Proposes to cancel a loop in any status. [`impact`](Self::impact) tells which tasks would be
    /// cancelled with it.
    ///
    /// ```
    /// # use loop_store::{StatusChange, Scopes, Store};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// let cancel = view.propose_cancel(&"loop_school_trip".parse()?)?;
    /// assert_eq!(cancel.proposal_kind, StatusChange::Cancel);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::UnknownTaskLoop`] and [`Code::TaskClassroomAuthorityRequired`].
    pub fn propose_cancel(&self, id: &LoopId) -> Result<StatusProposal> {
        let intent = format!("Cancel {id}, and its open tasks.");
        Ok(change(self.open_to_requests(id)?, StatusChange::Cancel, intent))
    }

    /// Gets a loop, or fails if Knowtation would refuse every request about it.
    fn open_to_requests(&self, id: &LoopId) -> Result<Loop<'_>> {
        let task_loop = self.task_loop(id)?;
        self.refuse_classroom(task_loop.row).map(|()| task_loop)
    }

    /// Knowtation refuses every request about an assignment outside the personal scope.
    pub(super) fn refuse_classroom(&self, row: Row<'_>) -> Result<()> {
        if !self.conventions.has_no_classrooms
            && row.is(Field::Kind, TaskKind::Assignment.as_str())
            && !row.is(Field::Scope, Scope::Personal.as_str())
        {
            let message = "an assignment outside the personal scope needs classroom authority, so Knowtation refuses every request about it";
            return Err(Error::new(Code::TaskClassroomAuthorityRequired, "scope", message));
        }
        Ok(())
    }
}

pub(super) fn proposal(
    id: &LoopId,
    key: OccurrenceKey,
    at: DateTime<Utc>,
    state_id: &str,
) -> MaterializeProposal {
    // JSON keeps only milliseconds, and the value should survive a round trip.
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

fn change(task_loop: Loop<'_>, proposal_kind: StatusChange, intent: String) -> StatusProposal {
    let base_state_id = state_id::of_loop(&task_loop.members);
    StatusProposal {
        proposal_kind,
        intent,
        loop_id: task_loop.id,
        base_state_id,
        external_ref: None,
    }
}

fn require_active(task_loop: &Loop<'_>, to: &str) -> Result<()> {
    if task_loop.status == LoopStatus::Active {
        return Ok(());
    }
    let message = format!("the loop is {}, and only an active loop {to}", task_loop.status);
    Err(Error::new(Code::LoopNotActive, "status", message))
}

fn ended() -> Error {
    Error::new(Code::NoOccurrence, "ended", "the series has ended, so there is nothing to propose")
}

fn exists(key: &OccurrenceKey) -> Error {
    let message = format!("the occurrence `{key}` has an instance already");
    Error::new(Code::OccurrenceExists, "occurrence_key", message)
}
