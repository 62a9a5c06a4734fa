//! The values of the next record.
//!
//! A node that comes from the last record keeps its span, by which its text is found again. A new
//! node has an empty one.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use loop_schema::chrono::{DateTime, TimeDelta, Utc};
use loop_schema::{Code, Error, NonBlank, Result, Timestamp};

use super::members::{assign, matcher, name, text, unknown};
use crate::brief::escape_markdown;
use crate::check::{Scan, fold};
use crate::document::OUTER_KEY;
use crate::fields::{COMPLETED, FIELDS, LESSONS, List, OPEN, names};
use crate::tree::Node;
use crate::{Document, Evidence, Policy};

/// An edit may have waited for another that read the clock after it, so a `last_run` that is only
/// this far ahead stays.
const OVERTAKEN: TimeDelta = TimeDelta::minutes(1);

/// An edit holds the tree of the record twice, and copies the lists that it changes. No record of
/// valid entries within the size limit reaches either of these.
const MOST_BYTES: usize = 97 << 20;
const MOST_ENTRIES: usize = 600_000;

/// How alike two texts are, from 0 to 1, if one may be meant for the other.
pub(super) const SIMILAR: f64 = 0.5;
/// New entries often resemble each other, so a note about one needs more.
const NEARLY_SAME: f64 = 0.8;

#[derive(Clone)]
pub(super) struct Draft<'a> {
    pub(super) last: Cow<'a, Document>,
    pub(super) policy: Cow<'a, Policy>,
    pub(super) at: Timestamp,
    pub(super) now: Option<DateTime<Utc>>,
    pub(super) keeps_last_run: bool,
    pub(super) notes: Vec<String>,
    members: Vec<(Node, Node)>,
    /// The lists that a step has touched.
    lists: BTreeMap<&'static str, Vec<Node>>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(
        last: Cow<'a, Document>,
        at: Timestamp,
        policy: Cow<'a, Policy>,
    ) -> Result<Self> {
        let record = last.record();
        if !names(FIELDS).any(|name| record.member(name).is_some()) {
            let message = "this is no state record, since it has none of the fields of one";
            return Err(Error::new(Code::InvalidState, "", message)
                .at_offset(&last.text, record.span().start));
        }
        if last.root.footprint() > MOST_BYTES {
            return Err(too_large());
        }
        let members = record.members().to_vec();
        let before = record.get("last_run").and_then(Node::text).map(Timestamp::read_unambiguous);
        let lead = before.and_then(Result::ok).map(|before| before.instant() - at.instant());
        let keeps_last_run = lead.is_some_and(|lead| lead > TimeDelta::zero() && lead <= OVERTAKEN);
        Ok(Self {
            last,
            policy,
            at,
            now: None,
            keeps_last_run,
            notes: Vec::new(),
            members,
            lists: BTreeMap::new(),
        })
    }

    pub(super) fn set(&mut self, field: &'static str, value: Node) -> Result<()> {
        self.refuse_restricted(field, &value)?;
        assign(&mut self.members, FIELDS, field, value);
        Ok(())
    }

    /// The item that a text stands for. A text that was copied from the brief has Markdown escapes.
    /// Fails if several entries of one of the lists match.
    pub(super) fn resolve(&self, lists: &[List], item: &NonBlank) -> Result<NonBlank> {
        let (folded, has_escapes) = (fold(item.as_str()), item.as_str().contains('\\'));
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
    pub(super) fn note_twin(&mut self, item: &NonBlank, least: f64) {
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

    /// Removes the entries that an item matches. Returns the first, with the unknown fields of all.
    pub(super) fn take(&mut self, lists: &[List], item: &NonBlank) -> Result<Option<Node>> {
        let mut taken: Option<Node> = None;
        for &list in lists {
            if self.find(&[list], item).is_some() {
                let is_match = matcher(list, item);
                for entry in self.entries(list)?.extract_if(.., |entry| is_match(entry)) {
                    let first = taken.unwrap_or_else(|| Node::map(entry.span(), Vec::new()));
                    let mut fields = unknown(&entry, list);
                    fields.retain(|(key, _)| {
                        key.text().and_then(|name| first.member(name)).is_none()
                    });
                    taken = Some(Node::map(first.span(), [first.members(), &fields].concat()));
                }
            }
        }
        Ok(taken)
    }

    /// Gives these values to the fields after the first, in the entry that an item matches or else
    /// in a new one.
    pub(super) fn put(
        &mut self,
        list: List,
        item: &NonBlank,
        values: Vec<Node>,
        from: Option<Node>,
    ) -> Result<()> {
        if self.find(&[list], item).is_none() {
            if from.is_none() {
                self.note_twin(item, NEARLY_SAME);
            }
            return self.push(list, [vec![text(item)], values].concat(), from);
        }
        names(list.fields)
            .skip(1)
            .zip(values)
            .try_for_each(|(field, value)| self.update(list, item, field, value))
    }

    /// Appends an entry, which succeeds `from`.
    pub(super) fn push(&mut self, list: List, values: Vec<Node>, from: Option<Node>) -> Result<()> {
        let mut members = Vec::new();
        for (field, value) in names(list.fields).zip(values) {
            self.refuse_restricted(field, &value)?;
            members.push((text(field), value));
        }
        members.extend(from.iter().flat_map(|entry| unknown(entry, list)));
        let entry = Node::map(from.map_or(0..0, |entry| entry.span()), members);
        self.entries(list).map(|entries| entries.push(entry))
    }

    /// Appends a lesson, which succeeds the entry that stood at `from`.
    pub(super) fn learn(&mut self, note: &str, from: Range<usize>) -> Result<()> {
        self.push(LESSONS, vec![text(&self.at), text(note)], Some(Node::null(from)))
    }

    pub(super) fn reword(&mut self, old: &NonBlank, new: &NonBlank) -> Result<()> {
        for list in OPEN {
            if self.find(&[list], old).is_some() {
                self.update(list, old, list.fields[0].0, text(new))?;
            }
        }
        Ok(())
    }

    pub(super) fn prune(&mut self, list: List, keep: usize) -> Result<()> {
        let earlier = self.last.list(list.name);
        let old: Vec<_> =
            earlier[..earlier.len().saturating_sub(keep)].iter().map(Node::span).collect();
        if !old.is_empty() {
            let entries = self.entries(list)?;
            if entries.iter().map(Node::span).take(old.len()).eq(old.iter().cloned()) {
                entries.drain(..old.len());
            }
        }
        Ok(())
    }

    pub(super) fn may_hold(&self, text: &str) -> bool {
        self.policy.hits(text).is_empty()
    }

    /// The error for an item that matches no open entry, with the one that may have been meant.
    pub(super) fn not_open(&self, item: &NonBlank) -> Error {
        let refusal = |cure: &str| {
            let message = format!("no open work, escalation or risk has this text; {cure}");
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

    /// The whole file's tree.
    pub(super) fn root(&self) -> Node {
        let mut members = self.members.clone();
        if !self.keeps_last_run {
            assign(&mut members, FIELDS, "last_run", text(&self.at));
        }
        for (name, entries) in &self.lists {
            assign(&mut members, FIELDS, name, Node::list(0..0, entries.clone()));
        }
        let record = Node::map(self.last.record().span(), members);
        if self.last.base().is_empty() {
            return record;
        }
        let mut outer = self.last.root.members().to_vec();
        assign(&mut outer, &[], OUTER_KEY, record);
        Node::map(self.last.root.span(), outer)
    }

    fn update(&mut self, list: List, item: &NonBlank, field: &str, value: Node) -> Result<()> {
        self.refuse_restricted(field, &value)?;
        let is_match = matcher(list, item);
        for entry in self.entries(list)?.iter_mut().filter(|entry| is_match(entry)) {
            let mut members = match entry.members() {
                [] => vec![(text(list.fields[0].0), entry.clone())],
                members => members.to_vec(),
            };
            assign(&mut members, list.fields, field, value.clone());
            *entry = Node::map(entry.span(), members);
        }
        Ok(())
    }

    fn names(&self, lists: &[List]) -> impl Iterator<Item = &str> {
        lists.iter().flat_map(|&list| {
            self.current(list).iter().filter_map(move |entry| name(list, entry).spelling())
        })
    }

    fn current(&self, list: List) -> &[Node] {
        self.lists.get(list.name).map_or(self.last.list(list.name), Vec::as_slice)
    }

    pub(super) fn entries(&mut self, List { name, .. }: List) -> Result<&mut Vec<Node>> {
        let last = &self.last;
        if let Some(other) = last.record().get(name).filter(|value| !value.is_list()) {
            let message =
                format!("`{name}` must be a list, not {}; mend that first", other.type_name());
            return Err(Error::new(Code::InvalidState, name, message)
                .at_offset(&last.text, other.span().start));
        }
        if last.list(name).len() > MOST_ENTRIES {
            return Err(too_large());
        }
        Ok(self.lists.entry(name).or_insert_with(|| last.list(name).to_vec()))
    }

    fn refuse_restricted(&self, field: &str, value: &Node) -> Result<()> {
        let texts = value.items().iter().chain([value]).filter_map(Node::text);
        texts.flat_map(|text| self.policy.hits(text)).next().map_or(Ok(()), |hit| {
            let message =
                format!("rule 5: in the new `{field}`, {}", self.policy.describe(hit.origin));
            Err(Error::new(Code::RestrictedContent, field, message))
        })
    }
}

fn too_large() -> Error {
    let message = "the record has too many values to be edited; remove some by hand";
    Error::new(Code::LimitExceeded, "values", message)
}

/// Leaves the values out, since they may be restricted.
impl fmt::Debug for Draft<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Draft").field("at", &self.at).finish_non_exhaustive()
    }
}
