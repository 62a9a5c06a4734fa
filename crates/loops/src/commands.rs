//! One function for each command.

mod calendar;
mod check;
mod get;
mod list;
mod new;
mod next;
mod plan;
mod read;
mod repo;
mod schema;
mod seed;
mod state;
mod zone;

use std::fs;

use loop_schema::{Error, Result, inert};

use crate::args::{self, Command};
use crate::context::Context;
use crate::output::Status;

pub(crate) fn run(command: Command, context: &Context) -> Result<Status> {
    match command {
        Command::Read(command) => read::run(context, command),
        Command::Next(args) => next::next(context, args),
        Command::Plan(command) => plan::run(context, command),
        Command::New(command) => new::run(context, command),
        Command::Repo(command) => repo::run(context, command),
        Command::Calendar(command) => calendar::run(context, command),
        Command::Seed(args) => seed::seed(context, args.from),
        Command::Check(args) => check::check(context, &args),
        Command::State(command) => state::run(context, command),
        Command::Schema { name, out } => schema::schema(context, name.as_deref(), out.as_deref()),
        Command::Man { out } => {
            let written = fs::create_dir_all(&out).and_then(|()| {
                clap_mangen::generate_to(args::command().version(env!("CARGO_PKG_VERSION")), &out)
            });
            written.map_err(|error| Error::io("write", &error).in_file(&out))?;
            context
                .output
                .text(&format!("Wrote the man pages to {}.\n", inert(&out.to_string_lossy())))
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut args::command(), "loops", &mut script);
            context.output.text(&String::from_utf8_lossy(&script))
        }
    }
}
