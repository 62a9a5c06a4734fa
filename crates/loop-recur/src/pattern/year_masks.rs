//! Which days of a year a rule chooses.

use super::day_set::DaySet;
use super::month_masks::{MonthMasks, days_after, index_of, months, numbered_day};
use crate::bits::Bits;
use crate::rule::Rule;
use crate::units::{Day, Year};

/// A week-numbering year can start this many days before 1 January, so every set starts there.
const LEAD: i64 = 3;

/// The chosen days of each shape that a year can have.
///
/// A calendar year has 14 shapes: it is a leap year or not, and starts on one of seven weekdays.
/// Under `BYWEEKNO`, a year consists of whole weeks, which reach into the adjacent years. The shape
/// then also depends on whether one of those is a leap year.
#[derive(Debug, Clone)]
pub(super) struct YearMasks {
    masks: Vec<DaySet>,
    /// The weekday on which weeks start, if the years are week-numbering years.
    weeks_from: Option<u32>,
}

impl YearMasks {
    pub(super) fn new(rule: &Rule) -> Self {
        let weeks_from = (!rule.by_week_no.is_empty()).then(|| rule.first_weekday());
        let shapes = if weeks_from.is_some() { 28 } else { 14 };
        let mut years = Self { masks: vec![DaySet::default(); shapes], weeks_from };
        let weekdays = if numbers_weekdays_by_year(rule) { &[] } else { &rule.by_day[..] };
        let month_masks = MonthMasks::new(&rule.by_month_day, weekdays);
        // Any 28 years within a century have every shape.
        let mut seen = [false; 28];
        for year in (2001..2029).map(Year) {
            let shape = years.shape(year);
            if !std::mem::replace(&mut seen[shape], true) {
                years.masks[shape] = chosen(rule, &month_masks, year);
            }
        }
        years
    }

    /// The day from which a year's set counts, and the set.
    #[inline]
    pub(super) fn of(&self, year: Year) -> (Day, &DaySet) {
        (year.first_day() - LEAD, &self.masks[self.shape(year)])
    }

    /// The year that holds a day. A week belongs to the year of its fourth day.
    #[inline]
    pub(super) fn year_of(&self, day: Day) -> Year {
        self.weeks_from.map_or(day, |first| day.week_start(first) + 3).year()
    }

    /// Years of one shape have the same set.
    #[inline]
    fn shape(&self, year: Year) -> usize {
        let kind = match self.weeks_from {
            _ if year.is_leap() => 1,
            Some(_) if (year - 1).is_leap() => 2,
            Some(_) if (year + 1).is_leap() => 3,
            Some(_) | None => 0,
        };
        7 * kind + year.first_day().weekday() as usize
    }

    pub(super) fn has(&self, day: Day) -> bool {
        let (first, days) = self.of(self.year_of(day));
        u32::try_from(day - first).is_ok_and(|day| days.has(day))
    }
}

/// Whether `20MO` is the 20th Monday of the year, and not of a month.
pub(super) fn numbers_weekdays_by_year(rule: &Rule) -> bool {
    rule.has_numbered_day() && rule.by_month.is_empty()
}

/// The days of one year that every part of the rule allows.
fn chosen(rule: &Rule, month_masks: &MonthMasks, year: Year) -> DaySet {
    let (new_year, reach) = (year.first_day(), i64::from(!rule.by_week_no.is_empty()));
    let base = new_year - LEAD;
    let (mut days, months) = (DaySet::default(), months(&rule.by_month));
    for month in (-reach..12 + reach).map(|step| year.january() + step) {
        if months.has(month.of_year()) {
            let (first, chosen) = month_masks.of(month);
            days.insert(first - base, chosen);
        }
    }
    if numbers_weekdays_by_year(rule) {
        let (length, first) = (year.length(), new_year.weekday());
        let plain = rule.by_day.iter().filter(|entry| entry.nth.is_none());
        let plain = plain.flat_map(|&entry| (days_after(first, entry)..length).step_by(7));
        let numbered = rule.by_day.iter().filter_map(|&entry| numbered_day(entry, length, first));
        days = days & plain.chain(numbered).map(|day| LEAD + i64::from(day)).collect();
    }
    if !rule.by_year_day.is_empty() {
        let of_year = |year: Year| {
            let (first, length) = (year.first_day() - base, year.length());
            let days = rule.by_year_day.iter().filter_map(move |&day| index_of(day, length));
            days.map(move |day| first + i64::from(day))
        };
        days = days & (-reach..=reach).flat_map(|step| of_year(year + step)).collect();
    }
    if !rule.by_week_no.is_empty() {
        // Week 1 is the one that holds 4 January.
        let week_one = |year: Year| (year.first_day() + 3).week_start(rule.first_weekday());
        let (first, mut weeks) = (week_one(year), DaySet::default());
        let count = if week_one(year + 1) - first > 52 * 7 { 53 } else { 52 };
        for week in rule.by_week_no.iter().filter_map(|&week| index_of(week.into(), count)) {
            weeks.insert(first - base + 7 * i64::from(week), Bits::below(7));
        }
        days = days & weeks;
    }
    days
}
