//! Validating and normalizing the parts of a recurrence, so that a recurrence equals the one that
//! is parsed from its text.

use super::Definition;
use crate::error::{Error, ErrorKind, Result};
use crate::moment::Moment;
use crate::rule::Frequency;
use crate::set::MAX_RULES;
use crate::sorted::in_order;
use crate::units::{Instant, Wall};

const MAX_DATES: usize = 100_000;

impl Definition {
    /// `has_zone` says whether the caller or the text named a zone.
    pub(super) fn canonical(mut self, has_zone: bool) -> Result<Self> {
        self.check_kinds()?;
        if let Some(zone) = self.cron.as_mut().and_then(|cron| cron.zone.take()) {
            self.zone = zone;
        }
        if self.start.is_none() && self.cron.is_none() {
            self.start = Some(self.start_from_dates()?);
        }
        let is_local = matches!(self.start, Some(Moment::Local(_)));
        self.is_floating = (self.is_floating || (is_local && !has_zone))
            && self.cron.is_none()
            && !self.is_all_day();
        self.start = self.start.map(|start| self.localize(start));
        self.start_always_occurs &= self.start.is_some();
        self.end = self.end.map(|end| self.localize(end));
        self.rdates = self.sorted(&self.rdates, "RDATE")?;
        self.exdates = self.sorted(&self.exdates, "EXDATE")?;
        if self.is_all_day() {
            self.fit_rules_to_days()?;
        }

        if !(Wall::YEAR_0..=Wall::YEAR_9999_END).contains(&self.anchor().wall) {
            let message = "the start must lie in the years 0 to 9999";
            return Err(Error::new(ErrorKind::InvalidValue, "DTSTART", message));
        }
        let is_supported =
            |&date: &Moment| (Wall::FIRST..=Wall::LAST).contains(&self.extra_date(date).wall);
        if !self.rdates.iter().all(is_supported) {
            let message = "an extra date must lie in the years 1 to 9998";
            return Err(Error::new(ErrorKind::InvalidValue, "RDATE", message));
        }
        Ok(self)
    }

    fn check_kinds(&self) -> Result<()> {
        for (name, rules) in [("RRULE", &self.rules), ("EXRULE", &self.exrules)] {
            if rules.len() > MAX_RULES {
                let message = format!("there are more than the limit of {MAX_RULES} {name}s");
                return Err(Error::new(ErrorKind::LimitExceeded, name, message));
            }
            if self.cron.is_some() && !rules.is_empty() {
                let message =
                    format!("a recurrence cannot have both a cron expression and an {name}");
                return Err(Error::new(ErrorKind::Conflict, name, message));
            }
        }
        if self.end.is_some() && self.cron.is_none() {
            let message = "only a cron expression takes an end; give a rule an UNTIL instead";
            return Err(Error::new(ErrorKind::Conflict, "X-END", message));
        }
        Ok(())
    }

    /// A recurrence that has only extra dates starts at the earliest of them.
    fn start_from_dates(&mut self) -> Result<Moment> {
        if self.rdates.iter().any(|date| !matches!(date, Moment::Date(_))) {
            for date in self.rdates.iter_mut().filter(|date| matches!(date, Moment::Date(_))) {
                *date = Moment::Local(date.civil());
            }
        }
        let earliest =
            self.rdates.iter().copied().min_by_key(|&date| self.extra_date(date).instant);
        earliest.filter(|_| self.rules.is_empty() && self.exrules.is_empty()).ok_or_else(|| {
            let message = "the recurrence has no start; give one, or add a line such as `DTSTART:20260105T090000Z`";
            Error::new(ErrorKind::Missing, "DTSTART", message)
        })
    }

    fn fit_rules_to_days(&mut self) -> Result<()> {
        for rule in self.rules.iter_mut().chain(&mut self.exrules) {
            if rule.frequency < Frequency::Daily {
                let message = format!("FREQ={} needs a start with a time of day", rule.frequency);
                return Err(Error::new(ErrorKind::Conflict, "FREQ", message));
            }
            rule.until = rule.until.map(|until| until.day_in(self.zone.table()));
        }
        Ok(())
    }

    fn localize(&self, moment: Moment) -> Moment {
        match moment.writable() {
            moment if self.is_all_day() => moment.day_in(self.zone.table()),
            Moment::Utc(time) => Moment::of_instant(Instant::of_utc(time), self.zone.table()),
            local => local,
        }
    }

    fn sorted(&self, dates: &[Moment], name: &str) -> Result<Vec<Moment>> {
        if dates.is_empty() {
            return Ok(Vec::new());
        }
        let dates: Vec<_> = dates.iter().map(|&date| self.localize(date)).collect();
        let dates = in_order(&dates, |date| {
            (date.civil(), matches!(date, Moment::Utc(_)), matches!(date, Moment::Local(_)))
        });
        let mut dates: Vec<_> = dates.into_iter().copied().collect();
        dates.dedup();
        if dates.len() > MAX_DATES {
            let message = format!("{name} has more than the limit of {MAX_DATES} dates");
            return Err(Error::new(ErrorKind::LimitExceeded, name, message));
        }
        Ok(dates)
    }
}
