//! `due`.

use std::borrow::Cow;

use chrono::{DateTime, Utc};
use loop_schema::{Result, format_instant};
use loop_store::{CatchUp, DueLoop, DueOptions, View};

use super::{note_if_no_loops, note_skipped};
use crate::context::Context;
use crate::output::{Status, note_left_out};
use crate::table::{cells, stream, when};

pub(super) fn run(
    context: &Context,
    catch_up: CatchUp,
    since: Option<DateTime<Utc>>,
) -> Result<Status> {
    // The process is about to end, and freeing a large store would take a while.
    let view = std::mem::ManuallyDrop::new(context.view()?);
    let mut options = DueOptions::default();
    options.since = since;
    // For a table, the full list of proposals is computed later, one loop at a time, to save
    // memory.
    if context.output.is_json() {
        options.catch_up = catch_up;
    }
    let answer = std::mem::ManuallyDrop::new(view.due_with(context.now, &options)?);
    note_if_no_loops(&view);
    note_left_out(answer.left_out);
    context.output.answer(&*answer, |out| {
        note_skipped(&answer.skipped);
        let rows = |due: &DueLoop| {
            if catch_up == CatchUp::Latest {
                return rows(&view, due);
            }
            let mut options = options.clone();
            (options.catch_up, options.loop_id) = (catch_up, Some(due.loop_id.clone()));
            let all = view.due_with(context.now, &options).into_iter().flat_map(|all| all.due);
            all.flat_map(|due| rows(&view, &due)).collect()
        };
        if answer.due.is_empty() {
            writeln!(out, "Nothing is due.")?;
        } else {
            let header = || [["LOOP", "MISSED", "PROPOSE", "AT"].map(Cow::from)].into_iter();
            stream(out, "", || header().chain(answer.due.iter().flat_map(rows)))?;
        }
        writeln!(out, "\nNext wake: {}", answer.next_wake_at.map_or("never".into(), format_instant))
    })
}

fn rows(view: &View, due: &DueLoop) -> Vec<[Cow<'static, str>; 4]> {
    let schedule = view.schedule_once(&due.loop_id).ok();
    let local = |at: DateTime<Utc>| schedule.as_ref().map_or(at.into(), |it| it.local_time(at));
    let missed = format!("{}{}", due.missed, if due.truncated { "+" } else { "" });
    let rows = due.proposals.iter().map(|proposal| {
        let time = when(local(proposal.occurrence_at));
        cells([&due.loop_id, &missed, &proposal.occurrence_key, &time])
    });
    rows.collect()
}
