//! The outline of a calendar file: which components it has, and where their lines are.

pub(crate) mod encoding;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use loop_schema::input::narrow;
use loop_schema::{Code, Error, MAX_NESTING, Result};

use crate::line::{Line, Name, excerpt, lines};

/// Line numbers are computed only for messages. We cache a count for each block of this many bytes,
/// and count on from the start of the block.
const BLOCK: usize = 512;

/// Only offsets are kept, so that memory stays in proportion to the text, whatever its shape.
#[derive(Default)]
pub(crate) struct File<'a> {
    pub(crate) text: &'a str,
    /// The `VTIMEZONE` of each `TZID` in each calendar.
    pub(crate) definitions: BTreeMap<(String, usize), Range<usize>>,
    /// The `X-WR-TIMEZONE` of each calendar that has one.
    pub(crate) default_zones: BTreeMap<usize, String>,
    /// The first line that lies outside every calendar.
    pub(crate) outside: Option<usize>,
    /// The first component that has no `VCALENDAR` around it.
    pub(crate) bare: Option<usize>,
    /// The calendars with `METHOD:CANCEL`.
    cancellations: BTreeSet<usize>,
    /// How many `VJOURNAL`s have a rule.
    pub(crate) journals: usize,
    /// Where each calendar starts.
    calendars: Vec<usize>,
    /// The offset of each line that an entry needs.
    offsets: Vec<u32>,
    lines_before_block: OnceCell<Vec<usize>>,
}

/// A `VEVENT` or a `VTODO`.
#[derive(Default)]
pub(crate) struct Entry<'a> {
    pub(crate) offset: usize,
    pub(crate) uid: Cow<'a, str>,
    pub(crate) sequence: u32,
    /// Whether it has a rule or extra dates.
    pub(crate) recurs: bool,
    /// Whether it stands for one occurrence of a series.
    pub(crate) is_override: bool,
    lines: Range<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Calendar,
    Entry,
    Journal,
    Zone,
    /// An alarm, or a part of a zone.
    Part,
    Unknown,
}

impl Kind {
    fn of(name: &str) -> Self {
        let kinds = [
            ("VEVENT", Self::Entry),
            ("VTODO", Self::Entry),
            ("VCALENDAR", Self::Calendar),
            ("VJOURNAL", Self::Journal),
            ("VTIMEZONE", Self::Zone),
            ("VALARM", Self::Part),
            ("STANDARD", Self::Part),
            ("DAYLIGHT", Self::Part),
        ];
        let known = kinds.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        known.map_or(Self::Unknown, |&(_, kind)| kind)
    }
}

/// A component whose `END` is still to come.
struct Open<'a> {
    kind: Kind,
    name: Cow<'a, str>,
    offset: usize,
}

impl<'a> File<'a> {
    /// Finds the entries of every calendar in a text, and checks that the text is not truncated.
    pub(crate) fn scan(text: &'a str) -> Result<(Self, Vec<Entry<'a>>)> {
        let mut file = Self { text, ..Self::default() };
        let (mut open, mut entries) = (Vec::<Open<'_>>::new(), Vec::<Entry<'_>>::new());
        let (mut zone_name, mut after_timing) = (String::new(), false);
        for line in lines(text, 0).filter(|line| line.name != Name::Blank) {
            match (line.name, open.last().map(|open| open.kind)) {
                (Name::Begin, _) => {
                    let begun = file.begin(&line, &open)?;
                    if begun.kind == Kind::Entry {
                        let next = narrow(file.offsets.len());
                        let (offset, lines) = (line.offset, next..next);
                        entries.push(Entry { offset, lines, ..Entry::default() });
                    }
                    open.push(begun);
                }
                // A further calendar may be cut off within its first word.
                (_, None)
                    if file.calendars.is_empty() || "BEGIN".starts_with(&*line.unfolded()) =>
                {
                    return Err(file.no_calendar(line.offset));
                }
                (_, None) => file.outside = file.outside.or(Some(line.offset)),
                (Name::End, Some(_)) => {
                    if let Some(ended) = open.pop() {
                        file.end(&line, &ended, &mut zone_name)?;
                    }
                }
                (Name::ZoneId, Some(Kind::Zone)) => zone_name = line.zone_name(),
                (Name::DefaultZone, Some(Kind::Calendar)) => {
                    file.default_zones.insert(file.calendars.len(), line.zone_name());
                }
                (Name::Method, Some(Kind::Calendar))
                    if line.value().eq_ignore_ascii_case("CANCEL") =>
                {
                    file.cancellations.insert(file.calendars.len());
                }
                (Name::Rule, Some(Kind::Journal)) => file.journals += 1,
                (_, Some(Kind::Entry)) => {
                    if let Some(entry) = entries.last_mut() {
                        file.add(entry, &line, after_timing);
                    }
                }
                _ => {}
            }
            after_timing = line.name.is_timing();
        }
        match open.last() {
            Some(open) => Err(file.unended(open, "the file is cut off", text.trim_end().len())),
            None if file.calendars.is_empty() => Err(file.no_calendar(0)),
            None => Ok((file, entries)),
        }
    }

    fn begin(&mut self, line: &Line<'a>, open: &[Open<'_>]) -> Result<Open<'a>> {
        let name = line.value();
        let kind = Kind::of(&name);
        match (kind, open) {
            _ if open.len() == MAX_NESTING => {
                return Err(Error::too_deep().at_offset(self.text, line.offset));
            }
            (Kind::Calendar, []) => self.calendars.push(line.offset),
            // Components with no calendar around them count as one calendar.
            (Kind::Entry | Kind::Zone, []) if self.bare.is_none() => {
                self.calendars.push(line.offset);
                self.bare = Some(line.offset);
            }
            (Kind::Entry | Kind::Zone, []) => {}
            (_, []) => return Err(self.no_calendar(line.offset)),
            (Kind::Entry | Kind::Zone, [only]) if only.kind == Kind::Calendar => {}
            (Kind::Calendar | Kind::Entry | Kind::Zone, [.., last]) => {
                return Err(self.unended(last, "something is missing here", line.offset));
            }
            _ => {}
        }
        Ok(Open { kind, name, offset: line.offset })
    }

    fn end(&mut self, line: &Line<'_>, open: &Open<'_>, zone_name: &mut String) -> Result<()> {
        let name = line.value();
        // A misspelled name can only mean the open component. A shorter name suggests that the file
        // was truncated.
        let is_misspelt = || name.len() >= open.name.len() && Kind::of(&name) == Kind::Unknown;
        if !name.eq_ignore_ascii_case(&open.name) && !is_misspelt() {
            return Err(self.unended(open, "something is missing here", line.offset));
        }
        if open.kind == Kind::Zone {
            let key = (std::mem::take(zone_name), self.calendars.len());
            self.definitions.insert(key, open.offset..line.offset);
        }
        Ok(())
    }

    fn add(&mut self, entry: &mut Entry<'a>, line: &Line<'a>, after_timing: bool) {
        match line.name {
            Name::Uid => entry.uid = line.text(),
            Name::Sequence => entry.sequence = line.value().parse().unwrap_or(0),
            Name::RecurrenceId => entry.is_override = true,
            Name::Rule | Name::RDate => entry.recurs |= !line.value().is_empty(),
            _ => {}
        }
        if line.name.is_timing()
            || matches!(line.name, Name::Summary | Name::Status | Name::Completed)
            || (line.name == Name::Stray && after_timing)
        {
            // The size limit keeps every offset within 32 bits.
            self.offsets.push(narrow(line.offset));
            entry.lines.end += 1;
        }
    }

    /// An entry's summary, status and timing.
    pub(crate) fn lines_of(&self, entry: &Entry<'_>) -> impl Iterator<Item = Line<'a>> {
        self.lines_at(entry.lines.start as usize..entry.lines.end as usize)
    }

    /// The timing lines of every entry.
    pub(crate) fn timing_lines(&self) -> impl Iterator<Item = Line<'a>> {
        self.lines_at(0..self.offsets.len()).filter(|line| line.name.is_timing())
    }

    fn lines_at(&self, range: Range<usize>) -> impl Iterator<Item = Line<'a>> {
        self.offsets[range].iter().filter_map(|&offset| lines(self.text, offset as usize).next())
    }

    /// The number of the calendar that holds an offset, from 1.
    pub(crate) fn calendar_at(&self, offset: usize) -> usize {
        self.calendars.partition_point(|&start| start <= offset)
    }

    /// Whether an entry is in a message that cancels it.
    pub(crate) fn cancels(&self, entry: &Entry<'_>) -> bool {
        self.cancellations.contains(&self.calendar_at(entry.offset))
    }

    /// The number of the line that holds an offset, from 1.
    pub(crate) fn line_at(&self, offset: usize) -> usize {
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'\n').count();
        let bytes = self.text.as_bytes();
        let before = self.lines_before_block.get_or_init(|| {
            let sums = bytes.chunks(BLOCK).scan(0, |sum, block| {
                *sum += count(block);
                Some(*sum)
            });
            std::iter::once(0).chain(sums).collect()
        });
        1 + before[offset / BLOCK] + count(&bytes[offset / BLOCK * BLOCK..offset])
    }

    fn no_calendar(&self, offset: usize) -> Error {
        let message = "this is not a calendar, which would start with `BEGIN:VCALENDAR`; export an `.ics` file";
        Error::new(Code::ParseError, "calendar", message).at_offset(self.text, offset)
    }

    fn unended(&self, open: &Open<'_>, cause: &str, offset: usize) -> Error {
        let (name, line) = (excerpt(&open.name), self.line_at(open.offset));
        let message =
            format!("{cause}: `BEGIN:{name}` of line {line} has no `END:{name}`; export it again");
        Error::new(Code::ParseError, "cut_off", message).at_offset(self.text, offset)
    }
}
