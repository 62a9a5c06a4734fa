//! The zone that a record names, or the one that its author probably meant.

use std::sync::LazyLock;

use loop_recur::Zone;
use loop_schema::{Code, Error, Result};

/// The zone with exactly this name. Unlike the engine, a record must get the letter case right.
pub fn exact_zone(name: &str) -> Option<&'static Zone> {
    Zone::get(name).filter(|zone| zone.name() == name)
}

/// The zone of a series, or [`Code::UnknownTimezone`] with the nearest name.
pub fn load_zone(name: &str) -> Result<&'static Zone> {
    zone_of_field(name, Code::UnknownTimezone, "timezone")
}

/// The zone that a field names, or an error that suggests the nearest name.
pub(crate) fn zone_of_field(name: &str, code: Code, field: &str) -> Result<&'static Zone> {
    exact_zone(name).ok_or_else(|| unknown_zone(name, code, field))
}

fn unknown_zone(name: &str, code: Code, field: &str) -> Error {
    let error = |advice: &str| {
        Error::new(code, field, format!("`{field}` is not an IANA zone name; {advice}"))
    };
    match nearest(name) {
        Some(nearest) => error(&format!("did you mean `{nearest}`?")).with_suggestion(nearest),
        None => error("write one such as `America/Los_Angeles`"),
    }
}

/// The Windows and Outlook names of the most common zones, which edit distance would not find.
const WINDOWS_NAMES: [(&str, &str); 6] = [
    ("pacific_standard_time", "America/Los_Angeles"),
    ("mountain_standard_time", "America/Denver"),
    ("central_standard_time", "America/Chicago"),
    ("eastern_standard_time", "America/New_York"),
    ("gmt_standard_time", "Europe/London"),
    ("w._europe_standard_time", "Europe/Berlin"),
];

struct Spelling {
    zone: &'static str,
    text: String,
    pairs: u128,
}

/// Each zone under its full name, and then under its city alone.
static SPELLINGS: LazyLock<Vec<Spelling>> = LazyLock::new(|| {
    let full = Zone::names().map(|zone| (zone, zone));
    let cities = Zone::names().filter_map(|zone| Some((zone, zone.rsplit_once('/')?.1)));
    let spell = |(zone, text): (_, &str)| {
        let text = text.to_ascii_lowercase();
        Spelling { zone, pairs: letter_pairs(&text), text }
    };
    full.chain(cities).map(spell).collect()
});

fn nearest(name: &str) -> Option<&'static str> {
    let name =
        Some(name.trim()).filter(|name| name.len() <= 64)?.to_ascii_lowercase().replace(' ', "_");
    if let Some((_, zone)) = WINDOWS_NAMES.iter().find(|(windows, _)| *windows == name) {
        return Some(zone);
    }
    // Edit distance is slow and a store may hold thousands of bad names, so it only ranks the few
    // spellings that share the most pairs of letters.
    let pairs = letter_pairs(&name);
    let mut shortlist = [(u32::MAX, 0); 3];
    for (index, spelling) in SPELLINGS.iter().enumerate() {
        let differing = (spelling.pairs ^ pairs).count_ones();
        if differing < shortlist[2].0 {
            shortlist[2] = (differing, index);
            // Move the new entry up from last place, to keep the shortlist sorted.
            let rank = shortlist[..2].partition_point(|&(other, _)| other <= differing);
            shortlist[rank..].rotate_right(1);
        }
    }
    let distances =
        shortlist.map(|(_, index)| (strsim::osa_distance(&name, &SPELLINGS[index].text), index));
    let (distance, index) = distances.into_iter().min()?;
    (distance * 3 <= name.len()).then(|| SPELLINGS[index].zone)
}

fn letter_pairs(text: &str) -> u128 {
    text.as_bytes()
        .windows(2)
        .fold(0, |set, pair| set | 1 << ((u32::from(pair[0]) * 37 + u32::from(pair[1])) % 127))
}
