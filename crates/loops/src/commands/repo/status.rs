//! `status`.

mod html;

use std::io::{self, Write};

use loop_repo::{Folder, LoopHealth, StatusOptions};
use loop_schema::{Result, inert};
use loop_state::internal::escape_markdown;

use crate::args::repo::{self as args, Format};
use crate::commands::plan::history::{STRIP, legend, strip};
use crate::context::Context;
use crate::input;
use crate::output::{Status, note};
use crate::table::{Table, or_dash, when};

/// A run that has just failed is overdue too, so the legend names both.
const OVERDUE: &str = "blocked or overdue";

pub(super) fn run(context: &Context, args: args::Status) -> Result<Status> {
    let (policy, warnings) = input::policies(&args.policy)?;
    warnings.iter().for_each(note);
    let mut options = StatusOptions::default();
    (options.owner, options.states, options.policy) = (args.owner, args.states, policy);
    options.grace = args.grace.unwrap_or(options.grace);
    options.stuck_after = args.stuck_after.unwrap_or(options.stuck_after);
    if !context.output.is_json() {
        // The extra run shows whether there is more history than the strip holds.
        options.recent = STRIP + 1;
    }
    let status = match (&context.records, &context.data_dir) {
        (Some(records), _) => {
            Folder::open(records)?.status(context.scopes, &options, context.now)?
        }
        (None, Some(_)) => loop_repo::Status::of_store(&context.view()?, &options, context.now)?,
        (None, None) => return Err(super::no_source()),
    };

    let mut loops: Vec<_> = status.loops.iter().collect();
    loops.sort_by_key(|shown| !shown.needs_attention);
    let urgent = loops.iter().filter(|shown| shown.needs_attention).count();
    let mut remarks: Vec<_> = loops.iter().flat_map(|shown| remarks(shown)).collect();
    remarks.extend(status.unreadable.iter().map(|error| format!("Unreadable: {error}")));
    if context.output.is_json() {
        remarks.iter().for_each(note);
    }
    status.notes.iter().for_each(note);
    let mut verdict = format!("Loops that need attention: {urgent} of {}.", loops.len());
    if !status.unreadable.is_empty() {
        verdict += " Some records could not be read.";
    }
    let rows: Vec<_> = loops.iter().map(|shown| cells(shown)).collect();
    context.output.answer(&status, |out| match args.format {
        Format::Text => text(out, &verdict, &rows, &remarks),
        Format::Markdown => markdown(out, &verdict, &rows, &remarks),
        Format::Html => writeln!(out, "{}", html::page(&status, &loops, &verdict)),
    })?;
    Ok(match status.ok {
        true => Status::Fine,
        false if urgent > 0 => Status::No,
        false => Status::Unreadable,
    })
}

fn cells(shown: &LoopHealth) -> [String; 6] {
    let last = shown.last_run.as_ref().map(|run| format!("{} {}", when(run.at), run.status));
    let outcomes: Vec<_> = shown.recent.iter().map(|run| run.outcome).collect();
    let health = format!("{}{}", shown.health, if shown.needs_attention { " !" } else { "" });
    let recent = or_dash(Some(strip(&outcomes)).filter(|strip| !strip.is_empty()));
    [
        shown.loop_id.to_string(),
        health,
        or_dash(last),
        or_dash(shown.next_at.map(when)),
        recent,
        shown.title.clone(),
    ]
}

fn remarks(shown: &LoopHealth) -> impl Iterator<Item = String> {
    let id = &shown.loop_id;
    let waits = shown.escalations.iter().map(move |it| {
        format!("{id} waits for {}: {}", or_dash(it.owner.as_ref()), or_dash(it.item.as_ref()))
    });
    shown
        .problem
        .iter()
        .map(move |problem| format!("{id} is {}: {problem}", shown.health))
        .chain(waits)
}

fn text(
    out: &mut dyn Write,
    verdict: &str,
    rows: &[[String; 6]],
    remarks: &[String],
) -> io::Result<()> {
    let mut table = Table::new(["LOOP", "HEALTH", "LAST RUN", "NEXT", "RECENT", "TITLE"]);
    rows.iter().for_each(|row| table.row(row.each_ref().map(|cell| cell as _)));
    if !rows.is_empty() {
        table.write(out, "")?;
        writeln!(out, "\n{}\n", legend(OVERDUE))?;
    }
    remarks.iter().try_for_each(|remark| writeln!(out, "{}", inert(remark)))?;
    writeln!(out, "{verdict}")
}

fn markdown(
    out: &mut dyn Write,
    verdict: &str,
    rows: &[[String; 6]],
    remarks: &[String],
) -> io::Result<()> {
    writeln!(out, "**{verdict}**\n")?;
    if !rows.is_empty() {
        writeln!(
            out,
            "| Loop | Health | Last run | Next | Recent | Title |\n{}|",
            "| --- ".repeat(6)
        )?;
        for [id, health, last, next, recent, title] in rows {
            let title = escape_markdown(title);
            writeln!(out, "| `{id}` | {health} | {last} | {next} | `{recent}` | {title} |")?;
        }
        writeln!(out, "\n`{}`\n", legend(OVERDUE))?;
    }
    remarks.iter().try_for_each(|remark| writeln!(out, "- {}", escape_markdown(remark)))
}
