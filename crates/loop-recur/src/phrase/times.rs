//! The times of day that a phrase names: "at 9 and 5pm", "from 9 to 17", "at minute 15".

use super::refuse;
use super::tokens::Tokens;
use super::vocabulary::{self as word, TIMES, cardinal, digits};
use crate::bits::Bits;
use crate::error::Result;
use crate::units::{DAY, HOUR, Time};

/// The values of `BYHOUR`, `BYMINUTE` and `BYSECOND`. An empty set leaves its part out.
pub(super) type Units = [Bits; 3];

/// A time of day as it is written, which may be out of range.
#[derive(Debug, Clone, Copy)]
pub(super) struct Written {
    fields: [u32; 3],
    /// 0 for "am" and 12 for "pm".
    half: Option<u32>,
    /// Whether it is only a number, which could as well be a date or a count.
    is_bare: bool,
    /// Whether its hour has a leading zero, and so cannot mean the afternoon.
    is_padded: bool,
}

impl Written {
    /// Whether this time's "pm" may be meant for a later time too, as in "from 2pm to 4".
    pub(super) fn may_lend_pm_to(self, later: Self) -> bool {
        let ([hour, rest @ ..], [later_hour, later_rest @ ..]) = (self.fields, later.fields);
        self.half == Some(12)
            && later.half.is_none()
            && !later.is_padded
            && (1..12).contains(&later_hour)
            && (hour % 12, rest) < (later_hour, later_rest)
    }
}

/// "9", "9:30", "5pm", "nine o'clock", "7 in the evening" or "noon".
pub(super) fn read(tokens: &mut Tokens<'_>) -> Option<Written> {
    let named = |tokens: &mut Tokens<'_>| {
        tokens.skip(&["12"]);
        let half = if tokens.is_at(&["midnight"]) { 0 } else { 12 };
        tokens.word(&["noon", "midday", "midnight"])?;
        Some(Written { fields: [12, 0, 0], half: Some(half), is_bare: false, is_padded: false })
    };
    if let Some(named) = tokens.attempt(named) {
        return Some(named);
    }
    if tokens.sees(word::ordinal) {
        return None;
    }
    let is_padded = tokens.peek().starts_with('0');
    let with_minutes = tokens.take(clock);
    let fields = with_minutes.or_else(|| Some([cardinal(tokens)?.unsigned_abs(), 0, 0]))?;
    let is_on_the_hour = tokens.skip(&["o'clock", "o’clock", "oclock"]);
    let half = tokens.attempt(half_of_day);
    let is_bare = with_minutes.is_none() && !is_on_the_hour && half.is_none();
    let is_something_else = tokens.is_at(TIMES) || word::month(tokens.peek()).is_some();
    (!(is_bare && is_something_else)).then_some(Written { fields, half, is_bare, is_padded })
}

/// A time that needs no "at" before it.
pub(super) fn unmistakable(tokens: &mut Tokens<'_>) -> Option<Written> {
    read(tokens).filter(|time| !time.is_bare)
}

/// Checks the times that some `words` have.
pub(super) fn checked(written: &[Written], words: &str) -> Result<Vec<Time>> {
    let mut times = Vec::<Time>::new();
    for (index, time) in written.iter().enumerate() {
        let hour = match (time.fields, time.half) {
            ([hour @ 0..24, 0..60, 0..60], None) => hour,
            ([hour @ 1..=12, 0..60, 0..60], Some(half)) => hour % 12 + half,
            _ => {
                let choices = ["every day at 17:30", "every day at 5:30pm"];
                return Err(refuse(words, "is not a time of day", &choices));
            }
        };
        let exact = Time::new(hour, time.fields[1], time.fields[2]);
        // In "1 and 3pm", the "pm" may or may not be meant for both.
        let may_share = |(other, at): (&Written, &Time)| {
            other.half.is_none() && !other.is_padded && at.0 >= HOUR && at.0 + 12 * HOUR < exact.0
        };
        if time.half.is_some() && written[..index].iter().zip(&times).any(may_share) {
            let choices = ["every day at 1pm and 3pm", "every day at 1am and 3pm"];
            return Err(refuse(words, "needs `am` or `pm` after each time", &choices));
        }
        times.push(exact);
    }
    Ok(times)
}

/// The times from one to another, both included, `step` seconds apart. They may pass midnight.
pub(super) fn steps(from: Time, to: Time, step: u32) -> Vec<Time> {
    let end = if to < from { to.0 + DAY } else { to.0 };
    (from.0..=end).step_by(step as usize).map(|second| Time(second % DAY)).collect()
}

/// A rule has every combination of its hours, minutes and seconds. This sorts times into groups
/// that are such combinations: 9:00 and 17:00 make one group, but 9:30 and 17:00 make two.
pub(super) fn groups(times: &[Time]) -> Vec<Units> {
    let single = |time: &Time| {
        let (hour, minute, second) = time.split();
        [hour, minute, second].map(|value| Bits::from_iter([value]))
    };
    let mut groups: Vec<Units> = times.iter().map(single).collect();
    for unit in [2, 1, 0] {
        let mut joined = Vec::<Units>::new();
        for group in groups {
            let differs_only_here =
                |other: &&mut Units| (0..3).all(|it| it == unit || other[it] == group[it]);
            match joined.iter_mut().rev().find(differs_only_here) {
                Some(other) => other[unit] = other[unit] | group[unit],
                None => joined.push(group),
            }
        }
        groups = joined;
    }
    groups
}

/// A group for each time of a group.
pub(super) fn singles(group: Units) -> Vec<Units> {
    let mut singles = vec![group];
    for unit in (0..3).filter(|&unit| !group[unit].is_empty()) {
        let with_each_value = |single: Units| {
            group[unit].members().map(move |value| {
                let mut single = single;
                single[unit] = Bits::from_iter([value]);
                single
            })
        };
        singles = singles.into_iter().flat_map(with_each_value).collect();
    }
    singles
}

/// `9:30`, `9.30` or `09:30:15`.
fn clock(word: &str) -> Option<[u32; 3]> {
    let field = |text: &str| digits(text).filter(|_| text.len() == 2).map(i32::unsigned_abs);
    let (hour, rest) = word.split_once([':', '.'])?;
    let (minute, second) = rest.split_once(':').unwrap_or((rest, "00"));
    Some([digits(hour)?.unsigned_abs(), field(minute)?, field(second)?])
}

fn half_of_day(tokens: &mut Tokens<'_>) -> Option<u32> {
    if tokens.skip(&["in"]) {
        tokens.word(&["the"])?;
    }
    tokens.take(|word| match word {
        "am" | "a.m" | "morning" => Some(0),
        "pm" | "p.m" | "afternoon" | "evening" => Some(12),
        _ => None,
    })
}
