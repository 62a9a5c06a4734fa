//! The edits that a calendar offers: leave out one occurrence, or change "this and following".

use super::{Definition, Recurrence};
use crate::error::{Error, ErrorKind, Result};
use crate::moment::Moment;
use crate::occurrence::Hit;
use crate::rule::{Frequency, Rule, Skip};
use crate::timeline::Timeline;
use crate::units::{DAY, Day, HOUR, Instant, MINUTE, Wall};
use crate::when::When;
use crate::zone::Table;

/// Editing. Each method returns new values. For other changes, use [`with_start`](Self::with_start)
/// and [`to_builder`](Self::to_builder).
impl Recurrence {
    /// The same recurrence without one occurrence. A date with no time leaves out that whole day.
    ///
    /// ```
    /// # use loop_recur::{Recurrence, jiff::civil::date};
    /// let weekly: Recurrence = "DTSTART:20260105T090000Z\nRRULE:FREQ=WEEKLY".parse()?;
    /// let second = weekly.iter().nth(1).unwrap();
    /// assert!(weekly.skip(second)?.to_string().ends_with("\nEXDATE:20260112T090000Z"));
    /// # Ok::<(), loop_recur::Error>(())
    /// ```
    ///
    /// # Errors
    /// If that would exceed the limit of 100,000 excluded dates.
    pub fn skip(&self, time: impl Into<Moment>) -> Result<Self> {
        let time = time.into();
        // The scheduled time still names a moved occurrence after the zone has been changed.
        let moved =
            self.range(time..=time).next().filter(|it| it.is_moved() && self.cron().is_none());
        let exdate = match (time, moved) {
            (Moment::Utc(_), Some(moved)) => moved.scheduled().into(),
            _ => time,
        };
        self.to_builder().exdate(exdate).build()
    }

    /// Splits it into the occurrences before a time, and those from that time on.
    ///
    /// Together, the two have exactly the old occurrences. A half with no occurrence is `None`.
    /// The second half starts anew, so changing it is a calendar's "this and following".
    ///
    /// ```
    /// # use loop_recur::{Recurrence, jiff::civil::date};
    /// let weekly: Recurrence = "DTSTART:20260105T090000Z\nRRULE:FREQ=WEEKLY;COUNT=10".parse()?;
    /// let (head, tail) = weekly.split_at(date(2026, 2, 1))?;
    /// assert_eq!(head.unwrap().to_string(), "DTSTART:20260105T090000Z\nRRULE:FREQ=WEEKLY;UNTIL=20260126T090000Z");
    /// assert_eq!(tail.unwrap().to_string(), "DTSTART:20260202T090000Z\nRRULE:FREQ=WEEKLY;COUNT=6");
    /// # Ok::<(), loop_recur::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`ErrorKind::Unsupported`] if it has several rules, and the new start falls in a period that
    /// the `INTERVAL` of one of them skips.
    pub fn split_at(&self, time: impl Into<When>) -> Result<(Option<Self>, Option<Self>)> {
        let at = time.into().ceiling(self.zone().table());
        let has_head = self.last_between(Instant::EARLIEST, at - 1).is_some();
        let has_tail = self.first_between(at, Instant::LATEST).is_some();
        if !(has_head && has_tail) {
            return Ok((has_head.then(|| self.clone()), has_tail.then(|| self.clone())));
        }
        let build = |parts: Definition| super::RecurrenceBuilder::from(parts).build();
        let tail = build(self.definition().tail(at)?)?;
        // Near a gap or a short month, the new start can add a few occurrences before the split.
        let too_early = tail.range(..at.timestamp()).map(Moment::from);
        let tail = too_early.fold(tail.to_builder(), |tail, time| tail.exdate(time)).build()?;
        Ok((Some(build(self.definition().head(at))?), Some(tail)))
    }
}

impl Definition {
    /// The parts that have the occurrences before an instant.
    fn head(&self, at: Instant) -> Self {
        let zone = self.zone.table();
        let mut head = self.clone();
        head.rules = self.rules.iter().filter_map(|rule| self.ended_before(rule, at)).collect();
        head.start_always_occurs &= self.anchor().instant < at;
        head.rdates.retain(|&date| self.extra_date(date).instant < at);
        head.exdates.retain(|&date| self.excluded_instant(date) < at);
        if self.cron.is_some() && self.end.is_none_or(|end| end.last_instant(zone) >= at) {
            head.end = Some(Moment::of_instant(at - 1, zone));
        }
        head
    }

    fn ended_before(&self, rule: &Rule, at: Instant) -> Option<Rule> {
        let (zone, timeline) = (self.zone.table(), self.timeline(rule)?);
        let last = timeline.last_until(zone, at - 1)?;
        if timeline.first_between(zone, at, Instant::LATEST).is_none() {
            return Some(rule.clone());
        }
        // RFC 5545 wants UNTIL in the form of the start, and in UTC if the start has a zone.
        let until = if self.is_all_day() {
            Moment::Date(last.scheduled.day().date())
        } else if self.is_floating {
            Moment::of_instant(last.instant, zone)
        } else {
            Moment::Utc(last.instant.utc())
        };
        // Just after a gap, times occur out of the order in which COUNT counts them.
        let needs_count =
            rule.has_time_part() && !zone.span(last.instant).is_settled_at(last.instant);
        Some(Rule { until: Some(until), count: rule.count.filter(|_| needs_count), ..rule.clone() })
    }

    /// The parts that have the occurrences from an instant on, and perhaps a few just before it.
    fn tail(&self, at: Instant) -> Result<Self> {
        let zone = self.zone.table();
        let mut tail = self.clone();
        if self.anchor().instant < at {
            tail.start_always_occurs = false;
            if self.cron.is_some() {
                tail.start = Some(Moment::of_instant(at, zone));
            } else {
                self.restart_rules(at, &mut tail)?;
            }
        }
        let first_day = zone.wall(at).day().min(tail.anchor().wall.day());
        let rdates = self.rdates.iter().filter(|&&date| self.extra_date(date).instant >= at);
        tail.rdates = rdates.map(|&date| self.with_time_of_day(date)).collect();
        tail.exdates.retain(|&exdate| match exdate {
            Moment::Date(date) => Day::of(date) >= first_day,
            Moment::Local(_) | Moment::Utc(_) => self.excluded_instant(exdate) >= at,
        });
        Ok(tail)
    }

    /// Moves the start of `tail` up to the rules' first occurrence from an instant on.
    fn restart_rules(&self, at: Instant, tail: &mut Self) -> Result<()> {
        let zone = self.zone.table();
        let continuing = |rule| {
            let timeline = self.timeline(rule)?;
            Some((rule, earliest_scheduled(zone, &timeline, at)?, timeline))
        };
        let rules: Vec<_> = self.rules.iter().filter_map(continuing).collect();
        tail.rules.clear();
        let Some(mut start) = rules.iter().map(|&(_, wall, _)| wall).min() else { return Ok(()) };
        if self.rules.iter().chain(&self.exrules).any(|rule| self.spills_into(rule, start.day())) {
            start = start - i64::from(DAY);
        }
        tail.start =
            Some(if self.is_all_day() { start.day().date().into() } else { start.civil().into() });
        for (rule, _, timeline) in &rules {
            tail.rules.extend(self.restarted(rule, timeline, start)?);
        }
        tail.exrules.clear();
        for rule in &self.exrules {
            let Some(timeline) = self.exrule_timeline(rule) else { continue };
            tail.exrules.extend(self.restarted(rule, &timeline, start)?);
        }
        Ok(())
    }

    /// The rule that has the same times from a later start, unless its COUNT has run out by then.
    fn restarted(&self, rule: &Rule, timeline: &Timeline, start: Wall) -> Result<Option<Rule>> {
        let count = match rule.count {
            Some(count) => {
                match timeline.count_from(self.zone.table(), start, count.get()).try_into() {
                    Ok(rest) => Some(rest),
                    Err(_) => return Ok(None),
                }
            }
            None => None,
        };
        if !self.is_chosen_period(rule, start) {
            let message = format!(
                "the recurrence cannot be split here, because `{rule}` would not keep its INTERVAL from the new start"
            );
            return Err(Error::new(ErrorKind::Unsupported, "INTERVAL", message));
        }
        // The rule may inherit days or times from its start. Where the new start would give
        // different ones, write the old ones into the rule.
        let [old, new] = [self.anchor().wall, start].map(|start| rule.explicit(start.civil()));
        let mut restarted = rule.clone().with_count(count);
        if (&old.by_month, &old.by_month_day, &old.by_day)
            != (&new.by_month, &new.by_month_day, &new.by_day)
        {
            restarted = restarted.with_days_from(self.anchor().wall.day().date());
        }
        for (list, old, new) in [
            (&mut restarted.by_hour, old.by_hour, new.by_hour),
            (&mut restarted.by_minute, old.by_minute, new.by_minute),
            (&mut restarted.by_second, old.by_second, new.by_second),
        ] {
            if old != new {
                *list = old;
            }
        }
        Ok(Some(restarted))
    }

    /// Whether `SKIP=FORWARD` moves a day of the previous month to `day`. A monthly rule keeps that
    /// occurrence only if its start lies in the previous month.
    fn spills_into(&self, rule: &Rule, day: Day) -> bool {
        let (first, eve) = (self.anchor().wall.day(), day - 1);
        let lacks = |&number: &i8| u32::from(number.unsigned_abs()) > eve.month().0.length();
        (rule.skip, rule.frequency) == (Skip::Forward, Frequency::Monthly)
            && day.month().1 == 0
            && eve >= first
            && self.is_chosen_period(rule, eve.start())
            && rule.with_days_from(first.date()).by_month_day.iter().any(lacks)
    }

    /// Whether a time lies in one of the periods that a rule's `INTERVAL` chooses.
    fn is_chosen_period(&self, rule: &Rule, wall: Wall) -> bool {
        let number = |wall: Wall| {
            let week = wall.day().week_start(rule.first_weekday());
            match rule.frequency {
                Frequency::Secondly => wall.0,
                Frequency::Minutely => wall.0.div_euclid(MINUTE.into()),
                Frequency::Hourly => wall.0.div_euclid(HOUR.into()),
                Frequency::Daily => wall.day().0,
                Frequency::Weekly => week.0.div_euclid(7),
                Frequency::Monthly => wall.day().month().0.0,
                Frequency::Yearly if rule.by_week_no.is_empty() => wall.day().year().0,
                Frequency::Yearly => (week + 3).year().0,
            }
        };
        (number(wall) - number(self.anchor().wall)) % i64::from(rule.interval.get()) == 0
    }
}

/// The earliest scheduled time among a rule's occurrences from an instant on. That is the time of
/// the first occurrence, unless a gap has moved an earlier time past it.
fn earliest_scheduled(zone: &Table, timeline: &Timeline, from: Instant) -> Option<Wall> {
    let first = timeline.first_between(zone, from, Instant::LATEST)?;
    let last_moved = zone.span(first.instant).settles() - 1;
    let next = |hit: &Hit| timeline.first_between(zone, hit.instant + 1, last_moved);
    std::iter::successors(Some(first), next).map(|hit| hit.scheduled).min()
}
