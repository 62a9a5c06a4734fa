//! The two lists.

use loop_json::Members;
use loop_schema::check::OfRow;
use loop_schema::{
    Code, Error, MAX_TASK_LOOP_SUMMARIES, MAX_TASK_SUMMARIES, Result, TaskList, TaskLoopList,
    TaskLoopSummary, TaskSummary,
};

use crate::bucket::{Field, Rank, Row, Standing};
use crate::filter::{LoopFilter, TaskFilter};
use crate::view::View;

/// The value that a filter wants in each field, if it wants any.
type Wanted<'a> = [(Field, Option<&'a str>)];

struct Page<S> {
    summaries: Vec<S>,
    truncated: bool,
    left_out: usize,
}

impl View {
    /// One page of loops, in the order of their ids.
    ///
    /// ```
    /// # use loop_store::{LoopFilter, Scopes, Store};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// let page = view.list_task_loops(&LoopFilter::default())?;
    /// assert_eq!((page.loops.len(), page.truncated, page.left_out), (6, false, 0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// The errors of [`LoopFilter::validate`].
    pub fn list_task_loops(&self, filter: &LoopFilter) -> Result<TaskLoopList> {
        filter.validate(self.scopes)?;
        let wanted = [
            (Field::Scope, text(&filter.scope)),
            (Field::WorkspaceId, text(&filter.workspace_id)),
            (Field::Status, text(&filter.status)),
            (Field::Kind, text(&filter.kind)),
        ];
        let cursor = text(&filter.after_id).map(Rank::after_loop);
        let rows = self.vault.loops.in_order_after(cursor.as_ref());
        let limit = limit(filter.limit, MAX_TASK_LOOP_SUMMARIES);
        let page = self.page(rows, &wanted, limit, TaskLoopSummary::of_row);

        let scope = filter.scope.unwrap_or(self.scopes.highest());
        let mut list = TaskLoopList::new(&*self.vault_id, scope, page.summaries, page.truncated);
        list.left_out = page.left_out + self.conventions.unreadable_loops;
        Ok(list)
    }

    /// One page of tasks, by due date with undated ones last, and then by id. Tasks that share an
    /// id are all listed if they differ in their loop or key.
    ///
    /// ```
    /// # use loop_store::{TaskFilter, Scopes, Store};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// let mut filter = TaskFilter::default();
    /// filter.occurrence_key = Some("2026-W25".parse()?);
    /// assert_eq!(view.list_tasks(&filter)?.tasks[0].task_id.as_str(), "task_school_trip_2026_w25");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::TaskScopeDenied`] for a scope that the caller cannot see, and [`Code::BadRequest`]
    /// for a limit of 0, a blank workspace, or a cursor that names no visible task.
    pub fn list_tasks(&self, filter: &TaskFilter) -> Result<TaskList> {
        filter.validate(self.scopes)?;
        let wanted = [
            (Field::Scope, text(&filter.scope)),
            (Field::WorkspaceId, text(&filter.workspace_id)),
            (Field::Status, text(&filter.status)),
            (Field::Kind, text(&filter.kind)),
            (Field::LoopRef, text(&filter.loop_ref)),
            (Field::OccurrenceKey, text(&filter.occurrence_key)),
        ];
        let (tasks, cursor) = (&self.vault.tasks, self.task_cursor(filter, &wanted)?);
        let rows: Box<dyn Iterator<Item = Row<'_>>> = match text(&filter.loop_ref) {
            None => Box::new(tasks.in_order_after(cursor.as_ref())),
            Some(id) => {
                let rows = tasks.of_loop(id).chain(tasks.loose(self.scopes));
                let is_after = |row: &Row<'_>| cursor.as_ref().is_none_or(|it| row.rank() > *it);
                Box::new(tasks.sorted(rows.filter(is_after)))
            }
        };
        let limit = limit(filter.limit, MAX_TASK_SUMMARIES);
        let page = self.page(rows, &wanted, limit, TaskSummary::of_row);

        let scope = filter.scope.unwrap_or(self.scopes.highest());
        let mut list = TaskList::new(&*self.vault_id, scope, page.summaries, page.truncated);
        list.left_out = page.left_out + self.conventions.unreadable_tasks;
        Ok(list)
    }

    fn task_cursor(&self, filter: &TaskFilter, wanted: &Wanted<'_>) -> Result<Option<Rank<'_>>> {
        let Some(id) = text(&filter.after_id) else { return Ok(None) };
        let given = [
            (Field::LoopRef, text(&filter.after_loop)),
            (Field::OccurrenceKey, text(&filter.after_key)),
        ];
        let rows = self.vault.tasks.with_id(id).filter(|&row| passes(row, &given, Row::is));
        let served = rows.filter(|row| row.standing(self.scopes) == Standing::Served);
        // The cursor's task may no longer match the filter, but it still marks a position in the
        // order.
        let last = served.map(|row| (passes(row, wanted, Row::is), row.rank())).max();
        last.map(|(_, rank)| Some(rank)).ok_or_else(|| {
            let message = "the cursor names no task that you can see; start from the first page";
            Error::new(Code::BadRequest, "after_id", message)
        })
    }

    /// An invalid row is counted on the page where it would have appeared.
    fn page<'a, S>(
        &self,
        rows: impl Iterator<Item = Row<'a>>,
        wanted: &Wanted<'_>,
        limit: usize,
        summary: impl Fn(&Members<'_>) -> Option<S>,
    ) -> Page<S> {
        let (mut summaries, mut left_out, mut past_the_end) = (Vec::new(), 0, 0);
        for row in rows.filter(|&row| passes(row, wanted, Row::may_be) && row.counts(self.scopes)) {
            let is_full = summaries.len() == limit;
            match row.valid_members() {
                Some(_) if is_full => return Page { summaries, truncated: true, left_out },
                Some(members) => summaries.extend(summary(&members)),
                None if is_full => past_the_end += 1,
                None => left_out += 1,
            }
        }
        Page { summaries, truncated: false, left_out: left_out + past_the_end }
    }
}

fn passes<'a>(row: Row<'a>, wanted: &Wanted<'_>, test: fn(Row<'a>, Field, &str) -> bool) -> bool {
    wanted.iter().all(|&(field, value)| value.is_none_or(|value| test(row, field, value)))
}

fn text(value: &Option<impl AsRef<str>>) -> Option<&str> {
    value.as_ref().map(AsRef::as_ref)
}

fn limit(limit: Option<usize>, cap: usize) -> usize {
    limit.unwrap_or(cap).min(cap)
}
