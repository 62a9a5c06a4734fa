//! One content line, and the few properties that say when something occurs.

use std::borrow::Cow;

use loop_schema::{Code, Error};
use vparser::{ContentLine, Parser};

/// What a line is. No other property is ever looked at, so none can reach a record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Name {
    Begin,
    End,
    Uid,
    Summary,
    Sequence,
    Status,
    Completed,
    Method,
    Start,
    Due,
    Rule,
    ExRule,
    RDate,
    ExDate,
    RecurrenceId,
    ZoneId,
    OffsetFrom,
    OffsetTo,
    DefaultZone,
    Other,
    Blank,
    /// Not a content line. It is usually the rest of a line that was folded without the leading
    /// space.
    Stray,
}

const NAMES: [(&str, Name); 19] = [
    ("BEGIN", Name::Begin),
    ("END", Name::End),
    ("UID", Name::Uid),
    ("SUMMARY", Name::Summary),
    ("SEQUENCE", Name::Sequence),
    ("STATUS", Name::Status),
    ("COMPLETED", Name::Completed),
    ("METHOD", Name::Method),
    ("DTSTART", Name::Start),
    ("DUE", Name::Due),
    ("RRULE", Name::Rule),
    ("EXRULE", Name::ExRule),
    ("RDATE", Name::RDate),
    ("EXDATE", Name::ExDate),
    ("RECURRENCE-ID", Name::RecurrenceId),
    ("TZID", Name::ZoneId),
    ("TZOFFSETFROM", Name::OffsetFrom),
    ("TZOFFSETTO", Name::OffsetTo),
    ("X-WR-TIMEZONE", Name::DefaultZone),
];

impl Name {
    fn of(content: &ContentLine<'_>) -> Self {
        // Nearly every name is a plain word, which needs no unfolding.
        let raw = content.raw();
        let length =
            raw.bytes().take_while(|&byte| byte.is_ascii_alphabetic() || byte == b'-').count();
        match (raw.as_bytes().get(length), Self::of_word(&raw[..length])) {
            (Some(b':' | b';'), Some(name)) => return name,
            (Some(b':'), None) => return Self::Other,
            _ => {}
        }
        let name = content.name();
        // Files that were joined keep their byte-order marks.
        let name = name.trim_start_matches('\u{feff}').trim_ascii();
        match Self::of_word(name) {
            Some(name) => name,
            None if content.raw().contains(':') => Self::Other,
            None if name.is_empty() && !content.raw().contains(';') => Self::Blank,
            None => Self::Stray,
        }
    }

    pub(crate) fn of_word(word: &str) -> Option<Self> {
        let first = word.bytes().next()?.to_ascii_uppercase();
        let is_it = |known: &str| known.as_bytes()[0] == first && known.eq_ignore_ascii_case(word);
        NAMES.iter().find(|(known, _)| is_it(known)).map(|&(_, name)| name)
    }

    /// Whether the line bears on when its component occurs.
    pub(crate) fn is_timing(self) -> bool {
        matches!(
            self,
            Self::Start
                | Self::Due
                | Self::Rule
                | Self::ExRule
                | Self::RDate
                | Self::ExDate
                | Self::RecurrenceId
        )
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Line<'a> {
    /// Where it starts in the file's text.
    pub(crate) offset: usize,
    pub(crate) name: Name,
    content: ContentLine<'a>,
}

/// The lines of a text, from an offset at which one starts.
pub(crate) fn lines(text: &str, from: usize) -> impl Iterator<Item = Line<'_>> {
    let mut parser = Parser::new(&text[from..]);
    std::iter::from_fn(move || {
        let offset = text.len() - parser.remainder().len();
        parser.next().map(|content| Line { offset, name: Name::of(&content), content })
    })
}

impl<'a> Line<'a> {
    /// The whole line, as it was written.
    pub(crate) fn unfolded(&self) -> Cow<'a, str> {
        let raw = self.content.raw();
        if raw.contains('\n') { self.content.unfolded() } else { raw.into() }
    }

    pub(crate) fn value(&self) -> Cow<'a, str> {
        match self.content.value() {
            Cow::Borrowed(value) => value.trim_ascii().into(),
            Cow::Owned(value) => value.trim_ascii().to_owned().into(),
        }
    }

    /// The value as text, without its escapes.
    pub(crate) fn text(&self) -> Cow<'a, str> {
        let value = self.value();
        if value.contains('\\') { unescape(&value).into() } else { value }
    }

    /// The value as the name of a zone.
    pub(crate) fn zone_name(&self) -> String {
        unquote(&self.value())
    }

    pub(crate) fn fault(&self, code: Code, detail: &str, reason: impl Into<String>) -> Fault {
        Fault { offset: self.offset, error: Error::new(code, detail, reason) }
    }
}

/// Why a series cannot be converted, and the offset of the line at fault.
#[derive(Debug, Clone)]
pub(crate) struct Fault {
    pub(crate) offset: usize,
    pub(crate) error: Error,
}

/// Splits a line of times into its name and parameters, and its value. The name of a zone may have
/// a colon that is not quoted, and so may a time, so the value starts at the colon before a year.
pub(crate) fn split_times(line: &str) -> Option<(&str, &str)> {
    let is_year = |rest: &str| rest.bytes().take_while(u8::is_ascii_digit).count() >= 4;
    let mut colons = line.match_indices(':').map(|(at, _)| at);
    let at = colons
        .find(|&at| is_year(line[at + 1..].trim_ascii_start()))
        .or_else(|| line.rfind(':'))?;
    Some((&line[..at], &line[at + 1..]))
}

/// The value of a parameter, given all that precedes a line's value.
pub(crate) fn parameter(head: &str, name: &str) -> Option<String> {
    let mut quoted = false;
    let is_separator = |c| {
        quoted ^= c == '"';
        c == ';' && !quoted
    };
    let mut parameters = head.split(is_separator).filter_map(|it| it.split_once('='));
    let (_, value) = parameters.find(|(key, _)| key.trim_ascii().eq_ignore_ascii_case(name))?;
    Some(unquote(value)).filter(|value| !value.is_empty())
}

/// Writers disagree on whether a zone's name is quoted, escaped or both.
fn unquote(text: &str) -> String {
    unescape(text.trim_matches(['"', ' ', '\t']))
}

fn unescape(mut text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    while let Some((before, after)) = text.split_once('\\') {
        plain.push_str(before);
        let (meant, length) = match after.chars().next() {
            Some('n' | 'N') => ('\n', 1),
            Some(c @ ('\\' | ';' | ',' | ':' | '"')) => (c, 1),
            _ => ('\\', 0),
        };
        plain.push(meant);
        text = &after[length..];
    }
    plain + text
}

/// As much of a text as a message should quote.
pub(crate) fn excerpt(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}
