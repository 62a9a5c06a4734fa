//! `import` and `export`.

use loop_schema::Result;

use crate::args::calendar::Calendar;
use crate::context::Context;
use crate::output::Status;

pub(super) fn run(_: &Context, command: Calendar) -> Result<Status> {
    match command {}
}
