//! From the clauses of a phrase to its rules.

use std::num::NonZeroU32;

use super::days::{self, Counted, Days};
use super::grammar::{Clause, End};
use super::times::{self, Units};
use super::unclear::TWO_MEANINGS;
use super::vocabulary::Period;
use super::{EXAMPLE, refuse};
use crate::bits::Bits;
use crate::error::{Error, Result};
use crate::moment::Moment;
use crate::rule::Frequency::{self, Daily, Hourly, Minutely, Monthly, Secondly, Weekly, Yearly};
use crate::rule::Rule;
use crate::set::MAX_RULES;
use crate::units::{DAY, HOUR, MINUTE, Time, Wall, Year};
use crate::words::{WEEKDAYS, ordinal};

/// What a clause said, and its words.
type Said<'a, T> = Option<(T, &'a str)>;

/// The clauses of one schedule. Each kind may be given once.
#[derive(Default)]
pub(super) struct Meaning<'a> {
    /// A period of a day or more.
    period: Said<'a, Period>,
    /// A period of less than a day.
    step: Said<'a, Period>,
    within: Said<'a, Frequency>,
    days: Said<'a, (Vec<Days>, bool)>,
    months: Said<'a, Vec<i32>>,
    except_weekdays: Said<'a, Vec<i32>>,
    except_months: Said<'a, Vec<i32>>,
    times: Said<'a, Vec<Time>>,
    window: Said<'a, Vec<Time>>,
    units: [Said<'a, Bits>; 3],
    count: Said<'a, u32>,
    end: Said<'a, Clause>,
}

impl<'a> Meaning<'a> {
    pub(super) fn add(&mut self, clause: Clause, words: &'a str) -> Result<()> {
        match clause {
            Clause::Unclear(error) => Err(error),
            Clause::Every((_, 0)) | Clause::Lasts((_, 0)) | Clause::Count(0) => {
                Err(refuse(words, "needs a number from 1", &["every 2 days for 4 times"]))
            }
            Clause::Every(step) if step.0 < Daily => set(&mut self.step, step, words),
            Clause::Every(period) => set(&mut self.period, period, words),
            Clause::Within(frequency) => set(&mut self.within, frequency, words),
            Clause::Days(days, is_every) => set(&mut self.days, (days, is_every), words),
            Clause::Months(months) => set(&mut self.months, months, words),
            Clause::Except { weekdays, months } => {
                let lists =
                    [(&mut self.except_weekdays, weekdays), (&mut self.except_months, months)];
                let mut given = lists.into_iter().filter(|(_, list)| !list.is_empty());
                given.try_for_each(|(said, list)| set(said, list, words))
            }
            Clause::Times(list) => set(&mut self.times, times::checked(&list, words)?, words),
            Clause::Window(ends) => set(&mut self.window, times::checked(&ends, words)?, words),
            Clause::Units(lists) => self.add_units(&lists, words),
            Clause::Count(count) => set(&mut self.count, count, words),
            Clause::Lasts(_) | Clause::Until(_) => set(&mut self.end, clause, words),
        }
    }

    fn add_units(&mut self, lists: &[Vec<i32>; 3], words: &'a str) -> Result<()> {
        for ((said, list), end) in self.units.iter_mut().zip(lists).zip([24, 60, 60]) {
            if list.iter().any(|&value| value >= end) {
                return Err(refuse(words, "is not on the clock", &["every hour at minute 15"]));
            }
            if !list.is_empty() {
                set(said, list.iter().map(|value| value.unsigned_abs()).collect(), words)?;
            }
        }
        Ok(())
    }

    /// A rule for each kind of day and each group of times. `whole` is the schedule's words.
    pub(super) fn rules(&self, whole: &str, start: Wall) -> Result<Vec<Rule>> {
        let groups = self.groups_of_times()?;
        let count = self.count.and_then(|(count, _)| NonZeroU32::new(count));
        let until = match &self.end {
            Some((Clause::Until(end), words)) => Some(last_day(end, words, start)?),
            Some((Clause::Lasts(period), _)) => Some(Moment::Local(end_of(*period, start).civil())),
            _ => None,
        };
        let mut rules = Vec::new();
        for days in self.rules_of_days(whole)? {
            // BYSETPOS counts times, so it picks whole days only if each day has one time.
            let mut groups = groups.clone();
            if !days.by_set_pos.is_empty() {
                groups = groups.into_iter().flat_map(times::singles).take(MAX_RULES + 1).collect();
            }
            for [hours, minutes, mut seconds] in groups {
                // A time that has a minute is at second 0, which the start usually says already.
                let start_has_it = start.time().0.is_multiple_of(MINUTE);
                if !minutes.is_empty() && seconds.0 <= 1 && days.frequency > Secondly {
                    seconds = Bits(u64::from(!start_has_it));
                }
                let [by_hour, by_minute, by_second] = [hours, minutes, seconds]
                    .map(|set| set.members().filter_map(|it| it.try_into().ok()).collect());
                rules.push(Rule { by_hour, by_minute, by_second, count, until, ..days.clone() });
            }
        }
        Ok(rules)
    }

    fn groups_of_times(&self) -> Result<Vec<Units>> {
        let units = self.units.iter().flatten().next().map(|&(_, words)| words);
        match (&self.times, &self.window, self.step, units) {
            (None, None, ..) => Ok(vec![self.units.map(|it| it.unwrap_or_default().0)]),
            (Some((times, _)), None, None, None) => Ok(times::groups(times)),
            (None, Some((_, words)), None, None) => {
                Err(refuse(words, "does not say how often", &["every hour from 9 to 17"]))
            }
            (None, Some((ends, words)), Some(((unit, interval), _)), None) => {
                // After midnight it is another day, and "from 9 to 5" hardly means a night.
                let has_days = self.days.is_some()
                    || self.except_weekdays.is_some()
                    || self.period.is_some_and(|(period, _)| period != (Daily, 1));
                if ends[1] <= ends[0] && (has_days || ends[0].0 < 13 * HOUR) {
                    let choices = ["every hour from 9am to 5pm", "every hour from 22 to 6"];
                    return Err(refuse(words, "does not end later on the same day", &choices));
                }
                let unit = [(Hourly, HOUR), (Minutely, MINUTE)].into_iter().find(|it| it.0 == unit);
                let step = interval.saturating_mul(unit.map_or(1, |(_, seconds)| seconds));
                Ok(times::groups(&times::steps(ends[0], ends[1], step)))
            }
            (Some((_, words)), ..) | (_, Some((_, words)), ..) => Err(misfit(words)),
        }
    }

    /// The rules without their times and their end.
    fn rules_of_days(&self, whole: &str) -> Result<Vec<Rule>> {
        let none = [Days::default()];
        let (list, words) = self.days.as_ref().map_or((&none[..], whole), |it| (&it.0.0, it.1));
        let mut rules = Vec::new();
        for days in list {
            let months = match &self.months {
                _ if days.months.is_empty() != list[0].months.is_empty() => Err(misfit(words)),
                Some((_, words)) if !days.months.is_empty() => Err(misfit(words)),
                Some((months, _)) => Ok(months),
                None => Ok(&days.months),
            }?;
            let (mut frequency, interval) = self.period_of(days, !months.is_empty(), words)?;
            // A yearly BYSETPOS would count through all of its months together.
            if days.counted == Counted::AllWeekdays && frequency == Yearly && months.len() > 1 {
                frequency = if interval == 1 { Monthly } else { return Err(misfit(words)) };
            }
            let mut rule = days.rule(frequency, months, words)?;
            rule.interval = NonZeroU32::new(interval).unwrap_or(NonZeroU32::MIN);
            if rule.check_combinations().is_err()
                || (!rule.by_set_pos.is_empty() && frequency < Monthly)
            {
                return Err(misfit(words));
            }
            days::add(&mut rules, rule);
        }
        for rule in &mut rules {
            let has_any_weekday = rule.by_month_day.is_empty()
                && rule.by_set_pos.is_empty()
                && rule.by_day.iter().any(|day| day.nth.is_none());
            let is_within_months = rule.frequency == Yearly && !rule.by_month.is_empty();
            if rule.frequency >= Monthly && has_any_weekday && !is_within_months {
                let choices = ["every month on the first Monday", "every Monday"];
                return Err(refuse(words, "does not say which of these days", &choices));
            }
            self.remove_exceptions(rule)?;
        }
        Ok(rules)
    }

    /// The period that was given, or else the one that the days imply.
    fn period_of(&self, days: &Days, has_months: bool, words: &str) -> Result<Period> {
        let step = self.step.filter(|_| self.window.is_none());
        let given = match (step, self.period) {
            (Some((step, _)), None | Some(((Daily, 1), _))) => Some(step),
            (Some((step, _)), Some(((Weekly, 1), _))) if !days.weekdays.is_empty() => Some(step),
            (Some((_, words)), Some(_)) => {
                let choice = "every 2 weeks on Monday, every hour from 9 to 17";
                return Err(refuse(words, "needs the first and the last time of day", &[choice]));
            }
            (None, period) => period.map(|(period, _)| period),
        };
        if let Some((within, words)) = self.within {
            let period = given.unwrap_or((within, 1));
            let counts_in_year = period.0 == Yearly && !has_months;
            let fits = !days.positions.is_empty() && counts_in_year == (within == Yearly);
            return if fits { Ok(period) } else { Err(misfit(words)) };
        }
        let is_every = self.days.as_ref().is_some_and(|((_, is_every), _)| *is_every);
        let frequency = match (given, &days.positions[..]) {
            (Some(period), _) => return Ok(period),
            (None, []) if !days.weekdays.is_empty() => Weekly,
            (None, []) if self.window.is_some() => Daily,
            (None, _) if has_months => Yearly,
            (None, []) => return Err(refuse(words, "does not say how often", &[EXAMPLE])),
            (None, [1..=31, ..]) if days.counted == Counted::Dates => Monthly,
            (None, &[nth]) if nth > 1 || !is_every => return Err(which_period(days, nth, words)),
            (None, _) => Monthly,
        };
        Ok((frequency, 1))
    }

    fn remove_exceptions(&self, rule: &mut Rule) -> Result<()> {
        if let Some((weekdays, words)) = &self.except_weekdays {
            if rule.by_day.is_empty() && (rule.frequency <= Daily || rule.has_day_part()) {
                rule.by_day = (0..7).map(days::by_day).collect();
            }
            let excepted: Vec<_> = weekdays.iter().map(|&day| days::by_day(day).weekday).collect();
            rule.by_day.retain(|day| !excepted.contains(&day.weekday));
            if rule.by_day.is_empty() || !rule.by_set_pos.is_empty() {
                return Err(misfit(words));
            }
        }
        if let Some((months, words)) = &self.except_months {
            if rule.by_month.is_empty() && rule.frequency < Yearly {
                rule.by_month = (1..=12).collect();
            }
            rule.by_month.retain(|&month| !months.contains(&(i32::from(month) - 1)));
            if rule.by_month.is_empty() {
                return Err(misfit(words));
            }
        }
        Ok(())
    }
}

fn set<'a, T>(said: &mut Said<'a, T>, value: T, words: &'a str) -> Result<()> {
    match said.replace((value, words)) {
        None => Ok(()),
        Some((_, earlier)) => Err(repeated(words, earlier)),
    }
}

fn repeated(words: &str, earlier: &str) -> Error {
    let why = format!("cannot be combined with `{}`", crate::error::excerpt(earlier));
    refuse(words, &why, &["every Monday and Friday at 9", "Mondays at 9; Fridays at 17"])
}

fn misfit(words: &str) -> Error {
    let choices = ["every month on the last Friday at 9", "every day except Sunday"];
    refuse(words, "does not fit the rest of the phrase", &choices)
}

/// "Every 3rd Friday" may count weeks, or the Fridays of a month.
fn which_period(days: &Days, nth: i32, words: &str) -> Error {
    let name = match (days.counted, &days.weekdays[..]) {
        (Counted::EachWeekday, [day, ..]) => WEEKDAYS[day.unsigned_abs() as usize],
        (Counted::AllWeekdays, [0, ..]) => "weekday",
        (Counted::AllWeekdays, _) => "weekend day",
        _ => "day",
    };
    let of_month = i16::try_from(nth).ok().filter(|nth| (1..=5).contains(&nth.unsigned_abs()));
    let monthly = format!("every month on the {} {name}", ordinal(of_month.unwrap_or(1)));
    if days.counted == Counted::EachWeekday && nth > 1 {
        return refuse(words, TWO_MEANINGS, &[&monthly, &format!("every {nth} weeks on {name}")]);
    }
    refuse(words, "does not say in which period to count", &[&monthly])
}

/// An end with no year is the first such date from the start on.
fn last_day(end: &End, words: &str, start: Wall) -> Result<Moment> {
    let day_in = |year: i64| {
        let month = Year(year).january() + i64::from(end.month);
        let is_real = (0..12).contains(&end.month)
            && (1..=month.length()).contains(&end.day.unsigned_abs())
            && year <= 9999;
        is_real.then(|| month.first_day() + i64::from(end.day - 1))
    };
    let day = match end.year {
        Some(year) => day_in(year.into()),
        // Leap years may be eight years apart.
        None => (start.day().year().0..).take(9).filter_map(day_in).find(|&it| it >= start.day()),
    };
    let day =
        day.ok_or_else(|| refuse(words, "is not a real date", &["daily until 2030-12-31"]))?;
    Ok(match times::checked(end.time.as_slice(), words)?[..] {
        [time] if end.is_utc => Moment::Utc(day.at(time).civil()),
        [time] => Moment::Local(day.at(time).civil()),
        _ => Moment::Date(day.date()),
    })
}

/// The last second of a period that begins at `start`.
fn end_of((unit, number): Period, start: Wall) -> Wall {
    let number = i64::from(number);
    if unit <= Weekly {
        return start + number * if unit == Weekly { 7 } else { 1 } * i64::from(DAY) - 1;
    }
    let (month, day) = start.day().month();
    let month = month + number * if unit == Yearly { 12 } else { 1 };
    (month.first_day() + i64::from(day.min(month.length()))).at(start.time()) - 1
}
