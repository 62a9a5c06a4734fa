//! Repairs that a runner makes to a record. Unlike an edit, a repair is not checked.

use std::collections::{HashMap, HashSet};

use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Result, Timestamp};
use serde_json::Value;

use super::REOPENED;
use super::draft::Draft;
use super::entries::{closings, copies, identity, is_open, new_entry};
use super::members::{name, text};
use crate::check::last_run;
use crate::fields::{COMPLETED, ESCALATED, IN_PROGRESS, LESSONS, LISTS, List, STOPS};
use crate::tree::Node;
use crate::{Checker, Document, Policy};

/// A record that is compared with an earlier version of itself, or repaired. A repair fails only if
/// the record's layout cannot be edited.
#[derive(Debug, Clone, Copy)]
pub struct Repair<'a>(pub &'a Document);

impl Repair<'_> {
    /// The record's `last_run`, if it has a readable one.
    pub fn last_run(self) -> Option<DateTime<Utc>> {
        last_run(self.0).flatten()
    }

    /// The record's values, without `last_run`.
    pub fn content(self) -> Value {
        let members = self.0.record().members().iter();
        let members = members.filter(|(key, _)| key.text() != Some("last_run"));
        members.map(|(key, value)| (key.to_name(), value.to_json())).collect()
    }

    /// The record with this `last_run`, whatever it had.
    pub fn with_last_run(self, at: &Timestamp) -> Result<Document> {
        let mut draft = Draft::keeping_last_run(self.0)?;
        draft.set("last_run", text(at))?;
        draft.written()
    }

    /// The record with only its last `keep` completed items.
    pub fn without_old_completions(self, keep: usize) -> Result<Document> {
        let mut draft = Draft::keeping_last_run(self.0)?;
        draft.prune(COMPLETED, keep)?;
        draft.written()
    }

    /// Whether the record has lost the newest lesson of `earlier`, or one of its stop conditions
    /// without a `reopen`.
    pub fn has_lost_lesson_or_stop(self, earlier: &Document, policy: &Policy) -> bool {
        let newest = earlier.list(LESSONS.name).len().checked_sub(1);
        let faulty = faulty_entries(earlier, policy);
        let missing = |list| self.missing(earlier, list, false, &faulty);
        newest.is_some_and(|newest| missing(LESSONS).contains(&newest))
            || !missing(STOPS).is_empty()
    }

    /// The record with the entries of `earlier` that it has lost. Entries with an error, such as
    /// restricted content, are not put back. Nor are completed items and lessons that are older
    /// than all that remain, since those were pruned.
    ///
    /// `is_rolled_back` says that the record was derived from a version before `earlier`. An
    /// escalation that is only in progress there has then not been answered, but lost.
    pub fn put_back(
        self,
        earlier: &Document,
        policy: &Policy,
        is_rolled_back: bool,
    ) -> Result<Document> {
        let (mut draft, faulty) =
            (Draft::keeping_last_run(self.0)?, faulty_entries(earlier, policy));
        for list in LISTS {
            let (entries, missing) =
                (earlier.list(list.name), self.missing(earlier, list, is_rolled_back, &faulty));
            if missing.is_empty() {
                continue;
            }
            // The entries that this version added are newer, so they stay at the end.
            let known: HashSet<_> = entries.iter().map(|entry| identity(list, entry)).collect();
            let own = draft.entries(list)?;
            let end = own
                .iter()
                .rposition(|it| known.contains(&identity(list, it)))
                .map_or(0, |at| at + 1);
            own.splice(end..end, missing.iter().map(|&at| new_entry(list, &entries[at].to_json())));
        }
        draft.written()
    }

    /// Takes back the stop conditions that `allowed` does not have, with a lesson for each. The
    /// loop gets the next action of `allowed` again, unless it has one.
    pub fn take_back_stops(self, allowed: &Document, why: &str, at: Timestamp) -> Result<Document> {
        let mut draft = Draft::keeping_last_run(self.0)?;
        draft.at = at;
        let is_new =
            |stop: &Node| copies(STOPS, allowed.list(STOPS.name), &identity(STOPS, stop)) == 0;
        if !self.0.list(STOPS.name).iter().any(is_new) {
            return Ok(self.0.clone());
        }
        let taken: Vec<_> = draft.entries(STOPS)?.extract_if(.., |stop| is_new(stop)).collect();
        let is_reopened = draft.current(STOPS).is_empty();
        for stop in taken {
            let condition = name(STOPS, &stop).spelling().unwrap_or_default();
            let start = if is_reopened { REOPENED } else { "Note: " };
            draft.learn(
                &format!("{start}the stop condition \"{condition}\" was taken back, because {why}"),
                0..0,
            )?;
        }
        if is_reopened && self.0.record().get("next_action").is_none() {
            let earlier = allowed.record().get("next_action").and_then(Node::text);
            draft.set(
                "next_action",
                text(earlier.unwrap_or("Check whether the loop is finished")),
            )?;
        }
        draft.written()
    }

    /// The indexes, in a list of `earlier`, of the entries that the record has lost.
    fn missing(
        self,
        earlier: &Document,
        list: List,
        is_rolled_back: bool,
        faulty: &HashSet<String>,
    ) -> Vec<usize> {
        if list.name == STOPS.name && self.was_reopened_since(earlier) {
            return Vec::new();
        }
        let mut own = HashMap::<_, usize>::new();
        for entry in self.0.list(list.name) {
            *own.entry(identity(list, entry)).or_default() += 1;
        }
        let (mut missing, mut oldest_kept) = (Vec::new(), 0);
        for (index, entry) in earlier.list(list.name).iter().enumerate().rev() {
            let item = identity(list, entry);
            match own.get_mut(&item) {
                Some(count @ 1..) => (*count, oldest_kept) = (*count - 1, index),
                _ if faulty.contains(&format!("{}/{index}", list.name)) => {}
                _ if is_open(list) && self.accounts_for(earlier, list, &item, is_rolled_back) => {}
                _ => missing.push(index),
            }
        }
        let may_be_pruned = [COMPLETED.name, LESSONS.name].contains(&list.name);
        missing.into_iter().rev().filter(|index| !may_be_pruned || *index >= oldest_kept).collect()
    }

    /// Whether an open entry of `earlier` was closed since, or moved to the other open list.
    fn accounts_for(
        self,
        earlier: &Document,
        list: List,
        item: &str,
        is_rolled_back: bool,
    ) -> bool {
        let is_in = |other: List| copies(other, self.0.list(other.name), item) > 0;
        let has_moved = list.name == IN_PROGRESS.name && is_in(ESCALATED)
            || list.name == ESCALATED.name && is_in(IN_PROGRESS) && !is_rolled_back;
        has_moved || closings(self.0, item) > closings(earlier, item)
    }

    /// Whether the record has a `reopen` that `earlier` does not have.
    pub fn was_reopened_since(self, earlier: &Document) -> bool {
        let is_reopening = |lesson: &&Node| {
            lesson.get("note").and_then(Node::text).is_some_and(|note| note.starts_with(REOPENED))
        };
        let count =
            |record: &Document| record.list(LESSONS.name).iter().filter(is_reopening).count();
        count(self.0) > count(earlier)
    }
}

/// The entries that are never put back, each as `LIST/INDEX`. An open entry with a lesser error
/// than restricted content is still better kept than lost.
fn faulty_entries(record: &Document, policy: &Policy) -> HashSet<String> {
    let faults = Checker::new().policy(policy).faults(record);
    let entries = faults.iter().map(|fault| &fault.finding).filter(|it| it.is_error()).filter_map(
        |finding| {
            let mut path = finding.path.strip_prefix(record.base())?.split('/').skip(1);
            let (name, index) = (path.next()?, path.next()?);
            let list = LISTS.into_iter().find(|list| list.name == name)?;
            (!is_open(list) || finding.code == loop_schema::Code::RestrictedContent)
                .then(|| format!("{name}/{index}"))
        },
    );
    entries.collect()
}
