//! The arguments of the orchestrator's queries.

use chrono::{DateTime, Utc};
use clap::Subcommand;
use loop_schema::Trigger;
use loop_store::CatchUp;

use super::values::{instant, one_of};

#[derive(Subcommand)]
pub(crate) enum Plan {
    /// Show the occurrences of all active loops in a range
    #[command(after_help = "Example:\n  loops agenda --from 2026-06-01 --to 2026-07-01")]
    Agenda {
        /// The start [default: now]
        #[arg(long, value_name = "T", value_parser = instant)]
        from: Option<DateTime<Utc>>,
        /// The end, which is left out [default: 7 days after the start]
        #[arg(long, value_name = "T", value_parser = instant)]
        to: Option<DateTime<Utc>>,
    },
    /// Show what was missed, and when to wake next
    #[command(after_help = "Example:\n  loops due --catch-up all --json")]
    Due {
        /// Which missed occurrences to propose
        #[arg(long, default_value = "latest", value_parser = one_of::<CatchUp>(&["latest", "all"]))]
        catch_up: CatchUp,
    },
    /// Print the request for one instance of a loop
    #[command(after_help = "Example:\n  loops propose loop_school_trip --key 2026-W26")]
    Propose {
        /// The loop
        loop_id: String,
        /// The occurrence [default: the next one with no instance]
        #[arg(long)]
        key: Option<String>,
        /// When a manual or on_wake loop occurs [default: now]
        #[arg(long, value_name = "T", value_parser = instant)]
        at: Option<DateTime<Utc>>,
    },
    /// Show whom a loop wakes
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
