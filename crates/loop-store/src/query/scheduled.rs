//! Asking one question of many loops.

use loop_rrule::Schedule;
use loop_schema::{Code, LoopId, LoopStatus, Result};
use serde::{Deserialize, Serialize};

use crate::bucket::{Field, Row, Standing};
use crate::document::Loop;
use crate::view::View;
use loop_files::parallel;

const LOOPS_IN_A_PART: usize = 256;

/// A loop that a query had to skip, usually because its schedule is invalid.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SkippedLoop {
    /// The loop.
    pub loop_id: LoopId,
    /// Why it was skipped.
    #[cfg_attr(feature = "schemars", schemars(with = "String"))]
    pub code: Code,
    /// The field, or the part of the rule, at fault.
    pub detail: String,
}

/// Which loops a question is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Statuses {
    Active,
    Any,
}

/// The answers for some loops, in the order of their ids, and what had to be left out.
pub(super) struct Survey<R> {
    pub(super) answers: Vec<R>,
    pub(super) skipped: Vec<SkippedLoop>,
    /// The number of invalid loops, plus the number of tasks whose `loop_ref` is invalid.
    pub(super) left_out: usize,
}

impl View {
    /// The rows of all loops in id order, or only the rows with the id `only`. Fails if that loop
    /// is unknown or invalid.
    pub(super) fn loop_rows(&self, only: Option<&LoopId>) -> Result<Vec<Row<'_>>> {
        let Some(id) = only else { return Ok(self.all_loop_rows()) };
        self.task_loop(id)?;
        Ok(self.vault.loops.with_id(id.as_str()).collect())
    }

    pub(super) fn all_loop_rows(&self) -> Vec<Row<'_>> {
        self.vault.loops.in_order_after(None).collect()
    }

    /// Calls `ask` for each of these loops that is visible and valid. A loop is listed as skipped
    /// if its schedule is invalid, or if `ask` fails.
    pub(super) fn survey<'a, R: Send>(
        &'a self,
        rows: &[Row<'a>],
        statuses: Statuses,
        ask: impl Fn(&Loop<'a>, &Schedule) -> Result<Option<R>> + Sync,
    ) -> Survey<R> {
        let is_wanted = |row: &&Row<'_>| {
            row.counts(self.scopes)
                && (statuses == Statuses::Any
                    || row.may_be(Field::Status, LoopStatus::Active.as_str()))
        };
        if rows.len() > LOOPS_IN_A_PART {
            self.vault.tasks.prepare();
        }
        let parts = parallel::map(rows.chunks(LOOPS_IN_A_PART), |rows| {
            let mut part = Survey { answers: Vec::new(), skipped: Vec::new(), left_out: 0 };
            for &row in rows.iter().filter(is_wanted) {
                let Some(task_loop) = Loop::of(row) else {
                    part.left_out += 1;
                    continue;
                };
                match task_loop.schedule().and_then(|schedule| ask(&task_loop, &schedule)) {
                    Ok(answer) => part.answers.extend(answer),
                    Err(error) => part.skipped.push(SkippedLoop {
                        loop_id: task_loop.id,
                        code: error.code(),
                        detail: error.detail().into(),
                    }),
                }
            }
            part
        });

        // An unreadable loop cannot be the one loop that a caller has named.
        let is_about_all = rows.len() == self.vault.loops.rows().count();
        let unreadable = if is_about_all { self.conventions.unreadable_loops } else { 0 };
        let left_out = self.loose() + unreadable;
        let mut all = Survey { answers: Vec::new(), skipped: Vec::new(), left_out };
        for part in parts {
            all.answers.extend(part.answers);
            all.skipped.extend(part.skipped);
            all.left_out += part.left_out;
        }
        all
    }

    /// How many visible tasks may belong to any loop, since their `loop_ref` cannot be read.
    pub(super) fn loose(&self) -> usize {
        self.vault.tasks.damaged_loose(self.scopes) + self.conventions.unreadable_tasks
    }

    pub(super) fn damaged<'a>(&self, rows: impl Iterator<Item = Row<'a>>) -> usize {
        rows.filter(|row| row.standing(self.scopes) == Standing::Damaged).count()
    }
}
