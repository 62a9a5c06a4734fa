//! A grid is the chosen days for each shape of month (its length and first weekday). This module
//! finds `BYDAY` and `BYMONTHDAY` lists that choose those days.

use std::array;
use std::cmp::Reverse;

use loop_recur::jiff::civil::Weekday::{
    self, Friday, Monday, Saturday, Sunday, Thursday, Tuesday, Wednesday,
};

use super::row::{ALL_DAYS, LAST_DAYS, Row, all_numbers, any_of, bit, number, week};
use crate::{ByDay, Rule};

pub(super) const WEEKDAYS: [Weekday; 7] =
    [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday];

/// The position of a weekday in [`WEEKDAYS`].
pub(super) fn weekday_index(weekday: Weekday) -> usize {
    weekday.to_monday_zero_offset().unsigned_abs().into()
}

/// The chosen days of some months.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Grid {
    rows: [Row; 7],
    /// The days that these months have. What a rule does in other lengths does not matter.
    possible: Row,
}

/// The day parts of one rule. An empty list is absent.
#[derive(Debug, Clone, Default)]
pub(super) struct Choice {
    pub(super) weekdays: Vec<ByDay>,
    pub(super) numbers: Vec<i8>,
    rows: [Row; 7],
}

impl Grid {
    /// Adds one shape of month. Bit 0 of `days` is its first day.
    pub(super) fn add(&mut self, length: u32, first: Weekday, days: u32) {
        self.possible |= bit(length, length) - bit(length, 0);
        for day in (0..length).filter(|day| days >> day & 1 == 1) {
            self.rows[(weekday_index(first) + day as usize) % 7] |= bit(length, day);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rows == [0; 7]
    }

    /// Merges two grids, unless they choose different days for a month length that both cover.
    pub(super) fn merge(self, other: &Self) -> Option<Self> {
        let shared = self.possible & other.possible;
        (0..7).all(|day| (self.rows[day] ^ other.rows[day]) & shared == 0).then(|| Self {
            rows: array::from_fn(|day| self.rows[day] | other.rows[day]),
            possible: self.possible | other.possible,
        })
    }

    /// The days of the month that every grid chooses, ignoring grids whose months are too short for
    /// that day.
    pub(super) fn common(grids: &[Self]) -> Self {
        let possible = grids.iter().fold(0, |all, grid| all | grid.possible);
        let refused =
            |day: usize| grids.iter().fold(0, |all, it| all | it.possible & !it.rows[day]);
        let all = Self { rows: [0; 7], possible };
        Self { rows: array::from_fn(|day| all.whole_numbers(!refused(day))), possible }
    }

    pub(super) fn without(self, other: &Self) -> Self {
        self.without_rows(other.rows)
    }

    /// Whether the grid chooses only this day of the month, or the last day in a month that is too
    /// short for it.
    pub(super) fn is_clamped(&self, day: i8) -> bool {
        let short_ends = (28..day).fold(0, |all, end| all | number(end)) & LAST_DAYS;
        self.rows == [(number(day) | short_ends) & self.possible; 7]
    }

    /// A few choices that share no day and together cover the grid. The author's own lists are used
    /// if they work. Otherwise each step takes the largest choice that it finds.
    pub(super) fn choices(mut self, rule: &Rule) -> Option<Vec<Choice>> {
        let positions = rule.by_set_pos().iter().filter_map(|&nth| nth.try_into().ok()).collect();
        let written =
            [(rule.by_day().to_vec(), rule.by_month_day().to_vec()), (Vec::new(), positions)];
        if let Some(own) =
            written.into_iter().find_map(|(days, numbers)| self.exact_choice(days, numbers))
        {
            return Some(vec![own]);
        }
        let mut choices = Vec::new();
        while !self.is_empty() {
            let plain = [self.by_weekdays(Vec::new()), self.by_numbers(all_numbers())];
            let whole = plain.iter().filter(|it| it.rows == self.rows).min_by_key(|it| it.length());
            let choice = match whole {
                Some(whole) => whole.clone(),
                None => (plain.into_iter().chain(self.intersections()))
                    .filter(|it| it.size() > 0 && self.without_rows(it.rows).is_numbered())
                    .min_by_key(|it| (Reverse(it.size()), it.length()))?,
            };
            self = self.without_rows(choice.rows);
            choices.push(choice);
        }
        Some(choices)
    }

    /// The grid as cron's two day fields, where a day may match either one. Both lists are empty if
    /// the grid has every day.
    pub(super) fn either(&self) -> Option<Choice> {
        if self.rows == [self.possible; 7] {
            return Some(Choice::default());
        }
        let numbers = self.by_numbers((1..=31).chain([-1]));
        let weekdays = self.weekdays_within(self.possible, &[0, 1, 2, 3, 4, 5, -1]);
        let rows = array::from_fn(|day| numbers.rows[day] | weekdays.rows[day]);
        let both = Choice { rows, numbers: numbers.numbers.clone(), ..weekdays.clone() };
        [numbers, weekdays, both].into_iter().find(|choice| choice.rows == self.rows)
    }

    /// These lists as a choice, if the subset allows them and they choose exactly the grid.
    fn exact_choice(&self, weekdays: Vec<ByDay>, numbers: Vec<i8>) -> Option<Choice> {
        let is_valid = !(weekdays.is_empty() && numbers.is_empty())
            && weekdays.iter().all(|day| matches!(day.nth, None | Some(-5..=5)))
            && numbers.iter().all(|day| (-31..=31).contains(day));
        let row = |weekday| {
            let entries = weekdays.iter().filter(|day| day.weekday == weekday);
            let days = entries.fold(0, |all, day| all | week(day.nth.unwrap_or(0)));
            self.possible & any_of(&numbers) & if weekdays.is_empty() { ALL_DAYS } else { days }
        };
        (is_valid && WEEKDAYS.map(row) == self.rows).then_some(Choice {
            weekdays,
            numbers,
            rows: self.rows,
        })
    }

    /// The candidate choices that combine `BYDAY` with `BYMONTHDAY`.
    fn intersections(&self) -> impl Iterator<Item = Choice> {
        let any = self.rows.iter().fold(0, |any, row| any | row);
        let touching = |sign: i8| {
            (1..=31).map(|day| sign * day).filter(|&day| number(day) & any != 0).collect()
        };
        let inside = |row| self.fewest(all_numbers().map(|day| (day, number(day))), row).0;
        // Take one weekday's day numbers, for only the weekdays with an identical row. That removes
        // whole rows, so BYMONTHDAY can still express the rest.
        let alike = self.rows.into_iter().map(move |row| {
            let rows = self.rows.map(|other| if other == row { row } else { 0 });
            Self { rows, ..*self }.by_weekdays(inside(row))
        });
        let lists =
            self.rows.into_iter().chain([any]).map(inside).chain([touching(1), touching(-1)]);
        lists.map(|numbers| self.by_weekdays(numbers)).chain(alike)
    }

    fn by_numbers(&self, allowed: impl Iterator<Item = i8>) -> Choice {
        let always = self.rows.iter().fold(ALL_DAYS, |always, row| always & row);
        let (numbers, row) = self.fewest(allowed.map(|day| (day, number(day))), always);
        Choice { weekdays: Vec::new(), numbers, rows: [row; 7] }
    }

    fn by_weekdays(&self, numbers: Vec<i8>) -> Choice {
        let filter = any_of(&numbers);
        let nths = [0, 1, 2, 3, 4, 5, -1, -2, -3, -4, -5];
        Choice { numbers, ..self.weekdays_within(filter, &nths) }
    }

    /// For each weekday, the `nths` whose days within `filter` are all in the grid. An `nth` of 0
    /// means every such weekday.
    fn weekdays_within(&self, filter: Row, nths: &[i8]) -> Choice {
        let mut choice = Choice::default();
        for (index, weekday) in WEEKDAYS.into_iter().enumerate() {
            let entries = nths.iter().map(|&nth| (nth, week(nth) & filter));
            let (nths, row) = self.fewest(entries, self.rows[index]);
            let entry = |nth| ByDay { nth: (nth != 0).then_some(nth), weekday };
            choice.weekdays.extend(nths.into_iter().map(entry));
            choice.rows[index] = row;
        }
        choice
    }

    /// The entries that lie within a row, without redundant ones, and the days that they choose.
    fn fewest(&self, entries: impl Iterator<Item = (i8, Row)>, row: Row) -> (Vec<i8>, Row) {
        if row == 0 {
            return (Vec::new(), 0);
        }
        let entries = entries.map(|(entry, days)| (entry, days & self.possible));
        let mut kept: Vec<_> = entries.filter(|&(_, days)| days != 0 && days & !row == 0).collect();
        let all = kept.iter().fold(0, |all, (_, days)| all | days);
        // Try to drop the smallest entries first. Among equal ones, try the later first.
        let mut doubtful = kept.clone();
        while let Some(index) =
            (0..doubtful.len()).rev().min_by_key(|&it| doubtful[it].1.count_ones())
        {
            let (entry, _) = doubtful.remove(index);
            let others = kept.iter().filter(|(other, _)| *other != entry);
            if others.fold(0, |rest, (_, days)| rest | days) == all {
                kept.retain(|(other, _)| *other != entry);
            }
        }
        (kept.into_iter().map(|(entry, _)| entry).collect(), all)
    }

    /// Whether `BYMONTHDAY` can express each weekday's days, so that at most seven rules are
    /// needed.
    fn is_numbered(&self) -> bool {
        self.rows.iter().all(|&row| row == 0 || self.whole_numbers(row) == row)
    }

    fn whole_numbers(&self, row: Row) -> Row {
        let numbers = all_numbers().map(|day| number(day) & self.possible);
        numbers.filter(|days| days & !row == 0).fold(0, |all, days| all | days)
    }

    fn without_rows(self, rows: [Row; 7]) -> Self {
        Self { rows: array::from_fn(|day| self.rows[day] & !rows[day]), ..self }
    }
}

impl Choice {
    fn size(&self) -> u32 {
        self.rows.iter().map(|row| row.count_ones()).sum()
    }

    fn length(&self) -> (usize, usize) {
        (self.weekdays.len() + self.numbers.len(), self.weekdays.len())
    }
}
