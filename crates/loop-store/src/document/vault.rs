//! One vault: where its buckets stand, and their rows.

use std::sync::Arc;

use loop_schema::internal::{Json, Reader};
use loop_schema::{RecordKind, Result};

use crate::bucket::Bucket;
use crate::span::Span;

/// The buckets that hold our records, in the order of the specification.
pub(crate) const BUCKETS: [(&str, RecordKind); 3] = [
    ("tasks", RecordKind::Task),
    ("task_loops", RecordKind::Loop),
    ("orchestrator_graphs", RecordKind::Graph),
];

/// How many rows lie between two offsets that are noted for sharing a bucket between threads.
pub(crate) const STRIDE: usize = 1024;

/// The rows of one vault, of every scope.
pub(crate) struct Vault {
    pub(crate) tasks: Bucket,
    pub(crate) loops: Bucket,
    pub(crate) graphs: Bucket,
}

/// Where a vault stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    vault: Span,
    /// The values of [`BUCKETS`], and then of `runs`.
    parts: [Span; BUCKETS.len() + 1],
}

impl Vault {
    pub(super) fn absent(text: &Arc<String>) -> Self {
        let [tasks, loops, graphs] = BUCKETS.map(|(_, kind)| Bucket::absent(text, kind));
        Self { tasks, loops, graphs }
    }

    pub(crate) fn bucket(&self, kind: RecordKind) -> Option<Json<'_>> {
        self.rows(kind)?.json()
    }

    /// Whether any row has this id, even a hidden or a damaged one.
    pub(crate) fn has_id(&self, kind: RecordKind, id: &str) -> bool {
        self.rows(kind).is_some_and(|rows| rows.with_id(id).next().is_some())
    }

    /// Whether the list of loops has any row, even a hidden or a damaged one.
    pub(crate) fn has_loops(&self) -> bool {
        self.loops.json().is_some_and(|rows| Reader::new(rows.text(), 1).peek() != Some(b']'))
    }

    fn rows(&self, kind: RecordKind) -> Option<&Bucket> {
        [&self.tasks, &self.loops, &self.graphs].into_iter().find(|rows| rows.kind == kind)
    }

    fn rows_mut(&mut self, kind: RecordKind) -> Option<&mut Bucket> {
        let buckets = [&mut self.tasks, &mut self.loops, &mut self.graphs];
        buckets.into_iter().find(|rows| rows.kind == kind)
    }
}

impl Layout {
    /// Passes the vault that the reader stands before, and indexes its rows if given `rows`.
    pub(super) fn read(
        reader: &mut Reader<'_>,
        mut rows: Option<&mut Vault>,
        strides: &mut Vec<u32>,
    ) -> Result<Self> {
        let mut parts = Self::default().parts;
        let vault = object_or_value(reader, |reader, key| {
            let mut names = BUCKETS.iter().map(|(name, _)| *name).chain(["runs"]);
            let Some(part) = names.position(|name| name == key) else {
                return reader.value().map(drop);
            };
            let bucket = BUCKETS.get(part).and_then(|(_, kind)| rows.as_mut()?.rows_mut(*kind));
            parts[part] = read_bucket(reader, bucket, strides)?;
            Ok(())
        })?;
        Ok(Self { vault: Span::of(vault), parts })
    }

    pub(super) fn vault(self, text: &str) -> Json<'_> {
        self.vault.json(text)
    }

    pub(super) fn parts(self, text: &str) -> [Option<Json<'_>>; BUCKETS.len() + 1] {
        self.parts.map(|part| part.present(text))
    }
}

fn read_bucket(
    reader: &mut Reader<'_>,
    mut rows: Option<&mut Bucket>,
    strides: &mut Vec<u32>,
) -> Result<Span> {
    rows.iter_mut().for_each(|rows| rows.clear());
    let mut count = 0;
    let row = |reader: &mut Reader<'_>| {
        if count > 0 && count % STRIDE == 0 {
            strides.push(reader.offset() as u32);
        }
        count += 1;
        match &mut rows {
            Some(rows) => rows.read_row(reader),
            None => reader.value().map(drop),
        }
    };
    let value = if reader.peek() == Some(b'[') { reader.array(row)? } else { reader.value()? };
    rows.into_iter().for_each(|rows| rows.span = Some(Span::of(value)));
    Ok(Span::of(value))
}

/// Passes over a value of the wrong type too, so that a syntax error is always reported first.
pub(super) fn object_or_value<'a>(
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
