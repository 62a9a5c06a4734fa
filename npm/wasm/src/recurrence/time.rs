//! Times as JavaScript writes them: ISO 8601 and epoch milliseconds.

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
    /// The offset, if one other than `Z` is written.
    pub(super) offset: Option<Zone>,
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
pub(super) fn millis(time: &Time, zone: &Zone, is_end: bool) -> f64 {
    let zone = time.zone.as_ref().unwrap_or(zone);
    let second = match time.moment {
        Moment::Date(date) if is_end => {
            zone.to_timestamp(date.tomorrow().unwrap_or(date)).as_second() - 1
        }
        moment => zone.to_timestamp(moment).as_second(),
    };
    second as f64 * 1000.0 + if time.has_fraction { 500.0 } else { 0.0 }
}

/// A `Date` reaches further than a `Timestamp` does, and nothing occurs out there.
pub(super) fn timestamp(millis: f64) -> Timestamp {
    let [least, most] = [Timestamp::MIN, Timestamp::MAX].map(Timestamp::as_second);
    let millis = (millis as i64).clamp(least * 1000, most * 1000);
    Timestamp::from_millisecond(millis).unwrap_or_default()
}

fn parse(text: &str, zone: Option<Zone>) -> Option<Time> {
    let moment = match (text.parse().ok()?, &zone) {
        (local @ Moment::Local(_), Some(zone)) => zone.to_timestamp(local).into(),
        (moment, _) => moment,
    };
    let time = text.get(10..).unwrap_or_default().as_bytes();
    let sign = time.iter().position(|it| matches!(it, b'+' | b'-'));
    let offset = sign.and_then(|at| text[10 + at..].parse().ok());
    let fraction = time.iter().skip_while(|it| !matches!(it, b'.' | b',')).skip(1);
    let has_fraction = fraction.take_while(|it| it.is_ascii_digit()).any(|&digit| digit != b'0');
    Some(Time { moment, zone, offset, has_fraction })
}
