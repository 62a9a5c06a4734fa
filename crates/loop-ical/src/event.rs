//! What one `VEVENT` or `VTODO` says of its title and its times.

use std::borrow::Cow;

use loop_rrule::Rule;
use loop_schema::Code;

use crate::file::{Entry, File};
use crate::line::{Fault, Line, Name, parameter};
use crate::time::{Form, Time};

#[derive(Default)]
pub(crate) struct Event<'a> {
    pub(crate) title: Cow<'a, str>,
    pub(crate) sequence: u32,
    pub(crate) is_cancelled: bool,
    /// `DTSTART`, or else `DUE`.
    pub(crate) start: Option<Time>,
    pub(crate) rule: Option<WrittenRule>,
    pub(crate) rdates: Vec<Time>,
    pub(crate) exdates: Vec<Time>,
    pub(crate) recurrence_id: Option<Time>,
    /// The lines that say when it occurs, each with its line end.
    pub(crate) source: String,
    /// The first reason why it cannot be converted. It matters only if it is not cancelled.
    pub(crate) fault: Option<Fault>,
}

impl<'a> Event<'a> {
    pub(crate) fn read(file: &File<'a>, entry: &Entry<'_>) -> Self {
        let mut event = Self { sequence: entry.sequence, ..Self::default() };
        let mut due = None;
        for line in file.lines_of(entry) {
            if line.name == Name::Due {
                due = Some(line);
            } else {
                event.add(&line, entry);
            }
        }
        if let Some(due) = due.filter(|_| event.start.is_none()) {
            event.add(&due, entry);
        }
        event
    }

    fn add(&mut self, line: &Line<'a>, entry: &Entry<'_>) {
        match line.name {
            Name::Summary if self.title.is_empty() => self.title = line.text(),
            Name::Status => self.is_cancelled = line.value().eq_ignore_ascii_case("CANCELLED"),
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
                if (known.wall, known.form, &known.tzid) != (start.wall, start.form, &start.tzid) {
                    return refuse("DTSTART", "it has two different starts");
                }
            }
            Name::RDate => Time::read_list(line, &mut self.rdates)?,
            Name::ExDate => Time::read_list(line, &mut self.exdates)?,
            Name::RecurrenceId if parameter(&head(line), "RANGE").is_some() => {
                let reason = "RANGE changes many occurrences at once; split the series in two";
                return refuse("RANGE", reason);
            }
            Name::RecurrenceId => self.recurrence_id = Some(Time::read(line)?),
            Name::Rule | Name::ExRule if line.value().is_empty() => {}
            Name::ExRule => {
                return refuse("EXRULE", "a loop has no EXRULE; list those dates with EXDATE");
            }
            Name::Rule => match (&self.rule, WrittenRule::of(line)) {
                (None, rule) => self.rule = Some(rule),
                (Some(known), rule) if known.text == rule.text => {}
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
    line.unfolded().rsplit_once(':').map(|(head, _)| head.to_owned()).unwrap_or_default()
}

/// The value of an `RRULE` line, in upper case and without spaces.
pub(crate) struct WrittenRule {
    text: String,
    pub(crate) offset: usize,
}

impl WrittenRule {
    pub(crate) fn of(line: &Line<'_>) -> Self {
        let mut text = line.value().to_ascii_uppercase();
        if text.bytes().any(|byte| byte.is_ascii_whitespace() || byte == b'\\') {
            // Some apps escape a rule's commas and semicolons, as if it were text.
            text.retain(|c| !c.is_ascii_whitespace() && c != '\\');
        }
        Self { text, offset: line.offset }
    }

    /// Parses it without some of its parts. RFC 5545 also has a reader ignore the times of day of
    /// an all-day series.
    pub(crate) fn parse(&self, start: &Time, without: &[&str]) -> Result<Rule, Fault> {
        let times: &[_] =
            if start.form == Form::Date { &["BYHOUR=", "BYMINUTE=", "BYSECOND="] } else { &[] };
        let dropped = || without.iter().chain(times);
        let rule = if dropped().any(|name| self.text.contains(name)) {
            let is_kept = |part: &&str| !dropped().any(|name| part.starts_with(name));
            self.text.split(';').filter(is_kept).collect::<Vec<_>>().join(";").parse()
        } else {
            self.text.parse()
        };
        rule.map_err(|error| Fault { offset: self.offset, error })
    }
}
