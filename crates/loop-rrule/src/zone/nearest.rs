//! The zone that a person probably meant.

use std::sync::LazyLock;

use loop_schema::{Code, Error};

use super::zone_names as names;

/// Says that `field` names no zone, and offers the nearest name.
pub(super) fn unknown_zone(name: &str, code: Code, field: &str) -> Error {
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
    let full = names().map(|zone| (zone, zone));
    let cities = names().filter_map(|zone| Some((zone, zone.rsplit_once('/')?.1)));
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
