//! `import` and `export`.

mod export;
mod import;

use loop_schema::Result;

use crate::args::calendar::Calendar;
use crate::context::Context;
use crate::output::Status;

pub(super) fn run(context: &Context, command: Calendar) -> Result<Status> {
    match command {
        Calendar::Import(args) => import::run(context, args),
        Calendar::Export(args) => export::run(context, &args.targets),
    }
}
