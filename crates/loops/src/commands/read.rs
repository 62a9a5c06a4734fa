//! The reads: `list`, `tasks`, `get` and `graph`.

use loop_schema::Result;

use super::{get, list};
use crate::args::read::Read;
use crate::args::values::parsed;
use crate::context::Context;
use crate::output::Status;

pub(super) fn run(context: &Context, command: Read) -> Result<Status> {
    match command {
        Read::List(filters) => list::loops(context, filters),
        Read::Tasks { filters, loop_ref, key } => {
            list::tasks(context, filters, parsed(loop_ref)?, parsed(key)?)
        }
        Read::Get { id } => get::get(context, &id),
        Read::Graph { graph_id, format } => {
            let id = graph_id.parse()?;
            context.output.text(&context.view()?.draw_graph(&id, format)?)
        }
    }
}
