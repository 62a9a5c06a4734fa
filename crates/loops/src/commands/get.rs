//! `get`.

use std::fmt::Display;

use loop_json::Json;
use loop_schema::{Code, Error, GraphId, LoopId, LoopStatus, Result, TaskId, Timestamp};
use loop_store::{DEFAULT_VAULT, GraphFormat, Mode, Store, View};

use crate::context::Context;
use crate::output::{Status, describe};
use crate::table::{Table, in_zone_of, or_dash, when};

pub(super) fn get(context: &Context, id: &str) -> Result<Status> {
    match id.split_once('_') {
        Some(("loop", _)) => task_loop(context, &id.parse()?),
        Some(("graph", _)) => graph(context, &id.parse()?),
        Some(("task", _)) => task(context, &id.parse()?),
        _ => Err(Error::new(
            Code::BadRequest,
            "id",
            "the id must start with `loop_`, `graph_` or `task_`",
        )),
    }
}

fn task_loop(context: &Context, id: &LoopId) -> Result<Status> {
    let (view, got) = seeding_read(context, |view| view.get_task_loop(id, Mode::Validate))?;
    context.output.answer(&got, |out| {
        let (record, schedule) = (got.task_loop.outline(), view.schedule(id));
        let list = |name| got.task_loop.raw().get(name).into_iter().flat_map(Json::iter_items);
        let local = |time: &Timestamp| when(in_zone_of(&view, Some(id), time.instant()));
        let next = schedule
            .as_ref()
            .ok()
            .filter(|_| record.status == LoopStatus::Active)
            .and_then(|schedule| schedule.next_after(context.now));
        fields([
            ("Loop", id),
            ("Title", &record.title),
            ("Status", &record.status),
            ("Schedule", &schedule.as_ref().map_or_else(describe, ToString::to_string)),
            ("Next", &or_dash(next.map(|next| format!("{} ({})", when(next.local()), next.key())))),
            ("Until", &or_dash(record.until_at.as_ref().map(local))),
            ("Zone", &record.timezone),
            ("Kind", &record.kind),
            ("Scope", &record.scope),
            ("Workspace", &record.workspace_id),
            ("Boundary", &record.boundary_policy),
            ("Flow", &or_dash(record.flow_id.as_ref())),
            ("Graphs", &joined(list("handoff_refs").filter_map(Json::as_str))),
            ("Memory", &joined(list("memory_links").filter_map(|link| link.get("ref")?.as_str()))),
            ("Created", &local(&record.created)),
            ("Updated", &local(&record.updated)),
        ])
        .write(out, "")
    })
}

fn graph(context: &Context, id: &GraphId) -> Result<Status> {
    let (view, got) = seeding_read(context, |view| view.get_orchestrator_graph(id))?;
    let tree = (!context.output.is_json()).then(|| view.draw_graph(id, GraphFormat::Text));
    let tree = tree.transpose()?.unwrap_or_default();
    context.output.answer(&got, |out| {
        let graph = got.graph.outline();
        fields([
            ("Graph", id),
            ("Scope", &graph.scope),
            ("Workspace", &graph.workspace_id),
            ("Tier", &graph.composition_tier),
        ])
        .write(out, "")?;
        write!(out, "\n{tree}")
    })
}

fn task(context: &Context, id: &TaskId) -> Result<Status> {
    let view = context.view()?;
    let got = view.get_task(id)?;
    context.output.answer(&got, |out| {
        let task = &got.task;
        let local =
            |time: &Timestamp| when(in_zone_of(&view, task.loop_ref.as_ref(), time.instant()));
        fields([
            ("Task", id),
            ("Title", &task.title),
            ("Status", &task.status),
            ("Due", &or_dash(task.due_at.as_ref().map(local))),
            ("Loop", &or_dash(task.loop_ref.as_ref())),
            ("Key", &or_dash(task.occurrence_key.as_ref())),
            ("Occurs", &or_dash(task.occurrence_at.as_ref().map(local))),
            ("Skipped", &or_dash(task.skip_reason.as_ref())),
            ("Kind", &task.kind),
            ("Scope", &task.scope),
            ("Workspace", &task.workspace_id),
            ("Run", &or_dash(task.run_ref.as_ref())),
            ("Links", &joined(task.artifact_links.iter().map(|link| &link.target))),
            ("Created", &local(&task.created)),
            ("Updated", &local(&task.updated)),
        ])
        .write(out, "")
    })
}

/// Runs `read`, and first seeds a vault that has no loops. It does not seed if `read` would fail
/// even with the starter set.
fn seeding_read<T>(context: &Context, read: impl Fn(&View) -> Result<T>) -> Result<(View, T)> {
    let starter = Store::starter()?.view(DEFAULT_VAULT, context.scopes)?;
    if read(&starter).is_err() {
        let view = context.view()?;
        let got = read(&view)?;
        if view.has_loops() {
            return Ok((view, got));
        }
    }
    let view = context.view_or_seed()?;
    read(&view).map(|got| (view, got))
}

fn fields<const N: usize>(fields: [(&str, &dyn Display); N]) -> Table<2> {
    let mut table = Table::headless();
    fields.into_iter().for_each(|(name, value)| table.row([&name, value]));
    table
}

fn joined(items: impl Iterator<Item = impl Display>) -> String {
    let mut items = items.map(|item| item.to_string());
    or_dash(items.next().map(|first| items.fold(first, |list, item| list + ", " + &item)))
}
