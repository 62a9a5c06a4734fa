//! The arguments of `seed`.

use std::path::PathBuf;

/// Add the starter set, or your own records, to the store
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  loops --data-dir data seed\n  loops --data-dir data seed --from fixtures/task-loops/starter/loop_weekly_checkin.json"
)]
pub(crate) struct Seed {
    /// A JSON file with one loop, graph or task (`-` for stdin), or a directory of such files
    #[arg(long, value_name = "DIR|FILE")]
    pub(crate) from: Option<PathBuf>,
}
