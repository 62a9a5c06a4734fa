//! A rule of the RRULE subset, and the days that it stands for.

mod offer;
mod parse;

use std::num::NonZeroU32;

use loop_schema::IntervalUnit;

use crate::calendar::{self, DAY};
use crate::days::{DayChoice, DaySeries, Days, MonthMasks, Monthly, Start, Weekly};
use crate::occurrence::KeyStyle;
use crate::zone::Zone;

pub(crate) use parse::invalid;

const EVERY_MONTH: u16 = 0xfff;

/// A valid rule. An `interval` recurrence is one too, with no `BY` part, whose months clamp.
#[derive(Debug, Clone)]
pub(crate) struct Rule {
    pub(crate) frequency: Frequency,
    pub(crate) interval: u32,
    pub(crate) choice: DayChoice,
    pub(crate) count: Option<u32>,
    pub(crate) until: Option<Until>,
    /// Whether a day that a month lacks becomes its last day, and is not skipped.
    pub(crate) clamps: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Frequency {
    Daily,
    Weekly,
    Monthly,
    Yearly,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Until {
    /// Through the whole of a local day.
    Day(i64),
    Local(i64),
    Instant(i64),
}

impl Until {
    /// The last instant that it includes.
    pub(crate) fn instant(self, zone: &Zone) -> i64 {
        match self {
            Self::Day(day) => zone.resolve((day + 1) * DAY - 1).0,
            Self::Local(local) => zone.resolve(local).0,
            Self::Instant(instant) => instant,
        }
    }
}

impl Rule {
    pub(crate) fn every(every: NonZeroU32, unit: IntervalUnit) -> Self {
        let frequency = match unit {
            IntervalUnit::Day => Frequency::Daily,
            IntervalUnit::Week => Frequency::Weekly,
            IntervalUnit::Month => Frequency::Monthly,
        };
        let clamps = frequency == Frequency::Monthly;
        Self {
            frequency,
            interval: every.get(),
            choice: DayChoice::default(),
            count: None,
            until: None,
            clamps,
        }
    }

    /// The rule's days from `start` to its `COUNT` or its last day, if there is any.
    pub(crate) fn series(&self, start: Start) -> Option<DaySeries> {
        let days = self.days(start);
        let last_day = match self.until {
            Some(Until::Day(day)) => Some(day),
            _ => self.count.and_then(|count| days.nth_from(start.day, count)),
        };
        DaySeries::new(days, start, last_day, self.key_style())
    }

    /// The `BY` parts, or else the day of the week or month that `start` implies.
    pub(crate) fn effective_choice(&self, start: Start) -> DayChoice {
        match self.frequency {
            _ if self.choice != DayChoice::default() => self.choice,
            Frequency::Daily => self.choice,
            Frequency::Weekly => {
                DayChoice { every_weekday: 1 << calendar::weekday(start.day), ..self.choice }
            }
            _ => DayChoice { from_start: 1 << calendar::month_of(start.day).1, ..self.choice },
        }
    }

    /// What about this rule would surprise most people who wrote it.
    pub(crate) fn surprise(&self, start: Start) -> Option<&'static str> {
        match self.frequency {
            Frequency::Yearly if self.choice.has_numbers() => Some(
                "YEARLY with BYMONTHDAY fires in every month; for once a year, drop BYMONTHDAY and start on that date",
            ),
            Frequency::Monthly if !self.choice.has_weekdays() => {
                let (masks, first) = (self.masks(start), calendar::month_of(start.day).0);
                let mut months = (0..48)
                    .map(|step| (first + step * i64::from(self.interval)) % calendar::CYCLE_MONTHS);
                months.any(|month| masks.of(month).1 == 0).then_some(
                    "the rule skips the months that lack its day; for each month's end, use BYMONTHDAY=-1 or an `interval` in months",
                )
            }
            _ => None,
        }
    }

    fn days(&self, start: Start) -> Days {
        let interval = i64::from(self.interval);
        let monthly = |origin, period, width| {
            Days::Monthly(Monthly::new(origin, period, width, EVERY_MONTH, self.masks(start)))
        };
        let month = calendar::month_of(start.day).0;
        match self.frequency {
            Frequency::Daily => {
                Days::Weekly(Weekly { origin: start.day, period: interval, chosen: 1 })
            }
            Frequency::Weekly => Days::Weekly(Weekly {
                origin: start.day - i64::from(calendar::weekday(start.day)),
                period: 7 * interval,
                chosen: self.effective_choice(start).every_weekday.into(),
            }),
            Frequency::Monthly => monthly(month, interval, 1),
            Frequency::Yearly if self.choice.has_numbers() => {
                monthly(month - month.rem_euclid(12), 12 * interval, 12)
            }
            Frequency::Yearly => monthly(month, 12 * interval, 1),
        }
    }

    fn masks(&self, start: Start) -> MonthMasks {
        let choice = self.effective_choice(start);
        let (numbers, weekdays) = (choice.has_numbers(), choice.has_weekdays());
        MonthMasks::new(|length, first| {
            if self.clamps {
                return choice.from_start.min(1 << (length - 1));
            }
            let by_number = if numbers { choice.by_number(length) } else { u32::MAX };
            by_number & if weekdays { choice.by_weekday(length, first) } else { u32::MAX }
        })
    }

    fn key_style(&self) -> KeyStyle {
        let choice = &self.choice;
        match self.frequency {
            Frequency::Daily => KeyStyle::Date,
            Frequency::Weekly if choice.every_weekday.count_ones() > 1 => KeyStyle::WeekDate,
            Frequency::Weekly => KeyStyle::Week,
            _ if choice.has_numbers()
                || choice.every_weekday != 0
                || choice.numbered_weekdays().count() > 1 =>
            {
                KeyStyle::Date
            }
            Frequency::Monthly => KeyStyle::Month,
            Frequency::Yearly => KeyStyle::Year,
        }
    }
}
