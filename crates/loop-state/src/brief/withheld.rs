//! A whole record as data, less what is restricted.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::summary::WITHHELD;
use crate::check::Scan;
use crate::tree::Node;
use crate::{Document, Policy};

/// These lists are empty if they are absent or null.
const OPTIONAL: [&str; 5] =
    ["completed", "in_progress", "escalated", "lessons_learned", "stop_conditions_met"];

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
            if !(value.0.is_null() && OPTIONAL.contains(&&*name)) {
                map.serialize_entry(&name, &value)?;
            }
        }
        for name in OPTIONAL.iter().filter(|name| record.get(name).is_none()) {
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
