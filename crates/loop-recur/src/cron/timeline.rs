//! Searching a cron expression, with its dialect's rules for daylight saving time.

use super::{Cron, Fold, Gap};
use crate::occurrence::Hit;
use crate::pattern::{self, Days, MonthMasks, Monthly, Product, Times};
use crate::units::{DAY, Instant, Month, Wall, Year};
use crate::zone::{Span, Table};

/// The occurrences of a cron expression between two instants.
#[derive(Debug, Clone)]
pub(crate) struct CronTimeline {
    matches: Product,
    /// In ascending order. It is empty if every year matches.
    years: Vec<Year>,
    gap: Gap,
    fold: Fold,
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
        Some(Self { matches, years, gap: cron.gap, fold: cron.fold, start, end })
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
            let from = (instant + span.offset).max(self.first_wall(span));
            // A match may lie many spans ahead, so reuse it instead of searching again in each
            // span.
            let wall = match matched {
                Some((searched, wall)) if (searched..=wall).contains(&from) => Some(wall),
                _ => self.wall_from(from),
            };
            // If a moved time and an ordinary one share an instant, the ordinary one wins.
            if !span.is_settled_at(instant)
                && matched.is_none_or(|(_, wall)| wall < span.gap().end)
                && let Some(moved) = self.first_moved(span, instant)
                && wall.is_none_or(|wall| moved.instant < wall - span.offset)
            {
                return Some(moved);
            }
            match wall {
                Some(wall) if self.fires_in(zone, span, wall) => {
                    return Some(Hit::shown(span, wall));
                }
                // The last match of all may still have a second pass to come.
                None if self.fold == Fold::First || span.end - instant > DAY.into() => return None,
                _ => (matched, instant) = (wall.map(|wall| (from, wall)), span.end),
            }
        }
    }

    fn last_match(&self, zone: &Table, mut instant: Instant) -> Option<Hit> {
        loop {
            let span = zone.span(instant);
            let mut wall = self.wall_until(instant + span.offset);
            if wall.is_some_and(|wall| !self.fires_in(zone, span, wall)) {
                wall = self.wall_until(span.end + zone.span(span.end).offset - 1);
            }
            let shown = wall.filter(|&wall| wall >= self.first_wall(span));
            let shown = shown.map(|wall| Hit::shown(span, wall));
            if shown.is_none_or(|shown| !span.is_settled_at(shown.instant))
                && let Some(moved) = self.last_moved(span, instant)
                && shown.is_none_or(|shown| shown.instant < moved.instant)
            {
                return Some(moved);
            }
            // The first match of all may have been in the first pass of this span's fold.
            if shown.is_some() || (wall.is_none() && span.is_settled_at(instant)) {
                return shown;
            }
            instant = span.start - 1;
        }
    }

    /// The first wall time that can fire in a span.
    fn first_wall(&self, span: Span) -> Wall {
        if self.fold == Fold::First { span.first_new_wall() } else { span.start + span.offset }
    }

    /// Whether a span reaches a wall time, and does not leave it to the second pass of a fold.
    #[inline]
    fn fires_in(&self, zone: &Table, span: Span, wall: Wall) -> bool {
        match span.end - (wall - span.offset) {
            ..=0 => false,
            left if left > DAY.into() || self.fold != Fold::Second => true,
            _ => !zone.span(span.end).repeats(wall),
        }
    }

    /// The first occurrence from an instant on that the gap before a span has moved.
    #[cold]
    fn first_moved(&self, span: Span, from: Instant) -> Option<Hit> {
        match self.gap {
            Gap::Skipped => None,
            Gap::AtEnd => self.last_moved(span, from).filter(|_| from == span.start),
            Gap::Shifted => self.moved(span, self.wall_from(from + span.previous_offset)?),
        }
    }

    /// The same, for the last one up to an instant. All that move to a gap's end are merged.
    #[cold]
    fn last_moved(&self, span: Span, to: Instant) -> Option<Hit> {
        let last = match self.gap {
            _ if span.gap().is_empty() => return None,
            Gap::Skipped => return None,
            Gap::AtEnd => span.gap().end - 1,
            Gap::Shifted => (to + span.previous_offset).min(span.gap().end - 1),
        };
        self.moved(span, self.wall_until(last)?)
    }

    fn moved(&self, span: Span, wall: Wall) -> Option<Hit> {
        let instant = if self.gap == Gap::AtEnd { span.start } else { wall - span.previous_offset };
        span.gap().contains(&wall).then(|| Hit::moved(span, wall, instant))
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
    if cron.weekdays.is_empty() || cron.needs_both_days {
        by_number.intersection(&by_weekday)
    } else {
        by_number.union(&by_weekday)
    }
}
