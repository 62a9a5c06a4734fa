//! The orchestrator's queries: `agenda`, `due`, `history`, `propose`, `wake` and `impact`.

mod agenda;
mod due;
pub(super) mod history;
mod propose;

use loop_schema::{Code, LoopId, OccurrenceKey, Result, Trigger};
use loop_store::{SkippedLoop, View};

use crate::args::plan::Plan;
use crate::args::values::parsed;
use crate::context::Context;
use crate::output::{Status, counted, note, note_left_out};
use crate::table::{Table, or_dash};

pub(super) fn run(context: &Context, command: Plan) -> Result<Status> {
    match command {
        Plan::Agenda { from, to, loop_id } => agenda::run(context, from, to, parsed(loop_id)?),
        Plan::Due { catch_up, since } => due::run(context, catch_up, since),
        Plan::History { loop_id, from } => history::run(context, parsed(loop_id)?, from),
        Plan::Propose(args) => propose::run(context, args),
        Plan::Wake { loop_id, on, key } => wake(context, &loop_id.parse()?, on, parsed(key)?),
        Plan::Impact { loop_id } => impact(context, &loop_id.parse()?),
    }
}

fn wake(
    context: &Context,
    id: &LoopId,
    trigger: Trigger,
    key: Option<OccurrenceKey>,
) -> Result<Status> {
    let answer = context.view()?.wake(id, trigger, key.as_ref(), context.now)?;
    note_left_out(answer.left_out);
    context.output.answer(&answer, |out| {
        let mut table = Table::new(["WAKE", "GRAPH", "BOUNDARY", "PROPOSE"]);
        for target in &answer.wake {
            let key = or_dash(target.proposal.as_ref().map(|proposal| &proposal.occurrence_key));
            table.row([&target.loop_id, &target.graph_id, &target.boundary_policy, &key]);
        }
        table.write_or(out, "No loop wakes.")
    })
}

fn impact(context: &Context, id: &LoopId) -> Result<Status> {
    let impact = context.view()?.impact(id)?;
    note_left_out(impact.left_out);
    context.output.answer(&impact, |out| {
        writeln!(
            out,
            "Cancelling {id} would cancel {}.",
            counted(impact.cascade_task_ids.len(), "open task")
        )?;
        impact.cascade_task_ids.iter().try_for_each(|task| writeln!(out, "  {task}"))
    })
}

fn note_skipped(skipped: &[SkippedLoop]) {
    for SkippedLoop { loop_id, code, detail, .. } in skipped {
        let hint = match code {
            Code::TaskClassroomAuthorityRequired => {
                "Knowtation refuses tasks for an assignment outside the personal scope".into()
            }
            _ => format!("`loops get {loop_id}` says more"),
        };
        note(format_args!("skipped {loop_id}: {code} ({detail}); {hint}"));
    }
}

/// Explains an empty answer. Hidden loops and an empty vault get the same note, so that the note
/// does not reveal that hidden loops exist.
pub(super) fn note_if_no_loops(view: &View) {
    if !view.sees_loops() {
        note("this role sees no loops in this vault; check --role and --vault");
    }
}
