//! Searching a cron expression, with Debian's daylight-saving rule.

mod parse;
mod words;

use crate::Occurrence;
use crate::calendar::{DAY, FIRST_DAY, LAST_DAY, bit_from, bit_up_to};
use crate::days::{DayChoice, Monthly};
use crate::occurrence::KeyStyle;
use crate::zone::{Span, Zone};

/// A cron expression as sets of bits.
#[derive(Debug, Clone)]
pub(crate) struct Cron {
    minutes: u64,
    hours: u64,
    /// Bit 0 is January.
    months: u16,
    /// The day fields that are not a bare `*`. Either may match.
    choice: DayChoice,
    days: Monthly,
    /// Whether it fires whenever the clock shows a match. Otherwise each match fires exactly once.
    follows_clock: bool,
}

impl Cron {
    pub(crate) fn first_from(&self, zone: &Zone, mut instant: i64) -> Option<Occurrence> {
        let mut matched = None::<(i64, i64)>;
        loop {
            let span = zone.span(instant);
            if instant == span.start
                && let Some(found) = self.at_end_of_gap(span)
            {
                return Some(found);
            }
            let from = (instant + span.offset).max(self.first_local(span));
            // A far match stays the next one across the spans that lie before it.
            let local = match matched {
                Some((searched, local)) if (searched..=local).contains(&from) => local,
                _ => self.local_from(from)?,
            };
            if local - span.offset < span.end {
                return Some(occurrence(span, local));
            }
            (matched, instant) = (Some((from, local)), span.end);
        }
    }

    pub(crate) fn last_until(&self, zone: &Zone, mut instant: i64) -> Option<Occurrence> {
        loop {
            let span = zone.span(instant);
            let local = self.local_until(instant + span.offset)?;
            if local >= self.first_local(span) {
                return Some(occurrence(span, local));
            }
            if let Some(found) = self.at_end_of_gap(span) {
                return Some(found);
            }
            instant = span.start - 1;
        }
    }

    /// The instant at which a match at this local time would fire.
    pub(crate) fn instant_of(zone: &Zone, local: i64, second_pass: bool) -> i64 {
        let span = zone.first_span(local);
        if second_pass {
            local - zone.span(span.end.min(local + DAY)).offset
        } else {
            span.start.max(local - span.offset)
        }
    }

    pub(crate) fn surprise(&self) -> Option<&'static str> {
        (self.choice.has_numbers() && self.choice.has_weekdays()).then_some(
            "with both day fields set, cron fires when either matches; for one weekday of the month, use `#`, as in `TUE#1`",
        )
    }

    /// The first local time that can fire in a span. A match that fires once skips a second pass.
    fn first_local(&self, span: Span) -> i64 {
        span.start
            + if self.follows_clock { span.offset } else { span.offset.max(span.previous_offset) }
    }

    /// The matches in the gap before a span, and the one at its start, fire as one.
    fn at_end_of_gap(&self, span: Span) -> Option<Occurrence> {
        if self.follows_clock || span.previous_offset >= span.offset {
            return None;
        }
        let local = self.local_until(span.start + span.offset)?;
        (local >= span.start + span.previous_offset)
            .then(|| Occurrence::new(span.start, local, span.offset, KeyStyle::Minute))
    }

    /// The first match at or after a local time.
    fn local_from(&self, local: i64) -> Option<i64> {
        let minutes = (local.max(FIRST_DAY * DAY) + 59).div_euclid(60);
        let (today, hour, minute) = split(minutes);
        let first_minute = self.minutes.trailing_zeros();
        let this_hour = bit_from(self.minutes, minute)
            .filter(|_| self.hours >> hour & 1 == 1)
            .map(|minute| (hour, minute));
        let later_today =
            this_hour.or_else(|| Some((bit_from(self.hours, hour + 1)?, first_minute)));
        let day = self.days.first_from(today + i64::from(later_today.is_none()))?;
        Some(join(
            day,
            later_today
                .filter(|_| day == today)
                .unwrap_or((self.hours.trailing_zeros(), first_minute)),
        ))
    }

    /// The last match at or before a local time.
    fn local_until(&self, local: i64) -> Option<i64> {
        let (today, hour, minute) = split(local.min((LAST_DAY + 1) * DAY - 1).div_euclid(60));
        let last_minute = self.minutes.ilog2();
        let this_hour = bit_up_to(self.minutes, minute)
            .filter(|_| self.hours >> hour & 1 == 1)
            .map(|minute| (hour, minute));
        let earlier_today =
            this_hour.or_else(|| Some((bit_up_to(self.hours, hour.checked_sub(1)?)?, last_minute)));
        let day = self
            .days
            .last_until(today - i64::from(earlier_today.is_none()))
            .filter(|&day| day >= FIRST_DAY)?;
        Some(join(
            day,
            earlier_today.filter(|_| day == today).unwrap_or((self.hours.ilog2(), last_minute)),
        ))
    }
}

fn occurrence(span: Span, local: i64) -> Occurrence {
    let style = if local < span.start + span.previous_offset {
        KeyStyle::SecondPass
    } else {
        KeyStyle::Minute
    };
    Occurrence::new(local - span.offset, local, span.offset, style)
}

fn split(minutes: i64) -> (i64, u32, u32) {
    let of_day = minutes.rem_euclid(24 * 60) as u32;
    (minutes.div_euclid(24 * 60), of_day / 60, of_day % 60)
}

fn join(day: i64, (hour, minute): (u32, u32)) -> i64 {
    day * DAY + i64::from(hour * 3600 + minute * 60)
}
