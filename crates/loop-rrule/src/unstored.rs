//! Recurrences that no loop can store, with this crate's error codes and keys.

use chrono::{DateTime, Utc};
use loop_recur::jiff::tz::Offset;
use loop_recur::{Cron, Dialect, Moment, Recurrence, RecurrenceBuilder, Zone};
use loop_schema::wire::{Clock, Written};
use loop_schema::{Code, Error, Result};

use crate::key::KeyStyle;
use crate::occurrence::Occurrence;
use crate::rule::{from_engine, invalid};
use crate::time::{civil, timestamp};
use crate::zone_name::zone_of_field;

/// Reads any iCalendar text. The start and the zone are used only if the text lacks them.
///
/// # Errors
/// [`Code::InvalidRrule`], whose detail names the part or the line at fault.
pub fn of_text(
    text: &str,
    start: Option<&str>,
    zone: Option<&str>,
    exdates: &[&str],
) -> Result<Recurrence> {
    builder(start, zone, exdates)?.parse(text).map_err(from_engine)
}

/// Reads a phrase in English.
///
/// # Errors
/// [`Code::InvalidRrule`], which suggests a phrase that works.
pub fn of_english(phrase: &str, start: &str, zone: &str, exdates: &[&str]) -> Result<Recurrence> {
    builder(Some(start), Some(zone), exdates)?.english(phrase).map_err(from_english)
}

pub(crate) fn from_english(error: loop_recur::Error) -> Error {
    if error.part().is_some() {
        return from_engine(error);
    }
    let refusal = invalid("when", error.to_string());
    error.suggestion().into_iter().fold(refusal, Error::with_suggestion)
}

fn builder(start: Option<&str>, zone: Option<&str>, exdates: &[&str]) -> Result<RecurrenceBuilder> {
    let mut builder = Recurrence::builder();
    if let Some(name) = zone {
        builder = builder.zone(any_zone(name, Code::InvalidRrule)?);
    }
    if let Some(start) = start {
        // With no other zone, the start's own offset decides which day and time of day it is.
        if let (None, Ok(Written { clock: Clock::Offset(east), .. })) = (zone, Written::read(start))
        {
            let seconds = east.num_seconds().try_into().unwrap_or_default();
            builder = builder.zone(Offset::from_seconds(seconds).unwrap_or(Offset::UTC));
        }
        builder = builder.start(moment(start, "dtstart")?);
    }
    for exdate in exdates {
        builder = builder.exdate(moment(exdate, "exdate")?);
    }
    Ok(builder)
}

/// Reads a cron expression of any dialect. The zone is used only if the expression names none.
///
/// # Errors
/// [`Code::InvalidCron`].
pub fn of_cron(expression: &str, dialect: Dialect, zone: Option<&str>) -> Result<Recurrence> {
    let cron = Cron::parse(expression, dialect).map_err(from_engine)?;
    let zone = match (cron.zone(), zone) {
        (Some(own), _) => own.clone(),
        (None, Some(name)) => any_zone(name, Code::InvalidCron)?,
        (None, None) => {
            let message =
                "the cron expression needs a zone; give --tz, or start it with CRON_TZ=ZONE";
            return Err(Error::new(Code::Usage, "tz", message));
        }
    };
    Recurrence::builder().cron(cron).zone(zone).build().map_err(from_engine)
}

/// The occurrences strictly after an instant, each with a unique key.
pub fn after(recurrence: &Recurrence, instant: DateTime<Utc>) -> impl Iterator<Item = Occurrence> {
    let style = KeyStyle::of(recurrence);
    recurrence.after(timestamp(instant.timestamp())).map(move |it| Occurrence::new(&it, style))
}

/// A fixed offset, or an IANA name. The error suggests the nearest name.
fn any_zone(name: &str, code: Code) -> Result<Zone> {
    name.parse().or_else(|_| Ok(zone_of_field(name, code, "anchor_tz")?.clone()))
}

fn moment(text: &str, detail: &str) -> Result<Moment> {
    let written = Written::read(text)
        .map_err(|cause| invalid(detail, format!("`{detail}`: {}", cause.message())))?;
    Ok(match written.clock {
        Clock::Date => civil(written.wall).date().into(),
        Clock::Local => civil(written.wall).into(),
        Clock::Utc | Clock::Offset(_) => timestamp(written.instant().timestamp()).into(),
    })
}
