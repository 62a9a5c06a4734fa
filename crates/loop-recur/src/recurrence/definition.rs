//! The parts of a recurrence, and what each of them means in its zone.

use std::borrow::Cow;

use crate::cron::{Cron, Fold, Gap};
use crate::moment::Moment;
use crate::rule::Rule;
use crate::timeline::{Anchor, Timeline};
use crate::units::{Instant, Wall};
use crate::zone::Zone;

/// Everything that a recurrence is made from.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Definition {
    pub(crate) start: Option<Moment>,
    pub(crate) zone: Zone,
    pub(crate) is_floating: bool,
    pub(crate) start_always_occurs: bool,
    pub(crate) rules: Vec<Rule>,
    pub(crate) exrules: Vec<Rule>,
    pub(crate) rdates: Vec<Moment>,
    pub(crate) exdates: Vec<Moment>,
    pub(crate) cron: Option<Cron>,
    pub(crate) end: Option<Moment>,
}

impl Definition {
    pub(crate) fn is_all_day(&self) -> bool {
        matches!(self.start, Some(Moment::Date(_))) && self.cron.is_none()
    }

    /// The start as an instant and a wall time. Without a start, it is the beginning of 1970.
    pub(crate) fn anchor(&self) -> Anchor {
        Anchor::new(self.start.unwrap_or_else(|| Wall(0).civil().into()), self.zone.table())
    }

    /// The occurrences of one of its rules. Returns `None` if it is obvious that the rule has none.
    pub(crate) fn timeline(&self, rule: &Rule) -> Option<Timeline> {
        let (zone, start) = (self.zone.table(), self.anchor());
        let rule = self.effective(rule);
        let timeline = Timeline::new(&rule, start, zone)?;
        let Some(count) = rule.count.filter(|_| self.start_always_occurs) else {
            return Some(timeline);
        };
        if timeline.first_between(zone, start.instant, start.instant).is_some() {
            return Some(timeline);
        }
        // The start does not match the rule, but still counts toward COUNT.
        let rest = (count.get() - 1).try_into().ok()?;
        Timeline::new(&rule.into_owned().with_count(Some(rest)), start, zone)
    }

    pub(crate) fn exrule_timeline(&self, rule: &Rule) -> Option<Timeline> {
        Timeline::new(&self.effective(rule), self.anchor(), self.zone.table())
    }

    /// RFC 5545 says to ignore a rule's times of day in an all-day series.
    pub(crate) fn effective<'a>(&self, rule: &'a Rule) -> Cow<'a, Rule> {
        if !(self.is_all_day() && rule.has_time_part()) {
            return Cow::Borrowed(rule);
        }
        Cow::Owned(Rule {
            by_hour: Vec::new(),
            by_minute: Vec::new(),
            by_second: Vec::new(),
            ..rule.clone()
        })
    }

    /// When an extra date occurs. One with no time has the start's time of day.
    pub(crate) fn extra_date(&self, date: Moment) -> Anchor {
        Anchor::new(self.with_time_of_day(date), self.zone.table())
    }

    pub(crate) fn with_time_of_day(&self, date: Moment) -> Moment {
        match date {
            Moment::Date(day) if !self.is_all_day() => {
                Moment::Local(day.to_datetime(self.anchor().wall.civil().time()))
            }
            Moment::Date(_) | Moment::Local(_) | Moment::Utc(_) => date,
        }
    }

    /// The instant that an excluded time stands for. In a gap or a fold, that is where a match
    /// at this time would occur.
    pub(crate) fn excluded_instant(&self, time: Moment) -> Instant {
        let zone = self.zone.table();
        let by_cron = match (time, &self.cron) {
            (Moment::Local(time), Some(cron)) if cron.gap == Gap::AtEnd => {
                Some(zone.reaches(Wall::of(time)))
            }
            (Moment::Local(time), Some(cron)) if cron.fold == Fold::Second => {
                zone.second_pass(Wall::of(time))
            }
            _ => None,
        };
        by_cron.unwrap_or_else(|| Anchor::new(time, zone).instant)
    }
}
