//! The arguments of `seed`.

use std::path::PathBuf;

/// Add the starter set, or a folder of records, to the store
#[derive(clap::Args)]
#[command(after_help = "Example:\n  loops --data-dir data seed")]
pub(crate) struct Seed {
    /// A folder of JSON files, each with one loop, graph or task
    #[arg(long, value_name = "DIR")]
    pub(crate) from: Option<PathBuf>,
}
