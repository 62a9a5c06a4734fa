//! `new`.

use loop_schema::Result;

use crate::args::new::New;
use crate::context::Context;
use crate::output::Status;

pub(super) fn run(_: &Context, command: New) -> Result<Status> {
    match command {}
}
