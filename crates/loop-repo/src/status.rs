//! Which loops need a person.

mod answer;
mod folder;
mod health;
mod states;
mod store;
mod timeline;

use std::path::PathBuf;
use std::time::Duration;

use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Error, Result};
use loop_state::{Checker, Policy};

use crate::read::StateFile;
pub use answer::{Health, LastRun, LoopHealth, OpenEscalation, RecentRun, Status};

const HOUR: Duration = Duration::from_secs(3600);

/// How to judge loops.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct StatusOptions {
    /// Shows only the loops with an escalation to this owner, ignoring case.
    pub owner: Option<String>,
    /// How long something may be due before its loop is late. The default is one hour.
    pub grace: Duration,
    /// How long a run that another machine started may be in progress before it is stuck. The
    /// default is six hours. A run of this clone goes by its own time limit.
    pub stuck_after: Duration,
    /// A directory of state records, for the loops that have none in a records folder.
    pub states: Option<PathBuf>,
    /// The content that makes a state record invalid, and is withheld from the answer. The
    /// policies of a loop's job apply too.
    pub policy: Policy,
    /// How many runs to put in each loop's [`recent`](LoopHealth::recent).
    pub recent: usize,
}

impl Default for StatusOptions {
    fn default() -> Self {
        let policy = Policy::default();
        Self { owner: None, grace: HOUR, stuck_after: 6 * HOUR, states: None, policy, recent: 0 }
    }
}

impl Status {
    /// Completes an answer from the health of all loops.
    fn new(
        mut loops: Vec<LoopHealth>,
        unreadable: Vec<Error>,
        notes: Vec<String>,
        options: &StatusOptions,
        now: DateTime<Utc>,
    ) -> Result<Self> {
        if loops.is_empty() && unreadable.is_empty() {
            let advice = notes.first().map_or(
                "check the source and --role, or create one with `loops new --save`",
                String::as_str,
            );
            let message = format!("there are no loops to report on; {advice}");
            return Err(Error::new(Code::UnknownTaskLoop, "loops", message));
        }
        if let Some(owner) = &options.owner {
            loops.retain(|shown| {
                shown.escalations.iter().any(|escalation| escalation.is_for(owner))
            });
        }
        for shown in &mut loops {
            shown.needs_attention = shown.health.needs_attention() || !shown.escalations.is_empty();
        }
        let ok = unreadable.is_empty() && loops.iter().all(|shown| !shown.needs_attention);
        Ok(Self { now, ok, loops, unreadable, notes })
    }
}

impl LoopHealth {
    /// An error makes the loop `invalid`.
    fn conclude(mut self, health: Result<(Health, Option<String>)>) -> Self {
        (self.health, self.problem) =
            health.unwrap_or_else(|error| (Health::Invalid, Some(error.to_string())));
        self
    }
}

fn require_valid(state: &StateFile, policy: &Policy, now: DateTime<Utc>) -> Result<()> {
    let findings = Checker::new().policy(policy).now(now).check(&state.record);
    let Some(first) = findings.into_iter().find(|finding| finding.is_error()) else {
        return Ok(());
    };
    let message = format!("{}: {}", first.path, first.message);
    Err(Error::new(first.code, first.path, message).in_file(&state.path))
}
