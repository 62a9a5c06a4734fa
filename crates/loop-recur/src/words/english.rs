//! The phrases that rules and cron expressions share.

use crate::rule::ByDay;
use crate::sorted::distinct;
use crate::units::{Time, weekday_number};

const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// So many times of day are listed one by one.
const FEW_TIMES: usize = 4;

/// "Monday to Friday", or "the 2nd Tuesday and the last Friday".
pub(crate) fn weekdays(entries: &[ByDay]) -> Option<String> {
    let with = |nth| {
        let days = entries.iter().filter(move |entry| entry.nth == nth);
        days.filter_map(|entry| i16::try_from(weekday_number(entry.weekday)).ok()).collect()
    };
    let name = |day: i16| weekday(day.unsigned_abs().into());
    let mut phrases = runs(with(None), |day| name(day).into());
    for nth in (1..=53).chain((-53..0).rev()) {
        let days = distinct(with(Some(nth))).into_iter();
        phrases.extend(days.map(|day| format!("the {} {}", ordinal(nth.into()), name(day))));
    }
    (!entries.is_empty()).then(|| join(phrases))
}

/// Monday is 0.
pub(crate) fn weekday(number: u32) -> &'static str {
    WEEKDAYS[number as usize]
}

/// "the 1st and 15th", or "the 1st and last day" if the `noun` of those from the end is " day".
pub(crate) fn ordinals<T: Copy + Into<i16>>(list: &[T], noun: &str) -> Option<String> {
    let signed = |sign| list.iter().map(|&nth| nth.into() * sign).filter(|&nth| nth > 0).collect();
    let mut phrases = runs(signed(1), ordinal);
    phrases.extend(distinct(signed(-1)).into_iter().map(|nth| ordinal(-nth) + noun));
    (!list.is_empty()).then(|| format!("the {}", join(phrases)))
}

/// "March to May and September".
pub(crate) fn months(list: &[u8]) -> String {
    join(runs(widen(list), |month| MONTHS[usize::from(month.unsigned_abs()) - 1].into()))
}

/// "0, 9 to 12 and 15".
pub(crate) fn numbers(list: &[u8]) -> String {
    join(runs(widen(list), |number| number.to_string()))
}

/// "09:00 and 17:30", if the hours, minutes and seconds make only a few times.
pub(crate) fn few_times(hours: &[u8], minutes: &[u8], seconds: &[u8]) -> Option<String> {
    if hours.len() * minutes.len() * seconds.len() > FEW_TIMES {
        return None;
    }
    let list = |list| distinct(widen(list)).into_iter().map(|number| number.unsigned_abs().into());
    let mut times = Vec::new();
    for hour in list(hours) {
        for minute in list(minutes) {
            times.extend(list(seconds).map(|second| spell_clock(hour, minute, second)));
        }
    }
    Some(join(times))
}

/// "09:00", or "09:00:30".
pub(crate) fn clock(time: Time) -> String {
    let (hour, minute, second) = time.split();
    spell_clock(hour, minute, second)
}

fn spell_clock(hour: u32, minute: u32, second: u32) -> String {
    match second {
        0 => format!("{hour:02}:{minute:02}"),
        _ => format!("{hour:02}:{minute:02}:{second:02}"),
    }
}

fn widen(list: &[u8]) -> Vec<i16> {
    list.iter().copied().map(i16::from).collect()
}

/// The names of some numbers, with three or more in a row as "first to last".
fn runs(numbers: Vec<i16>, name: impl Fn(i16) -> String) -> Vec<String> {
    let mut names = Vec::new();
    for run in distinct(numbers).chunk_by(|one, next| one + 1 == *next) {
        match *run {
            [first, _, .., last] => names.push(format!("{} to {}", name(first), name(last))),
            _ => names.extend(run.iter().copied().map(&name)),
        }
    }
    names
}

fn join(mut items: Vec<String>) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

fn ordinal(nth: i16) -> String {
    match (nth % 100, nth % 10) {
        _ if nth == -1 => "last".into(),
        _ if nth < 0 => format!("{}-to-last", ordinal(-nth)),
        (11..=13, _) | (_, 0 | 4..) => format!("{nth}th"),
        (_, 1) => format!("{nth}st"),
        (_, 2) => format!("{nth}nd"),
        _ => format!("{nth}rd"),
    }
}
