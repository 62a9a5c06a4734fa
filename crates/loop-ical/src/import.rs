//! From a calendar to records.

mod convert;
mod ids;
mod records;
mod rule;
mod series;
mod shift;
mod times;

use chrono::{DateTime, Utc};
use loop_rrule::internal::load_zone;
use loop_schema::Result;

use crate::file::{File, encoding};
use crate::report::{Import, Note, NoteKind};
use crate::zones::Zones;
use convert::Converter;

/// What an [`import`] needs to know beside the calendar.
///
/// ```
/// let now = "2026-06-01T08:00:00Z".parse()?;
/// // Birthdays start at midnight in Lisbon, and what is over is left out.
/// let options = loop_ical::ImportOptions::new(now).timezone("Europe/Lisbon").from(now);
///
/// let calendar = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART;VALUE=DATE:20200101\n\
///     RRULE:FREQ=YEARLY;COUNT=3\nEND:VEVENT\nEND:VCALENDAR\n";
/// assert!(loop_ical::import(calendar.as_bytes(), &options)?.loops.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ImportOptions {
    now: DateTime<Utc>,
    timezone: Option<String>,
    zones: Vec<(String, String)>,
    from: Option<DateTime<Utc>>,
}

impl ImportOptions {
    /// `now` becomes each record's `created`, so that the past does not count as missed.
    pub fn new(now: DateTime<Utc>) -> Self {
        Self { now, timezone: None, zones: Vec::new(), from: None }
    }

    /// Sets the IANA zone for dates, and for times that have no zone. The default is the calendar's
    /// `X-WR-TIMEZONE`, or else the file's only zone.
    #[must_use]
    pub fn timezone(self, name: impl Into<String>) -> Self {
        Self { timezone: Some(name.into()), ..self }
    }

    /// Maps the file's zone name `name` to the IANA zone `iana`, whatever the file says about that
    /// name. Call it once for each name.
    #[must_use]
    pub fn zone(mut self, name: impl Into<String>, iana: impl Into<String>) -> Self {
        self.zones.push((name.into(), iana.into()));
        self
    }

    /// Leaves out the series that end, and the tasks that are due, before a time.
    #[must_use]
    pub fn from(self, time: DateTime<Utc>) -> Self {
        Self { from: Some(time), ..self }
    }
}

/// Turns each recurring event and to-do of an iCalendar file into loops and one-time tasks.
///
/// Together, the loops' occurrences and the tasks' `due_at` are exactly the times that the calendar
/// shows. A series for which that cannot be done is in [`Import::skipped`], and the rest is still
/// imported. The bytes are UTF-8, or UTF-16 after a byte-order mark.
///
/// ```
/// use loop_ical::{ImportOptions, import};
///
/// let calendar = "\
/// BEGIN:VCALENDAR
/// BEGIN:VEVENT
/// UID:piano@example.com
/// SUMMARY:Piano
/// DTSTART;TZID=W. Europe Standard Time:20260602T160000
/// RRULE:FREQ=WEEKLY;BYDAY=TU;WKST=SU
/// RDATE;TZID=W. Europe Standard Time:20260613T100000
/// END:VEVENT
/// END:VCALENDAR
/// ";
/// let records = import(calendar.as_bytes(), &ImportOptions::new("2026-06-01T08:00:00Z".parse()?))?;
/// assert_eq!(records.loops[0].timezone.as_str(), "Europe/Berlin");
/// assert_eq!(records.tasks[0].due_at, Some("2026-06-13T08:00:00Z".parse()?));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// - [`ParseError`](crate::Code::ParseError), with the line, if the file is cut off or is not a calendar.
/// - [`LimitExceeded`](crate::Code::LimitExceeded) if it is over 64 MiB, or its records over 1 GiB.
/// - [`UnknownTimezone`](crate::Code::UnknownTimezone) if a zone of the options is not an IANA zone.
/// - [`Usage`](crate::Code::Usage) if a series has no zone, and neither the file nor the options do.
pub fn import(calendar: &[u8], options: &ImportOptions) -> Result<Import> {
    let given = options.timezone.as_deref().map(load_zone).transpose()?;
    let mapped = options.zones.iter().map(|(name, iana)| Ok((name.as_str(), load_zone(iana)?)));
    let mapped = mapped.collect::<Result<Vec<_>>>()?;
    let text = encoding::text(calendar)?;
    let (file, mut entries) = File::scan(&text)?;
    let single = entries.iter().filter(|entry| !entry.recurs && !entry.is_override).count();

    let mut notes = Vec::new();
    let families = series::families(&file, &mut entries, &mut notes);
    let new = || Converter::new(&file, Zones::new(&file, given, mapped.clone()), options);
    let mut converter = new()?;
    if !converter.add_in_batches(&families)? {
        converter = new()?;
        families.iter().try_for_each(|family| converter.add(family))?;
    }
    let Converter { answer: mut import, mut zones, cancelled, completed, past, .. } = converter;

    if let Some(offset) = file.outside {
        let message = "text outside BEGIN:VCALENDAR and END:VCALENDAR is ignored";
        notes.push(Note::at(file.line_at(offset), NoteKind::Ignored, message));
    }
    if let Some(offset) = file.bare {
        let message = "there is no BEGIN:VCALENDAR around this, so it is read as if there were one";
        notes.push(Note::at(file.line_at(offset), NoteKind::Ignored, message));
    }
    import.notes.extend(notes.into_iter().chain(zones.notes.drain(..)));
    import.notes.sort_by_key(|note| note.line);
    let counts = [
        (NoteKind::NotRecurring, single, "entry that does not recur", "entries that do not recur"),
        (NoteKind::Cancelled, cancelled, "cancelled series", "cancelled series"),
        (NoteKind::Cancelled, completed, "completed series", "completed series"),
        (NoteKind::Past, past, "past series or task", "past series and tasks"),
        (NoteKind::Ignored, file.journals, "recurring journal", "recurring journals"),
    ];
    for (kind, count, one, many) in counts.into_iter().filter(|&(_, count, ..)| count > 0) {
        let what = if count == 1 { one } else { many };
        import.notes.push(Note::new(kind, format!("left out {count} {what}")));
    }
    Ok(import)
}
