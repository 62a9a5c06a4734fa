//! Seeding: which records to add, and the store's text with them added.

mod splice;
mod write;

use std::collections::HashSet;
use std::path::Path;

use loop_schema::internal::{Encoding, Json, Limit, unbundle};
use loop_schema::{Code, Error, Finding, RecordKind, Result};
use serde::Serialize;

use crate::bucket::Field;
use crate::check::{check_each, kind_of};
use crate::document::{Document, Vault};
use crate::file::{files_under, read_text};
pub(crate) use write::{Failure, seed_file};

/// Records for [`Store::seed`](crate::Store::seed), checked beforehand. One with an error is never
/// written, and its findings go in the report.
#[derive(Debug, Clone)]
pub struct Seeds {
    records: Vec<Seed>,
    offered: usize,
    findings: Vec<Finding>,
}

/// What seeding did.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SeedReport {
    /// How many records were added.
    pub seeded: usize,
    /// How many were not: the vault has their id or their occurrence, or they have an error.
    pub skipped: usize,
    /// The faults of the records that were offered.
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone)]
struct Seed {
    kind: RecordKind,
    id: String,
    /// `loop_ref` and `occurrence_key`.
    occurrence: Option<(String, String)>,
    /// Compact, with every token as it was spelt.
    json: String,
}

impl Seeds {
    /// The starter set: six loops, their graph, and one instance.
    pub fn starter() -> Self {
        Self::from_texts(unbundle(include_str!("seed/starter.bundle")))
    }

    /// Records as JSON texts, each with the name that its findings carry.
    pub fn from_texts<'a>(texts: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let checked = check_each(texts);
        let mut seeds = Self { records: Vec::new(), offered: checked.len(), findings: Vec::new() };
        for (json, findings) in checked {
            if !findings.iter().any(Finding::is_error) {
                seeds.records.extend(json.and_then(Seed::new));
            }
            seeds.findings.extend(findings);
        }
        seeds
    }

    /// Every `.json` file in a folder and below it, each holding one loop, graph or task.
    ///
    /// # Errors
    /// [`Code::IoError`] if the folder cannot be listed. A file that cannot be read is a finding.
    pub fn from_dir(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        if folder.is_file() {
            let message = "this is a file; name the folder that holds the records";
            return Err(Error::new(Code::IoError, "read", message).in_file(folder));
        }
        let (mut texts, mut unread) = (Vec::new(), Vec::new());
        for path in files_under(folder, &["json"]) {
            let path = path?;
            match read_text(&path, Limit::Record) {
                Ok((text, _)) => texts.push((path.to_string_lossy().into_owned(), text)),
                Err(error) => unread.push(Finding::from(&error)),
            }
        }
        let mut seeds = Self::from_texts(texts.iter().map(|(name, text)| (&**name, &**text)));
        seeds.offered += unread.len();
        seeds.findings.extend(unread);
        Ok(seeds)
    }

    pub(crate) fn report(&self, seeded: usize) -> SeedReport {
        SeedReport { seeded, skipped: self.offered - seeded, findings: self.findings.clone() }
    }

    /// The store with the records that the vault lacks, and their number. `None` if it lacks none.
    pub(crate) fn add_to(
        &self,
        store: &Document,
        vault_id: &str,
    ) -> Result<Option<(Document, usize)>> {
        let vault = store.vault(vault_id)?;
        let absent = self.absent_from(&vault);
        if absent.is_empty() {
            return Ok(None);
        }
        let text = splice::add(store, vault_id, &vault, &absent);
        // Reading it back shows that the new text is within the limits, before anything is written.
        let seeded = Limit::Store
            .admit(text.len() as u64)
            .and_then(|()| Document::parse(text, Encoding::Utf8, None))
            .map_err(|error| {
                let message = format!("with these records, the store would be {}", error.message());
                Error::new(error.code(), error.detail(), message)
            })?;
        Ok(Some((seeded, absent.len())))
    }

    fn absent_from(&self, vault: &Vault) -> Vec<&Seed> {
        let loops: HashSet<_> =
            self.records.iter().filter_map(|seed| Some(&*seed.occurrence.as_ref()?.0)).collect();
        let keys = |id| {
            vault
                .tasks
                .of_loop(id)
                .filter_map(move |row| Some((id, row.text(Field::OccurrenceKey)?)))
        };
        let taken: HashSet<_> = loops.into_iter().flat_map(keys).collect();
        let is_free = |seed: &&Seed| {
            !vault.has_id(seed.kind, &seed.id)
                && seed
                    .occurrence
                    .as_ref()
                    .is_none_or(|(id, key)| !taken.contains(&(&**id, key.into())))
        };
        self.records.iter().filter(is_free).collect()
    }
}

impl Seed {
    fn new(record: Json<'_>) -> Option<Self> {
        let members = record.members()?;
        let kind = kind_of(&members)?;
        let text = |name| members.string(name).map(String::from);
        let mut json = record.compact();
        // Knowtation refuses a loop or a task without this flag.
        if kind != RecordKind::Graph && members.get("truncated").is_none() {
            json.insert_str(json.len() - 1, ",\"truncated\":false");
        }
        let occurrence =
            text("loop_ref").zip(text("occurrence_key")).filter(|_| kind == RecordKind::Task);
        Some(Self { kind, id: text(kind.id_field())?, occurrence, json })
    }
}
