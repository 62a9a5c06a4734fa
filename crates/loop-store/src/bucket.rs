//! A bucket: one of a vault's lists of rows. One pass records the positions of a few fields of each
//! row. A row is validated only when a query first needs it.

mod field;
mod order;
mod row;

use std::sync::atomic::AtomicU8;
use std::sync::{Arc, OnceLock};

use loop_files::parallel;
use loop_json::{Json, Reader};
use loop_rrule::Schedule;
use loop_schema::input::narrow;
use loop_schema::{RecordKind, Result, Scope};

use crate::lookup::Lookup;
use crate::scopes::{SCOPE_SETS, Scopes};
use crate::span::Span;
pub(crate) use field::Field;
use field::Fields;
pub(crate) use order::Rank;
pub(crate) use row::{Row, Standing};

/// A row shorter than this cannot have all required fields, so it gets no [`Detail`]. Otherwise the
/// index of a list of junk would be many times larger than its text.
const SHORTEST_DETAILED: usize = 160;

/// The rows of one record type.
#[derive(Debug)]
pub(crate) struct Bucket {
    text: Arc<String>,
    kind: RecordKind,
    /// The bucket's value, if the vault has one. It may be of the wrong type.
    pub(crate) span: Option<Span>,
    heads: Vec<Head>,
    details: Vec<Detail>,
    by_id: Lookup,
    by_loop: Lookup,
    in_order: OnceLock<Vec<u32>>,
    /// The rows whose `loop_ref` cannot be read.
    loose: Vec<u32>,
    /// For each set of scopes, how many of the `loose` rows are visible and invalid.
    loose_counts: [OnceLock<usize>; SCOPE_SETS],
    /// For each set of scopes, the rows that are shadowed by an earlier duplicate.
    shadowed: [OnceLock<Vec<u32>>; SCOPE_SETS],
}

#[derive(Debug)]
struct Head {
    span: Span,
    /// The row's index in `details`, or `u32::MAX` if it has no [`Detail`].
    detail: u32,
    scope: Option<Scope>,
    /// Whether the row is valid, once that is known.
    verdict: AtomicU8,
}

#[derive(Debug)]
struct Detail {
    fields: Fields,
    schedule: OnceLock<Box<Result<Schedule>>>,
}

impl Bucket {
    pub(crate) fn absent(text: &Arc<String>, kind: RecordKind) -> Self {
        Self {
            text: Arc::clone(text),
            kind,
            span: None,
            heads: Vec::new(),
            details: Vec::new(),
            by_id: Lookup::default(),
            by_loop: Lookup::default(),
            in_order: OnceLock::new(),
            loose: Vec::new(),
            loose_counts: Default::default(),
            shadowed: Default::default(),
        }
    }

    /// A bucket of the same kind and text, with no rows.
    pub(crate) fn emptied(&self) -> Self {
        Self::absent(&self.text, self.kind)
    }

    /// Appends the rows of `more`, which come next in the file.
    pub(crate) fn append(&mut self, more: Self) {
        let (rows, details) = (narrow(self.heads.len()), narrow(self.details.len()));
        let moved = |head: Head| Head { detail: head.detail.saturating_add(details), ..head };
        self.heads.extend(more.heads.into_iter().map(moved));
        self.details.extend(more.details);
        self.loose.extend(more.loose.into_iter().map(|number| number + rows));
        self.by_id.append(more.by_id, rows);
        self.by_loop.append(more.by_loop, rows);
    }

    /// Reads and indexes the row at the reader's position.
    pub(crate) fn read_row(&mut self, reader: &mut Reader<'_>) -> loop_json::Result<()> {
        if reader.peek() != Some(b'{') {
            return reader.value().map(drop);
        }
        let (row, fields) = Fields::read(reader, self.kind)?;
        let text = |field| fields.get(field, &self.text)?.as_str();
        let (id, loop_ref) = (text(Field::Id), text(Field::LoopRef));
        let scope = text(Field::Scope).and_then(|scope| scope.parse().ok());
        // Nobody can see such a row, and it cannot block a seed.
        if id.is_none() && loop_ref.is_none() && scope.is_none() {
            return Ok(());
        }
        let number = narrow(self.heads.len());
        id.inspect(|id| self.by_id.note(id, number));
        loop_ref.inspect(|loop_ref| self.by_loop.note(loop_ref, number));
        if !Field::LoopRef.allows(fields.get(Field::LoopRef, &self.text), self.kind) {
            self.loose.push(number);
        }
        let mut detail = u32::MAX;
        if row.span().len() >= SHORTEST_DETAILED {
            detail = narrow(self.details.len());
            self.details.push(Detail { fields, schedule: OnceLock::new() });
        }
        self.heads.push(Head { span: Span::of(row), detail, scope, verdict: AtomicU8::default() });
        Ok(())
    }

    /// Builds both indexes side by side. Otherwise every thread of a query would wait for each in turn.
    pub(crate) fn prepare(&self) {
        parallel::map([&self.by_id, &self.by_loop].into_iter(), |lookup| lookup.sorted().len());
    }

    pub(crate) fn json(&self) -> Option<Json<'_>> {
        self.span.map(|span| span.json(&self.text))
    }

    /// Every row with this id, valid or not, in the order of the file.
    pub(crate) fn with_id<'a>(&'a self, id: &str) -> impl Iterator<Item = Row<'a>> {
        let rows = self.by_id.candidates(id).map(|number| self.row(number));
        rows.filter(move |row| row.is(Field::Id, id))
    }

    /// Every row with this `loop_ref`, valid or not, in the order of the file.
    pub(crate) fn of_loop<'a>(&'a self, id: &str) -> impl Iterator<Item = Row<'a>> {
        let rows = self.by_loop.candidates(id).map(|number| self.row(number));
        rows.filter(move |row| row.is(Field::LoopRef, id))
    }

    /// The visible rows whose `loop_ref` is unreadable, so that they might belong to any loop.
    pub(crate) fn loose(&self, scopes: Scopes) -> impl Iterator<Item = Row<'_>> {
        self.loose.iter().map(|&number| self.row(number)).filter(move |row| row.is_in(scopes))
    }

    /// How many of the [`loose`](Self::loose) rows are invalid. The count is cached, because a
    /// query may ask once for each loop.
    pub(crate) fn damaged_loose(&self, scopes: Scopes) -> usize {
        let is_damaged = |row: &Row<'_>| row.standing(scopes) == Standing::Damaged;
        let count = || self.loose(scopes).filter(is_damaged).count();
        *self.loose_counts[scopes.index()].get_or_init(count)
    }

    /// The numbers of the rows that duplicate an earlier visible and valid row.
    fn shadowed(&self, scopes: Scopes) -> &[u32] {
        self.shadowed[scopes.index()].get_or_init(|| {
            let identity = |&number: &u32| self.row(number).identity();
            let mut shadowed = Vec::new();
            for rows in self.by_id.repeats() {
                let mut rows: Vec<_> = rows.filter(|&row| self.row(row).is_in(scopes)).collect();
                rows.sort_unstable_by_key(|number| (identity(number), *number));
                let duplicates = rows.chunk_by(|left, right| identity(left) == identity(right));
                for duplicates in duplicates.filter(|duplicates| duplicates.len() > 1) {
                    let from_served =
                        duplicates.iter().skip_while(|&&row| !self.row(row).is_valid());
                    shadowed.extend(from_served.skip(1));
                }
            }
            shadowed.sort_unstable();
            shadowed
        })
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..narrow(self.heads.len())).map(|number| self.row(number))
    }

    #[inline]
    fn row(&self, number: u32) -> Row<'_> {
        Row { bucket: self, number }
    }
}
