//! How far a rewriting may go, and why one gives up.

use loop_schema::{Code, Error};

use crate::Rule;

/// The most loops that one rule may become.
pub(super) const MAX_LOOPS: usize = 12;

pub(super) fn because(reason: &str) -> Error {
    Error::new(Code::InvalidRrule, "rrule", reason)
}

pub(super) fn too_many_loops() -> Error {
    because(&format!("it would take more than {MAX_LOOPS} of them"))
}

/// A refusal whose detail is the part outside the subset, as the validator's is. A rule within the
/// subset can only have a start that no record holds.
pub(crate) fn unsayable(rule: &Rule, message: &str) -> Error {
    let refusal = rule.check_subset().err();
    Error::new(Code::InvalidRrule, refusal.as_ref().map_or("dtstart", Error::detail), message)
}
