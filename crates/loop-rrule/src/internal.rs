//! What the other crates of this workspace need of the engine.
//!
//! Nothing here is public API: it may change in any release.

pub use crate::constructors::cron;
pub use crate::missed::{accounted_until, missed};
pub use crate::pairing::{
    Claim, MatchKind, Pairing, free_key, named_occurrence, occurrence_at, pair,
};
pub use crate::recurrence::{
    check_schedule, compile, compile_rrule, compile_without_offer, rfc5545,
};
pub use crate::rewrite::rewrite_since;
pub use crate::rule::from_engine;
pub use crate::time::{civil, naive, timestamp, to_chrono, to_jiff, utc};
pub use crate::unstored::{after, of_cron, of_english, of_text};
pub use crate::zone_name::{exact_zone, load_zone};
