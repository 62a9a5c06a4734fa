//! Reading a recurrence from iCalendar text.

use std::str::FromStr;

use super::event;
use super::lines::{self, Line, Name, Parameters};
use crate::cron::Cron;
use crate::error::{Error, ErrorKind, Result};
use crate::moment::{Moment, split_offset};
use crate::recurrence::{Recurrence, RecurrenceBuilder};
use crate::scan::{cut, pieces, trim};
use crate::units::Wall;
use crate::zone::Zone;

/// Reads [iCalendar text](crate#text) that has its own start. For text that lacks the start or the
/// zone, use [`RecurrenceBuilder::parse`].
impl FromStr for Recurrence {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::builder().parse(text)
    }
}

impl RecurrenceBuilder {
    /// Adds [iCalendar text](crate#text) to the builder, and builds the recurrence.
    ///
    /// The builder's start and zone are used only if the text lacks them. Google Calendar's API,
    /// for example, keeps the start apart from the rules:
    ///
    /// ```
    /// use loop_recur::Recurrence;
    /// use loop_recur::jiff::civil::date;
    ///
    /// let start = date(2026, 1, 5).at(9, 0, 0, 0);
    /// let weekly = Recurrence::builder().start(start).zone("Asia/Tokyo").parse("RRULE:FREQ=WEEKLY")?;
    /// assert_eq!(weekly.to_string(), "DTSTART;TZID=Asia/Tokyo:20260105T090000\nRRULE:FREQ=WEEKLY");
    /// # Ok::<(), loop_recur::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the text is invalid, the error names the line. The errors of [`build`](Self::build) apply
    /// too.
    pub fn parse(mut self, text: &str) -> Result<Recurrence> {
        let text = lines::with_line_feeds(text);
        let lines = lines::read(&text)?;
        let parts = &self.parts;
        let own = [parts.rules.len(), parts.exrules.len(), parts.rdates.len(), parts.exdates.len()];
        // Read X-CRON and DTSTART first, because the other lines depend on the start and its zone.
        for first in [Some(Name::Cron), Some(Name::Dtstart), None] {
            let rank = |name| Some(name).filter(|name| matches!(name, Name::Cron | Name::Dtstart));
            for (index, line) in lines.iter().filter(|line| rank(line.name) == first).enumerate() {
                self.add(line, index > 0)
                    .map_err(|error| error.or_part(line.name.as_str()).at_line(line.number))?;
            }
        }
        self.read_all_day_times(own);
        // An event that does not repeat occurs once.
        let parts = &mut self.parts;
        let repeats = !(parts.rules.is_empty() && parts.rdates.is_empty() && parts.cron.is_none());
        parts.start_always_occurs |= !repeats && event::is_begin(&text);
        self.build().map_err(|error| {
            match lines.iter().find(|it| error.part() == Some(it.name.as_str())) {
                Some(line) => error.at_line(line.number),
                None => error,
            }
        })
    }

    /// In the text of an all-day series, a UTC time often stands for a midnight somewhere else. The
    /// builder's own rules and dates, of which there are `own`, are real instants.
    fn read_all_day_times(&mut self, own: [usize; 4]) {
        let parts = &mut self.parts;
        let has_only_days = parts.start.is_none()
            && parts.cron.is_none()
            && parts.rdates.iter().all(|date| matches!(date, Moment::Date(_)));
        if !(parts.is_all_day() || has_only_days) {
            return;
        }
        let rules = parts.rules[own[0]..].iter_mut().chain(&mut parts.exrules[own[1]..]);
        let dates = parts.rdates[own[2]..].iter_mut().chain(&mut parts.exdates[own[3]..]);
        for time in rules.filter_map(|rule| rule.until.as_mut()).chain(dates) {
            *time = time.all_day_date([&parts.zone]).into();
        }
    }

    fn add(&mut self, line: &Line<'_>, is_repeated: bool) -> Result<()> {
        let (parameters, value) = line.split()?;
        match line.name {
            Name::Dtstart | Name::Cron if is_repeated => {
                let message = format!("{} must be given only once", line.name.as_str());
                return Err(Error::of_whole(ErrorKind::Duplicate, message));
            }
            Name::Dtstart => self.add_start(parameters, value)?,
            Name::Cron => self.add_cron(parameters, value)?,
            Name::Rrule => self.parts.rules.push(value.parse()?),
            Name::Exrule => self.parts.exrules.push(value.parse()?),
            Name::Rdate => {
                // With no start and no cron expression, the first RDATE supplies the zone.
                if self.parts.start.is_none()
                    && self.parts.cron.is_none()
                    && self.parts.rdates.is_empty()
                {
                    self.take_zone(parameters.tzid)?;
                }
                let starts = entries(value).map(|it| cut(it, b'/').map_or(it, |(start, _)| start));
                let dates = self.dates(parameters, starts)?;
                self.parts.rdates.extend(dates);
            }
            Name::Exdate => {
                let dates = self.dates(parameters, entries(value))?;
                self.parts.exdates.extend(dates);
            }
        }
        Ok(())
    }

    fn add_start(&mut self, parameters: Parameters<'_>, value: &str) -> Result<()> {
        let (start, tzid) = (value.parse()?, parameters.tzid);
        // With no other zone, the start's own offset decides which day and time of day it is.
        let own = match start {
            Moment::Utc(_) if self.parts.cron.is_some() => None,
            Moment::Utc(_) if value.ends_with(['Z', 'z']) => Some("UTC"),
            Moment::Utc(_) if !self.has_zone => Some(split_offset(value).1),
            Moment::Date(_) | Moment::Local(_) | Moment::Utc(_) => None,
        };
        self.take_zone(tzid.or(parameters.zone).or(own))?;
        self.parts.is_floating = tzid.is_none() && matches!(start, Moment::Local(_));
        self.parts.start_always_occurs |= is(parameters.always_occurs, "TRUE");
        let second_pass = match start {
            Moment::Local(time) if is(parameters.fold, "LATER") => {
                self.parts.zone.table().second_pass(Wall::of(time))
            }
            Moment::Date(_) | Moment::Local(_) | Moment::Utc(_) => None,
        };
        self.parts.start = Some(second_pass.map_or(start, |instant| Moment::Utc(instant.utc())));
        Ok(())
    }

    fn add_cron(&mut self, parameters: Parameters<'_>, expression: &str) -> Result<()> {
        let dialect = parameters.dialect.map(str::parse).transpose()?;
        let cron = self.parts.cron.insert(Cron::parse(expression, dialect.unwrap_or_default())?);
        let own_zone = cron.zone().map(Zone::to_string);
        self.parts.end = parameters.end.map(str::parse).transpose()?.or(self.parts.end);
        self.take_zone(own_zone.as_deref().or(parameters.tzid))
    }

    fn dates<'a>(
        &self,
        parameters: Parameters<'_>,
        entries: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<Moment>> {
        let zone = parameters.tzid.map(|name| self.zone_named(name)).transpose()?;
        // On an all-day series, a local time names the date that is written, whatever its zone.
        let foreign = zone.filter(|zone| *zone != self.parts.zone && !self.parts.is_all_day());
        let read = |entry: &str| {
            Ok(match (entry.parse()?, &foreign) {
                (Moment::Local(time), Some(zone)) => {
                    Moment::Utc(zone.table().resolve(Wall::of(time)).utc())
                }
                (date, _) => date,
            })
        };
        entries.map(read).collect()
    }

    fn take_zone(&mut self, name: Option<&str>) -> Result<()> {
        if let Some(name) = name {
            (self.parts.zone, self.has_zone) = (self.zone_named(name)?, true);
        }
        Ok(())
    }

    /// The caller's own zone wins over the bundled one with the same name.
    fn zone_named(&self, name: &str) -> Result<Zone> {
        if self.parts.zone.name() == name { Ok(self.parts.zone.clone()) } else { name.parse() }
    }
}

fn is(parameter: Option<&str>, value: &str) -> bool {
    parameter.is_some_and(|it| it.eq_ignore_ascii_case(value))
}

fn entries(list: &str) -> impl Iterator<Item = &str> {
    pieces(list, b',').map(trim).filter(|entry| !entry.is_empty())
}
