//! What `status` answers.

use loop_schema::chrono::{DateTime, FixedOffset, Utc};
use loop_schema::{Error, LoopId, OccurrenceKey, TaskStatus};
use loop_state::{Document, Policy};
use loop_store::Outcome;
use serde::{Serialize, Serializer};

use crate::Reason;
#[cfg(feature = "schemars")]
use crate::report::require_all_but;

/// The health of some loops.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(rename = "StatusReport", transform = require_all_but(&["unreadable", "notes"])))]
#[non_exhaustive]
pub struct Status {
    /// The time that was asked about.
    #[serde(with = "loop_schema::wire::instant")]
    #[cfg_attr(feature = "schemars", schemars(with = "loop_schema::wire::schema::Instant"))]
    pub now: DateTime<Utc>,
    /// Whether every record could be read, and no loop in `loops` needs attention.
    pub ok: bool,
    /// The loops, by id.
    pub loops: Vec<LoopHealth>,
    /// The records that could not be read. It is left out if it is empty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unreadable: Vec<Error>,
    /// Remarks that need no action now, such as that a loop was removed. It is left out if it is empty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// The health of one loop.
//
// Its times have the offset of the loop's zone, for display. JSON has them in UTC.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = require_all_but(&["recent"])))]
#[non_exhaustive]
pub struct LoopHealth {
    /// The loop.
    pub loop_id: LoopId,
    /// Untrusted text for display. It is empty if the loop's record cannot be read.
    pub title: String,
    /// The first health that applies.
    pub health: Health,
    /// Whether its health is bad, or it has an open escalation.
    pub needs_attention: bool,
    /// The run with the latest occurrence that is not in the future.
    pub last_run: Option<LastRun>,
    /// Its next occurrence. Null if it has none, or is paused, cancelled or stopped.
    #[serde(serialize_with = "optional_in_utc")]
    #[cfg_attr(
        feature = "schemars",
        schemars(with = "Option<loop_schema::wire::schema::Instant>")
    )]
    pub next_at: Option<DateTime<FixedOffset>>,
    /// How many occurrences `due` counts as missed, up to 200.
    pub missed: usize,
    /// What its state record has handed to a person or a role.
    pub escalations: Vec<OpenEscalation>,
    /// What is wrong and what to do, if its health needs attention.
    pub problem: Option<String>,
    /// Its newest runs and missed occurrences, oldest first. It is left out unless some were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub recent: Vec<RecentRun>,
}

/// A loop's newest run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::wire::schema::all_required))]
#[non_exhaustive]
pub struct LastRun {
    /// Its key. Only a task that another program wrote can lack one.
    pub occurrence_key: Option<OccurrenceKey>,
    /// Its status.
    pub status: TaskStatus,
    /// The time of its occurrence.
    #[serde(serialize_with = "in_utc")]
    #[cfg_attr(feature = "schemars", schemars(with = "loop_schema::wire::schema::Instant"))]
    pub at: DateTime<FixedOffset>,
    /// Why it is blocked, or was cancelled as too late.
    pub reason: Option<Reason>,
    /// The number of its last attempt, from 1. Null if `run` never started it.
    pub attempt: Option<u32>,
}

/// A run, or an occurrence that had none.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::wire::schema::all_required))]
#[non_exhaustive]
pub struct RecentRun {
    /// The time of its occurrence.
    #[serde(serialize_with = "in_utc")]
    #[cfg_attr(feature = "schemars", schemars(with = "loop_schema::wire::schema::Instant"))]
    pub at: DateTime<FixedOffset>,
    /// What `history` calls it.
    pub outcome: Outcome,
    /// The run's status. Null for a missed occurrence.
    pub status: Option<TaskStatus>,
    /// Why the run is blocked, or was cancelled as too late.
    pub reason: Option<Reason>,
}

/// A matter that waits for somebody. A restricted value reads "withheld: restricted content".
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::wire::schema::all_required))]
#[non_exhaustive]
pub struct OpenEscalation {
    /// The matter.
    pub item: Option<String>,
    /// Who answers for it.
    pub owner: Option<String>,
}

loop_schema::string_enum! {
    /// How a loop is doing. The first that applies counts.
    #[non_exhaustive]
    Health, "health" {
        /// Its record, schedule, state record or one of its runs has an error.
        Invalid = "invalid",
        /// It is behind, its definition changed during a run, or it has used up a limit of its job.
        Held = "held",
        /// It is paused.
        Paused = "paused",
        /// It is cancelled.
        Cancelled = "cancelled",
        /// Its state record has met a stop condition.
        Stopped = "stopped",
        /// A run has died, or has been in progress for too long.
        Stuck = "stuck",
        /// Something has been due for too long, or its newest run was cancelled as too late.
        Late = "late",
        /// A run is in progress.
        Running = "running",
        /// Its newest run is blocked.
        Failing = "failing",
        /// It has work in progress, and its state record has not changed for ten runs.
        Stalled = "stalled",
        /// Its schedule has no further occurrence.
        Ended = "ended",
        /// It has no run yet.
        New = "new",
        /// None of the above.
        Ok = "ok",
    }
}

impl Health {
    /// Whether a person should look at a loop with this health.
    pub fn needs_attention(self) -> bool {
        match self {
            Self::Invalid | Self::Held | Self::Stuck => true,
            Self::Late | Self::Failing | Self::Stalled => true,
            Self::Paused | Self::Cancelled | Self::Stopped | Self::Running => false,
            Self::Ended | Self::New | Self::Ok => false,
        }
    }
}

impl LoopHealth {
    /// A loop of which nothing more is known yet.
    pub(super) fn invalid(loop_id: LoopId, title: String) -> Self {
        Self {
            loop_id,
            title,
            health: Health::Invalid,
            needs_attention: true,
            last_run: None,
            next_at: None,
            missed: 0,
            escalations: Vec::new(),
            problem: None,
            recent: Vec::new(),
        }
    }
}

impl OpenEscalation {
    pub(crate) fn all_in(state: &Document, policy: &Policy) -> Vec<Self> {
        let escalated = state.summary(policy).escalated.into_iter();
        escalated.map(|it| Self { item: it.item, owner: it.owner }).collect()
    }

    pub(super) fn is_for(&self, owner: &str) -> bool {
        let fold = |name: &str| name.trim().to_lowercase();
        self.owner.as_deref().is_some_and(|own| fold(own) == fold(owner))
    }
}

fn in_utc<S: Serializer>(time: &DateTime<FixedOffset>, to: S) -> Result<S::Ok, S::Error> {
    loop_schema::wire::instant::serialize(&time.to_utc(), to)
}

fn optional_in_utc<S: Serializer>(
    time: &Option<DateTime<FixedOffset>>,
    to: S,
) -> Result<S::Ok, S::Error> {
    loop_schema::wire::optional_instant(&time.map(|time| time.to_utc()), to)
}
