//! The enums of the records. On the wire each is closed: any other spelling is invalid.

use crate::{Result, string_enum};

string_enum! {
    /// What sort of work a loop or a task is.
    TaskKind, "kind" {
        Personal = "personal",
        Assignment = "assignment",
        MentorCheckin = "mentor_checkin",
        OrgWorkJob = "org_work_job",
    }
}

string_enum! {
    /// Who may see a record. Scopes are ordered from lowest to highest: `personal`, `project`,
    /// `org`.
    Scope, "scope" {
        Personal = "personal",
        Project = "project",
        Org = "org",
    }
}

string_enum! {
    /// Whether a series is running.
    LoopStatus, "status" {
        Active = "active",
        Paused = "paused",
        Cancelled = "cancelled",
    }
}

string_enum! {
    /// The status of a task.
    TaskStatus, "status" {
        Pending = "pending",
        InProgress = "in_progress",
        Blocked = "blocked",
        Done = "done",
        Cancelled = "cancelled",
    }
}

string_enum! {
    /// How much an agent may do in one run of a loop.
    BoundaryPolicy, "boundary policy" {
        ObserveOnly = "observe_only",
        DraftOnly = "draft_only",
        ProposeOnly = "propose_only",
        ExecuteWithConsent = "execute_with_consent",
    }
}

string_enum! {
    /// The outcome of one loop that wakes another.
    Trigger, "trigger" {
        OnPass = "on_pass",
        OnTrigger = "on_trigger",
        OnConflict = "on_conflict",
    }
}

string_enum! {
    /// How far a graph may compose its loops.
    #[non_exhaustive]
    CompositionTier, "composition tier" {
        PersonalSafe = "personal_safe",
    }
}

string_enum! {
    /// The calendar unit of an `interval` recurrence.
    IntervalUnit, "unit" {
        Day = "day",
        Week = "week",
        Month = "month",
    }
}

string_enum! {
    /// What an artifact link points to.
    ArtifactKind, "link kind" {
        Note = "note",
        Media = "media",
        ReviewItem = "review_item",
    }
}

impl TaskStatus {
    /// What Knowtation's protocol for external agents stores in place of `done`.
    pub const COMPLETED: &str = "completed";

    /// Reads the status of a stored task. Unlike `FromStr`, it accepts `completed`, as `done`.
    pub(crate) fn read(text: &str) -> Result<Self> {
        if text == Self::COMPLETED { Ok(Self::Done) } else { text.parse() }
    }

    /// Whether the task is neither done nor cancelled.
    pub const fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::InProgress | Self::Blocked)
    }
}
