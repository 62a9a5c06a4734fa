//! Removing old runs and completed items that Git's history still has.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;
use std::time::Duration;

use loop_schema::chrono::{DateTime, TimeDelta, Utc};
use loop_schema::{Error, LoopId, Result, format_instant};
use loop_state::Document;
use loop_state::internal::Repair;
use serde::Serialize;

use crate::change::Editor;
use crate::journal::Role;
use crate::read::{Depth, Listing, RECENT, parse_state};
use crate::series::{PRUNED_BEFORE, PRUNED_KEYS, RunRecord, Series};
use crate::write::{LOCK_TIMEOUT, with_text};
use crate::{Folder, git};

/// How many completed items a state record keeps.
const COMPLETED: usize = 100;

/// What [`Folder::prune`] removed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::wire::schema::all_required))]
#[non_exhaustive]
pub struct Pruned {
    /// The loops that lost something, by id.
    pub loops: Vec<PrunedLoop>,
    /// Remarks for a person, such as which old runs were kept because they are not committed.
    pub notes: Vec<String>,
    /// The errors of the loops that could not be pruned.
    pub errors: Vec<Error>,
}

/// What was removed from one loop.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PrunedLoop {
    /// The loop.
    pub loop_id: LoopId,
    /// How many runs.
    pub runs: usize,
    /// How many completed items of its state record.
    pub completed: usize,
}

impl Folder {
    /// Removes the finished runs that are older than `keep`, and all but the last 100 completed
    /// items of each state record. It keeps each loop's newest 100 runs, and all that is not committed.
    ///
    /// The loop's record gets the cut-off. In any clone, an earlier occurrence is then not missed,
    /// and never runs again.
    ///
    /// # Errors
    /// [`Code::IoError`](crate::Code::IoError) if the journal cannot be locked. One loop's error
    /// stops no other, and is in the answer.
    pub fn prune(&self, keep: Duration, now: DateTime<Utc>) -> Result<Pruned> {
        let mut pruned = Pruned::default();
        if git::head(&self.root).is_none() {
            pruned
                .notes
                .push("only what is committed can be pruned, and Git has no commit here".into());
            return Ok(pruned);
        }
        let mut editor = self.editor()?;
        editor.is_harmless = true;
        let listing = Listing::read(&self.root);
        for id in listing.loop_ids() {
            let counts = prune_runs(&editor, &listing, &id, keep, now, &mut pruned.notes)
                .and_then(|runs| Ok((runs, prune_state(&listing, &id, &mut pruned.notes)?)));
            match counts {
                Ok((0, 0)) => {}
                Ok((runs, completed)) => {
                    pruned.loops.push(PrunedLoop { loop_id: id, runs, completed })
                }
                Err(error) => pruned.errors.push(error),
            }
        }
        Ok(pruned)
    }
}

fn prune_runs(
    editor: &Editor<'_>,
    listing: &Listing,
    id: &LoopId,
    keep: Duration,
    now: DateTime<Utc>,
    notes: &mut Vec<String>,
) -> Result<usize> {
    let read = listing.read_loop(id, Depth::All, None, now)?;
    let series = read.damage.map_or(Ok(read.series), Err)?;
    let Some(cut_off) = cut_off(&series, keep) else { return Ok(0) };
    // The last attempt has the loop's counts.
    let last = series.last_attempted().map(|run| &run.file);
    let is_old =
        |run: &&RunRecord| run.at < cut_off && run.is_finished() && Some(&run.file) != last;
    let old: Vec<_> = series.runs.iter().filter(is_old).map(|run| &*run.file).collect();
    let count = old.len();
    let files = git::committed(&listing.root, old).ok_or_else(|| {
        Error::io("ask Git what is committed", &std::io::Error::other("`git` failed"))
            .in_file(&listing.root)
    })?;
    if files.len() < count {
        notes.push(format!(
            "`{id}` keeps the old runs that are not committed ({})",
            count - files.len()
        ));
    }

    // The cut-off comes first, so that a crash leaves no occurrence free to run again.
    if !files.is_empty() {
        let cut_off = series.pruned_before.map_or(cut_off, |earlier| earlier.max(cut_off));
        let mut fields = vec![(PRUNED_BEFORE.into(), format_instant(cut_off).into())];
        if !series.schedule.is_timed() {
            let removed: HashSet<_> = files.iter().copied().collect();
            let runs =
                series.runs.iter().filter(|run| removed.contains(&*run.file) && !run.is_extra());
            let keys = runs.filter_map(|run| Some(run.key.as_ref()?.as_str().into()));
            let keys: BTreeSet<_> = series.pruned_keys().chain(keys).collect();
            fields.push((PRUNED_KEYS.into(), serde_json::json!(keys)));
        }
        editor.set_fields(id, Role::Loop, &listing.require_loop(id)?.path, &fields)?;
    }
    let remove = |file: &&Path| {
        fs::remove_file(file).map_err(|error| Error::io("remove", &error).in_file(file))
    };
    files.iter().try_for_each(remove).map(|()| files.len())
}

fn cut_off(series: &Series, keep: Duration) -> Option<DateTime<Utc>> {
    let by_age = series.now.checked_sub_signed(TimeDelta::from_std(keep).ok()?)?;
    Some(series.past().nth(RECENT - 1)?.at.min(by_age))
}

fn prune_state(listing: &Listing, id: &LoopId, notes: &mut Vec<String>) -> Result<usize> {
    let completed = |record: &Document| {
        Repair(record).content()["completed"].as_array().cloned().unwrap_or_default()
    };
    let Some(state) = listing.state(id)?.filter(|it| completed(&it.record).len() > COMPLETED)
    else {
        return Ok(0);
    };
    let committed =
        git::committed_content(&state.path).and_then(|bytes| parse_state(&state.path, bytes).ok());
    let committed = committed.as_ref().map(completed).unwrap_or_default();
    let committed: HashSet<_> = committed.iter().map(ToString::to_string).collect();

    let (mut removed, mut left) = (0, 0);
    loop_files::rewrite(&state.path, LOCK_TIMEOUT, |bytes| {
        let record = parse_state(&state.path, bytes.clone())?;
        let items = completed(&record);
        let old = &items[..items.len().saturating_sub(COMPLETED)];
        removed = old.iter().take_while(|item| committed.contains(&item.to_string())).count();
        left = old.len() - removed;
        with_text(bytes, |_| {
            Ok(Repair(&record).without_old_completions(items.len() - removed)?.as_str().into())
        })
    })?;
    if left > 0 {
        notes.push(format!("`{id}` keeps the old completed items that are not committed ({left})"));
    }
    Ok(removed)
}
