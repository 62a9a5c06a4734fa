//! One vault: the positions of its buckets, and their rows.

use std::sync::Arc;

use loop_json::{Json, Reader, Result};
use loop_schema::RecordKind;
use loop_schema::check::BucketKind;

use super::rows::read_bucket;
use crate::bucket::Bucket;
use crate::span::Span;

/// The rows of one vault, of every scope.
pub(crate) struct Vault {
    pub(crate) tasks: Bucket,
    pub(crate) loops: Bucket,
    pub(crate) graphs: Bucket,
}

/// The positions of a vault and its buckets in the text.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    vault: Span,
    /// The values of [`BucketKind::ALL`], and then of `runs`.
    parts: [Span; BucketKind::ALL.len() + 1],
}

impl Vault {
    pub(super) fn absent(text: &Arc<String>) -> Self {
        let absent = |kind| Bucket::absent(text, kind);
        let (tasks, loops) = (absent(RecordKind::Task), absent(RecordKind::Loop));
        Self { tasks, loops, graphs: absent(RecordKind::Graph) }
    }

    pub(crate) fn bucket(&self, kind: RecordKind) -> Option<Json<'_>> {
        self.rows(BucketKind::of(kind)).json()
    }

    /// Whether any row has this id, even a hidden or an invalid one.
    pub(crate) fn has_id(&self, kind: RecordKind, id: &str) -> bool {
        self.rows(BucketKind::of(kind)).with_id(id).next().is_some()
    }

    /// Whether the list of loops has any row, even a hidden or an invalid one.
    pub(crate) fn has_loops(&self) -> bool {
        self.loops.json().is_some_and(|rows| Reader::new(rows.text(), 1).peek() != Some(b']'))
    }

    fn rows(&self, kind: BucketKind) -> &Bucket {
        match kind {
            BucketKind::Tasks => &self.tasks,
            BucketKind::Loops => &self.loops,
            BucketKind::Graphs => &self.graphs,
        }
    }

    fn rows_mut(&mut self, kind: BucketKind) -> &mut Bucket {
        match kind {
            BucketKind::Tasks => &mut self.tasks,
            BucketKind::Loops => &mut self.loops,
            BucketKind::Graphs => &mut self.graphs,
        }
    }
}

impl Layout {
    /// Reads the vault at the reader's position, and indexes its rows if given `rows`.
    pub(super) fn read(
        reader: &mut Reader<'_>,
        mut rows: Option<&mut Vault>,
        strides: &mut Vec<u32>,
    ) -> Result<Self> {
        let mut parts = Self::default().parts;
        let vault = object_or_value(reader, |reader, key| {
            let mut names = BucketKind::ALL.into_iter().map(BucketKind::name).chain(["runs"]);
            let Some(part) = names.position(|name| name == key) else {
                return reader.value().map(drop);
            };
            let bucket = rows.as_mut().zip(BucketKind::ALL.get(part));
            let bucket = bucket.map(|(rows, kind)| rows.rows_mut(*kind));
            parts[part] = read_bucket(reader, bucket, strides)?;
            Ok(())
        })?;
        Ok(Self { vault: Span::of(vault), parts })
    }

    pub(super) fn vault(self, text: &str) -> Json<'_> {
        self.vault.json(text)
    }

    pub(super) fn parts(self, text: &str) -> [Option<Json<'_>>; BucketKind::ALL.len() + 1] {
        self.parts.map(|part| part.present(text))
    }
}

/// A value of the wrong type is read too, so that a syntax error is always reported first.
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
