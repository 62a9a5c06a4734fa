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

use super::fields::{LESSONS, List, OPEN, ORDER, assign, matcher, name, text, unknown};
use crate::check::{Scan, fold};
use crate::document::OUTER_KEY;
use crate::tree::Node;
use crate::{Document, Policy};

/// An edit may have waited for another that read the clock after it, so a `last_run` that is only
/// this far ahead stays.
const OVERTAKEN: TimeDelta = TimeDelta::minutes(1);

#[derive(Clone)]
pub(super) struct Draft<'a> {
    pub(super) last: Cow<'a, Document>,
    pub(super) policy: Cow<'a, Policy>,
    pub(super) at: Timestamp,
    pub(super) now: Option<DateTime<Utc>>,
    pub(super) keeps_last_run: bool,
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
        if !ORDER.iter().any(|name| record.member(name).is_some()) {
            let message = "this is no state record, since it has none of the fields of one";
            return Err(Error::new(Code::InvalidState, "", message)
                .at_offset(&last.text, record.span().start));
        }
        let members = record.members().to_vec();
        let before = record.get("last_run").and_then(Node::text).map(Timestamp::read_unambiguous);
        let lead = before.and_then(Result::ok).map(|before| before.instant() - at.instant());
        let keeps_last_run = lead.is_some_and(|lead| lead > TimeDelta::zero() && lead <= OVERTAKEN);
        Ok(Self { last, policy, at, now: None, keeps_last_run, members, lists: BTreeMap::new() })
    }

    pub(super) fn set(&mut self, field: &'static str, value: Node) -> Result<()> {
        self.refuse_restricted(field, &value)?;
        assign(&mut self.members, &ORDER, field, value);
        Ok(())
    }

    /// The text of the entry that an item matches, as the record has it.
    pub(super) fn find(&self, lists: &[List], item: &NonBlank) -> Option<&str> {
        let item = fold(item.as_str());
        self.names(lists).find(|name| fold(name) == item)
    }

    /// Removes the entries that an item matches. Returns the first, with its unknown fields alone.
    pub(super) fn take(&mut self, lists: &[List], item: &NonBlank) -> Result<Option<Node>> {
        let mut taken = None;
        for &list in lists {
            if self.find(&[list], item).is_some() {
                let is_match = matcher(list, item);
                for entry in self.entries(list)?.extract_if(.., |entry| is_match(entry)) {
                    taken.get_or_insert_with(|| Node::map(entry.span(), unknown(&entry, list)));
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
            return self.push(list, [vec![text(item)], values].concat(), from);
        }
        list.1[1..]
            .iter()
            .zip(values)
            .try_for_each(|(field, value)| self.update(list, item, field, value))
    }

    /// Appends an entry, which succeeds `from`.
    pub(super) fn push(&mut self, list: List, values: Vec<Node>, from: Option<Node>) -> Result<()> {
        let mut members = Vec::new();
        for (field, value) in list.1.iter().zip(values) {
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
                self.update(list, old, list.1[0], text(new))?;
            }
        }
        Ok(())
    }

    pub(super) fn prune(&mut self, list: List, keep: usize) -> Result<()> {
        let earlier = self.last.list(list.0);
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
        let opening = |text: &str| fold(text).chars().take(200).collect::<String>();
        let (item, scan) = (opening(item.as_str()), Scan::new(&self.last.text, &self.policy));
        let names = OPEN
            .iter()
            .flat_map(|list| self.last.list(list.0).iter().map(|entry| name(*list, entry)));
        let nearest = names
            .filter_map(|name| {
                Some((strsim::sorensen_dice(&opening(name.spelling()?), &item), name))
            })
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|(likeness, name)| *likeness >= 0.5 && !scan.is_restricted(name));
        let refusal = |cure: &str| {
            let message = format!("no open work, escalation or risk has this text; {cure}");
            Error::new(Code::BadRequest, "item", message)
        };
        match nearest.and_then(|(_, name)| name.spelling()) {
            Some(name) => refusal(&format!("the nearest is \"{name}\"")).with_suggestion(name),
            None => refusal(
                "take it from the brief, or if the entry is gone already, add a lesson that starts with its text",
            ),
        }
    }

    /// The whole file's tree.
    pub(super) fn root(&self) -> Node {
        let mut members = self.members.clone();
        if !self.keeps_last_run {
            assign(&mut members, &ORDER, "last_run", text(&self.at));
        }
        for (name, entries) in &self.lists {
            assign(&mut members, &ORDER, name, Node::list(0..0, entries.clone()));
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
                [] => vec![(text(list.1[0]), entry.clone())],
                members => members.to_vec(),
            };
            assign(&mut members, list.1, field, value.clone());
            *entry = Node::map(entry.span(), members);
        }
        Ok(())
    }

    fn names(&self, lists: &[List]) -> impl Iterator<Item = &str> {
        lists.iter().flat_map(|&list| {
            let entries = self.lists.get(list.0).map_or(self.last.list(list.0), Vec::as_slice);
            entries.iter().filter_map(move |entry| name(list, entry).spelling())
        })
    }

    pub(super) fn entries(&mut self, List(name, _): List) -> Result<&mut Vec<Node>> {
        let last = &self.last;
        if let Some(other) = last.record().get(name).filter(|value| !value.is_list()) {
            let message =
                format!("`{name}` must be a list, not {}; mend that first", other.type_name());
            return Err(Error::new(Code::InvalidState, name, message)
                .at_offset(&last.text, other.span().start));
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

/// Leaves the values out, since they may be restricted.
impl fmt::Debug for Draft<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Draft").field("at", &self.at).finish_non_exhaustive()
    }
}
