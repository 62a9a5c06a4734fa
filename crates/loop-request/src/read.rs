//! The lists and the gets.

use std::path::Path;

use loop_schema::Result;
use loop_store::{LoopFilter, Mode, Query, TaskFilter, View};
use serde::Deserialize;

use crate::Caller;
use crate::macros::operations;
use crate::values::{deserialized, json};

operations! {
    /// A list or a get.
    ReadRequest {
        ListLoops = "list_task_loops" { query: LoopFilter }
        ListTasks = "list_tasks" { query: TaskFilter }
        GetLoop = "get_task_loop" { id: String, query: Option<GetOptions> }
        GetGraph = "get_orchestrator_graph" { id: String }
        GetTask = "get_task" { id: String }
    }
}

#[derive(Debug, Clone, Deserialize)]
struct GetOptions {
    mode: Option<Mode>,
}

deserialized!(GetOptions, LoopFilter, TaskFilter);

impl ReadRequest {
    /// The envelope as JSON, and for a list the number of invalid rows that it left out.
    ///
    /// # Errors
    /// The errors of the matching method of [`View`]. Getting a missing record is an error.
    pub fn answer(self, view: &View) -> Result<(String, Option<usize>)> {
        Ok(match self.0 {
            Operation::ListLoops { query } => {
                let page = view.list_task_loops(&query)?;
                (json(&page)?, Some(page.left_out))
            }
            Operation::ListTasks { query } => {
                let page = view.list_tasks(&query)?;
                (json(&page)?, Some(page.left_out))
            }
            Operation::GetLoop { id, query } => {
                (json(view.get_task_loop(&id.parse()?, mode(query))?)?, None)
            }
            Operation::GetGraph { id } => (json(view.get_orchestrator_graph(&id.parse()?)?)?, None),
            Operation::GetTask { id } => (json(view.get_task(&id.parse()?)?)?, None),
        })
    }

    /// The answer of the specification's function: a get gives the bare record or null, and a read
    /// of loops or graphs seeds a vault that has no loops.
    pub(crate) fn answer_in(self, folder: &Path, caller: &Caller) -> Result<String> {
        let (vault, scopes) = (&*caller.vault_id, caller.scopes);
        let plain = Query { scopes, options: () };
        match self.0 {
            Operation::ListLoops { query: options } => {
                json(loop_store::list_task_loops(folder, vault, &Query { scopes, options })?)
            }
            Operation::ListTasks { query: options } => {
                json(loop_store::list_tasks(folder, vault, &Query { scopes, options })?)
            }
            Operation::GetLoop { id, query } => {
                let query = Query { scopes, options: mode(query) };
                json(loop_store::get_task_loop(folder, vault, &id, &query)?)
            }
            Operation::GetGraph { id } => {
                json(loop_store::get_orchestrator_graph(folder, vault, &id, &plain)?)
            }
            Operation::GetTask { id } => json(loop_store::get_task(folder, vault, &id, &plain)?),
        }
    }
}

fn mode(options: Option<GetOptions>) -> Mode {
    options.and_then(|options| options.mode).unwrap_or_default()
}
