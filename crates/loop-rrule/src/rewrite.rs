//! Converting any rule into loops that can be stored.
//!
//! The rewriter never interprets a rule itself. It asks the engine for the rule's times over one
//! period in which they repeat, and fits loops to those times.

mod cron;
mod equal;
mod gaps;
mod grid;
mod idle;
mod lap;
mod limit;
mod months;
mod offer;
mod piece;
mod row;
mod runs;
mod sample;
mod search;
mod source;
mod walls;
mod weeks;

pub use equal::EqualLoop;
pub(crate) use limit::unstorable;
pub(crate) use offer::{offered, with_offer};
pub use search::{rewrite, rewrite_as_rules, rewrite_since};
