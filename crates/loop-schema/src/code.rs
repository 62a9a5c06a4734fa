//! The stable codes of errors and findings.

use crate::Severity;

crate::string_enum! {
    /// The stable name of an [`Error`](crate::Error) or a [`Finding`](crate::Finding).
    ///
    /// The upper-case spellings are Knowtation's own.
    #[non_exhaustive]
    Code, "code" {
        /// An id, filter, cursor or other argument is malformed or missing.
        BadRequest = "BAD_REQUEST",
        /// The caller asked for loops of a scope that it cannot see.
        TaskLoopScopeDenied = "TASK_LOOP_SCOPE_DENIED",
        /// The caller asked for tasks of a scope that it cannot see.
        TaskScopeDenied = "TASK_SCOPE_DENIED",
        /// No visible loop has this id.
        UnknownTaskLoop = "unknown_task_loop",
        /// No visible graph has this id.
        UnknownOrchestratorGraph = "unknown_orchestrator_graph",
        /// No visible task has this id.
        UnknownTask = "unknown_task",
        /// The data folder does not exist.
        UnknownDataDir = "unknown_data_dir",
        /// The store has no such vault.
        UnknownVault = "unknown_vault",
        /// The command line is wrong.
        Usage = "usage",

        /// A file cannot be read or written.
        IoError = "io_error",
        /// A text is not valid JSON or YAML, or is in an encoding that we do not read.
        ParseError = "parse_error",
        /// A store parses, but has the wrong shape.
        InvalidStore = "invalid_store",
        /// An input is past a limit, which `detail` names.
        LimitExceeded = "limit_exceeded",

        /// An `rrule` recurrence is outside the subset.
        InvalidRrule = "invalid_rrule",
        /// A `cron` recurrence is invalid.
        InvalidCron = "invalid_cron",
        /// An `interval` recurrence is invalid.
        InvalidInterval = "invalid_interval",
        /// A recurrence is of an unknown kind, or invalid in another way.
        InvalidRecurrence = "invalid_recurrence",
        /// A series' zone is not an IANA zone.
        UnknownTimezone = "unknown_timezone",

        /// A paused or cancelled loop gets no proposal.
        LoopNotActive = "loop_not_active",
        /// The occurrence has an instance already.
        OccurrenceExists = "occurrence_exists",
        /// No occurrence is left, or none has this key.
        NoOccurrence = "no_occurrence",
        /// The posture refuses a proposed `rrule` loop.
        RruleNotEnabled = "rrule_not_enabled",
        /// A proposed loop's id is taken.
        TaskLoopLineageConflict = "TASK_LOOP_LINEAGE_CONFLICT",
        /// A proposed assignment is outside the personal scope.
        TaskClassroomAuthorityRequired = "TASK_CLASSROOM_AUTHORITY_REQUIRED",

        /// A field of a loop, task or graph is missing or wrong.
        InvalidRecord = "invalid_record",
        /// An earlier row has the same id.
        DuplicateId = "duplicate_id",
        /// An earlier task has the same `loop_ref` and `occurrence_key`.
        DuplicateOccurrence = "duplicate_occurrence",
        /// A task has a `loop_ref` without an `occurrence_key`, or the reverse.
        IncompleteInstance = "incomplete_instance",
        /// A reference names nothing.
        DanglingRef = "dangling_ref",
        /// An edge names a loop that is not a node of its graph.
        EdgeOutsideGraph = "edge_outside_graph",
        /// A task names a run that names another task.
        RunLinkMismatch = "run_link_mismatch",
        /// The store has a byte-order mark or is UTF-16.
        UnreadableByKnowtation = "unreadable_by_knowtation",
        /// Loops wake each other in a circle.
        WakeCycle = "wake_cycle",
        /// No edge leads from an `on_wake` loop's source to it.
        WakeWithoutEdge = "wake_without_edge",
        /// A record names one of a higher scope.
        ScopeLeak = "scope_leak",
        /// A valid schedule has no occurrence at all.
        NeverFires = "never_fires",
        /// A cancelled loop still has an open instance.
        OpenInstanceOfCancelledLoop = "open_instance_of_cancelled_loop",
        /// A valid schedule probably does not do what its author meant.
        SurprisingSchedule = "surprising_schedule",

        /// A field of a loop-state record has the wrong type, or is blank.
        InvalidState = "invalid_state",
        /// A restricted-content policy is malformed.
        InvalidPolicy = "invalid_policy",
        /// A loop-state record has a field that the contract lacks.
        UnknownField = "unknown_field",
        /// Rule 1: open work does not say what comes next.
        MissingNextAction = "missing_next_action",
        /// Rule 1: a recurring loop has no state record.
        MissingState = "missing_state",
        /// Rule 2: a claim has no evidence.
        MissingEvidence = "missing_evidence",
        /// Rule 2: the evidence holds no reference.
        SelfAssessment = "self_assessment",
        /// Rule 2: no reference of the evidence is in the audit index.
        UnresolvedEvidence = "unresolved_evidence",
        /// Rule 3: an escalation has no reason.
        MissingReason = "missing_reason",
        /// Rule 3: an escalation has no owner.
        MissingOwner = "missing_owner",
        /// Rule 4: the record has no list of risks.
        MissingRiskList = "missing_risk_list",
        /// Rule 4: a risk has no mitigation.
        MissingMitigation = "missing_mitigation",
        /// Rule 4: the list of risks is empty, which is a claim to review.
        EmptyRiskList = "empty_risk_list",
        /// Rule 5: the record holds restricted content.
        RestrictedContent = "restricted_content",
        /// An escalation of the previous record has vanished.
        DroppedEscalation = "dropped_escalation",
        /// Work in progress of the previous record has vanished.
        DroppedWork = "dropped_work",
        /// A risk of the previous record has vanished.
        DroppedRisk = "dropped_risk",
        /// The previous record is another loop's, or is the newer one.
        StateMismatch = "state_mismatch",
    }
}

impl Code {
    /// How grave a finding with this code is.
    pub const fn severity(self) -> Severity {
        match self {
            Self::UnreadableByKnowtation
            | Self::WakeCycle
            | Self::WakeWithoutEdge
            | Self::ScopeLeak
            | Self::NeverFires
            | Self::OpenInstanceOfCancelledLoop
            | Self::SurprisingSchedule
            | Self::UnknownField
            | Self::EmptyRiskList => Severity::Warning,
            _ => Severity::Error,
        }
    }

    /// The number of the loop-state rule that this code enforces, if it enforces one.
    pub const fn rule(self) -> Option<u8> {
        match self {
            Self::MissingNextAction
            | Self::MissingState
            | Self::DroppedWork
            | Self::StateMismatch => Some(1),
            Self::MissingEvidence | Self::SelfAssessment | Self::UnresolvedEvidence => Some(2),
            Self::MissingReason | Self::MissingOwner | Self::DroppedEscalation => Some(3),
            Self::MissingRiskList
            | Self::MissingMitigation
            | Self::EmptyRiskList
            | Self::DroppedRisk => Some(4),
            Self::RestrictedContent => Some(5),
            _ => None,
        }
    }
}
