//! Fitting monthly and yearly rules, or an interval, to days that depend on the month.

use loop_schema::{IntervalUnit, Result};

use super::equal::{EqualLoop, with_offset};
use super::grid::{Choice, Grid};
use super::lap::{Class, Lap};
use super::limit::{MAX_LOOPS, because, too_many_loops};
use super::piece::Piece;
use super::source::{SourceRule, every};
use super::walls::Walls;
use crate::time::to_chrono;
use crate::{Frequency, Rule};

type Cover = Vec<(Class, Vec<Choice>)>;
/// The number of rules, and then the number of [stray](Lap::strays) months.
type Cost = (usize, usize);

pub(super) fn fit(source: &SourceRule) -> Result<Vec<Piece>> {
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
        for (class, choices) in cover(&lap, &source.rule).ok_or_else(irregular)? {
            for choice in choices {
                let rule = class.rule(&choice)?;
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

/// The interval in months that equals the rule, if the rule chooses the 29th or 30th and falls back
/// to the last day of a shorter month.
pub(super) fn interval(source: &SourceRule) -> Option<EqualLoop> {
    let first = source.series.iter().next()?.scheduled();
    if source.rule.frequency() < Frequency::Monthly || !matches!(first.day(), 29 | 30) {
        return None;
    }
    let [group] = &source.sample()?.0[..] else { return None };
    let lap = Lap::new(&source.rule, group, first).filter(|_| group.times.len() == 1)?;
    let fits = |class: &Class| {
        class.members == lap.members()
            && !class.is_whole_years
            && class.grid.is_clamped(first.day())
    };
    Some(EqualLoop::Interval {
        every: every(lap.classes().find(fits)?.interval, Frequency::Monthly).interval(),
        unit: IntervalUnit::Month,
        anchor: source.shows(first).then(|| with_offset(first, &source.zone))?,
        until: source.end().map(to_chrono),
    })
}

/// The fewest rules that cover a lap. We try two ways: putting each month in one class, and first
/// splitting off the days that all months share. "The 30th, or February's last day" takes five
/// rules the first way, and two the second.
fn cover(lap: &Lap, rule: &Rule) -> Option<Cover> {
    let plain = partition(lap, rule);
    if plain.as_ref().is_some_and(|cover| size(cover) == 1) {
        return plain;
    }
    let shared = Grid::common(&lap.months.iter().map(|&(_, grid)| grid).collect::<Vec<_>>());
    if shared.is_empty() {
        return plain;
    }
    let split = || {
        let mut cover = partition(&lap.map(|_| shared), rule)?;
        cover.extend(partition(&lap.map(|grid| grid.without(&shared)), rule)?);
        Some(cover)
    };
    plain.into_iter().chain(split()).min_by_key(size)
}

fn partition(lap: &Lap, rule: &Rule) -> Option<Cover> {
    let with_choices = |class: Class| {
        let choices = class.grid.choices(rule)?;
        let is_valid = !class.is_whole_years || choices.iter().all(|it| it.weekdays.is_empty());
        is_valid.then_some((class, choices))
    };
    let classes: Cover = lap.classes().filter_map(with_choices).collect();
    // Of two equally good classes, the one that stays within the author's months reads better.
    let cost = |(class, choices): &(Class, Vec<_>)| (choices.len(), lap.strays(class, rule));
    let offers: Vec<_> = classes.iter().map(|entry| (entry.0.members, cost(entry))).collect();
    let chosen = cheapest(&offers, lap.members())?.1;
    let is_chosen = |(index, entry)| chosen.contains(&index).then_some(entry);
    Some(classes.into_iter().enumerate().filter_map(is_chosen).collect())
}

/// The cheapest selection of `offers` that covers each month in `left` exactly once. Returns its
/// cost, and the indexes of the selected offers.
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
