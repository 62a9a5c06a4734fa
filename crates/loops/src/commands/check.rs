//! `check`.

mod audit;
mod files;
mod formats;
mod git;
mod past;
mod print;
mod range;
mod run;
mod schedules;
mod scope;
mod selection;
mod since;
mod versions;

use loop_schema::{Code, Error, Result, Severity};
use loop_state::Checker;
use loop_store::Posture;

use crate::args::check::{Check, Format};
use crate::context::Context;
use crate::input;
use crate::output::{Status, describe, note};
use files::Files;
pub(super) use files::states_under;
use past::Past;
use print::Printer;
use run::Run;
pub(super) use schedules::Schedules;

pub(super) fn check(context: &Context, args: &Check) -> Result<Status> {
    if args.format == Format::Github && context.output.is_json() {
        let message = "--format github prints no JSON; leave it or --json out";
        return Err(Error::new(Code::Usage, "format", message));
    }
    let fail_on = if args.strict { Severity::Warning } else { Severity::Error };
    let printer = Printer { output: context.output, format: args.format, fail_on };
    match run(context, args, printer) {
        // Whoever reads these formats would take silence for a pass.
        Err(error) if args.format != Format::Text && error.code() != Code::Usage => {
            note(describe(&error));
            let status = Status::of(error.code());
            printer.print([Err(error)].into_iter()).map(|_| status)
        }
        result => result,
    }
}

fn run(context: &Context, args: &Check, printer: Printer) -> Result<Status> {
    if let Some(path) = &args.proposed {
        let mut posture = Posture::default();
        posture.rrule_enabled |= args.rrule_enabled;
        let view = context.view()?;
        let found = input::parse(path, |text| view.check_proposed(text, posture));
        return printer.print([found.map(|found| input::in_file(found, path))].into_iter());
    }

    let (policy, warnings) = input::policies(&args.policy)?;
    let audit = args.audit.as_deref().map(audit::read).transpose()?;
    let files = Files::read(args, warnings);
    let past = Past::read(args, &files, &policy, context.now)?;

    let checker = Checker::new().policy(&policy).now(context.now);
    let checker = audit.as_ref().map_or(checker, |index| checker.audit_index(index));
    let checker = args.max_age.map_or(checker, |age| checker.max_age(age));
    printer.print(Run::new(context, args, files, checker, &past)?)
}
