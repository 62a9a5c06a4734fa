//! The clauses of a phrase. This reads their words, and leaves it to `meaning` to check their values.

use super::days::{self, Days};
use super::times::{self, Written};
use super::tokens::{Reader, Tokens};
use super::unclear;
use super::vocabulary::{self as word, EVERY, Period, TIMES, TO, cardinal, digits, ordinal, range};
use crate::error::Error;
use crate::rule::Frequency::{self, Daily, Hourly, Minutely, Monthly, Secondly, Weekly, Yearly};
use crate::scan::cut;

/// Monday is 0, and so is January.
pub(super) enum Clause {
    /// "every 2 weeks", "daily".
    Every(Period),
    /// "of the month", "of the year".
    Within(Frequency),
    /// "on Monday", "every 25th". The flag says whether "every" comes first.
    Days(Vec<Days>, bool),
    /// "in June and July".
    Months(Vec<i32>),
    /// "except Sundays and August".
    Except { weekdays: Vec<i32>, months: Vec<i32> },
    /// "at 9 and 17:30".
    Times(Vec<Written>),
    /// "from 9 to 17".
    Window([Written; 2]),
    /// "at minute 15 of hour 9 to 11": the hours, minutes and seconds.
    Units([Vec<i32>; 3]),
    /// "for 4 times".
    Count(u32),
    /// "for 3 weeks".
    Lasts(Period),
    /// "until 2 February".
    Until(End),
    /// Words that people mean in different ways.
    Unclear(Error),
}

/// An end as it is written, which may be no real date.
pub(super) struct End {
    pub(super) year: Option<i32>,
    pub(super) month: i32,
    pub(super) day: i32,
    pub(super) time: Option<Written>,
    pub(super) is_utc: bool,
}

const PREPOSITIONS: &[&str] = &["on", "in", "during"];

/// Where two clauses start alike, the earlier one is tried first.
const CLAUSES: [Reader<Clause>; 13] = [
    unclear::read,
    units,
    every,
    within,
    window,
    times,
    days,
    months,
    except,
    when_that_is,
    count,
    lasts,
    until,
];

pub(super) fn clause(tokens: &mut Tokens<'_>) -> Option<Clause> {
    CLAUSES.into_iter().find_map(|read| tokens.attempt(read))
}

fn every(tokens: &mut Tokens<'_>) -> Option<Clause> {
    let is_once = tokens.skip(&["once"]);
    if let Some(period) = tokens.take(word::adverb) {
        return Some(Clause::Every(period));
    }
    if is_once && tokens.skip(&["a", "an", "per"]) {
        return tokens.take(word::unit).map(Clause::Every);
    }
    tokens.skip(&["of", "in"]);
    tokens.word(EVERY)?;
    if tokens.skip(&["half"]) {
        tokens.skip(&["-", "an"]);
        return tokens.word(&["hour"]).map(|()| Clause::Every((Minutely, 30)));
    }
    let is_other = tokens.skip(&["other"]);
    let number = if is_other { Some(2) } else { tokens.attempt(nth_unit) };
    let number = number.or_else(|| cardinal(tokens)).map(i32::unsigned_abs);
    if tokens.is_at(&["second"]) && tokens.sees(numbered_day) {
        return None;
    }
    if let Some((frequency, each)) = tokens.take(word::unit) {
        // Its description must have a number that can be read back.
        let interval =
            each.checked_mul(number.unwrap_or(1)).filter(|&it| i32::try_from(it).is_ok());
        return Some(Clause::Every((frequency, interval?)));
    }
    // In "every other Tuesday" and "every 3 Mondays", the days are the next clause.
    let is_plural = tokens.peek().ends_with("days") || tokens.is_at(&["weekends"]);
    if (is_other || is_plural) && tokens.sees(days::weekdays) {
        return Some(Clause::Every((Weekly, number?)));
    }
    (is_other && tokens.sees(word::months)).then_some(Clause::Every((Yearly, 2)))
}

/// The number in "every 3rd week". "Every 3rd day of the month" has none.
fn nth_unit(tokens: &mut Tokens<'_>) -> Option<i32> {
    let nth = ordinal(tokens).filter(|&nth| nth > 1)?;
    tokens.sees(|tokens| tokens.take(word::unit).filter(|_| !tokens.is_at(&["of"]))).then_some(nth)
}

/// Tells the ordinal in "every second Tuesday" from the unit in "every second".
fn numbered_day(tokens: &mut Tokens<'_>) -> Option<()> {
    if tokens.sees(days::numbered) {
        return Some(());
    }
    ordinal(tokens)?;
    let is_ordinal = tokens.is_at(&["of", "and", "last"]) || tokens.is_at(TO);
    (is_ordinal || tokens.sees(word::months) || tokens.sees(days::weekdays)).then_some(())
}

fn within(tokens: &mut Tokens<'_>) -> Option<Clause> {
    tokens.word(&["of", "in"])?;
    tokens.skip(&["the", "a"]);
    let frequency = if tokens.is_at(&["year"]) { Yearly } else { Monthly };
    tokens.word(&["month", "year"]).map(|()| Clause::Within(frequency))
}

fn days(tokens: &mut Tokens<'_>) -> Option<Clause> {
    if tokens.skip(&["at"]) && !tokens.is_at(&["the", "weekends"]) {
        return None;
    }
    if tokens.skip(&["from"]) && !tokens.sees(|it| word::weekdays(it).filter(|it| it.len() > 1)) {
        return None;
    }
    tokens.attempt(|tokens| tokens.word(&["on"]).filter(|()| tokens.is_at(EVERY)));
    let is_every = tokens.skip(EVERY);
    let mut list = tokens.list(days::read)?;
    // Without the first "every", the days may have an interval that a later "every" must not take.
    while let Some(more) = tokens.attempt(|tokens| {
        tokens.separator().filter(|()| is_every)?;
        tokens.word(EVERY).filter(|()| tokens.sees(days::weekdays))?;
        tokens.list(days::read)
    }) {
        list.extend(more);
    }
    Some(Clause::Days(list, is_every))
}

fn months(tokens: &mut Tokens<'_>) -> Option<Clause> {
    // "From June" alone would be a start.
    if tokens.skip(&["from"]) {
        return word::months(tokens).filter(|months| months.len() > 1).map(Clause::Months);
    }
    tokens.skip(&["in", "of", "during"]);
    tokens.skip(EVERY);
    tokens.list(word::months).map(Clause::Months)
}

fn except(tokens: &mut Tokens<'_>) -> Option<Clause> {
    tokens.word(&["except", "excluding", "but"])?;
    tokens.skip(&["for", "not"]);
    // In "except Monday, in June", the comma and the preposition start the next clause.
    let items = if tokens.is_at(PREPOSITIONS) {
        tokens.list(exception)?
    } else {
        tokens.list(|tokens| {
            let is_next_clause = tokens.previous() == "," && tokens.is_at(PREPOSITIONS);
            if is_next_clause { None } else { exception(tokens) }
        })?
    };
    // What follows in "except December 25th" or "except Mondays in June" narrows the exception.
    let is_narrowed = tokens.sees(|tokens| {
        tokens.skip(&["the"]);
        (tokens.sees(word::position) || tokens.sees(months)).then_some(())
    });
    let (weekdays, months): (Vec<_>, Vec<_>) = items.into_iter().unzip();
    (!is_narrowed).then(|| Clause::Except { weekdays: weekdays.concat(), months: months.concat() })
}

/// Some weekdays, or some months.
fn exception(tokens: &mut Tokens<'_>) -> Option<Vec<(Vec<i32>, Vec<i32>)>> {
    tokens.skip(PREPOSITIONS);
    let months = word::months(tokens).map(|months| (Vec::new(), months));
    Some(vec![months.or_else(|| Some((days::weekdays(tokens)?, Vec::new())))?])
}

/// "when that is Monday or Friday".
fn when_that_is(tokens: &mut Tokens<'_>) -> Option<Clause> {
    if !tokens.sees(|tokens| tokens.word(&["when"]).and_then(|()| tokens.word(&["that"]))) {
        return None;
    }
    ["when", "that", "is"].into_iter().try_for_each(|next| tokens.word(&[next]))?;
    let mut kept = tokens.list(days::weekdays)?;
    if tokens.skip(&["or"]) {
        kept.extend(days::weekdays(tokens)?);
    }
    let weekdays = (0..7).filter(|day| !kept.contains(day)).collect();
    Some(Clause::Except { weekdays, months: Vec::new() })
}

fn times(tokens: &mut Tokens<'_>) -> Option<Clause> {
    if !tokens.is_at(&["at", "@"]) && !tokens.sees(times::unmistakable) {
        return None;
    }
    let time = |tokens: &mut Tokens<'_>| {
        tokens.skip(&["at", "@"]);
        Some(vec![times::read(tokens)?])
    };
    tokens.list(time).map(Clause::Times)
}

fn window(tokens: &mut Tokens<'_>) -> Option<Clause> {
    let start = tokens.position();
    let is_between = tokens.is_at(&["between"]);
    let is_introduced = tokens.skip(&["from", "between"]);
    let from = times::read(tokens)?;
    if !(is_introduced && tokens.skip(if is_between { &["and"] } else { &["until", "till"] })) {
        tokens.word(TO)?;
    }
    let to = times::read(tokens)?;
    if from.may_lend_pm_to(to) {
        let (why, choices) = ("needs `am` or `pm` after each time", ["every hour from 2pm to 4pm"]);
        return Some(Clause::Unclear(super::refuse(tokens.since(start), why, &choices)));
    }
    Some(Clause::Window([from, to]))
}

fn units(tokens: &mut Tokens<'_>) -> Option<Clause> {
    let mut lists = [Vec::new(), Vec::new(), Vec::new()];
    if tokens.skip(&["on"]) {
        lists[1].push(0);
        tokens.word(&["the"])?;
        return tokens.word(&["hour"]).map(|()| Clause::Units(lists));
    }
    tokens.word(&["at", "in"])?;
    let mut next = Some(unit_values(tokens)?);
    while let Some((index, values)) = next {
        lists[index].is_empty().then_some(())?;
        lists[index] = values;
        next = tokens.attempt(|tokens| tokens.word(&["of"]).and_then(|()| unit_values(tokens)));
    }
    Some(Clause::Units(lists))
}

/// "minute 0 and 30", or "every hour", with the unit's index in [`Clause::Units`].
fn unit_values(tokens: &mut Tokens<'_>) -> Option<(usize, Vec<i32>)> {
    let is_every = tokens.skip(EVERY);
    let unit = tokens.take(word::unit)?.0;
    let index = [Hourly, Minutely, Secondly].iter().position(|&it| it == unit)?;
    if is_every {
        return Some((index, (0..if unit == Hourly { 24 } else { 60 }).collect()));
    }
    let values = tokens.list(|tokens| {
        range(tokens, |tokens| tokens.take(digits).filter(|_| !tokens.is_at(TIMES)), None)
    });
    Some((index, values?))
}

fn count(tokens: &mut Tokens<'_>) -> Option<Clause> {
    if tokens.previous() == "," && tokens.skip(&["once"]) {
        return Some(Clause::Count(1));
    }
    tokens.skip(&["for"]);
    let count = cardinal(tokens)?.unsigned_abs();
    tokens.word(TIMES).map(|()| Clause::Count(count))
}

fn lasts(tokens: &mut Tokens<'_>) -> Option<Clause> {
    tokens.word(&["for"])?;
    let number = if tokens.skip(&["a"]) { 1 } else { cardinal(tokens)?.unsigned_abs() };
    let (frequency, each) = tokens.take(|it| word::unit(it).filter(|unit| unit.0 >= Daily))?;
    Some(Clause::Lasts((frequency, each.checked_mul(number)?)))
}

fn until(tokens: &mut Tokens<'_>) -> Option<Clause> {
    tokens.word(unclear::UNTIL)?;
    tokens.skip(&["on"]);
    let (year, month, day) = tokens.take(iso_date).or_else(|| spelled_date(tokens))?;
    let time = tokens.attempt(|tokens| {
        tokens.skip(&["t"]);
        times::unmistakable(tokens)
    });
    let is_utc = time.is_some() && tokens.skip(&["utc", "z"]);
    Some(Clause::Until(End { year, month, day, time, is_utc }))
}

fn iso_date(word: &str) -> Option<(Option<i32>, i32, i32)> {
    let (year, rest) = cut(word, b'-')?;
    let (month, day) = cut(rest, b'-')?;
    Some((Some(digits(year)?), digits(month)? - 1, digits(day)?))
}

/// "February 2, 2026" or "the 2nd of Feb".
fn spelled_date(tokens: &mut Tokens<'_>) -> Option<(Option<i32>, i32, i32)> {
    let month = tokens.take(word::month);
    tokens.skip(&["the"]);
    let day = ordinal(tokens).or_else(|| cardinal(tokens))?;
    let month = month.or_else(|| {
        tokens.skip(&["of"]);
        tokens.take(word::month)
    })?;
    let year = tokens.attempt(|tokens| {
        tokens.skip(&[","]);
        tokens.take(|it| digits(it).filter(|_| it.len() == 4)).filter(|_| !tokens.is_at(TIMES))
    });
    Some((year, month, day))
}
