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

use super::lookup::NEARLY_SAME;
use super::members::{assign, matcher, text, unknown};
use crate::document::OUTER_KEY;
use crate::fields::{FIELDS, LESSONS, List, OPEN, names};
use crate::tree::Node;
use crate::{Document, Policy};

/// A `last_run` that is at most this far ahead of the run is kept. An edit may have waited for
/// another edit that read the clock later.
const MAX_CLOCK_LEAD: TimeDelta = TimeDelta::minutes(1);

/// Memory limits for an edit, which holds the record's tree twice and copies the lists that it
/// changes. A record of valid entries within the size limit reaches neither.
const MAX_TREE_BYTES: usize = 94 << 20;
const MAX_ENTRIES: usize = 600_000;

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
            let message = "this is not a state record: it has none of a state record's fields";
            return Err(Error::new(Code::InvalidState, "", message)
                .at_offset(&last.text, record.span().start));
        }
        if last.root.footprint() > MAX_TREE_BYTES {
            return Err(too_large());
        }
        let members = record.members().to_vec();
        let before = record.get("last_run").and_then(Node::text).map(Timestamp::read_unambiguous);
        let lead = before.and_then(Result::ok).map(|before| before.instant() - at.instant());
        let keeps_last_run =
            lead.is_some_and(|lead| lead > TimeDelta::zero() && lead <= MAX_CLOCK_LEAD);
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

    /// A draft for a repair, which is not a run.
    pub(super) fn keeping_last_run(last: &'a Document) -> Result<Self> {
        let draft =
            Self::new(Cow::Borrowed(last), DateTime::UNIX_EPOCH.try_into()?, Cow::default())?;
        Ok(Self { keeps_last_run: true, ..draft })
    }

    pub(super) fn set(&mut self, field: &'static str, value: Node) -> Result<()> {
        self.refuse_restricted(field, &value)?;
        assign(&mut self.members, FIELDS, field, value);
        Ok(())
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

    /// Updates the entry that `item` matches, or else appends one. `values` are for the fields
    /// after the first.
    pub(super) fn put(
        &mut self,
        list: List,
        item: &NonBlank,
        values: Vec<Node>,
        from: Option<Node>,
    ) -> Result<()> {
        if self.find(&[list], item).is_none() {
            if from.is_none() {
                self.note_similar(item, NEARLY_SAME);
            }
            return self.push(list, [vec![text(item)], values].concat(), from);
        }
        names(list.fields)
            .skip(1)
            .zip(values)
            .try_for_each(|(field, value)| self.update(list, item, field, value))
    }

    /// Appends an entry. It inherits the unknown fields and the comments of `from`.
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

    /// Appends a lesson. It inherits the comments of the entry whose span was `from`.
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

    pub(super) fn current(&self, list: List) -> &[Node] {
        self.lists.get(list.name).map_or(self.last.list(list.name), Vec::as_slice)
    }

    pub(super) fn entries(&mut self, List { name, .. }: List) -> Result<&mut Vec<Node>> {
        let last = &self.last;
        if let Some(other) = last.record().get(name).filter(|value| !value.is_list()) {
            let message =
                format!("`{name}` must be a list, not {}; fix that first", other.type_name());
            return Err(Error::new(Code::InvalidState, name, message)
                .at_offset(&last.text, other.span().start));
        }
        if last.list(name).len() > MAX_ENTRIES {
            return Err(too_large());
        }
        Ok(self.lists.entry(name).or_insert_with(|| last.list(name).to_vec()))
    }

    fn refuse_restricted(&self, field: &str, value: &Node) -> Result<()> {
        let texts = value.one_or_many().iter().filter_map(Node::text);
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
