//! The `loops` command: arguments, files, the clock and printing. The rules live in the libraries.

mod args;
mod commands;
mod context;
mod input;
mod output;
mod table;

use std::process::ExitCode;

use clap::FromArgMatches;
use loop_schema::{Code, Error};

use args::Args;
use context::Context;
use output::{Output, Status};

fn main() -> ExitCode {
    let args = match args::command()
        .try_get_matches()
        .and_then(|matches| Args::from_arg_matches(&matches))
    {
        Ok(args) => args,
        Err(error) if error.use_stderr() && std::env::args_os().any(|arg| arg == "--json") => {
            let message = error.to_string();
            let message = message.trim_start_matches("error: ").trim_end();
            return Output::new(true).fail(&Error::new(Code::Usage, "arguments", message)).into();
        }
        Err(error) => error.exit(),
    };
    let output = Output::new(args.global.json);
    let status: Status = commands::run(args.command, &Context::new(args.global, output))
        .unwrap_or_else(|error| output.fail(&error));
    status.into()
}
