//! The wall times that a rule asks for.

use loop_recur::jiff::civil::DateTime;
use loop_recur::{Recurrence, Rule, Zone};
use loop_schema::Result;

use super::limit::MAX_LOOPS;
use super::source::series;

/// A rule's scheduled times, ignoring its end and all clock changes. We get them by running the
/// rule in UTC.
pub(super) struct Walls(Recurrence);

impl Walls {
    pub(super) fn new(rule: &Rule, start: DateTime) -> Result<Self> {
        let endless = rule.clone().with_count(None).with_until(None);
        series(endless, start, Zone::utc()).map(Self)
    }

    pub(super) fn first(&self) -> Option<DateTime> {
        self.0.iter().next().map(|found| found.scheduled())
    }

    pub(super) fn from(&self, wall: DateTime) -> impl Iterator<Item = DateTime> {
        self.0.range(wall..).map(|found| found.scheduled())
    }

    pub(super) fn last_until(&self, wall: DateTime) -> Option<DateTime> {
        self.0.range(..=wall).next_back().map(|found| found.scheduled())
    }
}

/// Groups wall times by their time of day. Returns `None` if there are more than [`MAX_LOOPS`]
/// groups.
pub(super) fn by_time(walls: impl Iterator<Item = DateTime>) -> Option<Vec<Vec<DateTime>>> {
    let mut groups = Vec::<Vec<DateTime>>::new();
    for wall in walls {
        match groups.iter().position(|group| group[0].time() == wall.time()) {
            Some(index) => groups[index].push(wall),
            None if groups.len() == MAX_LOOPS => return None,
            None => groups.push(vec![wall]),
        }
    }
    Some(groups)
}
