//! Zones that are not bundled: fixed offsets, and the caller's own jiff zones.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use jiff::tz::TimeZone;

use super::table::{LAST_CHANGE, Table};
use super::{Data, Handle, Zone, tzdb};
use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::units::Offset;

/// Preparing a zone takes a fraction of a millisecond, so this many recent ones are kept.
const CACHE_SIZE: usize = 16;

/// A fixed offset. Zero is UTC.
impl From<jiff::tz::Offset> for Zone {
    fn from(offset: jiff::tz::Offset) -> Self {
        if offset.is_zero() {
            return Self::utc().clone();
        }
        let table = Table::new((offset.seconds(), Vec::new()));
        Self::shared(Offset(offset.seconds()).to_string(), table, TimeZone::fixed(offset))
    }
}

/// Uses the offsets of your own zone, and not those of the bundled zone with the same name.
///
/// The zone needs an IANA name or a fixed offset, because a recurrence must be able to print it.
/// From the year 2200 on it must follow a yearly rule, as every zone of the IANA database does.
impl TryFrom<&TimeZone> for Zone {
    type Error = Error;

    fn try_from(zone: &TimeZone) -> Result<Self> {
        static RECENT: Mutex<Vec<Zone>> = Mutex::new(Vec::new());
        if let Some(offset) = zone.to_fixed_offset().ok().filter(|_| !zone.is_unknown()) {
            return Ok(offset.into());
        }
        let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        let is_same = |known: &&Self| {
            Some(known.name()) == zone.iana_name() && known.data().time_zone.get() == Some(zone)
        };
        if let Some(known) = recent.iter().find(is_same) {
            return Ok(known.clone());
        }
        let prepared = Self::prepare(zone)?;
        recent.truncate(CACHE_SIZE - 1);
        recent.insert(0, prepared.clone());
        Ok(prepared)
    }
}

impl TryFrom<TimeZone> for Zone {
    type Error = Error;

    fn try_from(zone: TimeZone) -> Result<Self> {
        Self::try_from(&zone)
    }
}

impl Zone {
    /// Reads `+05:30`, `+0530`, `+05` or `+05:30:15`.
    pub(crate) fn of_offset(text: &str) -> Option<Self> {
        let (sign, clock) = match text.split_at_checked(1)? {
            ("+", clock) => (1, clock),
            ("-", clock) => (-1, clock),
            _ => return None,
        };
        let (mut rest, mut seconds) = (clock, 0);
        for unit in [3_600, 60, 1] {
            let (digits, after) = rest.split_at_checked(2)?;
            let number: u8 =
                digits.parse().ok().filter(|&it| it < 60 && !digits.starts_with('+'))?;
            seconds += unit * i32::from(number);
            if after.is_empty() {
                return jiff::tz::Offset::from_seconds(sign * seconds).ok().map(Self::from);
            }
            rest = after.strip_prefix(':').unwrap_or(after);
        }
        None
    }

    fn prepare(zone: &TimeZone) -> Result<Self> {
        let refuse = |message: String| Error::new(ErrorKind::UnknownZone, "TZID", message);
        let is_printable = |name: &&str| {
            !name.is_empty() && !name.contains(|it: char| it.is_control() || it == '"')
        };
        let name = zone.iana_name().filter(is_printable).ok_or_else(|| {
            refuse(
                "the time zone has no name and no fixed offset, so it could not be written as text"
                    .into(),
            )
        })?;
        let table = Table::new(tzdb::changes_of(zone, LAST_CHANGE));
        if !table.is_regular() {
            let name = excerpt(name);
            return Err(refuse(format!(
                "the clock changes of `{name}` overlap, or are longer than a day"
            )));
        }
        Ok(Self::shared(name.into(), table, zone.clone()))
    }

    fn shared(name: String, table: Table, zone: TimeZone) -> Self {
        let data = Data { name: name.into(), table, time_zone: OnceLock::from(zone) };
        Self(Handle::Shared(Arc::new(data)))
    }
}
