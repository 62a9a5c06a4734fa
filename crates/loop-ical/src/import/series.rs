//! Which entries belong together: a series, its revisions, and its overrides.

use std::collections::HashSet;

use crate::event::{Event, EventStatus};
use crate::file::{Entry, File};
use crate::report::{Note, NoteKind};

/// The entries of one series. A file may hold overrides without the entry that they change.
pub(super) struct Family<'a> {
    pub(super) head: Option<&'a Entry<'a>>,
    pub(super) overrides: Vec<&'a Entry<'a>>,
    /// Whether another entry in the file cancels the whole series.
    pub(super) is_cancelled: bool,
}

impl<'a> Family<'a> {
    pub(super) fn entries(&self) -> impl Iterator<Item = &'a Entry<'a>> {
        self.head.into_iter().chain(self.overrides.iter().copied())
    }

    pub(super) fn offset(&self) -> usize {
        self.entries().next().map_or(0, |entry| entry.offset)
    }

    pub(super) fn uid(&self) -> &'a str {
        self.entries().next().map_or("", |entry| &entry.uid)
    }
}

/// The series of a file, in its order.
pub(super) fn families<'a>(
    file: &File<'_>,
    entries: &'a mut [Entry<'_>],
    notes: &mut Vec<Note>,
) -> Vec<Family<'a>> {
    entries.sort_unstable_by(|a, b| (&a.uid, a.offset).cmp(&(&b.uid, b.offset)));
    let mut note = |entry: &Entry<'_>, message| {
        notes.push(Note::at(file.line_at(entry.offset), NoteKind::Duplicate, message));
    };
    let mut families = Vec::new();
    for same_uid in entries.chunk_by(|a, b| a.uid == b.uid && !a.uid.is_empty()) {
        let (first, mut orphans) = (families.len(), Vec::new());
        let cancelled_revision =
            same_uid.iter().filter_map(|it| cancels_up_to(file, it, same_uid.len())).max();
        for own in
            same_uid.chunk_by(|a, b| file.calendar_at(a.offset) == file.calendar_at(b.offset))
        {
            let heads = || own.iter().filter(|entry| !entry.is_override);
            let latest = heads().map(|entry| entry.sequence).max();
            let mut overrides: Vec<_> = own.iter().filter(|entry| entry.is_override).collect();
            for head in heads().filter(|entry| entry.recurs) {
                if Some(head.sequence) < latest {
                    note(head, "this entry is left out because a later revision has the same UID");
                } else {
                    let overrides = std::mem::take(&mut overrides);
                    let is_cancelled = Some(head.sequence) <= cancelled_revision;
                    families.push(Family { head: Some(head), overrides, is_cancelled });
                }
            }
            orphans.append(&mut overrides);
        }
        if families.len() > first + 1 {
            let mut seen = HashSet::new();
            for family in families.split_off(first) {
                let lines = family.entries().flat_map(|entry| file.lines_of(entry));
                let is_new = seen.insert(lines.map(|line| line.unfolded()).collect::<Vec<_>>());
                match family.head.filter(|_| seen.len() > 1 || !is_new) {
                    Some(head) if is_new => {
                        note(head, "another series has this UID; both are kept")
                    }
                    Some(head) => note(head, "this copy of an earlier series is left out"),
                    None => {}
                }
                families.extend(is_new.then_some(family));
            }
        }
        // An invitation's update is a calendar of its own, and changes the series in another.
        match families[first..].last_mut() {
            Some(family) => family.overrides.append(&mut orphans),
            None if orphans.is_empty() => {}
            None => families.push(Family {
                head: None,
                overrides: orphans,
                is_cancelled: cancelled_revision.is_some(),
            }),
        }
    }
    families.sort_unstable_by_key(Family::offset);
    families
}

/// The highest revision of its series that an entry cancels. `relatives` counts those with its `UID`.
fn cancels_up_to(file: &File<'_>, entry: &Entry<'_>, relatives: usize) -> Option<u32> {
    if entry.is_override {
        return None;
    }
    if file.cancels(entry) {
        return Some(entry.sequence);
    }
    let earlier = entry.sequence.checked_sub(1).filter(|_| relatives > 1)?;
    (Event::read(file, entry).status == EventStatus::Cancelled).then_some(earlier)
}
