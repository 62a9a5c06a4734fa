//! Splitting iCalendar text into unfolded lines, and each line into its name, parameters and value.

use std::borrow::Cow;

use super::{event, parameter};
use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::scan::{cut, pieces, trim};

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
        let (name, rest) = line.split_at(line.bytes().position(|it| matches!(it, b':' | b';'))?);
        let name = trim(name);
        let known = Self::ALL.into_iter().find(|it| it.as_str().eq_ignore_ascii_case(name));
        Some((known?, rest))
    }
}

/// The text with LF for each line break. Some programs end a line with CR alone, or store a break as
/// a backslash and an `n`. In an event that has real line breaks, that pair is only text.
pub(super) fn with_line_feeds(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    // With no early exit, this looks at many bytes at once.
    if !text.bytes().fold(false, |found, byte| found | matches!(byte, b'\r' | b'\\')) {
        return text.into();
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if event::is_begin(&text) && text.trim().contains('\n') {
        return text.into();
    }
    text.replace("\\r\\n", "\n").replace("\\n", "\n").into()
}

pub(super) fn read(text: &str) -> Result<Vec<Line<'_>>> {
    let numbered = (1..).zip(pieces(text, b'\n')).filter(|(_, line)| !trim(line).is_empty());
    let lines = if event::is_begin(text) {
        unfold(&mut event::recurrence_lines(&numbered.collect::<Vec<_>>())?.into_iter())?
    } else {
        unfold(&mut { numbered })?
    };
    if !lines.iter().any(Line::may_hold_lines) {
        return Ok(lines);
    }
    let mut unpacked = Vec::new();
    lines.into_iter().for_each(|line| unpacked.append(&mut line.unpack()));
    Ok(unpacked)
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
        let (bytes, lower) = (self.rest.as_bytes(), |byte: &u8| byte | 0x20);
        let pairs =
            bytes.iter().map(lower).zip(bytes.get(1..).unwrap_or_default().iter().map(lower));
        // With no early exit, this looks at many bytes at once.
        self.name == Name::Rrule
            && pairs.fold(false, |found, (one, next)| {
                found | (matches!(one, b'a' | b'd') & (next == b't'))
            })
    }

    /// Older rrule.js and Recurr write the start, its zone and the dates as parts of the rule. This
    /// makes a line of each, and drops Recurr's `DTEND`, which says how long an occurrence lasts.
    fn unpack(self) -> Vec<Self> {
        let (Name::Rrule, Ok((_, rule))) = (self.name, self.split()) else { return vec![self] };
        let value_of = |part: &str, name: &str| {
            let (own, value) = cut(part, b'=')?;
            own.trim().eq_ignore_ascii_case(name).then(|| value.trim().to_owned())
        };
        let names = [Name::Dtstart, Name::Rdate, Name::Exdate];
        let has_start = pieces(rule, b';').any(|part| value_of(part, "DTSTART").is_some());
        let zone = pieces(rule, b';').find_map(|part| value_of(part, "TZID")).filter(|_| has_start);
        let parameter = zone.as_ref().map(|zone| format!(";TZID=\"{zone}\"")).unwrap_or_default();
        let line = |name, rest: String, is_bare| Self { name, rest: rest.into(), is_bare, ..self };
        let (mut lines, mut own_parts) = (Vec::new(), Vec::new());
        for part in pieces(rule, b';') {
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
            return Ok((Parameters::default(), &self.rest));
        }
        // An unquoted zone such as +05:30 has a colon, and so may a time. A time starts with its
        // year, and any other value has no colon.
        let starts_year = |&at: &usize| {
            let next = self.rest[at + 1..].trim_start().as_bytes().get(..4);
            next.is_some_and(|it| it.iter().all(u8::is_ascii_digit))
        };
        let colon = if self.rest.starts_with(';') {
            let mut colons = (0..self.rest.len()).filter(|&at| self.rest.as_bytes()[at] == b':');
            colons.find(starts_year).or_else(|| self.rest.rfind(':'))
        } else {
            Some(0)
        };
        let colon = colon.ok_or_else(|| {
            let message = format!("{} needs a `:` before its value", self.name.as_str());
            Error::new(ErrorKind::Syntax, self.name.as_str(), message)
        })?;
        Ok((Parameters::read(&self.rest[..colon]), trim(&self.rest[colon + 1..])))
    }
}

/// The parameters of a line that mean something here.
#[derive(Default)]
pub(super) struct Parameters<'a> {
    pub(super) tzid: Option<&'a str>,
    pub(super) zone: Option<&'a str>,
    pub(super) fold: Option<&'a str>,
    pub(super) always_occurs: Option<&'a str>,
    pub(super) dialect: Option<&'a str>,
    pub(super) end: Option<&'a str>,
}

impl<'a> Parameters<'a> {
    /// Each is written `;NAME=value`. If one is repeated, the first counts.
    fn read(mut text: &'a str) -> Self {
        let mut found = Self::default();
        while let Some(rest) = text.strip_prefix(';') {
            let mut is_quoted = false;
            let end = rest.bytes().position(|byte| {
                is_quoted ^= byte == b'"';
                byte == b';' && !is_quoted
            });
            let (pair, following) = rest.split_at(end.unwrap_or(rest.len()));
            text = following;
            let Some((name, value)) = cut(pair, b'=') else { continue };
            let (name, value) = (trim(name), trim(value).trim_matches('"'));
            let known = [
                ("TZID", &mut found.tzid),
                (parameter::ZONE, &mut found.zone),
                (parameter::FOLD, &mut found.fold),
                (parameter::ALWAYS_OCCURS, &mut found.always_occurs),
                (parameter::DIALECT, &mut found.dialect),
                (parameter::END, &mut found.end),
            ];
            if let Some((_, slot)) = known.into_iter().find(|it| it.0.eq_ignore_ascii_case(name)) {
                slot.get_or_insert(value);
            }
        }
        found
    }
}

fn unknown(line: &str) -> Error {
    let name = excerpt(line.split([':', ';']).next().unwrap_or(line).trim()).to_ascii_uppercase();
    let message = format!(
        "`{name}` is not a line of a recurrence; use DTSTART, RRULE, EXRULE, RDATE or EXDATE, each followed by `:` and its value"
    );
    Error::new(ErrorKind::Unsupported, &name, message)
}
