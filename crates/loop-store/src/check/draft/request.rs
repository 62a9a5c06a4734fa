//! The request that asks Knowtation for a new loop.

use loop_json::Json;
use loop_schema::check::Faults;
use loop_schema::wire::is_blank;
use loop_schema::{Code, ExternalRef};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// The body of a request that asks Knowtation to create a loop.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CreateProposal {
    /// What is asked for.
    pub proposal_kind: CreateKind,
    /// A sentence for the reviewer: the one that came with the draft, or else our own.
    pub intent: String,
    /// The draft, with every field as it was spelled.
    #[serde(rename = "loop")]
    #[cfg_attr(feature = "schemars", schemars(with = "DraftLoop"))]
    pub task_loop: Box<RawValue>,
    /// The sender's own reference for the request, if the draft came with one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub external_ref: Option<ExternalRef>,
}

loop_schema::string_enum! {
    /// The `proposal_kind` of a request for a new loop.
    #[non_exhaustive]
    CreateKind, "proposal kind" {
        /// Create a loop.
        TaskLoopCreate = "task_loop_create",
    }
}

/// Checks the request's own fields, and returns whether it contains a loop to check next.
pub(super) fn check_body(body: Json<'_>, faults: &mut Faults<'_>) -> bool {
    let mut refuse = |name, message| {
        let offset = body.get(name).unwrap_or(body).span().start;
        faults.add(Code::InvalidRecord, format_args!("/{name}"), offset, message);
    };
    if body.get("proposal_kind").is_some_and(|kind| !kind.is(CreateKind::TaskLoopCreate.as_str())) {
        refuse("proposal_kind", "`proposal_kind` must be `task_loop_create` for a new loop");
    }
    if body.get("intent").and_then(Json::as_str).is_none_or(|intent| is_blank(&intent)) {
        refuse("intent", "`intent` must be a sentence for the reviewer; write one");
    }
    if body.get("loop").is_none() {
        refuse("loop", "`loop` is missing; add the new loop");
    }
    if let Some(value) = body.get("external_ref").filter(|value| !value.is_null())
        && let Err(error) = ExternalRef::validate(&value.as_str().unwrap_or_default())
    {
        faults.add(error.code(), "/external_ref", value.span().start, error.message());
    }
    body.get("loop").is_some()
}

/// The schema of a loop, in which the fields that Knowtation fills in are optional.
#[cfg(feature = "schemars")]
struct DraftLoop;

#[cfg(feature = "schemars")]
impl schemars::JsonSchema for DraftLoop {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "DraftLoop".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        use loop_schema::check::FILLED_IN;

        let mut schema = <loop_schema::TaskLoop>::json_schema(generator);
        let about = "A loop that is not stored yet. It may lack what Knowtation fills in.";
        schema.insert("description".into(), about.into());
        if let Some(serde_json::Value::Array(required)) = schema.get_mut("required") {
            required.retain(|name| !FILLED_IN.iter().any(|filled| name == filled));
        }
        schema
    }
}
