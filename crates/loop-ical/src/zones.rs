//! Which IANA zone each time of a calendar is in.

mod names;
mod offsets;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use chrono::{DateTime, Utc};
use loop_rrule::internal::Zone;
use loop_schema::{Code, Error};

use crate::file::File;
use crate::line::{Fault, excerpt, parameter};
use crate::report::{Note, NoteKind};
use crate::time::{Form, Time};
use offsets::Offsets;
pub(crate) use offsets::Span;

/// How many expanded `VTIMEZONE`s are kept at once.
const MOST_DEFINITIONS: usize = 256;

pub(crate) struct Zones<'a> {
    file: &'a File<'a>,
    /// The caller's zone for times that have none.
    given: Option<Zone>,
    only_zone: Option<Option<Rc<str>>>,
    by_name: HashMap<Rc<str>, Option<Zone>>,
    definitions: HashMap<&'a str, Option<(Offsets, Vec<&'static str>)>>,
    /// Whether each `VTIMEZONE` has more than one offset.
    seasonal: HashMap<&'a str, bool>,
    tables: HashMap<&'static str, Option<(Zone, Offsets)>>,
    /// Each choice is noted once, where it is first made.
    noted: HashSet<(Rc<str>, &'static str)>,
    pub(crate) notes: Vec<Note>,
}

impl<'a> Zones<'a> {
    pub(crate) fn new(file: &'a File<'a>, given: Option<Zone>) -> Self {
        Self {
            file,
            given,
            only_zone: None,
            by_name: HashMap::new(),
            definitions: HashMap::new(),
            seasonal: HashMap::new(),
            tables: HashMap::new(),
            noted: HashSet::new(),
            notes: Vec::new(),
        }
    }

    /// The zone of a start. Only a zone that is known by its rules alone needs the `span`.
    pub(crate) fn of_start(
        &mut self,
        start: &Time,
        span: &dyn Fn() -> Span,
    ) -> Result<Zone, Fault> {
        match (start.form, &start.tzid) {
            (Form::Utc, _) => self.of_tzid(&"UTC".into(), start.offset, span),
            (Form::Local, Some(tzid)) => self.of_tzid(tzid, start.offset, span),
            (Form::Local | Form::Date, _) => self.of_zoneless(start, span),
        }
    }

    /// The instant of a time within a series, on whose clock it is unless it names another.
    pub(crate) fn instant(&mut self, time: &Time, series: Zone) -> Result<DateTime<Utc>, Fault> {
        Ok(match (time.form, &time.tzid) {
            (Form::Utc, _) => time.wall.and_utc(),
            (Form::Local, Some(tzid)) if **tzid != *series.name() => {
                self.of_tzid(tzid, time.offset, &|| Span::at(time.wall))?.to_instant(time.wall)
            }
            (Form::Local | Form::Date, _) => series.to_instant(time.wall),
        })
    }

    fn of_zoneless(&mut self, time: &Time, span: &dyn Fn() -> Span) -> Result<Zone, Fault> {
        if let Some(zone) = self.given {
            return Ok(zone);
        }
        let declared = self.file.default_zones.get(&self.file.calendar_at(time.offset));
        let (tzid, source) = match (declared.filter(|name| !name.is_empty()), &time.tzid) {
            (Some(name), _) => (Some(name.as_str().into()), "the calendar's X-WR-TIMEZONE"),
            (None, Some(tzid)) => (Some(Rc::clone(tzid)), "their TZID"),
            (None, None) => (self.only_zone(), "the file's only zone"),
        };
        let zone = tzid.and_then(|tzid| self.of_tzid(&tzid, time.offset, span).ok());
        let Some(zone) = zone else {
            let message = "this time has no zone, and the file names no known one for it; \
                name one with --tz, such as `--tz Europe/Berlin`";
            return Err(Fault {
                offset: time.offset,
                error: Error::new(Code::Usage, "tz", message),
            });
        };
        self.note("".into(), zone, time.offset, |name| {
            format!("dates, and times with no zone, are read in {name}, {source}")
        });
        Ok(zone)
    }

    fn only_zone(&mut self) -> Option<Rc<str>> {
        let file = self.file;
        let find = || {
            let used = file
                .timing_lines()
                .filter_map(|line| parameter(line.unfolded().rsplit_once(':')?.0, "TZID"));
            let defined = file.definitions.keys().map(|(tzid, _)| tzid.clone());
            let tzids: BTreeSet<_> = defined.chain(used).collect();
            let mut names = tzids.iter().map(|it| names::by_name(it).map_or(&**it, |it| it.name()));
            let first = names.next()?;
            names.all(|name| name == first).then(|| first.into())
        };
        self.only_zone.get_or_insert_with(find).clone()
    }

    fn of_tzid(
        &mut self,
        tzid: &Rc<str>,
        offset: usize,
        span: &dyn Fn() -> Span,
    ) -> Result<Zone, Fault> {
        let known = *self.by_name.entry(Rc::clone(tzid)).or_insert_with(|| names::by_name(tzid));
        let (zone, why) = match known.filter(|_| !self.has_added_summer_time(tzid, offset)) {
            Some(zone) if zone.name() == &**tzid => return Ok(zone),
            Some(zone) => (Ok(zone), ""),
            None => match self.definition(tzid, offset) {
                Some(text) => {
                    (self.agreeing(tzid, text, span()), ", which agrees with its VTIMEZONE")
                }
                None => (names::by_offset(tzid).ok_or("the file has no VTIMEZONE for it"), ""),
            },
        };
        let shown = excerpt(tzid);
        let zone = zone.map_err(|cause| {
            let what =
                known.map_or("is no IANA or Windows zone", |_| "has summer time in this file");
            let reason = format!("`{shown}` {what}, and {cause}");
            Fault { offset, error: Error::new(Code::UnknownTimezone, "TZID", reason) }
        })?;
        self.note(Rc::clone(tzid), zone, offset, |name| {
            format!("the zone `{shown}` is read as {name}{why}")
        });
        Ok(zone)
    }

    /// IANA's `EST`, `MST` and `GMT` never change, but a calendar may mean New York by `EST`.
    fn has_added_summer_time(&mut self, tzid: &str, offset: usize) -> bool {
        let is_fixed = ["EST", "MST", "GMT"].iter().any(|name| name.eq_ignore_ascii_case(tzid));
        is_fixed
            && self.definition(tzid, offset).is_some_and(|text| {
                *self.seasonal.entry(text).or_insert_with(|| {
                    Offsets::of_definition(text).is_some_and(|it| it.ever_changes())
                })
            })
    }

    /// The text of a `VTIMEZONE`: the calendar's own, or else the file's first of that name.
    fn definition(&self, tzid: &str, offset: usize) -> Option<&'a str> {
        let (definitions, key) = (&self.file.definitions, |calendar| (tzid.to_owned(), calendar));
        let first = || definitions.range(key(0)..key(usize::MAX)).next().map(|(_, range)| range);
        let range = definitions.get(&key(self.file.calendar_at(offset))).or_else(first)?;
        Some(&self.file.text[range.clone()])
    }

    fn agreeing(&mut self, tzid: &str, text: &'a str, span: Span) -> Result<Zone, &'static str> {
        if self.definitions.len() == MOST_DEFINITIONS {
            self.definitions.clear();
        }
        let read = || Some((Offsets::of_definition(text)?, names::candidates(tzid)));
        let (defined, candidates) = (self.definitions.entry(text).or_insert_with(read).as_ref())
            .ok_or("its VTIMEZONE cannot be read")?;
        let given = self.given.map(Zone::name);
        let agreeing = given.iter().chain(candidates).find_map(|&name| {
            let load = || Zone::get(name).map(|zone| (zone, Offsets::of_zone(zone)));
            let (zone, real) = self.tables.entry(name).or_insert_with(load).as_ref()?;
            defined.agrees_with(real, span).then_some(*zone)
        });
        agreeing.ok_or("no zone agrees with its VTIMEZONE for as long as the series runs")
    }

    fn note(&mut self, tzid: Rc<str>, zone: Zone, offset: usize, say: impl Fn(&str) -> String) {
        if self.noted.insert((tzid, zone.name())) {
            self.notes.push(Note::at(self.file.line_at(offset), NoteKind::Zone, say(zone.name())));
        }
    }
}
