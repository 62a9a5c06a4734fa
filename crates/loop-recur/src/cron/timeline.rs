//! Searching a cron expression, with Debian's rule for daylight saving time.

use super::{Cron, Dialect};
use crate::occurrence::Hit;
use crate::pattern::{self, Days, MonthMasks, Monthly, Product, Times};
use crate::units::{Instant, Month, Wall, Year};
use crate::zone::{Span, Table};

/// The occurrences of a cron expression between two instants.
#[derive(Debug, Clone)]
pub(crate) struct CronTimeline {
    matches: Product,
    /// In ascending order. It is empty if every year matches.
    years: Vec<Year>,
    follows_clock: bool,
    /// The start and the end are both included.
    start: Instant,
    end: Instant,
}

impl CronTimeline {
    pub(crate) fn new(cron: &Cron, start: Instant, end: Instant) -> Option<Self> {
        let masks = day_masks(cron);
        let days = Monthly::new(Month(0), 1, 1, pattern::months(&cron.months), masks);
        let set = |list: &[u8]| list.iter().copied().collect();
        let times = Times::new(set(&cron.hours), set(&cron.minutes), set(&cron.seconds))?;
        let matches = Product { days: Days::Monthly(days), times };
        let years = cron.years.iter().map(|&year| Year(year.into())).collect();
        Some(Self { matches, years, follows_clock: cron.follows_clock, start, end })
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
            // A match may lie many spans ahead, so reuse it instead of searching again in each
            // span.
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

    /// The first wall time that can fire in a span. Unless the expression follows the clock, it
    /// does not fire in the second pass of a fold.
    fn first_wall(&self, span: Span) -> Wall {
        if self.follows_clock { span.start + span.offset } else { span.first_new_wall() }
    }

    /// The occurrence at the end of the gap before a span. All matches in the gap, and a match at
    /// the span's start, are merged into this one occurrence.
    fn at_end_of_gap(&self, span: Span) -> Option<Hit> {
        let gap = Some(span.gap()).filter(|gap| !gap.is_empty() && !self.follows_clock)?;
        let wall = self.wall_until(gap.end).filter(|&wall| wall >= gap.start)?;
        Some(Hit::moved(span, wall, span.start))
    }

    fn wall_from(&self, mut wall: Wall) -> Option<Wall> {
        loop {
            let found = self.matches.first_from(wall.max(Wall::FIRST))?;
            match self.find_year(found) {
                Ok(_) => return Some(found),
                Err(next) => wall = self.years.get(next)?.first_day().start(),
            }
        }
    }

    fn wall_until(&self, mut wall: Wall) -> Option<Wall> {
        loop {
            let found = self.matches.last_until(wall.min(Wall::LAST))?;
            match self.find_year(found) {
                Ok(_) => return Some(found).filter(|&found| found >= Wall::FIRST),
                Err(next) => wall = (*self.years[..next].last()? + 1).first_day().start() - 1,
            }
        }
    }

    /// `Ok` if the year of a time matches. Otherwise the index of the next year that does.
    fn find_year(&self, wall: Wall) -> Result<usize, usize> {
        if self.years.is_empty() { Ok(0) } else { self.years.binary_search(&wall.day().year()) }
    }
}

/// The days that the two day fields choose together.
fn day_masks(cron: &Cron) -> MonthMasks {
    let by_weekday = MonthMasks::new(&[], &cron.weekdays);
    if cron.month_days.is_empty() && cron.nearest_weekdays.is_empty() {
        return by_weekday;
    }
    let by_number = MonthMasks::with_nearest_weekdays(&cron.month_days, &cron.nearest_weekdays);
    if cron.weekdays.is_empty() || cron.dialect == Dialect::Spring {
        by_number.intersection(&by_weekday)
    } else {
        by_number.union(&by_weekday)
    }
}
