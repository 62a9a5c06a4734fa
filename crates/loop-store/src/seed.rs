//! Seeding: which records to add, and the store's text with them added.

mod report;
mod splice;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use loop_json::Json;
use loop_schema::check::BucketKind;
use loop_schema::check::Budget;
use loop_schema::input::{Limit, unbundle};
use loop_schema::{Code, Error, Finding, RecordKind, Result};

use crate::bucket::Field;
use crate::check::{Checked, Purpose, check_each, kind_of};
use crate::document::{Document, Vault};
use loop_files::{files_under, read_text};
pub(crate) use report::LOCK_TIMEOUT;
pub use report::{Notice, SeedReport, SkippedRecord};

/// Records for [`Store::seed`](crate::Store::seed), checked beforehand. A record with an error is
/// never written, and its findings go in the report.
///
/// ```
/// use loop_store::{Code, Seeds, Store};
///
/// let seeds = Seeds::from_texts([("plants.json", r#"{"loop_id": "loop_plants"}"#)]);
/// let skipped = Store::starter()?.seed("default", &seeds)?.skipped_records.remove(0);
/// assert_eq!((&*skipped.id, skipped.reason), ("loop_plants", Code::InvalidRecord));
/// # Ok::<(), loop_store::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Seeds {
    offered: Vec<Result<Seed, SkippedRecord>>,
    findings: Vec<Finding>,
}

/// A record with no error.
#[derive(Debug, Clone)]
struct Seed {
    file: Arc<str>,
    kind: RecordKind,
    id: String,
    /// `loop_ref` and `occurrence_key`.
    occurrence: Option<(String, String)>,
    /// Compact, with every token as it was spelled.
    json: String,
}

impl Seeds {
    /// The starter set: six loops, their graph, and one instance.
    pub fn starter() -> Self {
        Self::from_texts(unbundle(include_str!("seed/starter.bundle")))
    }

    /// Records as JSON texts, each with the name that its findings carry.
    pub fn from_texts<'a>(texts: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        Self::of(texts.into_iter().map(|(name, text)| (name, Ok(text))))
    }

    /// Every `.json` file in a directory and below it, each holding one loop, graph or task.
    ///
    /// ```
    /// # use loop_store::{Code, Seeds, Store};
    /// # let folder = tempfile::tempdir()?;
    /// std::fs::write(folder.path().join("cut.json"), "{")?;
    /// let report = Store::starter()?.seed("default", &Seeds::from_dir(&folder)?)?;
    /// assert_eq!((report.skipped, report.findings[0].code), (1, Code::ParseError));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::IoError`] if the directory cannot be listed, or holds a dangling link. A file that
    /// cannot be read is a finding.
    pub fn from_dir(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        if folder.is_file() {
            let message = "this is a file; name the directory that holds the records";
            return Err(Error::new(Code::IoError, "read", message).in_file(folder));
        }
        let paths: Vec<_> = files_under(folder, &["json"]).into_iter().collect::<Result<_>>()?;
        Ok(Self::from_files(paths.iter().map(AsRef::as_ref)))
    }

    /// The records in some files. A file that cannot be read is a finding of the seed report.
    pub fn from_files<'a>(paths: impl Iterator<Item = &'a Path>) -> Self {
        let read = |path: &'a Path| (path.to_string_lossy(), read_text(path, Limit::Record));
        let files: Vec<_> = paths.map(read).collect();
        Self::of(files.iter().map(|(name, read)| {
            (&**name, read.as_ref().map(|(text, _)| &**text).map_err(Error::clone))
        }))
    }

    /// The text of the store with the records that the vault lacks, or `None` if it lacks none.
    pub(crate) fn add_to(
        &self,
        store: &Document,
        vault_id: &str,
    ) -> Result<(Option<String>, SeedReport)> {
        let vault = store.vault(vault_id)?;
        let (absent, skipped_records) = self.partition(&vault);
        let rows: Vec<_> =
            absent.iter().map(|seed| (BucketKind::of(seed.kind), &*seed.json)).collect();
        let text = (!rows.is_empty()).then(|| splice::add(store, vault_id, &vault, &rows));
        if let Some(text) = &text {
            // Reading it back shows that the new text is within the limits, before it is written.
            let read = Limit::Store.admit(text.len() as u64).and_then(|()| Ok(Json::parse(text)?));
            read.map_err(|error| {
                let message = format!("with these records, the store would be {}", error.message());
                Error::new(error.code(), error.detail(), message)
            })?;
        }
        let (seeded, skipped) = (absent.len(), skipped_records.len());
        Ok((text, SeedReport { seeded, skipped, skipped_records, findings: self.findings.clone() }))
    }

    pub(crate) fn ids_added(&self, report: &SeedReport) -> Vec<String> {
        let is_added = |seed: &&Seed| report.skipped_records.iter().all(|it| it.file != seed.file);
        self.offered.iter().flatten().filter(is_added).map(|seed| seed.id.clone()).collect()
    }

    fn of<'a>(texts: impl Iterator<Item = (&'a str, Result<&'a str>)>) -> Self {
        let mut seeds = Self { offered: Vec::new(), findings: Vec::new() };
        // Each report gets a copy of the findings, so the limit on findings is lower than usual.
        for checked in
            check_each(texts, Purpose::Seeding, &|_| true, &mut Budget::default().share(4))
        {
            seeds.offered.push(Seed::new(&checked));
            seeds.findings.extend(checked.findings);
        }
        seeds
    }

    /// Splits the records into those to add and those to skip.
    fn partition(&self, vault: &Vault) -> (Vec<&Seed>, Vec<SkippedRecord>) {
        let instances = self.offered.iter().flatten().filter_map(|seed| seed.occurrence.as_ref());
        let loops: HashSet<_> = instances.map(|(id, _)| &**id).collect();
        let keys = |id| {
            let rows = vault.tasks.of_loop(id);
            rows.filter_map(move |row| Some((id, row.text(Field::OccurrenceKey)?)))
        };
        let taken: HashSet<_> = loops.into_iter().flat_map(keys).collect();
        let is_taken = |(id, key): &(String, String)| taken.contains(&(&**id, key.into()));

        let (mut absent, mut skipped, mut ids) = (Vec::new(), Vec::new(), HashSet::new());
        for offered in &self.offered {
            let seed = match offered {
                Ok(seed) => seed,
                Err(faulty) => {
                    skipped.push(faulty.clone());
                    continue;
                }
            };
            if vault.has_id(seed.kind, &seed.id) {
                skipped.push(seed.skip(Code::DuplicateId, "the vault has a record with this id"));
            } else if ids.contains(&seed.id) {
                skipped.push(seed.skip(Code::DuplicateId, "an earlier record to seed has this id"));
            } else if seed.occurrence.as_ref().is_some_and(is_taken) {
                let message = "the vault has a task with this `loop_ref` and `occurrence_key`";
                skipped.push(seed.skip(Code::DuplicateOccurrence, message));
            } else {
                ids.insert(&seed.id);
                absent.push(seed);
            }
        }
        (absent, skipped)
    }
}

impl Seed {
    fn new(checked: &Checked<'_>) -> Result<Self, SkippedRecord> {
        let members = checked.json.and_then(Json::members).unwrap_or_default();
        let text = |name| members.string(name).map(String::from);
        let (file, kind) = (Arc::clone(&checked.file), kind_of(&members));
        let id = kind.and_then(|kind| text(kind.id_field())).unwrap_or_else(|| file.to_string());
        let error = checked.findings.iter().find(|found| found.is_error());
        let (Some(record), Some(kind), None) = (checked.json, kind, error) else {
            let no_record = (Code::InvalidRecord, "this is not a loop, graph or task");
            let (reason, message) = error.map_or(no_record, |error| (error.code, &error.message));
            return Err(SkippedRecord { id, reason, file, message: message.into() });
        };
        let mut json = record.compact();
        // Knowtation refuses a loop or a task without this flag.
        if kind != RecordKind::Graph && members.get("truncated").is_none() {
            json.insert_str(json.len() - 1, ",\"truncated\":false");
        }
        json.shrink_to_fit();
        let occurrence =
            text("loop_ref").zip(text("occurrence_key")).filter(|_| kind == RecordKind::Task);
        Ok(Self { file, kind, id, occurrence, json })
    }

    fn skip(&self, reason: Code, message: &str) -> SkippedRecord {
        let (id, file) = (self.id.clone(), Arc::clone(&self.file));
        SkippedRecord { id, reason, file, message: message.into() }
    }
}
