//! The arguments of `state`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};

use super::check::days;

/// Create, edit and summarize the record that a loop keeps between runs
#[derive(Subcommand)]
#[command(after_help = "Examples:
  loops state new loop_deps --goal 'Keep dependencies fresh' --next 'Run the audit' > deps.yaml
  loops state start deps.yaml 'Bump serde' --next 'Open a pull request'
  loops state done deps.yaml 'Bump serde' --evidence 'PR #218'
  loops state brief deps.yaml")]
pub(crate) enum State {
    /// Print a first record; without --goal and --next, print a template to fill in
    New {
        /// The loop that it is for
        loop_id: String,
        /// What the loop is working toward
        #[arg(long, value_name = "TEXT", requires = "next")]
        goal: Option<String>,
        /// What its first run does first
        #[arg(long, value_name = "TEXT", requires = "goal")]
        next: Option<String>,
    },
    /// Print short Markdown for the next run
    Brief {
        /// The record, or - for stdin
        file: PathBuf,
        #[command(flatten)]
        policies: Policies,
    },
    /// Show each loop of a directory: its last run, open work, escalations, and whether it is stale
    List {
        /// The directory of the records
        dir: PathBuf,
        /// A loop is also stale if its last run is older than this
        #[arg(long, value_name = "DAYS", value_parser = days)]
        max_age: Option<Duration>,
        #[command(flatten)]
        policies: Policies,
    },
    #[command(flatten)]
    Edit(Edit),
}

#[derive(Subcommand)]
pub(crate) enum Edit {
    /// Start work, give it a new next step, or take it back from an escalation
    Start {
        #[command(flatten)]
        target: Target,
        /// The work
        #[arg(allow_hyphen_values = true)]
        item: String,
        /// Its next step
        #[arg(long, value_name = "TEXT")]
        next: String,
    },
    /// Complete work, an escalation or a risk
    Done {
        #[command(flatten)]
        target: Target,
        /// What is done; it need not have been started
        #[arg(allow_hyphen_values = true)]
        item: String,
        /// Evidence that someone else can check: a URL, a path, a hash, a ticket or a record id
        #[arg(long, value_name = "REF", required = true, num_args = 1..)]
        evidence: Vec<String>,
    },
    /// Hand a matter to a person or a role
    Escalate {
        #[command(flatten)]
        target: Target,
        /// The matter
        #[arg(allow_hyphen_values = true)]
        item: String,
        /// Why the loop cannot resolve it
        #[arg(long, value_name = "TEXT")]
        reason: String,
        /// The person or role that is responsible for it
        #[arg(long, value_name = "NAME")]
        owner: String,
    },
    /// Record a risk, or its new mitigation
    Risk {
        #[command(flatten)]
        target: Target,
        /// What is unhandled
        #[arg(allow_hyphen_values = true)]
        risk: String,
        /// What is done about it, even if that is "none yet"
        #[arg(long, value_name = "TEXT")]
        mitigation: String,
    },
    /// Record a lesson
    Learn {
        #[command(flatten)]
        target: Target,
        /// What later runs should know
        #[arg(allow_hyphen_values = true)]
        note: String,
    },
    /// Give up work, an escalation or a risk, and record why
    Drop {
        #[command(flatten)]
        target: Target,
        /// The text of the entry
        #[arg(allow_hyphen_values = true)]
        item: String,
        /// Why it is given up
        #[arg(long, value_name = "TEXT")]
        reason: String,
    },
    /// Reword work, an escalation or a risk, or account for a rewording made by hand
    Rename {
        #[command(flatten)]
        target: Target,
        /// The text that the entry had
        #[arg(allow_hyphen_values = true)]
        old: String,
        /// Its new text
        #[arg(allow_hyphen_values = true)]
        new: String,
    },
    /// Say what the next run does first
    Next {
        #[command(flatten)]
        target: Target,
        /// The next action
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Record that a stop condition is met, which ends the loop
    Stop {
        #[command(flatten)]
        target: Target,
        /// The condition
        #[arg(allow_hyphen_values = true)]
        condition: String,
        /// Evidence that the condition is met, which someone else can check
        #[arg(long, value_name = "REF", required = true, num_args = 1..)]
        evidence: Vec<String>,
    },
    /// Take back the stop conditions, so that the loop runs again
    Reopen {
        #[command(flatten)]
        target: Target,
        /// Why the loop must run again
        #[arg(long, value_name = "TEXT")]
        reason: String,
        /// What the next run does first
        #[arg(long, value_name = "TEXT")]
        next: String,
    },
}

#[derive(Args)]
pub(crate) struct Target {
    /// The record, which is changed in place
    pub(crate) file: PathBuf,
    /// Leave `last_run` as it is, for a change that a person makes between runs
    #[arg(long)]
    pub(crate) keep_last_run: bool,
    #[command(flatten)]
    pub(crate) policies: Policies,
}

#[derive(Args)]
pub(crate) struct Policies {
    /// A policy or a knowledge pack, whose content is neither shown nor written; may be repeated
    #[arg(long = "policy", value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
}
