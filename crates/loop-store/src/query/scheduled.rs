//! The loops that the clock drives.

use loop_rrule::Schedule;
use loop_schema::{Code, LoopId, LoopStatus, TaskLoop};
use serde::Serialize;
use serde_json::Value;

use crate::View;
use crate::bucket::Row;
use crate::document::Loop;

/// An active loop whose schedule cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SkippedLoop {
    /// The loop.
    pub loop_id: LoopId,
    /// The validator's code.
    #[cfg_attr(feature = "schemars", schemars(with = "String"))]
    pub code: Code,
    /// The field, or the part of the rule, at fault.
    pub detail: String,
}

pub(super) struct Scheduled<'a> {
    pub(super) row: Row<'a, Loop>,
    pub(super) record: &'a TaskLoop<Value>,
    pub(super) schedule: &'a Schedule,
}

impl View {
    /// The visible, active loops that have occurrences, and those that cannot tell, by id.
    pub(super) fn scheduled(&self) -> (Vec<Scheduled<'_>>, Vec<SkippedLoop>) {
        let (mut scheduled, mut skipped) = (Vec::new(), Vec::new());
        for row in self.vault.loops.in_order_after(None) {
            let Some(series @ Loop { record, .. }) = row.served(self.scopes) else { continue };
            if record.status != LoopStatus::Active {
                continue;
            }
            match series.schedule() {
                Ok(schedule) if schedule.is_timed() => {
                    scheduled.push(Scheduled { row, record, schedule })
                }
                Ok(_) => {}
                Err(error) => skipped.push(SkippedLoop {
                    loop_id: record.loop_id.clone(),
                    code: error.code(),
                    detail: error.detail().into(),
                }),
            }
        }
        (scheduled, skipped)
    }
}
