//! Finding the entry that a step means, and what the record holds already.

use loop_schema::{Code, Error, NonBlank, Result};

use super::draft::Draft;
use super::members::{matcher, name};
use crate::Evidence;
use crate::brief::escape_markdown;
use crate::check::{Scan, fold};
use crate::fields::{COMPLETED, LESSONS, List, OPEN};
use crate::tree::Node;

/// The similarity, from 0 to 1, at which one text may be a mistyped copy of another.
pub(super) const SIMILAR: f64 = 0.5;
/// A higher threshold for new entries, which often resemble each other.
pub(super) const NEARLY_SAME: f64 = 0.8;

impl Draft<'_> {
    /// The item that a text stands for. A text that was copied from the brief has Markdown escapes.
    /// Fails if several entries of one of the lists match.
    pub(super) fn resolve(&self, lists: &[List], item: &NonBlank) -> Result<NonBlank> {
        let (folded, has_escapes) = (fold(item.as_str()), item.as_str().contains(['\\', '`']));
        let is_copy = |name: &str| has_escapes && fold(&escape_markdown(name)) == folded;
        for list in lists {
            let names = self.names(std::slice::from_ref(list));
            if let count @ 2.. = names.filter(|name| fold(name) == folded || is_copy(name)).count()
            {
                let message = format!(
                    "{count} entries of `{}` have this text, so it is unclear which is meant; edit the file to make them differ. YAML cuts a text at ` #` unless it is in quotes",
                    list.name
                );
                return Err(Error::new(Code::BadRequest, "item", message));
            }
        }
        let mut names = self.names(lists).chain(self.names(&[COMPLETED]));
        match names.find(|name| is_copy(name)) {
            Some(name) if self.find(lists, item).is_none() => name.parse(),
            _ => Ok(item.clone()),
        }
    }

    /// Whether a list of claims has this one already, with all of this evidence. If so, notes it.
    pub(super) fn has_claim(&mut self, list: List, claim: &NonBlank, evidence: &Evidence) -> bool {
        let is_match = matcher(list, claim);
        let is_there = self.current(list).iter().filter(|entry| is_match(entry)).any(|entry| {
            let cited = || {
                entry
                    .get("evidence")
                    .into_iter()
                    .flat_map(Node::one_or_many)
                    .filter_map(Node::spelling)
            };
            evidence.entries().iter().all(|new| cited().any(|old| old.trim() == new.trim()))
        });
        self.notes
            .extend(is_there.then(|| "this is recorded already, with the same evidence".into()));
        is_there
    }

    /// Appends a lesson, unless the record has the same one.
    pub(super) fn learn_once(&mut self, note: &str) -> Result<()> {
        let folded = fold(note);
        let lessons = self.current(LESSONS).iter().filter_map(|lesson| lesson.get("note")?.text());
        if lessons.map(fold).all(|known| known != folded) {
            return self.learn(note, 0..0);
        }
        self.notes
            .push("this lesson is recorded already; to add a new one, word it differently".into());
        Ok(())
    }

    /// Notes an open entry that a new item resembles, since the item may be a mistyped copy of it.
    pub(super) fn note_similar(&mut self, item: &NonBlank, least: f64) {
        if self.find(&OPEN, item).is_none()
            && let Some(name) = self.nearest(item, least)
        {
            self.notes.push(format!("no open entry had this text, so it is recorded as new; the similar entry \"{name}\" is still open"));
        }
    }

    /// The text of the entry that an item matches, as the record has it.
    pub(super) fn find(&self, lists: &[List], item: &NonBlank) -> Option<&str> {
        let item = fold(item.as_str());
        self.names(lists).find(|name| fold(name) == item)
    }

    /// The error for an item that matches no open entry, with the one that may have been meant.
    pub(super) fn not_open(&self, item: &NonBlank) -> Error {
        let refusal = |advice: &str| {
            let message = format!("no open work, escalation or risk has this text; {advice}");
            Error::new(Code::BadRequest, "item", message)
        };
        match self.nearest(item, SIMILAR) {
            Some(name) => refusal(&format!("the nearest is \"{name}\"")).with_suggestion(name),
            None => refusal(
                "take it from the brief, or if the entry is gone already, add a lesson that starts with its text",
            ),
        }
    }

    /// The open entry that is most like an item, unless it is restricted.
    fn nearest(&self, item: &NonBlank, least: f64) -> Option<&str> {
        let opening = |text: &str| fold(text).chars().take(200).collect::<String>();
        let item = opening(item.as_str());
        let names = OPEN
            .iter()
            .flat_map(|&list| self.current(list).iter().map(move |entry| name(list, entry)));
        let (likeness, name) = names
            .filter_map(|name| {
                Some((strsim::sorensen_dice(&opening(name.spelling()?), &item), name))
            })
            .max_by(|a, b| a.0.total_cmp(&b.0))?;
        let is_restricted = || Scan::new(&self.last.text, &self.policy).is_restricted(name);
        name.spelling().filter(|_| likeness >= least && !is_restricted())
    }

    fn names(&self, lists: &[List]) -> impl Iterator<Item = &str> {
        lists.iter().flat_map(|&list| {
            self.current(list).iter().filter_map(move |entry| name(list, entry).spelling())
        })
    }
}
