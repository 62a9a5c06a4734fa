//! Editing a state record so that the edit survives whatever a run then does to the file.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use loop_files::{Limit, real_path};
use loop_gate::layout::FOLDER_NAME;
use loop_schema::{LoopId, Result, TaskStatus};
use loop_state::Document;
use loop_state::internal::{Diff, Repair};

use crate::clock::real_now;
use crate::journal::{Edit, Journal, RUN_VARIABLE, Role, hash};
use crate::read::{Depth, Listing, parse_state};
use crate::write::{LOCK_TIMEOUT, with_text};

/// Replaces a state record with what `change` makes of it, and returns the new record. The file
/// keeps its encoding, owner and permissions. `change` is called again if another program changes
/// the file meanwhile.
///
/// If the record belongs to a loop that this clone runs, the edit is also logged. It then survives
/// a rejection, a kill or a Git command during a run. This is `loops state` as a library.
///
/// ```
/// # use loop_repo::loop_state::Policy;
/// # let directory = tempfile::tempdir()?;
/// # let file = directory.path().join("state.yaml");
/// # std::fs::write(&file, "loop_id: triage\n")?;
/// let record = loop_repo::edit_state(&file, |record| {
///     record.next_run("2026-06-02".parse()?, &Policy::default()).learn("CI is slow".parse()?).write()
/// })?;
/// assert!(record.as_str().contains("CI is slow"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Those of `change`, and the error of a file that cannot be read, parsed or written.
pub fn edit_state(
    file: &Path,
    mut change: impl FnMut(&Document) -> Result<Document>,
) -> Result<Document> {
    let directory = real_path(&file.with_file_name("."));
    // A state record may be outside its records folder, which then has a link to it.
    let beside = directory.ancestors().map(|directory| directory.join(FOLDER_NAME));
    let folders = directory.ancestors().map(PathBuf::from).chain(beside.filter(|it| it.is_dir()));
    let journal = folders.map(|folder| Journal::of(&folder)).find(Journal::exists);
    let _lock = journal.as_ref().map_or(Ok(None), Journal::lock_if_present)?;
    let mut versions = None;
    let rewritten = loop_files::rewrite(file, LOCK_TIMEOUT, |bytes| {
        let version = hash(&bytes);
        let before = parse_state(file, bytes.clone())?;
        let after = change(&before)?;
        let bytes = with_text(bytes, |_| Ok(after.as_str().into()))?;
        versions = Some((version, before, after));
        Limit::Record.admit(bytes.len() as u64).map(|()| bytes)
    });
    rewritten.map_err(|error| error.in_file(file))?;
    let (version, before, after) = versions.expect("a rewrite that succeeds has made its change");

    if let Some(loop_id) = after.loop_id().and_then(|id| id.trim().parse().ok()) {
        let edit = |by| Edit {
            loop_id: LoopId::clone(&loop_id),
            made: SystemTime::now(),
            by,
            edited: (version, Repair(&before).last_run().and_then(|at| at.try_into().ok())),
            diff: Diff::between(&before, &after),
        };
        log(journal.as_ref(), &loop_id, &real_path(file), &edit).map_err(|error| {
            let message = format!(
                "{}. The edit was made, but the run in progress may undo it; make it as the user who runs the loop",
                error.message()
            );
            error.with_message(message)
        })?;
    }
    Ok(after)
}

/// Logs an edit in the journal, and during a run also in the attempt's scratch directory. An agent's
/// sandbox may forbid the first, or the agent may remove the journal.
fn log(
    journal: Option<&Journal>,
    id: &LoopId,
    file: &Path,
    edit: &dyn Fn(Option<PathBuf>) -> Edit,
) -> Result<()> {
    let tracks = |journal: &&Journal| {
        let accepted =
            journal.accepted(id).ok().flatten().filter(|_| journal.require_own().is_ok());
        accepted.is_some_and(|it| {
            it.file(&Role::State)
                .is_some_and(|kept| real_path(&journal.root.join(&kept.path)) == file)
        })
    };
    let Some(journal) = journal.filter(tracks) else {
        let is_own_state =
            std::env::var_os("LOOP_STATE").is_some_and(|own| Path::new(&own) == file);
        return match std::env::var_os(RUN_VARIABLE).filter(|_| is_own_state).map(PathBuf::from) {
            Some(scratch) => edit(Some(scratch.clone())).log_in_scratch(&scratch),
            None => journal.map_or(Ok(()), |journal| require_no_hidden_run(journal, id)),
        };
    };
    let attempts = journal.all_unsettled();
    let own = attempts.iter().find(|attempt| attempt.started_us());
    let edit = edit(own.map(|attempt| attempt.scratch.clone()));
    let logged = journal.log_edit(&edit);
    // Between runs, the next run accepts the file itself.
    let Some(attempt) = own.or(attempts.first()) else { return Ok(()) };
    // Only an edit of the running loop gets a second copy. The journal may accept another loop's
    // edit before this attempt ends, and its copy would then be applied again.
    if logged.is_ok() && !attempt.file.starts_with(id.as_str()) {
        return Ok(());
    }
    let copied = edit.log_in_scratch(&attempt.scratch);
    logged.or(copied)
}

/// Fails if a loop is being run by another user, whose journal we cannot use.
fn require_no_hidden_run(journal: &Journal, id: &LoopId) -> Result<()> {
    let Err(error) = journal.require_readable() else { return Ok(()) };
    let runs = Listing::read(&journal.root).runs(id, Depth::Recent, None, real_now()).records;
    if runs.iter().any(|run| run.is(TaskStatus::InProgress)) { Err(error) } else { Ok(()) }
}
