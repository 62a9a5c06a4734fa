//! Searching a cron expression, with Debian's daylight-saving rule.

use super::Cron;
use crate::occurrence::Hit;
use crate::pattern::{self, Days, MonthMasks, Monthly, Product, Times};
use crate::units::{Instant, Month, Wall};
use crate::zone::{Span, Table};

/// The occurrences of a cron expression between two instants.
#[derive(Debug, Clone)]
pub(crate) struct CronTimeline {
    matches: Product,
    follows_clock: bool,
    /// Both are included.
    start: Instant,
    end: Instant,
}

impl CronTimeline {
    pub(crate) fn new(cron: &Cron, start: Instant, end: Instant) -> Option<Self> {
        let (numbers, weekdays) = (&cron.month_days, &cron.weekdays);
        let masks = if numbers.is_empty() || weekdays.is_empty() {
            MonthMasks::new(numbers, weekdays)
        } else {
            MonthMasks::new(numbers, &[]).union(&MonthMasks::new(&[], weekdays))
        };
        let days = Monthly::new(Month(0), 1, 1, pattern::months(&cron.months), masks);
        let set = |list: &[u8]| list.iter().copied().collect();
        let times = Times::new(set(&cron.hours), set(&cron.minutes), set(&cron.seconds))?;
        let matches = Product { days: Days::Monthly(days), times };
        Some(Self { matches, follows_clock: cron.follows_clock, start, end })
    }

    pub(super) fn can_fire(cron: &Cron) -> bool {
        let timeline = Self::new(cron, Instant::EARLIEST, Instant::LATEST);
        timeline.is_some_and(|timeline| timeline.wall_from(Wall::FIRST).is_some())
    }

    pub(crate) fn first_from(&self, zone: &Table, from: Instant) -> Option<Hit> {
        self.first_match(zone, from.max(self.start)).filter(|found| found.instant <= self.end)
    }

    pub(crate) fn last_until(&self, zone: &Table, to: Instant) -> Option<Hit> {
        self.last_match(zone, to.min(self.end)).filter(|found| found.instant >= self.start)
    }

    fn first_match(&self, zone: &Table, mut instant: Instant) -> Option<Hit> {
        let mut matched = None::<(Wall, Wall)>;
        loop {
            let span = zone.span(instant);
            if instant == span.start
                && let Some(found) = self.at_end_of_gap(span)
            {
                return Some(found);
            }
            let from = (instant + span.offset).max(self.first_wall(span));
            // A far match stays the next one across the spans that lie before it.
            let wall = match matched {
                Some((searched, wall)) if (searched..=wall).contains(&from) => wall,
                _ => self.wall_from(from)?,
            };
            if wall - span.offset < span.end {
                return Some(Hit::shown(span, wall));
            }
            (matched, instant) = (Some((from, wall)), span.end);
        }
    }

    fn last_match(&self, zone: &Table, mut instant: Instant) -> Option<Hit> {
        loop {
            let span = zone.span(instant);
            let wall = self.wall_until(instant + span.offset)?;
            if wall >= self.first_wall(span) {
                return Some(Hit::shown(span, wall));
            }
            if let Some(found) = self.at_end_of_gap(span) {
                return Some(found);
            }
            instant = span.start - 1;
        }
    }

    /// The first wall time that can fire in a span. A match that fires once skips a second pass.
    fn first_wall(&self, span: Span) -> Wall {
        if self.follows_clock { span.start + span.offset } else { span.first_new_wall() }
    }

    /// The matches in the gap before a span, and the one at its start, fire as one.
    fn at_end_of_gap(&self, span: Span) -> Option<Hit> {
        let gap = Some(span.gap()).filter(|gap| !gap.is_empty() && !self.follows_clock)?;
        let wall = self.wall_until(gap.end).filter(|&wall| wall >= gap.start)?;
        Some(Hit::moved(span, wall, span.start))
    }

    fn wall_from(&self, wall: Wall) -> Option<Wall> {
        self.matches.first_from(wall.max(Wall::FIRST))
    }

    fn wall_until(&self, wall: Wall) -> Option<Wall> {
        self.matches.last_until(wall.min(Wall::LAST)).filter(|&found| found >= Wall::FIRST)
    }
}
