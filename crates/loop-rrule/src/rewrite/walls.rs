//! The wall times that a rule asks for.

use chrono::NaiveDateTime;
use loop_schema::Result;

use super::limit::MAX_LOOPS;
use crate::{Rule, Schedule};

/// A rule's scheduled times, ignoring its end and all clock changes. We get them by running the
/// rule in UTC.
pub(super) struct Walls(Schedule);

impl Walls {
    pub(super) fn new(rule: &Rule, start: NaiveDateTime) -> Result<Self> {
        let endless = rule.clone().with_count(None).with_until(None);
        Schedule::rfc5545(&endless, start, "UTC").map(Self)
    }

    pub(super) fn first(&self) -> Option<NaiveDateTime> {
        self.from(NaiveDateTime::MIN).next()
    }

    pub(super) fn from(&self, wall: NaiveDateTime) -> impl Iterator<Item = NaiveDateTime> {
        self.0.range(wall.and_utc()..).map(|found| found.scheduled())
    }

    pub(super) fn last_until(&self, wall: NaiveDateTime) -> Option<NaiveDateTime> {
        self.0.latest_at_or_before(wall.and_utc()).map(|found| found.scheduled())
    }
}

/// Groups wall times by their time of day. Returns `None` if there are more than [`MAX_LOOPS`]
/// groups.
pub(super) fn by_time(
    walls: impl Iterator<Item = NaiveDateTime>,
) -> Option<Vec<Vec<NaiveDateTime>>> {
    let mut groups = Vec::<Vec<NaiveDateTime>>::new();
    for wall in walls {
        match groups.iter().position(|group| group[0].time() == wall.time()) {
            Some(index) => groups[index].push(wall),
            None if groups.len() == MAX_LOOPS => return None,
            None => groups.push(vec![wall]),
        }
    }
    Some(groups)
}
