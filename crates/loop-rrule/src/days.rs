//! Schedules that occur on chosen days at one local time: `rrule` and `interval`.

mod choice;
mod monthly;
mod weekly;

pub(crate) use choice::{DayChoice, MonthMasks};
pub(crate) use monthly::Monthly;
pub(crate) use weekly::Weekly;

use crate::Occurrence;
use crate::calendar::{DAY, FIRST_DAY, LAST_DAY};
use crate::occurrence::KeyStyle;
use crate::zone::Zone;

/// The start of a series.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Start {
    pub(crate) instant: i64,
    pub(crate) day: i64,
    /// Seconds after local midnight.
    pub(crate) time: i64,
}

impl Start {
    pub(crate) fn new(instant: i64, zone: &Zone) -> Self {
        let local = instant + zone.span(instant).offset;
        Self { instant, day: local.div_euclid(DAY), time: local.rem_euclid(DAY) }
    }
}

/// An endless set of days, searched by arithmetic.
#[derive(Debug, Clone)]
pub(crate) enum Days {
    Weekly(Weekly),
    Monthly(Monthly),
}

impl Days {
    /// The `count`th day from `day` on, if the supported years hold that many.
    pub(crate) fn nth_from(&self, day: i64, count: u32) -> Option<i64> {
        match self {
            Self::Weekly(days) => days.nth_from(day, count),
            Self::Monthly(days) => days.nth_from(day, count),
        }
    }

    #[inline]
    fn first_from(&self, day: i64) -> Option<i64> {
        match self {
            Self::Weekly(days) => Some(days.first_from(day)),
            Self::Monthly(days) => days.first_from(day),
        }
    }

    #[inline]
    fn last_until(&self, day: i64) -> Option<i64> {
        match self {
            Self::Weekly(days) => Some(days.last_until(day)),
            Self::Monthly(days) => days.last_until(day),
        }
    }
}

/// The days of a series from its first to its last, each at the local time of its start.
#[derive(Debug, Clone)]
pub(crate) struct DaySeries {
    days: Days,
    start: Start,
    first_day: i64,
    last_day: i64,
    style: KeyStyle,
}

impl DaySeries {
    /// Returns nothing for a series with no day at all, so that no search ever looks for one.
    pub(crate) fn new(
        days: Days,
        start: Start,
        last_day: Option<i64>,
        style: KeyStyle,
    ) -> Option<Self> {
        let last_day = last_day.map_or(LAST_DAY, |day| day.min(LAST_DAY));
        let first_day = days.first_from(start.day.max(FIRST_DAY)).filter(|&day| day <= last_day)?;
        Some(Self { days, start, first_day, last_day, style })
    }

    #[inline]
    pub(crate) fn first_from(&self, zone: &Zone, instant: i64) -> Option<Occurrence> {
        // No earlier day can reach `instant`, whichever of the zone's offsets it has.
        let mut day = (instant + zone.least_offset - self.start.time + DAY - 1)
            .div_euclid(DAY)
            .max(self.first_day);
        loop {
            day = self.day_from(day)?;
            let found = self.on(zone, day);
            if found.instant >= instant {
                return Some(self.joined(zone, day, found));
            }
            day += 1;
        }
    }

    #[inline]
    pub(crate) fn last_until(&self, zone: &Zone, instant: i64) -> Option<Occurrence> {
        let mut day =
            (instant + zone.most_offset - self.start.time).div_euclid(DAY).min(self.last_day);
        while day >= self.first_day {
            day = self.days.last_until(day)?;
            let found = self.on(zone, day);
            if found.instant <= instant {
                return Some(found);
            }
            day -= 1;
        }
        None
    }

    /// The instant of what is scheduled first at or after a local midnight.
    pub(crate) fn scheduled_from(&self, zone: &Zone, local: i64) -> Option<i64> {
        Some(self.on(zone, self.day_from(local.div_euclid(DAY).max(self.first_day))?).instant)
    }

    #[inline]
    fn day_from(&self, day: i64) -> Option<i64> {
        if day > self.last_day {
            return None;
        }
        self.days.first_from(day).filter(|&day| day <= self.last_day)
    }

    #[inline]
    fn on(&self, zone: &Zone, day: i64) -> Occurrence {
        let scheduled = day * DAY + self.start.time;
        // The start is that very instant, even on the second pass of a repeated hour.
        let (instant, offset) = if day == self.start.day {
            (self.start.instant, scheduled - self.start.instant)
        } else {
            zone.resolve(scheduled)
        };
        Occurrence::new(instant, scheduled, offset, self.style)
    }

    /// A day that a zone skipped whole lands on the next one, whose key the pair then has.
    #[inline]
    fn joined(&self, zone: &Zone, day: i64, found: Occurrence) -> Occurrence {
        let moved_a_day = found.instant + i64::from(found.offset) - found.scheduled == DAY;
        if moved_a_day && self.day_from(day + 1) == Some(day + 1) {
            self.on(zone, day + 1)
        } else {
            found
        }
    }
}
