//! The times that a calendar shows for a series, once its exceptions and overrides are applied.

use std::collections::{BTreeMap, BTreeSet};

use loop_recur::jiff::civil::DateTime;
use loop_recur::jiff::{SignedDuration, Timestamp};
use loop_recur::{Moment, Occurrence, Recurrence, Rule};
use loop_rrule::internal::from_engine;
use loop_schema::{Code, Error, MAX_EXDATES};

use super::shift::{Shift, cut};
use crate::event::{Event, EventStatus};
use crate::line::Fault;
use crate::time::Time;
use crate::zones::{Span, Zone, Zones};

#[derive(Default)]
pub(super) struct Times<'a> {
    /// The series, cut wherever an override changes "this and following". Each has its own title,
    /// which is empty if it keeps that of the series.
    pub(super) stretches: Vec<(Recurrence, &'a str)>,
    /// The occurrences that an override replaces, keyed by their original time.
    pub(super) moved: BTreeMap<Timestamp, OneTime<'a>>,
    /// The byte offsets of exceptions that match no occurrence.
    pub(super) unused: Vec<usize>,
    /// The overrides that change only the title, as a byte offset and the new title.
    pub(super) retitled: Vec<(usize, &'a str)>,
}

pub(super) struct OneTime<'a> {
    pub(super) at: Timestamp,
    /// Empty if it keeps the title of the series.
    pub(super) title: &'a str,
    pub(super) is_done: bool,
}

/// What an exception names: one instant, or all occurrences of the day that starts then.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Slot {
    at: Timestamp,
    is_day: bool,
}

/// Reads the times of one series.
pub(super) struct Reader<'r, 'z> {
    pub(super) zones: &'r mut Zones<'z>,
    pub(super) zone: Zone,
    pub(super) is_all_day: bool,
}

/// An override, with its `RECURRENCE-ID`.
type Override<'a> = (&'a Time, &'a Event<'a>);

impl Reader<'_, '_> {
    /// The rule and the extra dates of a series, with nothing left out.
    pub(super) fn series(
        &mut self,
        head: &Event<'_>,
        start: &Time,
        rule: Option<Rule>,
    ) -> Result<Recurrence, Fault> {
        let rule = rule.map(|rule| match rule.until().filter(|_| self.is_all_day) {
            Some(until) => {
                let last_day = self.zones.all_day_date(until, start.offset, self.zone);
                rule.with_until(Some(last_day.into()))
            }
            None => rule,
        });
        let has_ended = rule.as_ref().and_then(Rule::until).is_some_and(|until| {
            self.zone.to_timestamp(until) < self.zone.to_timestamp(start.wall())
                && until != Moment::Date(start.wall().date())
        });
        // A calendar shows the start even if it is off the rule.
        let mut rdates = Vec::from_iter((!has_ended).then(|| Moment::from(start.wall())));
        for rdate in &head.rdates {
            rdates.push(match rdate.moment {
                Moment::Date(day) => day.to_datetime(start.wall().time()).into(),
                Moment::Local(_) | Moment::Utc(_) => self.slot(rdate)?.at.into(),
            });
        }
        let builder = Recurrence::builder().start(start.wall()).zone(self.zone).rules(rule);
        builder
            .rdates(rdates)
            .build()
            .map_err(|it| Fault { offset: start.offset, error: from_engine(it) })
    }

    /// Applies the `EXDATE`s of a series, and then its overrides.
    pub(super) fn apply<'a>(
        &mut self,
        series: &Recurrence,
        head: &Event<'_>,
        overrides: &'a [Event<'a>],
    ) -> Result<Times<'a>, Fault> {
        let mut times = Times::default();
        let mut removed = BTreeMap::new();
        for exdate in &head.exdates {
            removed.entry(self.slot(exdate)?).or_insert(Some(exdate.offset));
        }
        let shifts = self.shifts(series, overrides)?;
        let deleted: BTreeSet<_> = removed.keys().copied().collect();
        for (slot, (id, event)) in self.latest(overrides, false)? {
            // A later revision of the series deletes an occurrence wherever it had been moved.
            let day = Slot { at: self.zone.to_timestamp(id.wall().date()), is_day: true };
            if event.sequence < head.sequence && (deleted.contains(&slot) || deleted.contains(&day))
            {
                times.unused.push(id.offset);
                continue;
            }
            // A newer override of "this and following" replaces it, or cancels it with the rest.
            let shift = shifts.range(..=slot.at).next_back();
            if shift.is_some_and(|(&at, it)| {
                it.event.sequence > event.sequence
                    && (at == slot.at || it.event.status != EventStatus::Open)
            }) {
                continue;
            }
            if event.status == EventStatus::Cancelled {
                removed.entry(slot).or_insert(Some(id.offset));
                continue;
            }
            let shown = |it: Occurrence| match shift {
                Some((_, shift)) => self.zone.to_timestamp(it.scheduled().saturating_add(shift.by)),
                None => it.timestamp(),
            };
            let old: Vec<_> = occurrences(series, slot).map(shown).collect();
            let own_start = event.start.as_ref().map(|start| self.own_start(start)).transpose()?;
            let Some(at) = own_start.or(old.first().copied()) else { continue };
            let is_done = event.status == EventStatus::Completed;
            let is_retitled = !event.title.is_empty() && event.title != head.title;
            // An extra date becomes a task anyway, so it can have a title of its own.
            let is_extra_date = || occurrences(series, slot).all(|it| it.is_extra_date());
            if is_done || !old.contains(&at) || (is_retitled && is_extra_date()) {
                // It is shown even if the series has since lost its old time.
                removed.entry(slot).or_insert(None);
                times.moved.insert(slot.at, OneTime { at, title: &event.title, is_done });
            } else if is_retitled {
                times.retitled.push((id.offset, &event.title));
            }
        }
        let kept = without(series, removed, &mut times.unused)?;
        times.stretches = cut(kept, &shifts)?;
        Ok(times)
    }

    /// The times of overrides that have no series.
    pub(super) fn orphans<'a>(
        &mut self,
        overrides: &'a [Event<'a>],
    ) -> Result<BTreeMap<Timestamp, OneTime<'a>>, Fault> {
        let mut times = BTreeMap::new();
        for is_range in [true, false] {
            for (slot, (id, event)) in self.latest(overrides, is_range)? {
                if event.status != EventStatus::Cancelled {
                    let at = self.own_start(event.start.as_ref().unwrap_or(id))?;
                    let is_done = event.status == EventStatus::Completed;
                    times.insert(slot.at, OneTime { at, title: &event.title, is_done });
                }
            }
        }
        Ok(times)
    }

    /// The overrides with `RANGE=THISANDFUTURE`, by the time from which each holds.
    fn shifts<'a>(
        &mut self,
        series: &Recurrence,
        overrides: &'a [Event<'a>],
    ) -> Result<BTreeMap<Timestamp, Shift<'a>>, Fault> {
        let mut shifts = BTreeMap::new();
        for (slot, (id, event)) in self.latest(overrides, true)? {
            // Some apps get the RECURRENCE-ID's time of day wrong. That is harmless if the day has
            // only one occurrence.
            let only_one_that_day = || {
                let at = self.zone.to_timestamp(self.zone.to_datetime(slot.at).date());
                let mut found = occurrences(series, Slot { at, is_day: true });
                found.next().filter(|_| found.next().is_none())
            };
            let first = occurrences(series, slot).next().or_else(only_one_that_day);
            let start = event.start.as_ref().filter(|_| event.status == EventStatus::Open);
            let by = match (start, &first) {
                (None, _) => SignedDuration::ZERO,
                (Some(start), Some(first)) => {
                    self.local_start(start)?.duration_since(first.scheduled())
                }
                (Some(_), None) => {
                    let reason = "this override has a RANGE but matches no occurrence, so it is unclear how far the following ones move";
                    let error = Error::new(Code::InvalidRecurrence, "RANGE", reason);
                    return Err(Fault { offset: id.offset, error });
                }
            };
            let at = first.map_or(slot.at, |first| first.timestamp().min(slot.at));
            shifts.insert(at, Shift { by, event, offset: id.offset });
        }
        Ok(shifts)
    }

    /// The override that applies to each occurrence. The highest `SEQUENCE` wins, and a tie goes to
    /// the last in the file.
    fn latest<'a>(
        &mut self,
        overrides: &'a [Event<'a>],
        is_range: bool,
    ) -> Result<BTreeMap<Slot, Override<'a>>, Fault> {
        let mut latest = BTreeMap::new();
        for event in overrides.iter().filter(|event| event.changes_following == is_range) {
            let Some(id) = &event.recurrence_id else { continue };
            let known = latest.entry(self.slot(id)?).or_insert((id, event));
            if event.sequence >= known.1.sequence {
                *known = (id, event);
            }
        }
        Ok(latest)
    }

    fn slot(&mut self, exception: &Time) -> Result<Slot, Fault> {
        if self.is_all_day || exception.is_date() {
            let day = self.zones.all_day_date(exception.moment, exception.offset, self.zone);
            return Ok(Slot { at: self.zone.to_timestamp(day), is_day: true });
        }
        Ok(Slot { at: self.zones.instant(exception, self.zone)?, is_day: false })
    }

    /// The start of an override on the series' clock. A time in a gap stays as it is written.
    fn local_start(&mut self, start: &Time) -> Result<DateTime, Fault> {
        let at = self.own_start(start)?;
        let is_on_that_clock = at == self.zone.to_timestamp(start.wall());
        Ok(if is_on_that_clock { start.wall() } else { self.zone.to_datetime(at) })
    }

    /// The start of an override. A time with no zone is on the series' clock, and a date is read
    /// as any all-day event is.
    fn own_start(&mut self, start: &Time) -> Result<Timestamp, Fault> {
        if !start.is_date() {
            return self.zones.instant(start, self.zone);
        }
        let zone = self.zones.of_start(start, &|| Span::at(start.wall())).unwrap_or(self.zone);
        Ok(zone.to_timestamp(start.wall()))
    }
}

fn occurrences(series: &Recurrence, slot: Slot) -> impl Iterator<Item = Occurrence> + use<> {
    let next_day = || series.zone().to_datetime(slot.at).date().tomorrow().ok();
    let found = match slot.is_day.then(next_day).flatten() {
        Some(next_day) => series.between(slot.at, next_day),
        None => series.range(slot.at..=slot.at),
    };
    found.take(MAX_EXDATES + 1)
}

/// The series without the occurrences in some slots. If a slot has no occurrence, its byte offset
/// is added to `unused`.
fn without(
    series: &Recurrence,
    slots: BTreeMap<Slot, Option<usize>>,
    unused: &mut Vec<usize>,
) -> Result<Recurrence, Fault> {
    if slots.is_empty() {
        return Ok(series.clone());
    }
    let (mut on_rule, mut all) = (BTreeSet::new(), BTreeSet::new());
    let offset = slots.values().flatten().next_back().copied().unwrap_or_default();
    for (slot, line) in slots {
        let mut found = occurrences(series, slot).peekable();
        unused.extend(line.filter(|_| found.peek().is_none()));
        for occurrence in found {
            all.insert(occurrence.timestamp());
            on_rule.extend(Some(occurrence).filter(|it| !it.is_extra_date()));
        }
        if on_rule.len() > MAX_EXDATES {
            let reason = format!("it leaves out more than the limit of {MAX_EXDATES} occurrences");
            return Err(Fault { offset, error: Error::new(Code::InvalidRrule, "exdates", reason) });
        }
    }
    let rdates =
        series.rdates().iter().filter(|&&it| !all.contains(&series.zone().to_timestamp(it)));
    let builder = series.to_builder().rdates(rdates.copied());
    let kept = builder.exdates(on_rule.iter().map(Occurrence::scheduled)).build();
    kept.map_err(|error| Fault { offset, error: from_engine(error) })
}
