//! `get`.

use std::fmt::Display;

use loop_schema::{Code, Error, GraphId, LoopId, LoopStatus, Result, TaskId, Timestamp};
use loop_store::{GraphFormat, Mode};

use crate::context::Context;
use crate::output::{Status, describe};
use crate::table::{Table, in_zone_of, or_dash, when};

pub(super) fn get(context: &Context, id: &str) -> Result<Status> {
    match id.split_once('_') {
        Some(("loop", _)) => series(context, &id.parse()?),
        Some(("graph", _)) => graph(context, &id.parse()?),
        Some(("task", _)) => task(context, &id.parse()?),
        _ => Err(Error::new(
            Code::BadRequest,
            "id",
            "the id must start with `loop_`, `graph_` or `task_`",
        )),
    }
}

fn series(context: &Context, id: &LoopId) -> Result<Status> {
    let view = context.view_or_seed()?;
    let got = view.get_task_loop(id, Mode::Validate)?;
    context.output.answer(&got, |out| {
        let (series, schedule) = (&got.task_loop, view.schedule(id));
        let local = |time: &Timestamp| when(in_zone_of(&view, Some(id), time.instant()));
        let next = schedule
            .as_ref()
            .ok()
            .filter(|_| series.status == LoopStatus::Active)
            .and_then(|schedule| schedule.next_after(context.now));
        fields([
            ("Loop", id),
            ("Title", &series.title),
            ("Status", &series.status),
            ("Schedule", &schedule.as_ref().map_or_else(describe, ToString::to_string)),
            ("Next", &or_dash(next.map(|next| format!("{} ({})", when(next.local()), next.key())))),
            ("Until", &or_dash(series.until_at.as_ref().map(local))),
            ("Zone", &series.timezone),
            ("Kind", &series.kind),
            ("Scope", &series.scope),
            ("Workspace", &series.workspace_id),
            ("Boundary", &series.boundary_policy),
            ("Flow", &or_dash(series.flow_id.as_ref())),
            ("Graphs", &joined(series.handoff_refs.iter())),
            ("Memory", &joined(series.memory_links.iter().map(|link| &link.target))),
            ("Created", &local(&series.created)),
            ("Updated", &local(&series.updated)),
        ])
        .write(out, "")
    })
}

fn graph(context: &Context, id: &GraphId) -> Result<Status> {
    let view = context.view_or_seed()?;
    let got = view.get_orchestrator_graph(id)?;
    let tree = view.draw_graph(id, GraphFormat::Text)?;
    context.output.answer(&got, |out| {
        let graph = &got.graph;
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

fn fields<const N: usize>(fields: [(&str, &dyn Display); N]) -> Table<2> {
    let mut table = Table::headless();
    fields.into_iter().for_each(|(name, value)| table.row([&name, value]));
    table
}

fn joined(items: impl Iterator<Item = impl Display>) -> String {
    let items: Vec<_> = items.map(|item| item.to_string()).collect();
    or_dash((!items.is_empty()).then(|| items.join(", ")))
}
