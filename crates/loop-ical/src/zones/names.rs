//! The IANA zones that calendars mean by other names.

use std::sync::LazyLock;

use loop_recur::jiff::Timestamp;
use windows_timezones::WindowsTimezone;

use super::Zone;

/// Many zones share one set of rules. These are the ones that people would expect to see.
const BEST_KNOWN: [&str; 12] = [
    "America/New_York",
    "America/Chicago",
    "America/Denver",
    "America/Los_Angeles",
    "America/Halifax",
    "America/Anchorage",
    "Europe/London",
    "Europe/Berlin",
    "Europe/Athens",
    "Australia/Sydney",
    "Pacific/Auckland",
    "UTC",
];

/// The areas whose zones are named for no city, as `Canada/Central` is.
const NO_CITIES: [&str; 4] = ["Brazil", "Canada", "Etc", "US"];

static WINDOWS: LazyLock<Vec<WindowsTimezone>> = LazyLock::new(|| {
    chrono_tz::TZ_VARIANTS.into_iter().filter_map(|zone| zone.try_into().ok()).collect()
});

/// The zone of an IANA name in any case or after a vendor's prefix, or of a Windows name.
pub(super) fn by_name(name: &str) -> Option<Zone> {
    let iana = loop_recur::Zone::get;
    let after_prefix = || {
        // No IANA name has more than three parts, and the longest match is the one meant.
        let starts: Vec<_> = name.rmatch_indices('/').take(3).collect();
        starts.into_iter().rev().find_map(|(at, _)| iana(&name[at + 1..]))
    };
    iana(name).or_else(|| iana(windows(name)?)).or_else(after_prefix)
}

/// Whether a zone is UTC under any of its names.
pub(super) fn is_utc(zone: Zone) -> bool {
    zone.to_offset(Timestamp::UNIX_EPOCH).is_zero() && zone.next_change(Timestamp::MIN).is_none()
}

/// Outlook writes either a zone's key, or what its menu shows, with or without `(UTC+01:00)`.
fn windows(name: &str) -> Option<&'static str> {
    fn places(shown: &str) -> &str {
        let after_offset = shown.strip_prefix('(').and_then(|rest| rest.split_once(')'));
        after_offset.map_or(shown, |(_, places)| places.trim())
    }
    let found = WINDOWS.iter().find(|zone| {
        zone.name().eq_ignore_ascii_case(name)
            || places(zone.description()).eq_ignore_ascii_case(places(name))
    });
    found.map(|zone| zone.tzdb_id())
}

/// The zone of a name such as `UTC+01` or `GMT-0500`. The `Etc/GMT` zones cover only whole hours,
/// and their names have the opposite sign.
pub(super) fn by_offset(name: &str) -> Option<Zone> {
    let name = name.to_ascii_uppercase();
    let offset = name.strip_prefix("UTC").or_else(|| name.strip_prefix("GMT"))?.replace(':', "");
    let hours: i8 = match offset.len() {
        2 | 3 => offset.parse().ok()?,
        _ => offset.strip_suffix("00")?.parse().ok()?,
    };
    loop_recur::Zone::get(&format!("Etc/GMT{:+}", -i16::from(hours)))
}

/// Every zone, the likeliest for a `TZID` first: cities that it names, well-known zones, fixed
/// offsets, those that Windows has, and then the rest.
pub(super) fn candidates(tzid: &str) -> Vec<Zone> {
    let tzid = crate::line::excerpt(tzid).replace(' ', "_");
    let rank = |name: &&str| match name.rsplit_once('/') {
        Some((area, city)) if !NO_CITIES.contains(&area) && tzid.contains(city) => 0,
        _ if BEST_KNOWN.contains(name) => 1,
        Some(("Etc", _)) => 2,
        _ if WINDOWS.iter().any(|zone| zone.tzdb_id() == *name) => 3,
        _ => 4,
    };
    let mut names: Vec<_> = loop_recur::Zone::names().filter(|&name| name != "Factory").collect();
    names.sort_by_cached_key(|name| (rank(name), *name));
    names.into_iter().filter_map(loop_recur::Zone::get).collect()
}
