//! The schemas of loop state.

use std::borrow::Cow;

use loop_state::{Briefing, Document, Policy, Summary};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::derive::of;

pub(super) fn schemas() -> Vec<(&'static str, Schema)> {
    vec![
        ("loop-state", of::<Document>()),
        ("loop-state-policy", of::<Policy>()),
        ("state-brief", of::<Briefing>()),
        ("state-list", of::<StateList>()),
    ]
}

/// The answer of `loops state list`, whose type is private to the command.
struct StateList;

impl JsonSchema for StateList {
    fn schema_name() -> Cow<'static, str> {
        "StateList".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let text =
            |description: &str| json_schema!({ "type": "string", "description": description });
        let mut listed = Summary::json_schema(generator).to_value();
        listed["properties"]["file"] = text("The file of the record.").into();
        listed["properties"]["stale"] =
            json_schema!({ "type": "boolean", "description": "Whether `check` would warn of `stale_state`." }).into();
        listed["properties"]["state"] = text("The first that applies of `stopped`, `unproven stop`, `paused`, `cancelled`, `never ran`, `stale` and `running`. In a records folder, `running` gives way to the health `invalid`, `stuck`, `late`, `failing` or `ended`.").into();
        listed["required"]
            .as_array_mut()
            .into_iter()
            .for_each(|names| names.extend(["file".into(), "stale".into()]));
        json_schema!({
            "description": "The state records of a folder.",
            "type": "object",
            "properties": {
                "text": text("The list as it is shown to people."),
                "loops": { "description": "Each record, by `loop_id`.", "type": "array", "items": listed },
                "skipped": {
                    "description": "The files that could not be read.",
                    "type": "array",
                    "items": {
                        "type": "object",
                        "properties": {
                            "file": text("The file."),
                            "code": text("The stable name of the failure."),
                            "message": text("What is wrong."),
                        },
                        "required": ["file", "code", "message"],
                    },
                },
            },
            "required": ["text", "loops", "skipped"],
        })
    }
}
