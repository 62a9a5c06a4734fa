//! The phrases that rules and cron expressions share.

use crate::rule::ByDay;
use crate::sorted::distinct;
use crate::units::weekday_number;

pub(crate) const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

pub(crate) const MONTHS: [&str; 12] = [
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

/// "Monday to Friday", or "the 2nd Tuesday and the last Friday".
pub(super) fn weekdays(entries: &[ByDay]) -> Option<String> {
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
pub(super) fn weekday(number: u32) -> &'static str {
    WEEKDAYS[number as usize]
}

/// "the 1st and 15th". `noun` follows each negative ordinal, so " day" gives "the 1st and last
/// day".
pub(super) fn ordinals<T: Copy + Into<i16>>(list: &[T], noun: &str) -> Option<String> {
    let signed = |sign| list.iter().map(|&nth| nth.into() * sign).filter(|&nth| nth > 0).collect();
    let mut phrases = runs(signed(1), ordinal);
    phrases.extend(distinct(signed(-1)).into_iter().map(|nth| ordinal(-nth) + noun));
    (!list.is_empty()).then(|| format!("the {}", join(phrases)))
}

/// "March to May and September".
pub(super) fn months(list: &[u8]) -> String {
    join(runs(widen(list), |month| MONTHS[usize::from(month.unsigned_abs()) - 1].into()))
}

/// "0, 9 to 12 and 15".
pub(super) fn numbers<T: Copy + TryInto<i16>>(list: &[T]) -> String {
    let list = list.iter().filter_map(|&number| number.try_into().ok()).collect();
    join(runs(list, |number| number.to_string()))
}

/// One word for some days of the week, if English has one: "Tuesday", "weekday" or "day".
pub(super) fn kind_of_day(entries: &[ByDay]) -> Option<&'static str> {
    let plain = entries.iter().map(|it| it.nth.is_none().then(|| weekday_number(it.weekday)));
    match distinct(plain.collect::<Option<_>>()?)[..] {
        [day] => Some(weekday(day)),
        [0, 1, 2, 3, 4] => Some("weekday"),
        [5, 6] => Some("weekend day"),
        [0, 1, 2, 3, 4, 5, 6] => Some("day"),
        _ => None,
    }
}

pub(super) fn widen(list: &[u8]) -> Vec<i16> {
    list.iter().copied().map(i16::from).collect()
}

/// The names of some numbers, with three or more in a row as "first to last".
pub(super) fn runs(numbers: Vec<i16>, name: impl Fn(i16) -> String) -> Vec<String> {
    let mut names = Vec::new();
    for run in distinct(numbers).chunk_by(|one, next| one + 1 == *next) {
        match *run {
            [first, _, .., last] => names.push(format!("{} to {}", name(first), name(last))),
            _ => names.extend(run.iter().copied().map(&name)),
        }
    }
    names
}

pub(super) fn join(mut items: Vec<String>) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

pub(crate) fn ordinal(nth: i16) -> String {
    match (nth % 100, nth % 10) {
        _ if nth == -1 => "last".into(),
        _ if nth < 0 => format!("{}-to-last", ordinal(-nth)),
        (11..=13, _) | (_, 0 | 4..) => format!("{nth}th"),
        (_, 1) => format!("{nth}st"),
        (_, 2) => format!("{nth}nd"),
        _ => format!("{nth}rd"),
    }
}

/// "every day", or "every 3 days".
pub(super) fn every(count: u32, unit: &str) -> String {
    if count == 1 { format!("every {unit}") } else { format!("every {count} {unit}s") }
}
