//! Splitting iCalendar text into unfolded lines, and each line into its name, parameters and value.

use std::borrow::Cow;

use super::event;
use crate::error::{Error, ErrorKind, Result, excerpt};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Name {
    Dtstart,
    Rrule,
    Exrule,
    Rdate,
    Exdate,
    Cron,
}

/// A line as it is written, and its number.
pub(super) type Numbered<'a> = (usize, &'a str);

pub(super) struct Line<'a> {
    /// Where it starts, counted from 1.
    pub(super) number: usize,
    pub(super) name: Name,
    /// All that follows the name: `;PARAMETER=x:value` or `:value`. If the line is bare, it is
    /// only the value.
    rest: Cow<'a, str>,
    is_bare: bool,
}

impl Name {
    const ALL: [Self; 6] =
        [Self::Dtstart, Self::Rrule, Self::Exrule, Self::Rdate, Self::Exdate, Self::Cron];

    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::Dtstart => "DTSTART",
            Self::Rrule => "RRULE",
            Self::Exrule => "EXRULE",
            Self::Rdate => "RDATE",
            Self::Exdate => "EXDATE",
            Self::Cron => "X-CRON",
        }
    }

    /// The name that a line starts with, and the rest of the line.
    pub(super) fn split(line: &str) -> Option<(Self, &str)> {
        let (name, rest) = line.split_at(line.find([':', ';'])?);
        let known =
            Self::ALL.into_iter().find(|it| it.as_str().eq_ignore_ascii_case(name.trim_end()));
        Some((known?, rest))
    }
}

/// The text with LF for each line break. Some programs end a line with CR alone, or store a break as
/// a backslash and an `n`. In an event that has real line breaks, that pair is only text.
pub(super) fn with_line_feeds(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    if !text.bytes().any(|byte| matches!(byte, b'\r' | b'\\')) {
        return text.into();
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if event::is_begin(&text) && text.trim().contains('\n') {
        return text.into();
    }
    text.replace("\\r\\n", "\n").replace("\\n", "\n").into()
}

pub(super) fn read(text: &str) -> Result<Vec<Line<'_>>> {
    let numbered = (1..).zip(text.split('\n')).filter(|(_, line)| !line.trim_start().is_empty());
    let lines = if event::is_begin(text) {
        unfold(&mut event::recurrence_lines(&numbered.collect::<Vec<_>>())?.into_iter())?
    } else {
        unfold(&mut { numbered })?
    };
    Ok(if lines.iter().any(Line::may_hold_lines) {
        lines.into_iter().flat_map(Line::unpack).collect()
    } else {
        lines
    })
}

fn unfold<'a>(numbered: &mut dyn Iterator<Item = Numbered<'a>>) -> Result<Vec<Line<'a>>> {
    let mut lines = Vec::<Line<'_>>::new();
    for (number, raw) in numbered {
        let line = raw.trim_start();
        match (Name::split(line), lines.last_mut()) {
            (Some((name, rest)), _) => {
                lines.push(Line { number, name, rest: rest.into(), is_bare: false });
            }
            (None, Some(previous)) if raw.starts_with([' ', '\t']) => {
                // Spaces matter only in cron, where folding has added exactly one.
                previous.rest.to_mut().push_str(if previous.name == Name::Cron {
                    &raw[1..]
                } else {
                    line
                });
            }
            (None, _)
                if line
                    .trim_start_matches(';')
                    .split([':', ';'])
                    .next()
                    .is_some_and(|it| it.contains('=')) =>
            {
                lines.push(Line { number, name: Name::Rrule, rest: line.into(), is_bare: true });
            }
            (None, _) => return Err(unknown(line).at_line(number)),
        }
    }
    Ok(lines)
}

impl Line<'_> {
    /// A quick test before [`unpack`](Self::unpack): no part of a rule has these pairs of letters.
    fn may_hold_lines(&self) -> bool {
        let has = |[one, next]: [u8; 2]| {
            self.rest.as_bytes().windows(2).any(|it| it[0] | 0x20 == one && it[1] | 0x20 == next)
        };
        self.name == Name::Rrule && (has(*b"dt") || has(*b"at"))
    }

    /// Older rrule.js and Recurr write the start, its zone and the dates as parts of the rule. This
    /// makes a line of each, and drops Recurr's `DTEND`, which says how long an occurrence lasts.
    fn unpack(self) -> Vec<Self> {
        let (Name::Rrule, Ok((_, rule))) = (self.name, self.split()) else { return vec![self] };
        let value_of = |part: &str, name: &str| {
            let (own, value) = part.split_once('=')?;
            own.trim().eq_ignore_ascii_case(name).then(|| value.trim().to_owned())
        };
        let names = [Name::Dtstart, Name::Rdate, Name::Exdate];
        let has_start = rule.split(';').any(|part| value_of(part, "DTSTART").is_some());
        let zone = rule.split(';').find_map(|part| value_of(part, "TZID")).filter(|_| has_start);
        let parameter = zone.as_ref().map(|zone| format!(";TZID=\"{zone}\"")).unwrap_or_default();
        let line = |name, rest: String, is_bare| Self { name, rest: rest.into(), is_bare, ..self };
        let (mut lines, mut own_parts) = (Vec::new(), Vec::new());
        for part in rule.split(';') {
            match names.into_iter().find_map(|name| Some((name, value_of(part, name.as_str())?))) {
                Some((name, value)) => {
                    lines.push(line(name, format!("{parameter}:{value}"), false))
                }
                None if value_of(part, "DTEND").is_some() => {}
                None if zone.is_some() && value_of(part, "TZID").is_some() => {}
                None => own_parts.push(part),
            }
        }
        lines.push(line(Name::Rrule, own_parts.join(";"), true));
        lines
    }

    /// The parameters, and the value.
    pub(super) fn split(&self) -> Result<(Parameters<'_>, &str)> {
        if self.is_bare {
            return Ok((Parameters(""), &self.rest));
        }
        // An unquoted zone such as +05:30 has a colon, and so may a time. A time starts with its
        // year, and any other value has no colon.
        let starts_year = |&at: &usize| {
            let next = self.rest[at + 1..].trim_start().as_bytes().get(..4);
            next.is_some_and(|it| it.iter().all(u8::is_ascii_digit))
        };
        let colon = if self.rest.starts_with(';') {
            let mut colons = self.rest.match_indices(':').map(|(at, _)| at);
            colons.find(starts_year).or_else(|| self.rest.rfind(':'))
        } else {
            Some(0)
        };
        let colon = colon.ok_or_else(|| {
            let message = format!("{} needs a `:` before its value", self.name.as_str());
            Error::new(ErrorKind::Syntax, self.name.as_str(), message)
        })?;
        Ok((Parameters(&self.rest[..colon]), self.rest[colon + 1..].trim()))
    }
}

/// The parameters of a line, each written `;NAME=value`.
#[derive(Clone, Copy)]
pub(super) struct Parameters<'a>(&'a str);

impl<'a> Parameters<'a> {
    pub(super) fn get(self, name: &str) -> Option<&'a str> {
        let mut is_quoted = false;
        let ends_parameter = move |character| {
            is_quoted ^= character == '"';
            character == ';' && !is_quoted
        };
        let mut pairs = self.0.split(ends_parameter).filter_map(|it| it.split_once('='));
        let (_, value) = pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case(name))?;
        Some(value.trim().trim_matches('"'))
    }

    pub(super) fn is(self, name: &str, value: &str) -> bool {
        self.get(name).is_some_and(|found| found.eq_ignore_ascii_case(value))
    }
}

fn unknown(line: &str) -> Error {
    let name = excerpt(line.split([':', ';']).next().unwrap_or(line).trim()).to_ascii_uppercase();
    let message = format!(
        "`{name}` is not a line of a recurrence; use DTSTART, RRULE, EXRULE, RDATE or EXDATE, each followed by `:` and its value"
    );
    Error::new(ErrorKind::Unsupported, &name, message)
}
