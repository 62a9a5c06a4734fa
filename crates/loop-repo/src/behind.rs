//! Comparing a loop's files with the journal's accepted copy. A loop is *behind* if its files lack
//! something of that copy.

mod accept;
mod put_back;

use std::cmp::Ordering;
use std::fs;
use std::path::{Path, PathBuf};

use loop_files::{Limit, read_bytes};
use loop_gate::job::Job;
use loop_gate::layout::{JOB_FILE, PROMPT_FILE, RUNS};
use loop_json::Json;
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, LoopId, RecordKind, Result};
use loop_state::internal::{Repair, new_errors};
use loop_state::{Checker, Document};

use crate::clock::{is_future, latest};
use crate::folder::Scene;
use crate::git;
use crate::journal::{Accepted, Kept, Role, hash};
use crate::read::{Depth, RECENT, Record, parse_run, parse_state};
use crate::series::{PRUNED_BEFORE, RunId, RunRecord, instant};
use crate::settle::has_lost_edits;
pub(crate) use put_back::describe;

/// How a file differs from its accepted version.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Difference {
    Missing,
    /// It can no longer be read as a record.
    Damaged,
    /// It is an earlier version, or a state record that has lost something.
    Earlier,
    /// It is a later version, which a `loops` command or the upstream branch has made.
    Vouched,
    /// It is some other new version.
    Changed,
}

pub(crate) struct Comparison<'a> {
    pub(crate) accepted: &'a Accepted,
    /// The accepted files that are not on disk as they were, each with its present path.
    pub(crate) differences: Vec<(&'a Kept, PathBuf, Difference)>,
    /// The loop's files as they are now.
    pub(crate) present: Vec<Kept>,
    /// Whether some loop has an unsettled attempt, so that an agent may be the cause.
    during_attempt: bool,
}

impl<'a> Comparison<'a> {
    /// The files that make the loop behind. Between runs, a person may delete a job or a prompt.
    pub(crate) fn losses(&self) -> impl Iterator<Item = &(&'a Kept, PathBuf, Difference)> {
        self.differences.iter().filter(|(kept, _, difference)| {
            let is_loss = matches!(
                difference,
                Difference::Missing | Difference::Damaged | Difference::Earlier
            );
            let is_record = !matches!(kept.role, Role::Job | Role::Prompt);
            is_loss && (is_record || self.may_be_restored() || self.is_gone())
        })
    }

    pub(crate) fn is_behind(&self) -> bool {
        self.losses().next().is_some()
    }

    /// Whether the next attempt that is settled puts back what is lost. Otherwise a person decides.
    pub(crate) fn may_be_restored(&self) -> bool {
        self.during_attempt && !self.accepted.is_held
    }

    /// Whether the whole loop was removed.
    pub(crate) fn is_gone(&self) -> bool {
        let is_core = |kept: &Kept| matches!(kept.role, Role::Loop | Role::State);
        let mut core = self.differences.iter().filter(|(kept, ..)| is_core(kept));
        !self.present.iter().any(is_core) && core.all(|(.., it)| *it == Difference::Missing)
    }

    /// What a loop that is behind has lost, and what to type.
    pub(crate) fn explain(&self, id: &LoopId) -> String {
        let mut losses = self.losses().map(|(kept, path, difference)| {
            let what = match (difference, &kept.role) {
                (Difference::Missing, _) => "is missing",
                (Difference::Damaged, _) => "is damaged",
                (_, Role::State) => "has lost entries, or has new errors",
                _ => "is an earlier version",
            };
            format!("{} {what}", path.display())
        });
        let first = losses.next().unwrap_or_default();
        let more = match losses.count() {
            0 => String::new(),
            count => format!(" (and {count} more)"),
        };
        format!(
            "since the last run, {first}{more}; type `loops restore {id}` to put back what is lost, or `loops restore {id} --accept` to keep the files as they are"
        )
    }
}

impl Scene<'_> {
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
                    let file = |bytes| Kept::new(kept.role.clone(), kept.path.clone(), bytes);
                    present.extend(bytes.clone().filter(|_| is_wanted).map(file));
                    bytes
                }
            };
            let difference = match (bytes, &kept.role) {
                (Some(bytes), Role::State) => self.compare_state(id, kept, &path, bytes, now)?,
                (Some(bytes), _) if bytes == kept.bytes() => None,
                (Some(bytes), _) => Some(self.compare_file(accepted, kept, &path, bytes, now)),
                (None, _) if path.symlink_metadata().is_ok() => Some(Difference::Damaged),
                (None, Role::Run(run)) if Some(run.at.instant()) < pruned_before => None,
                (None, _) => Some(Difference::Missing),
            };
            differences.extend(difference.map(|difference| (kept, path, difference)));
        }
        Ok(Comparison { accepted, differences, present, during_attempt: !self.attempts.is_empty() })
    }

    /// Whether a file has a version that has come to the upstream branch since an attempt started.
    pub(crate) fn was_pulled(&self, file: &Path) -> bool {
        self.heads().any(|head| git::has_version(&format!("{head}..@{{upstream}}"), file))
    }

    fn heads(&self) -> impl Iterator<Item = &String> {
        self.attempts.iter().filter_map(|attempt| attempt.head.as_ref())
    }

    /// When a loop's `runs` directory last changed.
    fn runs_changed(&self, id: &LoopId) -> Option<std::time::SystemTime> {
        fs::metadata(self.listing.home(id).join(RUNS)).and_then(|it| it.modified()).ok()
    }

    /// The loop's record, state record, job, prompt and newest runs.
    fn present_files(
        &self,
        id: &LoopId,
        accepted: &Accepted,
        runs: Option<&[RunRecord]>,
        now: DateTime<Utc>,
    ) -> Vec<Kept> {
        let home = self.listing.home(id);
        let record = self.listing.loop_file(id).ok().flatten().filter(|it| it.fault.is_none());
        let mut places =
            vec![(Role::Job, home.join(JOB_FILE)), (Role::Prompt, home.join(PROMPT_FILE))];
        places.extend(record.map(|record| (Role::Loop, record.path.clone())));
        places.extend(self.listing.state_path(id).map(|path| (Role::State, path)));
        let prompt = Job::read(&home.join(JOB_FILE)).ok().and_then(|job| job.prompt);
        let prompt = prompt.filter(|it| it != Path::new(PROMPT_FILE) && is_plain_relative(it));
        places.extend(prompt.map(|prompt| (Role::Prompt, home.join(prompt))));

        // Listing a long history is slow, and must not hold up the runs of other loops.
        let is_unchanged = || {
            accepted.runs_changed == self.runs_changed(id)
                && self.listing.runs_elsewhere(id).next().is_none()
        };
        match runs {
            Some(runs) => places.extend(newest(runs, now)),
            None if is_unchanged() => {
                let runs = accepted.files.iter().filter(|kept| matches!(kept.role, Role::Run(_)));
                places.extend(
                    runs.map(|kept| (kept.role.clone(), self.listing.root.join(&kept.path))),
                );
            }
            None => places.extend(newest(
                &self.listing.runs(id, Depth::Recent, Some(self.journal), now).records,
                now,
            )),
        }
        let read = |(role, path): (Role, PathBuf)| {
            let bytes = match role {
                Role::Run(_) => crate::read::read_small(&path),
                Role::Loop | Role::State | Role::Job | Role::Prompt => {
                    read_bytes(&path, Limit::Record)
                }
            };
            Some(Kept::new(role, self.relative(&path), bytes.ok()?))
        };
        places.into_iter().filter_map(read).collect()
    }

    fn compare_file(
        &self,
        accepted: &Accepted,
        kept: &Kept,
        path: &Path,
        bytes: Vec<u8>,
        now: DateTime<Utc>,
    ) -> Difference {
        let version = hash(&bytes);
        if accepted.written.contains(&version) {
            return Difference::Vouched;
        }
        let texts = kept.text().ok().zip(loop_schema::input::decode(bytes).ok());
        let order = match (&kept.role, texts) {
            (Role::Loop | Role::Run(_), None) => return Difference::Damaged,
            (Role::Loop | Role::Run(_), Some((old, (new, _)))) => {
                let kind =
                    if kept.role == Role::Loop { RecordKind::Loop } else { RecordKind::Task };
                match Record::in_place(path, new, kind) {
                    Ok(Record { fault: None, text, .. }) => order_of_versions(&text, &old, now),
                    Ok(_) | Err(_) => return Difference::Damaged,
                }
            }
            (Role::State | Role::Job | Role::Prompt, _) => Ordering::Equal,
        };

        // Only Git knows a version that was committed and never accepted, or that was just pulled.
        let is_run = matches!(kept.role, Role::Run(_));
        if !is_run && self.was_pulled(path) {
            return Difference::Vouched;
        }
        let was_committed = || !is_run && self.heads().any(|head| git::has_version(head, path));
        match order {
            Ordering::Less => Difference::Earlier,
            Ordering::Equal | Ordering::Greater
                if kept.has_replaced(version) || was_committed() =>
            {
                Difference::Earlier
            }
            Ordering::Equal | Ordering::Greater => Difference::Changed,
        }
    }

    fn compare_state(
        &self,
        id: &LoopId,
        kept: &Kept,
        path: &Path,
        bytes: Vec<u8>,
        now: DateTime<Utc>,
    ) -> Result<Option<Difference>> {
        let (is_same, version) = (bytes == kept.bytes(), hash(&bytes));
        let edits = if self.attempts.is_empty() {
            Vec::new()
        } else {
            self.journal.edits(id, &self.attempts)?
        };
        if is_same && edits.is_empty() {
            return Ok(None);
        }
        let Ok(old) = parse_state(path, kept.bytes().into()) else {
            return Ok(Some(Difference::Changed));
        };
        let Ok(new) = parse_state(path, bytes) else { return Ok(Some(Difference::Damaged)) };
        let policy = self.journal.policy(id)?;
        let mut is_behind = fails_gate(Checker::new().policy(&policy), &old, &new, now)
            || Repair(&new).has_lost_lesson_or_stop(&old, &policy);
        // A person may discard a small edit with Git. An agent may not.
        if !is_behind && !self.attempts.is_empty() {
            let repaired = Repair(&new).put_back(&old, &policy, false);
            is_behind = kept.has_replaced(version)
                || repaired.is_ok_and(|repaired| repaired.as_str() != new.as_str())
                || has_lost_edits(&old, &new, &edits);
        }
        Ok(Some(if is_behind { Difference::Earlier } else { Difference::Changed }))
    }
}

/// A `last_run` in the future does not count, since the next run corrects it.
fn fails_gate(checker: Checker<'_>, old: &Document, new: &Document, now: DateTime<Utc>) -> bool {
    new_errors(checker.now(latest(now)), old, new).iter().any(|it| it.code != Code::FutureRun)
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

/// The [`RECENT`] newest runs, the runs that were marked ahead of time, and the run of the last
/// attempt.
fn newest(runs: &[RunRecord], now: DateTime<Utc>) -> Vec<(Role, PathBuf)> {
    let mut runs: Vec<_> = runs.iter().collect();
    runs.sort_by(|a, b| (b.at, &b.key).cmp(&(a.at, &a.key)));
    let count = runs.iter().take_while(|run| run.at > now).count() + RECENT;
    let last = runs.iter().map(|run| run.counts().serial).max().filter(|serial| *serial > 0);
    let wanted = runs
        .iter()
        .enumerate()
        .filter(|(index, run)| *index < count || Some(run.counts().serial) == last);
    let place = |run: &RunRecord| {
        Some((
            Role::Run(RunId { key: run.key.clone()?, at: run.at.try_into().ok()? }),
            run.file.clone(),
        ))
    };
    wanted.filter_map(|(_, run)| place(run)).collect()
}

fn is_plain_relative(path: &Path) -> bool {
    path.components().all(|part| matches!(part, std::path::Component::Normal(_)))
}
