//! How each of a loop's files differs from its accepted version.

use std::cmp::Ordering;
use std::path::Path;

use loop_files::{Limit, read_bytes};
use loop_json::Json;
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, LoopId, RecordKind, Result, TaskStatus};
use loop_state::internal::{Repair, new_errors};
use loop_state::{Checker, Document};

use super::{Comparison, Difference, DifferentFile};
use crate::clock::{is_future, latest};
use crate::folder::Snapshot;
use crate::git;
use crate::journal::{Accepted, Edit, FileVersion, Role, hash};
use crate::read::{Record, parse_run, parse_state};
use crate::series::{PRUNED_BEFORE, RunRecord, instant};
use crate::settle::{has_lost_edits, with_all_edits};

impl Snapshot<'_> {
    /// `runs` are the loop's recent runs, if the caller has read them.
    pub(crate) fn compare<'a>(
        &self,
        id: &LoopId,
        accepted: &'a Accepted,
        runs: Option<&[RunRecord]>,
        now: DateTime<Utc>,
    ) -> Result<Comparison<'a>> {
        let mut present = self.present_files(id, accepted, runs, now);
        let record =
            self.listing.loop_file(id).ok().flatten().and_then(|it| Json::parse(&it.text).ok());
        let pruned_before = record.and_then(|record| instant(record, PRUNED_BEFORE));
        let mut differences = Vec::new();
        for kept in &accepted.files {
            let found = present.iter().find(|file| file.is_same_file(kept));
            let path = self.listing.root.join(&found.unwrap_or(kept).path);
            let bytes = match found {
                Some(file) => Some(file.bytes().to_vec()),
                None => {
                    // It has become too old to be among the newest, or Git has just put it back.
                    let bytes = read_bytes(&path, Limit::Record).ok();
                    let is_wanted = present.len() < accepted.files.len();
                    let file =
                        |bytes| FileVersion::new(kept.role.clone(), kept.path.clone(), bytes);
                    present.extend(bytes.clone().filter(|_| is_wanted).map(file));
                    bytes
                }
            };
            let difference = match (bytes, &kept.role) {
                (Some(bytes), Role::State) => self.compare_state(id, kept, &path, bytes, now)?,
                (Some(bytes), _) if is_same_text(&bytes, kept.bytes()) => None,
                (Some(bytes), _) => Some(self.compare_file(accepted, kept, &path, bytes, now)),
                (None, _) if path.symlink_metadata().is_ok() => Some(Difference::Damaged),
                (None, Role::Run(run)) if Some(run.at.instant()) < pruned_before => None,
                (None, Role::Job | Role::Prompt) if self.was_pulled(&path) => None,
                (None, _) => Some(Difference::Missing),
            };
            differences.extend(difference.map(|how| DifferentFile { kept, path, how }));
        }
        // A loop that was deleted on the upstream branch was deleted by a person.
        let is_deleted = differences.iter().any(|DifferentFile { kept, path, how }| {
            kept.role == Role::Loop && *how == Difference::Missing && self.was_pulled(path)
        });
        let during_attempt = !self.attempts.is_empty() && !is_deleted;
        Ok(Comparison { accepted, differences, present, during_attempt })
    }

    /// Whether a file has a version that has come to the upstream branch since an attempt started.
    pub(crate) fn was_pulled(&self, file: &Path) -> bool {
        self.checkouts().any(|checkout| checkout.upstream_has_made(file))
    }

    fn checkouts(&self) -> impl Iterator<Item = &git::Checkout> {
        self.attempts.iter().filter_map(|attempt| attempt.checkout.as_ref())
    }

    fn compare_file(
        &self,
        accepted: &Accepted,
        kept: &FileVersion,
        path: &Path,
        bytes: Vec<u8>,
        now: DateTime<Utc>,
    ) -> Difference {
        let version = hash(&bytes);
        if accepted.written.contains(&version) {
            return Difference::Trusted;
        }
        let is_staged = || git::staged_content(path).is_some_and(|it| is_same_text(&it, &bytes));
        let texts = kept.text().ok().zip(loop_schema::input::decode(bytes.clone()).ok());
        let order = match (&kept.role, texts) {
            (Role::Loop | Role::Run(_), None) => return Difference::Damaged,
            (Role::Loop | Role::Run(_), Some((old, (new, _)))) => {
                let kind =
                    if kept.role == Role::Loop { RecordKind::Loop } else { RecordKind::Task };
                let Ok(Record { fault: None, text, .. }) = Record::in_place(path, new, kind) else {
                    return Difference::Damaged;
                };
                // Only a person may make an occurrence run again.
                if !self.attempts.is_empty() && is_reopened(&text, &old) {
                    Ordering::Less
                } else {
                    order_of_versions(&text, &old, now)
                }
            }
            (Role::State | Role::Job | Role::Prompt, _) => Ordering::Equal,
        };

        // Only Git knows a version that was committed and never accepted, or that was just pulled.
        let is_run = matches!(kept.role, Role::Run(_));
        if (!is_run || order == Ordering::Less) && self.was_pulled(path) {
            return Difference::Trusted;
        }
        let was_committed = || self.checkouts().any(|at| git::has_version(&at.head, path));
        let is_earlier = match kept.role {
            Role::Run(_) => order == Ordering::Less || kept.has_replaced(version),
            Role::Loop => order == Ordering::Less || kept.has_replaced(version) || was_committed(),
            // A person may well type a value that a job had before.
            Role::State | Role::Job | Role::Prompt => {
                (kept.has_replaced(version) || was_committed()) && is_staged()
            }
        };
        if is_earlier && (is_run || !git::has_moved_on(path, kept.bytes())) {
            Difference::Earlier
        } else {
            Difference::Changed
        }
    }

    fn compare_state(
        &self,
        id: &LoopId,
        kept: &FileVersion,
        path: &Path,
        bytes: Vec<u8>,
        now: DateTime<Utc>,
    ) -> Result<Option<Difference>> {
        let (is_same, version) = (bytes == kept.bytes(), hash(&bytes));
        let edits = self.live_edits(id, path, &bytes)?;
        if is_same && edits.is_empty() {
            return Ok(None);
        }
        let Ok(old) = parse_state(path, kept.bytes().into()) else {
            return Ok(Some(Difference::Changed));
        };
        let Ok(new) = parse_state(path, bytes) else { return Ok(Some(Difference::Damaged)) };
        let policy = self.journal.policy(id)?;
        let checker = Checker::new().policy(&policy);
        let has_lost_more = || {
            if self.attempts.is_empty() {
                // A person may reword a lesson by hand. But an editor that saves an old buffer must
                // not drop an escalation that `loops state` has added.
                let expected = || with_all_edits(&old, &edits, Checker::new()).0;
                return !edits.is_empty() && fails_gate(checker, &expected(), &new, now);
            }
            // During a run, an agent may be the cause, so any loss counts.
            let repaired = Repair(&new).put_back(&old, &policy, false);
            kept.has_replaced(version)
                || repaired.is_ok_and(|repaired| repaired.as_str() != new.as_str())
                || has_lost_edits(&old, &new, &edits)
        };
        let is_behind = fails_gate(checker, &old, &new, now)
            || Repair(&new).has_lost_lesson_or_stop(&old, &policy)
            || has_lost_more();
        Ok(Some(if is_behind { Difference::Earlier } else { Difference::Changed }))
    }

    /// A loop's logged edits, without those that a person has discarded with Git between runs.
    /// `bytes` are the state record's present content.
    pub(super) fn live_edits(&self, id: &LoopId, path: &Path, bytes: &[u8]) -> Result<Vec<Edit>> {
        let mut edits = self.journal.edits(id, &self.attempts)?;
        if edits.is_empty() || !self.attempts.is_empty() {
            return Ok(edits);
        }
        let Some(staged) = git::staged_content(path) else { return Ok(edits) };
        if is_same_text(&staged, bytes) {
            return Ok(Vec::new());
        }
        // If an edit started from Git's version, the edits before it had been discarded.
        let staged = hash(&staged);
        let last_from_git = edits.iter().rposition(|edit| edit.edited.0 == staged);
        Ok(edits.split_off(last_from_git.unwrap_or(0)))
    }
}

/// A `last_run` in the future does not count, since the next run corrects it.
pub(super) fn fails_gate(
    checker: Checker<'_>,
    old: &Document,
    new: &Document,
    now: DateTime<Utc>,
) -> bool {
    new_errors(checker.now(latest(now)), old, new).iter().any(|it| it.code != Code::FutureRun)
}

/// Git may change a file's line endings whenever it writes the file.
fn is_same_text(ours: &[u8], theirs: &[u8]) -> bool {
    let is_kept = |byte: &&u8| **byte != b'\r';
    ours == theirs || ours.iter().filter(is_kept).eq(theirs.iter().filter(is_kept))
}

/// Whether a run that had ended is `pending` again.
fn is_reopened(new: &str, old: &str) -> bool {
    parse_run(old).is_some_and(|run| run.is_finished())
        && parse_run(new).is_some_and(|run| run.is(TaskStatus::Pending))
}

/// Whether one version of a loop or a run is earlier than another, by what the two say.
fn order_of_versions(new: &str, old: &str, now: DateTime<Utc>) -> Ordering {
    let progress = |text| parse_run(text).and_then(|run| Some(run.attempts?.progress()));
    let updated = |text| instant(Json::parse(text).ok()?, "updated");
    // Correcting a time in the future does not make a version earlier.
    let by_time = match updated(old) {
        Some(old) if !is_future(old, now) => updated(new).cmp(&Some(old)),
        Some(_) | None => Ordering::Equal,
    };
    progress(new).cmp(&progress(old)).then(by_time)
}
