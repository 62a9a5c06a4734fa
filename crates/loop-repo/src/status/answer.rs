//! What `status` answers.

use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Error, LoopId, OccurrenceKey, TaskStatus};
use loop_store::Outcome;
use serde::Serialize;

/// The health of some loops.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(rename = "StatusReport"))]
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
    /// The records that could not be read.
    #[serde(skip)]
    pub unreadable: Vec<Error>,
}

/// The health of one loop.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::wire::schema::all_required))]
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
    #[serde(serialize_with = "loop_schema::wire::optional_instant")]
    #[cfg_attr(
        feature = "schemars",
        schemars(with = "Option<loop_schema::wire::schema::Instant>")
    )]
    pub next_at: Option<DateTime<Utc>>,
    /// How many occurrences `due` counts as missed, up to 200.
    pub missed: usize,
    /// What its state record has handed to a person or a role.
    pub escalations: Vec<OpenEscalation>,
    /// Why it is `invalid`.
    #[serde(skip)]
    pub problem: Option<String>,
    /// Its newest outcomes, oldest first.
    #[serde(skip)]
    pub recent: Vec<Outcome>,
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
    #[serde(with = "loop_schema::wire::instant")]
    #[cfg_attr(feature = "schemars", schemars(with = "loop_schema::wire::schema::Instant"))]
    pub at: DateTime<Utc>,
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
        /// It is paused.
        Paused = "paused",
        /// It is cancelled.
        Cancelled = "cancelled",
        /// Its state record has met a stop condition.
        Stopped = "stopped",
        /// Its newest run has been in progress for too long.
        Stuck = "stuck",
        /// Its newest run is in progress.
        Running = "running",
        /// Something has been due for too long, or its newest run was cancelled as too late.
        Late = "late",
        /// Its newest run is blocked.
        Failing = "failing",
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
            Self::Invalid | Self::Stuck | Self::Late | Self::Failing => true,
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
    pub(super) fn is_for(&self, owner: &str) -> bool {
        let fold = |name: &str| name.trim().to_lowercase();
        self.owner.as_deref().is_some_and(|own| fold(own) == fold(owner))
    }
}
