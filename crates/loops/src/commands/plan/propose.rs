//! `propose`.

use std::fmt::Display;
use std::path::Path;

use loop_schema::{Code, ExternalRef, LoopId, Result, TaskId};
use loop_store::{InstanceProposal, Posture};
use serde::Serialize;

use crate::args::plan::Propose;
use crate::args::values::parsed;
use crate::context::Context;
use crate::input;
use crate::output::{Status, note, note_left_out};
use crate::table::{Table, in_zone_of, when};

pub(super) fn run(context: &Context, args: Propose) -> Result<Status> {
    let external_ref = parsed(args.external_ref)?;
    if let Some(draft) = &args.create {
        return create(context, draft, args.rrule_enabled, external_ref);
    }
    if let Some((id, status)) = args.task.zip(args.status) {
        let (id, status, reason): (TaskId, _, _) =
            (id.parse()?, status.parse()?, parsed(args.reason)?);
        let view = context.view()?;
        if let count @ 2.. = view.count_tasks_with_id(&id) {
            note(format_args!(
                "{count} tasks have this id, and a request can reach only the first"
            ));
        }
        let mut request = view.propose_task(&id, status, reason)?;
        request.external_ref = external_ref;
        let row: [&dyn Display; _] = [&id, &request.status, &request.base_state_id];
        return show(context, &request, ["TASK", "STATUS", "BASE STATE"], row);
    }
    let (id, key): (LoopId, _) = (args.loop_id.unwrap_or_default().parse()?, parsed(args.key)?);
    let view = context.view()?;
    if args.pause || args.cancel {
        let mut change =
            if args.pause { view.propose_pause(&id) } else { view.propose_cancel(&id) }?;
        change.external_ref = external_ref;
        let row: [&dyn Display; _] = [&id, &change.proposal_kind, &change.base_state_id];
        return show(context, &change, ["LOOP", "REQUEST", "BASE STATE"], row);
    }
    // An invalid task can cause `occurrence_exists`, and `loops tasks` does not list such a task.
    let proposal = view.propose(&id, key.as_ref(), args.at, context.now);
    if proposal.as_ref().err().is_none_or(|error| error.code() == Code::OccurrenceExists) {
        note_left_out(view.damaged_instances(&id));
    }
    let request = InstanceProposal::new(proposal?, external_ref);
    let proposal = &request.proposal;
    let time = when(in_zone_of(&view, Some(&id), proposal.occurrence_at));
    let row: [&dyn Display; _] = [&id, &proposal.occurrence_key, &time, &proposal.base_state_id];
    show(context, &request, ["LOOP", "KEY", "AT", "BASE STATE"], row)
}

fn create(
    context: &Context,
    draft: &Path,
    rrule_enabled: bool,
    external_ref: Option<ExternalRef>,
) -> Result<Status> {
    let (view, mut posture) = (context.view()?, Posture::default());
    posture.rrule_enabled |= rrule_enabled;
    let mut request = input::parse(draft, |text| view.propose_create(text, posture))?;
    request.external_ref = external_ref.or(request.external_ref);
    show(context, &request, ["REQUEST", "INTENT"], [&request.proposal_kind, &request.intent])
}

fn show<const N: usize>(
    context: &Context,
    request: &impl Serialize,
    header: [&str; N],
    row: [&dyn Display; N],
) -> Result<Status> {
    context.output.answer(request, |out| {
        note("nothing was stored; --json prints the request for Knowtation");
        let mut table = Table::new(header);
        table.row(row);
        table.write(out, "")
    })
}
