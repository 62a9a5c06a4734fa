//! The rewriter's limit, and the errors that it returns when it gives up.

use loop_schema::{Code, Error};

use crate::{Rule, check_subset};

/// The most loops that one rule may become.
pub(super) const MAX_LOOPS: usize = 12;

pub(super) fn because(reason: &str) -> Error {
    Error::new(Code::InvalidRrule, "rrule", reason)
}

pub(super) fn too_many_loops() -> Error {
    because(&format!("it would take more than {MAX_LOOPS} of them"))
}

/// The error for a rule that cannot be stored. Its detail is the part outside the subset, as in the
/// validator. If the rule is within the subset, only its start can be at fault, so the detail is
/// `dtstart`.
pub(crate) fn unstorable(rule: &Rule, message: &str) -> Error {
    let refusal = check_subset(rule).err();
    Error::new(Code::InvalidRrule, refusal.as_ref().map_or("dtstart", Error::detail), message)
}
