//! The arguments of the orchestrator's queries.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use clap::Subcommand;
use loop_schema::Trigger;
use loop_store::CatchUp;

use super::values::{instant, one_of};

#[derive(Subcommand)]
pub(crate) enum Plan {
    /// Show the occurrences of all active loops in a range, and the one-time tasks due in it
    #[command(after_help = "Example:\n  loops agenda --from 2026-06-01 --to 2026-07-01")]
    Agenda {
        /// The start [default: now]
        #[arg(long, value_name = "T", value_parser = instant)]
        from: Option<DateTime<Utc>>,
        /// The end, exclusive [default: 7 days after the start]
        #[arg(long, value_name = "T", value_parser = instant)]
        to: Option<DateTime<Utc>>,
        /// Only this loop
        #[arg(long = "loop", value_name = "ID")]
        loop_id: Option<String>,
    },
    /// Show what was missed, and when to wake next
    #[command(after_help = "Example:\n  loops due --catch-up all --json")]
    Due {
        /// Which missed occurrences to propose
        #[arg(long, default_value = "latest", value_parser = one_of::<CatchUp>(&["latest", "all"]))]
        catch_up: CatchUp,
        /// Count nothing before this time as missed
        #[arg(long, value_name = "T", value_parser = instant)]
        since: Option<DateTime<Utc>>,
    },
    /// Show how each loop has done, or every occurrence of one
    #[command(after_help = "Examples:
  loops history
  loops history loop_weekly_checkin --from 2026-06-01")]
    History {
        /// The loop [default: the counts of every loop]
        loop_id: Option<String>,
        /// The start [default: when each loop was created]
        #[arg(long, value_name = "T", value_parser = instant)]
        from: Option<DateTime<Utc>>,
    },
    /// Print a request for Knowtation: to create, pause or cancel a loop, or to create or update a task
    #[command(after_help = "Examples:
  loops propose loop_school_trip --key 2026-W26
  loops propose loop_weekly_checkin --pause --json
  loops propose --task task_school_trip_2026_w25 --status done --json")]
    Propose(Propose),
    /// Show which loops a loop wakes
    #[command(after_help = "Example:\n  loops wake loop_school_trip --on on_pass --key 2026-W25")]
    Wake {
        /// The loop that has run
        loop_id: String,
        /// Its outcome
        #[arg(long, value_name = "TRIGGER", value_parser = one_of::<Trigger>(&["on_pass", "on_trigger", "on_conflict"]))]
        on: Trigger,
        /// Also propose an instance with this key for each target
        #[arg(long)]
        key: Option<String>,
    },
    /// Show which tasks would be cancelled along with a loop
    #[command(after_help = "Example:\n  loops impact loop_school_trip")]
    Impact {
        /// The loop
        loop_id: String,
    },
}

#[derive(clap::Args)]
pub(crate) struct Propose {
    /// The loop
    #[arg(required_unless_present_any = ["create", "task"])]
    pub(crate) loop_id: Option<String>,
    /// The occurrence [default: the next one with no instance]
    #[arg(long)]
    pub(crate) key: Option<String>,
    /// When a manual or on_wake loop occurs [default: now]
    #[arg(long, value_name = "T", value_parser = instant)]
    pub(crate) at: Option<DateTime<Utc>>,
    /// Ask to pause the loop; Knowtation cannot resume it
    #[arg(long, conflicts_with_all = ["key", "at", "cancel"])]
    pub(crate) pause: bool,
    /// Ask to cancel the loop, and its open tasks
    #[arg(long, conflicts_with_all = ["key", "at"])]
    pub(crate) cancel: bool,
    /// Ask to create the loop in this draft file, or - for stdin
    #[arg(long, value_name = "FILE", conflicts_with_all = ["loop_id", "key", "at", "pause", "cancel"])]
    pub(crate) create: Option<PathBuf>,
    /// Let the new loop have an rrule recurrence
    #[arg(long, requires = "create", conflicts_with = "loop_id")]
    pub(crate) rrule_enabled: bool,
    /// Ask to change the status of this task
    #[arg(long, value_name = "TASK_ID", requires = "status")]
    #[arg(conflicts_with_all = ["loop_id", "key", "at", "pause", "cancel", "create", "rrule_enabled"])]
    pub(crate) task: Option<String>,
    /// The task's new status: in_progress, blocked, done or cancelled
    #[arg(long, requires = "task", conflicts_with_all = ["loop_id", "create"])]
    pub(crate) status: Option<String>,
    /// Why the task is being skipped, in at most 256 characters
    #[arg(long, requires = "task", conflicts_with_all = ["loop_id", "create"])]
    pub(crate) reason: Option<String>,
    /// Your own reference, such as scooling.task:42; an editor needs one to approve their own request
    #[arg(long, value_name = "REF")]
    pub(crate) external_ref: Option<String>,
}
