//! Step 1 of a run: reading a loop's files into typed values.

mod index;
mod listing;
mod record;
mod runs;

use std::path::{Path, PathBuf};

use loop_gate::input;
use loop_gate::layout::STATE_FILE;
use loop_json::Json;
use loop_rrule::Schedule;
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::input::{Limit, decode};
use loop_schema::{Code, Error, LoopId, RecordKind, Result, StoredLoop, Timestamp, Trigger};
use loop_state::Document;

use crate::journal::Journal;
use crate::series::{RunRecord, Series, due_from};
use listing::duplicate;
pub(crate) use listing::{Listing, is_state, loop_ids_in};
pub(crate) use record::{Damage, Record};
pub(crate) use runs::{Depth, RECENT, Runs, read_small};

/// A loop's state record.
#[derive(Debug, Clone)]
pub(crate) struct StateFile {
    pub(crate) path: PathBuf,
    pub(crate) record: Document,
}

/// A loop with its runs.
#[derive(Debug)]
pub(crate) struct Loop {
    pub(crate) series: Series,
    /// The error of a damaged file that may be one of its runs.
    pub(crate) damage: Option<Error>,
    /// How many runs it has, including the old ones that were not read.
    pub(crate) run_count: usize,
}

impl Listing {
    /// A loop that must exist and be valid.
    pub(crate) fn read_loop(
        &self,
        id: &LoopId,
        depth: Depth,
        journal: Option<&Journal>,
        now: DateTime<Utc>,
    ) -> Result<Loop> {
        let file = self.require_loop(id)?;
        let (record, schedule) = compile(&file.text).map_err(|error| error.in_file(&file.path))?;
        let Runs { records, damage, count } = self.runs(id, depth, journal, now);
        let due_from = due_from(record.raw());
        let series = Series::new(record, schedule, records, due_from, now);
        Ok(Loop { series, damage: damage.into_iter().next(), run_count: count })
    }

    /// The loop whose `done` runs wake this one. There is none if a graph joins the two loops by
    /// another trigger.
    pub(crate) fn read_source(
        &self,
        series: &Series,
        depth: Depth,
        journal: Option<&Journal>,
    ) -> Result<Option<Loop>> {
        let Some(id) = series.source() else { return Ok(None) };
        let source = self.read_loop(&id, depth, journal, series.now).map_err(|error| {
            let message = format!("its source `{id}` is missing or invalid ({})", error.code());
            Error::new(Code::DanglingRef, "source_loop_ref", message)
        })?;
        let has =
            |edge: &Json<'_>, field, text: &str| edge.get(field).is_some_and(|it| it.is(text));
        let graphs = self.of_kind(RecordKind::Graph).filter_map(|it| Json::parse(&it.text).ok());
        let edges = graphs.filter_map(|graph| graph.get("edges")).flat_map(Json::iter_items);
        let edges: Vec<_> = edges
            .filter(|it| has(it, "from", id.as_str()) && has(it, "to", series.id().as_str()))
            .collect();
        let wakes =
            edges.is_empty() || edges.iter().any(|it| has(it, "trigger", Trigger::OnPass.as_str()));
        Ok(wakes.then_some(source))
    }

    /// The loop that a loop names as its source.
    pub(crate) fn source_of(&self, id: &LoopId) -> Option<LoopId> {
        let record = Json::parse(&self.require_loop(id).ok()?.text).ok()?;
        record.get("recurrence")?.get("source_loop_ref")?.as_str()?.parse().ok()
    }

    pub(crate) fn missing_state(&self, id: &LoopId) -> Error {
        // `import --out` makes no directory for a loop, so the file then goes at the top.
        let home = self.home(id);
        let path = if home.is_dir() { home.join(STATE_FILE) } else { home.with_extension("yaml") };
        let quoted = path.to_string_lossy().replace('\'', r"'\''");
        let advice = match path.metadata() {
            // The command would overwrite this file.
            Ok(file) if file.len() > 0 => format!("correct the `loop_id` in '{quoted}'"),
            _ => format!(
                "create one with `loops state new {id} --goal GOAL --next ACTION > '{quoted}'`"
            ),
        };
        let message = format!("rule 1: `{id}` recurs, and has no state record; {advice}");
        Error::new(Code::MissingState, "state", message)
    }
}

impl StateFile {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let record = parse_state(path, loop_files::read_bytes(path, Limit::Record)?)?;
        Ok(Self { path: path.into(), record })
    }

    /// The one of these that belongs to a loop. It is an error if two do.
    pub(crate) fn find<'a>(files: &'a [Self], id: &LoopId) -> Result<Option<&'a Self>> {
        let mut own = files.iter().filter(|state| state.belongs_to(id));
        match (own.next(), own.next()) {
            (Some(first), Some(second)) => {
                Err(duplicate(Code::DuplicateState, &first.path, &second.path))
            }
            (only, _) => Ok(only),
        }
    }

    fn belongs_to(&self, id: &LoopId) -> bool {
        self.record.loop_id().map(str::trim) == Some(id.as_str())
    }
}

pub(crate) fn parse_state(path: &Path, bytes: Vec<u8>) -> Result<Document> {
    let record = decode(bytes).and_then(|(text, _)| input::state(path, &text));
    record.map_err(|error| error.in_file(path))
}

/// The run in a task's text.
pub(crate) fn parse_run(text: &str) -> Option<RunRecord> {
    RunRecord::of(&Json::parse(text).ok()?.members()?)
}

/// A valid loop's record, with its schedule.
pub(crate) fn compile(text: &str) -> Result<(StoredLoop, Schedule)> {
    let record: StoredLoop = serde_json::from_str(text).map_err(crate::write::invalid)?;
    let until = record.until_at.as_ref().map(Timestamp::instant);
    let series = loop_rrule::Series::new(record.timezone.as_str(), until);
    let recurrence = record.raw().get("recurrence").unwrap_or(record.raw());
    let schedule = loop_rrule::internal::compile(recurrence, series)?;
    Ok((record, schedule))
}
