//! Fitting daily and weekly rules to times that repeat after a number of days.

use loop_recur::jiff::civil::DateTime;
use loop_schema::Result;

use super::grid::WEEKDAYS;
use super::limit::too_many_loops;
use super::piece::Piece;
use super::source::{SourceRule, days_between, every, with_days};
use super::walls::{Walls, by_time};
use crate::{ByDay, Frequency};

pub(super) fn fit(source: &SourceRule) -> Result<Vec<Piece>> {
    let walls = Walls::new(&source.rule, source.start)?;
    let (Some(first), Some(cycle)) = (walls.first(), source.cycle_days()) else {
        return Ok(Vec::new());
    };
    let in_cycle = |wall: &DateTime| days_between(first, *wall) < cycle;
    let groups = by_time(walls.from(first).take_while(in_cycle)).ok_or_else(too_many_loops)?;
    Ok(groups.iter().flat_map(|walls| fit_days(walls, cycle)).collect())
}

/// Fits rules to the days of a cycle that share one time of day. That time falls at most once on
/// each weekday. So if the days are not evenly spaced, the best fit is one weekly rule for each
/// week that has any of them.
fn fit_days(walls: &[DateTime], cycle: u64) -> Vec<Piece> {
    let step = cycle / walls.len() as u64;
    let is_even = cycle.is_multiple_of(walls.len() as u64)
        && walls.windows(2).all(|pair| days_between(pair[0], pair[1]) == step);
    if is_even && !step.is_multiple_of(7) {
        return vec![Piece { rule: every(step, Frequency::Daily), first: walls[0] }];
    }
    let weeks = cycle / 7;
    let since_monday = u64::from(walls[0].weekday().to_monday_zero_offset().unsigned_abs());
    let week = |wall: &DateTime| (since_monday + days_between(walls[0], *wall)) / 7 % weeks;
    let piece = |first: &DateTime| {
        let that_week = || walls.iter().filter(|wall| week(wall) == week(first));
        let weekdays =
            WEEKDAYS.into_iter().filter(|&day| that_week().any(|it| it.weekday() == day));
        let by_day: Vec<_> = weekdays.map(|weekday| ByDay { nth: None, weekday }).collect();
        let rule = with_days(&every(weeks, Frequency::Weekly), &by_day, &[]).ok()?;
        (that_week().next() == Some(first)).then_some(Piece { rule, first: *first })
    };
    walls.iter().filter_map(piece).collect()
}
