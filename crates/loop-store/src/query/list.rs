//! The two lists.

use loop_schema::internal::is_blank;
use loop_schema::{
    Code, Error, MAX_TASK_LOOP_SUMMARIES, MAX_TASK_SUMMARIES, Result, Scope, TaskList, TaskLoopList,
};

use crate::bucket::{Field, Rank, Record, Row};
use crate::{LoopFilter, TaskFilter, View};

impl View {
    /// One page of loops, in the order of their ids.
    ///
    /// # Errors
    /// [`Code::TaskLoopScopeDenied`] for a scope that the caller cannot see, and
    /// [`Code::BadRequest`] for a limit of 0 or a blank workspace.
    pub fn list_task_loops(&self, filter: &LoopFilter) -> Result<TaskLoopList> {
        let scope = self.effective_scope(filter.scope, Code::TaskLoopScopeDenied)?;
        let wanted = [
            (Field::Scope, text(&filter.scope)),
            (Field::WorkspaceId, workspace(&filter.workspace_id)?),
            (Field::Status, text(&filter.status)),
            (Field::Kind, text(&filter.kind)),
        ];
        let limit = limit(filter.limit, MAX_TASK_LOOP_SUMMARIES)?;
        let cursor = text(&filter.after_id).map(|id| Rank::new(None, id.into()));
        let rows = self.vault.loops.in_order_after(cursor.as_ref());
        let (page, truncated) = self.page(rows, &wanted, limit, |series| (&series.record).into());
        Ok(TaskLoopList::new(&*self.vault_id, scope, page, truncated))
    }

    /// One page of tasks, by due date with undated ones last, and then by id.
    ///
    /// # Errors
    /// [`Code::TaskScopeDenied`] for a scope that the caller cannot see, and [`Code::BadRequest`]
    /// for a limit of 0, a blank workspace, or a cursor that names no visible task.
    pub fn list_tasks(&self, filter: &TaskFilter) -> Result<TaskList> {
        let scope = self.effective_scope(filter.scope, Code::TaskScopeDenied)?;
        let wanted = [
            (Field::Scope, text(&filter.scope)),
            (Field::WorkspaceId, workspace(&filter.workspace_id)?),
            (Field::Status, text(&filter.status)),
            (Field::Kind, text(&filter.kind)),
            (Field::OccurrenceKey, text(&filter.occurrence_key)),
        ];
        let limit = limit(filter.limit, MAX_TASK_SUMMARIES)?;
        let tasks = &self.vault.tasks;
        let cursor = text(&filter.after_id).map(|id| match tasks.get(id, self.scopes) {
            Some((row, _)) => Ok(row.rank()),
            None => Err(bad(
                "after_id",
                "the cursor names no task that you can see; start from the first page",
            )),
        });
        let cursor = cursor.transpose()?;

        let (page, truncated) = match text(&filter.loop_ref) {
            None => self.page(tasks.in_order_after(cursor.as_ref()), &wanted, limit, Clone::clone),
            Some(id) => {
                let ranked = tasks.of_loop(id).map(|row| (row.rank(), row));
                let mut rows: Vec<_> =
                    ranked.filter(|(rank, _)| Some(rank) > cursor.as_ref()).collect();
                rows.sort_by(|left, right| left.0.cmp(&right.0));
                self.page(rows.into_iter().map(|(_, row)| row), &wanted, limit, Clone::clone)
            }
        };
        Ok(TaskList::new(&*self.vault_id, scope, page, truncated))
    }

    fn effective_scope(&self, filter: Option<Scope>, denied: Code) -> Result<Scope> {
        match filter {
            None => Ok(self.scopes.highest()),
            Some(scope) if self.scopes.contains(scope) => Ok(scope),
            Some(scope) => {
                let message = format!(
                    "your role cannot see the scope `{scope}`; drop the filter, or use a role that can"
                );
                Err(Error::new(denied, "scope", message))
            }
        }
    }

    fn page<'a, T: Record + 'a, S>(
        &self,
        rows: impl Iterator<Item = Row<'a, T>>,
        wanted: &[(Field, Option<&str>)],
        limit: usize,
        summary: impl Fn(&T) -> S,
    ) -> (Vec<S>, bool) {
        let passes = |row: &Row<'_, T>| {
            wanted.iter().all(|&(field, value)| value.is_none_or(|value| row.is(field, value)))
        };
        let mut served = rows.filter(passes).filter_map(|row| row.served(self.scopes));
        (served.by_ref().take(limit).map(summary).collect(), served.next().is_some())
    }
}

fn text(value: &Option<impl AsRef<str>>) -> Option<&str> {
    value.as_ref().map(AsRef::as_ref)
}

fn workspace(id: &Option<String>) -> Result<Option<&str>> {
    match id.as_deref() {
        Some(id) if is_blank(id) => Err(bad("workspace_id", "the workspace must not be blank")),
        id => Ok(id),
    }
}

fn limit(limit: Option<usize>, cap: usize) -> Result<usize> {
    match limit {
        Some(0) => Err(bad("limit", "the limit must be at least 1")),
        limit => Ok(limit.unwrap_or(cap).min(cap)),
    }
}

fn bad(detail: &str, message: &str) -> Error {
    Error::new(Code::BadRequest, detail, message)
}
