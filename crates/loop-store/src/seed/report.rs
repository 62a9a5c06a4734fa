//! What seeding tells its caller.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use loop_schema::{Code, Error, Finding};
use serde::{Deserialize, Serialize};

/// If another process holds the directory's lock for this long, we treat the directory as
/// read-only.
pub(crate) const LOCK_TIMEOUT: Duration = Duration::from_secs(5);

/// What seeding did.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SeedReport {
    /// How many records were added.
    pub seeded: usize,
    /// How many records were skipped, because they are duplicates or have an error.
    pub skipped: usize,
    /// The skipped records, in the order in which they were offered.
    pub skipped_records: Vec<SkippedRecord>,
    /// The faults of the records that were offered.
    pub findings: Vec<Finding>,
}

/// A record that seeding did not add.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SkippedRecord {
    /// Its id, or the name of its file if it has none that can be read.
    pub id: String,
    /// `duplicate_id` or `duplicate_occurrence` if that is taken, or the code of its first error.
    #[cfg_attr(feature = "schemars", schemars(with = "String"))]
    pub reason: Code,
    /// The file that held it.
    pub file: Arc<str>,
    /// The reason, for people.
    pub message: String,
}

/// Something about seeding that the user should be told. `Display` gives it as a sentence.
///
/// [`Store::on_notice`](crate::Store::on_notice) registers a function that receives these.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// Another process holds the directory's lock, and seeding waits for it.
    LockHeld,
    /// The file had other hard links, which keep its old content.
    #[non_exhaustive]
    HardLinkSplit {
        /// How many.
        links: u64,
    },
    /// A read found no loops in the vault, and added the starter set.
    #[non_exhaustive]
    StarterAdded {
        /// The ids of the records that were added.
        ids: Vec<String>,
    },
    /// A read found no loops in the vault, and serves the starter set without storing it.
    #[non_exhaustive]
    StarterInMemory {
        /// Why the directory counts as not writable.
        cause: Error,
    },
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LockHeld => write!(
                f,
                "another process holds the data directory's lock; waiting up to {} seconds for it",
                LOCK_TIMEOUT.as_secs()
            ),
            Self::HardLinkSplit { links: 1 } => {
                f.write_str("the store had another hard link, which keeps the old content")
            }
            Self::HardLinkSplit { links } => {
                write!(f, "the store had {links} other hard links, which keep the old content")
            }
            Self::StarterAdded { ids } => write!(
                f,
                "the vault had no loops, so it was seeded with {} records of the starter set ({})",
                ids.len(),
                ids.join(", ")
            ),
            Self::StarterInMemory { cause } => write!(
                f,
                "the data directory is not writable, so the starter set is served from memory ({})",
                cause.message()
            ),
        }
    }
}
