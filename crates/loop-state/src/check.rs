//! The checker.

mod change;
mod drops;
mod duplicates;
mod evidence;
mod faults;
mod fields;
mod history;
mod items;
mod matching;
mod misplaced;
mod restricted;
mod time;
mod trail;
mod typed;

use std::fmt;
use std::time::Duration;

use loop_schema::check::{Fault, Faults, locate};
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Finding, Report, Severity};

use crate::{AuditIndex, Document, Policy};
pub use duplicates::Duplicates;
use evidence::Audit;
use faults::{add_at_field, collect};
pub use history::{History, Version};
pub(crate) use matching::{fold, subject};
pub(crate) use restricted::Scan;
use time::Clock;
pub use time::is_future;
pub(crate) use time::last_run;
use trail::{Location, Step, Trail};

/// Checks records against the five rules. The builder methods add further checks.
///
/// ```
/// # use loop_state::{AuditIndex, Checker, Code, Document};
/// let record = Document::parse(
///     r#"{"loop_id": "triage", "current_goal": "Green CI", "next_action": "Read the log",
///         "completed": [{"item": "Sort failures", "evidence": "audit:exec-0413"}],
///         "unresolved_risks": [{"risk": "Flaky test", "mitigation": "none yet"}]}"#,
/// )?;
/// assert_eq!(Checker::new().check(&record), []);
///
/// let index = AuditIndex::parse("exec-0412\n")?;
/// let findings = Checker::new().audit_index(&index).check(&record);
/// assert_eq!(findings[0].code, Code::UnresolvedEvidence);
/// assert_eq!((findings[0].path.as_str(), findings[0].line), ("/completed/0/evidence", Some(2)));
/// # Ok::<(), loop_state::Error>(())
/// ```
#[derive(Clone, Copy, Default)]
#[must_use]
pub struct Checker<'a> {
    past: Option<Past<'a>>,
    policy: Option<&'a Policy>,
    audit: Option<Audit<'a>>,
    clock: Clock<'a>,
}

#[derive(Debug, Clone, Copy)]
enum Past<'a> {
    Previous(&'a Document),
    History(&'a History<'a>),
}

impl<'a> Checker<'a> {
    /// A checker of the five rules, which knows the built-in kinds of secret.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also compares with the previous record, so that escalations, work and risks cannot vanish.
    /// Errors in the previous record itself are not reported.
    ///
    /// ```
    /// # use loop_state::{Checker, Code, Document};
    /// let before = Document::parse(r#"{"in_progress": [{"item": "Bump serde"}]}"#)?;
    /// let drops = |note: &str| {
    ///     let record = Document::parse(&format!(r#"{{"lessons_learned": [{{"note": "{note}"}}]}}"#))?;
    ///     let findings = Checker::new().previous(&before).check(&record);
    ///     Ok::<_, loop_state::Error>(findings.iter().any(|found| found.code == Code::DroppedWork))
    /// };
    /// assert!(!drops("Bump serde: nothing needs it")?);
    /// assert!(drops("Bump serde_json on Mondays")?);
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    pub fn previous(self, previous: &'a Document) -> Self {
        Self { past: Some(Past::Previous(previous)), ..self }
    }

    /// Also compares with all earlier versions of the same loop's record, in place of a
    /// [`previous`](Self::previous) one. [`History`] has an example.
    pub fn history(self, history: &'a History<'a>) -> Self {
        Self { past: Some(Past::History(history)), ..self }
    }

    /// Also looks for the content of the policy's sources.
    pub fn policy(self, policy: &'a Policy) -> Self {
        Self { policy: Some(policy), ..self }
    }

    /// Also requires each claim to cite a reference that `lookup` knows. For `audit:exec-0412`,
    /// `lookup` is called with that text and then with `exec-0412`.
    pub fn audit(self, lookup: &'a dyn Fn(&str) -> bool) -> Self {
        Self { audit: Some(Audit::Lookup(lookup)), ..self }
    }

    /// Like [`audit`](Self::audit), but an index also knows which gates failed, and recognises ids
    /// of any shape.
    pub fn audit_index(self, index: &'a AuditIndex) -> Self {
        Self { audit: Some(Audit::Index(index)), ..self }
    }

    /// Sets the current time. Without it, the checks for a stale record and for a `last_run` in the
    /// future are skipped.
    pub fn now(self, now: DateTime<Utc>) -> Self {
        Self { clock: Clock { now: Some(now), ..self.clock }, ..self }
    }

    /// A record is stale if its `last_run` is longer ago than this.
    pub fn max_age(self, age: Duration) -> Self {
        Self { clock: Clock { max_age: Some(age), ..self.clock }, ..self }
    }

    /// A record is stale once two occurrences of its loop have passed since its `last_run`.
    /// `next_after` returns the first occurrence strictly after an instant. Call this only for an
    /// active loop.
    pub fn schedule(self, next_after: &'a dyn Fn(DateTime<Utc>) -> Option<DateTime<Utc>>) -> Self {
        Self { clock: Clock { next_after: Some(next_after), ..self.clock }, ..self }
    }

    /// Whether [`check`](Self::check) would warn of [`Code::StaleState`]. A loop that has never run,
    /// or has met a stop condition, is not stale.
    ///
    /// ```
    /// # use loop_state::chrono::TimeDelta;
    /// # use loop_state::{Checker, Document, Timestamp};
    /// # use std::time::Duration;
    /// let record = Document::parse(r#"{"last_run": "2026-06-01T09:00:00Z"}"#)?;
    /// let checker = Checker::new().now(Timestamp::parse_instant("2026-06-04")?);
    /// assert!(!checker.is_stale(&record));
    /// assert!(checker.max_age(Duration::from_secs(86_400)).is_stale(&record));
    /// assert!(checker.schedule(&|after| Some(after + TimeDelta::days(1))).is_stale(&record));
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    pub fn is_stale(&self, record: &Document) -> bool {
        self.clock.staleness(record).is_some()
    }

    /// Returns every finding, in the order of the text. Findings never quote a value from the
    /// record or from an earlier version.
    pub fn check(&self, record: &Document) -> Vec<Finding> {
        locate(&record.text, self.faults(record))
    }

    /// Applies rule 1: a loop that recurs may run only if it has a record without errors.
    ///
    /// ```
    /// # use loop_state::{Checker, Code};
    /// assert!(Checker::new().admit(false, None).ok);
    /// assert_eq!(Checker::new().admit(true, None).findings[0].code, Code::MissingState);
    /// ```
    pub fn admit(&self, recurs: bool, record: Option<&Document>) -> Report {
        let findings = match record {
            _ if !recurs => Vec::new(),
            Some(record) => self.check(record),
            None => vec![Finding::new(
                Code::MissingState,
                "",
                "rule 1: the loop recurs, and has no state record; write one",
            )],
        };
        Report::new(findings, Severity::Error)
    }

    pub(crate) fn faults(&self, record: &Document) -> Vec<Fault> {
        collect(|faults| self.gather(record, faults))
    }

    fn gather(&self, record: &Document, mut faults: Faults<'_>) {
        let built_in = Policy::default();
        let policy = self.policy.unwrap_or(&built_in);
        let scan = Scan::new(&record.text, policy);
        fields::check(record, &scan, self.audit, &mut faults);
        scan.report(&record.root, &mut faults);
        self.clock.check(record, &mut faults);
        match (self.past, record.loop_id()) {
            (Some(Past::Previous(previous)), _) => {
                self.compare(previous, record, policy, &mut faults)
            }
            (Some(Past::History(history)), Some(id)) => {
                drops::report(&history.trail_to(id.trim(), record), record, &mut faults)
            }
            (Some(Past::History(_)), None) | (None, _) => {}
        }
    }

    fn compare(
        &self,
        previous: &Document,
        record: &Document,
        policy: &Policy,
        faults: &mut Faults<'_>,
    ) {
        let ids = previous.loop_id().zip(record.loop_id());
        if ids.is_some_and(|(old, new)| old.trim() != new.trim()) {
            let message = "the previous record is another loop's; compare with this loop's own";
            return add_at_field(faults, Code::StateMismatch, record, "loop_id", message);
        }
        let [before, after] = Step::pair([previous, record], policy, self.clock.now);
        let mut trail = Trail::default();
        trail.open(before);
        trail.close(previous, Location::default, &after);
        drops::report(&trail, record, faults);
    }
}

impl fmt::Debug for Checker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut checker = f.debug_struct("Checker");
        checker.field("past", &self.past).field("policy", &self.policy).finish_non_exhaustive()
    }
}
