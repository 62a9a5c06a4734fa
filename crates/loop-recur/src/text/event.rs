//! Finding the recurrence in a whole `VEVENT`.

use super::lines::{Name, Numbered};
use crate::error::{Error, ErrorKind, Result};

/// Whether a line starts a calendar component.
pub(super) fn is_begin(line: &str) -> bool {
    component(line, "BEGIN:").is_some()
}

/// The event's own recurrence lines, with the lines that continue them. The lines of an alarm or a
/// time zone are not the event's own.
pub(super) fn recurrence_lines<'a>(lines: &[Numbered<'a>]) -> Result<Vec<Numbered<'a>>> {
    let is_event = |name: &str| name.eq_ignore_ascii_case("VEVENT");
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (mut kept, mut open, mut events) = (Vec::new(), Vec::new(), 0);
    // The indent of the event's first property. A line with more continues the one before it.
    let (mut margin, mut keeps) = (None, false);
    for &(number, line) in lines {
        let is_in_event = open.last().copied().is_some_and(is_event);
        if is_in_event && indent(line) > *margin.get_or_insert(indent(line)) {
            kept.extend(keeps.then_some((number, line)));
            continue;
        }
        keeps = is_in_event && Name::split(line.trim_start()).is_some();
        kept.extend(keeps.then_some((number, line)));
        if let Some(name) = component(line, "BEGIN:") {
            open.push(name);
            events += u32::from(is_event(name));
        } else if component(line, "END:").is_some() {
            open.pop();
        }
        if events > 1 {
            return Err(for_import("VEVENT", "has several events").at_line(number));
        }
        if is_in_event && component(line, "RECURRENCE-ID").is_some() {
            return Err(for_import("RECURRENCE-ID", "overrides one occurrence").at_line(number));
        }
    }
    if events == 0 { Err(for_import("VEVENT", "has no event")) } else { Ok(kept) }
}

/// The rest of a line that starts with `prefix`.
fn component<'a>(line: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, name) = line.trim().split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(name)
}

fn for_import(part: &str, fault: &str) -> Error {
    let message = format!(
        "the text {fault}, but a recurrence is one VEVENT with no RECURRENCE-ID; read a whole calendar with `loops import`, `loop-ical` or `importCalendar`"
    );
    Error::new(ErrorKind::Unsupported, part, message)
}
