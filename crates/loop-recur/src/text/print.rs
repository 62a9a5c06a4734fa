//! Writing a recurrence as iCalendar text.

use std::fmt::{self, Write};

use super::parameter;
use crate::cron::Dialect;
use crate::moment::Moment;
use crate::recurrence::{Definition, Recurrence};
use crate::zone::Zone;

/// The [iCalendar text](crate#text), which parses back to an equal value.
///
/// Lines end with LF and are not folded, because that is what other recurrence libraries read.
impl fmt::Display for Recurrence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (parts, mut text) = (self.definition(), String::new());
        start(&mut text, parts)?;
        cron(&mut text, parts)?;
        for (name, rules) in [("RRULE", &parts.rules), ("EXRULE", &parts.exrules)] {
            rules.iter().try_for_each(|rule| writeln!(text, "{name}:{rule}"))?;
        }
        dates(&mut text, "RDATE", &parts.rdates, parts)?;
        dates(&mut text, "EXDATE", &parts.exdates, parts)?;
        f.write_str(text.trim_end())
    }
}

impl fmt::Debug for Recurrence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Recurrence({:?})", self.to_string())
    }
}

fn start(text: &mut String, parts: &Definition) -> fmt::Result {
    let Some(start) = parts.start else { return Ok(()) };
    let is_second_pass = matches!(start, Moment::Utc(_));
    let start = if is_second_pass { parts.anchor().wall.civil().into() } else { start };
    let (form, start) = written(start, parts);
    write!(text, "DTSTART{form}")?;
    if (parts.is_floating || parts.is_all_day()) && parts.zone != *Zone::utc() {
        write!(text, ";{}={}", parameter::ZONE, quoted(&parts.zone))?;
    }
    if is_second_pass {
        write!(text, ";{}=LATER", parameter::FOLD)?;
    }
    if parts.start_always_occurs {
        write!(text, ";{}=TRUE", parameter::ALWAYS_OCCURS)?;
    }
    writeln!(text, ":{start}")
}

fn cron(text: &mut String, parts: &Definition) -> fmt::Result {
    let Some(cron) = &parts.cron else { return Ok(()) };
    write!(text, "X-CRON;TZID={}", quoted(&parts.zone))?;
    if cron.dialect() != Dialect::Unix {
        write!(text, ";{}={}", parameter::DIALECT, cron.dialect())?;
    }
    if let Some(end) = parts.end {
        write!(text, ";{}={end}", parameter::END)?;
    }
    writeln!(text, ":{cron}")
}

/// One line for each run of dates that have the same form.
fn dates(text: &mut String, name: &str, dates: &[Moment], parts: &Definition) -> fmt::Result {
    for run in
        dates.chunk_by(|one, next| std::mem::discriminant(one) == std::mem::discriminant(next))
    {
        let (form, first) = written(run[0], parts);
        write!(text, "{name}{form}:{first}")?;
        run[1..].iter().try_for_each(|&date| write!(text, ",{}", written(date, parts).1))?;
        text.push('\n');
    }
    Ok(())
}

/// The parameter that gives a moment's form, and the value to write after it.
fn written(moment: Moment, parts: &Definition) -> (String, Moment) {
    match moment {
        Moment::Date(_) => (";VALUE=DATE".into(), moment),
        Moment::Local(_) if parts.is_floating => (String::new(), moment),
        Moment::Local(time) if parts.zone == *Zone::utc() => (String::new(), Moment::Utc(time)),
        Moment::Local(_) => (format!(";TZID={}", quoted(&parts.zone)), moment),
        Moment::Utc(_) => (String::new(), moment),
    }
}

fn quoted(zone: &Zone) -> String {
    if zone.name().contains([':', ';', ',']) { format!("\"{zone}\"") } else { zone.to_string() }
}
