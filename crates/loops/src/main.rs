//! The `loops` command: arguments, files, the clock and printing. The rules live in the libraries.

mod args;
mod commands;
mod context;
mod output;
mod table;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::FromArgMatches;
use loop_gate::input;
use loop_schema::{Code, Error, inert};

use args::Args;
use context::Context;
use output::{Output, Status};

fn main() -> ExitCode {
    let args = match parse(std::env::args_os()) {
        Ok(args) => args,
        Err(error) if error.use_stderr() => return refuse(error).into(),
        Err(help) => help.exit(),
    };
    let output = Output::new(args.global.json);
    let status: Status = Context::new(args.global, output)
        .and_then(|context| commands::run(args.command, &context))
        .unwrap_or_else(|error| output.fail(&error));
    status.into()
}

fn parse(words: impl Iterator<Item = OsString>) -> Result<Args, clap::Error> {
    Args::from_arg_matches(&args::command().try_get_matches_from(words)?)
}

/// Clap's message quotes the invalid argument verbatim. To keep control characters out of it, we
/// parse the arguments again with those characters escaped.
fn refuse(error: clap::Error) -> Status {
    let words = std::env::args_os().map(|word| inert(&word.to_string_lossy()).as_ref().into());
    let message = parse(words).err().filter(clap::Error::use_stderr).unwrap_or(error).to_string();
    let message = message.trim_end().lines().map(inert).collect::<Vec<_>>().join("\n");
    if std::env::args_os().take_while(|word| word != "--").any(|word| word == "--json") {
        let message = message.trim_start_matches("error: ");
        return Output::new(true).fail(&Error::new(Code::Usage, "arguments", message));
    }
    let _ = writeln!(io::stderr(), "{message}");
    Status::Usage
}
