//! Which schemas are exported, and how each is made of its type.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use loop_schema::{
    Error, MaterializeProposal, OccurrenceProjection, OrchestratorGraph, OrchestratorGraphGet,
    Recurrence, Report, StoredLoop, Task, TaskGet, TaskList, TaskLoop, TaskLoopGet, TaskLoopList,
    ValidationResult,
};
use loop_state::{Document, Policy};
use loop_store::{Agenda, Due, Impact, SeedReport, Wake};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

use crate::generate::Files;
use shapes::{Occurrences, StoreFile, Text};

/// The content of `schemas/`.
pub(crate) fn files() -> Result<Files> {
    let schemas = [
        ("loop", of::<TaskLoop>()),
        ("stored-loop", of::<StoredLoop>()),
        ("recurrence", of::<Recurrence>()),
        ("task", of::<Task>()),
        ("graph", of::<OrchestratorGraph>()),
        ("store", of::<StoreFile>()),
        ("loop-list", of::<TaskLoopList>()),
        ("task-list", of::<TaskList>()),
        ("loop-get", of::<TaskLoopGet>()),
        ("graph-get", of::<OrchestratorGraphGet>()),
        ("task-get", of::<TaskGet>()),
        ("validation-result", of::<ValidationResult>()),
        ("projection", of::<OccurrenceProjection>()),
        ("occurrences", of::<Occurrences>()),
        ("proposal", of::<MaterializeProposal>()),
        ("agenda", of::<Agenda>()),
        ("due", of::<Due>()),
        ("wake", of::<Wake>()),
        ("impact", of::<Impact>()),
        ("seed-report", of::<SeedReport>()),
        ("findings", of::<Report>()),
        ("failure", of::<Error>()),
        ("text", of::<Text>()),
        ("loop-state", of::<Document>()),
        ("loop-state-policy", of::<Policy>()),
    ];

    let (mut files, mut types) = (Files::new(), BTreeMap::new());
    for (name, mut schema) in schemas {
        schema.insert("$id".into(), format!("urn:task-loops:v0:{name}").into());
        files.insert(format!("{name}.schema.json"), serde_json::to_string_pretty(&schema)? + "\n");

        let [definitions, title, ..] =
            ["$defs", "title", "$id", "$schema"].map(|key| schema.remove(key).unwrap_or_default());
        let root = (title.as_str().unwrap_or(name).to_owned(), schema.to_value());
        for (name, schema) in definitions.as_object().cloned().into_iter().flatten().chain([root]) {
            let known = types.entry(name.clone()).or_insert_with(|| schema.clone());
            ensure!(*known == schema, "two different types are named {name}");
        }
    }
    files.insert("index.d.ts".into(), crate::typescript::declarations(&types));
    Ok(files)
}

fn of<T: JsonSchema>() -> Schema {
    let tidy = |schema: &mut Schema| {
        // Formats such as `uint32` are Rust's own, and a strict validator refuses them.
        schema.remove("format");
        if let Some(Value::String(description)) = schema.get_mut("description") {
            *description = description.replace('\n', " ");
        }
    };
    SchemaSettings::draft2020_12()
        .with_transform(RecursiveTransform(tidy))
        .into_generator()
        .into_root_schema_for::<T>()
}

#[expect(dead_code, reason = "no library has a type for these, and only their schemas are used")]
mod shapes {
    use super::*;

    /// The file `hub_flow_store.json`, when it has no damaged row.
    #[derive(JsonSchema)]
    #[schemars(extend("additionalProperties" = true))]
    pub(super) struct StoreFile {
        /// The vaults, by id.
        vaults: BTreeMap<String, Vault>,
    }

    /// One vault. It may have other buckets, which belong to Knowtation.
    #[derive(JsonSchema)]
    #[schemars(extend("additionalProperties" = true))]
    struct Vault {
        /// One-time tasks, and the instances of loops.
        #[schemars(default)]
        tasks: Vec<Task>,
        /// The series.
        #[schemars(default)]
        task_loops: Vec<StoredLoop>,
        /// The handoffs between them.
        #[schemars(default)]
        orchestrator_graphs: Vec<OrchestratorGraph>,
    }

    /// The next occurrences of a series, in time order.
    #[derive(JsonSchema)]
    pub(super) struct Occurrences(Vec<OccurrenceProjection>);

    /// The answer of a command that prints a text, such as a drawing or a brief.
    #[derive(JsonSchema)]
    #[schemars(rename = "TextAnswer")]
    pub(super) struct Text {
        /// What the command prints for people.
        text: String,
    }
}
