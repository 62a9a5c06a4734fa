//! The schemas of the store's records and answers.

use std::collections::BTreeMap;

use loop_schema::{
    Error, MaterializeProposal, OccurrenceProjection, OrchestratorGraph, OrchestratorGraphGet,
    Recurrence, Report, StoredLoop, Task, TaskGet, TaskList, TaskLoop, TaskLoopGet, TaskLoopList,
    ValidationResult,
};
use loop_store::{
    Agenda, CreateProposal, Due, History, Impact, InstanceProposal, SeedReport, StatusProposal,
    TaskProposal, Wake,
};
use schemars::{JsonSchema, Schema};

use super::derive::of;
use shapes::{Occurrences, StoreFile, Text};

pub(super) fn schemas() -> Vec<(&'static str, Schema)> {
    vec![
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
        ("create-proposal", of::<CreateProposal>()),
        ("status-proposal", of::<StatusProposal>()),
        ("instance-proposal", of::<InstanceProposal>()),
        ("task-proposal", of::<TaskProposal>()),
        ("agenda", of::<Agenda>()),
        ("due", of::<Due>()),
        ("history", of::<History>()),
        ("wake", of::<Wake>()),
        ("impact", of::<Impact>()),
        ("seed-report", of::<SeedReport>()),
        ("findings", of::<Report>()),
        ("failure", of::<Error>()),
        ("text", of::<Text>()),
    ]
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
