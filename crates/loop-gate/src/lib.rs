#![doc = include_str!("../README.md")]

#[doc(hidden)]
pub mod input;
pub mod job;
#[doc(hidden)]
pub mod layout;

mod audit;
mod files;
mod folder;
mod git;
mod jobs;
mod leaks;
mod list;
mod listing;
mod logs;
mod moves;
mod past;
mod range;
mod schedules;
mod scope;
mod selection;
mod since;
mod staged;

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Finding, Result};
use loop_state::Checker;
use loop_store::Store;

pub use audit::{read as read_audit, read_if_any as read_audit_if_any};
use files::Files;
use jobs::Jobs;
pub use list::Listed;
use past::Past;

/// What to check, and against what. This is `loops check` as a library.
///
/// ```no_run
/// # use loop_gate::Gate;
/// let mut gate = Gate::new(std::time::SystemTime::now().into());
/// gate.paths.push(".loops".into());
/// gate.since = Some("origin/main".into());
/// for finding in gate.check()? {
///     println!("{finding}");
/// }
/// # Ok::<(), loop_schema::Error>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Gate<'a> {
    /// Stores, records, state files, or directories of them. With none, `records` or else
    /// `store` is checked.
    pub paths: Vec<PathBuf>,
    /// A records folder, which is checked as a whole if `paths` is empty. Each of its recurring
    /// loops must have a state record, and each of its files is searched for restricted content.
    pub records: Option<PathBuf>,
    /// A directory that must hold a state record for each recurring loop.
    pub states: Option<PathBuf>,
    /// The previous state record, or a directory of them.
    pub previous: Option<PathBuf>,
    /// A Git ref, from which each state record is followed. It takes precedence over `previous`.
    pub since: Option<String>,
    /// Whether to check files as they are staged in Git, and not as they are on disk.
    pub staged: bool,
    /// Log files, or directories of them, which must hold no restricted content.
    pub logs: Vec<PathBuf>,
    /// Policy files, which name the content that is restricted.
    pub policies: Vec<PathBuf>,
    /// A file or a directory of audit records, in which evidence must be found.
    pub audit: Option<PathBuf>,
    /// A state record is stale if its last run is longer ago than this.
    pub max_age: Option<Duration>,
    /// The current time.
    pub now: DateTime<Utc>,
    /// Opens the store to check if no path names one. By default it is the starter set.
    pub store: &'a dyn Fn() -> Result<Store>,
    /// Opens a store in which to look up schedules, which tell whether a state record is stale. It
    /// is used only if there is no `records`.
    pub schedules: Option<&'a dyn Fn() -> Result<Store>>,
    /// The vault in which a schedule is looked up first.
    pub vault: String,
    /// Receives remarks that are not findings, such as that a file was skipped.
    pub note: &'a dyn Fn(&str),
}

type Notes<'a> = &'a dyn Fn(&str);

impl Gate<'_> {
    /// A gate with no paths and no options.
    pub fn new(now: DateTime<Utc>) -> Self {
        Self {
            paths: Vec::new(),
            records: None,
            states: None,
            previous: None,
            since: None,
            staged: false,
            logs: Vec::new(),
            policies: Vec::new(),
            audit: None,
            max_age: None,
            now,
            store: &Store::starter,
            schedules: None,
            vault: "default".into(),
            note: &|_| {},
        }
    }

    /// The records folder, if it is what is being checked.
    fn whole_folder(&self) -> Option<&PathBuf> {
        self.records.as_ref().filter(|_| self.checks_default())
    }

    /// The paths that were given, or else the records folder.
    fn roots(&self) -> impl Iterator<Item = &PathBuf> {
        self.paths.iter().chain(self.whole_folder())
    }

    /// Whether nothing is named, so that the records folder or the store is checked.
    fn checks_default(&self) -> bool {
        let is_about_state =
            self.states.is_some() || self.previous.is_some() || self.since.is_some();
        self.paths.is_empty() && (self.logs.is_empty() || is_about_state)
    }

    /// Every finding.
    ///
    /// # Errors
    /// The first input that cannot be read, or Git history that is missing.
    pub fn check(&self) -> Result<Vec<Finding>> {
        self.stream(|files| files.collect::<Result<Vec<_>>>()).map(|files| files.concat())
    }

    /// Checks one file at a time. `take` gets the findings of each, or why it could not be read.
    ///
    /// # Errors
    /// Those of `take`. Also fails if a policy, an audit file, the previous records or the Git
    /// history cannot be read.
    pub fn stream<T>(
        &self,
        take: impl FnOnce(&mut dyn Iterator<Item = Result<Vec<Finding>>>) -> Result<T>,
    ) -> Result<T> {
        let (policy, warnings) = input::policies(&self.policies)?;
        let audit = self.audit.as_deref().map(|path| audit::read(path, self.note)).transpose()?;
        let files = Files::read(self, &policy, warnings);
        let past = Past::read(self, &files, &policy)?;

        let checker = Checker::new().policy(&policy).now(self.now);
        let checker = audit.as_ref().map_or(checker, |index| checker.audit_index(index));
        let checker = self.max_age.map_or(checker, |age| checker.max_age(age));
        take(&mut Jobs::new(self, files, checker, &past, &policy)?)
    }
}

impl fmt::Debug for Gate<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gate").field("paths", &self.paths).finish_non_exhaustive()
    }
}
