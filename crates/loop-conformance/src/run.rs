//! Running the cases against an adapter.

use std::collections::{BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use crate::interrupt::interrupted;
use crate::step::Failure;
use crate::{Adapter, Case, CaseResult, Hello, Level, Outcome, Report, Suite, Tier};

/// After one operation times out this many times in a row, its remaining cases fail without being
/// run. After twice as many timeouts in a row across all operations, every remaining case does.
/// Otherwise a run could take hours.
const MOST_HANGS: usize = 3;

/// Which cases to run, and with what limits. The default runs them all.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Only the cases up to this level.
    pub level: Level,
    /// Only these tiers. Empty means all.
    pub tiers: Vec<Tier>,
    /// Only the cases whose id holds this text.
    pub filter: Option<String>,
    /// The ids of cases that are known to fail. Such a case counts as skipped if it fails, and as
    /// failed if it passes.
    pub known_failures: BTreeSet<String>,
    /// The most that the 95th percentile of a timed case may be.
    pub budget: Option<Duration>,
}

impl Suite {
    /// Runs the cases that the options select. A case is skipped if the adapter lacks one of its
    /// operations, or if the adapter's tzdb is too old. A panic in [`Adapter::call`] fails only
    /// that case.
    ///
    /// ```
    /// use loop_conformance::{Options, Reference, Suite, Tier};
    ///
    /// let mut options = Options::default();
    /// options.tiers = vec![Tier::E2e];
    /// let report = Suite::embedded()?.run(&mut Reference, &options);
    /// assert!(report.is_ok(), "{report}");
    /// # Ok::<(), loop_conformance::Error>(())
    /// ```
    pub fn run(&self, adapter: &mut dyn Adapter, options: &Options) -> Report {
        let selected = self.cases.iter().filter(|case| {
            case.level <= options.level
                && (options.tiers.is_empty() || options.tiers.contains(&case.tier))
                && options.filter.as_ref().is_none_or(|filter| case.id.contains(filter))
        });
        let hello = adapter.open().map_err(|error| format!("the adapter did not open: {error}"));
        let mut run =
            Session { suite: self, adapter, options, hangs: HashMap::new(), hangs_in_a_row: 0 };
        Report::new(
            selected
                .take_while(|_| !interrupted())
                .map(|case| run.result_of(case, &hello))
                .collect(),
        )
    }
}

struct Session<'a> {
    suite: &'a Suite,
    adapter: &'a mut dyn Adapter,
    options: &'a Options,
    hangs: HashMap<&'a str, usize>,
    hangs_in_a_row: usize,
}

impl<'a> Session<'a> {
    fn result_of(&mut self, case: &'a Case, hello: &Result<Hello, String>) -> CaseResult {
        let (start, mut p95) = (Instant::now(), None);
        let is_known = self.options.known_failures.contains(&case.id);
        let (status, message) = match hello.as_ref().map(|hello| skip_reason(case, hello)) {
            Err(cause) => (Outcome::Failed, Some(cause.clone())),
            Ok(Some(reason)) => (Outcome::Skipped, Some(reason)),
            Ok(None) => match self.steps(case, &mut p95) {
                Ok(()) if is_known => {
                    (Outcome::Failed, Some("it passes; remove it from the known failures".into()))
                }
                Ok(()) => (Outcome::Passed, None),
                Err(_) if is_known => (Outcome::Skipped, Some("it is a known failure".into())),
                Err(cause) => {
                    let clauses = self
                        .suite
                        .clauses
                        .iter()
                        .filter(|clause| case.clauses.contains(&clause.id));
                    let clauses: String = clauses
                        .map(|clause| format!("clause {}: {}\n", clause.id, clause.text))
                        .collect();
                    (Outcome::Failed, Some(clauses + &cause))
                }
            },
        };
        CaseResult {
            id: case.id.clone(),
            tier: case.tier,
            level: case.level,
            clauses: case.clauses.clone(),
            status,
            message,
            p95_ms: p95.map(|p95: Duration| p95.as_secs_f64() * 1e3),
            time: start.elapsed(),
        }
    }

    fn steps(&mut self, case: &'a Case, p95: &mut Option<Duration>) -> Result<(), String> {
        let folder =
            case.steps.iter().any(|step| step.uses_store()).then(tempfile::tempdir).transpose();
        let folder = folder.map_err(|error| format!("cannot create a data directory: {error}"))?;
        let folder = folder.as_ref().map_or("".as_ref(), tempfile::TempDir::path);

        for (index, step) in case.steps.iter().enumerate() {
            let hangs = self.hangs.entry(&step.op).or_default();
            if *hangs >= MOST_HANGS || self.hangs_in_a_row >= 2 * MOST_HANGS {
                return Err(format!(
                    "`{}` was not tried, since the adapter keeps hanging",
                    step.op
                ));
            }
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                step.run(self.adapter, folder, &self.suite.templates)
            }));
            let outcome = outcome.unwrap_or_else(|_| {
                Err(Failure {
                    message: format!("the adapter panicked in `{}`", step.op),
                    timed_out: false,
                })
            });
            let hung = outcome.as_ref().is_err_and(|failure| failure.timed_out);
            (*hangs, self.hangs_in_a_row) =
                if hung { (*hangs + 1, self.hangs_in_a_row + 1) } else { (0, 0) };
            *p95 = outcome
                .map_err(|failure| {
                    format!("step {} of {}\n{}", index + 1, case.steps.len(), failure.message)
                })?
                .max(*p95);
        }
        match p95.zip(self.options.budget) {
            Some((p95, budget)) if p95 > budget => {
                Err(format!("the 95th percentile is {p95:?}, past the budget of {budget:?}"))
            }
            _ => Ok(()),
        }
    }
}

/// Why a case must be skipped for this adapter, if it must.
fn skip_reason(case: &Case, hello: &Hello) -> Option<String> {
    if let Some(step) = case.steps.iter().find(|step| !hello.operations.contains(&step.op)) {
        return Some(format!("the adapter has no `{}`", step.op));
    }
    // Versions such as `2026f` sort as text, and an unknown one sorts first.
    let theirs =
        hello.tzdb.as_ref().filter(|version| version.starts_with(|c: char| c.is_ascii_digit()));
    case.tzdb
        .as_ref()
        .filter(|needed| Some(*needed) > theirs)
        .map(|needed| format!("it needs tzdb {needed} or later"))
}
