//! Reading a record through serde, with or without its outer key.

use loop_schema::{Extra, NonBlank, Timestamp};
use serde::de::{Deserialize, Deserializer, Error};

use super::{Completed, Escalation, InProgress, Lesson, LoopState, Risk, StopCondition};

/// A record with or without its outer key. Required fields are optional here, since with the outer
/// key they are one level down.
#[derive(serde::Deserialize)]
#[serde(expecting = "a loop's state record")]
struct Written {
    loop_id: Option<NonBlank>,
    last_run: Option<Timestamp>,
    current_goal: Option<NonBlank>,
    completed: Option<Vec<Completed>>,
    in_progress: Option<Vec<InProgress>>,
    escalated: Option<Vec<Escalation>>,
    lessons_learned: Option<Vec<Lesson>>,
    stop_conditions_met: Option<Vec<StopCondition>>,
    unresolved_risks: Option<Vec<Risk>>,
    next_action: Option<String>,
    #[serde(flatten)]
    extra: Extra,
}

impl<'de> Deserialize<'de> for LoopState {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut written = Written::deserialize(from)?;
        if written.loop_id.is_none()
            && let Some(record) = written.extra.remove("loop_state")
        {
            written = Written::deserialize(record).map_err(D::Error::custom)?;
        }
        if let Some(time) = &written.last_run {
            Timestamp::read_unambiguous(time.as_str()).map_err(D::Error::custom)?;
        }
        let missing = D::Error::missing_field;
        Ok(Self {
            loop_id: written.loop_id.ok_or_else(|| missing("loop_id"))?,
            last_run: written.last_run,
            current_goal: written.current_goal.ok_or_else(|| missing("current_goal"))?,
            completed: written.completed.unwrap_or_default(),
            in_progress: written.in_progress.unwrap_or_default(),
            escalated: written.escalated.unwrap_or_default(),
            lessons_learned: written.lessons_learned.unwrap_or_default(),
            stop_conditions_met: written.stop_conditions_met.unwrap_or_default(),
            unresolved_risks: written
                .unresolved_risks
                .ok_or_else(|| missing("unresolved_risks"))?,
            next_action: written.next_action,
            extra: written.extra,
        })
    }
}
