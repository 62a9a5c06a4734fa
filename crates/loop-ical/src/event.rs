//! The title and the times of one `VEVENT` or `VTODO`.

use std::borrow::Cow;

use loop_recur::{Moment, Rule, RuleBuilder};
use loop_rrule::internal::from_engine;
use loop_schema::Code;

use crate::file::{Entry, File};
use crate::line::{Fault, Line, Name, parameter, split_times};
use crate::time::Time;

#[derive(Default)]
pub(crate) struct Event<'a> {
    pub(crate) title: Cow<'a, str>,
    pub(crate) sequence: u32,
    pub(crate) status: EventStatus,
    /// `DTSTART`, or else `DUE`.
    pub(crate) start: Option<Time>,
    pub(crate) rule: Option<WrittenRule>,
    pub(crate) rdates: Vec<Time>,
    pub(crate) exdates: Vec<Time>,
    pub(crate) recurrence_id: Option<Time>,
    /// Whether this override also changes all later occurrences.
    pub(crate) changes_following: bool,
    /// The lines that say when it occurs, each with its line end.
    pub(crate) source: String,
    /// The first reason why it cannot be converted. It matters only if it is not cancelled.
    pub(crate) fault: Option<Fault>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum EventStatus {
    #[default]
    Open,
    Completed,
    Cancelled,
}

impl<'a> Event<'a> {
    pub(crate) fn read(file: &File<'a>, entry: &Entry<'_>) -> Self {
        let mut event = Self { sequence: entry.sequence, ..Self::default() };
        let (mut due, mut status, mut has_completion_time) = (None, None, false);
        let mut rule_line = None;
        for line in file.lines_of(entry) {
            match line.name {
                Name::Due => due = Some(line),
                Name::Status => status = Some(line.value()),
                Name::Completed => has_completion_time = true,
                Name::Rule => event.add(rule_line.insert(line), entry),
                _ => event.add(&line, entry),
            }
        }
        // A to-do that is still open may keep the time at which it was last completed.
        event.status = match status {
            _ if file.cancels(entry) => EventStatus::Cancelled,
            Some(it) if it.eq_ignore_ascii_case("CANCELLED") => EventStatus::Cancelled,
            Some(it) if it.eq_ignore_ascii_case("COMPLETED") => EventStatus::Completed,
            None if has_completion_time => EventStatus::Completed,
            Some(_) | None => EventStatus::Open,
        };
        if let Some(due) = due.filter(|_| event.start.is_none()) {
            event.add(&due, entry);
        }
        if let Some(line) = rule_line.filter(|_| event.fault.is_none()) {
            event.fault = event.add_times_of_rule(&line).err();
        }
        event
    }

    /// Older rrule.js and Recurr write the start and the dates as parts of the rule. A calendar app
    /// goes by the event's own start, so that one wins.
    fn add_times_of_rule(&mut self, line: &Line<'_>) -> Result<(), Fault> {
        let Some(rule) = &mut self.rule else { return Ok(()) };
        let tzid = rule
            .times
            .iter()
            .find(|(name, _)| *name == Name::ZoneId)
            .map(|(_, id)| id.as_str().into());
        for (name, values) in &rule.times {
            let mut times = Vec::new();
            match name {
                Name::ZoneId => continue,
                _ => Time::read_values(line, values, tzid.clone(), &mut times)?,
            }
            match name {
                Name::Start if self.start.is_some() => {
                    rule.ignored.push(format!("DTSTART={values}"))
                }
                Name::Start => self.start = times.pop(),
                Name::RDate => self.rdates.append(&mut times),
                _ => self.exdates.append(&mut times),
            }
        }
        Ok(())
    }

    fn add(&mut self, line: &Line<'a>, entry: &Entry<'_>) {
        match line.name {
            Name::Summary if self.title.is_empty() => self.title = line.text(),
            Name::Summary => {}
            // Some apps copy these from the series into each override, where they mean nothing.
            Name::Rule | Name::ExRule | Name::RDate | Name::ExDate if entry.is_override => {}
            _ if self.fault.is_some() => {}
            _ => {
                self.source.extend([line.unfolded().trim_ascii_end(), "\n"]);
                self.fault = self.add_timing(line).err();
            }
        }
    }

    fn add_timing(&mut self, line: &Line<'_>) -> Result<(), Fault> {
        let refuse = |detail, reason| Err(line.fault(Code::InvalidRecurrence, detail, reason));
        match line.name {
            Name::Start | Name::Due => {
                let start = Time::read(line)?;
                let known = self.start.get_or_insert_with(|| start.clone());
                if (known.moment, &known.tzid) != (start.moment, &start.tzid) {
                    return refuse("DTSTART", "it has two different starts");
                }
            }
            Name::RDate => Time::read_list(line, &mut self.rdates)?,
            Name::ExDate => Time::read_list(line, &mut self.exdates)?,
            Name::RecurrenceId => {
                self.recurrence_id = Some(Time::read(line)?);
                match parameter(&head(line), "RANGE") {
                    None => {}
                    Some(it) if it.eq_ignore_ascii_case("THISANDFUTURE") => {
                        self.changes_following = true
                    }
                    Some(_) => return refuse("RANGE", "the only supported RANGE is THISANDFUTURE"),
                }
            }
            Name::Rule | Name::ExRule if line.value().is_empty() => {}
            Name::ExRule => {
                return refuse("EXRULE", "a loop has no EXRULE; list those dates with EXDATE");
            }
            Name::Rule => match (&self.rule, WrittenRule::of(line)) {
                (None, rule) => self.rule = Some(rule),
                (Some(known), rule) if (&known.text, &known.times) == (&rule.text, &rule.times) => {
                }
                _ => return refuse("RRULE", "it has two different rules; make a series of each"),
            },
            _ => {
                let reason = "this line continues the one above, but does not start with a space";
                return Err(line.fault(Code::ParseError, "fold", reason));
            }
        }
        Ok(())
    }
}

fn head(line: &Line<'_>) -> String {
    split_times(&line.unfolded()).map(|(head, _)| head.to_owned()).unwrap_or_default()
}

/// The value of an `RRULE` line, in upper case and without spaces.
pub(crate) struct WrittenRule {
    text: String,
    /// The parts that were left out: extensions, and the `COUNT=-1` by which some apps mean "no count".
    pub(crate) ignored: Vec<String>,
    /// The values of the parts that stand for a line of their own, such as `DTSTART=`.
    times: Vec<(Name, String)>,
    pub(crate) offset: usize,
}

impl WrittenRule {
    pub(crate) fn of(line: &Line<'_>) -> Self {
        let (text, ignored, times) = Default::default();
        let mut rule = Self { text, ignored, times, offset: line.offset };
        // Some apps escape a rule's commas and semicolons, as if it were text.
        let value = line.value();
        let mut plain = value.to_ascii_uppercase();
        plain.retain(|c| !c.is_ascii_whitespace() && c != '\\');
        rule.text.reserve(plain.len() + 1);
        for (index, part) in plain.split(';').enumerate() {
            let (name, own) = part.split_once('=').unwrap_or_default();
            match Name::of_word(name) {
                Some(name @ (Name::Start | Name::ExDate | Name::RDate | Name::ZoneId)) => {
                    let written = value.split(';').nth(index).unwrap_or_default();
                    let (_, value) = written.split_once('=').unwrap_or_default();
                    rule.times.push((name, value.replace('\\', "").trim().into()));
                }
                _ if part.starts_with("X-") || part.starts_with("COUNT=-") => {
                    rule.ignored.push(part.into())
                }
                _ if name == "UNTIL" && own.contains(['-', ':']) => {
                    let until = own.parse().map_or(own.into(), |until: Moment| until.to_string());
                    rule.text.extend(["UNTIL=", &until, ";"]);
                }
                _ => rule.text.extend([part, ";"]),
            }
        }
        rule.text.pop();
        rule
    }

    /// RFC 5545 says to ignore the times of day in the rule of an all-day series.
    pub(crate) fn parse(&self, start: &Time) -> Result<Rule, Fault> {
        let build = |parts: RuleBuilder| match start.is_date() {
            true => parts.by_hour([]).by_minute([]).by_second([]).build(),
            false => parts.build(),
        };
        let rule = self.text.parse().and_then(build);
        rule.map_err(|error| Fault { offset: self.offset, error: from_engine(error) })
    }
}
