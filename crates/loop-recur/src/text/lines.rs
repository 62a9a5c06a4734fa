//! Splitting iCalendar text into unfolded lines, and each line into its name, parameters and value.

use std::borrow::Cow;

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

pub(super) struct Line<'a> {
    /// Where it starts, counted from 1.
    pub(super) number: usize,
    pub(super) name: Name,
    /// All that follows the name: `;PARAMETER=x:value` or `:value`. For a rule that stands alone,
    /// it is the rule.
    rest: Cow<'a, str>,
    is_bare_rule: bool,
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
    fn split(line: &str) -> Option<(Self, &str)> {
        let (name, rest) = line.split_at(line.find([':', ';'])?);
        let known =
            Self::ALL.into_iter().find(|it| it.as_str().eq_ignore_ascii_case(name.trim_end()));
        Some((known?, rest))
    }
}

pub(super) fn read(text: &str) -> Result<Vec<Line<'_>>> {
    let mut lines = Vec::<Line<'_>>::new();
    for (number, raw) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let line = raw.trim_start();
        if line.is_empty() {
            continue;
        }
        match (Name::split(line), lines.last_mut()) {
            (Some((name, rest)), _) => {
                lines.push(Line { number, name, rest: rest.into(), is_bare_rule: false });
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
                lines.push(Line {
                    number,
                    name: Name::Rrule,
                    rest: line.into(),
                    is_bare_rule: true,
                });
            }
            (None, _) => return Err(unknown(line).at_line(number)),
        }
    }
    Ok(lines)
}

impl Line<'_> {
    /// The parameters, and the value.
    pub(super) fn split(&self) -> Result<(Parameters<'_>, &str)> {
        if self.is_bare_rule {
            return Ok((Parameters(""), &self.rest));
        }
        // Split at the last colon: a value never has one, but an unquoted zone such as +05:30 does.
        let colon = if self.rest.starts_with(';') { self.rest.rfind(':') } else { Some(0) };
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
