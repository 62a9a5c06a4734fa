//! Rules that take steps of a fixed length: a second, a minute, an hour or a day, times `INTERVAL`.
//!
//! Whether a step passes `BYSECOND`, `BYMINUTE`, `BYHOUR` and `BYDAY` depends only on where it falls
//! in the week. So the times repeat after at most 604,800 steps, and one round of them is listed.
//! The parts that follow the calendar are a separate set of days.

use std::collections::BTreeMap;
use std::ops::Range;

use super::periods::pick;
use super::times::Times;
use super::year_masks::YearMasks;
use crate::bits::Bits;
use crate::rule::{Frequency, Rule};
use crate::sorted::Sorted;
use crate::units::{DAY, HOUR, MINUTE, Wall, Year, remainder};

const WEEK: u32 = 7 * DAY;

#[derive(Debug, Clone)]
pub(crate) struct Cycle {
    /// When the first round starts, and how many seconds each lasts.
    origin: Wall,
    length: i64,
    /// The times of a round, as seconds from its start. There is at least one.
    times: Sorted<i64>,
    /// How many there are.
    each: u32,
    /// The days to which the rule keeps, if the round does not say it all.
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
        let limits = Limits::new(rule, unit, step);
        let steps = i64::from(limits.span / gcd(limits.span, remainder(step, limits.span)));

        let mut times = Vec::new();
        for passed in (0..steps.min((Wall::LAST - origin) / step + 1)).map(|steps| steps * step) {
            if limits.allow(origin + passed) {
                times.extend(within.iter().map(|time| passed + i64::from(time.0)));
            }
        }
        let each = u32::try_from(times.len()).ok().filter(|&each| each > 0)?;
        let follows_calendar = !rule.by_month.is_empty()
            || !rule.by_month_day.is_empty()
            || !rule.by_year_day.is_empty()
            || (!rule.by_day.is_empty() && limits.span < WEEK);
        let days = follows_calendar.then(|| YearMasks::new(rule));
        Some(Self { origin, length: steps * step, times: Sorted::new(times), each, days })
    }

    /// The round and the calendar take turns to move on, until they agree.
    #[inline]
    pub(super) fn first_from(&self, mut wall: Wall) -> Option<Wall> {
        loop {
            let (round, before) = self.locate(wall);
            wall = self
                .times
                .get(before)
                .map_or(round + self.length + self.times[0], |&it| round + it);
            let Some(days) = &self.days else { return Some(wall) };
            match days.first_from(wall.day())? {
                day if day == wall.day() => return Some(wall),
                day => wall = day.start(),
            }
        }
    }

    pub(super) fn last_until(&self, mut wall: Wall) -> Option<Wall> {
        loop {
            wall = match self.locate(wall + 1) {
                (round, 0) => round - self.length + *self.times.last()?,
                (round, before) => round + self.times[before - 1],
            };
            let Some(days) = &self.days else { return Some(wall) };
            match days.last_until(wall.day())? {
                day if day == wall.day() => return Some(wall),
                day => wall = day.end(),
            }
        }
    }

    pub(super) fn nth_from(&self, wall: Wall, index: i64) -> Option<Wall> {
        // The calendar only takes times away, so the answer is never earlier than this.
        let earliest = self.nth(self.rank(wall) + index)?;
        let Some(years) = &self.days else { return Some(earliest) };
        // Two years of one shape that start at the same point of a round have as many times.
        let mut totals = BTreeMap::new();
        let mut left = index;
        for year in (wall.day().year().0..=Year::LAST.0).map(Year) {
            let (first, days) = years.of(year);
            let likeness = (years.shape(year), first.start() - self.locate(first.start()).0);
            if let Some(&total) = totals.get(&likeness).filter(|&&total| total <= left) {
                left -= total;
                continue;
            }
            let before = left;
            for run in days.runs() {
                let [start, end] = [run.start, run.end]
                    .map(|day| self.rank((first + i64::from(day)).start().max(wall)));
                if left < end - start {
                    return self.nth(start + left);
                }
                left -= end - start;
            }
            if year.first_day().start() >= wall {
                totals.insert(likeness, before - left);
            }
        }
        None
    }

    /// How many times lie in a range of a day or so.
    pub(crate) fn count(&self, range: Range<Wall>) -> i64 {
        let days = (0..=range.end.day() - range.start.day()).map(|step| range.start.day() + step);
        days.filter(|&day| self.days.as_ref().is_none_or(|days| days.has(day)))
            .map(|day| {
                self.rank(range.end.min(day.end() + 1)) - self.rank(range.start.max(day.start()))
            })
            .sum()
    }

    /// The start of the round that holds a wall time, and how many of its times lie before that.
    #[inline]
    fn locate(&self, wall: Wall) -> (Wall, usize) {
        let passed = (wall - self.origin).rem_euclid(self.length);
        (wall - passed, self.times.count_before(passed))
    }

    /// How many times of all the rounds lie before a wall time, whatever the calendar says.
    #[inline]
    fn rank(&self, wall: Wall) -> i64 {
        let rounds = (wall - self.origin).div_euclid(self.length);
        let before = self.times.count_before(wall - self.origin - rounds * self.length);
        rounds * i64::from(self.each) + i64::try_from(before).unwrap_or_default()
    }

    /// The time of a rank, if time lasts that long.
    fn nth(&self, rank: i64) -> Option<Wall> {
        let seconds = (rank / i64::from(self.each)).checked_mul(self.length)?;
        let seconds = seconds.checked_add(self.times[remainder(rank, self.each) as usize])?;
        (seconds <= Wall::LAST - self.origin).then(|| self.origin + seconds)
    }
}

/// The parts of a rule that let a step pass or not.
struct Limits {
    weekdays: Bits,
    hours: Bits,
    minutes: Bits,
    seconds: Bits,
    /// After how many seconds they repeat.
    span: u32,
}

impl Limits {
    fn new(rule: &Rule, unit: u32, step: i64) -> Self {
        let (any, mut span) = (Bits(u64::MAX), unit);
        let mut limit = |list: &[u8], frequency: Frequency, repeats: u32| {
            if list.is_empty() || rule.frequency > frequency {
                return any;
            }
            span = repeats;
            list.iter().copied().collect()
        };
        let seconds = limit(&rule.by_second, Frequency::Secondly, MINUTE);
        let minutes = limit(&rule.by_minute, Frequency::Minutely, HOUR);
        let hours = limit(&rule.by_hour, Frequency::Hourly, DAY);
        // Weekdays make a round up to seven times as long, so short steps leave them to the
        // calendar. Not so steps that could stay off those weekdays for centuries on end.
        let may_keep_off = step >= DAY.into() || step % 7 == 0;
        let mut weekdays = any;
        if may_keep_off && !rule.by_day.is_empty() {
            weekdays = rule.by_day.iter().map(|day| day.weekday.num_days_from_monday()).collect();
            span = WEEK;
        }
        Self { weekdays, hours, minutes, seconds, span }
    }

    #[inline]
    fn allow(&self, wall: Wall) -> bool {
        let (hour, minute, second) = wall.time().split();
        self.seconds.has(second)
            && self.minutes.has(minute)
            && self.hours.has(hour)
            && self.weekdays.has(wall.day().weekday())
    }
}

fn gcd(one: u32, other: u32) -> u32 {
    if other == 0 { one } else { gcd(other, one % other) }
}
