//! The `VTIMEZONE`s of a file, and the real zones that agree with them.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::offsets::Offsets;
use super::{Span, Zone, names};
use crate::file::File;

/// How many expanded `VTIMEZONE`s are kept at once.
const CACHE_SIZE: usize = 256;

pub(super) struct Definitions<'a> {
    file: &'a File<'a>,
    /// The caller's zone, which is preferred among those that agree.
    given: Option<Zone>,
    /// The expanded `VTIMEZONE`s, keyed by their offset in the file. One that cannot be read is
    /// `None`.
    expanded: HashMap<usize, Option<Rc<Definition>>>,
    real: HashMap<&'static str, Offsets>,
}

pub(super) struct Definition {
    offsets: Offsets,
    /// Every zone, with the likeliest for its name first.
    candidates: LazyCell<Vec<Zone>, Box<dyn FnOnce() -> Vec<Zone>>>,
}

impl<'a> Definitions<'a> {
    pub(super) fn new(file: &'a File<'a>, given: Option<Zone>) -> Self {
        Self { file, given, expanded: HashMap::new(), real: HashMap::new() }
    }

    /// The `VTIMEZONE` of the calendar that holds an offset, or else the file's first of that name.
    pub(super) fn get(&mut self, tzid: &str, offset: usize) -> Option<Rc<Definition>> {
        let (all, key) = (&self.file.definitions, |calendar| (tzid.to_owned(), calendar));
        let first = || all.range(key(0)..key(usize::MAX)).next().map(|(_, range)| range);
        let range = all.get(&key(self.file.calendar_at(offset))).or_else(first)?;
        if self.expanded.len() == CACHE_SIZE {
            self.expanded.clear();
        }
        let expand = || {
            let (offsets, tzid) =
                (Offsets::of_definition(&self.file.text[range.clone()])?, tzid.to_owned());
            let candidates = LazyCell::new(Box::new(move || names::candidates(&tzid)) as _);
            Some(Rc::new(Definition { offsets, candidates }))
        };
        self.expanded.entry(range.start).or_insert_with(expand).clone()
    }

    /// Whether the file defines `EST`, `MST` or `GMT` with clock changes. IANA's zones with those
    /// names have none, but a calendar may mean New York by `EST`.
    pub(super) fn adds_daylight_saving(&mut self, tzid: &str, offset: usize) -> bool {
        ["EST", "MST", "GMT"].iter().any(|name| name.eq_ignore_ascii_case(tzid))
            && self.get(tzid, offset).is_some_and(|it| it.offsets.ever_changes())
    }

    /// A zone that gives a series the same instants as a definition does. The hint is tried first.
    pub(super) fn agreeing(
        &mut self,
        defined: &Definition,
        hint: Option<Zone>,
        span: Span,
    ) -> Option<Zone> {
        let others = std::iter::once_with(|| defined.candidates.iter().copied()).flatten();
        hint.into_iter().chain(self.given).chain(others).find(|&zone| {
            let real = self.real.entry(zone.name()).or_insert_with(|| Offsets::of_zone(zone));
            defined.offsets.agrees_with(real, span)
        })
    }
}
