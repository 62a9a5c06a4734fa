//! Questions about one id or record.

use loop_schema::{GraphId, LoopId, OccurrenceKey, RecordKind, Result, TaskId, check_record};
use serde::Deserialize;

use crate::arguments::bad;
use crate::macros::operations;
use crate::values::{Raw, deserialized, json};

operations! {
    /// A question about one id or record, which needs no store.
    RecordRequest {
        MatchId = "match_id" { kind: IdKind, text: Raw }
        Validate = "validate_record" { kind: Kind, record: Raw }
        StateId = "state_id" { r#loop: Raw }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
enum IdKind {
    Loop,
    Graph,
    Task,
    OccurrenceKey,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Loop,
    Graph,
    Task,
}

deserialized!(IdKind, Kind);

impl RecordRequest {
    /// The answer, as JSON.
    ///
    /// # Errors
    /// `BAD_REQUEST` for the state id of something that is not a loop, and the errors of
    /// [`check_record`].
    pub fn answer(self) -> Result<String> {
        match self.0 {
            Operation::MatchId { kind, text } => {
                let text: String = serde_json::from_str(&text.0).unwrap_or_default();
                json(match kind {
                    IdKind::Loop => text.parse::<LoopId>().is_ok(),
                    IdKind::Graph => text.parse::<GraphId>().is_ok(),
                    IdKind::Task => text.parse::<TaskId>().is_ok(),
                    IdKind::OccurrenceKey => text.parse::<OccurrenceKey>().is_ok(),
                })
            }
            Operation::Validate { kind, record } => {
                let kind = match kind {
                    Kind::Loop => RecordKind::Loop,
                    Kind::Graph => RecordKind::Graph,
                    Kind::Task => RecordKind::Task,
                };
                json(check_record(kind, &record.0)?.is_empty())
            }
            Operation::StateId { r#loop } => {
                let stored = serde_json::from_str(&r#loop.0).map_err(|error| {
                    bad("loop", &format!("`loop` is not a loop record: {error}"))
                })?;
                json(loop_store::state_id(&stored))
            }
        }
    }
}
