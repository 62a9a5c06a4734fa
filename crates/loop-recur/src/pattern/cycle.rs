//! Rules that take steps of a fixed length: a second, a minute, an hour or a day, times `INTERVAL`.
//!
//! Whether a step matches `BYSECOND`, `BYMINUTE` and `BYHOUR` depends only on its time of day, so
//! the matches repeat after at most 86,400 steps. We call one repetition a *round*, and list its
//! times. The parts that depend on the calendar are kept as a separate set of days.

mod count;

use super::month_masks::days_after;
use super::periods::pick;
use super::times::Times;
use super::year_masks::YearMasks;
use crate::bits::Bits;
use crate::rule::{Frequency, Rule};
use crate::sorted::Sorted;
use crate::units::{DAY, HOUR, MINUTE, Time, Wall, remainder};

const WEEK: u32 = 7 * DAY;
/// A round with this many times takes a microsecond or two to list.
const SHORT_ROUND: usize = 512;

#[derive(Debug, Clone)]
pub(crate) struct Cycle {
    /// When the first round starts, and how many seconds each lasts.
    origin: Wall,
    length: i64,
    /// The times of a round, as seconds from its start. There is at least one.
    times: Sorted<i64>,
    /// The length of `times`.
    each: u32,
    /// The days that the rule allows, if the round does not already account for them.
    days: Option<YearMasks>,
}

impl Cycle {
    /// `unit` is the frequency in seconds, and `within` the times within one such unit.
    pub(super) fn new(rule: &Rule, start: Wall, unit: u32, within: &Times) -> Option<Self> {
        let picks = match rule.by_set_pos[..] {
            [] => (0..within.len()).collect(),
            _ => pick(&rule.by_set_pos, within.len()),
        };
        let within: Vec<_> = picks.into_iter().filter_map(|index| within.nth(index)).collect();
        let origin = start - i64::from(remainder(start.0, unit));
        let step = i64::from(unit) * i64::from(rule.interval.get());
        let (mut times, mut length) = Limits::new(rule, unit).round(origin, step, &within);

        // Including weekdays makes a round up to seven times as long, so a long round leaves them
        // to `days`. The exception is a step that is a multiple of 7 seconds: it might never land
        // on an allowed weekday, and a search would then run to the last supported year.
        let rounds = WEEK / gcd(WEEK, remainder(length, WEEK));
        let is_short = times.len().saturating_mul(rounds as usize) <= SHORT_ROUND;
        let lists_weekdays = !rule.by_day.is_empty() && (step % 7 == 0 || is_short);
        if lists_weekdays {
            let weekdays: Bits = rule.by_day.iter().map(|day| days_after(0, *day)).collect();
            let starts = (0..rounds).map(|round| i64::from(round) * length);
            let starts = starts.take_while(|&start| origin + start <= Wall::LAST);
            let all = starts.flat_map(|start| times.iter().map(move |time| start + time));
            times = all.filter(|&time| weekdays.has((origin + time).day().weekday())).collect();
            length *= i64::from(rounds);
        }
        let each = u32::try_from(times.len()).ok().filter(|&each| each > 0)?;
        let follows_calendar = !rule.by_month.is_empty()
            || !rule.by_month_day.is_empty()
            || !rule.by_year_day.is_empty()
            || !(rule.by_day.is_empty() || lists_weekdays);
        let days = follows_calendar.then(|| YearMasks::new(rule));
        Some(Self { origin, length, times: Sorted::new(times), each, days })
    }

    #[inline]
    pub(super) fn first_from(&self, wall: Wall) -> Option<Wall> {
        let found = self.time_from(wall);
        self.days.as_ref().map_or(Some(found), |years| self.first_on(years, found))
    }

    pub(super) fn last_until(&self, wall: Wall) -> Option<Wall> {
        let mut found = self.time_until(wall);
        let Some(years) = &self.days else { return Some(found) };
        while found >= Wall::FIRST {
            let year = found.day().year();
            let (first, days) = years.of(year);
            let offset = |wall: Wall| u32::try_from(wall.day() - first).ok();
            while let Some(day) = offset(found).and_then(|to| days.last_until(to)) {
                if offset(found) == Some(day) {
                    return Some(found);
                }
                found = self.time_until((first + i64::from(day)).end());
            }
            found = self.time_until(found.min(year.first_day().start() - 1));
        }
        None
    }

    /// The first time of a round, from `found` on, that falls on an allowed day. It advances to the
    /// next allowed day and to the next time in turn, until the two agree.
    fn first_on(&self, years: &YearMasks, mut found: Wall) -> Option<Wall> {
        while found <= Wall::LAST {
            let year = found.day().year();
            let (first, days) = years.of(year);
            let offset = |wall: Wall| u32::try_from(wall.day() - first).ok();
            while let Some(day) = offset(found).and_then(|from| days.first_from(from)) {
                if offset(found) == Some(day) {
                    return Some(found);
                }
                found = self.time_from((first + i64::from(day)).start());
            }
            found = self.time_from(found.max((year + 1).first_day().start()));
        }
        None
    }

    /// The first time of any round at or after a wall time, ignoring `days`.
    #[inline]
    fn time_from(&self, wall: Wall) -> Wall {
        let (round, before) = self.locate(wall);
        self.times.get(before).map_or(round + self.length + self.times[0], |&time| round + time)
    }

    #[inline]
    fn time_until(&self, wall: Wall) -> Wall {
        match self.locate(wall + 1) {
            (round, 0) => round - self.length + self.times[self.times.len() - 1],
            (round, before) => round + self.times[before - 1],
        }
    }

    /// The start of the round that holds a wall time, and how many of its times lie before that.
    #[inline]
    fn locate(&self, wall: Wall) -> (Wall, usize) {
        let passed = (wall - self.origin).rem_euclid(self.length);
        (wall - passed, self.times.count_before(passed))
    }
}

/// The parts of a rule that filter its steps by their time of day.
struct Limits {
    hours: Bits,
    minutes: Bits,
    seconds: Bits,
    /// The number of seconds after which the filter repeats.
    span: u32,
}

impl Limits {
    fn new(rule: &Rule, unit: u32) -> Self {
        let mut span = unit;
        let mut limit = |list: &[u8], frequency: Frequency, repeats: u32| {
            if list.is_empty() || rule.frequency > frequency {
                return Bits(u64::MAX);
            }
            span = repeats;
            list.iter().copied().collect()
        };
        let seconds = limit(&rule.by_second, Frequency::Secondly, MINUTE);
        let minutes = limit(&rule.by_minute, Frequency::Minutely, HOUR);
        let hours = limit(&rule.by_hour, Frequency::Hourly, DAY);
        Self { hours, minutes, seconds, span }
    }

    /// One round: the times of the steps that pass the filter, and the round's length in seconds.
    fn round(&self, origin: Wall, step: i64, within: &[Time]) -> (Vec<i64>, i64) {
        let length = step * i64::from(self.span / gcd(self.span, remainder(step, self.span)));
        let (mut times, mut passed) = (Vec::new(), 0);
        while passed < length && origin + passed <= Wall::LAST {
            let time = (origin + passed).time();
            let (hour, minute, second) = time.split();
            if !self.hours.has(hour) {
                // Skip to the last step of this hour.
                passed += i64::from(HOUR - 1 - time.0 % HOUR) / step * step;
            } else if self.minutes.has(minute) && self.seconds.has(second) {
                times.extend(within.iter().map(|time| passed + i64::from(time.0)));
            }
            passed += step;
        }
        (times, length)
    }
}

fn gcd(one: u32, other: u32) -> u32 {
    if other == 0 { one } else { gcd(other, one % other) }
}
