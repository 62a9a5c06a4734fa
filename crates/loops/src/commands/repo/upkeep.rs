//! `restore` and `prune`.

use loop_repo::RestoreOptions;
use loop_schema::{Result, inert};

use super::run::write_report;
use crate::args::repo::{Prune, Restore};
use crate::args::values::parsed;
use crate::context::Context;
use crate::output::{Status, counted, describe, note};

pub(super) fn restore(context: &Context, args: Restore) -> Result<Status> {
    let mut options = RestoreOptions::default();
    (options.loop_id, options.accept) = (parsed(args.loop_id)?, args.accept);
    let folder = super::writable(context)?;
    let restored = super::runner(context, &folder)?.restore(&options)?;
    restored.settled.iter().flat_map(|report| &report.notes).chain(&restored.notes).for_each(note);
    context.output.answer(&restored, |out| {
        for report in &restored.settled {
            write_report(out, report)?;
        }
        for file in &restored.files {
            writeln!(out, "Restored {}", inert(&file.to_string_lossy()))?;
        }
        for id in &restored.accepted {
            writeln!(out, "Accepted the files of {id} as they are.")?;
        }
        if restored.settled.is_empty() && restored.files.is_empty() && restored.accepted.is_empty()
        {
            writeln!(out, "Nothing was restored.")?;
        }
        Ok(())
    })
}

pub(super) fn prune(context: &Context, args: &Prune) -> Result<Status> {
    let pruned = super::writable(context)?.prune(args.keep, context.now)?;
    pruned.notes.iter().for_each(note);
    pruned.errors.iter().map(describe).for_each(note);
    context.output.answer(&pruned, |out| {
        for it in &pruned.loops {
            let (runs, items) = (counted(it.runs, "run"), counted(it.completed, "completed item"));
            writeln!(out, "{}: removed {runs} and {items}.", it.loop_id)?;
        }
        let last = if pruned.loops.is_empty() {
            "Nothing was pruned."
        } else {
            "Commit the folder to share this."
        };
        writeln!(out, "{last}")
    })?;
    Ok(pruned.errors.iter().map(|error| Status::of(error.code())).max().unwrap_or(Status::Fine))
}
