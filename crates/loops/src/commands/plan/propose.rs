//! `propose`.

use std::fmt::Display;
use std::path::Path;

use loop_schema::{Code, LoopId, Result};
use loop_store::Posture;
use serde::Serialize;

use crate::args::plan::Propose;
use crate::args::values::parsed;
use crate::context::Context;
use crate::input;
use crate::output::{Status, note, note_left_out};
use crate::table::{Table, in_zone_of, when};

pub(super) fn run(context: &Context, args: Propose) -> Result<Status> {
    if let Some(draft) = &args.create {
        return create(context, draft, args.rrule_enabled);
    }
    let (id, key): (LoopId, _) = (args.loop_id.unwrap_or_default().parse()?, parsed(args.key)?);
    let view = context.view()?;
    if args.pause || args.cancel {
        let change = if args.pause { view.propose_pause(&id) } else { view.propose_cancel(&id) }?;
        let row: [&dyn Display; _] = [&id, &change.proposal_kind, &change.base_state_id];
        return show(context, &change, ["LOOP", "REQUEST", "BASE STATE"], row);
    }
    // A damaged task may also be the reason for a refusal, and `tasks` does not list it.
    let proposal = view.propose(&id, key.as_ref(), args.at, context.now);
    if proposal.as_ref().err().is_none_or(|error| error.code() == Code::OccurrenceExists) {
        note_left_out(view.damaged_instances(&id));
    }
    let proposal = proposal?;
    let time = when(in_zone_of(&view, Some(&id), proposal.occurrence_at));
    let row: [&dyn Display; _] = [&id, &proposal.occurrence_key, &time, &proposal.base_state_id];
    show(context, &proposal, ["LOOP", "KEY", "AT", "BASE STATE"], row)
}

fn create(context: &Context, draft: &Path, rrule_enabled: bool) -> Result<Status> {
    let (view, mut posture) = (context.view()?, Posture::default());
    posture.rrule_enabled |= rrule_enabled;
    let request = input::parse(draft, |text| view.propose_create(text, posture))?;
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
