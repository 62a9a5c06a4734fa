//! An attempt: one start of a run's command, as the run's task records it.

use loop_schema::{Code, Timestamp};
use serde::{Deserialize, Serialize};

use crate::Reason;

/// How many attempts before the last one a task keeps.
const EARLIER: usize = 10;

/// The `run` field of a task. Release 0.1.2 wrote only the two times and the exit status.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Attempts {
    #[serde(flatten)]
    pub(crate) last: Attempt,
    /// The attempts before the last one, the oldest first.
    #[serde(default)]
    pub(crate) earlier: Vec<Attempt>,
    #[serde(default)]
    pub(crate) counts: Counts,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Attempt {
    /// Its number within the run, from 1.
    #[serde(default = "first")]
    pub(crate) attempt: u32,
    pub(crate) started_at: Timestamp,
    pub(crate) ended_at: Option<Timestamp>,
    pub(crate) exit_status: Option<i32>,
    /// Why it left the run blocked.
    pub(crate) reason: Option<Reason>,
    /// The codes of the errors for which the gate rejected its state record.
    #[serde(default)]
    pub(crate) findings: Vec<Code>,
    /// Whether it changed anything in the state record other than `last_run`.
    pub(crate) state_changed: Option<bool>,
    /// A hash of the state record that it left, which shows whether a person has changed it since.
    pub(crate) state_hash: Option<String>,
}

/// The loop's running totals. Each attempt carries them on from the one before, so that the limits
/// of a job need neither the journal nor the runs that were pruned.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Counts {
    /// The position of the last attempt among all attempts of the loop, from 1.
    pub(crate) serial: u64,
    /// The attempts since the loop was last resumed, including this one.
    pub(crate) attempts: u64,
    /// The blocked runs in a row that came before this run.
    pub(crate) failures_before: u64,
    /// Whether `loops resume` came after this attempt, which starts the counts again.
    pub(crate) resumed: bool,
}

impl Attempts {
    /// Starts an attempt of a run that may have had some before.
    pub(crate) fn begin(before: Option<&Self>, counts: Counts, started_at: Timestamp) -> Self {
        let earlier = before.iter().flat_map(|it| it.earlier.iter().chain([&it.last]));
        let mut earlier: Vec<_> = earlier.cloned().collect();
        earlier.drain(..earlier.len().saturating_sub(EARLIER));
        let last = Attempt {
            attempt: before.map_or(first(), |before| before.last.attempt.saturating_add(1)),
            started_at,
            ended_at: None,
            exit_status: None,
            reason: None,
            findings: Vec::new(),
            state_changed: None,
            state_hash: None,
        };
        Self { last, earlier, counts }
    }

    /// Whether the last attempt changed the loop's definition, and nobody has resumed it since.
    pub(crate) fn disputes_definition(&self) -> bool {
        self.last.reason == Some(Reason::DefinitionChanged) && !self.counts.resumed
    }

    /// Grows whenever an attempt starts or ends, so it orders two versions of one run.
    pub(crate) fn progress(&self) -> (u32, bool) {
        (self.last.attempt, self.last.ended_at.is_some())
    }
}

fn first() -> u32 {
    1
}
