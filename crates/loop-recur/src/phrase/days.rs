//! The days that a phrase names: "Mondays", "the 1st and 15th", "25 December", "the last weekday".

use jiff::civil::Weekday;

use super::tokens::Tokens;
use super::vocabulary::{self as word, TIMES, cardinal, kind_of_day, position, range};
use super::{refuse, times};
use crate::error::Result;
use crate::rule::{ByDay, Frequency, Rule, without_duplicates};
use crate::units::Month;

/// Some days of one kind. Monday is 0, and so is January.
#[derive(Debug, Clone, Default)]
pub(super) struct Days {
    pub(super) counted: Counted,
    /// Which ones, counted from the end if negative. It is empty for "every Monday".
    pub(super) positions: Vec<i32>,
    pub(super) weekdays: Vec<i32>,
    pub(super) months: Vec<i32>,
}

/// What the positions of some [`Days`] count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Counted {
    /// "The 15th", which is always a day of the month.
    Dates,
    /// "The 15th day", of the month or of the year.
    Days,
    /// "The first Monday and Friday": each weekday is counted on its own.
    #[default]
    EachWeekday,
    /// "The first weekday": the weekdays are counted together.
    AllWeekdays,
}

/// Reads one kind of days.
pub(super) fn read(tokens: &mut Tokens<'_>) -> Option<Vec<Days>> {
    tokens.skip(&["on"]);
    let days = [numbered, named, month_first, day_first];
    days.into_iter().find_map(|read| tokens.attempt(read)).map(|days| vec![days])
}

/// "Mon-Fri", "weekdays" or "weekends".
pub(super) fn weekdays(tokens: &mut Tokens<'_>) -> Option<Vec<i32>> {
    let weekend = |tokens: &mut Tokens<'_>| {
        tokens.skip(&["the"]);
        tokens.word(&["weekend", "weekends"]).map(|()| vec![5, 6])
    };
    word::weekdays(tokens)
        .or_else(|| tokens.attempt(kind_of_day))
        .or_else(|| tokens.attempt(weekend))
}

/// "The 2nd and last Monday", "the 3rd weekday", "the last day" or "the end".
pub(super) fn numbered(tokens: &mut Tokens<'_>) -> Option<Days> {
    tokens.skip(&["the"]);
    if tokens.skip(&["end"]) {
        let last = Days { counted: Counted::Days, positions: vec![-1], ..Days::default() };
        return tokens.is_at(&["of"]).then_some(last);
    }
    let positions = tokens.list(|tokens| {
        tokens.skip(&["the"]);
        range(tokens, position, None)
    })?;
    let (counted, weekdays) = if tokens.skip(&["day", "days"]) {
        (Counted::Days, Vec::new())
    } else if let Some(weekdays) = tokens.attempt(kind_of_day) {
        (Counted::AllWeekdays, weekdays)
    } else {
        (Counted::EachWeekday, tokens.list(|tokens| Some(vec![tokens.take(word::weekday)?]))?)
    };
    Some(Days { counted, positions, weekdays, months: Vec::new() })
}

/// "Monday", or "Friday the 13th".
fn named(tokens: &mut Tokens<'_>) -> Option<Days> {
    let weekdays = weekdays(tokens)?;
    let date = tokens.attempt(|tokens| tokens.word(&["the"]).and_then(|()| dates(tokens)));
    Some(match date {
        Some(positions) => Days { counted: Counted::Dates, positions, weekdays, ..Days::default() },
        None => Days { weekdays, ..Days::default() },
    })
}

/// "January 27th", or "April and December 1".
fn month_first(tokens: &mut Tokens<'_>) -> Option<Days> {
    let months = tokens.list(word::months)?;
    Some(Days { counted: Counted::Dates, positions: dates(tokens)?, months, ..Days::default() })
}

/// "The 1st and 15th", "day 15", "25 December" or "the 4th of July".
fn day_first(tokens: &mut Tokens<'_>) -> Option<Days> {
    // A plain number is a date only if a word beside it says so.
    let is_date = tokens.skip(&["day", "days"])
        || tokens.previous() == "on"
        || tokens.is_at(&["the"])
        || tokens.sees(position);
    let positions = dates(tokens)?;
    let months = tokens.attempt(|tokens| {
        tokens.skip(&["of"]);
        tokens.list(word::months)
    });
    let is_date = is_date || months.is_some() || tokens.is_at(&["of"]);
    let months = months.unwrap_or_default();
    is_date.then_some(Days { counted: Counted::Dates, positions, months, weekdays: Vec::new() })
}

fn dates(tokens: &mut Tokens<'_>) -> Option<Vec<i32>> {
    tokens.list(|tokens| range(tokens, date, None))
}

/// A day of the month. A number that is a time, or that counts something else, is not one.
fn date(tokens: &mut Tokens<'_>) -> Option<i32> {
    tokens.skip(&["the"]);
    if tokens.sees(times::unmistakable) {
        return None;
    }
    let date = tokens.attempt(position).or_else(|| cardinal(tokens))?;
    let counts =
        tokens.is_at(TIMES) || word::unit(tokens.peek()).is_some() || tokens.sees(weekdays);
    (!counts).then_some(date)
}

impl Days {
    /// The rule with these days and `months`. `words` are what the phrase says for the days.
    pub(super) fn rule(&self, frequency: Frequency, months: &[i32], words: &str) -> Result<Rule> {
        let is_of_year = frequency == Frequency::Yearly && months.is_empty();
        let lengths = months.iter().map(|&month| Month(month.into()).length());
        let days = if is_of_year { 366 } else { lengths.max().unwrap_or(31) };
        let most = match self.counted {
            Counted::Dates | Counted::Days => days,
            Counted::EachWeekday => days.div_ceil(7),
            Counted::AllWeekdays => {
                let each_week = u32::try_from(self.weekdays.len()).unwrap_or(7);
                days / 7 * each_week + each_week.min(days % 7)
            }
        };
        if !self.positions.iter().all(|nth| (1..=most).contains(&nth.unsigned_abs())) {
            let why = "names a day that does not exist";
            return Err(refuse(words, why, &["every month on the last day"]));
        }
        let mut rule = Rule::new(frequency);
        rule.by_month = narrow(&months.iter().map(|month| month + 1).collect::<Vec<_>>());
        rule.by_day = without_duplicates(self.weekdays.iter().map(|&day| by_day(day)));
        match self.counted {
            Counted::Dates if is_of_year => {
                let choices = ["every year on 15 March", "every year on the 15th day"];
                return Err(refuse(words, "needs a month", &choices));
            }
            Counted::Days if is_of_year => rule.by_year_day = narrow(&self.positions),
            Counted::Dates | Counted::Days => rule.by_month_day = narrow(&self.positions),
            Counted::AllWeekdays => rule.by_set_pos = narrow(&self.positions),
            Counted::EachWeekday if self.positions.is_empty() => {}
            Counted::EachWeekday => {
                let plain = std::mem::take(&mut rule.by_day);
                for nth in narrow(&self.positions) {
                    rule.by_day.extend(plain.iter().map(|&day| ByDay { nth: Some(nth), ..day }));
                }
            }
        }
        Ok(rule)
    }
}

/// Adds a rule's days to a list of rules, within one of those rules if that is possible.
pub(super) fn add(rules: &mut Vec<Rule>, new: Rule) {
    let Some(rule) = rules.iter_mut().find(|rule| can_join(rule, &new)) else {
        return rules.push(new);
    };
    rule.by_month = union(&rule.by_month, &new.by_month);
    rule.by_day = union(&rule.by_day, &new.by_day);
    rule.by_month_day = union(&rule.by_month_day, &new.by_month_day);
    rule.by_year_day = union(&rule.by_year_day, &new.by_year_day);
    rule.by_set_pos = union(&rule.by_set_pos, &new.by_set_pos);
}

pub(super) fn by_day(weekday: i32) -> ByDay {
    Weekday::Monday.wrapping_add(weekday).into()
}

/// The numbers without duplicates, as the type that a rule has for them. They must fit.
fn narrow<T: TryFrom<i32>>(numbers: &[i32]) -> Vec<T> {
    without_duplicates(numbers.iter().copied())
        .into_iter()
        .filter_map(|it| it.try_into().ok())
        .collect()
}

/// Two rules make one if they have the same parts, and differ in only one of them.
fn can_join(one: &Rule, other: &Rule) -> bool {
    fn cost<T: PartialEq>(one: &[T], other: &[T]) -> u32 {
        u32::from(one != other) + u32::from(one.is_empty() != other.is_empty())
    }
    // A position counts the weekdays together, so more weekdays would change its meaning.
    let weight = if one.by_set_pos.is_empty() { 1 } else { 2 };
    let differences = cost(&one.by_month, &other.by_month)
        + cost(&one.by_day, &other.by_day) * weight
        + cost(&one.by_month_day, &other.by_month_day)
        + cost(&one.by_year_day, &other.by_year_day)
        + cost(&one.by_set_pos, &other.by_set_pos);
    one.frequency == other.frequency && differences <= 1
}

fn union<T: Copy + PartialEq>(one: &[T], other: &[T]) -> Vec<T> {
    without_duplicates([one, other].concat())
}
