//! The orchestrator's queries: `agenda`, `due`, `propose`, `wake` and `impact`.

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta, Utc};
use loop_schema::{LoopId, OccurrenceKey, Result, Trigger, format_instant};
use loop_store::{CatchUp, MAX_AGENDA_ENTRIES, SkippedLoop};

use crate::args::plan::Plan;
use crate::args::values::parsed;
use crate::context::Context;
use crate::output::{Status, counted, note, note_damage};
use crate::table::{Table, clock, in_zone_of, or_dash, when};

pub(super) fn run(context: &Context, command: Plan) -> Result<Status> {
    match command {
        Plan::Agenda { from, to } => agenda(context, from, to),
        Plan::Due { catch_up } => due(context, catch_up),
        Plan::Propose { loop_id, key, at } => propose(context, &loop_id.parse()?, parsed(key)?, at),
        Plan::Wake { loop_id, on, key } => wake(context, &loop_id.parse()?, on, parsed(key)?),
        Plan::Impact { loop_id } => impact(context, &loop_id.parse()?),
    }
}

fn agenda(
    context: &Context,
    from: Option<DateTime<Utc>>,
    to: Option<DateTime<Utc>>,
) -> Result<Status> {
    let (view, from) = (context.view()?, from.unwrap_or(context.now));
    let agenda = view.agenda(from..to.unwrap_or(from + TimeDelta::weeks(1)))?;
    note_damage(&view);
    context.output.answer(&agenda, |out| {
        note_skipped(&agenda.skipped);
        if agenda.truncated {
            note(format_args!(
                "the agenda stops at its cap of {MAX_AGENDA_ENTRIES} occurrences; narrow the range"
            ));
        }
        // Each occurrence goes under the day that it has in its own loop's zone.
        let mut days = BTreeMap::new();
        for entry in &agenda.occurrences {
            let time = in_zone_of(&view, Some(&entry.loop_id), entry.occurrence_at);
            let instance = entry
                .task_id
                .as_ref()
                .zip(entry.status)
                .map(|(id, status)| format!("{id} ({status})"));
            let day = days.entry(time.date_naive()).or_insert_with(Table::headless);
            day.row([
                &clock(time),
                &entry.loop_id,
                &entry.occurrence_key,
                &or_dash(instance),
                &entry.title,
            ]);
        }
        if days.is_empty() {
            writeln!(out, "Nothing occurs in this range.")?;
        }
        days.iter().try_for_each(|(day, table)| {
            writeln!(out, "{}", day.format("%A %Y-%m-%d"))?;
            table.write(out, "  ")
        })
    })
}

fn due(context: &Context, catch_up: CatchUp) -> Result<Status> {
    // The process is about to end, and freeing a large store row by row would take a while.
    let view = std::mem::ManuallyDrop::new(context.view()?);
    let answer = view.due(context.now, catch_up);
    note_damage(&view);
    context.output.answer(&answer, |out| {
        note_skipped(&answer.skipped);
        let mut table = Table::new(["LOOP", "MISSED", "PROPOSE", "AT"]);
        for due in &answer.due {
            let missed = format!("{}{}", due.missed, if due.truncated { "+" } else { "" });
            for proposal in &due.proposals {
                let time = when(in_zone_of(&view, Some(&due.loop_id), proposal.occurrence_at));
                table.row([&due.loop_id, &missed, &proposal.occurrence_key, &time]);
            }
        }
        table.write_or(out, "Nothing is due.")?;
        writeln!(out, "\nNext wake: {}", answer.next_wake_at.map_or("never".into(), format_instant))
    })
}

fn propose(
    context: &Context,
    id: &LoopId,
    key: Option<OccurrenceKey>,
    at: Option<DateTime<Utc>>,
) -> Result<Status> {
    let view = context.view()?;
    let proposal = view.propose(id, key.as_ref(), at, context.now)?;
    context.output.answer(&proposal, |out| {
        let mut table = Table::new(["LOOP", "KEY", "AT", "BASE STATE"]);
        let time = when(in_zone_of(&view, Some(id), proposal.occurrence_at));
        table.row([id, &proposal.occurrence_key, &time, &proposal.base_state_id]);
        note("nothing was stored; --json prints the request for Knowtation");
        table.write(out, "")
    })
}

fn wake(
    context: &Context,
    id: &LoopId,
    trigger: Trigger,
    key: Option<OccurrenceKey>,
) -> Result<Status> {
    let answer = context.view()?.wake(id, trigger, key.as_ref(), context.now)?;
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
        note(format_args!("skipped {loop_id}: {code} ({detail}); `loops get {loop_id}` says more"));
    }
}
