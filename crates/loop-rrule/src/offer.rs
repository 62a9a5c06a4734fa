//! A way forward from a refusal: a rule of the subset with exactly the same occurrences.

use crate::bits::Bits;
use crate::pattern::MonthMasks;
use crate::rule::{Frequency, Rule, check_text, without_prefix};
use crate::units::Wall;

/// Rewrites what calendar applications emit. Each step either keeps the meaning or gives up.
pub(crate) fn equal_rule(text: &str, start: Wall) -> Option<String> {
    check_text(text).ok()?;
    let text = without_prefix(text).unwrap_or(text).trim().to_ascii_uppercase();
    let parts = text.split(';').filter(|part| !part.trim().is_empty()).map(|part| {
        let (name, value) = part.split_once('=').filter(|_| !part.contains(char::is_control))?;
        Some((name.trim().into(), value.trim().into()))
    });
    let mut draft = Draft { parts: parts.collect::<Option<_>>()?, start };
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
        let week_start =
            format!("FREQ=DAILY;WKST={week_start}").parse::<Rule>().ok()?.first_weekday();
        let same_week = |weekday| (weekday >= week_start) == (start.day().weekday() >= week_start);
        if rule.frequency == Frequency::Weekly
            && rule.interval.get() > 1
            && !rule.by_day.iter().map(|day| day.weekday.num_days_from_monday()).all(same_week)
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
    parts: Vec<(String, String)>,
    start: Wall,
}

impl Draft {
    /// A time part that only repeats the time of the start says nothing.
    fn drop_time_of_day(&mut self) -> Option<()> {
        let time = self.start.time().0;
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
        let (own_month, own_day) = self.start.day().month();
        let interval = self.interval()?;
        let (step, laps) = match self.get("FREQ")? {
            "MONTHLY" => (interval, 1),
            "YEARLY" if chosen.count_ones() == 1 => (1, interval),
            // Positions count within the whole year, and skipped years are no even spacing.
            "YEARLY" if interval == 1 && !has_positions => (1, 1),
            "DAILY" | "WEEKLY" if chosen == 0xfff => return Some(()),
            _ => return None,
        };
        let is_chosen = |nth: i64| chosen >> (own_month + nth * step).of_year() & 1 == 1;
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
        let picks = format!("FREQ=DAILY;BYHOUR=0;BYSETPOS={positions}").parse::<Rule>().ok()?;
        let chosen = |rule: Rule| {
            let rule = rule.with_days_of(self.start.naive().date());
            let masks = MonthMasks::new(&rule.by_month_day, &rule.by_day);
            (0..28).map(|shape| masks.of_shape(28 + shape / 7, shape % 7)).collect::<Vec<_>>()
        };
        let pick = |days: Bits| {
            let index = |&nth: &i16| match u32::from(nth.unsigned_abs()) {
                number if nth < 0 => days.len().checked_sub(number),
                number => Some(number - 1),
            };
            picks.by_set_pos.iter().filter_map(|nth| days.nth(index(nth)?)).collect::<Bits>()
        };
        let rule = self.rule().filter(|rule| rule.frequency == Frequency::Monthly)?;
        let wanted: Vec<_> = chosen(rule).into_iter().map(pick).collect();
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
        let same = |draft: &Self| draft.rule().is_some_and(|rule| chosen(rule) == wanted);
        *self = [self.clone(), numbered, by_number].into_iter().find(same)?;
        Some(())
    }

    fn rule(&self) -> Option<Rule> {
        let parts: Vec<_> =
            self.parts.iter().map(|(name, value)| format!("{name}={value}")).collect();
        Rule::parse_subset(&parts.join(";")).ok()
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

fn entries(value: &str) -> impl Iterator<Item = &str> {
    value.split(',').map(str::trim)
}

fn digits(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}
