//! The result of a run: as a value, as JSON, as JUnit XML, and for people.

use std::collections::BTreeMap;
use std::time::Duration;
use std::{fmt, io};

use loop_schema::inert;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use serde::Serialize;

use crate::{Level, Tier};

/// The text report shows this many failures in full, and only the ids of the rest.
const SHOWN_IN_FULL: usize = 20;

loop_schema::string_enum! {
    /// How a case ended.
    Outcome, "outcome" {
        /// Every answer was right.
        Passed = "passed",
        /// An answer was wrong or did not come, or a known failure passed.
        Failed = "failed",
        /// The adapter does not support the case, or the case is a known failure.
        Skipped = "skipped",
    }
}

/// The result of a run. `Display` shows the failures and a table of the tiers.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// All tiers together.
    #[serde(flatten)]
    pub total: Counts,
    /// The counts of each tier that has a selected case.
    pub tiers: BTreeMap<Tier, Counts>,
    /// Each selected case.
    pub cases: Vec<CaseResult>,
}

/// How many cases ended in each way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// How many passed.
    pub passed: usize,
    /// How many failed.
    pub failed: usize,
    /// How many were skipped.
    pub skipped: usize,
}

/// The result of one case.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CaseResult {
    /// The case.
    pub id: String,
    /// Its tier.
    pub tier: Tier,
    /// Its level.
    pub level: Level,
    /// The ids of its clauses.
    pub clauses: Vec<String>,
    /// How it ended.
    pub status: Outcome,
    /// Why it was skipped; or the clause, the input and a diff of its failure.
    pub message: Option<String>,
    /// The 95th percentile of a timed case's calls, in milliseconds.
    pub p95_ms: Option<f64>,
    #[serde(skip)]
    pub(crate) time: Duration,
}

impl Report {
    pub(crate) fn new(cases: Vec<CaseResult>) -> Self {
        let (mut total, mut tiers) = (Counts::default(), BTreeMap::new());
        for case in &cases {
            for counts in [&mut total, tiers.entry(case.tier).or_default()] {
                match case.status {
                    Outcome::Passed => counts.passed += 1,
                    Outcome::Failed => counts.failed += 1,
                    Outcome::Skipped => counts.skipped += 1,
                }
            }
        }
        Self { total, tiers, cases }
    }

    /// Whether no case failed, and at least one passed.
    pub fn is_ok(&self) -> bool {
        self.total.failed == 0 && self.total.passed > 0
    }

    /// Writes JUnit XML, with one suite for each tier.
    ///
    /// # Errors
    /// If writing to `out` fails.
    pub fn write_junit(&self, out: impl io::Write) -> io::Result<()> {
        let mut report = quick_junit::Report::new("loop-conformance");
        for tier in self.tiers.keys() {
            let mut suite = TestSuite::new(tier.as_str());
            for case in self.cases.iter().filter(|case| case.tier == *tier) {
                let mut status = match case.status {
                    Outcome::Passed => TestCaseStatus::success(),
                    Outcome::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
                    Outcome::Skipped => TestCaseStatus::skipped(),
                };
                // XML cannot hold these two, even as references.
                let lines: Vec<_> = case
                    .lines()
                    .map(|line| line.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
                    .collect();
                status
                    .set_message(lines.first().map_or("", String::as_str))
                    .set_description(lines.join("\n"));
                let mut test = TestCase::new(&*case.id, status);
                test.set_classname(tier.as_str()).set_time(case.time);
                suite.add_test_case(test);
            }
            report.add_test_suite(suite);
        }
        report.serialize(out).map_err(io::Error::other)
    }
}

impl CaseResult {
    fn lines(&self) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
        self.message.as_deref().unwrap_or_default().lines().map(inert)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ended = |status| self.cases.iter().filter(move |case| case.status == status);
        let mut failures: Vec<_> = ended(Outcome::Failed).collect();
        // An adapter that did not open fails every case for the same reason.
        if failures.len() == self.cases.len() {
            failures.dedup_by_key(|case| &case.message);
        }
        for (index, case) in failures.into_iter().enumerate() {
            writeln!(f, "FAILED {} ({})", case.id, case.level)?;
            case.lines()
                .filter(|_| index < SHOWN_IN_FULL)
                .try_for_each(|line| writeln!(f, "    {line}"))?;
        }
        let mut reasons = BTreeMap::new();
        ended(Outcome::Skipped).for_each(|case| {
            *reasons.entry(case.message.as_deref().unwrap_or_default()).or_insert(0) += 1
        });
        reasons.iter().try_for_each(|(reason, count)| writeln!(f, "skipped {count}: {reason}"))?;
        for (case, p95) in self.cases.iter().filter_map(|case| Some((case, case.p95_ms?))) {
            writeln!(f, "p95 {p95:.2} ms: {}", case.id)?;
        }

        writeln!(f, "\n{:<16}{:>8}{:>8}{:>9}", "tier", "passed", "failed", "skipped")?;
        for (name, counts) in self
            .tiers
            .iter()
            .map(|(tier, counts)| (tier.as_str(), counts))
            .chain([("all", &self.total)])
        {
            writeln!(f, "{name:<16}{:>8}{:>8}{:>9}", counts.passed, counts.failed, counts.skipped)?;
        }
        if self.total.passed == 0 {
            writeln!(f, "\nNo case passed, so the run fails.")
        } else {
            Ok(())
        }
    }
}
