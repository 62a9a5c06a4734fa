//! One version of a store's text, and where its vaults and buckets stand.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use loop_rrule::Schedule;
use loop_schema::internal::{Encoding, Json, Members, Reader};
use loop_schema::{Code, Error, OrchestratorGraph, RecordKind, Result, TaskLoop, TaskSummary};
use serde_json::Value;

use crate::bucket::{Bucket, Record};
use crate::span::Span;

/// The buckets that hold our records, in the order of the specification.
pub(crate) const BUCKETS: [(&str, RecordKind); 3] = [
    ("tasks", RecordKind::Task),
    ("task_loops", RecordKind::Loop),
    ("orchestrator_graphs", RecordKind::Graph),
];

/// What a missing file stands for.
pub(crate) const EMPTY_STORE: &str = "{\n  \"vaults\": {}\n}\n";

/// A text that is valid JSON, and an object of vaults.
pub(crate) struct Document {
    pub(crate) text: Arc<String>,
    pub(crate) encoding: Encoding,
    root: Span,
    vaults: Option<Span>,
    entries: BTreeMap<Box<str>, Entry>,
}

/// Where a vault stands.
struct Entry {
    span: Span,
    /// The values of [`BUCKETS`], and then of `runs`.
    parts: [Span; 4],
    index: OnceLock<Arc<Vault>>,
}

impl Document {
    /// Validates the text. The vault that is `wanted` is indexed in the same pass, and any other
    /// when it is first asked for.
    pub(crate) fn parse(text: String, encoding: Encoding, wanted: Option<&str>) -> Result<Self> {
        let text = Arc::new(text);
        let mut reader = Reader::new(&text, 0);
        let (mut vaults, mut entries, mut keys) = (None, BTreeMap::new(), 0);
        let root = object_or_value(&mut reader, |reader, key| {
            keys += 1;
            if key != "vaults" {
                return reader.value().map(drop);
            }
            entries.clear();
            vaults = Some(object_or_value(reader, |reader, name| {
                let mut vault = (wanted == Some(name)).then(|| Vault::absent(&text));
                let (span, parts) = read_vault(reader, vault.as_mut())?;
                let index = vault.map_or_else(OnceLock::new, |vault| Arc::new(vault).into());
                entries.insert(name.into(), Entry { span, parts, index });
                Ok(())
            })?);
            Ok(())
        })?;
        reader.finish()?;

        expect(b'{', "a store", root, &text)?;
        match vaults {
            Some(vaults) => expect(b'{', "`vaults`", vaults, &text)?,
            None if keys == 0 => {}
            None => {
                let message =
                    "this is no store, since it has no `vaults`; a store is `{\"vaults\": {…}}`";
                return Err(misshapen(message.into(), root, &text));
            }
        }
        let (root, vaults) = (Span::of(root), vaults.map(Span::of));
        Ok(Self { text, encoding, root, vaults, entries })
    }

    pub(crate) fn root(&self) -> Json<'_> {
        self.root.json(&self.text)
    }

    /// The object of vaults, which only the store `{}` lacks.
    pub(crate) fn vaults(&self) -> Option<Json<'_>> {
        self.vaults.map(|span| span.json(&self.text))
    }

    /// The name and value of every vault, with the values of its [`BUCKETS`] and of its `runs`.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, Json<'_>, [Option<Json<'_>>; 4])> {
        let part = |span: Span| (span != Span::default()).then(|| span.json(&self.text));
        self.entries
            .iter()
            .map(move |(name, entry)| (&**name, entry.span.json(&self.text), entry.parts.map(part)))
    }

    pub(crate) fn entry(&self, vault_id: &str) -> Option<Json<'_>> {
        self.entries.get(vault_id).map(|entry| entry.span.json(&self.text))
    }

    /// The rows of a vault, of which an absent one has none.
    pub(crate) fn vault(&self, vault_id: &str) -> Result<Arc<Vault>> {
        let Some(Entry { span, index, .. }) = self.entries.get(vault_id) else {
            return Ok(Arc::new(Vault::absent(&self.text)));
        };
        let json = span.json(&self.text);
        expect(b'{', "a vault", json, &self.text)?;
        let vault = index.get_or_init(|| {
            let mut vault = Vault::absent(&self.text);
            // The text was validated as a whole, so reading a part again cannot fail.
            let _ = read_vault(&mut Reader::new(&self.text, json.span().start), Some(&mut vault));
            Arc::new(vault)
        });
        for (name, kind) in BUCKETS {
            vault.bucket(kind).map_or(Ok(()), |rows| expect(b'[', name, rows, &self.text))?;
        }
        Ok(Arc::clone(vault))
    }
}

/// Leaves the text out, since it holds rows of every scope.
impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document").field("bytes", &self.text.len()).finish_non_exhaustive()
    }
}

/// The rows of one vault, of every scope.
pub(crate) struct Vault {
    pub(crate) loops: Bucket<Loop>,
    pub(crate) graphs: Bucket<OrchestratorGraph>,
    pub(crate) tasks: Bucket<TaskSummary>,
}

impl Vault {
    fn absent(text: &Arc<String>) -> Self {
        Self {
            loops: Bucket::absent(text, RecordKind::Loop),
            graphs: Bucket::absent(text, RecordKind::Graph),
            tasks: Bucket::absent(text, RecordKind::Task),
        }
    }

    pub(crate) fn bucket(&self, kind: RecordKind) -> Option<Json<'_>> {
        match kind {
            RecordKind::Loop => self.loops.json(),
            RecordKind::Graph => self.graphs.json(),
            _ => self.tasks.json(),
        }
    }

    /// Whether any row has this id, even a hidden or a damaged one.
    pub(crate) fn has_id(&self, kind: RecordKind, id: &str) -> bool {
        match kind {
            RecordKind::Loop => self.loops.with_id(id).next().is_some(),
            RecordKind::Graph => self.graphs.with_id(id).next().is_some(),
            _ => self.tasks.with_id(id).next().is_some(),
        }
    }

    /// Whether the list of loops has any row, even a hidden or a damaged one.
    pub(crate) fn has_loops(&self) -> bool {
        self.loops.json().is_some_and(|rows| Reader::new(rows.text(), 1).peek() != Some(b']'))
    }
}

/// A valid row of `task_loops`.
#[derive(Debug)]
pub(crate) struct Loop {
    pub(crate) record: TaskLoop<Value>,
    schedule: OnceLock<Result<Schedule>>,
}

impl Loop {
    pub(crate) fn schedule(&self) -> Result<&Schedule, &Error> {
        self.schedule.get_or_init(|| Schedule::try_from(&self.record)).as_ref()
    }
}

impl Record for Loop {
    fn of_row(row: Json<'_>, _: &Members<'_>) -> Option<Self> {
        Some(Self { record: row.decode().ok()?, schedule: OnceLock::new() })
    }
}

impl Record for OrchestratorGraph {
    fn of_row(row: Json<'_>, _: &Members<'_>) -> Option<Self> {
        row.decode().ok()
    }
}

impl Record for TaskSummary {
    fn of_row(_: Json<'_>, members: &Members<'_>) -> Option<Self> {
        Self::of_row(members)
    }
}

/// Fails unless a part of the store opens with the bracket that its type needs.
fn expect(bracket: u8, name: &str, value: Json<'_>, text: &str) -> Result<()> {
    misfit(bracket, name, value).map_or(Ok(()), |message| Err(misshapen(message, value, text)))
}

pub(crate) fn misfit(bracket: u8, name: &str, value: Json<'_>) -> Option<String> {
    (value.first() != bracket).then(|| match bracket {
        b'[' => format!("`{name}` must be a list, not {}; write [] for none", value.type_name()),
        _ => format!("{name} must be an object, not {}", value.type_name()),
    })
}

fn misshapen(message: String, value: Json<'_>, text: &str) -> Error {
    Error::new(Code::InvalidStore, "shape", message).at_offset(text, value.span().start)
}

/// Finds a vault's parts, and indexes its rows too if it is given a place for them.
fn read_vault(reader: &mut Reader<'_>, mut rows: Option<&mut Vault>) -> Result<(Span, [Span; 4])> {
    let mut parts = [Span::default(); 4];
    let vault = object_or_value(reader, |reader, key| {
        let part =
            BUCKETS.iter().map(|(name, _)| *name).chain(["runs"]).position(|name| name == key);
        let value = match (part.and_then(|part| BUCKETS.get(part)), &mut rows) {
            (Some((_, RecordKind::Loop)), Some(rows)) => rows.loops.read(reader)?,
            (Some((_, RecordKind::Graph)), Some(rows)) => rows.graphs.read(reader)?,
            (Some(_), Some(rows)) => rows.tasks.read(reader)?,
            _ => reader.value()?,
        };
        if let Some(part) = part {
            parts[part] = Span::of(value);
        }
        Ok(())
    })?;
    Ok((Span::of(vault), parts))
}

/// Passes over a value of the wrong type too, so that a syntax error is always reported first.
fn object_or_value<'a>(
    reader: &mut Reader<'a>,
    mut member: impl FnMut(&mut Reader<'a>, &str) -> Result<()>,
) -> Result<Json<'a>> {
    match reader.peek() {
        Some(b'{') => {
            reader.object(|reader, key| member(reader, &key.as_str().unwrap_or_default()))
        }
        _ => reader.value(),
    }
}
