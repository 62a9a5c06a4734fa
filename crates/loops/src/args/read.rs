//! The arguments of the reads.

use clap::Subcommand;
use loop_store::GraphFormat;

use super::values::one_of;

#[derive(Subcommand)]
pub(crate) enum Read {
    /// List loops
    #[command(after_help = "Example:\n  loops list --status active --limit 3")]
    List(Filters),
    /// List tasks
    #[command(after_help = "Example:\n  loops tasks --loop loop_school_trip --key 2026-W25")]
    Tasks(Tasks),
    /// Show one loop, graph or task
    #[command(after_help = "Example:\n  loops get loop_weekly_checkin")]
    Get {
        /// An id that starts with loop_, graph_ or task_
        id: String,
    },
    /// Draw a graph
    #[command(after_help = "Example:\n  loops graph graph_school_trip --format mermaid")]
    Graph {
        /// The graph
        graph_id: String,
        /// How to draw it
        #[arg(long, default_value = "text", value_parser = one_of::<GraphFormat>(&["text", "mermaid", "dot"]))]
        format: GraphFormat,
    },
}

#[derive(clap::Args)]
pub(crate) struct Filters {
    /// Only this scope: personal, project or org
    #[arg(long)]
    pub(crate) scope: Option<String>,
    /// Only this workspace
    #[arg(long, value_name = "ID")]
    pub(crate) workspace: Option<String>,
    /// Only this status
    #[arg(long)]
    pub(crate) status: Option<String>,
    /// Only this kind: personal, assignment, mentor_checkin or org_work_job
    #[arg(long)]
    pub(crate) kind: Option<String>,
    /// The page size [default and maximum: 200 loops, 500 tasks]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub(crate) limit: Option<String>,
    /// Start after this id, the last of the previous page
    #[arg(long, value_name = "ID")]
    pub(crate) after_id: Option<String>,
}

#[derive(clap::Args)]
pub(crate) struct Tasks {
    #[command(flatten)]
    pub(crate) filters: Filters,
    /// The loop of the --after-id task, since instances of different loops may share an id
    #[arg(long, value_name = "ID")]
    pub(crate) after_loop: Option<String>,
    /// The occurrence key of the --after-id task
    #[arg(long, value_name = "KEY")]
    pub(crate) after_key: Option<String>,
    /// Only the instances of this loop
    #[arg(long = "loop", value_name = "ID")]
    pub(crate) loop_ref: Option<String>,
    /// Only the instances with this occurrence key
    #[arg(long)]
    pub(crate) key: Option<String>,
}
