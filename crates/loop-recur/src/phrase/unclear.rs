//! Words that people mean in different ways. Each is refused, with the phrases to choose from.

use super::grammar::Clause;
use super::refuse;
use super::tokens::{Reader, Tokens};
use super::vocabulary::{self as word, EVERY, TIMES, cardinal, digits};

pub(super) const UNTIL: &[&str] = &["until", "till", "til", "through", "thru", "ending"];
pub(super) const TWO_MEANINGS: &str = "can mean different things";

/// The words, why they are refused, and the choices.
const UNCLEAR: [(Reader<()>, &str, &[&str]); 9] = [
    (|it| prefixed(it, "weekly"), TWO_MEANINGS, &["every 2 weeks", "every Monday and Thursday"]),
    (
        |it| prefixed(it, "monthly"),
        TWO_MEANINGS,
        &["every 2 months", "every month on the 1st and 15th"],
    ),
    (
        |it| ["annually", "annual", "yearly"].iter().find_map(|stem| prefixed(it, stem)),
        TWO_MEANINGS,
        &["every 6 months", "every 2 years"],
    ),
    (part_of_day, "is not exact enough", &["every day at 9am", "every day at 11pm"]),
    (
        times_in_a_period,
        "does not say on which days or at what times",
        &["every Monday and Thursday", "every day at 9 and 17"],
    ),
    (
        every_few_weekdays,
        TWO_MEANINGS,
        &["every 2 days except weekends", "every Monday, Wednesday and Friday"],
    ),
    (
        |it| {
            it.word(EVERY)
                .and(it.word(&["second", "third", "fourth", "fifth"]))
                .and(word::months(it))
                .map(drop)
        },
        TWO_MEANINGS,
        &["every other May", "every year on 2 May"],
    ),
    (
        range_or_position,
        TWO_MEANINGS,
        &["every month on the 25th to 31st", "every month on the 25th-to-last day"],
    ),
    (
        of_a_quarter,
        "does not say in which months",
        &[
            "the last day of March, June, September and December",
            "the 1st of January, April, July and October",
        ],
    ),
];

pub(super) fn read(tokens: &mut Tokens<'_>) -> Option<Clause> {
    let from = tokens.position();
    if tokens.sees(numeric_date) {
        let (first, second, year) = numeric_date(tokens)?;
        let dates = [(first, second), (second, first)].map(|(month, day)| {
            let is_real = jiff::civil::Date::new(year, month, day).is_ok();
            is_real.then(|| format!("daily until {year:04}-{month:02}-{day:02}"))
        });
        let mut choices: Vec<_> = dates.iter().flatten().map(String::as_str).collect();
        if choices.is_empty() {
            choices.push("daily until 2030-12-31");
        }
        let why = "is read differently from country to country";
        return Some(Clause::Unclear(refuse(tokens.since(from), why, &choices)));
    }
    let (words, why, choices) = UNCLEAR.into_iter().find(|(words, ..)| tokens.sees(*words))?;
    words(tokens)?;
    Some(Clause::Unclear(refuse(tokens.since(from), why, choices)))
}

/// "until 3/4/2027".
fn numeric_date(tokens: &mut Tokens<'_>) -> Option<(i8, i8, i16)> {
    tokens.word(UNTIL)?;
    tokens.take(|word| {
        let (first, rest) = word.split_once(['/', '.'])?;
        let (second, year) = rest.split_once(['/', '.'])?;
        let year = digits(year).map(|year| if year < 100 { 2000 + year } else { year })?;
        Some((first.parse().ok()?, second.parse().ok()?, year.try_into().ok()?))
    })
}

/// "biweekly", "bi-weekly" or "semiweekly".
fn prefixed(tokens: &mut Tokens<'_>, stem: &str) -> Option<()> {
    if tokens.skip(&["bi", "semi"]) {
        tokens.skip(&["-"]);
        return tokens.word(&[stem]);
    }
    let whole = tokens.peek();
    matches!(whole.strip_suffix(stem), Some("bi" | "semi")).then(|| tokens.word(&[whole]))?
}

fn part_of_day(tokens: &mut Tokens<'_>) -> Option<()> {
    tokens.skip(EVERY);
    let whole = tokens.peek();
    let stem = whole.strip_suffix('s').unwrap_or(whole);
    matches!(stem, "morning" | "afternoon" | "evening" | "night" | "nightly")
        .then(|| tokens.word(&[whole]))?
}

/// "twice", "3 times a week" or "3 times daily".
fn times_in_a_period(tokens: &mut Tokens<'_>) -> Option<()> {
    if tokens.skip(&["twice", "thrice"]) {
        return Some(());
    }
    let is_first = tokens.position() == 0;
    cardinal(tokens)?;
    tokens.word(TIMES)?;
    let has_period = tokens.is_at(&["a", "an", "per", "/", "every", "each"])
        || word::adverb(tokens.peek()).is_some();
    (is_first || has_period).then_some(())
}

/// "every 2 weekdays" or "every other workday".
fn every_few_weekdays(tokens: &mut Tokens<'_>) -> Option<()> {
    tokens.word(EVERY)?;
    tokens.word(&["other"]).or_else(|| cardinal(tokens).map(drop))?;
    word::kind_of_day(tokens).map(drop)
}

/// "the 25th to last", unlike "the 2nd to last".
fn range_or_position(tokens: &mut Tokens<'_>) -> Option<()> {
    tokens.skip(&["on"]);
    tokens.skip(&["the"]);
    word::ordinal(tokens).filter(|nth| !word::FROM_THE_END.contains(nth))?;
    tokens.word(&["to"])?;
    tokens.word(&["last"])
}

/// "of the quarter", where people count quarters from January and a rule counts them from its start.
fn of_a_quarter(tokens: &mut Tokens<'_>) -> Option<()> {
    tokens.word(&["of", "in"])?;
    tokens.skip(&["the", "a", "every", "each"]);
    tokens.word(&["quarter"])
}
