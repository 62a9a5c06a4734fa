//! The arguments of the commands that run loops from a records folder.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use loop_repo::TimeLimit;
use loop_schema::TaskStatus;

use super::values::{duration, one_of};

#[derive(clap::Subcommand)]
pub(crate) enum Repo {
    Run(Run),
    Status(Status),
    Logs(Logs),
    Mark(Mark),
    Restore(Restore),
    Prune(Prune),
    /// Pause a loop in a records folder
    #[command(after_help = "Example:
  loops new loop_triage --title Triage --tz UTC --cron '30 7 * * *' --save
  loops pause loop_triage")]
    Pause {
        /// The loop
        loop_id: String,
    },
    /// Resume a loop that is paused or held, without running what it missed
    #[command(after_help = "Example:
  loops new loop_triage --title Triage --tz UTC --cron '30 7 * * *' --status paused --save
  loops resume loop_triage")]
    Resume {
        /// The loop
        loop_id: String,
    },
}

/// Run a loop's job or a command if the loop is due, check its state record, and record the result
#[derive(clap::Args)]
#[command(after_help = "Examples:
  loops new loop_triage --when 'every weekday at 7:30' --save -- printenv LOOP_KEY
  loops run --all
  loops run loop_triage --extra
  loops run loop_triage --max-late 6h -- printenv LOOP_AT

A flag overrides the loop's job.yaml. The command gets LOOP_ID, LOOP_KEY, LOOP_AT,
LOOP_BOUNDARY_POLICY and LOOP_STATE. The exit status is 0 if the run is done or there was nothing to
run, and 1 if the run is blocked or the loop is held.")]
pub(crate) struct Run {
    /// The loop
    #[arg(required_unless_present = "all")]
    pub(crate) loop_id: Option<String>,
    /// Run every loop that has a job and is due, and print nothing if there is none
    #[arg(long, conflicts_with_all = ["loop_id", "key", "extra", "command"])]
    pub(crate) all: bool,
    /// With --all, only print the ids of the loops that are due
    #[arg(long, requires = "all", conflicts_with = "loop_id")]
    pub(crate) dry_run: bool,
    /// Run this occurrence, whether or not it is due
    #[arg(long)]
    pub(crate) key: Option<String>,
    /// Run the loop now, without using up an occurrence
    #[arg(long, conflicts_with_all = ["key", "retry"])]
    pub(crate) extra: bool,
    /// Retry the newest run if it is blocked, up to three attempts in all; with --key, without limit
    #[arg(long)]
    pub(crate) retry: bool,
    /// End a command that runs longer than this, such as 30m; `none` sets no limit [default: 6h]
    #[arg(long, value_name = "DURATION")]
    pub(crate) timeout: Option<TimeLimit>,
    /// Cancel a due occurrence that is older than this, such as 90m, 6h or 2d
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub(crate) max_late: Option<Duration>,
    /// The sources whose content the state record and the log must not hold; may be repeated
    #[arg(long, value_name = "FILE")]
    pub(crate) policy: Vec<PathBuf>,
    /// The references, or audit records, in which evidence must be found
    #[arg(long, value_name = "FILE|DIR")]
    pub(crate) audit: Option<PathBuf>,
    /// The program and its arguments, which no shell interprets [default: the job's command]
    #[arg(last = true)]
    pub(crate) command: Vec<OsString>,
}

/// Print what an attempt printed, with restricted content masked
#[derive(clap::Args)]
#[command(after_help = "Example:
  loops new loop_triage --when 'every day' --save -- echo Triaging
  loops run loop_triage --extra
  loops logs loop_triage")]
pub(crate) struct Logs {
    /// The loop
    pub(crate) loop_id: String,
    /// The run [default: the one that was started last]
    pub(crate) key: Option<String>,
    /// The attempt, from 1 [default: the last]
    #[arg(long, value_name = "N")]
    pub(crate) attempt: Option<u32>,
}

/// Settle runs that have died, and put back records that Git has removed since the last run
#[derive(clap::Args)]
#[command(after_help = "Example:
  loops new loop_triage --when 'every day' --save
  loops restore")]
pub(crate) struct Restore {
    /// Only this loop, even if all its files are gone
    pub(crate) loop_id: Option<String>,
    /// Take the files as they are; an occurrence that has run still does not run again
    #[arg(long)]
    pub(crate) accept: bool,
}

/// Remove old runs and completed items that are committed
#[derive(clap::Args)]
#[command(after_help = "Example:
  loops new loop_triage --when 'every day' --save
  loops prune --keep 30d

Each loop keeps its newest 100 runs, and its last 100 completed items.")]
pub(crate) struct Prune {
    /// Keep the runs of this long
    #[arg(long, value_name = "DURATION", default_value = "90d", value_parser = duration)]
    pub(crate) keep: Duration,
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
    /// How long a run from another machine may be in progress before it is stuck [default: 6h]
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
    /// One page, with no script and no outside request
    Html,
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
