//! Comparing a loop's files with the journal's accepted copy. A loop is *behind* if its files lack
//! something of that copy.

mod accept;
mod compare;
mod present;
mod put_back;

use std::path::PathBuf;

use loop_schema::LoopId;

use crate::journal::{Accepted, FileVersion, Role};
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
    Trusted,
    /// It is some other new version.
    Changed,
}

/// An accepted file that is not on disk as it was.
pub(crate) struct DifferentFile<'a> {
    pub(crate) kept: &'a FileVersion,
    /// Where the file is now, or where it was if it is missing.
    pub(crate) path: PathBuf,
    pub(crate) how: Difference,
}

pub(crate) struct Comparison<'a> {
    pub(crate) accepted: &'a Accepted,
    pub(crate) differences: Vec<DifferentFile<'a>>,
    /// The loop's files as they are now.
    pub(crate) present: Vec<FileVersion>,
    /// Whether some loop has an unsettled attempt, so that an agent may be the cause.
    during_attempt: bool,
}

impl<'a> Comparison<'a> {
    /// The files that make the loop behind. Between runs, a person may delete a job or a prompt.
    pub(crate) fn losses(&self) -> impl Iterator<Item = &DifferentFile<'a>> {
        self.differences.iter().filter(|DifferentFile { kept, how, .. }| {
            let is_loss =
                matches!(how, Difference::Missing | Difference::Damaged | Difference::Earlier);
            let is_record = !matches!(kept.role, Role::Job | Role::Prompt);
            is_loss && (is_record || self.may_be_restored() || self.is_gone())
        })
    }

    pub(crate) fn is_behind(&self) -> bool {
        self.losses().next().is_some()
    }

    /// Whether one of the losses is a file that can no longer be read.
    pub(crate) fn has_damage(&self) -> bool {
        self.losses().any(|file| file.how == Difference::Damaged)
    }

    /// Whether the next attempt that is settled puts back what is lost. Otherwise a person decides.
    pub(crate) fn may_be_restored(&self) -> bool {
        self.during_attempt && !self.accepted.is_held
    }

    /// Whether the whole loop was removed.
    pub(crate) fn is_gone(&self) -> bool {
        let is_core = |kept: &FileVersion| matches!(kept.role, Role::Loop | Role::State);
        let mut core = self.differences.iter().filter(|file| is_core(file.kept));
        !self.present.iter().any(is_core) && core.all(|file| file.how == Difference::Missing)
    }

    /// What a loop that is behind has lost, and what to type.
    pub(crate) fn explain(&self, id: &LoopId) -> String {
        let mut losses = self.losses().map(|DifferentFile { kept, path, how }| {
            let what = match (how, &kept.role) {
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
