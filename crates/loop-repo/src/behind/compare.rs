//! How each of a loop's files differs from its accepted version.

use std::cmp::Ordering;
use std::path::Path;

use loop_files::{Limit, read_bytes};
use loop_json::Json;
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, LoopId, RecordKind, Result};
use loop_state::internal::{Repair, new_errors};
use loop_state::{Checker, Document};

use super::{Comparison, Difference, DifferentFile};
use crate::clock::{is_future, latest};
use crate::folder::Snapshot;
use crate::git;
use crate::journal::{Accepted, FileVersion, Role, hash};
use crate::read::{Record, parse_run, parse_state};
use crate::series::{PRUNED_BEFORE, RunRecord, instant};
use crate::settle::has_lost_edits;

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
                (Some(bytes), _) if bytes == kept.bytes() => None,
                (Some(bytes), _) => Some(self.compare_file(accepted, kept, &path, bytes, now)),
                (None, _) if path.symlink_metadata().is_ok() => Some(Difference::Damaged),
                (None, Role::Run(run)) if Some(run.at.instant()) < pruned_before => None,
                (None, _) => Some(Difference::Missing),
            };
            differences.extend(difference.map(|how| DifferentFile { kept, path, how }));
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
            return Difference::Trusted;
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
        kept: &FileVersion,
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
pub(super) fn fails_gate(
    checker: Checker<'_>,
    old: &Document,
    new: &Document,
    now: DateTime<Utc>,
) -> bool {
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
