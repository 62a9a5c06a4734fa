//! Which files of a records folder are records. A file's path decides.
//!
//! ```text
//! .loops/
//!   loop_triage/
//!     loop.json  state.yaml  job.yaml  prompt.md
//!     runs/*.json
//!   loop_*.json  task_*.json  graph_*.json
//! ```

use std::path::Path;

use loop_json::Members;
use loop_schema::input::Syntax;
use loop_schema::{LoopId, RecordKind};

/// The usual name of a records folder.
pub const FOLDER_NAME: &str = ".loops";
/// The name of a loop's record in the loop's directory.
pub const LOOP_FILE: &str = "loop.json";
/// The name of its state record.
pub const STATE_FILE: &str = "state.yaml";
/// The name of its job.
pub const JOB_FILE: &str = "job.yaml";
/// The usual name of its prompt.
pub const PROMPT_FILE: &str = "prompt.md";
/// The name of the directory of its runs.
pub const RUNS: &str = "runs";
/// The name of the journal of a records folder that is outside Git.
pub const JOURNAL: &str = ".journal";

const KINDS: [(RecordKind, &str); 3] =
    [(RecordKind::Loop, "loop_"), (RecordKind::Task, "task_"), (RecordKind::Graph, "graph_")];

/// What belongs at a path. The id is the name of the loop's directory.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Place {
    /// `LOOP_ID/loop.json`.
    Loop(LoopId),
    /// `LOOP_ID/state.yaml`.
    State(LoopId),
    /// `LOOP_ID/job.yaml`.
    Job(LoopId),
    /// `LOOP_ID/prompt.md`.
    Prompt(LoopId),
    /// `LOOP_ID/runs/*.json`.
    Run(LoopId),
    /// `loop_*.json`, `task_*.json` or `graph_*.json` at the top, which `import --out` writes.
    Imported(RecordKind),
    /// Another JSON, YAML or Markdown file. It counts only if it is JSON with one of our
    /// `schema` tags, or the state record of a loop that has no `state.yaml`.
    Elsewhere(Syntax),
    /// Any other file, such as a log or an editor's backup.
    Ignored,
}

impl Place {
    /// The place of a path that is relative to the records folder.
    pub fn of(path: &Path) -> Self {
        let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
        let parts: Vec<&str> = parts.iter().map(|part| &**part).collect();
        if parts.iter().any(|part| part.starts_with('.')) {
            return Self::Ignored;
        }
        let directory = parts.first().and_then(|first| first.parse().ok());
        match (directory, &*parts) {
            (Some(id), [_, LOOP_FILE]) => Self::Loop(id),
            (Some(id), [_, STATE_FILE]) => Self::State(id),
            (Some(id), [_, JOB_FILE]) => Self::Job(id),
            (Some(id), [_, PROMPT_FILE]) => Self::Prompt(id),
            (Some(id), [_, RUNS, name]) if is_run_name(name) => Self::Run(id),
            (_, [name]) if name.ends_with(".json") => {
                match KINDS.iter().find(|(_, prefix)| name.starts_with(prefix)) {
                    Some((kind, _)) => Self::Imported(*kind),
                    None => Self::Elsewhere(Syntax::Json),
                }
            }
            (_, [.., name]) if !name.ends_with(".jsonl") && !name.ends_with(".ndjson") => {
                Syntax::of_name(name).map_or(Self::Ignored, Self::Elsewhere)
            }
            _ => Self::Ignored,
        }
    }
}

/// Whether a file of this name is a run, if it is in a loop's `runs` directory.
pub fn is_run_name(name: &str) -> bool {
    name.ends_with(".json") && !name.starts_with('.')
}

/// The kind of record that a JSON object declares itself to be, by its `schema` tag.
pub fn tagged_kind(members: &Members<'_>) -> Option<RecordKind> {
    let tag = members.get("schema")?;
    KINDS.into_iter().map(|(kind, _)| kind).find(|kind| tag.is(kind.schema()))
}
