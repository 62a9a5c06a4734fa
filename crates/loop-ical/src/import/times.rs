//! The times that a calendar shows for a series: its rule, less the exceptions, plus the extras.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Days, Utc};
use loop_rrule::Schedule;
use loop_rrule::internal::Zone;
use loop_schema::{Code, Error, MAX_EXDATES};

use crate::event::Event;
use crate::line::Fault;
use crate::time::{Form, Time};
use crate::zones::{Span, Zones};

type Instant = DateTime<Utc>;

pub(super) struct Times<'a> {
    pub(super) zone: Zone,
    /// The rule's occurrences, with none left out.
    pub(super) schedule: Option<Schedule>,
    is_all_day: bool,
    /// The occurrences of the rule that are deleted or moved.
    pub(super) excluded: BTreeSet<Instant>,
    /// The times that the rule does not give, each by the time that the series had for it.
    pub(super) extras: BTreeMap<Instant, Extra<'a>>,
    /// The lines of exceptions that name no occurrence.
    pub(super) unused: Vec<usize>,
}

pub(super) struct Extra<'a> {
    pub(super) at: Instant,
    /// An override's own title, or else empty.
    pub(super) title: &'a str,
}

impl<'a> Times<'a> {
    pub(super) fn new(zone: Zone, schedule: Option<Schedule>, start: &Time) -> Self {
        let (excluded, extras, unused) = Default::default();
        Self { zone, schedule, is_all_day: start.form == Form::Date, excluded, extras, unused }
    }

    /// The times of overrides that have no series.
    pub(super) fn of_strays(
        overrides: &'a [Event<'_>],
        zones: &mut Zones<'_>,
    ) -> Result<BTreeMap<Instant, Extra<'a>>, Fault> {
        let mut extras = BTreeMap::new();
        let start_of = |event: &'a Event<'_>| event.start.as_ref().or(event.recurrence_id.as_ref());
        let Some(first) = overrides.iter().find_map(start_of) else { return Ok(extras) };
        let times = Self::new(zones.of_start(first, &|| Span::at(first.wall))?, None, first);
        for (slot, (id, event)) in times.latest_revisions(overrides, zones)? {
            if !event.is_cancelled {
                let at = times.own_start(event.start.as_ref().unwrap_or(id), zones)?;
                extras.insert(slot, Extra { at, title: &event.title });
            }
        }
        Ok(extras)
    }

    /// Adds a time, unless the rule gives it already.
    pub(super) fn include(&mut self, at: Instant) {
        if !self.is_on_rule(at) {
            self.extras.insert(at, Extra { at, title: "" });
        }
    }

    /// Applies the `RDATE`s and `EXDATE`s of a series, and then its overrides.
    pub(super) fn apply(
        &mut self,
        head: &Event<'_>,
        overrides: &'a [Event<'_>],
        zones: &mut Zones<'_>,
    ) -> Result<(), Fault> {
        for rdate in &head.rdates {
            let at = match rdate.form {
                Form::Date => self.own_start(rdate, zones)?,
                Form::Local | Form::Utc => zones.instant(rdate, self.zone)?,
            };
            self.include(at);
        }
        let mut removed = Vec::new();
        for exdate in &head.exdates {
            let slot = self.slot(exdate, zones)?;
            removed.push((slot, self.is_by_date(exdate), exdate.offset));
        }
        let deleted: BTreeSet<_> =
            removed.iter().map(|&(slot, by_date, _)| (slot, by_date)).collect();
        let mut moved = Vec::new();
        for (slot, (id, event)) in self.latest_revisions(overrides, zones)? {
            let by_date = self.is_by_date(id);
            // A later revision of the series deletes an occurrence wherever it had been moved.
            let day = self.zone.to_instant(id.wall.date().into());
            if event.sequence < head.sequence
                && (deleted.contains(&(slot, by_date)) || deleted.contains(&(day, true)))
            {
                self.unused.push(id.offset);
                continue;
            }
            let start = match &event.start {
                _ if event.is_cancelled => None,
                Some(start) => Some(self.own_start(start, zones)?),
                None => continue,
            };
            let old = self.occurrences(slot, by_date);
            if start.is_some_and(|start| old.contains(&start)) {
                continue;
            }
            removed.push((slot, by_date, id.offset));
            // A moved occurrence is shown even if the series has since lost its old time.
            let start = start.filter(|&start| start != slot || !old.is_empty());
            moved.extend(start.map(|at| (slot, Extra { at, title: &event.title })));
        }
        removed.sort_unstable();
        removed.dedup_by_key(|&mut (slot, by_date, _)| (slot, by_date));
        for (slot, by_date, offset) in removed {
            self.remove(self.occurrences(slot, by_date), offset)?;
        }
        self.extras.extend(moved);
        Ok(())
    }

    /// Whether the rule, or a part of it, has an occurrence that is not excluded.
    pub(super) fn is_left(&self, schedule: &Schedule, from: Option<Instant>) -> bool {
        let mut occurrences =
            from.map_or_else(|| schedule.range(..), |from| schedule.range(from..));
        occurrences.any(|occurrence| !self.excluded.contains(&occurrence.at()))
    }

    /// Takes out what the exception at an offset names.
    fn remove(&mut self, found: Vec<Instant>, offset: usize) -> Result<(), Fault> {
        if found.is_empty() {
            self.unused.push(offset);
        }
        self.excluded.extend(found.into_iter().filter(|at| self.extras.remove(at).is_none()));
        if self.excluded.len() > MAX_EXDATES {
            let reason = format!("it leaves out more than the limit of {MAX_EXDATES} occurrences");
            return Err(Fault { offset, error: Error::new(Code::InvalidRrule, "exdates", reason) });
        }
        Ok(())
    }

    /// Of several overrides of one occurrence, the highest `SEQUENCE` holds, and then the last.
    fn latest_revisions(
        &self,
        overrides: &'a [Event<'a>],
        zones: &mut Zones<'_>,
    ) -> Result<BTreeMap<Instant, (&'a Time, &'a Event<'a>)>, Fault> {
        let mut latest = BTreeMap::new();
        for event in overrides {
            let Some(id) = &event.recurrence_id else { continue };
            let known = latest.entry(self.slot(id, zones)?).or_insert((id, event));
            if event.sequence >= known.1.sequence {
                *known = (id, event);
            }
        }
        Ok(latest)
    }

    fn is_by_date(&self, exception: &Time) -> bool {
        self.is_all_day || exception.form == Form::Date
    }

    /// The instant that an exception names, or the start of its day as it is written.
    fn slot(&self, exception: &Time, zones: &mut Zones<'_>) -> Result<Instant, Fault> {
        if self.is_by_date(exception) {
            return Ok(self.zone.to_instant(exception.wall.date().into()));
        }
        zones.instant(exception, self.zone)
    }

    /// The instant of a time that stands alone. Where nothing else gives its zone, the series does.
    fn own_start(&self, start: &Time, zones: &mut Zones<'_>) -> Result<Instant, Fault> {
        match zones.of_start(start, &|| Span::at(start.wall)) {
            Ok(zone) => Ok(zone.to_instant(start.wall)),
            Err(fault) if fault.error.code() == Code::Usage => Ok(self.zone.to_instant(start.wall)),
            Err(fault) => Err(fault),
        }
    }

    /// The times of the rule and the extra ones, at a slot or on its day.
    fn occurrences(&self, slot: Instant, by_date: bool) -> Vec<Instant> {
        let end = if by_date {
            self.zone.to_instant((self.zone.to_local(slot).date() + Days::new(1)).into())
        } else {
            slot + chrono::TimeDelta::seconds(1)
        };
        let on_rule = self.schedule.iter().flat_map(|schedule| schedule.range(slot..end));
        let extra = self.extras.range(slot..end.max(slot)).map(|(&at, _)| at);
        on_rule.map(|it| it.at()).take(MAX_EXDATES + 1).chain(extra).collect()
    }

    fn is_on_rule(&self, at: Instant) -> bool {
        self.schedule.as_ref().is_some_and(|schedule| schedule.range(at..=at).next().is_some())
    }
}
