//! The reads: `list`, `tasks`, `get` and `graph`.

use loop_schema::Result;

use super::{get, list};
use crate::args::read::Read;
use crate::context::Context;
use crate::output::Status;

pub(super) fn run(context: &Context, command: Read) -> Result<Status> {
    match command {
        Read::List(filters) => list::loops(context, filters),
        Read::Tasks(args) => list::tasks(context, args),
        Read::Get { id } => get::get(context, &id),
        Read::Graph { graph_id, format } => {
            let id = graph_id.parse()?;
            context.output.text(&context.view()?.draw_graph(&id, format)?)
        }
    }
}
