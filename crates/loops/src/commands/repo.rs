//! The commands for a records folder: `run`, `status`, `mark`, `pause` and `resume`.

mod run;
mod status;

use loop_repo::Folder;
use loop_schema::{Code, Error, Result, StoredLoop};

use crate::args::repo::{Mark, Repo};
use crate::args::values::parsed;
use crate::context::Context;
use crate::output::Status;

pub(super) fn run(context: &Context, command: Repo) -> Result<Status> {
    match command {
        Repo::Run(args) => run::run(context, args),
        Repo::Status(args) => status::run(context, args),
        Repo::Mark(args) => mark(context, args),
        Repo::Pause { loop_id } => {
            show(context, &writable(context)?.pause(&loop_id.parse()?, context.now)?)
        }
        Repo::Resume { loop_id } => {
            show(context, &writable(context)?.resume(&loop_id.parse()?, context.now)?)
        }
    }
}

fn mark(context: &Context, args: Mark) -> Result<Status> {
    let (id, key, reason) = (args.loop_id.parse()?, args.key.parse()?, parsed(args.reason)?);
    let task = writable(context)?.mark(&id, &key, args.status, reason, context.now)?;
    context.output.answer(&task, |out| writeln!(out, "{id} {key}: {}.", task.status))
}

fn show(context: &Context, record: &StoredLoop) -> Result<Status> {
    context.output.answer(record, |out| writeln!(out, "{} is {}.", record.loop_id, record.status))
}

fn writable(context: &Context) -> Result<Folder> {
    Folder::open(context.writable_records()?.ok_or_else(no_source)?)
}

fn no_source() -> Error {
    let message = "there is no .loops folder here or above; pass --records DIR, or create a loop with `loops new --save`";
    Error::new(Code::UnknownDataDir, "records", message)
}
