//! The occurrences of a whole recurrence: its rules and extra dates, without what it excludes.

mod exdates;
mod extras;

use crate::cron::CronTimeline;
use crate::error::Result;
use crate::occurrence::Hit;
use crate::recurrence::Definition;
use crate::timeline::{Anchor, Timeline};
use crate::units::Instant;
use crate::zone::Table;
use exdates::Exdates;
use extras::Extras;

/// A recurrence, compiled for searching.
pub(crate) struct Set {
    pattern: Repeating,
    extras: Extras,
    exdates: Exdates,
}

/// The part of a recurrence that repeats.
#[allow(clippy::large_enum_variant, reason = "the large variants are the common ones")]
enum Repeating {
    Rule(Timeline),
    Cron(CronTimeline),
    Nothing,
}

impl Set {
    pub(crate) fn new(definition: &Definition) -> Result<Self> {
        let (zone, start) = (definition.zone.table(), definition.anchor());
        let pattern = match &definition.cron {
            Some(cron) => {
                let end = definition.end.map_or(Instant::LATEST, |end| end.last_instant(zone));
                CronTimeline::new(cron, start.instant, end).map(Repeating::Cron)
            }
            None => {
                let rule = definition.rules.first();
                rule.and_then(|rule| Timeline::new(rule, start, zone)).map(Repeating::Rule)
            }
        };
        let extras = Extras::new(definition.rdates.iter().map(|&date| Anchor::new(date, zone)));
        let pattern = pattern.unwrap_or(Repeating::Nothing);
        let mut set = Self { pattern, extras, exdates: Exdates::default() };
        let instants = definition.exdates.iter().map(|&date| Anchor::new(date, zone).instant);
        set.exdates =
            Exdates::new(instants.collect(), start.instant, |from| set.included_from(zone, from));
        Ok(set)
    }

    /// The first occurrence between two instants, both included.
    #[inline]
    pub(crate) fn first_between(&self, zone: &Table, from: Instant, to: Instant) -> Option<Hit> {
        let from = Some(from.max(Instant::EARLIEST)).filter(|&from| from <= to)?;
        if self.is_plain() {
            return self.repeating_from(zone, from, to);
        }
        let kept = self.exdates.keep(self.included_from(zone, from)?);
        kept.map_or_else(|streak| streak.next, Some).filter(|kept| kept.instant <= to)
    }

    /// The last occurrence between two instants, both included.
    #[inline]
    pub(crate) fn last_between(&self, zone: &Table, from: Instant, to: Instant) -> Option<Hit> {
        let mut to = to.clamp(Instant::EARLIEST, Instant::LATEST);
        loop {
            let found = self.extras.or_last_until(zone, to, self.repeating_until(zone, to))?;
            match self.exdates.keep(found) {
                Ok(kept) => return Some(kept).filter(|kept| kept.instant >= from),
                Err(streak) => to = streak.start - 1,
            }
        }
    }

    pub(crate) fn exclusions_since_start(&self) -> usize {
        self.exdates.count_since_start()
    }

    #[inline]
    fn is_plain(&self) -> bool {
        self.exdates.is_empty() && self.extras.is_empty()
    }

    #[inline]
    fn included_from(&self, zone: &Table, from: Instant) -> Option<Hit> {
        let repeating = self.repeating_from(zone, from.max(Instant::EARLIEST), Instant::LATEST);
        self.extras.or_first_from(zone, from, repeating)
    }

    #[inline]
    fn repeating_from(&self, zone: &Table, from: Instant, to: Instant) -> Option<Hit> {
        match &self.pattern {
            Repeating::Rule(rule) => rule.first_between(zone, from, to),
            Repeating::Cron(cron) => cron.first_from(zone, from).filter(|it| it.instant <= to),
            Repeating::Nothing => None,
        }
    }

    #[inline]
    fn repeating_until(&self, zone: &Table, to: Instant) -> Option<Hit> {
        match &self.pattern {
            Repeating::Rule(rule) => rule.last_until(zone, to),
            Repeating::Cron(cron) => cron.last_until(zone, to),
            Repeating::Nothing => None,
        }
    }
}
