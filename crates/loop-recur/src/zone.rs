//! Time zones: named ones from the bundled database, fixed offsets, and the caller's own.

mod custom;
#[cfg(feature = "packed-zones")]
mod packed;
mod table;
#[cfg_attr(feature = "packed-zones", allow(dead_code, reason = "the packed form replaces most"))]
mod tzdb;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use windows_timezones::WindowsTimezone;

use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::units::Instant;
use crate::when::When;
#[cfg(feature = "packed-zones")]
use packed::{changes, names};
pub(crate) use table::{Span, Table};
#[cfg(not(feature = "packed-zones"))]
use tzdb::{changes, names};

/// The version of the bundled IANA time zone database, such as `2026f`.
///
/// ```
/// assert!(loop_recur::tzdb_version().starts_with("20"));
/// ```
pub fn tzdb_version() -> &'static str {
    tzdb::version()
}

/// A time zone, prepared for fast searches. It is cheap to clone, and zones with the same name are equal.
///
/// A name is looked up in the bundled database and never on the machine, so every machine gives
/// the same answers. A zone can also be a fixed offset, or your own jiff `TimeZone`.
///
/// ```
/// use loop_recur::Zone;
/// use loop_recur::jiff::civil::date;
///
/// let berlin: Zone = "Europe/Berlin".parse()?;
/// let noon = berlin.to_timestamp(date(2026, 7, 1).at(12, 0, 0, 0));
/// assert_eq!(noon.to_string(), "2026-07-01T10:00:00Z");
/// # Ok::<(), loop_recur::Error>(())
/// ```
#[derive(Clone)]
pub struct Zone(Handle);

#[derive(Clone)]
enum Handle {
    /// Each bundled zone is built once and kept, so an occurrence can hold it at no cost.
    Bundled(&'static Data),
    /// Any other zone is freed with its last user.
    Shared(Arc<Data>),
}

struct Data {
    name: Box<str>,
    table: Table,
    /// Filled on first use for a bundled zone, since searches never need it.
    time_zone: OnceLock<TimeZone>,
}

impl Zone {
    /// The bundled zone with this IANA name, in any letter case.
    pub fn get(name: &str) -> Option<&'static Self> {
        static LOADED: Mutex<Vec<&Zone>> = Mutex::new(Vec::new());
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        let find = |loaded: &[&Self], name: &str| loaded.binary_search_by(|it| it.name().cmp(name));
        if let Ok(index) = find(&loaded, name) {
            return Some(loaded[index]);
        }
        let name = names().find(|known| known.eq_ignore_ascii_case(name))?;
        let index = match find(&loaded, name) {
            Ok(index) => index,
            Err(index) => {
                let table = Table::new(changes(name, table::LAST_CHANGE)?);
                let data = Data { name: name.into(), table, time_zone: OnceLock::new() };
                let zone = Self(Handle::Bundled(Box::leak(Box::new(data))));
                loaded.insert(index, Box::leak(Box::new(zone)));
                index
            }
        };
        Some(loaded[index])
    }

    /// Coordinated Universal Time.
    pub fn utc() -> &'static Self {
        static UTC: OnceLock<&Zone> = OnceLock::new();
        UTC.get_or_init(|| Self::get("UTC").expect("every release of the database has UTC"))
    }

    /// The name of every bundled zone.
    pub fn names() -> impl Iterator<Item = &'static str> {
        names()
    }

    /// Its IANA name, or its fixed offset in the form `+05:30`.
    pub fn name(&self) -> &str {
        &self.data().name
    }

    /// The same zone as jiff's type.
    pub fn time_zone(&self) -> TimeZone {
        let bundled = || tzdb::time_zone(self.name()).unwrap_or(TimeZone::UTC);
        self.data().time_zone.get_or_init(bundled).clone()
    }

    /// Its offset from UTC at an instant.
    pub fn to_offset(&self, time: Timestamp) -> jiff::tz::Offset {
        self.table().span(Instant::of(time)).offset.into()
    }

    /// What its clock shows at an instant, in whole seconds.
    pub fn to_datetime(&self, time: Timestamp) -> DateTime {
        self.table().wall(Instant::of(time)).civil()
    }

    /// The instant of a time on its clock, in whole seconds.
    ///
    /// A time that the clock shows twice means the first pass. A time that the clock skips moves
    /// forward by the length of the gap. A date means the first instant of that day.
    pub fn to_timestamp(&self, time: impl Into<When>) -> Timestamp {
        time.into().floor(self.table()).timestamp()
    }

    /// When its offset next changes, strictly after an instant.
    pub fn next_change(&self, time: Timestamp) -> Option<Timestamp> {
        let end = self.table().span(Instant::of(time)).end;
        (end <= Instant::LATEST).then(|| end.timestamp())
    }

    #[inline]
    pub(crate) fn table(&self) -> &Table {
        &self.data().table
    }

    #[inline]
    fn data(&self) -> &Data {
        match &self.0 {
            Handle::Bundled(data) => data,
            Handle::Shared(data) => data,
        }
    }
}

/// Reads an IANA name such as `Europe/Berlin`, a fixed offset such as `+05:30`, or a Windows name
/// such as `W. Europe Standard Time`, which gives the IANA zone that stands for it.
impl std::str::FromStr for Zone {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let windows = || Self::get(name.parse::<WindowsTimezone>().ok()?.tzdb_id());
        Self::get(name).or_else(windows).cloned().or_else(|| Self::of_offset(name)).ok_or_else(|| {
            let message = format!(
                "`{}` is not a known time zone; write an IANA name such as `Europe/Berlin`, or an offset such as `+05:30`",
                excerpt(name)
            );
            Error::new(ErrorKind::UnknownZone, "TZID", message)
        })
    }
}

impl TryFrom<&str> for Zone {
    type Error = Error;

    fn try_from(name: &str) -> Result<Self> {
        name.parse()
    }
}

impl From<&Zone> for Zone {
    fn from(zone: &Zone) -> Self {
        zone.clone()
    }
}

impl PartialEq for Zone {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Zone {}

impl Hash for Zone {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
