//! The command line. Ids and filters stay text here, since a malformed one is a `BAD_REQUEST` of
//! the read, and no usage error.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::LazyLock;

use chrono::{DateTime, Utc};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, CommandFactory, Parser, Subcommand};
use loop_schema::{Error, Timestamp, Trigger};
use loop_store::{CatchUp, DEFAULT_VAULT, GraphFormat};

const EXAMPLES: &str = "Examples:
  loops list
  loops next loop_weekly_checkin -n 3
  loops next --cron '30 7 * * MON-FRI' --tz Europe/Berlin
  loops --data-dir data seed
  loops --data-dir data due --json
  loops --data-dir data check

A time T is ISO 8601 with Z or an offset, or a date, which is midnight UTC.

Exit status: 0 success; 1 refused, not found or faulty; 2 a wrong command line; 3 trouble with a
file, such as access, syntax or size.";

pub(crate) fn command() -> clap::Command {
    static VERSION: LazyLock<String> = LazyLock::new(|| {
        format!("{} (tzdb {})", env!("CARGO_PKG_VERSION"), loop_rrule::tzdb_version())
    });
    Args::command().version(VERSION.as_str())
}

/// Read, project and check recurring task loops
#[derive(Parser)]
#[command(name = "loops", after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) global: Global,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Global {
    /// The folder of hub_flow_store.json [default: $KNOWTATION_DATA_DIR, or else the starter set in memory]
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) data_dir: Option<PathBuf>,
    /// The vault to read
    #[arg(long, global = true, value_name = "ID", default_value = DEFAULT_VAULT)]
    pub(crate) vault: String,
    /// Who is asking: an editor also sees the project scope, and an admin sees all
    #[arg(long, global = true, default_value = "viewer")]
    pub(crate) role: String,
    /// The time to use in place of the clock
    #[arg(long, global = true, value_name = "T", value_parser = instant)]
    pub(crate) now: Option<DateTime<Utc>>,
    /// Never write
    #[arg(long, global = true)]
    pub(crate) no_seed: bool,
    /// Print one JSON value
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List loops
    #[command(after_help = "Example:\n  loops list --status active --limit 3")]
    List(Filters),
    /// List tasks
    #[command(after_help = "Example:\n  loops tasks --loop loop_school_trip --key 2026-W25")]
    Tasks {
        #[command(flatten)]
        filters: Filters,
        /// Only the instances of this loop
        #[arg(long = "loop", value_name = "ID")]
        loop_ref: Option<String>,
        /// Only the instances with this occurrence key
        #[arg(long)]
        key: Option<String>,
    },
    /// Show one loop, graph or task
    #[command(after_help = "Example:\n  loops get loop_weekly_checkin")]
    Get {
        /// An id that starts with loop_, graph_ or task_
        id: String,
    },
    /// Show the next occurrences of a loop or a rule
    #[command(after_help = "Examples:
  loops next loop_weekly_checkin --after 2026-06-10
  loops next --rrule 'FREQ=MONTHLY;BYDAY=-1FR' --dtstart 2026-01-30T09:00+01:00 --tz Europe/Berlin
  loops next --cron '30 7 * * MON-FRI' --tz America/Vancouver")]
    Next(Next),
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
    /// Draw a graph
    #[command(after_help = "Example:\n  loops graph graph_school_trip --format mermaid")]
    Graph {
        /// The graph
        graph_id: String,
        /// How to draw it
        #[arg(long, default_value = "text", value_parser = one_of::<GraphFormat>(&["text", "mermaid", "dot"]))]
        format: GraphFormat,
    },
    /// Add the starter set, or a folder of records, to the store
    #[command(after_help = "Example:\n  loops --data-dir data seed")]
    Seed {
        /// A folder of JSON files, each with one loop, graph or task
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
    },
    /// Report every fault of stores, records and state files
    #[command(after_help = "Examples:
  loops --data-dir data check --strict
  loops check fixtures/state/good.yaml --policy fixtures/state/policy.yaml")]
    Check(Check),
    /// Start a loop's state record, or sum one up
    #[command(subcommand)]
    #[command(
        after_help = "Examples:\n  loops state new loop_ci_triage\n  loops state brief fixtures/state/good.yaml"
    )]
    State(State),
    /// List the JSON Schemas, print one, or write them to a folder
    #[command(
        after_help = "Examples:\n  loops schema loop\n  loops schema --out vendor/task-loops"
    )]
    Schema {
        /// A schema's name, or index.d.ts for the TypeScript declarations
        name: Option<String>,
        /// Write the files here
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  loops completions bash")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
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
    /// The size of the page [default and most: 200 loops, 500 tasks]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub(crate) limit: Option<String>,
    /// Start after this id, the last of the page before
    #[arg(long, value_name = "ID")]
    pub(crate) after_id: Option<String>,
}

#[derive(clap::Args)]
#[command(group(ArgGroup::new("schedule").required(true).args(["target", "rrule", "cron"])))]
pub(crate) struct Next {
    /// A loop's id, a file with one loop record, or - for stdin
    #[arg(value_name = "LOOP_ID|FILE|-", conflicts_with_all = ["dtstart", "tz", "exdate"])]
    pub(crate) target: Option<PathBuf>,
    /// A rule, such as FREQ=WEEKLY;BYDAY=MO
    #[arg(long, value_name = "RULE", requires_all = ["dtstart", "tz"])]
    pub(crate) rrule: Option<String>,
    /// The rule's start, with a time and an offset
    #[arg(long, value_name = "T")]
    pub(crate) dtstart: Option<String>,
    /// An occurrence of the rule to leave out; may be repeated
    #[arg(long, value_name = "T")]
    pub(crate) exdate: Vec<String>,
    /// A five-field cron expression
    #[arg(long, value_name = "EXPRESSION", requires = "tz", conflicts_with_all = ["dtstart", "exdate"])]
    pub(crate) cron: Option<String>,
    /// The IANA zone of the rule or the expression
    #[arg(long, value_name = "ZONE")]
    pub(crate) tz: Option<String>,
    /// Start strictly after this time [default: now]
    #[arg(long, value_name = "T", value_parser = instant)]
    pub(crate) after: Option<DateTime<Utc>>,
    /// How many to show, up to a million
    #[arg(short = 'n', value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    pub(crate) count: u32,
}

#[derive(clap::Args)]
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

#[derive(Subcommand)]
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

fn instant(text: &str) -> Result<DateTime<Utc>, Error> {
    // An offset can push an instant past the years that we can write.
    Timestamp::try_from(Timestamp::parse_instant(text.trim())?).map(|time| time.instant())
}

fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}
