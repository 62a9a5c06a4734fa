//! One series at a time: all of its records, or none and the reason.

use chrono::{DateTime, Utc};
use loop_rrule::{LoopBuilder, Schedule};
use loop_schema::{Code, Error, MAX_ANSWER_BYTES, MAX_RECORD_BYTES, Result, Timestamp};

use super::ImportOptions;
use super::ids::Ids;
use super::records::{one_time_task, title};
use super::rule::SeriesRule;
use super::series::Family;
use super::times::{Extra, Times};
use crate::event::Event;
use crate::file::File;
use crate::line::{Fault, excerpt};
use crate::report::{Import, Note, NoteKind, Skipped};
use crate::zones::{Span, Zones};

/// About the size of a record's fixed fields, in memory or as JSON.
const RECORD_BYTES: usize = 600;

pub(super) struct Converter<'a> {
    pub(super) answer: Import,
    pub(super) zones: Zones<'a>,
    pub(super) cancelled: usize,
    pub(super) past: usize,
    file: &'a File<'a>,
    options: &'a ImportOptions,
    now: Timestamp,
    ids: Ids,
    answer_bytes: usize,
}

/// What all the records of a series share.
struct Source<'a> {
    offset: usize,
    title: &'a str,
    /// What tells it from other series: its `UID`, or else its lines.
    key: &'a str,
    lines: &'a str,
}

impl<'a> Converter<'a> {
    pub(super) fn new(
        file: &'a File<'a>,
        zones: Zones<'a>,
        options: &'a ImportOptions,
    ) -> Result<Self> {
        let (now, (answer, ids)) = (options.now.try_into()?, Default::default());
        Ok(Self { answer, zones, cancelled: 0, past: 0, file, options, now, ids, answer_bytes: 0 })
    }

    /// Fails only where the whole import must.
    pub(super) fn add(&mut self, family: &Family<'_>) -> Result<()> {
        let head = family.head.map(|entry| Event::read(self.file, entry));
        if head.as_ref().is_some_and(|head| head.is_cancelled) {
            self.cancelled += 1;
            return Ok(());
        }
        let overrides: Vec<_> =
            family.overrides.iter().map(|it| Event::read(self.file, it)).collect();
        let events = || head.iter().chain(&overrides);
        let lines: String = events().map(|event| event.source.as_str()).collect();
        let source = Source {
            offset: family.offset(),
            title: events().next().map_or("", |event| &event.title),
            key: Some(family.uid()).filter(|uid| !uid.is_empty()).unwrap_or(&lines),
            lines: lines.trim_end(),
        };

        let Import { loops, tasks, notes, .. } = &self.answer;
        let lengths = (loops.len(), tasks.len(), notes.len());
        let converted = match (events().find_map(|event| event.fault.clone()), &head) {
            (Some(fault), _) => Err(fault),
            (None, Some(head)) => self.add_series(head, &overrides, &source),
            (None, None) => self.add_strays(&overrides, &source),
        };
        let Err(Fault { offset, error }) = converted else { return Ok(()) };
        if error.code() == Code::Usage || self.answer_bytes > MAX_ANSWER_BYTES {
            return Err(error.at_offset(self.file.text, offset));
        }
        self.answer.loops.truncate(lengths.0);
        self.answer.tasks.truncate(lengths.1);
        self.answer.notes.truncate(lengths.2);
        self.answer.skipped.push(Skipped {
            line: self.file.line_at(offset),
            uid: family.uid().into(),
            title: source.title.into(),
            code: error.code(),
            detail: error.detail().into(),
            reason: error.message().into(),
        });
        Ok(())
    }

    fn add_series(
        &mut self,
        head: &Event<'_>,
        overrides: &[Event<'_>],
        source: &Source<'_>,
    ) -> Result<(), Fault> {
        let at_series = |error| Fault { offset: source.offset, error };
        let no_start =
            || Error::new(Code::InvalidRecurrence, "DTSTART", "it has no DTSTART or DUE");
        let start = head.start.as_ref().ok_or_else(|| at_series(no_start()))?;
        let rule = head.rule.as_ref().map(|rule| SeriesRule::read(rule, start)).transpose()?;
        let at_rule =
            |error| Fault { offset: rule.as_ref().map_or(source.offset, |it| it.offset), error };

        let span = || rule.as_ref().map_or(Span::at(start.wall), SeriesRule::span);
        let zone = self.zones.of_start(start, &span)?;
        let compile = |rule: &SeriesRule| Schedule::rfc5545(&rule.rule, start.wall, zone.name());
        let schedule = rule.as_ref().map(compile).transpose().map_err(at_rule)?;
        let first = zone.to_instant(start.wall);
        let mut times = Times::new(zone, schedule, start);
        if !rule.as_ref().is_some_and(|rule| rule.ends_before(first)) {
            times.include(first);
        }
        times.apply(head, overrides, &mut self.zones)?;

        if let Some(&offset) = times.unused.iter().min() {
            let message =
                format!("exceptions that name no occurrence are dropped: {}", times.unused.len());
            self.note(offset, NoteKind::NoOccurrence, source, &message);
        }
        if let Some(rule) = &rule {
            self.add_loops(rule, &times, source).map_err(at_rule)?;
        }
        let count = self.add_tasks(times.extras, source).map_err(at_series)?;
        if count > 0 {
            let message = format!("moved or extra dates are one-time tasks: {count}");
            self.note(source.offset, NoteKind::OneTime, source, &message);
        }
        Ok(())
    }

    fn add_loops(
        &mut self,
        rule: &SeriesRule,
        times: &Times<'_>,
        source: &Source<'_>,
    ) -> Result<()> {
        let Some(schedule) = &times.schedule else { return Ok(()) };
        let from = self.options.from;
        if !times.is_left(schedule, from) {
            if times.is_left(schedule, None) {
                self.past += 1;
            } else {
                let message = "the rule has no occurrence left, and so no loop";
                self.note(rule.offset, NoteKind::NoOccurrence, source, message);
            }
            return Ok(());
        }
        let equal = rule.equal_loops(times, self.options.now)?;
        for (kind, message) in rule.notes(&equal) {
            self.note(rule.offset, kind, source, &message);
        }
        let is_split = equal.len() > 1;
        for part in equal {
            // Each part takes its id, so that no id depends on what `from` leaves out.
            let id = format!("loop_{}", self.ids.stem(source.title, source.key)).parse()?;
            if is_split && !times.is_left(&part.schedule(times.zone.name())?, from) {
                continue;
            }
            self.admit(source.title.len() + source.lines.len() + 30 * times.excluded.len())?;
            let task_loop = LoopBuilder::new(id, title(source.title)?, times.zone.name())
                .equal(part)
                .except(times.excluded.iter().copied())
                .source_ical(source.lines.to_owned());
            self.answer.loops.push(task_loop.build(self.options.now)?);
        }
        Ok(())
    }

    /// A calendar shows an override even without its series, as after an invitation to one day.
    fn add_strays(&mut self, overrides: &[Event<'_>], source: &Source<'_>) -> Result<(), Fault> {
        let extras = Times::of_strays(overrides, &mut self.zones)?;
        let count = self
            .add_tasks(extras, source)
            .map_err(|error| Fault { offset: source.offset, error })?;
        let message =
            format!("its series is not in the file; its dates are one-time tasks: {count}");
        self.note(source.offset, NoteKind::NoSeries, source, &message);
        Ok(())
    }

    fn add_tasks<'e>(
        &mut self,
        extras: impl IntoIterator<Item = (DateTime<Utc>, Extra<'e>)>,
        source: &Source<'_>,
    ) -> Result<usize> {
        let (before, mut stem) = (self.answer.tasks.len(), None);
        for (slot, extra) in extras {
            let stem = stem.get_or_insert_with(|| {
                self.ids.stem(source.title, &format!("task {}", source.key))
            });
            if self.options.from.is_some_and(|from| extra.at < from) {
                self.past += 1;
                continue;
            }
            let text = if extra.title.is_empty() { source.title } else { extra.title };
            self.admit(text.len())?;
            self.answer.tasks.push(one_time_task(stem, slot, title(text)?, extra.at, &self.now)?);
        }
        Ok(self.answer.tasks.len() - before)
    }

    /// Counts a record with this much text of its own. JSON may spell a byte with six.
    fn admit(&mut self, bytes: usize) -> Result<()> {
        if bytes > MAX_RECORD_BYTES / 6 {
            let message = "its title and dates could pass the limit of 8 MiB for a record";
            return Err(Error::new(Code::LimitExceeded, "file_size", message));
        }
        self.answer_bytes += RECORD_BYTES + bytes;
        if self.answer_bytes > MAX_ANSWER_BYTES {
            let message = "the records are over the limit of 1 GiB for an answer; split the file";
            return Err(Error::new(Code::LimitExceeded, "answer_size", message));
        }
        Ok(())
    }

    fn note(&mut self, offset: usize, kind: NoteKind, source: &Source<'_>, message: &str) {
        let message = format!("`{}`: {message}", excerpt(source.title));
        self.answer.notes.push(Note::at(self.file.line_at(offset), kind, message));
    }
}
