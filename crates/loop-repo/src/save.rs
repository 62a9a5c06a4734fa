//! Creating a loop, and changing one.

use std::path::{Path, PathBuf};

use loop_gate::layout::{LOOP_FILE, STATE_FILE};
use loop_schema::{Code, Error, LoopId, LoopStatus, NonBlank, Result, StoredLoop, TaskLoop};
use loop_state::{Stated, first_record};
use serde_json::{Value, json};

use crate::Folder;
use crate::change::Editor;
use crate::job::with_command;
use crate::journal::{Accepted, Liveness, Role};
use crate::read::{Depth, Listing, Record, compile};
use crate::schedule_change::{is_same_schedule, skipped_by_new_schedule, skipped_by_restart};
use crate::series::{DUE_FROM, Series, due_from};
use crate::write::{Fields, create, create_directory, invalid, pretty, with_fields};

/// How to save a loop.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SaveOptions {
    /// The goal of a new state record. The default is the loop's title.
    pub goal: Option<NonBlank>,
    /// The next action of a new state record. The default is "Start the first run".
    pub next_action: Option<Stated>,
    /// Changes the loop if it exists. It keeps its `created`, its state and its runs.
    pub replace: bool,
    /// With `replace`, the names of the record's fields to change. The default is all but `status`,
    /// so that a paused loop stays paused.
    pub fields: Option<Vec<&'static str>>,
    /// A program and its arguments, to save as the `command` of the loop's job.
    pub command: Vec<String>,
}

/// What [`Folder::save`] or [`Folder::resume_with_notes`] wrote.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Saved {
    /// The loop, as its file now has it.
    pub task_loop: StoredLoop,
    /// The loop's file.
    pub loop_file: PathBuf,
    /// The new state record's file, or `None` if the loop had a state record already.
    pub state_file: Option<PathBuf>,
    /// The job's file, if it was written.
    pub job_file: Option<PathBuf>,
    /// Remarks for a person, such as which occurrences the change skips.
    pub notes: Vec<String>,
}

impl Folder {
    /// Writes a loop and its first state record, and creates the folder if it is missing.
    ///
    /// # Errors
    /// [`Code::DuplicateId`] if the loop exists and `replace` is not set,
    /// [`Code::RestrictedContent`] if the state record or the job would hold a secret, and
    /// [`Code::IoError`].
    pub fn save(
        root: impl Into<PathBuf>,
        task_loop: &TaskLoop,
        options: &SaveOptions,
    ) -> Result<Saved> {
        let (root, id) = (root.into(), &task_loop.loop_id);
        let next_action =
            options.next_action.clone().map_or_else(|| "Start the first run".parse(), Ok)?;
        let state = first_record(
            &id.into(),
            options.goal.as_ref().unwrap_or(&task_loop.title),
            &next_action,
        )?;
        create_directory(&root)?;
        let folder = Self::open(root)?;
        let editor = folder.editor()?;
        let listing = Listing::read(&folder.root);
        let existing = listing.loop_file(id)?;
        if let Some(record) = existing.filter(|_| !options.replace) {
            let message = format!("`{id}` exists already; pass --replace to change it");
            return Err(Error::new(Code::DuplicateId, "loop_id", message).in_file(&record.path));
        }
        let job_file = (!options.command.is_empty()).then(|| folder.job_file(id));
        if let Some(file) = &job_file {
            // Nothing is written unless the job can be.
            let old = file
                .exists()
                .then(|| loop_files::read_text(file, loop_files::Limit::Record))
                .transpose()?;
            with_command(old.as_ref().map(|(text, _)| &**text), &options.command, file)?;
        }
        if existing.is_none() {
            start_afresh(&editor, id)?;
        }

        // The state record comes first, so that a crash leaves no loop without one.
        let state_file = listing.state(id)?.is_none().then(|| listing.home(id).join(STATE_FILE));
        if let Some(path) = &state_file {
            create(path, state.as_str(), Code::DuplicateState)?;
        }
        let loop_file =
            existing.map_or_else(|| listing.home(id).join(LOOP_FILE), |it| it.path.clone());
        let (text, notes) = match existing {
            Some(record) => replace(&editor, &listing, record, task_loop, options)?,
            None => {
                let text = pretty(task_loop)?;
                create(&loop_file, &text, Code::DuplicateId).map(|()| (text, Vec::new()))?
            }
        };
        if let Some(file) = &job_file {
            editor.change(id, Role::Job, file, &|old| with_command(old, &options.command, file))?;
        }
        // Another loop's agent could remove the new files before any run has accepted them.
        if existing.is_none() && editor.journal.is_some_and(|it| !it.unsettled_ids().is_empty()) {
            folder.snapshot().accept(id, &Accepted::default(), task_loop.updated.instant())?;
        }
        Ok(Saved { state_file, job_file, notes, ..Saved::of(&loop_file, &text)? })
    }
}

impl Saved {
    pub(crate) fn of(loop_file: &Path, text: &str) -> Result<Self> {
        let task_loop = serde_json::from_str(text).map_err(invalid)?;
        Ok(Self {
            task_loop,
            loop_file: loop_file.into(),
            state_file: None,
            job_file: None,
            notes: Vec::new(),
        })
    }
}

/// Forgets an earlier loop that had this id.
fn start_afresh(editor: &Editor<'_>, id: &LoopId) -> Result<()> {
    let Some(journal) = editor.journal else { return Ok(()) };
    if journal.liveness(id, journal.unsettled(id).ok().flatten().as_ref())? != Liveness::Dead {
        let message = format!("`{id}` is running, and its files come back when that run ends");
        return Err(Error::new(Code::RunIsLive, "loop_id", message));
    }
    journal.forget(id)
}

/// Changes a loop's record. Returns its new text, and notes about the occurrences that this skips.
fn replace(
    editor: &Editor<'_>,
    listing: &Listing,
    old: &Record,
    new: &TaskLoop,
    options: &SaveOptions,
) -> Result<(String, Vec<String>)> {
    let (id, now) = (&new.loop_id, new.updated.instant());
    let is_named = |name: &str| match &options.fields {
        // A new schedule may come with an end of its own.
        Some(names) if name == "until_at" && names.contains(&"recurrence") => {
            new.until_at.is_some()
        }
        Some(names) => names.contains(&name),
        None if old.fault.as_ref().is_some_and(|it| it.detail() == format!("/{name}")) => true,
        None => !["created", "updated", "status"].contains(&name),
    };
    let Value::Object(fields) = json!(new) else { return Ok((old.text.clone(), Vec::new())) };
    let mut fields: Fields = fields.into_iter().filter(|(name, _)| is_named(name)).collect();
    let text = with_fields(&old.text, fields.clone())?;
    if text == old.text {
        return Ok((text, Vec::new()));
    }

    let before = listing.read_loop(id, Depth::Recent, editor.journal, now).ok().map(|it| it.series);
    let (record, schedule) = compile(&text).map_err(|error| error.in_file(&old.path))?;
    let runs = before.as_ref().map(|it| it.runs.clone()).unwrap_or_default();
    let after = Series::new(record, schedule, runs, Some(now), now);
    let is_resumed =
        |before: &Series| after.record.status == LoopStatus::Active && !before.is_active();
    let (kept_due_from, notes) = match before {
        Some(before) if !is_resumed(&before) && is_same_schedule(&before, &after) => {
            (due_from(before.record.raw()), Vec::new())
        }
        Some(before) => (
            None,
            skipped_by_restart(listing, before)
                .into_iter()
                .chain(skipped_by_new_schedule(&after))
                .collect(),
        ),
        None => (None, Vec::new()),
    };
    fields.push(("updated".into(), json!(new.updated)));
    fields.push((DUE_FROM.into(), json!(kept_due_from.map(loop_schema::format_instant))));
    Ok((editor.set_fields(id, Role::Loop, &old.path, &fields)?, notes))
}
