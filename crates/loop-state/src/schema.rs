//! The parts of the JSON Schemas that cannot be derived.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::json;

use crate::claims::PLACEHOLDERS;
use crate::{Document, Evidence, LoopState, NonBlank, Policy, Sensitivity, Stated};

macro_rules! schema {
    ($type:ty, $name:literal, |$generator:pat_param| $schema:tt) => {
        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                $name.into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

schema!(Stated, "Stated", |_| {
    "description": "Text that is neither blank nor a placeholder: TODO, TBD, n/a, none, unavailable, not_needed, not_required, pending or -.",
    "type": "string",
    "not": { "type": "string", "pattern": placeholder() },
});

schema!(Evidence, "Evidence", |generator| {
    "description": "One reference, or a list of them.",
    "anyOf": [
        generator.subschema_for::<Stated>(),
        { "type": "array", "items": { "type": "string" }, "contains": generator.subschema_for::<Stated>() },
    ],
});

schema!(Document, "LoopStateFile", |generator| {
    "description": "A loop's state record, with or without the outer `loop_state` key.",
    "anyOf": [
        {
            "type": "object",
            "properties": { "loop_state": generator.subschema_for::<LoopState>() },
            "required": ["loop_state"],
        },
        generator.subschema_for::<LoopState>(),
    ],
});

schema!(Policy, "LoopStatePolicy", |generator| {
    "description": "The sources whose content a state record must not hold.",
    "type": "object",
    "properties": {
        "sources": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {
                    "id": generator.subschema_for::<NonBlank>(),
                    "sensitivity": generator.subschema_for::<Sensitivity>(),
                    "terms": {
                        "description": "Words or phrases that must not appear.",
                        "type": ["array", "null"],
                        "items": generator.subschema_for::<NonBlank>(),
                    },
                    "text_file": {
                        "description": "A file, relative to the policy, of which no eight words in a row may appear.",
                        "type": ["string", "null"],
                    },
                },
                "required": ["id", "sensitivity"],
            },
        },
    },
    "required": ["sources"],
});

/// A record needs a next action unless a stop condition is met.
pub(crate) fn next_action_rule(schema: &mut Schema) {
    let has = |name: &str, value| json!({ "type": "object", "properties": { name: value }, "required": [name] });
    schema
        .insert("if".into(), has("stop_conditions_met", json!({ "type": "array", "minItems": 1 })));
    let stated = json!({ "type": "string", "not": { "type": "string", "pattern": placeholder() } });
    schema.insert("else".into(), has("next_action", stated));
}

/// A schema's pattern has no flag for ignoring case.
fn placeholder() -> String {
    let either_case = |c: char| format!("[{}{c}]", c.to_ascii_uppercase());
    let words = PLACEHOLDERS.map(|word| {
        word.chars()
            .map(|c| if c.is_alphabetic() { either_case(c) } else { c.into() })
            .collect::<String>()
    });
    let filler = r"[\s!-/:-@\[-`{-~]*";
    format!("^{filler}(?:(?:{}){filler})?$", words.join("|"))
}
