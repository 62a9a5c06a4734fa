//! Times as JavaScript writes them: ISO 8601 and epoch milliseconds.
//!
//! jiff's own parser would add a third to the size of the module, so ISO 8601 is respelled here in
//! iCalendar's form, which the engine then validates.

use loop_recur::jiff::Timestamp;
use loop_recur::{Moment, Zone};
use wasm_bindgen::prelude::wasm_bindgen;

use super::Refusal;

/// A rule's `until` in iCalendar's form.
#[wasm_bindgen(js_name = untilFromIso)]
pub fn until_from_iso(text: &str) -> Result<String, Refusal> {
    Ok(read(text, "until")?.moment.to_string())
}

/// A rule's `UNTIL` in ISO 8601.
#[wasm_bindgen(js_name = untilToIso)]
pub fn until_to_iso(text: &str) -> Result<String, Refusal> {
    Ok(write(text.parse()?))
}

/// A time that was read from ISO 8601.
pub(super) struct Time {
    /// The time without its fraction of a second.
    pub(super) moment: Moment,
    /// The zone, if one follows in brackets as Temporal writes it.
    pub(super) zone: Option<Zone>,
    has_fraction: bool,
}

/// Reads the argument `name`.
pub(super) fn read(text: &str, name: &str) -> Result<Time, Refusal> {
    let (time, annotations) = text.split_once('[').unwrap_or((text, ""));
    // An annotation with `=` names a calendar, which does not change what the time means.
    let named = annotations.split(['[', ']']).find(|it| !it.is_empty() && !it.contains('='));
    let named = named.map(|named| zone(named, name)).transpose()?;
    parse(time.trim(), named).ok_or_else(|| {
        let forms = "`2026-01-05`, `2026-01-05T16:00` or `2026-01-05T15:00:00Z`";
        let message = format!("`{name}`: `{text:.60}` is not a real date or time such as {forms}");
        Refusal::bad_request(name, message)
    })
}

pub(super) fn write(moment: Moment) -> String {
    let time = moment.civil();
    let date = format!("{:04}-{:02}-{:02}", time.year(), time.month(), time.day());
    let suffix = match moment {
        Moment::Date(_) => return date,
        Moment::Local(_) => "",
        Moment::Utc(_) => "Z",
    };
    format!("{date}T{:02}:{:02}:{:02}{suffix}", time.hour(), time.minute(), time.second())
}

/// Reads the zone in the option `name`.
pub(super) fn zone(text: &str, name: &str) -> Result<Zone, Refusal> {
    text.parse().map_err(|error| Refusal::of_option(name, error))
}

/// Occurrences fall on whole seconds, so a search cannot tell one fraction from another.
pub(super) fn millis(time: &Time, zone: &Zone) -> f64 {
    let second = time.zone.as_ref().unwrap_or(zone).to_timestamp(time.moment).as_second();
    second as f64 * 1000.0 + if time.has_fraction { 500.0 } else { 0.0 }
}

/// A `Date` reaches further than a `Timestamp` does, and nothing occurs out there.
pub(super) fn timestamp(millis: f64) -> Timestamp {
    let [least, most] = [Timestamp::MIN, Timestamp::MAX].map(Timestamp::as_second);
    let millis = (millis as i64).clamp(least * 1000, most * 1000);
    Timestamp::from_millisecond(millis).unwrap_or_default()
}

fn parse(text: &str, zone: Option<Zone>) -> Option<Time> {
    let Some((date, time)) = text.split_once(['T', 't', ' ']) else {
        let moment = joined(text, '-', 4)?.parse().ok()?;
        return Some(Time { moment, zone, has_fraction: false });
    };
    let (time, offset) = time.split_at(time.find(['Z', 'z', '+', '-']).unwrap_or(time.len()));
    let (time, fraction) = time.split_once(['.', ',']).unwrap_or((time, "0"));
    let (date, time) = (joined(date, '-', 4)?, joined(time, ':', 2)?);
    let has_fraction = fraction.bytes().any(|digit| digit != b'0');
    if !matches!(time.len(), 2 | 4 | 6)
        || !fraction.bytes().all(|digit| digit.is_ascii_digit())
        || (has_fraction && time.len() < 6)
    {
        return None;
    }
    let local: Moment = format!("{date}T{time:0<6}").parse().ok()?;
    let moment = match (offset, &zone) {
        ("", None) => local,
        ("", Some(zone)) => zone.to_timestamp(local).into(),
        ("Z" | "z", _) => Moment::Utc(local.civil()),
        (offset, _) => offset.parse::<Zone>().ok()?.to_timestamp(local).into(),
    };
    Some(Time { moment, zone, has_fraction })
}

/// The fields without their separators. Each has two digits, but the first has `first_length`.
fn joined(text: &str, separator: char, first_length: usize) -> Option<String> {
    let lengths = std::iter::once(first_length).chain(std::iter::repeat(2));
    let fits = text.split(separator).zip(lengths).all(|(field, length)| field.len() == length);
    (fits || !text.contains(separator)).then(|| text.split(separator).collect())
}
