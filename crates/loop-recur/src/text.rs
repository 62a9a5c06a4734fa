//! A recurrence as iCalendar text.

mod event;
mod lines;
mod parse;
mod print;
#[cfg(feature = "serde")]
mod serde;

/// The parameters that hold what RFC 5545 has no way to say.
mod parameter {
    /// The zone in which a floating or all-day start is read.
    pub(super) const ZONE: &str = "X-ZONE";
    /// `LATER` if the start is in the second pass of a fold.
    pub(super) const FOLD: &str = "X-FOLD";
    /// `TRUE` if the start occurs even when no rule says so.
    pub(super) const ALWAYS_OCCURS: &str = "X-ALWAYS-OCCURS";
    /// On `X-CRON`: the dialect, unless it is `unix`.
    pub(super) const DIALECT: &str = "X-DIALECT";
    /// The end of a cron expression.
    pub(super) const END: &str = "X-END";
}
