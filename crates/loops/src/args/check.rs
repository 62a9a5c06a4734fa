//! The arguments of `check`.

use std::path::PathBuf;
use std::time::Duration;

/// Report every fault of stores, records and state files
#[derive(clap::Args)]
#[command(after_help = "Examples:
  loops --data-dir data check --strict
  loops check fixtures/state/good.yaml --policy fixtures/state/policy.yaml
  loops check fixtures/state/good.yaml --max-age 30 --format sarif")]
pub(crate) struct Check {
    /// Stores, records, state files, directories of them, or - for stdin [default: the records
    /// folder or the store]
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    pub(crate) strict: bool,
    /// The state record before this one, or a directory of them
    #[arg(long, value_name = "FILE|DIR")]
    pub(crate) previous: Option<PathBuf>,
    /// Follow each state record through every commit since this one
    #[arg(long, value_name = "GIT_REF", conflicts_with = "previous")]
    pub(crate) since: Option<String>,
    /// Check files as they are staged in Git, for a pre-commit hook
    #[arg(long)]
    pub(crate) staged: bool,
    /// A log, a directory of logs, or - for stdin, to search for restricted content; may be
    /// repeated
    #[arg(long, value_name = "PATH")]
    pub(crate) logs: Vec<PathBuf>,
    /// The sources whose content a state record or a log must not hold; may be repeated
    #[arg(long, value_name = "FILE")]
    pub(crate) policy: Vec<PathBuf>,
    /// The references, or audit records, in which evidence must be found
    #[arg(long, value_name = "FILE|DIR")]
    pub(crate) audit: Option<PathBuf>,
    /// Warn of a state record whose last run is older than this
    #[arg(long, value_name = "DAYS", value_parser = days)]
    pub(crate) max_age: Option<Duration>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub(crate) format: Format,
    /// A directory that must hold a state record for each recurring loop
    #[arg(long, value_name = "DIR")]
    pub(crate) states: Option<PathBuf>,
    /// Check a loop that is not stored yet, as Knowtation would
    #[arg(long, value_name = "FILE", conflicts_with_all = ["paths", "previous", "since", "max_age", "policy", "audit", "states", "staged", "logs"])]
    pub(crate) proposed: Option<PathBuf>,
    /// Let the proposed loop have an rrule recurrence
    #[arg(long, requires = "proposed", conflicts_with = "paths")]
    pub(crate) rrule_enabled: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// A line for each finding
    Text,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0
    Sarif,
}

pub(super) fn days(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse::<f64>().ok().map(|days| days * 86_400.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("write a number of days, such as 7 or 0.5")
}
