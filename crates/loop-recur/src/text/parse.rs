//! Reading a recurrence from iCalendar text.

use std::str::FromStr;

use super::lines::{self, Line, Name, Parameters};
use super::parameter;
use crate::cron::Cron;
use crate::error::{Error, ErrorKind, Result};
use crate::moment::Moment;
use crate::recurrence::{Recurrence, RecurrenceBuilder};
use crate::sorted::in_order;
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
        let lines = lines::read(text)?;
        // Read X-CRON and DTSTART first, because the other lines depend on the start and its zone.
        let lines = in_order(&lines, |line| (line.name != Name::Cron, line.name != Name::Dtstart));
        for (index, line) in lines.iter().enumerate() {
            let is_repeated = index > 0 && lines[index - 1].name == line.name;
            self.add(line, is_repeated)
                .map_err(|error| error.or_part(line.name.as_str()).at_line(line.number))?;
        }
        self.build().map_err(|error| {
            match lines.iter().find(|it| error.part() == Some(it.name.as_str())) {
                Some(line) => error.at_line(line.number),
                None => error,
            }
        })
    }

    fn add(&mut self, line: &Line<'_>, is_repeated: bool) -> Result<()> {
        let (parameters, value) = line.split()?;
        match line.name {
            Name::Dtstart | Name::Cron if is_repeated => {
                let message = format!("{} must be given only once", line.name.as_str());
                return Err(Error::of_whole(ErrorKind::Duplicate, message));
            }
            Name::Dtstart => self.add_start(parameters, value.parse()?)?,
            Name::Cron => self.add_cron(parameters, value)?,
            Name::Rrule => self.parts.rules.push(value.parse()?),
            Name::Exrule => self.parts.exrules.push(value.parse()?),
            Name::Rdate => {
                // With no start and no cron expression, the first RDATE supplies the zone.
                if self.parts.start.is_none()
                    && self.parts.cron.is_none()
                    && self.parts.rdates.is_empty()
                {
                    self.take_zone(parameters.get("TZID"))?;
                }
                let starts =
                    entries(value).map(|it| it.split_once('/').map_or(it, |(start, _)| start));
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

    fn add_start(&mut self, parameters: Parameters<'_>, start: Moment) -> Result<()> {
        let tzid = parameters.get("TZID");
        let utc = (matches!(start, Moment::Utc(_)) && self.parts.cron.is_none()).then_some("UTC");
        self.take_zone(tzid.or(parameters.get(parameter::ZONE)).or(utc))?;
        self.parts.is_floating = tzid.is_none() && matches!(start, Moment::Local(_));
        self.parts.start_always_occurs |= parameters.is(parameter::ALWAYS_OCCURS, "TRUE");
        let second_pass = match start {
            Moment::Local(time) if parameters.is(parameter::FOLD, "LATER") => {
                self.parts.zone.table().second_pass(Wall::of(time))
            }
            Moment::Date(_) | Moment::Local(_) | Moment::Utc(_) => None,
        };
        self.parts.start = Some(second_pass.map_or(start, |instant| Moment::Utc(instant.utc())));
        Ok(())
    }

    fn add_cron(&mut self, parameters: Parameters<'_>, expression: &str) -> Result<()> {
        let dialect = parameters.get(parameter::DIALECT).map(str::parse).transpose()?;
        self.parts.cron = Some(Cron::parse(expression, dialect.unwrap_or_default())?);
        self.parts.end =
            parameters.get(parameter::END).map(str::parse).transpose()?.or(self.parts.end);
        self.take_zone(parameters.get("TZID"))
    }

    fn dates<'a>(
        &self,
        parameters: Parameters<'_>,
        entries: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<Moment>> {
        let zone = parameters.get("TZID").map(|name| self.zone_named(name)).transpose()?;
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

fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|entry| !entry.is_empty())
}
