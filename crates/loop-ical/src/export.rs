//! From loops to a calendar.

mod cron;
mod events;
mod rules;
mod timezone;
mod writer;

use std::collections::{BTreeMap, HashSet};

use loop_recur::jiff::Timestamp;
use loop_recur::{Moment, Zone};
use loop_rrule::internal::to_jiff;
use loop_schema::{LoopStatus, TaskLoop};
use serde::Serialize;

use events::{Event, events_of};
use writer::Writer;

/// A calendar, and what it leaves out.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Export {
    /// The iCalendar text, with CRLF line ends.
    pub text: String,
    /// A sentence for each loop that is left out: it has no occurrence, or cannot be read.
    pub notes: Vec<String>,
}

/// Writes the calendar of some loops, typed or as stored, whatever their status.
///
/// Each loop becomes one event with a stable `UID`. If calendar apps would disagree about its rule,
/// the loop becomes several events that share no occurrence. Each zone has a `VTIMEZONE` from the
/// engine's data. The same loops always give the same text.
///
/// ```
/// use loop_rrule::LoopBuilder;
///
/// let rent = LoopBuilder::new("loop_rent".parse()?, "Pay the rent".parse()?, "Europe/Berlin")
///     .cron("0 9 L * *")
///     .build("2026-06-01T08:00:00Z".parse()?)?;
/// let calendar = loop_ical::export([&rent]);
/// assert!(calendar.text.contains("DTSTART;TZID=Europe/Berlin:20260630T090000\r\n"));
/// assert!(calendar.text.contains("RRULE:FREQ=MONTHLY;BYMONTHDAY=-1\r\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn export<'a, R: Serialize + 'a>(loops: impl IntoIterator<Item = &'a TaskLoop<R>>) -> Export {
    let (mut body, mut notes, mut ids) = (Writer::default(), Vec::new(), HashSet::new());
    let mut zones = BTreeMap::<String, (Zone, Timestamp)>::new();
    for task_loop in loops {
        let id = &task_loop.loop_id;
        let events = if ids.insert(id) {
            events_of(task_loop)
        } else {
            Err("an earlier loop has the same id".into())
        };
        match events {
            Ok(events) => {
                for (index, event) in events.iter().enumerate() {
                    write_event(&mut body, task_loop, index, event);
                    if let Some(zone) = &event.zone {
                        let start = zone.to_timestamp(event.start);
                        let (_, since) =
                            zones.entry(zone.name().into()).or_insert((zone.clone(), start));
                        *since = start.min(*since);
                    }
                }
            }
            Err(cause) => notes.push(format!("{id} is left out: {cause}")),
        }
    }

    let mut out = Writer::default();
    out.line("BEGIN:VCALENDAR");
    out.line("VERSION:2.0");
    out.line("PRODID:-//task-loops//loop-ical//EN");
    for (zone, since) in zones.into_values() {
        timezone::write(&mut out, &zone, since);
    }
    body.line("END:VCALENDAR");
    Export { text: out.finish() + &body.finish(), notes }
}

fn write_event<R>(out: &mut Writer, task_loop: &TaskLoop<R>, index: usize, event: &Event) {
    let time = |name: &str, time| match &event.zone {
        Some(zone) => format!("{name};TZID={}:{}", zone.name(), Moment::Local(time)),
        None => format!("{name}:{}", Moment::Utc(time)),
    };
    let part = if index == 0 { String::new() } else { format!("-{}", index + 1) };
    out.line("BEGIN:VEVENT");
    out.line(&format!("UID:{}{part}@task-loops", task_loop.loop_id));
    out.line(&format!("DTSTAMP:{}", Moment::from(to_jiff(task_loop.updated.instant()))));
    out.text("SUMMARY", task_loop.title.as_str());
    out.line(&time("DTSTART", event.start));
    let until =
        event.until.map(|until| format!(";UNTIL={}", Moment::from(until))).unwrap_or_default();
    out.line(&format!("RRULE:{}{until}", event.rule));
    for &exdate in &event.exdates {
        out.line(&time("EXDATE", exdate));
    }
    match task_loop.status {
        LoopStatus::Active => {}
        LoopStatus::Paused => out.line("STATUS:TENTATIVE"),
        LoopStatus::Cancelled => out.line("STATUS:CANCELLED"),
    }
    // A task is a moment, and should not show its owner as busy.
    out.line("TRANSP:TRANSPARENT");
    out.line("END:VEVENT");
}
