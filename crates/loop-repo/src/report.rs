//! What `run` answers.

use loop_schema::{Error, Finding, LoopId, OccurrenceKey, TaskStatus};
use serde::Serialize;

/// What became of one call to run a loop. A field that does not apply is null.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = require_all_but(&["notes"])))]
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
    /// Remarks for a person, such as what to type to end a hold. It is left out if it is empty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// What became of one call to run every loop that has a job.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = require_all_but(&["refused"])))]
#[non_exhaustive]
pub struct RunAllReport {
    /// The report of each loop that ran or is held, in the order in which they were tried.
    pub runs: Vec<RunReport>,
    /// The loops that could not be run. It is left out if it is empty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<RefusedLoop>,
}

/// A loop that could not be run, for example because its job has an error.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RefusedLoop {
    /// The loop.
    pub loop_id: LoopId,
    /// What is wrong.
    pub error: Error,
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
        /// The loop waits for a person to call `loops restore` or `loops resume`.
        Held = "held",
        /// The run has had the three attempts that `--retry` allows.
        NoAttemptsLeft = "no_attempts_left",
        /// A command ran past its time limit.
        TimedOut = "timed_out",
        /// The process that ran the loop died before it could record the result.
        Killed = "killed",
        /// The loop's record or its job changed during the run.
        DefinitionChanged = "definition_changed",
        /// The job's `verify` command did not exit with 0.
        VerifyFailed = "verify_failed",
        /// The command got a prompt, and wrote nothing to the state record.
        NothingRecorded = "nothing_recorded",
    }
}

impl Reason {
    /// The reason in words.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::NotActive => "the loop is paused or cancelled",
            Self::Stopped => "it has met a stop condition, which `loops state reopen` takes back",
            Self::Running => "another process is running it",
            Self::NotDue => "nothing is due; --extra runs the loop anyway",
            Self::TooLate => "the occurrence is older than --max-late",
            Self::NotStarted => "the command could not be started",
            Self::CommandFailed => "the command failed",
            Self::Interrupted => "a signal ended the run",
            Self::StateRejected => "the state record did not pass",
            Self::Held => "the loop waits for a person",
            Self::NoAttemptsLeft => "the run has had three attempts; --retry --key KEY tries again",
            Self::TimedOut => "a command ran past its time limit",
            Self::Killed => "the process that ran it died",
            Self::DefinitionChanged => "the loop's record or its job changed during the run",
            Self::VerifyFailed => "the job's `verify` command failed",
            Self::NothingRecorded => "the agent wrote nothing to the state record",
        }
    }
}

impl RunReport {
    /// Whether the call failed: the run is blocked, or cannot start until a person acts.
    pub fn is_failure(&self) -> bool {
        self.status == Some(TaskStatus::Blocked)
            || matches!(self.reason, Some(Reason::Held | Reason::NoAttemptsLeft))
    }

    pub(crate) fn noting(id: &LoopId, reason: Reason, note: Option<String>) -> Self {
        Self { notes: note.into_iter().collect(), ..Self::skipped(id, reason) }
    }

    pub(crate) fn skipped(id: &LoopId, reason: Reason) -> Self {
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

impl RunAllReport {
    /// Whether a run was blocked, or a loop is held or was refused.
    pub fn is_failure(&self) -> bool {
        !self.refused.is_empty() || self.runs.iter().any(RunReport::is_failure)
    }
}

/// Makes every property of a schema required, except those that are left out when empty.
#[cfg(feature = "schemars")]
pub(crate) fn require_all_but(optional: &'static [&str]) -> impl FnMut(&mut schemars::Schema) {
    move |schema| {
        loop_schema::wire::schema::all_required(schema);
        if let Some(serde_json::Value::Array(required)) = schema.get_mut("required") {
            required.retain(|name| optional.iter().all(|optional| name != optional));
        }
    }
}
