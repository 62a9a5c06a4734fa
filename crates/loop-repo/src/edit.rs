//! Creating, replacing, pausing and resuming a loop.

use std::path::PathBuf;

use loop_json::Json;
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{
    Code, Error, LoopId, LoopStatus, NonBlank, Result, StoredLoop, TaskLoop, Timestamp,
};
use loop_state::{Stated, first_record};
use serde_json::{Value, json};

use crate::Folder;
use crate::folder::{LOOP_FILE, STATE_FILE};
use crate::write::{create, create_directory, invalid, pretty, update};

/// How to save a loop.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SaveOptions {
    /// The goal of a new state record. The default is the loop's title.
    pub goal: Option<NonBlank>,
    /// The next action of a new state record. The default is "Start the first run".
    pub next_action: Option<Stated>,
    /// Gives an existing loop the new fields, and keeps its `created`, its state and its runs.
    pub replace: bool,
}

/// What [`Folder::save`] wrote.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Saved {
    /// The loop, as its file now has it.
    pub task_loop: StoredLoop,
    /// The loop's file.
    pub loop_file: PathBuf,
    /// The new state record's file, or `None` if the loop had a state record already.
    pub state_file: Option<PathBuf>,
}

impl Folder {
    /// Writes a loop and its first state record, and creates the folder if it is missing.
    ///
    /// # Errors
    /// [`Code::DuplicateId`] if the loop exists and `replace` is not set,
    /// [`Code::RestrictedContent`] if the state record would hold a secret, and [`Code::IoError`].
    pub fn save(
        root: impl Into<PathBuf>,
        task_loop: &TaskLoop,
        options: &SaveOptions,
    ) -> Result<Saved> {
        let (root, id) = (root.into(), &task_loop.loop_id);
        let next_action =
            options.next_action.clone().map_or_else(|| "Start the first run".parse(), Ok)?;
        let goal = options.goal.as_ref().unwrap_or(&task_loop.title);
        let state = first_record(&id.into(), goal, &next_action)?;
        create_directory(&root)?;
        let folder = Self::open(root)?;
        let existing = folder.loop_file(id)?;
        if let Some(path) = existing.filter(|_| !options.replace) {
            let message = format!("`{id}` exists already; pass --replace to change it");
            return Err(Error::new(Code::DuplicateId, "loop_id", message).in_file(path));
        }

        // The state record comes first, so that a crash leaves no loop without one.
        let state_file = folder.scan.state(id)?.is_none().then(|| folder.home(id).join(STATE_FILE));
        if let Some(path) = &state_file {
            create(path, state.as_str(), Code::DuplicateState)?;
        }
        let loop_file = existing.map_or_else(|| folder.home(id).join(LOOP_FILE), PathBuf::from);
        let mut text = pretty(task_loop)?;
        match existing {
            Some(path) => text = update(path, |old| Ok(replacing_fields(task_loop, old)))?,
            None => create(&loop_file, &text, Code::DuplicateId)?,
        }
        Ok(Saved {
            task_loop: serde_json::from_str(&text).map_err(invalid)?,
            loop_file,
            state_file,
        })
    }

    /// Pauses a loop, and returns its record. A loop that is paused already is left as it is.
    ///
    /// # Errors
    /// [`Code::UnknownTaskLoop`], [`Code::LoopNotActive`] for a cancelled loop, and [`Code::IoError`].
    pub fn pause(self, id: &LoopId, now: DateTime<Utc>) -> Result<StoredLoop> {
        self.set_status(id, LoopStatus::Paused, now)
    }

    /// Resumes a loop, and returns its record. Nothing from before `now` will be due. A loop that
    /// is active already is left as it is, so that it loses no occurrence.
    ///
    /// # Errors
    /// Those of [`pause`](Self::pause).
    pub fn resume(self, id: &LoopId, now: DateTime<Utc>) -> Result<StoredLoop> {
        self.set_status(id, LoopStatus::Active, now)
    }

    fn set_status(self, id: &LoopId, status: LoopStatus, now: DateTime<Utc>) -> Result<StoredLoop> {
        let now = Timestamp::try_from(now)?;
        let text = update(self.require_loop(id)?, |record| {
            match record.members().and_then(|members| members.parsed("status")) {
                Some(LoopStatus::Cancelled) => {
                    let message =
                        "the loop is cancelled; to bring it back, use `loops new --save --replace`";
                    Err(Error::new(Code::LoopNotActive, "status", message))
                }
                Some(old) if old == status => Ok(Vec::new()),
                Some(LoopStatus::Active | LoopStatus::Paused) | None => {
                    Ok(vec![("status".into(), json!(status)), ("updated".into(), json!(now))])
                }
            }
        })?;
        serde_json::from_str(&text).map_err(invalid)
    }
}

/// Every field of the new loop, except a `created` that the old record has in a valid form.
fn replacing_fields(task_loop: &TaskLoop, old: Json<'_>) -> Vec<(String, Value)> {
    let has_created = old.get("created").is_some_and(|time| time.decode::<Timestamp>().is_ok());
    let Value::Object(fields) = json!(task_loop) else { return Vec::new() };
    fields.into_iter().filter(|(name, _)| name != "created" || !has_created).collect()
}
