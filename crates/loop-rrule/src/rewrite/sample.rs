//! The days that a rule chooses in each month, found by sampling one year of every kind.

use std::iter;
use std::num::NonZeroU32;
use std::ops::Range;

use loop_recur::jiff::civil::{Date, DateTime, Time};

use super::grid::{Grid, weekday_index};
use super::walls::{Walls, by_time};
use crate::{Frequency, Rule};

/// For each weekday of 1 January, these include a leap year, the years before and after one, and
/// another year.
const YEARS: Range<i16> = 2001..2029;
/// `BYSETPOS` with `BYWEEKNO` can depend on more distant years, so it needs a whole 400-year cycle.
const CYCLE_YEARS: Range<i16> = 2001..2401;
/// The most times of day that a cron expression can have. Rules of the subset can cover fewer.
const MAX_TIMES: usize = 24 * 60;

/// A rule's days as if it skipped no month or year by its `INTERVAL`.
pub(super) struct Sample(pub(super) Vec<Group>);

/// Times of day that fall on the same days.
pub(super) struct Group {
    pub(super) times: Vec<Time>,
    /// The days of each month, from January. A month is `None` if its length and first weekday do
    /// not determine its days.
    pub(super) months: [Option<Grid>; 12],
}

impl Sample {
    /// Returns `None` if the rule has more times of day than any loops could have.
    pub(super) fn take(rule: &Rule, start: DateTime, has_fixed_times: bool) -> Option<Self> {
        let mut rule = rule.clone();
        if rule.frequency() >= Frequency::Monthly {
            rule = rule.with_interval(NonZeroU32::MIN);
        }
        let needs_whole_cycle = !rule.by_week_no().is_empty() && !rule.by_set_pos().is_empty();
        let years = if needs_whole_cycle { CYCLE_YEARS } else { YEARS };
        // The calendar repeats after 400 years, so this start implies the same days and times.
        let start = start.with().year(1600 + start.year().rem_euclid(400)).build().ok()?;
        let walls = Walls::new(&rule, start).ok()?;
        let from = Date::new(years.start, 1, 1).ok()?.into();
        let is_sampled = |wall: &DateTime| wall.year() < years.end;
        if has_fixed_times {
            let first = walls.from(from).next()?;
            let that_day = walls.from(first).take_while(|wall| wall.date() == first.date());
            let times: Vec<_> = that_day.map(|wall| wall.time()).take(MAX_TIMES + 1).collect();
            let next_day = |wall: &DateTime| walls.from(wall.date().tomorrow().ok()?.into()).next();
            let days = iter::successors(Some(first), next_day).take_while(is_sampled);
            return (times.len() <= MAX_TIMES)
                .then(|| Self(vec![Group { times, months: months(days, &years) }]));
        }
        let group = |days: Vec<DateTime>| Group {
            times: vec![days[0].time()],
            months: months(days.into_iter(), &years),
        };
        Some(Self(
            by_time(walls.from(from).take_while(is_sampled))?.into_iter().map(group).collect(),
        ))
    }
}

fn months(days: impl Iterator<Item = DateTime>, years: &Range<i16>) -> [Option<Grid>; 12] {
    let mut chosen = vec![[0_u32; 12]; years.len()];
    for day in days {
        let year = &mut chosen[usize::from(day.year().abs_diff(years.start))];
        year[usize::from(day.month().unsigned_abs()) - 1] |= 1 << (day.day() - 1);
    }
    std::array::from_fn(|month| {
        let mut grid = Grid::default();
        let mut shapes = [[None; 7]; 4];
        for (year, chosen) in years.clone().zip(&chosen) {
            let first = Date::new(year, i8::try_from(month).ok()? + 1, 1).ok()?;
            let (length, weekday) =
                (u32::from(first.days_in_month().unsigned_abs()), first.weekday());
            let shape = &mut shapes[length as usize - 28][weekday_index(weekday)];
            match shape.replace(chosen[month]) {
                None => grid.add(length, weekday, chosen[month]),
                Some(before) if before == chosen[month] => {}
                Some(_) => return None,
            }
        }
        Some(grid)
    })
}
