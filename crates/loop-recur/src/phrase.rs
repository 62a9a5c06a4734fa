//! Reading a schedule in English.
//!
//! A phrase is a list of clauses, in any order. `grammar` reads each clause, and `meaning` combines
//! them into rules. A word that no clause takes is an error.

mod days;
mod grammar;
mod meaning;
mod times;
mod tokens;
mod unclear;
mod vocabulary;

use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::moment::Moment;
use crate::recurrence::{Recurrence, RecurrenceBuilder};
use crate::rule::{Frequency, Rule};
use crate::units::Wall;
use meaning::Meaning;
use tokens::Tokens;

const MAX_BYTES: usize = 1 << 10;
/// Rules that share a count are listed to find their end, so that count is limited.
const MAX_SHARED_COUNT: u32 = 100_000;
const EXAMPLE: &str = "every Monday at 9:30";

impl RecurrenceBuilder {
    /// Adds the rules of a [phrase in English](crate#english), and builds the recurrence.
    ///
    /// What the phrase leaves open comes from the builder's start. If the start is a date and the
    /// phrase has a time of day, the recurrence starts at the beginning of that date.
    ///
    /// ```
    /// use loop_recur::{Recurrence, jiff::civil::date};
    ///
    /// let from_january = Recurrence::builder().start(date(2026, 1, 5)).zone("Europe/Berlin");
    /// let standup = from_january.clone().english("every other Tuesday at 9:30")?;
    /// assert_eq!(standup.iter().nth(1).unwrap().to_string(), "2026-01-20T09:30:00+01:00");
    ///
    /// let unclear = from_january.english("biweekly").unwrap_err();
    /// assert_eq!(unclear.suggestion(), Some("every 2 weeks"));
    /// # Ok::<(), loop_recur::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a word is not understood, or people mean different things by it. The error names the word,
    /// and [suggests](Error::suggestion) a phrase that works. A phrase may have at most 1 KiB. The
    /// errors of [`build`](Self::build) apply too.
    pub fn english(mut self, phrase: &str) -> Result<Recurrence> {
        if phrase.len() > MAX_BYTES {
            let message = format!("the phrase is over the limit of {MAX_BYTES} bytes");
            return Err(Error::of_whole(ErrorKind::LimitExceeded, message));
        }
        let start = self.parts.anchor().wall;
        for schedule in phrase.trim_end().trim_end_matches(';').split(';') {
            let mut rules = read(schedule, start)?;
            let has_times = |rule: &Rule| rule.has_time_part() || rule.frequency < Frequency::Daily;
            if self.parts.is_all_day() && rules.iter().any(has_times) {
                self.parts.start = Some(Moment::Local(start.civil()));
            }
            check_length(&rules, schedule)?;
            self.share_count(&mut rules)?;
            self.parts.rules.append(&mut rules);
        }
        check_length(&self.parts.rules, phrase)?;
        self.build()
    }

    /// Each rule counts only its own occurrences. If one schedule needs several rules, this replaces
    /// their count with the time at which they reach it together.
    fn share_count(&self, rules: &mut [Rule]) -> Result<()> {
        let [Rule { count: Some(count), .. }, _, ..] = *rules else { return Ok(()) };
        if count.get() > MAX_SHARED_COUNT {
            let why = format!("is over the limit of {MAX_SHARED_COUNT} times for this schedule");
            return Err(refuse(&count.to_string(), &why, &["daily until 2030-12-31"]));
        }
        rules.iter_mut().for_each(|rule| rule.count = None);
        let mut alone = self.clone().rules(rules.to_vec());
        (alone.parts.exrules, alone.parts.rdates, alone.parts.exdates) = Default::default();
        if let Some(last) = alone.build()?.iter().nth(count.get() as usize - 1) {
            let until = Moment::of_instant(last.hit.instant, self.parts.zone.table());
            rules.iter_mut().for_each(|rule| rule.until = Some(until));
        }
        Ok(())
    }
}

/// A description must be a phrase too, and so must keep to the limit.
fn check_length(rules: &[Rule], words: &str) -> Result<()> {
    let length = |rule: &Rule| rule.describe().hour12(true).to_string().len() + "; and ".len();
    let has_many_days =
        |it: &Rule| it.by_day.len() + it.by_year_day.len() + it.by_set_pos.len() > 7;
    let may_be_long = rules.len() > 1 || rules.iter().any(has_many_days);
    if may_be_long && rules.iter().map(length).sum::<usize>() > MAX_BYTES {
        let choice = "every 15 minutes from 9 to 17";
        return Err(refuse(words.trim(), "has too many separate days and times", &[choice]));
    }
    Ok(())
}

/// The rules of one schedule. A phrase may have several schedules, with `;` between them.
fn read(schedule: &str, start: Wall) -> Result<Vec<Rule>> {
    let lower = schedule.to_ascii_lowercase();
    let (mut tokens, mut meaning) = (Tokens::new(schedule, &lower), Meaning::default());
    tokens.skip(&["and", "repeat", "repeats"]);
    while !tokens.peek().is_empty() {
        let from = tokens.position();
        match grammar::clause(&mut tokens) {
            Some(clause) => meaning.add(clause, tokens.since(from))?,
            None => return Err(not_understood(&tokens, start)),
        }
        tokens.skip(&[","]);
    }
    meaning.rules(schedule.trim(), start)
}

/// The error for a clause that cannot be read. It suggests the clauses before that one, if they
/// make a schedule.
fn not_understood(tokens: &Tokens<'_>, start: Wall) -> Error {
    let understood = tokens.since(0).trim_end_matches([',', ' ']);
    let works = |rules: Vec<Rule>| {
        check_length(&rules, understood).is_ok() && (rules.len() == 1 || rules[0].count.is_none())
    };
    // Without its `p`, `7p` would be another time.
    let is_whole = !tokens.is_within_word() && read(understood, start).is_ok_and(works);
    let suggestion = if is_whole { understood } else { EXAMPLE };
    match tokens.obstacle() {
        (word, _) if tokens.is_at(&["starting", "starts", "beginning"]) => {
            refuse(word, "is not part of a phrase, so give the start separately", &[suggestion])
        }
        (word, true) => refuse(word, "needs more words after it", &[suggestion]),
        (word, false) => refuse(word, "is not understood here", &[suggestion]),
    }
}

/// The error that names some words of a phrase, and offers phrases that work.
fn refuse(words: &str, why: &str, choices: &[&str]) -> Error {
    let message = format!("`{}` {why}; try `{}`", excerpt(words), choices.join("` or `"));
    Error::of_whole(ErrorKind::Syntax, message).suggesting(choices.first().copied())
}
