//! The commands for a records folder.

mod run;
mod status;
mod upkeep;

use loop_repo::{Folder, Runner, StopSignals};
use loop_schema::{Code, Error, Result, StoredLoop, inert};

use crate::args::repo::{Logs, Mark, Repo};
use crate::args::values::parsed;
use crate::context::Context;
use crate::output::{Status, note};

pub(super) fn run(context: &Context, command: Repo) -> Result<Status> {
    match command {
        Repo::Run(args) => run::run(context, args),
        Repo::Status(args) => status::run(context, args),
        Repo::Logs(args) => logs(context, args),
        Repo::Mark(args) => mark(context, args),
        Repo::Restore(args) => upkeep::restore(context, args),
        Repo::Prune(args) => upkeep::prune(context, &args),
        Repo::Pause { loop_id } => {
            show(context, &writable(context)?.pause(&loop_id.parse()?, context.now)?)
        }
        Repo::Resume { loop_id } => {
            let saved = writable(context)?.resume_with_notes(&loop_id.parse()?, context.now)?;
            saved.notes.iter().for_each(note);
            show(context, &saved.task_loop)
        }
    }
}

fn logs(context: &Context, args: Logs) -> Result<Status> {
    let folder = Folder::open(context.records.as_ref().ok_or_else(no_source)?)?;
    let log = folder.log(&args.loop_id.parse()?, parsed(args.key)?.as_ref(), args.attempt)?;
    context.output.answer(&serde_json::json!({"text": log}), |out| {
        let plain = anstream::adapter::strip_str(&log).to_string();
        plain.lines().flat_map(|line| line.split('\r')).try_for_each(|line| {
            writeln!(out, "{}", line.split('\t').map(inert).collect::<Vec<_>>().join("\t"))
        })
    })
}

fn mark(context: &Context, args: Mark) -> Result<Status> {
    let (id, key, reason) = (args.loop_id.parse()?, args.key.parse()?, parsed(args.reason)?);
    let task = writable(context)?.mark(&id, &key, args.status, reason, context.now)?;
    context.output.answer(&task, |out| writeln!(out, "{id} {key}: {}.", task.status))
}

fn show(context: &Context, record: &StoredLoop) -> Result<Status> {
    context.output.answer(record, |out| writeln!(out, "{} is {}.", record.loop_id, record.status))
}

/// From here on, a signal ends the running command and not this process.
fn runner<'a>(context: &Context, folder: &'a Folder) -> Result<Runner<'a>> {
    let mut runner = Runner::new(folder);
    runner.now = context.fixed_now;
    runner.trusts_other_users = context.are_records_named;
    runner.extra_path = std::env::current_exe().ok().and_then(|own| Some(own.parent()?.into()));
    runner.keeps_stdout_clear = context.output.is_json();
    runner.signals = StopSignals::catch()?;
    runner.note = &|text| note(text);
    Ok(runner)
}

fn writable(context: &Context) -> Result<Folder> {
    Folder::open(context.writable_records()?.ok_or_else(no_source)?)
}

fn no_source() -> Error {
    let message = "there is no .loops folder here or above; pass --records DIR, or create a loop with `loops new --save`";
    Error::new(Code::UnknownDataDir, "records", message)
}
