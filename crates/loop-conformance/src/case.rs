//! Cases, and the clauses that they check.

use serde::{Deserialize, Serialize};

use crate::step::Step;

loop_schema::string_enum! {
    /// The seven tiers of the specifications' test matrices.
    Tier, "tier" {
        /// Ids, records, rules and projections, each alone.
        Unit = "unit",
        /// Seeding and reads, on a file.
        Integration = "integration",
        /// Whole journeys.
        E2e = "e2e",
        /// Many rows, caps and paging.
        Stress = "stress",
        /// Unique keys, daylight saving time, and nothing lost.
        DataIntegrity = "data-integrity",
        /// Reads, timed.
        Performance = "performance",
        /// Scopes and hostile input.
        Security = "security",
    }
}

loop_schema::string_enum! {
    /// Where a case's expected answer comes from. Each level includes the ones before it.
    #[derive(Default)]
    Level, "level" {
        /// A specification's own words.
        Spec = "spec",
        /// This project's decisions, where the specifications are silent.
        #[default]
        Contract = "contract",
    }
}

/// One check of an implementation.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Case {
    /// `tier/group/name`, which no release changes.
    pub id: String,
    /// Its tier.
    pub tier: Tier,
    /// Where its expected answer comes from.
    pub level: Level,
    /// The ids of the clauses that it checks.
    pub clauses: Vec<String>,
    /// The oldest tzdb that gives its answer, if an older one would not.
    pub tzdb: Option<String>,
    pub(crate) steps: Vec<Step>,
}

/// One requirement of a specification, or one of our decisions, in our own words.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Clause {
    /// Its name, such as `store.uniqueness`.
    pub id: String,
    /// What it says.
    pub text: String,
    /// Why no case can check it.
    pub out_of_scope: Option<String>,
}
