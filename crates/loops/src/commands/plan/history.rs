//! `history`.

use std::borrow::Cow;
use std::io::{self, Write};

use chrono::{DateTime, Utc};
use loop_schema::{LoopId, Result};
use loop_store::{HistoryEntry, HistoryOptions, LoopHistory, MAX_HISTORY_ENTRIES, Outcome};

use super::{note_if_no_loops, note_skipped};
use crate::context::Context;
use crate::output::{Status, note, note_left_out};
use crate::table::{Table, cells, or_dash, stream, when};

/// How many outcomes a strip shows.
pub(crate) const STRIP: usize = 30;

const OUTCOMES: [Outcome; 5] =
    [Outcome::Done, Outcome::Cancelled, Outcome::Open, Outcome::Overdue, Outcome::Missed];

pub(super) fn run(
    context: &Context,
    only: Option<LoopId>,
    from: Option<DateTime<Utc>>,
) -> Result<Status> {
    let mut options = HistoryOptions::default();
    (options.loop_id, options.from) = (only, from);
    if !context.output.is_json() {
        // The extra outcome shows whether there is more history than the strip holds.
        options.latest = STRIP + 1;
    }
    let view = context.view()?;
    let history = view.history(context.now, &options)?;
    note_if_no_loops(&view);
    note_left_out(history.left_out);
    context.output.answer(&history, |out| {
        note_skipped(&history.skipped);
        for LoopHistory { loop_id, .. } in history.loops.iter().filter(|it| it.truncated) {
            note(format_args!(
                "only the newest {MAX_HISTORY_ENTRIES} entries of {loop_id} are counted"
            ));
        }
        match &*history.loops {
            [] => return writeln!(out, "No loops."),
            [only] if !only.entries.is_empty() => write_entries(out, &only.entries)?,
            _ => {}
        }
        let header = ["LOOP", "DONE", "CANCELLED", "OPEN", "OVERDUE", "MISSED", "OLDEST TO NEWEST"];
        let header = || [header.map(Cow::from)].into_iter();
        stream(out, "", || header().chain(history.loops.iter().map(summary)))?;
        writeln!(out, "\n{}", legend("overdue"))
    })
}

/// One character for each outcome. With more than [`STRIP`], a `<` shows that there are older ones.
pub(crate) fn strip(outcomes: &[Outcome]) -> String {
    let mut strip: String = outcomes.iter().copied().map(mark).collect();
    if outcomes.len() > STRIP {
        strip.replace_range(..1, "<");
    }
    strip
}

/// Explains the symbols of a strip. `overdue` is the label for [`Outcome::Overdue`].
pub(crate) fn legend(overdue: &str) -> String {
    let explain = |outcome: Outcome| {
        let label = if outcome == Outcome::Overdue { overdue } else { outcome.as_str() };
        format!("{} {label}", mark(outcome))
    };
    OUTCOMES.map(explain).join("   ")
}

fn write_entries(out: &mut dyn Write, entries: &[HistoryEntry]) -> io::Result<()> {
    let mut table = Table::new(["AT", "KEY", "OUTCOME", "TASK"]);
    for entry in entries {
        let (key, task) = (or_dash(entry.occurrence_key.as_ref()), or_dash(entry.task_id.as_ref()));
        table.row([&when(entry.local), &key, &entry.outcome, &task]);
    }
    table.write(out, "")?;
    writeln!(out)
}

fn summary(history: &LoopHistory) -> [Cow<'static, str>; 7] {
    let strip = strip(&history.latest);
    let LoopHistory { loop_id, counts: it, .. } = history;
    cells([loop_id, &it.done, &it.cancelled, &it.open, &it.overdue, &it.missed, &strip])
}

fn mark(outcome: Outcome) -> char {
    match outcome {
        Outcome::Done => '#',
        Outcome::Cancelled => 'x',
        Outcome::Open => 'o',
        Outcome::Overdue => '!',
        Outcome::Missed => '.',
    }
}
