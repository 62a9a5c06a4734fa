//! A way forward from a refusal: a rule of the subset with exactly the same occurrences.

use super::parse::{Parts, digits, entries, ordinal, read_weekday, split, without_prefix};
use super::{Frequency, Rule};
use crate::calendar::{self, bits};
use crate::days::{MonthMasks, Start};

/// Rewrites what calendar applications emit. Each step either keeps the meaning or gives up.
pub(super) fn equal_rule(text: &str, start: Start) -> Option<String> {
    let mut draft =
        Draft { parts: split(without_prefix(text).unwrap_or(text).trim()).ok()?, start };
    let repeats = |(index, (name, _)): (usize, &(String, String))| {
        draft.parts[..index].iter().any(|(other, _)| other == name)
    };
    if draft.parts.iter().enumerate().any(repeats) {
        return None;
    }
    draft.drop_time_of_day()?;
    let (week_start, positions) = (draft.take("WKST"), draft.take("BYSETPOS"));
    if let Some(months) = draft.take("BYMONTH") {
        draft.fold_months(&months, positions.is_some())?;
    }
    if let Some(positions) = positions {
        draft.fold_positions(&positions)?;
    }
    if draft.get("FREQ")? == "DAILY" && draft.get("BYDAY").is_some() && draft.interval()? == 1 {
        draft.set("FREQ", "WEEKLY");
    }
    let rule = draft.rule()?;
    if let Some(week_start) = week_start {
        // The start of the week matters only if it parts a chosen day from the start's own week.
        let week_start = read_weekday(&week_start)?;
        let same_week =
            |weekday| (weekday >= week_start) == (calendar::weekday(start.day) >= week_start);
        if rule.frequency == Frequency::Weekly
            && rule.interval > 1
            && !bits(rule.choice.every_weekday.into()).all(same_week)
        {
            return None;
        }
    }
    Some(
        draft
            .parts
            .iter()
            .map(|(name, value)| format!("{name}={}", value.replace(' ', "")))
            .collect::<Vec<_>>()
            .join(";"),
    )
}

#[derive(Clone)]
struct Draft {
    parts: Parts,
    start: Start,
}

impl Draft {
    /// A time part that only repeats the time of the start says nothing.
    fn drop_time_of_day(&mut self) -> Option<()> {
        let time = self.start.time as u32;
        let own = [("BYHOUR", time / 3600), ("BYMINUTE", time / 60 % 60), ("BYSECOND", time % 60)];
        own.into_iter()
            .all(|(name, own)| self.take(name).is_none_or(|value| digits(&value) == Some(own)))
            .then_some(())
    }

    /// Evenly spaced months that include the start's own are a monthly rule with a longer interval.
    fn fold_months(&mut self, months: &str, has_positions: bool) -> Option<()> {
        let chosen = entries(months).try_fold(0u16, |set, entry| {
            Some(set | 1 << digits(entry)?.checked_sub(1).filter(|&month| month < 12)?)
        })?;
        let (own_month, own_day) = calendar::month_of(self.start.day);
        let interval = self.interval()?;
        let (step, laps) = match self.get("FREQ")? {
            "MONTHLY" => (interval, 1),
            "YEARLY" if chosen.count_ones() == 1 => (1, interval),
            // Positions count within the whole year, and skipped years are no even spacing.
            "YEARLY" if interval == 1 && !has_positions => (1, 1),
            "DAILY" | "WEEKLY" if chosen == 0xfff => return Some(()),
            _ => return None,
        };
        let is_chosen = |nth: i64| chosen >> (own_month + nth * step).rem_euclid(12) & 1 == 1;
        let spacing = [1, 2, 3, 4, 6, 12]
            .into_iter()
            .find(|spacing| (0..12).all(|nth| is_chosen(nth) == (nth % spacing == 0)))?;
        let months = step * spacing * laps;
        let on_own_day = self.get("BYDAY").is_none()
            && self.get("BYMONTHDAY").is_none_or(|day| digits(day) == Some(own_day + 1));
        let (frequency, interval) = if months % 12 == 0 && on_own_day && !has_positions {
            self.take("BYMONTHDAY");
            ("YEARLY", months / 12)
        } else {
            ("MONTHLY", months)
        };
        self.set("FREQ", frequency);
        self.take("INTERVAL");
        if interval > 1 {
            self.parts.insert(1, ("INTERVAL".into(), interval.to_string()));
        }
        Some(())
    }

    /// Tries the forms that positions usually stand for, and keeps one only if it chooses the same
    /// days in every shape of month.
    fn fold_positions(&mut self, positions: &str) -> Option<()> {
        let picks =
            entries(positions).map(|entry| ordinal(entry, 366)).collect::<Option<Vec<_>>>()?;
        let rule = self.rule().filter(|rule| rule.frequency == Frequency::Monthly)?;
        let all = rule.masks(self.start);
        let wanted = MonthMasks::new(|length, first| {
            let days = all.of_shape(length, first);
            let pick = |&(nth, from_end): &(u32, bool)| {
                bits(days.into()).nth(if from_end {
                    days.count_ones().checked_sub(nth + 1)?
                } else {
                    nth
                } as usize)
            };
            picks.iter().filter_map(pick).fold(0, |set, day| set | 1 << day)
        });
        let (mut numbered, mut by_number) = (self.clone(), self.clone());
        if let Some(weekday) = self.get("BYDAY") {
            numbered.set(
                "BYDAY",
                &entries(positions)
                    .map(|position| format!("{position}{weekday}"))
                    .collect::<Vec<_>>()
                    .join(","),
            );
        }
        by_number.take("BYDAY");
        by_number.set("BYMONTHDAY", positions);
        let same =
            |draft: &Self| draft.rule().is_some_and(|rule| rule.masks(draft.start) == wanted);
        *self = [self.clone(), numbered, by_number].into_iter().find(same)?;
        Some(())
    }

    fn rule(&self) -> Option<Rule> {
        Rule::from_parts(&self.parts).ok()
    }

    fn interval(&self) -> Option<i64> {
        self.get("INTERVAL").map_or(Some(1), digits).filter(|&interval| interval > 0).map(i64::from)
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.parts.iter().find(|(part, _)| part == name).map(|(_, value)| value.as_str())
    }

    fn take(&mut self, name: &str) -> Option<String> {
        self.parts.iter().position(|(part, _)| part == name).map(|index| self.parts.remove(index).1)
    }

    fn set(&mut self, name: &str, value: &str) {
        match self.parts.iter_mut().find(|(part, _)| part == name) {
            Some((_, old)) => *old = value.into(),
            None => self.parts.push((name.into(), value.into())),
        }
    }
}
