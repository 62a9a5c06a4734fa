//! The order of a list.

use std::borrow::Cow;
use std::cmp::Ordering;

use chrono::{DateTime, Utc};
use loop_schema::wire::collate;

use super::{Bucket, Field, Row};

/// A row's rank in a list: by due date, with undated rows last, and then by id. Only tasks are ever
/// due.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank<'a> {
    due_at: DateTime<Utc>,
    name: Name<'a>,
}

#[derive(Debug, PartialEq, Eq)]
struct Name<'a> {
    id: Cow<'a, str>,
    /// A one-time task sorts after the instances that share its id, so that a cursor with only the
    /// id finds it.
    is_one_time: bool,
    number: u32,
}

impl Bucket {
    /// The rows after `cursor` that have a valid scope, in list order. They may be invalid
    /// otherwise.
    pub(crate) fn in_order_after(
        &self,
        cursor: Option<&Rank<'_>>,
    ) -> impl Iterator<Item = Row<'_>> + use<'_> {
        let order = self
            .in_order
            .get_or_init(|| self.ordered(self.rows().filter(|row| row.head().scope.is_some())));
        let start = order.partition_point(|&number| Some(&self.row(number).rank()) <= cursor);
        order[start..].iter().map(|&number| self.row(number))
    }

    /// Sorts some of this bucket's rows into list order.
    pub(crate) fn sorted<'a>(
        &'a self,
        rows: impl Iterator<Item = Row<'a>>,
    ) -> impl Iterator<Item = Row<'a>> {
        self.ordered(rows).into_iter().map(|number| self.row(number))
    }

    fn ordered<'a>(&self, rows: impl Iterator<Item = Row<'a>>) -> Vec<u32> {
        // A full `Rank` for each row would take more memory than the text of a short row.
        let mut dated: Vec<_> = rows.map(|row| (row.due_or_last(), row.number)).collect();
        dated.sort_unstable_by(|left, right| {
            left.0
                .cmp(&right.0)
                .then_with(|| self.row(left.1).name().cmp(&self.row(right.1).name()))
        });
        dated.iter().map(|&(_, number)| number).collect()
    }
}

impl<'a> Row<'a> {
    pub(crate) fn rank(self) -> Rank<'a> {
        Rank { due_at: self.due_or_last(), name: self.name() }
    }

    fn due_or_last(self) -> DateTime<Utc> {
        self.instant(Field::DueAt).unwrap_or(DateTime::<Utc>::MAX_UTC)
    }

    fn name(self) -> Name<'a> {
        let id = self.text(Field::Id).unwrap_or_default();
        Name { id, is_one_time: self.text(Field::LoopRef).is_none(), number: self.number }
    }
}

impl<'a> Rank<'a> {
    /// The rank after every loop with this id.
    pub(crate) fn after_loop(id: &'a str) -> Self {
        let name = Name { id: id.into(), is_one_time: true, number: u32::MAX };
        Self { due_at: DateTime::<Utc>::MAX_UTC, name }
    }
}

impl Ord for Name<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let rest = |name: &Self| (name.is_one_time, name.number);
        collate(&self.id, &other.id).then_with(|| rest(self).cmp(&rest(other)))
    }
}

impl PartialOrd for Name<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
