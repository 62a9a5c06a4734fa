//! The defaults for a schedule's zone and start, which come from the machine.

use chrono::{DateTime, Utc};
use jiff::tz::TimeZone;
use loop_rrule::internal;
use loop_schema::{Code, Error, Result};

use crate::output::note;

/// The zone that was given, or else the machine's, with a note that names it.
pub(super) fn or_machines(given: Option<&str>) -> Result<String> {
    if let Some(name) = given {
        return Ok(name.into());
    }
    let system = TimeZone::system();
    let name = system.iana_name().ok_or_else(|| {
        let message =
            "this machine's time zone has no IANA name; give one, as in --tz Europe/Berlin";
        Error::new(Code::UnknownTimezone, "timezone", message)
    })?;
    note(format_args!("the time zone is this machine's, {name}; --tz sets another"));
    Ok(name.into())
}

/// The date in a zone, in ISO 8601.
pub(super) fn today(zone: &str, now: DateTime<Utc>) -> Result<String> {
    let zone = zone.parse().or_else(|_| internal::load_zone(zone).cloned())?;
    Ok(zone.to_datetime(internal::to_jiff(now)).date().to_string())
}
