//! How far a rewriting may go, and why one gives up.

use loop_schema::{Code, Error};

/// The most loops that one rule may become.
pub(super) const MAX_LOOPS: usize = 12;

pub(super) fn because(reason: &str) -> Error {
    Error::new(Code::InvalidRrule, "rrule", reason)
}

pub(super) fn too_many_loops() -> Error {
    because(&format!("it would take more than {MAX_LOOPS} of them"))
}
