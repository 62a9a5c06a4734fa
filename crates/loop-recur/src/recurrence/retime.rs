//! Changing the start, and with it the time of day.

use super::{Definition, Recurrence, Start};
use crate::error::Result;
use crate::moment::Moment;
use crate::rule::Rule;
use crate::sorted::distinct;
use crate::timeline::Timeline;
use crate::units::{HOUR, Instant, MINUTE, Wall};

impl Recurrence {
    /// The same recurrence with another start.
    ///
    /// If that changes the time of day, the excluded dates and each `UNTIL` move along with the
    /// occurrences, so they name the same days as before. Extra dates stay where they are.
    /// [`RecurrenceBuilder::start`](super::RecurrenceBuilder::start) changes nothing but the start.
    ///
    /// ```
    /// # use loop_recur::{Recurrence, jiff::civil::date};
    /// let mornings: Recurrence = "DTSTART:20260105T090000Z
    ///     RRULE:FREQ=DAILY;UNTIL=20260107T090000Z
    ///     EXDATE:20260106T090000Z".parse()?;
    /// let evenings = mornings.with_start(date(2026, 1, 5).at(18, 0, 0, 0))?;
    /// let times: Vec<_> = evenings.iter().map(|it| it.local().to_string()).collect();
    /// assert_eq!(times, ["2026-01-05T18:00:00", "2026-01-07T18:00:00"]);
    /// # Ok::<(), loop_recur::Error>(())
    /// ```
    ///
    /// # Errors
    /// The errors of [`build`](super::RecurrenceBuilder::build).
    pub fn with_start(&self, start: impl Into<Start>) -> Result<Self> {
        let mut builder = self.to_builder().start(start);
        let restarted = builder.clone().build()?;
        let (old, new) = (self.definition(), restarted.definition());
        let keeps_time = old.anchor().wall.time() == new.anchor().wall.time();
        if old.cron.is_some() || (keeps_time && old.is_all_day() == new.is_all_day()) {
            return Ok(restarted);
        }
        let change = Change { old, new };
        builder.parts.exdates.clear();
        builder.parts.rules = old.rules.iter().map(|rule| change.rule(rule)).collect();
        builder.parts.exrules = old.exrules.iter().map(|rule| change.rule(rule)).collect();
        let moved = builder.clone().build()?;
        builder.exdates(change.exdates(&moved)).build()
    }
}

/// The parts before and after a change of the start.
struct Change<'a> {
    old: &'a Definition,
    new: &'a Definition,
}

impl Change<'_> {
    /// How many seconds a rule's times move. It takes from the start only the units that it lacks.
    fn shift(&self, rule: &Rule) -> i64 {
        let [old, new] = [self.old, self.new].map(|parts| {
            let (rule, (hour, minute, second)) =
                (parts.effective(rule), parts.anchor().wall.time().split());
            let value = |list: &[u8], own| list.iter().min().map_or(own, |&it| u32::from(it));
            value(&rule.by_hour, hour) * HOUR
                + value(&rule.by_minute, minute) * MINUTE
                + value(&rule.by_second, second)
        });
        i64::from(new) - i64::from(old)
    }

    /// The old times of a rule, as if it had no end.
    fn endless(&self, rule: &Rule) -> Option<Timeline> {
        self.old.exrule_timeline(&Rule { until: None, count: None, ..rule.clone() })
    }

    fn rule(&self, rule: &Rule) -> Rule {
        let (Some(until @ (Moment::Local(_) | Moment::Utc(_))), Some(times)) =
            (rule.until, self.endless(rule))
        else {
            return rule.clone();
        };
        let (old_zone, zone, shift) =
            (self.old.zone.table(), self.new.zone.table(), self.shift(rule));
        let end = until.last_instant(old_zone);
        if end >= Instant::LATEST {
            return rule.clone();
        }
        let (wall, day) = (old_zone.wall(end), old_zone.wall(end).day());
        let wall =
            if wall == day.end() { wall } else { (wall + shift).clamp(day.start(), day.end()) };
        // Near midnight or a clock change, the moved end may pass an occurrence on either side.
        let mut moved = zone.resolve(wall);
        if let Some(next) = times.first_between(old_zone, end + 1, Instant::LATEST) {
            moved = moved.min(zone.resolve(next.scheduled + shift) - 1);
        }
        if let Some(last) = times.last_until(old_zone, end) {
            moved = moved.max(zone.resolve(last.scheduled + shift));
        }
        let until = match until {
            Moment::Utc(_) => Moment::Utc(moved.utc()),
            Moment::Date(_) | Moment::Local(_) => Moment::of_instant(moved, zone),
        };
        rule.clone().with_until(Some(until))
    }

    /// `moved` is the new recurrence with nothing excluded.
    fn exdates(&self, moved: &Recurrence) -> Vec<Moment> {
        let (old, zone) = (self.old, self.old.zone.table());
        let [start, new_start] = [old.anchor(), self.new.anchor()];
        let rules: Vec<_> = old
            .rules
            .iter()
            .filter_map(|rule| Some((self.endless(rule)?, self.shift(rule))))
            .collect();
        let extras = distinct(old.rdates.iter().map(|&it| old.extra_date(it).instant).collect());
        let mut exdates = Vec::new();
        for &exdate in &old.exdates {
            if let Moment::Date(_) = exdate {
                exdates.push(exdate);
                continue;
            }
            let at = old.excluded_instant(exdate);
            let of_rule = |(times, shift): &(Timeline, i64)| {
                Some(times.first_between(zone, at, at)?.scheduled + *shift)
            };
            let mut walls: Vec<Wall> = rules.iter().filter_map(of_rule).collect();
            if old.start_always_occurs && at == start.instant {
                walls.push(start.wall.day().at(new_start.wall.time()));
            }
            if extras.binary_search(&at).is_ok() {
                exdates.push(exdate);
            } else if walls.is_empty() {
                // It left nothing out, and must not start to do so.
                let wall = zone.wall(at) + rules.first().map_or(0, |(_, shift)| *shift);
                let wall = if moved.is_all_day() { wall.day().start() } else { wall };
                walls.extend(Some(wall).filter(|wall| !moved.contains(wall.civil())));
            }
            exdates.extend(walls.into_iter().map(|wall| match self.new.start {
                Some(start) if wall == new_start.wall => start,
                _ => Moment::Local(wall.civil()),
            }));
        }
        exdates
    }
}
