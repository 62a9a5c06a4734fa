//! Fitting monthly and yearly rules, or an interval, to days that depend on the month.

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime};
use loop_schema::{IntervalUnit, Result};

use super::equal::EqualLoop;
use super::grid::{Choice, Grid};
use super::limit::{MAX_LOOPS, because, too_many_loops};
use super::piece::Piece;
use super::sample::Group;
use super::source::{Source, every, gcd};
use super::walls::Walls;
use crate::{Frequency, Rule};

/// The months that a rule visits before it comes back to the same month of the year.
#[derive(Clone)]
pub(super) struct Lap {
    /// Each month, counted from January of the year 0, and its days.
    pub(super) months: Vec<(u64, Grid)>,
    /// How many months later the next lap starts.
    pub(super) length: u64,
}

/// Evenly spaced months of a lap, on which one rule would choose the same days.
struct Class {
    /// A bit for each of those months that has any day.
    members: u16,
    month: u64,
    interval: u64,
    /// Whether it is all the months of every so many years. Only `BYMONTHDAY` can go with that.
    is_whole_years: bool,
    grid: Grid,
}

type Cover = Vec<(Class, Vec<Choice>)>;
/// The number of rules, and then that of their stray months.
type Cost = (usize, usize);

pub(super) fn fit(source: &Source) -> Result<Vec<Piece>> {
    let irregular = || {
        because("its days follow neither the weeks alone, nor a month's length and weekdays alone")
    };
    if source.cycle_days().is_some_and(|days| 7 % days != 0) {
        return Err(irregular());
    }
    let groups = &source.sample().ok_or_else(too_many_loops)?.0;
    let first = Walls::new(&source.rule, source.start)?.first().ok_or_else(irregular)?;
    let mut pieces = Vec::new();
    for group in groups {
        if group.times.len() > MAX_LOOPS {
            return Err(too_many_loops());
        }
        let lap = Lap::new(&source.rule, group, first).ok_or_else(irregular)?;
        for (class, choices) in lap.cover(&source.rule).ok_or_else(irregular)? {
            for choice in choices {
                let rule = class.rule(choice);
                for &time in &group.times {
                    let Some(start) = class.start(first, time) else { continue };
                    let first = Walls::new(&rule, start)?.first();
                    pieces.extend(first.map(|first| Piece { rule: rule.clone(), first }));
                }
            }
        }
    }
    Ok(pieces)
}

/// The interval in months whose clamping to short months is what the rule does.
pub(super) fn interval(source: &Source) -> Option<EqualLoop> {
    let first = source.schedule.range(..).next()?.scheduled();
    if source.rule.frequency < Frequency::Monthly || !matches!(first.day(), 29 | 30) {
        return None;
    }
    let [group] = &source.sample()?.0[..] else { return None };
    let lap = Lap::new(&source.rule, group, first).filter(|_| group.times.len() == 1)?;
    let day = i8::try_from(first.day()).ok()?;
    let fits = |class: &Class| {
        class.members == lap.members() && !class.is_whole_years && class.grid.is_clamped(day)
    };
    Some(EqualLoop::Interval {
        every: every(lap.classes().find(fits)?.interval, Frequency::Monthly).interval,
        unit: IntervalUnit::Month,
        anchor: source.with_offset(first)?,
        until: source.end(),
    })
}

impl Lap {
    /// The lap that holds the rule's first time.
    pub(super) fn new(rule: &Rule, group: &Group, first: NaiveDateTime) -> Option<Self> {
        let (month, interval) = (month_of(first.date()), u64::from(rule.interval.get()));
        let (origin, step, count, length) = match rule.frequency {
            Frequency::Yearly => (month - month % 12, 1, 12, 12 * interval),
            Frequency::Monthly => {
                let count = 12 / gcd(interval, 12);
                (month, interval, count, count * interval)
            }
            Frequency::Weekly
            | Frequency::Daily
            | Frequency::Hourly
            | Frequency::Minutely
            | Frequency::Secondly => (month, 1, 12, 12),
        };
        // A week-numbering year takes days from its neighbours, which `INTERVAL` may skip.
        let has_days = |month: usize| group.months[month].is_none_or(|grid| !grid.is_empty());
        if !rule.by_week_no.is_empty() && interval > 1 && (has_days(0) || has_days(11)) {
            return None;
        }
        let visit = |nth| {
            let month = origin + nth * step;
            Some((month, group.months[usize::try_from(month % 12).ok()?]?))
        };
        Some(Self { months: (0..count).map(visit).collect::<Option<_>>()?, length })
    }

    fn members(&self) -> u16 {
        let months = self.months.iter().enumerate();
        months.fold(0, |all, (index, (_, grid))| all | u16::from(!grid.is_empty()) << index)
    }

    /// The fewest rules, either with each month in one class, or with what all months share split
    /// off first. The 30th or else February's last day is two rules that way, and five the other.
    fn cover(&self, rule: &Rule) -> Option<Cover> {
        let plain = self.partition(rule);
        if plain.as_ref().is_some_and(|cover| size(cover) == 1) {
            return plain;
        }
        let shared = Grid::common(&self.months.iter().map(|&(_, grid)| grid).collect::<Vec<_>>());
        if shared.is_empty() {
            return plain;
        }
        let split = || {
            let mut cover = self.map(|_| shared).partition(rule)?;
            cover.extend(self.map(|grid| grid.without(&shared)).partition(rule)?);
            Some(cover)
        };
        plain.into_iter().chain(split()).min_by_key(size)
    }

    fn map(&self, change: impl Fn(Grid) -> Grid) -> Self {
        let months = self.months.iter().map(|&(month, grid)| (month, change(grid))).collect();
        Self { months, length: self.length }
    }

    fn partition(&self, rule: &Rule) -> Option<Cover> {
        let with_choices = |class: Class| {
            let choices = class.grid.choices()?;
            let is_valid = !class.is_whole_years || choices.iter().all(|it| it.weekdays.is_empty());
            is_valid.then_some((class, choices))
        };
        let classes: Cover = self.classes().filter_map(with_choices).collect();
        // Of two equally good classes, the one that stays within the author's months reads better.
        let cost = |(class, choices): &(Class, Vec<_>)| (choices.len(), self.strays(class, rule));
        let offers: Vec<_> = classes.iter().map(|entry| (entry.0.members, cost(entry))).collect();
        let chosen = cheapest(&offers, self.members())?.1;
        let is_chosen = |(index, entry)| chosen.contains(&index).then_some(entry);
        Some(classes.into_iter().enumerate().filter_map(is_chosen).collect())
    }

    /// How many of a class's months have no day, and are not in `BYMONTH` either.
    fn strays(&self, class: &Class, rule: &Rule) -> usize {
        let is_listed =
            |month: u64| rule.by_month.iter().any(|&it| u64::from(it) == month % 12 + 1);
        let is_visited = |month: u64| month.abs_diff(class.month) % class.interval == 0;
        let is_stray = |(month, grid): &&(u64, Grid)| {
            grid.is_empty() && is_visited(*month) && !is_listed(*month)
        };
        self.months.iter().filter(is_stray).count()
    }

    /// Each class that has any day, the widest first.
    fn classes(&self) -> impl Iterator<Item = Class> {
        let (count, members) = (self.months.len(), self.members());
        let span = self.months[count - 1].0 - self.months[0].0;
        let skips_years = self.length > 12 && count == 12 && span == 11;
        let is_even = move |&spacing: &usize| {
            count % spacing == 0 && (!skips_years || spacing == 1 || spacing == 12)
        };
        let class = move |spacing: usize, offset: usize| {
            let indexes = (offset..count).step_by(spacing);
            let members = indexes.clone().fold(0, |all, index| all | 1 << index) & members;
            let mut grids = indexes.map(|index| &self.months[index].1);
            let grid = (members != 0).then(|| grids.try_fold(Grid::default(), Grid::merge))??;
            let is_whole_years = skips_years && spacing == 1;
            let interval =
                if is_whole_years { self.length } else { self.length / (count / spacing) as u64 };
            Some(Class { members, month: self.months[offset].0, interval, is_whole_years, grid })
        };
        (1..=count)
            .filter(is_even)
            .flat_map(move |spacing| (0..spacing).filter_map(move |offset| class(spacing, offset)))
    }
}

impl Class {
    fn rule(&self, choice: Choice) -> Rule {
        let rule = match self.is_whole_years {
            true => every(self.interval / 12, Frequency::Yearly),
            false => every(self.interval, Frequency::Monthly),
        };
        Rule { by_day: choice.weekdays, by_month_day: choice.numbers, ..rule }
    }

    /// The earliest time of this kind that is in one of its months, and not before `first`.
    fn start(&self, first: NaiveDateTime, time: NaiveTime) -> Option<NaiveDateTime> {
        let day = if time < first.time() { first.date().succ_opt()? } else { first.date() };
        let late = (month_of(day) + self.interval - self.month % self.interval) % self.interval;
        if late == 0 || (self.is_whole_years && late < 12) {
            return Some(day.and_time(time));
        }
        let month = u32::try_from(month_of(day) + self.interval - late).ok()?;
        let day = NaiveDate::from_ymd_opt(i32::try_from(month / 12).ok()?, month % 12 + 1, 1)?;
        Some(day.and_time(time))
    }
}

/// The cheapest of the sets of months that hold each of `left` once: their cost, and their indexes.
fn cheapest(offers: &[(u16, Cost)], left: u16) -> Option<(Cost, Vec<usize>)> {
    if left == 0 {
        return Some(((0, 0), Vec::new()));
    }
    let lowest = 1 << left.trailing_zeros();
    (offers.iter().enumerate())
        .filter(|(_, (members, _))| members & lowest != 0 && members & !left == 0)
        .filter_map(|(index, (members, own))| {
            let (rest, mut chosen) = cheapest(offers, left & !members)?;
            chosen.push(index);
            Some(((own.0 + rest.0, own.1 + rest.1), chosen))
        })
        .min_by_key(|&(cost, _)| cost)
}

fn size(cover: &Cover) -> usize {
    cover.iter().map(|(_, choices)| choices.len()).sum()
}

/// Occurrences start with the year 1.
fn month_of(day: NaiveDate) -> u64 {
    u64::from(day.year().unsigned_abs() * 12 + day.month0())
}
