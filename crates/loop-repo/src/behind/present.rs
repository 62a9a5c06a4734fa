//! A loop's files as they are now, in the form in which the journal keeps them.

use std::fs;
use std::path::{Path, PathBuf};

use loop_files::{Limit, read_bytes};
use loop_gate::job::Job;
use loop_gate::layout::{JOB_FILE, PROMPT_FILE, RUNS};
use loop_schema::LoopId;
use loop_schema::chrono::{DateTime, Utc};

use crate::folder::Snapshot;
use crate::journal::{Accepted, FileVersion, Role, stays_inside};
use crate::read::{Depth, RECENT};
use crate::series::{RunId, RunRecord};

impl Snapshot<'_> {
    /// When a loop's `runs` directory last changed.
    pub(super) fn runs_changed(&self, id: &LoopId) -> Option<std::time::SystemTime> {
        fs::metadata(self.listing.home(id).join(RUNS)).and_then(|it| it.modified()).ok()
    }

    /// The loop's record, state record, job, prompt and newest runs.
    pub(super) fn present_files(
        &self,
        id: &LoopId,
        accepted: &Accepted,
        runs: Option<&[RunRecord]>,
        now: DateTime<Utc>,
    ) -> Vec<FileVersion> {
        let home = self.listing.home(id);
        let record = self.listing.loop_file(id).ok().flatten().filter(|it| it.fault.is_none());
        let mut places =
            vec![(Role::Job, home.join(JOB_FILE)), (Role::Prompt, home.join(PROMPT_FILE))];
        places.extend(record.map(|record| (Role::Loop, record.path.clone())));
        places.extend(self.listing.state_path(id).map(|path| (Role::State, path)));
        let prompt = Job::read(&home.join(JOB_FILE)).ok().and_then(|job| job.prompt);
        let prompt = prompt.filter(|it| it != Path::new(PROMPT_FILE) && stays_inside(it));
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
            Some(FileVersion::new(role, self.relative(&path), bytes.ok()?))
        };
        places.into_iter().filter_map(read).collect()
    }
}

/// The [`RECENT`] newest runs, the runs that were marked ahead of time, and the run of the last
/// attempt.
fn newest(runs: &[RunRecord], now: DateTime<Utc>) -> Vec<(Role, PathBuf)> {
    let last = RunRecord::last_serial(runs);
    let mut runs: Vec<_> = runs.iter().collect();
    runs.sort_by(|a, b| (b.at, &b.key).cmp(&(a.at, &a.key)));
    let count = runs.iter().take_while(|run| run.at > now).count() + RECENT;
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
