//! One list of rows. A single pass notes where a few fields of each row stand; a row is checked
//! and parsed only when a query first needs it.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use chrono::{DateTime, Utc};
use loop_schema::internal::{Json, Members, Pointer, Reader, Recurrences, check_members, collate};
use loop_schema::{RecordKind, Result, Timestamp};

use crate::Scopes;
use crate::lookup::Lookup;
use crate::span::Span;

/// What is kept of a valid row.
pub(crate) trait Record: Sized {
    fn of_row(row: Json<'_>, members: &Members<'_>) -> Option<Self>;
}

/// The fields by which rows are found, filtered and ordered.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Field {
    Id,
    Scope,
    Status,
    Kind,
    WorkspaceId,
    DueAt,
    LoopRef,
    OccurrenceKey,
    OccurrenceAt,
}

const FIELDS: usize = Field::OccurrenceAt as usize + 1;

impl Field {
    #[inline(always)]
    fn named(name: &str, kind: RecordKind) -> Option<Self> {
        Some(match name {
            "scope" => Self::Scope,
            "status" => Self::Status,
            "kind" => Self::Kind,
            "workspace_id" => Self::WorkspaceId,
            "due_at" if kind == RecordKind::Task => Self::DueAt,
            "loop_ref" => Self::LoopRef,
            "occurrence_key" => Self::OccurrenceKey,
            "occurrence_at" => Self::OccurrenceAt,
            "task_id" | "loop_id" | "graph_id" if name == kind.id_field() => Self::Id,
            _ => return None,
        })
    }
}

/// The rows of one record type. `T` is what a valid row is parsed into.
#[derive(Debug)]
pub(crate) struct Bucket<T> {
    text: Arc<String>,
    kind: RecordKind,
    /// The bucket's value, if the vault has one. It may be of the wrong type.
    span: Option<Span>,
    heads: Vec<Head<T>>,
    by_id: Lookup,
    by_loop: Lookup,
    in_order: OnceLock<Vec<u32>>,
}

#[derive(Debug)]
struct Head<T> {
    span: Span,
    fields: [Span; FIELDS],
    parsed: OnceLock<Option<Box<T>>>,
}

impl<T: Record> Bucket<T> {
    pub(crate) fn absent(text: &Arc<String>, kind: RecordKind) -> Self {
        Self {
            text: Arc::clone(text),
            kind,
            span: None,
            heads: Vec::new(),
            by_id: Lookup::default(),
            by_loop: Lookup::default(),
            in_order: OnceLock::new(),
        }
    }

    /// Takes its rows from the value that the reader stands before.
    pub(crate) fn read<'a>(&mut self, reader: &mut Reader<'a>) -> Result<Json<'a>> {
        // The last of repeated keys counts.
        *self = Self::absent(&self.text, self.kind);
        let value = match reader.peek() {
            Some(b'[') => reader.array(|reader| self.read_row(reader))?,
            _ => reader.value()?,
        };
        self.span = Some(Span::of(value));
        Ok(value)
    }

    fn read_row(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        if reader.peek() != Some(b'{') {
            return reader.value().map(drop);
        }
        let mut fields = [Span::default(); FIELDS];
        let row = reader.object(|reader, key| {
            let value = reader.value()?;
            if let Some(field) = key.as_str().and_then(|name| Field::named(&name, self.kind)) {
                fields[field as usize] = Span::of(value);
            }
            Ok(())
        })?;
        let [id, series] = [Field::Id, Field::LoopRef]
            .map(|field| fields[field as usize].json(&self.text).as_str());
        // A row with neither can be neither served nor in the way of a seed.
        if id.is_some() || series.is_some() {
            let number = self.heads.len() as u32;
            id.inspect(|id| self.by_id.note(id, number));
            series.inspect(|series| self.by_loop.note(series, number));
            self.heads.push(Head { span: Span::of(row), fields, parsed: OnceLock::new() });
        }
        Ok(())
    }

    pub(crate) fn json(&self) -> Option<Json<'_>> {
        self.span.map(|span| span.json(&self.text))
    }

    /// Every row, valid or not, in the order of a list.
    pub(crate) fn in_order_after(
        &self,
        cursor: Option<&Rank<'_>>,
    ) -> impl Iterator<Item = Row<'_, T>> + use<'_, T> {
        let order = self.in_order.get_or_init(|| {
            let mut ranked: Vec<_> = self.rows().map(|row| (row.rank(), row.number)).collect();
            ranked.sort();
            ranked.into_iter().map(|(_, number)| number).collect()
        });
        let start = order.partition_point(|&number| Some(&self.row(number).rank()) <= cursor);
        order[start..].iter().map(|&number| self.row(number))
    }

    /// Every row with this id, valid or not, in the order of the file.
    pub(crate) fn with_id(&self, id: &str) -> impl Iterator<Item = Row<'_, T>> {
        self.matching(self.by_id.candidates(id, u32::MAX), Field::Id, id)
    }

    /// Every row with this `loop_ref`, valid or not, in the order of the file.
    pub(crate) fn of_loop(&self, id: &str) -> impl Iterator<Item = Row<'_, T>> {
        self.matching(self.by_loop.candidates(id, u32::MAX), Field::LoopRef, id)
    }

    /// The row that a caller is served for an id: the first that is visible and valid.
    pub(crate) fn get(&self, id: &str, scopes: Scopes) -> Option<(Row<'_, T>, &T)> {
        self.with_id(id).find_map(|row| Some((row, row.visible(scopes)?)))
    }

    /// How many visible rows have been found invalid so far.
    pub(crate) fn damaged(&self, scopes: Scopes) -> usize {
        self.rows()
            .filter(|row| matches!(row.head().parsed.get(), Some(None)) && row.is_in(scopes))
            .count()
    }

    fn rows(&self) -> impl Iterator<Item = Row<'_, T>> {
        (0..self.heads.len() as u32).map(|number| self.row(number))
    }

    fn row(&self, number: u32) -> Row<'_, T> {
        Row { bucket: self, number }
    }

    fn matching(
        &self,
        candidates: impl DoubleEndedIterator<Item = u32>,
        field: Field,
        value: &str,
    ) -> impl DoubleEndedIterator<Item = Row<'_, T>> {
        candidates.map(|number| self.row(number)).filter(move |row| row.is(field, value))
    }
}

/// One row of a bucket, which may be invalid, hidden or a duplicate.
#[derive(Debug)]
pub(crate) struct Row<'a, T> {
    bucket: &'a Bucket<T>,
    number: u32,
}

impl<T> Clone for Row<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Row<'_, T> {}

impl<'a, T: Record> Row<'a, T> {
    pub(crate) fn json(self) -> Json<'a> {
        self.head().span.json(&self.bucket.text)
    }

    pub(crate) fn text(self, field: Field) -> Option<Cow<'a, str>> {
        self.field(field).as_str()
    }

    pub(crate) fn instant(self, field: Field) -> Option<DateTime<Utc>> {
        Timestamp::read_instant(&self.text(field)?).ok()
    }

    pub(crate) fn is(self, field: Field, value: &str) -> bool {
        self.field(field).is(value)
    }

    pub(crate) fn rank(self) -> Rank<'a> {
        Rank::new(self.instant(Field::DueAt), self.text(Field::Id).unwrap_or_default())
    }

    /// The record, if this is the row that a caller is served for its id.
    pub(crate) fn served(self, scopes: Scopes) -> Option<&'a T> {
        let record = self.visible(scopes)?;
        if !self.bucket.by_id.may_repeat(self.number) {
            return Some(record);
        }
        let id = self.text(Field::Id)?;
        let earlier = self.bucket.by_id.candidates(&id, self.number);
        // Going backward stops at the nearest rival, so a long run of duplicates stays linear.
        let mut rivals = self.bucket.matching(earlier, Field::Id, &id).rev();
        rivals.all(|row| row.visible(scopes).is_none()).then_some(record)
    }

    fn visible(self, scopes: Scopes) -> Option<&'a T> {
        if !self.is_in(scopes) {
            return None;
        }
        let parse = || {
            let (row, members, mut faults) = (self.json(), self.json().members()?, Vec::new());
            check_members(
                self.bucket.kind,
                row,
                Some(&members),
                &Pointer::Root(""),
                Recurrences::Open,
                &mut faults,
            );
            faults.is_empty().then(|| T::of_row(row, &members).map(Box::new))?
        };
        self.head().parsed.get_or_init(parse).as_deref()
    }

    fn is_in(self, scopes: Scopes) -> bool {
        self.text(Field::Scope)
            .and_then(|scope| scope.parse().ok())
            .is_some_and(|scope| scopes.contains(scope))
    }

    fn field(self, field: Field) -> Json<'a> {
        self.head().fields[field as usize].json(&self.bucket.text)
    }

    fn head(self) -> &'a Head<T> {
        &self.bucket.heads[self.number as usize]
    }
}

/// A row's place in a list: by due date, with none last, and then by id. Only tasks are ever due.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Rank<'a> {
    due_at: DateTime<Utc>,
    id: Cow<'a, str>,
}

impl<'a> Rank<'a> {
    pub(crate) fn new(due_at: Option<DateTime<Utc>>, id: Cow<'a, str>) -> Self {
        Self { due_at: due_at.unwrap_or(DateTime::<Utc>::MAX_UTC), id }
    }
}

impl Ord for Rank<'_> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.due_at.cmp(&other.due_at).then_with(|| collate(&self.id, &other.id))
    }
}

impl PartialOrd for Rank<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}
