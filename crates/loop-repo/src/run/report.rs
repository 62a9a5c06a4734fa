//! What `run` answers.

use loop_schema::{Finding, LoopId, OccurrenceKey, TaskStatus};
use serde::Serialize;

/// What became of one attempt to run a loop. A field that does not apply is null.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::wire::schema::all_required))]
#[non_exhaustive]
pub struct RunReport {
    /// Whether a run was started, even if its command could not be.
    pub ran: bool,
    /// Why nothing ran, or why the run is blocked.
    pub reason: Option<Reason>,
    /// The loop.
    pub loop_id: LoopId,
    /// The occurrence that was run or cancelled.
    pub occurrence_key: Option<OccurrenceKey>,
    /// The status that its run has now.
    pub status: Option<TaskStatus>,
    /// The command's exit status. A command that was killed or never started has none.
    pub exit_status: Option<i32>,
    /// The errors for which the state record was rejected. It is empty if the record passed.
    pub findings: Option<Vec<Finding>>,
    /// Remarks for a person, such as where a rejected state record was saved.
    #[serde(skip)]
    pub notes: Vec<String>,
}

loop_schema::string_enum! {
    /// Why nothing ran, or why a run is blocked.
    #[non_exhaustive]
    Reason, "reason" {
        /// The loop is paused or cancelled.
        NotActive = "not_active",
        /// Its state record has met a stop condition.
        Stopped = "stopped",
        /// Another process is running it.
        Running = "running",
        /// Nothing is due.
        NotDue = "not_due",
        /// The occurrence was too old, and is recorded as cancelled.
        TooLate = "too_late",
        /// The command could not be started.
        NotStarted = "not_started",
        /// The command exited with a status other than 0.
        CommandFailed = "command_failed",
        /// A signal ended the run.
        Interrupted = "interrupted",
        /// The command succeeded, but the state record did not pass.
        StateRejected = "state_rejected",
    }
}

impl Reason {
    /// The reason in words.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::NotActive => "the loop is paused or cancelled",
            Self::Stopped => "it has met a stop condition, which `loops state reopen` takes back",
            Self::Running => "another process is running it",
            Self::NotDue => "nothing is due, and no --key names an occurrence",
            Self::TooLate => "the occurrence is older than --max-late",
            Self::NotStarted => "the command could not be started",
            Self::CommandFailed => "the command failed",
            Self::Interrupted => "a signal ended the run",
            Self::StateRejected => "the state record did not pass",
        }
    }
}

impl RunReport {
    pub(super) fn skipped(id: &LoopId, reason: Reason) -> Self {
        Self {
            ran: false,
            reason: Some(reason),
            loop_id: id.clone(),
            occurrence_key: None,
            status: None,
            exit_status: None,
            findings: None,
            notes: Vec::new(),
        }
    }
}
