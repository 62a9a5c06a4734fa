//! Saying any rule in the forms that a stored loop may have.
//!
//! Nothing here decides what a rule means. The engine is asked for the rule's times over a stretch
//! in which they repeat, and loops are fitted to the answer.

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
pub(crate) use limit::unsayable;
pub(crate) use offer::{offered, with_offer};
pub use search::{rewrite, rewrite_as_rules, rewrite_since};
