//! The operations on a store, other than the lists and the gets.

use loop_json::Json;
use loop_schema::{
    ExternalRef, OccurrenceKey, Report, Result, Severity, SkipReason, TaskStatus, Trigger,
};
use loop_store::{
    CatchUp, DueOptions, GraphFormat, HistoryOptions, InstanceProposal, Posture, Seeds, Store,
};

use crate::arguments::bad;
use crate::macros::operations;
use crate::values::{Instant, Raw, deserialized, json};
use crate::{Arguments, Caller};

operations! {
    /// An orchestrator's query, a check of a store, or seeding.
    StoreRequest {
        Seed = "seed" {}
        Check = "check_store" {}
        CheckProposed = "check_proposed" { r#loop: Raw, rrule_enabled: Option<bool> }
        Agenda = "agenda" { from: Instant, to: Instant, loop_id: Option<String> }
        Due = "due" { now: Instant, catch_up: Option<CatchUp>, since: Option<Instant> }
        History = "history" { id: Option<String>, from: Option<Instant>, now: Instant }
        Propose = "propose" {
            id: String, now: Instant, occurrence_key: Option<OccurrenceKey>,
            occurrence_at: Option<Instant>, external_ref: Option<String>,
        }
        Create = "propose_create" {
            r#loop: Raw, rrule_enabled: Option<bool>, external_ref: Option<String>,
        }
        Pause = "propose_pause" { id: String, external_ref: Option<String> }
        Cancel = "propose_cancel" { id: String, external_ref: Option<String> }
        Task = "propose_task" {
            id: String, status: TaskStatus, skip_reason: Option<SkipReason>,
            external_ref: Option<String>,
        }
        Wake = "wake" {
            id: String, trigger: Trigger, now: Instant, occurrence_key: Option<OccurrenceKey>,
        }
        Impact = "impact" { id: String }
        Draw = "draw_graph" { id: String, format: Option<GraphFormat> }
    }
}

deserialized!(CatchUp, GraphFormat, OccurrenceKey, SkipReason, TaskStatus, Trigger);

impl StoreRequest {
    /// The answer, as JSON.
    ///
    /// # Errors
    /// The errors of [`Store::view`], and those of the query.
    pub fn answer(self, store: &Store, caller: &Caller) -> Result<String> {
        let view = || caller.view(store);
        match self.0 {
            Operation::Seed {} => json(store.seed(&caller.vault_id, &Seeds::starter())?),
            Operation::Check {} => json(Report::new(store.check()?, Severity::Error)),
            Operation::CheckProposed { r#loop, rrule_enabled } => {
                let findings = view()?.check_proposed(&r#loop.0, posture(rrule_enabled))?;
                json(Report::new(findings, Severity::Error))
            }
            Operation::Agenda { from, to, loop_id } => json(match loop_id {
                Some(id) => view()?.agenda_of(&id.parse()?, from..to)?,
                None => view()?.agenda(from..to)?,
            }),
            Operation::Due { now, catch_up, since } => {
                let mut options = DueOptions::default();
                (options.catch_up, options.since) = (catch_up.unwrap_or_default(), since);
                json(view()?.due_with(now, &options)?)
            }
            Operation::History { id, from, now } => {
                let mut options = HistoryOptions::default();
                (options.loop_id, options.from) = (id.map(|id| id.parse()).transpose()?, from);
                json(view()?.history(now, &options)?)
            }
            Operation::Propose {
                id,
                now,
                occurrence_key: key,
                occurrence_at: at,
                external_ref,
            } => {
                let proposal = view()?.propose(&id.parse()?, key.as_ref(), at, now)?;
                json(InstanceProposal::new(proposal, parse_ref(external_ref)?))
            }
            Operation::Create { r#loop, rrule_enabled, external_ref } => {
                let mut request = view()?.propose_create(&r#loop.0, posture(rrule_enabled))?;
                request.external_ref = parse_ref(external_ref)?.or(request.external_ref);
                json(request)
            }
            Operation::Pause { id, external_ref } => {
                let mut request = view()?.propose_pause(&id.parse()?)?;
                request.external_ref = parse_ref(external_ref)?;
                json(request)
            }
            Operation::Cancel { id, external_ref } => {
                let mut request = view()?.propose_cancel(&id.parse()?)?;
                request.external_ref = parse_ref(external_ref)?;
                json(request)
            }
            Operation::Task { id, status, skip_reason, external_ref } => {
                let mut request = view()?.propose_task(&id.parse()?, status, skip_reason)?;
                request.external_ref = parse_ref(external_ref)?;
                json(request)
            }
            Operation::Wake { id, trigger, now, occurrence_key } => {
                json(view()?.wake(&id.parse()?, trigger, occurrence_key.as_ref(), now)?)
            }
            Operation::Impact { id } => json(view()?.impact(&id.parse()?)?),
            Operation::Draw { id, format } => {
                let text = view()?.draw_graph(&id.parse()?, format.unwrap_or_default())?;
                json(serde_json::json!({ "text": text }))
            }
        }
    }
}

/// A store in memory, from the lists of full records in `loops`, `tasks` and `graphs`.
///
/// # Errors
/// `BAD_REQUEST` if one of those arguments is not a list, and the errors of
/// [`Store::from_json_records`].
pub fn store_of(arguments: &Arguments<'_>) -> Result<Store> {
    let records = |name| match arguments.json(name) {
        Some(json) if json.first() != b'[' => Err(bad(name, &format!("`{name}` must be a list"))),
        list => Ok(list.into_iter().flat_map(Json::iter_items).map(Json::text)),
    };
    Store::from_json_records(records("loops")?, records("tasks")?, records("graphs")?)
}

/// Parsed here instead of with the arguments, so that a malformed one keeps Knowtation's code.
fn parse_ref(text: Option<String>) -> Result<Option<ExternalRef>> {
    text.map(ExternalRef::try_from).transpose()
}

fn posture(rrule_enabled: Option<bool>) -> Posture {
    let mut posture = Posture::default();
    posture.rrule_enabled = rrule_enabled.unwrap_or(posture.rrule_enabled);
    posture
}
