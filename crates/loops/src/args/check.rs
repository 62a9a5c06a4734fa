//! The arguments of `check`.

use std::path::PathBuf;

/// Report every fault of stores, records and state files
#[derive(clap::Args)]
#[command(after_help = "Examples:
  loops --data-dir data check --strict
  loops check fixtures/state/good.yaml --policy fixtures/state/policy.yaml")]
pub(crate) struct Check {
    /// Stores, records, state files, folders of them, or - for stdin [default: the store]
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    pub(crate) strict: bool,
    /// The state record before this one
    #[arg(long, value_name = "FILE")]
    pub(crate) previous: Option<PathBuf>,
    /// The sources whose content a state record must not hold
    #[arg(long, value_name = "FILE")]
    pub(crate) policy: Option<PathBuf>,
    /// The references in which evidence must be found
    #[arg(long, value_name = "FILE")]
    pub(crate) audit: Option<PathBuf>,
    /// A folder that must hold a state record for each recurring loop
    #[arg(long, value_name = "DIR")]
    pub(crate) states: Option<PathBuf>,
    /// Check a loop that is not stored yet, as Knowtation would
    #[arg(long, value_name = "FILE", conflicts_with_all = ["paths", "previous", "policy", "audit", "states"])]
    pub(crate) proposed: Option<PathBuf>,
    /// Let the proposed loop have an rrule recurrence
    #[arg(long, requires = "proposed", conflicts_with = "paths")]
    pub(crate) rrule_enabled: bool,
}
