//! What a store answers beyond its lists and gets.

use loop_schema::{OccurrenceKey, Report, Result, Severity, Trigger};
use loop_store::{CatchUp, Posture, Seeds, Store};
use serde_json::value::RawValue;

use crate::Caller;
use crate::arguments::json;
use crate::instant::Instant;
use crate::macros::operations;

operations! {
    /// An orchestrator's query, a check of a store, or seeding.
    StoreRequest {
        Seed = "seed" {}
        Check = "check_store" {}
        CheckProposed = "check_proposed" { r#loop: Box<RawValue>, rrule_enabled: Option<bool> }
        Agenda = "agenda" { from: Instant, to: Instant }
        Due = "due" { now: Instant, catch_up: Option<CatchUp> }
        Propose = "propose" {
            id: String, now: Instant, occurrence_key: Option<OccurrenceKey>,
            occurrence_at: Option<Instant>,
        }
        Wake = "wake" {
            id: String, trigger: Trigger, now: Instant, occurrence_key: Option<OccurrenceKey>,
        }
        Impact = "impact" { id: String }
    }
}

impl StoreRequest {
    /// The answer, as JSON.
    ///
    /// # Errors
    /// Those of [`Store::view`], and the refusal of the query.
    pub fn answer(self, store: &Store, caller: &Caller) -> Result<String> {
        let view = || caller.view(store);
        match self.0 {
            Operation::Seed {} => json(store.seed(&caller.vault_id, &Seeds::starter())?),
            Operation::Check {} => json(Report::new(store.check()?, Severity::Error)),
            Operation::CheckProposed { r#loop, rrule_enabled } => {
                let findings = view()?.check_proposed(r#loop.get(), posture(rrule_enabled))?;
                json(Report::new(findings, Severity::Error))
            }
            Operation::Agenda { from, to } => json(view()?.agenda(from.0..to.0)?),
            Operation::Due { now, catch_up } => {
                json(view()?.due(now.0, catch_up.unwrap_or_default()))
            }
            Operation::Propose { id, now, occurrence_key, occurrence_at } => {
                let (key, at) = (occurrence_key.as_ref(), occurrence_at.map(|at| at.0));
                json(view()?.propose(&id.parse()?, key, at, now.0)?)
            }
            Operation::Wake { id, trigger, now, occurrence_key } => {
                json(view()?.wake(&id.parse()?, trigger, occurrence_key.as_ref(), now.0)?)
            }
            Operation::Impact { id } => json(view()?.impact(&id.parse()?)?),
        }
    }
}

fn posture(rrule_enabled: Option<bool>) -> Posture {
    let mut posture = Posture::default();
    posture.rrule_enabled = rrule_enabled.unwrap_or(posture.rrule_enabled);
    posture
}
