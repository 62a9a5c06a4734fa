//! Following records through their versions.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Finding, Result, Severity};

use super::drops::describe_drop;
use super::faults::collect;
use super::items::Item;
use super::trail::{Location, Step, Trail};
use crate::{Document, Policy};

/// One version of a record, for a [`History`].
///
/// ```
/// let version = loop_state::Version::parse(r#"{"loop_id": "deps"}"#, "state/deps.json")?;
/// assert_eq!(version.loop_id(), Some("deps"));
/// # Ok::<(), loop_state::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Version {
    record: Arc<Document>,
    file: Arc<str>,
}

impl Version {
    /// A record, and the name by which findings point to its file.
    pub fn new(record: Document, file: &str) -> Self {
        Self { record: record.into(), file: file.into() }
    }

    /// Reads a text as [`Document::parse`] does.
    ///
    /// # Errors
    /// Those of `Document::parse`.
    pub fn parse(text: &str, file: &str) -> Result<Self> {
        Ok(Self::new(Document::parse(text)?, file))
    }

    /// The record's text.
    pub fn as_str(&self) -> &str {
        self.record.as_str()
    }

    /// The loop that the record is for. A version that names none is not followed.
    pub fn loop_id(&self) -> Option<&str> {
        self.record.loop_id().map(str::trim)
    }
}

/// The open entries of some records, tracked across their versions for
/// [`Checker::history`](crate::Checker::history).
///
/// Records are matched by `loop_id`, whatever their files are called. If a version drops an entry,
/// the entry is reported until a later version restores, completes or retires it.
///
/// Clone a history where a branch forks, which is cheap. Call [`merge`](Self::merge) where branches
/// join.
///
/// ```
/// # use loop_state::{Checker, Code, Document, History, Policy, Timestamp, Version};
/// let record = |escalated: &str| {
///     Document::parse(&format!(
///         r#"{{"loop_id": "deps", "current_goal": "Stay fresh", "next_action": "Read advisories",
///             "escalated": [{escalated}], "unresolved_risks": [{{"risk": "arm64", "mitigation": "none yet"}}]}}"#
///     ))
/// };
/// let key = r#"{"item": "Key expired", "reason": "No access", "owner": "release team"}"#;
/// let (policy, now) = (Policy::default(), Timestamp::parse_instant("2026-06-01")?);
///
/// let mut history = History::new(&policy, now, Some("a1"), [Version::new(record("")?, "deps.json")]);
/// history.commit("b2", [Version::new(record(key)?, "deps.json")]);
/// history.commit("c3", [Version::new(record("")?, "moved.json")]);
///
/// let findings = Checker::new().history(&history).check(&record("")?);
/// assert_eq!(findings[0].code, Code::DroppedEscalation);
/// assert!(findings[0].message.contains("deps.json at b2, is gone since c3"));
/// # Ok::<(), loop_state::Error>(())
/// ```
#[derive(Clone)]
pub struct History<'a> {
    policy: &'a Policy,
    now: DateTime<Utc>,
    /// A loop has several heads between a merge and its commit.
    loops: BTreeMap<Arc<str>, Vec<Arc<Head>>>,
}

#[derive(Clone)]
struct Head {
    trail: Trail,
    /// The latest version and its commit. `None` for a loop that only an older baseline has.
    last: Option<(Version, Option<Arc<str>>)>,
}

impl<'a> History<'a> {
    /// Starts a history from a baseline: the records of `commit`, or uncommitted records if that is
    /// `None`.
    ///
    /// Later versions may drop an entry that is restricted under `policy`. They may also move
    /// `last_run` back if it was more than a day ahead of `now`.
    pub fn new(
        policy: &'a Policy,
        now: DateTime<Utc>,
        commit: Option<&str>,
        records: impl IntoIterator<Item = Version>,
    ) -> Self {
        let mut history = Self { policy, now, loops: BTreeMap::new() };
        for version in records {
            let Some(id) = version.loop_id() else { continue };
            let mut trail = Trail::default();
            trail.open(Step::new(&version.record, None, policy, Some(now)));
            let heads = history.loops.entry(id.into()).or_default();
            heads.push(Head { trail, last: Some((version, commit.map(Arc::from))) }.into());
        }
        history
    }

    /// Advances by one commit, given the records that it changed. For a merge commit, pass the
    /// records that differ from the first parent's. Deleted records need not be passed.
    pub fn commit(&mut self, commit: &str, changed: impl IntoIterator<Item = Version>) {
        let commit = Arc::from(commit);
        let changed: Vec<_> = changed.into_iter().collect();
        self.correct_ids(
            changed.iter().filter_map(|version| Some((&*version.file, version.loop_id()?))),
        );
        changed.into_iter().for_each(|version| self.advance(version, &commit));
        let merged = self.loops.values().filter(|heads| heads.len() > 1);
        let unchanged: Vec<_> =
            merged.filter_map(|heads| heads.iter().find_map(|head| head.last.clone())).collect();
        unchanged.into_iter().for_each(|(version, _)| self.advance(version, &commit));
    }

    /// Follows a loop whose id was mistyped or corrected, given the file and `loop_id` of each record
    /// that comes next. [`commit`](Self::commit) does this itself.
    ///
    /// A record inherits the history of the previous record in its file if their ids differ by a
    /// typo, or if the file returns to an id that it had before.
    pub fn correct_ids<'r>(&mut self, records: impl IntoIterator<Item = (&'r str, &'r str)>) {
        let by_file: HashMap<_, _> = records.into_iter().collect();
        let present: HashSet<_> = by_file.values().copied().collect();
        let files_of = |id: &str| {
            let heads = self.loops.get(id).into_iter().flatten();
            heads.filter_map(|head| Some(&*head.last.as_ref()?.0.file))
        };
        let heir = |old: &Arc<str>| {
            let (file, new) = files_of(old).find_map(|file| Some((file, *by_file.get(file)?)))?;
            let is_same_loop = is_typo(old, new) || files_of(new).any(|former| former == file);
            is_same_loop.then(|| (old.clone(), new))
        };
        let heirs: Vec<_> =
            self.loops.keys().filter(|id| !present.contains(&***id)).filter_map(heir).collect();
        for (old, new) in heirs {
            let heads = self.loops.remove(&old).unwrap_or_default();
            self.loops.entry(new.into()).or_default().extend(heads);
        }
    }

    /// Adds another parent of the next commit. An entry that is open or dropped on either side must
    /// still be accounted for, unless the other side has done so.
    pub fn merge(&mut self, other: Self) {
        for (id, theirs) in other.loops {
            let ours = self.loops.entry(id).or_default();
            for head in theirs {
                if !ours.iter().any(|known| Arc::ptr_eq(known, &head)) {
                    ours.push(head);
                }
            }
        }
    }

    /// Registers an older baseline, from which a branch that will be merged has forked. Entries
    /// that left the records between the two baselines are not reported as dropped by that branch.
    pub fn forgive(&mut self, older: &Self) {
        for (id, theirs) in &older.loops {
            let absent = || vec![Head { trail: Trail::default(), last: None }.into()];
            for ours in self.loops.entry(id.clone()).or_insert_with(absent) {
                theirs.iter().for_each(|head| Arc::make_mut(ours).trail.forgive(&head.trail));
            }
        }
    }

    /// Reports the entries that were lost with a deleted record. `is_deleted` gets a `loop_id`, and
    /// returns whether that loop's record is gone.
    pub fn deleted(&self, is_deleted: impl Fn(&str) -> bool) -> Vec<Finding> {
        let Ok(nothing) = Document::parse("{}") else { return Vec::new() };
        let mut findings = Vec::new();
        for (id, heads) in self.loops.iter().filter(|(id, _)| is_deleted(id)) {
            let Some((last, _)) = heads.iter().find_map(|head| head.last.as_ref()) else {
                continue;
            };
            let faults = collect(|mut faults| {
                for (Item { kept, .. }, gone) in self.trail_to(id, &nothing).dropped() {
                    let message = format_args!(
                        "{}, and no checked file holds the record of its loop; restore the record and close the entry first, or name the place to which it moved",
                        describe_drop(*kept, gone)
                    );
                    let path = format_args!("{}/{}", last.record.base(), kept.list());
                    faults.add(kept.code(), path, 0, message);
                }
            });
            let file = self.printable(&last.file);
            findings.extend(faults.into_iter().map(|mut fault| {
                fault.finding.file.clone_from(&file);
                fault.finding
            }));
        }
        findings
    }

    /// The warning for a version that cannot be read. No later commit can fix that version, so the
    /// versions before and after it are compared instead.
    pub fn unreadable(&self, commit: &str, file: &str) -> Finding {
        let message = format!(
            "at {commit} this file is not a readable record, so only the versions around it are compared; check that none of its entries were lost"
        );
        let mut finding = Finding::new(Code::InvalidState, "", message);
        (finding.severity, finding.file) = (Severity::Warning, self.printable(&file.into()));
        finding
    }

    /// The trail that a loop would have if `record` were its next version.
    pub(super) fn trail_to(&self, loop_id: &str, record: &Document) -> Trail {
        let heads = self.loops.get(loop_id).cloned().unwrap_or_default();
        self.close(heads, &Step::new(record, None, self.policy, Some(self.now)))
    }

    fn advance(&mut self, version: Version, commit: &Arc<str>) {
        let Some(id) = version.loop_id() else { return };
        let step = Step::new(&version.record, Some(commit.clone()), self.policy, Some(self.now));
        let (id, heads) = self.loops.remove_entry(id).unwrap_or_else(|| (id.into(), Vec::new()));
        let mut trail = self.close(heads, &step);
        trail.open(step);
        let head = Head { trail, last: Some((version, Some(commit.clone()))) };
        self.loops.insert(id, vec![head.into()]);
    }

    fn close(&self, heads: Vec<Arc<Head>>, step: &Step<'_>) -> Trail {
        let close = |Head { mut trail, last }| {
            if let Some((Version { record, file }, commit)) = last {
                trail.close(
                    &record,
                    || Location { file: self.printable(&file), commit: commit.clone() },
                    step,
                );
            }
            trail
        };
        let trails = heads.into_iter().map(Arc::unwrap_or_clone).map(close);
        trails.reduce(Trail::join).unwrap_or_default()
    }

    /// A file's name, unless the name itself is restricted.
    fn printable(&self, file: &Arc<str>) -> Option<Arc<str>> {
        self.policy.hits(file).is_empty().then(|| file.clone())
    }
}

/// Whether two ids differ only by case, punctuation, the prefix `loop_`, and up to two edits.
fn is_typo(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|id| {
        let letters: String = id.chars().filter(|c| c.is_alphanumeric()).take(200).collect();
        letters.to_lowercase()
    });
    old.trim_start_matches("loop") == new.trim_start_matches("loop")
        || strsim::osa_distance(&old, &new) <= 2
}

/// Leaves the records out, since they may be restricted.
impl fmt::Debug for History<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("History").field("loops", &self.loops.len()).finish_non_exhaustive()
    }
}
