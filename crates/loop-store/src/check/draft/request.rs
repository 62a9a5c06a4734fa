//! The request that asks Knowtation for a new loop.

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
    /// The draft, with every field as it was spelt.
    #[serde(rename = "loop")]
    #[cfg_attr(feature = "schemars", schemars(with = "DraftLoop"))]
    pub task_loop: Box<RawValue>,
}

loop_schema::string_enum! {
    /// The `proposal_kind` of a request for a new loop.
    #[non_exhaustive]
    CreateKind, "proposal kind" {
        /// Create a loop.
        TaskLoopCreate = "task_loop_create",
    }
}

/// The schema of a loop, without the need for what Knowtation fills in.
#[cfg(feature = "schemars")]
struct DraftLoop;

#[cfg(feature = "schemars")]
impl schemars::JsonSchema for DraftLoop {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "DraftLoop".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        use loop_schema::internal::FILLED_IN;

        let mut schema = <loop_schema::TaskLoop>::json_schema(generator);
        let about = "A loop that is not stored yet. It may lack what Knowtation fills in.";
        schema.insert("description".into(), about.into());
        if let Some(serde_json::Value::Array(required)) = schema.get_mut("required") {
            required.retain(|name| !FILLED_IN.iter().any(|filled| name == filled));
        }
        schema
    }
}
