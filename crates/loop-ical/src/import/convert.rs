//! Converting one series at a time. A series yields either all of its records, or none and a
//! reason.

use std::collections::BTreeMap;

use loop_files::parallel;
use loop_recur::{Moment, Recurrence, Rule, jiff};
use loop_rrule::LoopBuilder;
use loop_rrule::internal::{to_chrono, to_jiff};
use loop_schema::{Code, Error, MAX_ANSWER_BYTES, MAX_RECORD_BYTES, Result, Timestamp};

use super::ImportOptions;
use super::ids::Ids;
use super::records::{one_time_task, title};
use super::rule;
use super::series::Family;
use super::times::{OneTime, Reader};
use crate::event::{Event, EventStatus};
use crate::file::File;
use crate::line::{Fault, excerpt};
use crate::report::{Import, Note, NoteKind, Skipped};
use crate::zones::{Span, Zones};

/// About the size of a record's fixed fields, in memory or as JSON.
const RECORD_BYTES: usize = 600;

/// How many loops are built together, on several threads.
const BATCH: usize = 1024;

pub(super) struct Converter<'a> {
    pub(super) answer: Import,
    pub(super) zones: Zones<'a>,
    pub(super) cancelled: usize,
    pub(super) completed: usize,
    pub(super) past: usize,
    file: &'a File<'a>,
    options: &'a ImportOptions,
    now: Timestamp,
    ids: Ids,
    answer_bytes: usize,
    /// The loops that are still to build, or `None` if each is built at once.
    unbuilt: Option<Vec<LoopBuilder>>,
}

/// What all the records of a series share.
#[derive(Clone, Copy)]
struct Series<'a> {
    offset: usize,
    title: &'a str,
    /// What identifies the series: its `UID`, or else its timing lines.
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
        Ok(Self {
            answer,
            zones,
            cancelled: 0,
            completed: 0,
            past: 0,
            file,
            options,
            now,
            ids,
            answer_bytes: 0,
            unbuilt: None,
        })
    }

    /// Converts every series, and builds their loops in batches. It returns `false` if a loop cannot
    /// be built. Its series must then be skipped, which only [`add`](Self::add) alone can do.
    pub(super) fn add_in_batches(&mut self, families: &[Family<'_>]) -> Result<bool> {
        let now = self.options.now;
        for batch in families.chunks(BATCH) {
            self.unbuilt = Some(Vec::with_capacity(BATCH));
            batch.iter().try_for_each(|family| self.add(family))?;
            for built in
                parallel::map(self.unbuilt.take().into_iter().flatten(), |it| it.build(now))
            {
                let Ok(task_loop) = built else { return Ok(false) };
                self.answer.loops.push(task_loop);
            }
        }
        Ok(true)
    }

    /// Converts one series. It returns an error only if the whole import must fail. Any other error
    /// adds the series to `skipped`.
    pub(super) fn add(&mut self, family: &Family<'_>) -> Result<()> {
        let head = family.head.map(|entry| Event::read(self.file, entry));
        match head.as_ref().map(|head| head.status) {
            _ if family.is_cancelled => self.cancelled += 1,
            Some(EventStatus::Cancelled) => self.cancelled += 1,
            Some(EventStatus::Completed) => self.completed += 1,
            Some(EventStatus::Open) | None => return self.convert(family, head),
        }
        Ok(())
    }

    fn convert(&mut self, family: &Family<'_>, head: Option<Event<'_>>) -> Result<()> {
        let overrides: Vec<_> =
            family.overrides.iter().map(|it| Event::read(self.file, it)).collect();
        let events = || head.iter().chain(&overrides);
        let lines: String = events().map(|event| event.source.as_str()).collect();
        let series = Series {
            offset: family.offset(),
            title: events().next().map_or("", |event| &event.title),
            key: Some(family.uid()).filter(|uid| !uid.is_empty()).unwrap_or(&lines),
            lines: lines.trim_end(),
        };

        let Import { loops, tasks, notes, .. } = &self.answer;
        let (lengths, past) = ((loops.len(), tasks.len(), notes.len()), self.past);
        let unbuilt = self.unbuilt.as_ref().map_or(0, Vec::len);
        let converted = match (events().find_map(|event| event.fault.clone()), &head) {
            (Some(fault), _) => Err(fault),
            (None, Some(head)) => self.add_series(head, &overrides, &series),
            (None, None) => self.add_orphans(&overrides, &series),
        };
        let Err(Fault { offset, error }) = converted else { return Ok(()) };
        if error.code() == Code::Usage || self.answer_bytes > MAX_ANSWER_BYTES {
            return Err(error.at_offset(self.file.text, offset));
        }
        self.answer.loops.truncate(lengths.0);
        self.answer.tasks.truncate(lengths.1);
        self.answer.notes.truncate(lengths.2);
        self.unbuilt.iter_mut().for_each(|loops| loops.truncate(unbuilt));
        self.past = past;
        self.answer.skipped.push(Skipped {
            line: self.file.line_at(offset),
            uid: family.uid().into(),
            title: series.title.into(),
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
        series: &Series<'_>,
    ) -> Result<(), Fault> {
        let at_series = |error| Fault { offset: series.offset, error };
        let no_start =
            || Error::new(Code::InvalidRecurrence, "DTSTART", "it has no DTSTART or DUE");
        let start = head.start.as_ref().ok_or_else(|| at_series(no_start()))?;
        let rule_offset = head.rule.as_ref().map_or(series.offset, |rule| rule.offset);
        let mut rule = head.rule.as_ref().map(|rule| rule.parse(start)).transpose()?;
        if let Some(written) = head.rule.as_ref().filter(|rule| !rule.ignored.is_empty()) {
            let parts = written.ignored.join(";");
            let message =
                format!("`{}` in its rule is not standard, and is ignored", excerpt(&parts));
            self.note(rule_offset, NoteKind::Ignored, series, &message);
        }
        if let Some(yearly) =
            rule.as_ref().and_then(|it| rule::once_a_year(it, start.wall().date()))
        {
            let message =
                "YEARLY with the start's BYMONTHDAY is read as once a year, as Google means it";
            self.note(rule_offset, NoteKind::OnceAYear, series, message);
            rule = Some(yearly);
        }
        if rule.is_some() && matches!(start.moment, Moment::Utc(_)) {
            self.zones.note_utc_start(start.offset);
        }

        let span =
            || rule.as_ref().map_or(Span::at(start.wall()), |it| rule::span(it, start.wall()));
        let zone = self.zones.of_start(start, &span)?;
        let mut reader = Reader { zones: &mut self.zones, zone, is_all_day: start.is_date() };
        let whole = reader.series(head, start, rule)?;
        let mut times = reader.apply(&whole, head, overrides)?;

        if let Some(&offset) = times.unused.iter().min() {
            let message =
                format!("exceptions that name no occurrence are dropped: {}", times.unused.len());
            self.note(offset, NoteKind::NoOccurrence, series, &message);
        }
        for end in
            overrides.iter().filter(|it| it.changes_following && it.status != EventStatus::Open)
        {
            let offset = end.recurrence_id.as_ref().map_or(series.offset, |id| id.offset);
            let message =
                "this and all following occurrences are cancelled or completed, and are left out";
            self.note(offset, NoteKind::Cancelled, series, message);
        }
        for (offset, own) in times.retitled {
            let message = format!(
                "one occurrence has the title `{}`, but a loop has only one title",
                excerpt(own)
            );
            self.note(offset, NoteKind::Ignored, series, &message);
        }
        let mut one_times = Vec::new();
        for (stretch, own_title) in &times.stretches {
            let title = if own_title.is_empty() { series.title } else { own_title };
            for rule in stretch.rules() {
                let added =
                    self.add_loops(stretch, rule, rule_offset, &Series { title, ..*series });
                added.map_err(|error| Fault { offset: rule_offset, error })?;
            }
            let extra = stretch.rdates().iter().flat_map(|&date| stretch.range(date..=date));
            let extra = extra.filter(|it| it.is_extra_date()).map(|it| it.timestamp());
            one_times.extend(extra.map(|at| (at, OneTime { at, title, is_done: false })));
        }
        for (mut slot, time) in one_times {
            // A task's id contains its original time. A shifted extra date may land on the original
            // time of a moved occurrence, so find a free second.
            while times.moved.contains_key(&slot) {
                slot += jiff::SignedDuration::from_secs(1);
            }
            times.moved.insert(slot, time);
        }
        let count = self.add_tasks(times.moved, series).map_err(at_series)?;
        if count > 0 {
            let message = format!("moved, completed or extra dates are one-time tasks: {count}");
            self.note(series.offset, NoteKind::OneTime, series, &message);
        }
        Ok(())
    }

    fn add_loops(
        &mut self,
        stretch: &Recurrence,
        rule: &Rule,
        offset: usize,
        series: &Series<'_>,
    ) -> Result<()> {
        let (zone, now, from) = (stretch.zone(), self.options.now, self.options.from);
        let occurs_from = |from| stretch.range(from..).any(|it| !it.is_extra_date());
        if !occurs_from(jiff::Timestamp::MIN) {
            let message = "the rule has no occurrence left, so there is no loop for it";
            self.note(offset, NoteKind::NoOccurrence, series, message);
            return Ok(());
        }
        if from.is_some_and(|from| !occurs_from(to_jiff(from))) {
            self.past += 1;
            return Ok(());
        }
        let equal = rule::equal_loops(stretch, rule, to_jiff(now))?;
        if let Some((kind, message)) = rule::change(rule, &equal) {
            self.note(offset, kind, series, &message);
        }
        let exdates = stretch.exdates().iter().map(|&it| to_chrono(zone.to_timestamp(it)));
        let is_split = equal.len() > 1;
        for part in equal {
            // Even a part that is left out uses up an id, so that no id depends on `from`.
            let id = format!("loop_{}", self.ids.stem(series.title, series.key)).parse()?;
            if is_split {
                let kept = part.schedule(zone.name())?.except(exdates.clone())?;
                if kept
                    .range(from.unwrap_or(chrono::DateTime::<chrono::Utc>::MIN_UTC)..)
                    .next()
                    .is_none()
                {
                    continue;
                }
            }
            self.admit(series.title.len() + series.lines.len() + 30 * exdates.len())?;
            let task_loop = LoopBuilder::new(id, title(series.title)?, zone.name())
                .equal(part)
                .except(exdates.clone())
                .source_ical(series.lines.to_owned());
            match &mut self.unbuilt {
                Some(unbuilt) => unbuilt.push(task_loop),
                None => self.answer.loops.push(task_loop.build(now)?),
            }
        }
        Ok(())
    }

    /// Imports overrides whose series is not in the file. Calendars show these too, for example
    /// after an invitation to a single occurrence.
    fn add_orphans(&mut self, overrides: &[Event<'_>], series: &Series<'_>) -> Result<(), Fault> {
        let mut starts =
            overrides.iter().filter_map(|it| it.start.as_ref().or(it.recurrence_id.as_ref()));
        let Some(first) = starts.next() else { return Ok(()) };
        let zone = self.zones.of_start(first, &|| Span::at(first.wall()))?;
        let mut reader = Reader { zones: &mut self.zones, zone, is_all_day: first.is_date() };
        let times = reader.orphans(overrides)?;
        let count = self
            .add_tasks(times, series)
            .map_err(|error| Fault { offset: series.offset, error })?;
        let message =
            format!("its series is not in the file; its dates are one-time tasks: {count}");
        self.note(series.offset, NoteKind::NoSeries, series, &message);
        Ok(())
    }

    fn add_tasks(
        &mut self,
        times: BTreeMap<jiff::Timestamp, OneTime<'_>>,
        series: &Series<'_>,
    ) -> Result<usize> {
        let (before, mut stem) = (self.answer.tasks.len(), None);
        for (slot, time) in times {
            let stem = stem.get_or_insert_with(|| {
                self.ids.stem(series.title, &format!("task {}", series.key))
            });
            if self.options.from.is_some_and(|from| to_chrono(time.at) < from) {
                self.past += 1;
                continue;
            }
            let text = if time.title.is_empty() { series.title } else { time.title };
            self.admit(text.len())?;
            self.answer.tasks.push(one_time_task(stem, slot, title(text)?, &time, &self.now)?);
        }
        Ok(self.answer.tasks.len() - before)
    }

    /// Counts a record with this much variable text toward the size limits. JSON may escape one
    /// byte as six.
    fn admit(&mut self, bytes: usize) -> Result<()> {
        if bytes > MAX_RECORD_BYTES / 6 {
            let message = "its title and dates could exceed the limit of 8 MiB for a record";
            return Err(Error::new(Code::LimitExceeded, "file_size", message));
        }
        self.answer_bytes += RECORD_BYTES + bytes;
        if self.answer_bytes > MAX_ANSWER_BYTES {
            let message = "the records are over the limit of 1 GiB for an answer; split the file";
            return Err(Error::new(Code::LimitExceeded, "answer_size", message));
        }
        Ok(())
    }

    fn note(&mut self, offset: usize, kind: NoteKind, series: &Series<'_>, message: &str) {
        let message = format!("`{}`: {message}", excerpt(series.title));
        self.answer.notes.push(Note::at(self.file.line_at(offset), kind, message));
    }
}
