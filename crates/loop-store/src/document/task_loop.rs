//! A valid row of `task_loops`, read only as far as a query asks.

use std::borrow::Cow;

use chrono::{DateTime, Utc};
use loop_json::{Json, Members};
use loop_rrule::internal::{compile, compile_without_offer};
use loop_rrule::{Schedule, Series};
use loop_schema::{Error, LoopId, LoopStatus, Result, Timestamp};

use crate::bucket::{Field, Row};

/// Compiled exdates are larger than their text, so a query does not cache the schedule of a
/// recurrence that has more bytes than this.
const LONGEST_KEPT: usize = 384;

#[derive(Debug)]
pub(crate) struct Loop<'a> {
    pub(crate) row: Row<'a>,
    pub(crate) members: Members<'a>,
    pub(crate) recurrence: Json<'a>,
    pub(crate) id: LoopId,
    pub(crate) status: LoopStatus,
}

impl<'a> Loop<'a> {
    /// `None` if the row is invalid.
    pub(crate) fn of(row: Row<'a>) -> Option<Self> {
        let members = row.valid_members()?;
        let (id, status) = (row.parsed(Field::Id)?, row.parsed(Field::Status)?);
        Some(Self { row, recurrence: members.get("recurrence")?, members, id, status })
    }

    pub(crate) fn instant(&self, field: &str) -> Option<DateTime<Utc>> {
        Timestamp::read_instant(&self.members.string(field)?).ok()
    }

    pub(crate) fn has_ended(&self, at: DateTime<Utc>) -> bool {
        self.instant("until_at").is_some_and(|end| end < at)
    }

    pub(crate) fn schedule(&self) -> Result<Cow<'a, Schedule>> {
        let is_small = self.recurrence.span().len() <= LONGEST_KEPT;
        match self.row.kept_schedule().filter(|kept| is_small || kept.get().is_some()) {
            Some(kept) => {
                let kept = kept.get_or_init(|| self.compile().into());
                (**kept).as_ref().map(Cow::Borrowed).map_err(Error::clone)
            }
            None => self.compile().map(Cow::Owned),
        }
    }

    pub(crate) fn compile(&self) -> Result<Schedule> {
        let zone = self.members.string("timezone").unwrap_or_default();
        compile_without_offer(self.recurrence, Series::new(&zone, self.instant("until_at")))
    }

    /// Why the schedule is invalid, with a suggested equivalent rule. Finding one is too slow to do
    /// for many loops.
    pub(crate) fn fault_with_suggestion(&self) -> Option<Error> {
        let zone = self.members.string("timezone").unwrap_or_default();
        compile(self.recurrence, Series::new(&zone, self.instant("until_at"))).err()
    }
}
