//! Which IANA zone each time of a calendar is in.

mod definitions;
mod names;
mod offsets;

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use loop_recur::Moment;
use loop_recur::jiff::Timestamp;
use loop_recur::jiff::civil::Date;
use loop_schema::{Code, Error};

use crate::file::File;
use crate::line::{Fault, excerpt, parameter, split_times};
use crate::report::{Note, NoteKind};
use crate::time::Time;
use definitions::Definitions;
pub(crate) use offsets::Span;

/// A zone of the bundled database.
pub(crate) type Zone = &'static loop_recur::Zone;

pub(crate) struct Zones<'a> {
    file: &'a File<'a>,
    /// The caller's zone for times that have none.
    given: Option<Zone>,
    /// The caller's zones for some of the file's names.
    mapped: Vec<(&'a str, Zone)>,
    by_name: HashMap<Rc<str>, Option<Zone>>,
    definitions: Definitions<'a>,
    /// Every `TZID` of the file.
    tzids: OnceCell<BTreeSet<String>>,
    only_zone: OnceCell<Option<Rc<str>>>,
    /// The zones that the file's `TZID`s and `X-WR-TIMEZONE`s stand for.
    named_zones: Option<Vec<Zone>>,
    /// Each choice is noted once, where it is first made.
    noted: HashSet<(Rc<str>, &'static str, &'static str)>,
    pub(crate) notes: Vec<Note>,
}

impl<'a> Zones<'a> {
    pub(crate) fn new(
        file: &'a File<'a>,
        given: Option<Zone>,
        mapped: Vec<(&'a str, Zone)>,
    ) -> Self {
        Self {
            file,
            given,
            mapped,
            by_name: HashMap::new(),
            definitions: Definitions::new(file, given),
            tzids: OnceCell::new(),
            only_zone: OnceCell::new(),
            named_zones: None,
            noted: HashSet::new(),
            notes: Vec::new(),
        }
    }

    /// The zone of a start. The `span` is computed only if a `VTIMEZONE` has to be compared.
    pub(crate) fn of_start(
        &mut self,
        start: &Time,
        span: &dyn Fn() -> Span,
    ) -> Result<Zone, Fault> {
        match (start.moment, &start.tzid) {
            (Moment::Utc(_), _) => Ok(loop_recur::Zone::utc()),
            (Moment::Local(_), Some(tzid)) => self.of_tzid(tzid, start.offset, span),
            (Moment::Local(_) | Moment::Date(_), _) => self.of_zoneless(start, span),
        }
    }

    /// The instant of a time within a series. It is on the series' clock unless it names another.
    pub(crate) fn instant(&mut self, time: &Time, series: Zone) -> Result<Timestamp, Fault> {
        let zone = match (time.moment, &time.tzid) {
            (Moment::Local(_), Some(tzid)) if self.by_name(tzid) != Some(series) => {
                self.of_tzid(tzid, time.offset, &|| Span::at(time.wall()))?
            }
            _ => series,
        };
        Ok(zone.to_timestamp(time.moment))
    }

    /// The day that a time names in an all-day series.
    pub(crate) fn all_day_date(&mut self, moment: Moment, offset: usize, series: Zone) -> Date {
        // The engine needs the zones only for a few times of day, so we list them lazily.
        let named = std::iter::once_with(|| self.named_zones(offset, moment).to_vec()).flatten();
        moment.all_day_date(std::iter::once(series).chain(named))
    }

    /// Warns that a series in UTC does not follow the daylight saving time of its calendar.
    pub(crate) fn note_utc_start(&mut self, offset: usize) {
        let mut defined = self.file.definitions.keys().map(|(tzid, _)| tzid.as_str());
        let Some(name) = self.declared(offset).or_else(|| defined.next()) else { return };
        if let Some(zone) = self.by_name(&name.into()).filter(|zone| !names::is_utc(zone)) {
            let why = "but a series that starts in UTC stays in UTC, and ignores that zone's clock changes";
            self.note("".into(), zone, why, offset, || format!("the calendar names {zone}, {why}"));
        }
    }

    fn of_zoneless(&mut self, time: &Time, span: &dyn Fn() -> Span) -> Result<Zone, Fault> {
        if let Some(zone) = self.given {
            return Ok(zone);
        }
        let (tzid, why) = match (self.declared(time.offset), &time.tzid) {
            (Some(name), _) => (Some(name.into()), "the calendar's X-WR-TIMEZONE"),
            (None, Some(tzid)) => (Some(Rc::clone(tzid)), "their TZID"),
            (None, None) => (self.only_zone(), "the file's only zone"),
        };
        let Some(zone) = tzid.and_then(|tzid| self.of_tzid(&tzid, time.offset, span).ok()) else {
            let message = "this time has no zone, and the file does not say which one to use; give a time zone";
            return Err(Fault {
                offset: time.offset,
                error: Error::new(Code::Usage, "tz", message),
            });
        };
        self.note("".into(), zone, "", time.offset, || {
            format!("dates, and times with no zone, are read in {zone}, {why}")
        });
        Ok(zone)
    }

    fn of_tzid(
        &mut self,
        tzid: &Rc<str>,
        offset: usize,
        span: &dyn Fn() -> Span,
    ) -> Result<Zone, Fault> {
        let shown = excerpt(tzid);
        let (zone, why) = self.choose(tzid, offset, span).map_err(|cause| {
            let reason =
                format!("the zone `{shown}` is unknown, and {cause}; map it to an IANA zone");
            Fault { offset, error: Error::new(Code::UnknownTimezone, "TZID", reason) }
        })?;
        if zone.name() != &**tzid {
            let message = || format!("the zone `{shown}` is read as {zone}{why}");
            self.note(Rc::clone(tzid), zone, why, offset, message);
        }
        Ok(zone)
    }

    /// The zone for a name and the reason for that choice, or else why there is none.
    fn choose(
        &mut self,
        tzid: &Rc<str>,
        offset: usize,
        span: &dyn Fn() -> Span,
    ) -> Result<(Zone, &'static str), &'static str> {
        if let Some(zone) = self.mapped(tzid) {
            return Ok((zone, ", as requested"));
        }
        let mut hint = self.by_name(tzid);
        if self.definitions.adds_daylight_saving(tzid, offset) {
            hint = None;
        } else if let Some(exact) = hint.filter(|zone| zone.name() == &**tzid) {
            return Ok((exact, ""));
        }
        let Some(defined) = self.definitions.get(tzid, offset) else {
            let zone = hint.or_else(|| names::by_offset(tzid));
            return zone.map(|zone| (zone, "")).ok_or("the file has no usable VTIMEZONE for it");
        };
        match (self.definitions.agreeing(&defined, hint, span()), hint) {
            (Some(zone), _) => Ok((zone, ", which agrees with its VTIMEZONE")),
            (None, Some(zone)) => {
                Ok((zone, ", although its VTIMEZONE gives other offsets on some days"))
            }
            (None, None) => Err("no zone agrees with its VTIMEZONE for as long as the series runs"),
        }
    }

    fn mapped(&self, tzid: &str) -> Option<Zone> {
        self.mapped.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(tzid)).map(|&(_, zone)| zone)
    }

    /// The zone that a name alone suggests.
    fn by_name(&mut self, tzid: &Rc<str>) -> Option<Zone> {
        let mapped = self.mapped(tzid);
        mapped.or_else(|| {
            *self.by_name.entry(Rc::clone(tzid)).or_insert_with(|| names::by_name(tzid))
        })
    }

    /// The `X-WR-TIMEZONE` of the calendar that holds an offset.
    fn declared(&self, offset: usize) -> Option<&'a str> {
        let name = self.file.default_zones.get(&self.file.calendar_at(offset));
        name.map(String::as_str).filter(|name| !name.is_empty())
    }

    fn tzids(&self) -> &BTreeSet<String> {
        self.tzids.get_or_init(|| {
            let lines = self.file.timing_lines();
            let used = lines.filter_map(|line| parameter(split_times(&line.unfolded())?.0, "TZID"));
            self.file.definitions.keys().map(|(tzid, _)| tzid.clone()).chain(used).collect()
        })
    }

    /// The name of the file's one zone. UTC does not count if there is another.
    fn only_zone(&self) -> Option<Rc<str>> {
        let find = || {
            let zones =
                self.tzids().iter().map(|it| (it, self.mapped(it).or_else(|| names::by_name(it))));
            let (utc, others): (Vec<_>, Vec<_>) =
                zones.partition(|(_, zone)| zone.is_some_and(names::is_utc));
            let &(tzid, zone) = others.first().or(utc.first())?;
            let is_one =
                others.len() < 2 || (zone.is_some() && others.iter().all(|it| it.1 == zone));
            is_one.then(|| tzid.as_str().into())
        };
        self.only_zone.get_or_init(find).clone()
    }

    fn named_zones(&mut self, offset: usize, near: Moment) -> &[Zone] {
        if self.named_zones.is_none() {
            let names = self.tzids().iter().chain(self.file.default_zones.values());
            let names: Vec<Rc<str>> = names.map(|name| name.as_str().into()).collect();
            let choose = |name| Some(self.choose(name, offset, &|| Span::at(near.civil())).ok()?.0);
            let mut zones: Vec<_> = names.iter().filter_map(choose).collect();
            zones.sort_by_key(|zone| zone.name());
            zones.dedup();
            self.named_zones = Some(zones);
        }
        self.named_zones.as_deref().unwrap_or_default()
    }

    fn note(
        &mut self,
        tzid: Rc<str>,
        zone: Zone,
        why: &'static str,
        offset: usize,
        message: impl Fn() -> String,
    ) {
        if self.noted.insert((tzid, zone.name(), why)) {
            self.notes.push(Note::at(self.file.line_at(offset), NoteKind::Zone, message()));
        }
    }
}
