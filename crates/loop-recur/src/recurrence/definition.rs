//! The parts of a recurrence, and their one canonical form.

use crate::cron::Cron;
use crate::error::{Error, ErrorKind, Result};
use crate::moment::Moment;
use crate::rule::Rule;
use crate::timeline::Anchor;
use crate::units::{Instant, Wall};
use crate::zone::Zone;

const MAX_DATES: usize = 100_000;

/// Everything that a recurrence is made from.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Definition {
    pub(crate) start: Option<Moment>,
    pub(crate) zone: Zone,
    pub(crate) rules: Vec<Rule>,
    pub(crate) rdates: Vec<Moment>,
    pub(crate) exdates: Vec<Moment>,
    pub(crate) cron: Option<Cron>,
    pub(crate) end: Option<Moment>,
}

impl Definition {
    /// The start as an instant and a wall time. Without a start, it is the beginning of 1970.
    pub(crate) fn anchor(&self) -> Anchor {
        Anchor::new(self.start.unwrap_or(Moment::Local(Wall(0).civil())), self.zone.table())
    }

    /// Checks the parts, and writes each time in one way, so that equal recurrences compare equal.
    pub(super) fn canonical(mut self) -> Result<Self> {
        self.start = self.start.map(|start| self.localize(start));
        self.end = self.end.map(|end| self.localize(end));
        self.rdates = self.sorted(&self.rdates, "RDATE")?;
        self.exdates = self.sorted(&self.exdates, "EXDATE")?;
        let is_supported = |date: &Moment| {
            (Wall::FIRST..=Wall::LAST).contains(&Anchor::new(*date, self.zone.table()).wall)
        };
        if !self.rdates.iter().all(is_supported) {
            let message = "an extra date must lie in the years 1 to 9998";
            return Err(Error::new(ErrorKind::InvalidValue, "RDATE", message));
        }
        Ok(self)
    }

    fn localize(&self, moment: Moment) -> Moment {
        match moment.writable() {
            Moment::Utc(time) => Moment::of_instant(Instant::of_utc(time), self.zone.table()),
            local => local,
        }
    }

    fn sorted(&self, dates: &[Moment], name: &str) -> Result<Vec<Moment>> {
        let mut dates: Vec<_> = dates.iter().map(|&date| self.localize(date)).collect();
        dates.sort_unstable_by_key(|date| {
            (date.civil(), matches!(date, Moment::Utc(_)), matches!(date, Moment::Local(_)))
        });
        dates.dedup();
        if dates.len() > MAX_DATES {
            let message = format!("{name} has more than the limit of {MAX_DATES} dates");
            return Err(Error::new(ErrorKind::LimitExceeded, name, message));
        }
        Ok(dates)
    }
}
