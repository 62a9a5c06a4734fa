//! The caps on answers and the limits on input.

/// The most loops in one list.
pub const MAX_TASK_LOOP_SUMMARIES: usize = 200;
/// The most tasks in one list.
pub const MAX_TASK_SUMMARIES: usize = 500;
/// The most artifact links that a task get returns.
pub const MAX_ARTIFACT_LINKS: usize = 32;
/// The largest store file, in bytes.
pub const MAX_STORE_BYTES: usize = 512 << 20;
/// The largest record, state or policy file, in bytes.
pub const MAX_RECORD_BYTES: usize = 8 << 20;
/// The deepest nesting of lists and objects in any input.
pub const MAX_NESTING: usize = loop_json::MAX_NESTING;
/// The longest RRULE or cron text, in bytes.
pub const MAX_RULE_BYTES: usize = 512;
/// The most exdates of one recurrence.
pub const MAX_EXDATES: usize = 10_000;
/// The largest calendar file, in bytes.
pub const MAX_CALENDAR_BYTES: usize = 64 << 20;
/// The largest answer, in bytes of JSON.
pub const MAX_ANSWER_BYTES: usize = 1 << 30;
