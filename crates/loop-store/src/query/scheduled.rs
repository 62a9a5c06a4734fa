//! The loops that the clock drives.

use loop_rrule::Schedule;
use loop_schema::{Code, LoopId, LoopStatus, TaskLoop};
use serde::Serialize;
use serde_json::Value;

use crate::bucket::Row;
use crate::document::Loop;
use crate::{View, parallel};

const LOOPS_IN_A_PART: usize = 512;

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
    /// What `ask` makes of each visible, active loop that has occurrences, and the loops that cannot
    /// tell. Both are by id.
    pub(super) fn scheduled<'a, R: Send>(
        &'a self,
        ask: impl Fn(Scheduled<'a>) -> R + Sync,
    ) -> (Vec<R>, Vec<SkippedLoop>) {
        let one = |&row: &Row<'a, Loop>| {
            let series = row
                .served(self.scopes)
                .filter(|series| series.record.status == LoopStatus::Active)?;
            let record = &series.record;
            match series.schedule() {
                Ok(schedule) => {
                    schedule.is_timed().then(|| Ok(ask(Scheduled { row, record, schedule })))
                }
                Err(error) => Some(Err(SkippedLoop {
                    loop_id: record.loop_id.clone(),
                    code: error.code(),
                    detail: error.detail().into(),
                })),
            }
        };
        let rows: Vec<_> = self.vault.loops.in_order_after(None).collect();
        let parts = parallel::map(rows.chunks(LOOPS_IN_A_PART), |part| {
            part.iter().filter_map(one).collect::<Vec<_>>()
        });

        let (mut answers, mut skipped) = (Vec::new(), Vec::new());
        for result in parts.into_iter().flatten() {
            result.map_or_else(|refusal| skipped.push(refusal), |answer| answers.push(answer));
        }
        (answers, skipped)
    }
}
