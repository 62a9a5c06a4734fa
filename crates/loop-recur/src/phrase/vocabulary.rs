//! Numbers, units, weekdays and months, as people write them.

use std::ops::RangeInclusive;

use super::tokens::{Reader, Tokens};
use crate::rule::Frequency::{self, Daily, Hourly, Minutely, Monthly, Secondly, Weekly, Yearly};
use crate::words::{MONTHS, WEEKDAYS};

pub(super) const EVERY: &[&str] = &["every", "each"];
pub(super) const TIMES: &[&str] = &["times", "time", "occurrences", "occurrence"];
pub(super) const TO: &[&str] = &["to", "through", "thru", "-", "–", "—"];

/// The numbers from 1 to 20, and then the tens up to 90.
#[rustfmt::skip]
const CARDINALS: &[&str] = &[
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
    "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
];
#[rustfmt::skip]
const ORDINALS: &[&str] = &[
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
    "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth",
    "eighteenth", "nineteenth", "twentieth", "thirtieth", "fortieth", "fiftieth",
];

/// In "the 2nd to last", these ordinals count from the end. Any other could start a range.
pub(super) const FROM_THE_END: RangeInclusive<i32> = 2..=10;

/// A length of time, such as 2 weeks.
pub(super) type Period = (Frequency, u32);

pub(super) fn digits(word: &str) -> Option<i32> {
    word.parse().ok().filter(|_| word.starts_with(|it: char| it.is_ascii_digit()))
}

/// `21` or "twenty-one".
pub(super) fn cardinal(tokens: &mut Tokens<'_>) -> Option<i32> {
    let spelled = |word: &str| value_in(CARDINALS, word);
    tokens
        .take(digits)
        .or_else(|| tokens.attempt(|tokens| compound(tokens, spelled)))
        .or_else(|| tokens.take(spelled))
}

/// `21st` or "twenty-first".
pub(super) fn ordinal(tokens: &mut Tokens<'_>) -> Option<i32> {
    let with_suffix =
        |word: &str| ["st", "nd", "rd", "th"].iter().find_map(|it| digits(word.strip_suffix(it)?));
    let spelled = |word: &str| value_in(ORDINALS, word);
    tokens
        .take(with_suffix)
        .or_else(|| tokens.take(spelled))
        .or_else(|| tokens.attempt(|tokens| compound(tokens, spelled)))
}

/// An ordinal that may count from the end: "last" is -1, and "2nd last" or "second-to-last" is -2.
pub(super) fn position(tokens: &mut Tokens<'_>) -> Option<i32> {
    let from_end = |tokens: &mut Tokens<'_>| {
        while tokens.skip(&["-", "to"]) {}
        tokens.word(&["last"])
    };
    if tokens.skip(&["last", "final"]) {
        return Some(-1);
    }
    if tokens.skip(&["next"]) {
        return from_end(tokens).map(|()| -2);
    }
    let nth = ordinal(tokens)?;
    let may_be_range = tokens.is_at(&["to"]) && !FROM_THE_END.contains(&nth);
    Some(if !may_be_range && tokens.attempt(from_end).is_some() { -nth } else { nth })
}

pub(super) fn unit(word: &str) -> Option<Period> {
    Some(match word.strip_suffix('s').unwrap_or(word) {
        "second" | "sec" => (Secondly, 1),
        "minute" | "min" => (Minutely, 1),
        "hour" | "hr" | "h" => (Hourly, 1),
        "day" => (Daily, 1),
        "week" | "wk" => (Weekly, 1),
        "fortnight" => (Weekly, 2),
        "month" | "mth" => (Monthly, 1),
        "quarter" => (Monthly, 3),
        "year" | "yr" => (Yearly, 1),
        _ => return None,
    })
}

pub(super) fn adverb(word: &str) -> Option<Period> {
    match word {
        "daily" | "everyday" => Some((Daily, 1)),
        "annually" => Some((Yearly, 1)),
        _ => unit(word.strip_suffix("ly")?),
    }
}

/// Monday is 0.
pub(super) fn weekday(word: &str) -> Option<i32> {
    let stem = word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word);
    let index = index_of_name(&WEEKDAYS, stem, 2)?;
    (stem.len() <= 3 || stem.ends_with("day") || stem == "thur").then_some(index)
}

/// January is 0.
pub(super) fn month(word: &str) -> Option<i32> {
    let index = index_of_name(&MONTHS, word, 3)?;
    let is_whole = MONTHS.iter().any(|name| name.eq_ignore_ascii_case(word));
    (word.len() == 3 || is_whole || word == "sept").then_some(index)
}

/// "Monday", or a range such as "Mon-Fri".
pub(super) fn weekdays(tokens: &mut Tokens<'_>) -> Option<Vec<i32>> {
    range(tokens, |tokens| tokens.take(weekday), Some(7))
}

/// "June", or a range such as "November to February".
pub(super) fn months(tokens: &mut Tokens<'_>) -> Option<Vec<i32>> {
    range(tokens, |tokens| tokens.take(month), Some(12))
}

/// The days that "weekday" or "weekend day" stands for.
pub(super) fn kind_of_day(tokens: &mut Tokens<'_>) -> Option<Vec<i32>> {
    if tokens.skip(&["weekday", "weekdays", "workday", "workdays"]) {
        return Some((0..5).collect());
    }
    let is_weekend = tokens.is_at(&["weekend"]);
    tokens.word(&["weekend", "work", "working", "business"])?;
    tokens.word(&["day", "days"])?;
    Some(if is_weekend { 5..7 } else { 0..5 }.collect())
}

/// One value, or all those from one to another. Values that have a `cycle` may wrap around.
pub(super) fn range(
    tokens: &mut Tokens<'_>,
    value: Reader<i32>,
    cycle: Option<i32>,
) -> Option<Vec<i32>> {
    let first = tokens.attempt(value)?;
    let last = tokens.attempt(|tokens| {
        tokens.word(TO)?;
        value(tokens)
    });
    match (last, cycle) {
        (None, _) => Some(vec![first]),
        (Some(last), Some(cycle)) => {
            Some((0..=(last - first).rem_euclid(cycle)).map(|it| (first + it) % cycle).collect())
        }
        (Some(last), None) => {
            (0 <= first && first < last && last <= 366).then(|| (first..=last).collect())
        }
    }
}

/// Tens, and then a number under ten.
fn compound(tokens: &mut Tokens<'_>, ones: fn(&str) -> Option<i32>) -> Option<i32> {
    let tens = tokens.take(|word| value_in(CARDINALS, word).filter(|&tens| tens >= 20))?;
    tokens.skip(&["-"]);
    Some(tens + tokens.take(ones).filter(|&ones| ones < 10)?)
}

fn value_in(names: &[&str], word: &str) -> Option<i32> {
    let (number, _) = (1..).zip(names).find(|(_, name)| **name == word)?;
    Some(if number <= 20 { number } else { (number - 18) * 10 })
}

/// The index of the name that starts with a word of at least `shortest` letters.
fn index_of_name(names: &[&str], word: &str, shortest: usize) -> Option<i32> {
    let starts =
        |name: &str| name.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
    (0..)
        .zip(names)
        .find(|(_, name)| word.len() >= shortest && starts(name))
        .map(|(index, _)| index)
}
