//! Stores that have no file.

use std::sync::Arc;

use loop_json::Json;
use loop_schema::check::BucketKind;
use loop_schema::input::{Encoding, Limit, decode, record_text};
use loop_schema::{Code, Error, OrchestratorGraph, Result, Task, TaskLoop};
use serde::Serialize;

use super::{Backing, DEFAULT_VAULT, Store};
use crate::conventions::Conventions;
use crate::document::{Document, EMPTY_STORE};
use crate::seed::Seeds;

impl Store {
    /// A store in memory, from the bytes of a store file. Seeding it touches no file.
    ///
    /// ```
    /// # use loop_store::Store;
    /// let store = Store::from_bytes(r#"{"vaults": {"school": {"task_loops": []}}}"#)?;
    /// assert_eq!(store.vault_ids()?, ["school"]);
    /// # Ok::<(), loop_store::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::ParseError`], [`Code::InvalidStore`] or [`Code::LimitExceeded`], with the place.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let bytes = bytes.into();
        Limit::Store.admit(bytes.len() as u64)?;
        let (text, encoding) = decode(bytes)?;
        Self::from_text(text, encoding)
    }

    /// A store in memory, with the starter set in the default vault.
    ///
    /// ```
    /// assert!(loop_store::Store::starter()?.check()?.is_empty());
    /// # Ok::<(), loop_store::Error>(())
    /// ```
    ///
    /// # Errors
    /// None, unless the starter set that was embedded in this build is damaged.
    pub fn starter() -> Result<Self> {
        let store = Self::from_bytes(EMPTY_STORE)?;
        store.seed(DEFAULT_VAULT, &Seeds::starter()).map(|_| store)
    }

    /// A store in memory whose default vault holds these records, in this order.
    ///
    /// ```
    /// use loop_store::{Scopes, Store, loop_schema::TaskLoop};
    ///
    /// let plants: TaskLoop = serde_json::from_value(serde_json::json!({
    ///     "schema": "knowtation.task_loop/v0", "loop_id": "loop_plants", "kind": "personal",
    ///     "scope": "personal", "status": "active", "title": "Water the plants",
    ///     "workspace_id": "home", "recurrence": {"kind": "manual"}, "timezone": "UTC",
    ///     "boundary_policy": "observe_only", "memory_links": [],
    ///     "created": "2026-06-01T08:00:00Z", "updated": "2026-06-01T08:00:00Z",
    /// }))?;
    /// let view = Store::from_records(&[plants], &[], &[])?.view("default", Scopes::default())?;
    /// assert!(!view.schedule(&"loop_plants".parse()?)?.is_timed());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::LimitExceeded`] if a record, or the whole, is too large or too deep.
    pub fn from_records(
        loops: &[TaskLoop],
        tasks: &[Task],
        graphs: &[OrchestratorGraph],
    ) -> Result<Self> {
        let texts = [to_texts(loops)?, to_texts(tasks)?, to_texts(graphs)?];
        let [loops, tasks, graphs] = texts.each_ref().map(|texts| texts.iter().map(String::as_str));
        Self::from_json_records(loops, tasks, graphs)
    }

    /// Like [`from_records`](Self::from_records), from the JSON text of each record, such as the
    /// payload of one of Knowtation's gets. An invalid record is an invalid row, as in a file.
    ///
    /// ```
    /// # use loop_store::{Code, Store};
    /// let store = Store::from_json_records([r#"{"loop_id": "loop_plants"}"#], [], [])?;
    /// assert_eq!(store.check()?[0].code, Code::InvalidRecord);
    /// # Ok::<(), loop_store::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::ParseError`] or [`Code::LimitExceeded`], naming the record as in `task_loops[2]`.
    pub fn from_json_records<'a>(
        loops: impl IntoIterator<Item = &'a str>,
        tasks: impl IntoIterator<Item = &'a str>,
        graphs: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self> {
        let mut text = format!(r#"{{"vaults":{{"{DEFAULT_VAULT}":{{"#);
        push_bucket(&mut text, BucketKind::Tasks, tasks)?;
        text.push(',');
        push_bucket(&mut text, BucketKind::Loops, loops)?;
        text.push(',');
        push_bucket(&mut text, BucketKind::Graphs, graphs)?;
        Self::from_bytes(text + "}}}")
    }

    /// The store as a file that Knowtation reads: UTF-8 with no byte-order mark. It includes any
    /// seeded records.
    ///
    /// ```
    /// # use loop_store::{Seeds, Store};
    /// let store = Store::from_bytes("{}")?;
    /// store.seed("school", &Seeds::starter())?;
    /// assert_eq!(Store::from_bytes(store.to_bytes()?)?.vault_ids()?, ["school"]);
    /// # Ok::<(), loop_store::Error>(())
    /// ```
    ///
    /// # Errors
    /// The errors of [`view`](Self::view), if the store has a file that cannot be read.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(self.document(None)?.text.as_bytes().to_vec())
    }

    /// The same records, with queries that follow other rules than Knowtation's.
    #[must_use]
    pub fn with_conventions(self, conventions: Conventions) -> Self {
        Self { conventions: conventions.into(), ..self }
    }

    #[doc(hidden)]
    pub fn from_text(text: String, encoding: Encoding) -> Result<Self> {
        Ok(Self::of(Backing::Memory(Arc::new(Document::parse(text, encoding, None)?).into())))
    }
}

fn to_texts(records: &[impl Serialize]) -> Result<Vec<String>> {
    let texts: serde_json::Result<_> = records.iter().map(serde_json::to_string).collect();
    texts.map_err(|error| Error::new(Code::InvalidRecord, "record", error.to_string()))
}

fn push_bucket<'a>(
    text: &mut String,
    bucket: BucketKind,
    records: impl IntoIterator<Item = &'a str>,
) -> Result<()> {
    let name = bucket.name();
    text.extend(["\"", name, "\":["]);
    for (index, record) in records.into_iter().enumerate() {
        // Each text is parsed alone, so that none can close the list and add rows of its own.
        let record = record_text(record).and_then(|text| Ok(Json::parse(text)?));
        let record = record.map_err(|error| error.in_file(format!("{name}[{index}]")))?;
        text.extend([if index == 0 { "" } else { "," }, record.text()]);
        Limit::Store.admit(text.len() as u64)?;
    }
    text.push(']');
    Ok(())
}
