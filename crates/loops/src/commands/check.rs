//! `check`.

mod formats;
mod print;

use std::path::Path;

use loop_repo::gate::Gate;
use loop_schema::{Code, Error, Result, Severity};
use loop_store::Posture;

use crate::args::check::{Check, Format};
use crate::context::Context;
use crate::input;
use crate::output::{Status, describe, note};
use print::Printer;

pub(super) fn check(context: &Context, args: &Check) -> Result<Status> {
    if args.format == Format::Github && context.output.is_json() {
        let message = "--format github prints no JSON; leave it or --json out";
        return Err(Error::new(Code::Usage, "format", message));
    }
    let fail_on = if args.strict { Severity::Warning } else { Severity::Error };
    let subject =
        args.paths.iter().chain(&args.logs).next().map_or(Path::new("."), |path| input::name(path));
    let printer = Printer { output: context.output, format: args.format, fail_on, subject };
    match run(context, args, printer) {
        // A tool that reads these formats would treat empty output as a pass.
        Err(error) if args.format != Format::Text && error.code() != Code::Usage => {
            note(describe(&error));
            let status = Status::of(error.code());
            printer.print([Err(error)].into_iter()).map(|_| status)
        }
        result => result,
    }
}

fn run(context: &Context, args: &Check, printer: Printer<'_>) -> Result<Status> {
    if let Some(path) = &args.proposed {
        let mut posture = Posture::default();
        posture.rrule_enabled |= args.rrule_enabled;
        let view = context.view()?;
        let found = input::parse(path, |text| view.check_proposed(text, posture));
        return printer.print([found.map(|found| input::in_file(found, path))].into_iter());
    }

    with_gate(context, |mut gate| {
        gate.paths.clone_from(&args.paths);
        gate.states.clone_from(&args.states);
        gate.previous.clone_from(&args.previous);
        gate.since.clone_from(&args.since);
        gate.staged = args.staged;
        gate.logs.clone_from(&args.logs);
        gate.policies.clone_from(&args.policy);
        gate.audit.clone_from(&args.audit);
        gate.max_age = args.max_age;
        gate.stream(|files| printer.print(files))
    })
}

/// Hands `work` a gate that has the time, the store and the vault of the global flags.
pub(super) fn with_gate<T>(context: &Context, work: impl FnOnce(Gate<'_>) -> T) -> T {
    let store = || context.store();
    let mut gate = Gate::new(context.now);
    gate.store = &store;
    gate.schedules = (context.data_dir.is_some() || context.records.is_some()).then_some(&store);
    gate.records.clone_from(&context.records);
    gate.vault.clone_from(&context.vault);
    gate.note = &|text| note(text);
    work(gate)
}
