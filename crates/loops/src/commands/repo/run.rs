//! `run`.

use std::io;
use std::process::Command;
use std::time::SystemTime;

use loop_repo::gate::read_audit;
use loop_repo::{Ending, Reason, RunOptions, RunReport, Start, Supervisor};
use loop_schema::{Error, Result, TaskStatus, format_instant};
use loop_state::Checker;

use crate::args::repo::Run;
use crate::args::values::parsed;
use crate::context::{Context, NOW_VARIABLE};
use crate::input;
use crate::output::{Status, note};

pub(super) fn run(context: &Context, args: Run) -> Result<Status> {
    let mut options = RunOptions::default();
    (options.key, options.retry, options.max_late) = (parsed(args.key)?, args.retry, args.max_late);
    let (id, folder) = (args.loop_id.parse()?, super::writable(context)?);
    // The policy is read first, so that the command cannot loosen it.
    let (policy, warnings) = input::policies(&args.policy)?;
    warnings.iter().for_each(note);
    let audit =
        || args.audit.as_deref().map(|path| read_audit(path, &|text| note(text))).transpose();
    // A wrong path should fail before the command runs. A directory may still be empty.
    audit().err().filter(|error| error.detail() != "audit").map_or(Ok(()), Err)?;

    // From here on a signal must not leave the run in progress.
    let mut supervisor = Supervisor::new().map_err(|error| Error::io("handle signals", &error))?;
    let run = match folder.start(&id, &options, context.now)? {
        Start::Skipped(report) => return show(context, &report),
        Start::Started(run) => run,
    };
    let mut command = Command::new(&args.command[0]);
    command
        .args(&args.command[1..])
        .envs(context.fixed_now.map(|now| (NOW_VARIABLE, format_instant(now))));
    run.set_environment(&mut command);
    if context.output.is_json() {
        command.stdout(io::stderr());
    }
    let ending = supervisor.run(&mut command).unwrap_or_else(|error| {
        note(format_args!("cannot start {}: {error}", args.command[0].display()));
        Ending::NotStarted
    });

    // The audit records are read last, since the command may have written them.
    let audit = audit();
    let index = audit.as_ref().ok().and_then(Option::as_ref);
    let checker = index.into_iter().fold(Checker::new().policy(&policy), Checker::audit_index);
    let now = context.fixed_now.unwrap_or_else(|| SystemTime::now().into());
    show(context, &run.finish(ending, audit.as_ref().map(|_| checker).map_err(Error::clone), now)?)
}

fn show(context: &Context, report: &RunReport) -> Result<Status> {
    report.notes.iter().for_each(note);
    context.output.answer(report, |out| {
        report.findings.iter().flatten().try_for_each(|finding| writeln!(out, "{finding}"))?;
        write!(out, "{}", report.loop_id)?;
        match report.occurrence_key.as_ref().zip(report.status) {
            Some((key, status)) => write!(out, " {key}: {status}")?,
            None => write!(out, ": nothing was run")?,
        }
        match report.reason {
            Some(reason) => writeln!(out, " ({reason}): {}.", explain(reason, report)),
            None => writeln!(out, "."),
        }
    })?;
    Ok(if report.status == Some(TaskStatus::Blocked) { Status::No } else { Status::Fine })
}

fn explain(reason: Reason, report: &RunReport) -> String {
    match (reason, report.exit_status) {
        (Reason::CommandFailed, Some(status)) => format!("the command exited with status {status}"),
        _ => reason.explanation().into(),
    }
}
