//! The occurrences of a whole recurrence: its rules and extra dates, without what it excludes.

mod compile;
mod direction;
mod exdates;
mod extras;

use crate::cron::CronTimeline;
use crate::occurrence::Hit;
use crate::sorted::Sorted;
use crate::timeline::Timeline;
use crate::units::{Day, Instant};
use crate::zone::Table;
use direction::Direction::{self, Backward, Forward};
use exdates::Exdates;
use extras::Extras;

/// The maximum number of `RRULE`s, and of `EXRULE`s. It lets a search keep a cursor for each rule
/// on the stack.
pub(crate) const MAX_RULES: usize = 100;

/// A recurrence, compiled for searching.
pub(crate) struct Set {
    repeating: Repeating,
    /// Whether there is nothing but `repeating`.
    is_plain: bool,
    extras: Extras,
    exdates: Exdates,
    /// Local days on which nothing occurs.
    excluded_days: Sorted<Day>,
    exrules: Vec<Timeline>,
}

/// The part of a recurrence that repeats.
#[allow(clippy::large_enum_variant, reason = "the large variants are the common ones")]
enum Repeating {
    Rule(Timeline),
    Cron(CronTimeline),
    /// No rule, or several.
    Rules(Vec<Timeline>),
}

impl Set {
    /// The first occurrence between two instants, both included.
    #[inline(always)]
    pub(crate) fn first_between(&self, zone: &Table, from: Instant, to: Instant) -> Option<Hit> {
        let from = Some(from.max(Instant::EARLIEST)).filter(|&from| from <= to)?;
        match self.plain_rule() {
            Some(rule) => rule.first_between(zone, from, to),
            None => self.search_forward(zone, from, to),
        }
    }

    /// The one rule, if there is nothing else.
    #[inline]
    pub(crate) fn plain_rule(&self) -> Option<&Timeline> {
        match &self.repeating {
            Repeating::Rule(rule) if self.is_plain => Some(rule),
            Repeating::Rule(_) | Repeating::Cron(_) | Repeating::Rules(_) => None,
        }
    }

    /// Kept out of line, so that the search of a plain rule stays small enough to inline.
    #[inline(never)]
    pub(crate) fn search_forward(&self, zone: &Table, from: Instant, to: Instant) -> Option<Hit> {
        self.search(zone, Forward, from, to)
    }

    /// The last occurrence between two instants, both included.
    #[inline]
    pub(crate) fn last_between(&self, zone: &Table, from: Instant, to: Instant) -> Option<Hit> {
        self.search(zone, Backward, to.clamp(Instant::EARLIEST, Instant::LATEST), from)
    }

    /// The nearest occurrence from `from` to `limit`, both included.
    #[inline(always)]
    fn search(
        &self,
        zone: &Table,
        direction: Direction,
        from: Instant,
        limit: Instant,
    ) -> Option<Hit> {
        let found = if self.is_plain {
            self.repeating(zone, direction, from, &mut [])?
        } else {
            let found = self.candidate(zone, direction, from, &mut [])?;
            if !self.exrules.is_empty() || self.is_on_excluded_day(found) {
                return self.walk(zone, direction, found.instant, limit);
            }
            found
        };
        (!direction.precedes(limit, found.instant)).then_some(found)
    }

    /// Steps through the candidates until it finds one that no excluded day and no `EXRULE`
    /// excludes.
    #[cold]
    fn walk(
        &self,
        zone: &Table,
        direction: Direction,
        mut from: Instant,
        limit: Instant,
    ) -> Option<Hit> {
        let (mut rules, mut exrules) = ([from; MAX_RULES], [from; MAX_RULES]);
        loop {
            let found = self.candidate(zone, direction, from, &mut rules)?;
            if direction.precedes(limit, found.instant) {
                return None;
            }
            if self.is_on_excluded_day(found) {
                from = direction.past_day_of(zone, found);
                continue;
            }
            if !direction.any_occurs_at(zone, &self.exrules, found.instant, &mut exrules) {
                return Some(found);
            }
            from = direction.past(found.instant);
        }
    }

    #[inline]
    fn is_on_excluded_day(&self, found: Hit) -> bool {
        !self.excluded_days.is_empty() && self.excluded_days.has(found.scheduled.day())
    }

    /// The nearest occurrence that is not excluded by its instant.
    #[inline(always)]
    fn candidate(
        &self,
        zone: &Table,
        direction: Direction,
        mut from: Instant,
        cursors: &mut [Instant],
    ) -> Option<Hit> {
        loop {
            match (self.exdates.keep(self.included(zone, direction, from, cursors)?), direction) {
                (Ok(kept), _) => return Some(kept),
                (Err(streak), Forward) => return streak.next,
                (Err(streak), Backward) => from = streak.start - 1,
            }
        }
    }

    /// The nearest occurrence, ignoring all exclusions.
    #[inline(always)]
    fn included(
        &self,
        zone: &Table,
        direction: Direction,
        from: Instant,
        cursors: &mut [Instant],
    ) -> Option<Hit> {
        let repeating = self.repeating(zone, direction, from, cursors);
        match direction {
            _ if self.extras.len() == 0 => repeating,
            Forward => self.extras.or_first_from(zone, from, repeating),
            Backward => self.extras.or_last_until(zone, from, repeating),
        }
    }

    #[inline(always)]
    fn repeating(
        &self,
        zone: &Table,
        direction: Direction,
        from: Instant,
        cursors: &mut [Instant],
    ) -> Option<Hit> {
        match (&self.repeating, direction) {
            (Repeating::Rule(rule), _) => direction.search(zone, rule, from),
            (Repeating::Cron(cron), Forward) => cron.first_from(zone, from),
            (Repeating::Cron(cron), Backward) => cron.last_until(zone, from),
            (Repeating::Rules(rules), Forward) if cursors.is_empty() => {
                Timeline::first_of_many(rules, zone, from)
                    .or_else(|| direction.nearest(zone, rules, from, cursors))
            }
            (Repeating::Rules(rules), _) => direction.nearest(zone, rules, from, cursors),
        }
    }
}
