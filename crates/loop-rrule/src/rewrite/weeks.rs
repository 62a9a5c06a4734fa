//! Fitting daily and weekly rules to times that repeat after a number of days.

use chrono::{Datelike, NaiveDateTime, TimeDelta};
use loop_schema::Result;

use super::grid::WEEKDAYS;
use super::limit::too_many_loops;
use super::piece::Piece;
use super::source::{SourceRule, every};
use super::walls::{Walls, by_time};
use crate::{ByDay, Frequency};

pub(super) fn fit(source: &SourceRule) -> Result<Vec<Piece>> {
    let walls = Walls::new(&source.rule, source.start)?;
    let (Some(first), Some(cycle)) = (walls.first(), source.cycle_days()) else {
        return Ok(Vec::new());
    };
    let in_cycle = |wall: &NaiveDateTime| (*wall - first).num_days().unsigned_abs() < cycle;
    let groups = by_time(walls.from(first).take_while(in_cycle)).ok_or_else(too_many_loops)?;
    Ok(groups.iter().flat_map(|walls| fit_days(walls, cycle)).collect())
}

/// Fits rules to the days of a cycle that share one time of day. That time falls at most once on
/// each weekday. So if the days are not evenly spaced, the best fit is one weekly rule for each
/// week that has any of them.
fn fit_days(walls: &[NaiveDateTime], cycle: u64) -> Vec<Piece> {
    let step = cycle / walls.len() as u64;
    let is_even = cycle.is_multiple_of(walls.len() as u64)
        && walls.windows(2).all(|pair| (pair[1] - pair[0]).num_days().unsigned_abs() == step);
    if is_even && !step.is_multiple_of(7) {
        return vec![Piece { rule: every(step, Frequency::Daily), first: walls[0] }];
    }
    let weeks = cycle / 7;
    let monday = walls[0] - TimeDelta::days(walls[0].weekday().num_days_from_monday().into());
    let week = |wall: &NaiveDateTime| (*wall - monday).num_weeks().unsigned_abs() % weeks;
    let piece = |first: &NaiveDateTime| {
        let that_week = || walls.iter().filter(|wall| week(wall) == week(first));
        let weekdays =
            WEEKDAYS.into_iter().filter(|&day| that_week().any(|it| it.weekday() == day));
        let by_day: Vec<_> = weekdays.map(|weekday| ByDay { nth: None, weekday }).collect();
        let rule = every(weeks, Frequency::Weekly).with_days(&by_day, &[]).ok()?;
        (that_week().next() == Some(first)).then_some(Piece { rule, first: *first })
    };
    walls.iter().filter_map(piece).collect()
}
