//! `list` and `tasks`.

use std::fmt::Display;
use std::num::IntErrorKind;

use loop_schema::{Code, Error, Result, TaskSummary};
use loop_store::{LoopFilter, TaskFilter};

use super::plan::note_if_no_loops;
use crate::args::read::{Filters, Tasks};
use crate::args::values::parsed;
use crate::context::Context;
use crate::output::{Status, note, note_left_out};
use crate::table::{Table, in_zone_of, or_dash, when};

pub(super) fn loops(context: &Context, args: Filters) -> Result<Status> {
    let mut filter = LoopFilter::default();
    (filter.scope, filter.status, filter.kind) =
        (parsed(args.scope)?, parsed(args.status)?, parsed(args.kind)?);
    (filter.workspace_id, filter.limit, filter.after_id) =
        (args.workspace, limit(args.limit)?, parsed(args.after_id)?);
    filter.validate(context.scopes)?;
    let view = context.view_or_seed()?;
    let page = view.list_task_loops(&filter)?;
    note_if_no_loops(&view);
    note_left_out(page.left_out);

    context.output.answer(&page, |out| {
        let mut table = Table::new(["LOOP", "STATUS", "SCOPE", "SCHEDULE", "TITLE"]);
        for row in &page.loops {
            let schedule = view.schedule_without_suggestion(&row.loop_id);
            let words = schedule.map_or_else(
                |error| format!("Unreadable: {} ({})", error.code(), error.detail()),
                ToString::to_string,
            );
            table.row([&row.loop_id, &row.status, &row.scope, &words, &row.title]);
        }
        note_more(page.loops.last().filter(|_| page.truncated).map(|last| &last.loop_id));
        table.write_or(out, "No loops.")
    })
}

pub(super) fn tasks(context: &Context, args: Tasks) -> Result<Status> {
    let mut filter = TaskFilter::default();
    (filter.loop_ref, filter.occurrence_key) = (parsed(args.loop_ref)?, parsed(args.key)?);
    (filter.after_loop, filter.after_key) = (parsed(args.after_loop)?, parsed(args.after_key)?);
    let args = args.filters;
    (filter.scope, filter.status, filter.kind) =
        (parsed(args.scope)?, parsed(args.status)?, parsed(args.kind)?);
    (filter.workspace_id, filter.limit, filter.after_id) =
        (args.workspace, limit(args.limit)?, parsed(args.after_id)?);
    let view = context.view()?;
    let page = view.list_tasks(&filter)?;
    note_left_out(page.left_out);

    context.output.answer(&page, |out| {
        let mut table = Table::new(["TASK", "STATUS", "DUE", "LOOP", "KEY", "TITLE"]);
        for row in &page.tasks {
            let due = row
                .due_at
                .as_ref()
                .map(|due| when(in_zone_of(&view, row.loop_ref.as_ref(), due.instant())));
            let (loop_ref, key) =
                (or_dash(row.loop_ref.as_ref()), or_dash(row.occurrence_key.as_ref()));
            table.row([&row.task_id, &row.status, &or_dash(due), &loop_ref, &key, &row.title]);
        }
        note_more(page.tasks.last().filter(|_| page.truncated).map(cursor));
        table.write_or(out, "No tasks.")
    })
}

fn cursor(last: &TaskSummary) -> String {
    let of_loop = last.loop_ref.as_ref().map(|id| format!(" --after-loop {id}"));
    let key = last.occurrence_key.as_ref().map(|key| format!(" --after-key {key}"));
    format!("{}{}{}", last.task_id, of_loop.unwrap_or_default(), key.unwrap_or_default())
}

fn limit(text: Option<String>) -> Result<Option<usize>> {
    match text.map(|text| text.parse::<usize>()).transpose() {
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => Ok(None),
        limit => limit.map_err(|_| {
            Error::new(Code::BadRequest, "limit", "the limit must be a whole number, at least 1")
        }),
    }
}

fn note_more(last: Option<impl Display>) {
    if let Some(last) = last {
        note(format_args!("there are more; go on with --after-id {last}"));
    }
}
