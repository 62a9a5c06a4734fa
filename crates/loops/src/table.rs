//! Aligned tables that are safe to print, and times formatted for people.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};

use chrono::{DateTime, FixedOffset, Timelike, Utc};
use loop_schema::{LoopId, inert};
use loop_store::View;

/// Free text goes in the last column, so neither its width nor its direction can shift another
/// column.
pub(crate) struct Table<const N: usize>(Vec<[String; N]>);

impl<const N: usize> Table<N> {
    pub(crate) fn new(header: [&str; N]) -> Self {
        Self(vec![header.map(String::from)])
    }

    pub(crate) fn headless() -> Self {
        Self(Vec::new())
    }

    pub(crate) fn row(&mut self, cells: [&dyn Display; N]) {
        self.0.push(cells.map(|cell| cell.to_string()));
    }

    /// Writes `empty` in place of a table that has only its header.
    pub(crate) fn write_or(&self, out: &mut dyn Write, empty: &str) -> io::Result<()> {
        if self.0.len() > 1 { self.write(out, "") } else { writeln!(out, "{empty}") }
    }

    pub(crate) fn write(&self, out: &mut dyn Write, indent: &str) -> io::Result<()> {
        stream(out, indent, || self.0.iter().map(|row| row.each_ref().map(Cow::from)))
    }
}

/// Writes a table that is too long to keep in memory. `rows` is called twice, first for the widths.
pub(crate) fn stream<'a, const N: usize, I: Iterator<Item = [Cow<'a, str>; N]>>(
    out: &mut dyn Write,
    indent: &str,
    rows: impl Fn() -> I,
) -> io::Result<()> {
    let mut widths = vec![0; N - 1];
    for row in rows() {
        for (width, cell) in widths.iter_mut().zip(&row) {
            *width = inert(cell).chars().count().max(*width);
        }
    }
    for row in rows() {
        let mut line = String::from(indent);
        for (cell, width) in row.iter().zip(&widths) {
            line.extend(inert(cell).chars().chain(std::iter::repeat(' ')).take(width + 2));
        }
        match inert(&row[N - 1]).trim_end() {
            "" => writeln!(out, "{}", line.trim_end())?,
            last => writeln!(out, "{line}{last}")?,
        }
    }
    Ok(())
}

/// A row of short cells for [`stream`].
pub(crate) fn cells<const N: usize>(cells: [&dyn Display; N]) -> [Cow<'static, str>; N] {
    cells.map(|cell| cell.to_string().into())
}

/// An instant in a loop's own zone, or in UTC if the loop is unknown or invalid.
pub(crate) fn in_zone_of(
    view: &View,
    id: Option<&LoopId>,
    instant: DateTime<Utc>,
) -> DateTime<FixedOffset> {
    id.and_then(|id| view.schedule_without_suggestion(id).ok())
        .map_or(instant.fixed_offset(), |schedule| schedule.local_time(instant))
}

pub(crate) fn when(time: DateTime<FixedOffset>) -> String {
    format!("{} {}", time.format("%a %Y-%m-%d"), clock(time))
}

pub(crate) fn clock(time: DateTime<FixedOffset>) -> String {
    time.format(if time.second() == 0 { "%H:%M %:z" } else { "%H:%M:%S %:z" }).to_string()
}

pub(crate) fn or_dash(value: Option<impl Display>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}
