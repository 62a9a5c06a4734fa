//! The stable codes of errors and findings.

use crate::Severity;

/// The category of a code, which determines its severity and the command's exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    /// The input is allowed, but probably not meant.
    Warning,
    /// The request was refused, or a check failed.
    No,
    /// The command line is wrong.
    Usage,
    /// A file could not be read, parsed or written, so there is no answer.
    Unreadable,
}

/// Declares each code along with its nature, so that none can be without one.
macro_rules! codes {
    ($($(#[$doc:meta])* $code:ident = $text:literal, $nature:ident $(, rule $rule:literal)?;)+) => {
        crate::string_enum! {
            /// The stable name of an [`Error`](crate::Error) or a [`Finding`](crate::Finding).
            ///
            /// The upper-case spellings are Knowtation's own.
            ///
            /// ```
            /// # use loop_schema::{Code, Severity};
            /// let code: Code = "missing_owner".parse()?;
            /// assert_eq!((code.severity(), code.rule()), (Severity::Error, Some(3)));
            /// # Ok::<(), loop_schema::Error>(())
            /// ```
            #[non_exhaustive]
            Code, "code" { $($(#[$doc])* $code = $text,)+ }
        }

        impl Code {
            /// The number of the loop-state rule that this code enforces, if it enforces one.
            pub const fn rule(self) -> Option<u8> {
                match self {
                    $($(Self::$code => Some($rule),)?)+
                    _ => None,
                }
            }
        }

        impl Nature {
            /// What kind of outcome a code stands for.
            pub const fn of(code: Code) -> Self {
                match code {
                    $(Code::$code => Self::$nature,)+
                }
            }
        }
    };
}

// Users can see the order of the codes, so a new one goes at the end.
codes! {
    /// An id, filter, cursor or other argument is malformed or missing.
    BadRequest = "BAD_REQUEST", No;
    /// The caller asked for loops of a scope that it cannot see.
    TaskLoopScopeDenied = "TASK_LOOP_SCOPE_DENIED", No;
    /// The caller asked for tasks of a scope that it cannot see.
    TaskScopeDenied = "TASK_SCOPE_DENIED", No;
    /// No visible loop has this id.
    UnknownTaskLoop = "unknown_task_loop", No;
    /// No visible graph has this id.
    UnknownOrchestratorGraph = "unknown_orchestrator_graph", No;
    /// No visible task has this id.
    UnknownTask = "unknown_task", No;
    /// The data directory does not exist.
    UnknownDataDir = "unknown_data_dir", No;
    /// The store has no such vault.
    UnknownVault = "unknown_vault", No;
    /// The command line is wrong.
    Usage = "usage", Usage;

    /// A file cannot be read or written.
    IoError = "io_error", Unreadable;
    /// A text is not valid JSON or YAML, or is in an encoding that we do not read.
    ParseError = "parse_error", Unreadable;
    /// A store parses, but has the wrong shape.
    InvalidStore = "invalid_store", Unreadable;
    /// An input is past a limit, which `detail` names.
    LimitExceeded = "limit_exceeded", Unreadable;

    /// An `rrule` recurrence is outside the subset.
    InvalidRrule = "invalid_rrule", No;
    /// A `cron` recurrence is invalid.
    InvalidCron = "invalid_cron", No;
    /// An `interval` recurrence is invalid.
    InvalidInterval = "invalid_interval", No;
    /// A recurrence is of an unknown kind, or invalid in another way.
    InvalidRecurrence = "invalid_recurrence", No;
    /// A series' zone is not an IANA zone.
    UnknownTimezone = "unknown_timezone", No;

    /// The request needs an active loop, but the loop is paused or cancelled.
    LoopNotActive = "loop_not_active", No;
    /// The occurrence has an instance already.
    OccurrenceExists = "occurrence_exists", No;
    /// No occurrence is left, or none has this key.
    NoOccurrence = "no_occurrence", No;
    /// A proposed loop has an `rrule` recurrence, which is not enabled.
    RruleNotEnabled = "rrule_not_enabled", No;
    /// A proposed loop's id is taken.
    TaskLoopLineageConflict = "TASK_LOOP_LINEAGE_CONFLICT", No;
    /// A proposed assignment is outside the personal scope.
    TaskClassroomAuthorityRequired = "TASK_CLASSROOM_AUTHORITY_REQUIRED", No;

    /// A field of a loop, task or graph is missing or wrong.
    InvalidRecord = "invalid_record", No;
    /// An earlier row has the same id.
    DuplicateId = "duplicate_id", No;
    /// An earlier task has the same `loop_ref` and `occurrence_key`.
    DuplicateOccurrence = "duplicate_occurrence", No;
    /// A task has a `loop_ref` without an `occurrence_key`, or the reverse.
    IncompleteInstance = "incomplete_instance", No;
    /// A reference names a record that does not exist.
    DanglingRef = "dangling_ref", No;
    /// An edge names a loop that is not a node of its graph.
    EdgeOutsideGraph = "edge_outside_graph", No;
    /// A task names a run that names another task.
    RunLinkMismatch = "run_link_mismatch", No;
    /// The store has a byte-order mark or is UTF-16.
    UnreadableByKnowtation = "unreadable_by_knowtation", Warning;
    /// Loops wake each other in a cycle.
    WakeCycle = "wake_cycle", Warning;
    /// No edge leads from an `on_wake` loop's source to it.
    WakeWithoutEdge = "wake_without_edge", Warning;
    /// A record refers to another record that has a higher scope.
    ScopeLeak = "scope_leak", Warning;
    /// A valid schedule has no occurrence at all.
    NeverFires = "never_fires", Warning;
    /// A cancelled loop still has an open instance.
    OpenInstanceOfCancelledLoop = "open_instance_of_cancelled_loop", Warning;
    /// A valid schedule probably does not do what its author meant.
    SurprisingSchedule = "surprising_schedule", Warning;

    /// A field of a loop-state record has the wrong type, or is blank.
    InvalidState = "invalid_state", No;
    /// A restricted-content policy is malformed.
    InvalidPolicy = "invalid_policy", Unreadable;
    /// A loop-state record or a recurrence has an unknown field.
    UnknownField = "unknown_field", Warning;
    /// Rule 1: open work does not say what comes next.
    MissingNextAction = "missing_next_action", No, rule 1;
    /// Rule 1: a recurring loop has no state record.
    MissingState = "missing_state", No, rule 1;
    /// Rule 2: a claim has no evidence.
    MissingEvidence = "missing_evidence", No, rule 2;
    /// Rule 2: the evidence holds no reference.
    SelfAssessment = "self_assessment", No, rule 2;
    /// Rule 2: no reference of the evidence is in the audit index.
    UnresolvedEvidence = "unresolved_evidence", No, rule 2;
    /// Rule 3: an escalation has no reason.
    MissingReason = "missing_reason", No, rule 3;
    /// Rule 3: an escalation has no owner.
    MissingOwner = "missing_owner", No, rule 3;
    /// Rule 4: the record has no list of risks.
    MissingRiskList = "missing_risk_list", No, rule 4;
    /// Rule 4: a risk has no mitigation.
    MissingMitigation = "missing_mitigation", No, rule 4;
    /// Rule 4: the list of risks is empty, which is a claim that someone should review.
    EmptyRiskList = "empty_risk_list", Warning, rule 4;
    /// Rule 5: the record holds restricted content.
    RestrictedContent = "restricted_content", No, rule 5;
    /// An escalation of the previous record has vanished.
    DroppedEscalation = "dropped_escalation", No, rule 3;
    /// Work in progress of the previous record has vanished.
    DroppedWork = "dropped_work", No, rule 1;
    /// A risk of the previous record has vanished.
    DroppedRisk = "dropped_risk", No, rule 4;
    /// The previous record belongs to another loop, or is newer than the current record.
    StateMismatch = "state_mismatch", No, rule 1;

    /// A stored time has no offset.
    AmbiguousTime = "ambiguous_time", Warning;
    /// An exdate matches no occurrence.
    UnusedExdate = "unused_exdate", Warning;
    /// Two tasks with different keys are for one occurrence.
    DoubleInstance = "double_instance", Warning;
    /// Knowtation gives the instances of two loops the same ids.
    TaskIdCollision = "task_id_collision", Warning;
    /// Rule 2: the evidence cites an audit record whose gate failed.
    FailedGate = "failed_gate", No, rule 2;
    /// A record's `last_run` is over a day ahead of the clock.
    FutureRun = "future_run", No, rule 1;
    /// Two state records of one check are for the same loop.
    DuplicateState = "duplicate_state", No, rule 1;
    /// A loop has gone on without its record being updated.
    StaleState = "stale_state", Warning, rule 1;
    /// A restricted source has no terms and no text, so it guards nothing.
    EmptySource = "empty_source", Warning, rule 5;

    /// A request's `external_ref` is malformed.
    ExternalRefInvalid = "EXTERNAL_REF_INVALID", No;
    /// A task cannot move from its current status to the requested one.
    InvalidTransition = "invalid_transition", No;
    /// A task's status is `completed`, which is read as `done`.
    NonstandardStatus = "nonstandard_status", Warning;
    /// A process is still running this run, so it cannot be changed.
    RunIsLive = "run_is_live", No;

    /// Rule 1: a field of a state record is misspelt or in the wrong place, which hides its entries.
    MisplacedField = "misplaced_field", No, rule 1;
    /// A `job.yaml` has an unknown key or a wrong value.
    InvalidJob = "invalid_job", No;
    /// A `job.yaml` belongs to another user, so its commands are not run.
    UntrustedJob = "untrusted_job", No;
    /// The loops of this clone are run from another of its worktrees.
    OtherWorktree = "other_worktree", No;
    /// A file of a clone's journal is damaged.
    DamagedJournal = "damaged_journal", Unreadable;
    /// No log was kept for this run or attempt.
    UnknownLog = "unknown_log", No;
}

impl Code {
    /// How severe a finding with this code is.
    pub const fn severity(self) -> Severity {
        match Nature::of(self) {
            Nature::Warning => Severity::Warning,
            Nature::No | Nature::Usage | Nature::Unreadable => Severity::Error,
        }
    }
}
