//! The arguments of the commands that run loops from a records folder.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use loop_schema::TaskStatus;

use super::values::{duration, one_of};

#[derive(clap::Subcommand)]
pub(crate) enum Repo {
    Run(Run),
    Status(Status),
    Mark(Mark),
    /// Pause a loop in a records folder
    #[command(after_help = "Example:
  loops new loop_triage --title Triage --tz UTC --cron '30 7 * * *' --save
  loops pause loop_triage")]
    Pause {
        /// The loop
        loop_id: String,
    },
    /// Resume a paused loop, without running what it missed
    #[command(after_help = "Example:
  loops new loop_triage --title Triage --tz UTC --cron '30 7 * * *' --status paused --save
  loops resume loop_triage")]
    Resume {
        /// The loop
        loop_id: String,
    },
}

/// Run a command if a loop is due, check its state record, and record the result
#[derive(clap::Args)]
#[command(after_help = "Example:
  loops new loop_triage --title Triage --tz UTC --cron '30 7 * * *' --save
  loops run loop_triage --max-late 6h -- printenv LOOP_KEY

The command gets LOOP_ID, LOOP_KEY, LOOP_AT, LOOP_BOUNDARY_POLICY and LOOP_STATE. The exit status is
0 if the run is done or there was nothing to run, and 1 if the run is blocked.")]
pub(crate) struct Run {
    /// The loop
    pub(crate) loop_id: String,
    /// Run this occurrence, whether or not it is due
    #[arg(long)]
    pub(crate) key: Option<String>,
    /// Retry the newest run, or the one that --key names, if it is blocked or was killed
    #[arg(long)]
    pub(crate) retry: bool,
    /// Cancel a due occurrence that is older than this, such as 90m, 6h or 2d
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub(crate) max_late: Option<Duration>,
    /// The sources whose content the state record must not hold; may be repeated
    #[arg(long, value_name = "FILE")]
    pub(crate) policy: Vec<PathBuf>,
    /// The references, or audit records, in which evidence must be found
    #[arg(long, value_name = "FILE|DIR")]
    pub(crate) audit: Option<PathBuf>,
    /// The program and its arguments, which no shell interprets
    #[arg(last = true, required = true)]
    pub(crate) command: Vec<OsString>,
}

/// Show which loops need attention
#[derive(clap::Args)]
#[command(after_help = "Example:
  loops new loop_triage --title Triage --tz UTC --cron '30 7 * * *' --save
  loops status --grace 2h --format markdown

The exit status is 1 if a loop that is shown needs attention.")]
pub(crate) struct Status {
    /// Only the loops with an escalation to this owner
    #[arg(long)]
    pub(crate) owner: Option<String>,
    /// How long something may be due before its loop is late [default: 1h]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub(crate) grace: Option<Duration>,
    /// How long a run may be in progress before it is stuck [default: 6h]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub(crate) stuck_after: Option<Duration>,
    /// The state records of a Knowtation store's loops
    #[arg(long, value_name = "DIR")]
    pub(crate) states: Option<PathBuf>,
    /// The sources whose content is withheld; may be repeated
    #[arg(long, value_name = "FILE")]
    pub(crate) policy: Vec<PathBuf>,
    /// How to print the loops
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub(crate) format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// A table for a terminal
    Text,
    /// For the summary of a CI job
    Markdown,
}

/// Create or change a run by hand
#[derive(clap::Args)]
#[command(after_help = "Example:
  loops new loop_triage --title Triage --tz UTC --cron '30 7 * * *' --save
  loops mark loop_triage 2030-12-25T07:30 cancelled --reason 'A public holiday'")]
pub(crate) struct Mark {
    /// The loop
    pub(crate) loop_id: String,
    /// The occurrence, as `loops next` or `loops history` shows it
    pub(crate) key: String,
    /// The run's new status
    #[arg(value_parser = one_of::<TaskStatus>(&["pending", "in_progress", "blocked", "done", "cancelled"]))]
    pub(crate) status: TaskStatus,
    /// Why, in at most 256 characters
    #[arg(long, value_name = "TEXT")]
    pub(crate) reason: Option<String>,
}
