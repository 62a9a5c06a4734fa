//! The offsets of the bundled database, in a form that compresses well. `build.rs` writes it.
//!
//! A zone is a list of steps, one for each clock change. A step holds the change in the offset (the
//! jump), the local time just before the change, and the days since the previous step. The first
//! step gives the initial offset.
//!
//! Zones with the same daylight saving rules have the same steps, whatever their offsets. A zone
//! can therefore end with a link into the steps of an earlier zone.
//!
//! Numbers are LEB128: seven bits in each byte, the lowest first. A jump is stored plus one,
//! because 0 marks a link.

use super::tzdb::Changes;

const DAY: i64 = 86_400;

const NAMES: &str = include_str!(concat!(env!("OUT_DIR"), "/zone-names"));
/// Where each zone's steps start, in the order of the names.
const STARTS: &[u32] = &include!(concat!(env!("OUT_DIR"), "/zone-starts"));
const STEPS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/zone-steps"));

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    NAMES.lines()
}

/// The changes of the zone with exactly this name, up to the instant `until`.
pub(crate) fn changes(name: &str, until: i64) -> Option<Changes> {
    let (_, &start) = names().zip(STARTS).find(|(known, _)| *known == name)?;
    let mut steps = Steps(STEPS.get(usize::try_from(start).ok()?..)?);
    let [_, _, first] = steps.next()?;
    let (mut day, mut offset, mut changes) = (0, first, Vec::new());
    for [days, time, jump] in steps {
        day += days;
        let at = day * DAY + time - offset;
        if at > until {
            break;
        }
        offset += jump;
        changes.push((at, offset.try_into().ok()?));
    }
    Some((first.try_into().ok()?, changes))
}

/// The bytes from the next step on.
struct Steps(&'static [u8]);

impl Steps {
    fn number(&mut self) -> Option<i64> {
        let length = self.0.iter().position(|&byte| byte < 0x80)? + 1;
        let bytes = self.0.split_off(..length)?;
        Some(bytes.iter().rev().fold(0, |number, &byte| number << 7 | i64::from(byte & 0x7f)))
    }
}

impl Iterator for Steps {
    type Item = [i64; 3];

    fn next(&mut self) -> Option<[i64; 3]> {
        let mut mark = self.number()?;
        if mark == 0 {
            // A link to the position 0 ends the zone.
            let position = usize::try_from(self.number()?).ok().filter(|&to| to > 0)?;
            self.0 = STEPS.get(position..)?;
            mark = self.number()?;
        }
        let (jump, time) = (seconds(mark - 1), seconds(self.number()?));
        Some([signed(self.number()?), time, jump])
    }
}

/// The lowest bit is the unit: 1 for seconds, and 0 for half hours, which fit nearly all times.
fn seconds(number: i64) -> i64 {
    signed(number / 2) * if number % 2 == 0 { 1800 } else { 1 }
}

/// The lowest bit is the sign.
fn signed(number: i64) -> i64 {
    if number % 2 == 0 { number / 2 } else { -(number / 2) }
}

#[cfg(test)]
mod tests {
    use crate::zone::table::LAST_CHANGE;
    use crate::zone::tzdb;

    #[test]
    fn every_zone_unpacks_to_the_changes_of_the_database() {
        assert!(super::names().eq(tzdb::names()));
        for name in tzdb::names().chain(["", "UTC\n"]) {
            assert_eq!(super::changes(name, LAST_CHANGE), tzdb::changes(name, LAST_CHANGE));
        }
    }
}
