//! Checking a loop that is not stored yet.

use loop_rrule::TASK_LOOP_RRULE_ENABLED;
use loop_schema::internal::{Fault, locate};
use loop_schema::{Code, Finding, RecordKind, Result};

use super::parse_record;
use super::rows::{Place, Rows};
use crate::View;

/// What Knowtation takes in a proposal. It never affects reads or projection.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Posture {
    /// Whether a proposed loop may have an `rrule` recurrence. The default is
    /// [`TASK_LOOP_RRULE_ENABLED`].
    pub rrule_enabled: bool,
}

impl Default for Posture {
    fn default() -> Self {
        Self { rrule_enabled: TASK_LOOP_RRULE_ENABLED }
    }
}

impl View {
    /// Every reason why Knowtation would refuse this loop as a new one in this vault.
    ///
    /// An id is taken if any row has it, even one that the caller cannot see.
    ///
    /// # Errors
    /// [`Code::ParseError`] or [`Code::LimitExceeded`] if the text cannot be read.
    pub fn check_proposed(&self, json: &str, posture: Posture) -> Result<Vec<Finding>> {
        let (text, record) = parse_record(json)?;
        let members = record.members();
        let mut faults = [Vec::new()];
        Rows::default().add(
            RecordKind::Loop,
            record,
            members.as_ref(),
            Place::File(0),
            &mut faults,
        );
        let [mut faults] = faults;

        let field = |pointer| record.nearest(pointer).as_str().unwrap_or_default();
        let fault = |code, pointer, message: &str| {
            Fault::new(code, pointer, record.nearest(pointer).span().start, message)
        };
        if field("/recurrence/kind") == "rrule" && !posture.rrule_enabled {
            faults.retain(|fault| !fault.finding.path.starts_with("/recurrence"));
            let message = "`rrule` loops are not enabled for proposals; use `cron` or `interval`, or enable them";
            faults.push(fault(Code::RruleNotEnabled, "/recurrence/kind", message));
        }
        if self.vault.has_id(RecordKind::Loop, &field("/loop_id")) {
            let message = "the vault has a loop with this id already; choose another";
            faults.push(fault(Code::TaskLoopLineageConflict, "/loop_id", message));
        }
        if field("/kind") == "assignment" && matches!(&*field("/scope"), "project" | "org") {
            let message = "a recurring assignment outside the personal scope needs classroom authority, which does not exist yet; make it personal";
            faults.push(fault(Code::TaskClassroomAuthorityRequired, "/scope", message));
        }
        Ok(locate(text, faults))
    }
}
