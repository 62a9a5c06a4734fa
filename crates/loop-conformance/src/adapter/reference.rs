//! This workspace's own adapter, which uses only the libraries' public functions.

use std::io;
use std::path::PathBuf;

use loop_rrule::Series;
use loop_schema::{
    Code, Error, GraphId, LoopId, OccurrenceKey, RecordKind, Report, Result, Scope, Severity,
    TaskId, Timestamp, check_record,
};
use loop_state::{Checker, Document, Policy};
use loop_store::{Mode, Posture, Query, Scopes, Seeds, Store};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::STORE_OPERATIONS;
use crate::{Adapter, Hello, Reply};

const PURE_OPERATIONS: [&str; 10] = [
    "match_id",
    "validate_record",
    "validate_task_loop_rrule",
    "validate_recurrence",
    "project_next_occurrence",
    "project_next_cron",
    "project_next_interval",
    "state_id",
    "check_state",
    "admit",
];

/// The adapter of this workspace's own crates.
#[derive(Debug, Clone, Copy, Default)]
pub struct Reference;

impl Adapter for Reference {
    fn open(&mut self) -> io::Result<Hello> {
        Ok(Hello::new(
            PURE_OPERATIONS.into_iter().chain(STORE_OPERATIONS),
            Some(loop_rrule::tzdb_version()),
        ))
    }

    fn call(&mut self, operation: &str, args: &Value) -> io::Result<Reply> {
        let answer = if STORE_OPERATIONS.contains(&operation) {
            on_store(operation, args)
        } else {
            pure(operation, args)
        };
        Ok(answer.map_or_else(
            |error| Reply::Error {
                code: error.code().to_string(),
                detail: Some(error.detail().into()),
            },
            Reply::Result,
        ))
    }
}

fn pure(operation: &str, args: &Value) -> Result<Value> {
    let recurrence = &args["recurrence"];
    let series = || {
        let until: Option<Timestamp> = arg(args, "until_at")?;
        Ok(Series::new(
            args["timezone"].as_str().unwrap_or_default(),
            until.map(|until| until.instant()),
        ))
    };
    match operation {
        "match_id" => match args["kind"].as_str() {
            Some("loop") => answer(arg::<LoopId>(args, "text").is_ok()),
            Some("graph") => answer(arg::<GraphId>(args, "text").is_ok()),
            Some("task") => answer(arg::<TaskId>(args, "text").is_ok()),
            Some("occurrence_key") => answer(arg::<OccurrenceKey>(args, "text").is_ok()),
            _ => Err(bad("kind")),
        },
        "validate_record" => {
            let kinds = [
                ("loop", RecordKind::Loop),
                ("graph", RecordKind::Graph),
                ("task", RecordKind::Task),
            ];
            let (_, kind) = kinds
                .into_iter()
                .find(|(name, _)| args["kind"] == *name)
                .ok_or_else(|| bad("kind"))?;
            answer(check_record(kind, &args["record"].to_string())?.is_empty())
        }
        "validate_task_loop_rrule" => {
            answer(loop_rrule::validate_task_loop_rrule_in_series(recurrence, series()?))
        }
        "validate_recurrence" => answer(loop_rrule::validate_recurrence(recurrence, series()?)),
        "project_next_occurrence" | "project_next_cron" | "project_next_interval" => {
            answer(loop_rrule::project_next_occurrence(
                recurrence,
                series()?,
                arg::<Timestamp>(args, "after")?.instant(),
            )?)
        }
        "state_id" => answer(loop_store::state_id(
            &serde_json::from_str(&args["loop"].to_string()).map_err(|_| bad("loop"))?,
        )),
        "check_state" | "admit" => on_state(operation, args),
        _ => Err(bad("op")),
    }
}

fn on_state(operation: &str, args: &Value) -> Result<Value> {
    let text = |name| Some(&args[name]).filter(|value| !value.is_null()).map(Value::to_string);
    let document = |name| text(name).as_deref().map(Document::parse).transpose();
    let (record, previous) = (document("record")?, document("previous")?);
    let policy = text("policy")
        .map(|policy| Policy::parse(&policy, |_| Err(bad("text_file"))))
        .transpose()?
        .unwrap_or_default();
    let audit: Option<Vec<String>> = arg(args, "audit")?;
    let lookup =
        audit.map(|index| move |reference: &str| index.iter().any(|known| known == reference));

    let checker = Checker::new().policy(&policy);
    let checker = previous.as_ref().map_or(checker, |previous| checker.previous(previous));
    let checker = lookup.as_ref().map_or(checker, |lookup| checker.audit(lookup));
    match operation {
        "admit" => answer(checker.admit(arg(args, "recurs")?, record.as_ref()).ok),
        _ => answer(Report::new(
            checker.check(&record.ok_or_else(|| bad("record"))?),
            Severity::Error,
        )),
    }
}

fn on_store(operation: &str, args: &Value) -> Result<Value> {
    let (folder, vault): (PathBuf, String) = (arg(args, "data_dir")?, arg(args, "vault_id")?);
    let scopes = arg::<Option<Vec<Scope>>>(args, "visible_scopes")?
        .map_or_else(Scopes::default, Scopes::from_iter);
    let (id, plain) = (args["id"].as_str().unwrap_or_default(), Query { scopes, options: () });
    let view = || Store::open(&folder)?.view(&vault, scopes);
    let time = |name| arg::<Timestamp>(args, name).map(|time| time.instant());
    let key: Option<OccurrenceKey> = arg(args, "occurrence_key")?;
    match operation {
        "list_task_loops" => answer(loop_store::list_task_loops(
            &folder,
            &vault,
            &Query { scopes, options: arg(args, "query")? },
        )?),
        "list_tasks" => answer(loop_store::list_tasks(
            &folder,
            &vault,
            &Query { scopes, options: arg(args, "query")? },
        )?),
        "get_task_loop" => {
            let options = arg::<Option<Mode>>(&args["query"], "mode")?.unwrap_or_default();
            answer(loop_store::get_task_loop(&folder, &vault, id, &Query { scopes, options })?)
        }
        "get_orchestrator_graph" => {
            answer(loop_store::get_orchestrator_graph(&folder, &vault, id, &plain)?)
        }
        "get_task" => answer(loop_store::get_task(&folder, &vault, id, &plain)?),
        "seed" => answer(Store::open(&folder)?.seed(&vault, &Seeds::starter())?),
        "check_store" => answer(Report::new(Store::open(&folder)?.check()?, Severity::Error)),
        "check_proposed" => {
            let mut posture = Posture::default();
            posture.rrule_enabled =
                args["rrule_enabled"].as_bool().unwrap_or(posture.rrule_enabled);
            answer(Report::new(
                view()?.check_proposed(&args["loop"].to_string(), posture)?,
                Severity::Error,
            ))
        }
        "agenda" => answer(view()?.agenda(time("from")?..time("to")?)?),
        "due" => answer(
            view()?.due(time("now")?, arg::<Option<_>>(args, "catch_up")?.unwrap_or_default()),
        ),
        "propose" => answer(view()?.propose(&id.parse()?, key.as_ref(), None, time("now")?)?),
        "wake" => {
            answer(view()?.wake(&id.parse()?, arg(args, "trigger")?, key.as_ref(), time("now")?)?)
        }
        _ => answer(view()?.impact(&id.parse()?)?),
    }
}

fn arg<T: DeserializeOwned>(args: &Value, name: &str) -> Result<T> {
    T::deserialize(&args[name]).map_err(|_| bad(name))
}

fn answer(value: impl Serialize) -> Result<Value> {
    serde_json::to_value(value).map_err(|_| bad("answer"))
}

fn bad(name: &str) -> Error {
    Error::new(Code::BadRequest, name, format!("`{name}` is missing or malformed"))
}
