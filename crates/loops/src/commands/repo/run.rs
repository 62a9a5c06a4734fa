//! `run`.

use std::io::{self, Write};

use loop_repo::{News, Reason, RunReport, Runner};
use loop_schema::Result;

use crate::args::repo::Run;
use crate::args::values::parsed;
use crate::context::Context;
use crate::output::{Status, describe, note, print};

pub(super) fn run(context: &Context, args: Run) -> Result<Status> {
    let (id, key) = (parsed(args.loop_id)?, parsed(args.key)?);
    let folder = super::writable(context)?;
    // A wrong path should fail at once, and not only when something is due.
    crate::input::policies(&args.policy)?;
    let mut runner = super::runner(context, &folder)?;
    runner.command = args.command;
    let options = &mut runner.options;
    (options.key, options.retry, options.extra) = (key, args.retry, args.extra);
    (options.max_late, options.timeout) = (args.max_late, args.timeout);
    (options.policies, options.audit) = (args.policy, args.audit);

    if args.dry_run {
        return context
            .output
            .text(&runner.due()?.iter().map(|id| format!("{id}\n")).collect::<String>());
    }
    let Some(id) = id else { return run_all(context, &runner) };
    let report = runner.run(&id)?;
    report.notes.iter().for_each(note);
    context.output.answer(&report, |out| write_report(out, &report))?;
    Ok(if report.is_failure() { Status::No } else { Status::Fine })
}

fn run_all(context: &Context, runner: &Runner<'_>) -> Result<Status> {
    let all = runner.run_all(|news| match news {
        News::Report(report) => {
            report.notes.iter().for_each(note);
            if !context.output.is_json() {
                // The other loops must run even if nobody reads our output.
                let _ = print(|out| write_report(out, report));
            }
        }
        News::Refused(refused) => {
            let _ = writeln!(io::stderr(), "{}: {}", refused.loop_id, describe(&refused.error));
        }
    })?;
    context.output.answer(&all, |_| Ok(()))?;
    Ok(if all.is_failure() { Status::No } else { Status::Fine })
}

pub(super) fn write_report(out: &mut dyn Write, report: &RunReport) -> io::Result<()> {
    report.findings.iter().flatten().try_for_each(|finding| writeln!(out, "{finding}"))?;
    write!(out, "{}", report.loop_id)?;
    match report.occurrence_key.as_ref().zip(report.status) {
        Some((key, status)) => write!(out, " {key}: {status}")?,
        None => write!(out, ": nothing was run")?,
    }
    match (report.reason, report.exit_status) {
        (Some(reason @ Reason::CommandFailed), Some(status)) => {
            writeln!(out, " ({reason}): the command exited with status {status}.")
        }
        (Some(reason), _) => writeln!(out, " ({reason}): {}.", reason.explanation()),
        (None, _) => writeln!(out, "."),
    }
}
