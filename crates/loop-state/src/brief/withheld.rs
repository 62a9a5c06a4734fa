//! Serialising a whole record without its restricted content.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::summary::WITHHELD;
use crate::check::Scan;
use crate::fields::{FIELDS, Need, RISKS};
use crate::tree::Node;
use crate::{Document, Policy};

/// The lists that are empty if they are absent or null. The list of risks must be stated.
fn optional_lists() -> impl Iterator<Item = &'static str> {
    let lists = FIELDS
        .iter()
        .filter(|(name, need)| matches!(need, Need::Entries(_)) && *name != RISKS.name);
    lists.map(|(name, _)| *name)
}

impl Document {
    /// The record without its outer key, for output that may be logged. A restricted value reads
    /// "withheld: restricted content", and a field with a restricted name is left out.
    ///
    /// ```
    /// # use loop_state::{Document, Policy, Sensitivity, Source};
    /// let policy = Policy::new([Source::new("plans".parse()?, Sensitivity::Internal).term("Nightjar")])?;
    /// let record = Document::parse(r#"{"loop_state": {"current_goal": "Ship Nightjar"}}"#)?;
    /// let json = serde_json::to_value(record.withheld(&policy)).unwrap();
    /// assert_eq!(json["current_goal"], "withheld: restricted content");
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    pub fn withheld<'a>(&'a self, policy: &'a Policy) -> impl Serialize + 'a {
        Record(self.record(), Scan::new(&self.text, policy))
    }
}

struct Record<'a>(&'a Node, Scan<'a>);

struct Shown<'a>(&'a Node, &'a Scan<'a>);

impl Serialize for Record<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self(record, scan) = self;
        let mut map = to.serialize_map(None)?;
        for (name, value) in Shown(record, scan).members() {
            if !(value.0.is_null() && optional_lists().any(|list| list == name)) {
                map.serialize_entry(&name, &value)?;
            }
        }
        for name in optional_lists().filter(|name| record.get(name).is_none()) {
            map.serialize_entry(name, &Shown(&Node::list(0..0, Vec::new()), scan))?;
        }
        map.end()
    }
}

impl Shown<'_> {
    fn members(&self) -> impl Iterator<Item = (String, Self)> {
        let members = self.0.members().iter().filter(|(key, _)| !self.1.is_restricted(key));
        members.map(|(key, value)| (key.to_name(), Self(value, self.1)))
    }
}

impl Serialize for Shown<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self(node, scan) = *self;
        if node.is_list() {
            to.collect_seq(node.items().iter().map(|item| Self(item, scan)))
        } else if node.is_map() {
            to.collect_map(self.members())
        } else if scan.is_restricted(node) {
            to.serialize_str(WITHHELD)
        } else {
            node.to_json().serialize(to)
        }
    }
}
