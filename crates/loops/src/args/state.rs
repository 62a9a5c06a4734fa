//! The arguments of `state`.

use std::path::PathBuf;

use clap::Subcommand;

/// Start a loop's state record, or sum one up
#[derive(Subcommand)]
#[command(
    after_help = "Examples:\n  loops state new loop_ci_triage\n  loops state brief fixtures/state/good.yaml"
)]
pub(crate) enum State {
    /// Print a commented record to fill in
    New {
        /// The loop that it is for
        loop_id: String,
    },
    /// Print short Markdown for the next run
    Brief {
        /// The record, or - for stdin
        file: PathBuf,
        /// The sources whose content is withheld
        #[arg(long, value_name = "FILE")]
        policy: Option<PathBuf>,
    },
}
