//! A whole folder as a store in memory, for the queries that a Knowtation store has too.

use std::path::PathBuf;

use loop_json::Json;
use loop_schema::{Error, RecordKind, Result};
use loop_store::{Conventions, DEFAULT_VAULT, Scopes, Seeds, Store, View};

use crate::Folder;
use crate::read::{Damage, Listing, Record};
use crate::series::{PRUNED_BEFORE, due_from, instant};

impl Folder {
    /// The records that a caller with these scopes sees. This reads every run.
    ///
    /// # Errors
    /// Those of [`store`](Self::store).
    pub fn view(&self, scopes: Scopes) -> Result<View> {
        self.store()?.0.view(DEFAULT_VAULT, scopes)
    }

    /// The records as a store in memory, and an error for each one that is unreadable or invalid.
    ///
    /// # Errors
    /// [`Code::LimitExceeded`](crate::Code::LimitExceeded) if they are too large for a store.
    pub fn store(&self) -> Result<(Store, Vec<Error>)> {
        let (records, damage) = Listing::read(&self.root).into_all_records();
        let of_kind = |kind| records.iter().filter(move |record: &&Record| record.kind == kind);
        let lost = |kind| damage.iter().filter(|damage: &&Damage| damage.kind == kind).count();

        let mut conventions = Conventions::default();
        (conventions.sources_wake, conventions.has_no_classrooms) = (true, true);
        conventions.unreadable_loops = lost(RecordKind::Loop);
        conventions.unreadable_tasks = lost(RecordKind::Task);
        for record in of_kind(RecordKind::Loop) {
            let (Some(id), Ok(json)) = (&record.loop_id, Json::parse(&record.text)) else {
                continue;
            };
            let pruned_before = instant(json, PRUNED_BEFORE);
            conventions
                .due_from
                .extend(due_from(json).max(pruned_before).map(|at| (id.clone(), at)));
            conventions.recorded_from.extend(pruned_before.map(|at| (id.clone(), at)));
        }
        let kinds = [RecordKind::Loop, RecordKind::Task, RecordKind::Graph];
        let [loops, tasks, graphs] = kinds.map(|kind| of_kind(kind).map(|record| &*record.text));
        let store = Store::from_json_records(loops, tasks, graphs)
            .map_err(|error| error.in_file(&self.root))?;

        let faults = records.into_iter().filter_map(|record| record.fault);
        let errors = faults.chain(damage.into_iter().map(|damage| damage.error));
        Ok((store.with_conventions(conventions), errors.collect()))
    }

    /// The loops, graphs and tasks, to seed a Knowtation store with. An unreadable one is a finding
    /// of the seed report. Jobs and state records are left out.
    pub fn seeds(&self) -> Seeds {
        let (records, damage) = Listing::read(&self.root).into_all_records();
        let lost = damage.iter().filter_map(|damage| damage.error.file().map(PathBuf::from));
        let files: Vec<_> = records.into_iter().map(|record| record.path).chain(lost).collect();
        Seeds::from_files(files.iter().map(PathBuf::as_path))
    }
}
