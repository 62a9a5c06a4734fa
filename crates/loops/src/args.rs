//! The command line. Ids and filters are not parsed here, because a malformed one must give
//! `BAD_REQUEST` instead of a usage error.

pub(crate) mod calendar;
pub(crate) mod check;
pub(crate) mod new;
pub(crate) mod next;
pub(crate) mod plan;
pub(crate) mod read;
pub(crate) mod repo;
pub(crate) mod seed;
pub(crate) mod state;
pub(crate) mod values;

use std::path::PathBuf;
use std::sync::LazyLock;

use chrono::{DateTime, Utc};
use clap::{CommandFactory, Parser, Subcommand};
use loop_store::DEFAULT_VAULT;

use values::instant;

const EXAMPLES: &str = "Examples:
  loops list
  loops next loop_weekly_checkin -n 3
  loops next --cron '30 7 * * MON-FRI' --tz Europe/Berlin
  loops --data-dir data seed
  loops --data-dir data due --json
  loops --data-dir data check

A time T is ISO 8601 with Z or an offset, or a date, which is midnight UTC.

Exit status: 0 for success; 1 if the request was refused or a check failed; 2 for a wrong command
line; 3 if a file cannot be read, parsed or written.";

pub(crate) fn command() -> clap::Command {
    static VERSION: LazyLock<String> = LazyLock::new(|| {
        format!("{} (tzdb {})", env!("CARGO_PKG_VERSION"), loop_rrule::tzdb_version())
    });
    Args::command().version(VERSION.as_str())
}

/// Run, read and check recurring task loops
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
    /// A directory of loop, run and state records [default: the nearest .loops]
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) records: Option<PathBuf>,
    /// The directory of Knowtation's hub_flow_store.json, in place of --records [default:
    /// $KNOWTATION_DATA_DIR]
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) data_dir: Option<PathBuf>,
    /// The vault to read
    #[arg(long, global = true, value_name = "ID", default_value = DEFAULT_VAULT)]
    pub(crate) vault: String,
    /// Who is asking: an editor also sees the project scope, and an admin sees all [default: admin for a records folder, or else viewer]
    #[arg(long, global = true)]
    pub(crate) role: Option<String>,
    /// The time to use in place of the clock [default: $LOOPS_NOW]
    #[arg(long, global = true, value_name = "T", value_parser = instant)]
    pub(crate) now: Option<DateTime<Utc>>,
    /// Do not seed an empty vault; also refuse seed, and the commands that write to a records folder
    #[arg(long, global = true)]
    pub(crate) no_seed: bool,
    /// Print one JSON value
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    #[command(flatten)]
    Read(read::Read),
    Next(next::Next),
    #[command(flatten)]
    Plan(plan::Plan),
    #[command(flatten)]
    New(new::New),
    #[command(flatten)]
    Repo(repo::Repo),
    #[command(flatten)]
    Calendar(calendar::Calendar),
    Seed(seed::Seed),
    Check(check::Check),
    #[command(subcommand)]
    State(state::State),
    /// List the JSON Schemas, print one, or write them to a directory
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
    /// Write the man pages of all commands to a directory
    #[command(after_help = "Example:\n  loops man --out man")]
    Man {
        /// The directory, such as /usr/local/share/man/man1
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
}
