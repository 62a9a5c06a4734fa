//! From the schedule that a builder was given to the recurrence that is stored.

use std::num::NonZeroU32;

use chrono::{DateTime, Datelike, FixedOffset, NaiveDateTime, SubsecRound, Utc};
use loop_recur::Zone;
use loop_schema::{
    Code, Error, Extra, IntervalUnit, LoopId, ManualRecurrence, OnWakeRecurrence, Recurrence,
    Result, Timestamp,
};

use crate::rewrite::{offered, unstorable};
use crate::time::{civil, in_zone, resolve};
use crate::{EqualLoop, Frequency, Rule, rewrite, rewrite_as_rules};

#[derive(Debug, Clone)]
pub(super) enum Timing {
    Rule { rule: Rule, start: Timestamp },
    Phrase { phrase: String, start: Timestamp },
    Interval { every: NonZeroU32, unit: IntervalUnit, start: Timestamp },
    Equal(EqualLoop),
    OnWake(LoopId),
    Manual,
}

/// A start on the clock of its zone.
pub(super) struct Start {
    pub(super) wall: NaiveDateTime,
    /// The start as an instant, or `None` in a gap. In a fold, a written offset may select the
    /// second pass.
    pub(super) exact: Option<DateTime<FixedOffset>>,
}

impl Timing {
    /// The recurrence, and the `until_at` that the loop needs in order to end with it.
    pub(super) fn settle(
        self,
        zone: &Zone,
        has_skips: bool,
        now: DateTime<Utc>,
    ) -> Result<(Recurrence, Option<DateTime<Utc>>)> {
        let equal = match self {
            Self::Rule { rule, start } => {
                one_loop(&rule, &Start::new(&start, zone), zone, has_skips, now)?
            }
            Self::Phrase { phrase, start } => {
                super::phrase::equal(&phrase, &Start::new(&start, zone), zone, has_skips, now)?
            }
            Self::Interval { every, unit, start } => {
                let Start { wall, exact } = Start::new(&start, zone);
                let anchor = exact.ok_or_else(|| {
                    let message = format!(
                        "a clock change skips {wall}, so an interval cannot start then; start on another day, or use {}",
                        rule_like(every, unit, wall)
                    );
                    Error::new(Code::InvalidInterval, "anchor_at", message)
                })?;
                EqualLoop::Interval { every, unit, anchor, until: None }
            }
            Self::Equal(equal) => equal,
            Self::OnWake(_) | Self::Manual if has_skips => {
                let message = "a loop that is not timed has no occurrences to skip";
                return Err(Error::new(Code::InvalidRecurrence, "exdates", message));
            }
            Self::OnWake(source_loop_ref) => {
                let on_wake = OnWakeRecurrence { source_loop_ref, extra: Extra::default() };
                return Ok((Recurrence::OnWake(on_wake), None));
            }
            Self::Manual => return Ok((Recurrence::Manual(ManualRecurrence::default()), None)),
        };
        let cannot_skip = |code, instead: &str| {
            let message = format!("only an `rrule` loop can skip occurrences; use {instead}");
            Err(Error::new(code, "exdates", message))
        };
        match equal {
            EqualLoop::Interval { every, unit, anchor, .. } if has_skips => {
                cannot_skip(Code::InvalidInterval, &rule_like(every, unit, anchor.naive_local()))
            }
            EqualLoop::Cron { .. } if has_skips => {
                cannot_skip(Code::InvalidCron, "a rule with one time of day, or drop the skips")
            }
            EqualLoop::Rule { .. } | EqualLoop::Interval { .. } | EqualLoop::Cron { .. } => {
                Ok((equal.recurrence(zone)?, equal.until()))
            }
        }
    }
}

impl Start {
    fn new(start: &Timestamp, zone: &Zone) -> Self {
        let instant =
            start.wall().map_or(start.instant(), |wall| resolve(wall.trunc_subsecs(0), zone));
        let local = in_zone(instant.trunc_subsecs(0), zone);
        let wall = start.wall().map_or(local.naive_local(), |wall| wall.trunc_subsecs(0));
        Self { wall, exact: (local.naive_local() == wall).then_some(local) }
    }
}

pub(super) fn one_loop(
    rule: &Rule,
    start: &Start,
    zone: &Zone,
    has_skips: bool,
    now: DateTime<Utc>,
) -> Result<EqualLoop> {
    let mut loops = rewrite(rule, start.wall, zone.name())?;
    if has_skips && !matches!(loops[0], EqualLoop::Rule { .. }) {
        // If it cannot be written as rules, keep the interval or cron, which `settle` then rejects
        // because of the skips.
        loops = rewrite_as_rules(rule, start.wall, zone.name()).unwrap_or(loops);
    }
    let obstacle = match &mut loops[..] {
        [EqualLoop::Rule { start: own, .. } | EqualLoop::Interval { anchor: own, .. }] => {
            *own = start.exact.filter(|_| own.naive_local() == start.wall).unwrap_or(*own);
            None
        }
        [cron @ EqualLoop::Cron { .. }] => {
            let too_soon = cron.schedule(zone.name())?.range(now..resolve(start.wall, zone)).next();
            too_soon.map(|_| "this rule can be stored only as a cron expression, which would fire before the rule's start")
        }
        _ => Some("this rule cannot be stored as a single loop"),
    };
    match obstacle {
        None => Ok(loops.remove(0)),
        Some(obstacle) => Err(offered(unstorable(rule, obstacle), rule, civil(start.wall), &loops)),
    }
}

/// Words for the rule that an interval stands for.
fn rule_like(every: NonZeroU32, unit: IntervalUnit, start: NaiveDateTime) -> String {
    let frequency = match unit {
        IntervalUnit::Day => Frequency::Daily,
        IntervalUnit::Week => Frequency::Weekly,
        IntervalUnit::Month if start.day() <= 28 => Frequency::Monthly,
        IntervalUnit::Month => return "a rule".into(),
    };
    format!("the rule `{}`", Rule::new(frequency).with_interval(every))
}
