//! Giving each rewritten rule a start that a record can store, and the right end.

use chrono::{DateTime, Datelike, Days, FixedOffset, Months, NaiveDateTime, Utc};
use loop_schema::Result;

use super::equal::EqualLoop;
use super::limit::because;
use super::source::{SourceRule, every};
use super::walls::Walls;
use crate::rule::is_in_subset;
use crate::{Frequency, Rule, Schedule, Until};

/// A rule of the subset that spells out its days, and the first time that it must schedule.
pub(super) struct Piece {
    pub(super) rule: Rule,
    pub(super) first: NaiveDateTime,
}

/// A piece as it is stored.
pub(super) struct Part {
    pub(super) rule: Rule,
    pub(super) start: DateTime<FixedOffset>,
    pub(super) exdates: Vec<DateTime<Utc>>,
}

/// The pieces that fire before the rule ends.
pub(super) fn parts(source: &SourceRule, pieces: Vec<Piece>) -> Result<Vec<Part>> {
    let keeps_count = pieces.len() == 1 && !source.is_under_a_day();
    let last = if keeps_count { None } else { last_wall(source)? };
    let mut firing = Vec::new();
    for mut piece in pieces {
        piece.rule = piece.rule.with_until(source.rule.until());
        if keeps_count {
            piece.rule = piece.rule.with_count(source.rule.count());
        } else if source.has_end() {
            let Some(end) = piece.last_occurrence(source, last)? else { continue };
            if last.is_some() {
                piece.rule = piece.rule.with_until(Some(Until::Instant(end)));
            }
        }
        firing.push(piece);
    }
    let is_alone = firing.len() == 1;
    firing.into_iter().map(|piece| piece.into_part(source, is_alone)).collect()
}

/// The last local time of the original rule, if copying its `UNTIL` would not end the pieces
/// correctly.
fn last_wall(source: &SourceRule) -> Result<Option<NaiveDateTime>> {
    let last = |schedule: &Schedule| schedule.range(..).next_back().map(|last| last.scheduled());
    if source.is_under_a_day() && source.has_end() {
        return Ok(last(&source.schedule));
    }
    // A time that a gap moves still counts, and so counts as it would in UTC.
    let counted = |_| Schedule::rfc5545(&source.rule.clone().with_until(None), source.start, "UTC");
    Ok(source.rule.count().map(counted).transpose()?.as_ref().and_then(last))
}

impl Piece {
    /// Gives the piece a start: the original rule's if possible, or else the piece's first
    /// occurrence.
    pub(super) fn into_part(self, source: &SourceRule, is_alone: bool) -> Result<Part> {
        let own = Some(source.start).filter(|own| is_alone && own.time() == self.first.time());
        for wall in own.into_iter().chain([self.first]) {
            let Some(start) = source.with_offset(wall) else { continue };
            for rule in self.implied(source).into_iter().chain([self.rule.clone()]) {
                // If two starts give the same first occurrence, INTERVAL picks the same periods
                // from both.
                if wall == self.first || Walls::new(&rule, wall)?.first() == Some(self.first) {
                    return Ok(Part { rule, start, exdates: Vec::new() });
                }
            }
        }
        self.before_gap(source)
    }

    /// A simpler form of the rule that takes its day from the start, if there is one.
    fn implied(&self, source: &SourceRule) -> Option<Rule> {
        let is_one_date = self.rule.frequency() == Frequency::Monthly
            && self.rule.by_day().is_empty()
            && matches!(self.rule.by_month_day(), [1..=31]);
        let names_days = !source.rule.by_day().is_empty() || !source.rule.by_month_day().is_empty();
        let rule = match u64::from(self.rule.interval().get()) {
            _ if !is_one_date => return None,
            months if months % 12 == 0 => every(months / 12, Frequency::Yearly),
            months if !names_days => every(months, Frequency::Monthly),
            _ => return None,
        };
        Some(rule.with_count(self.rule.count()).with_until(self.rule.until()))
    }

    /// A stored start is an instant, so it cannot be a time in a gap. We start on an earlier day at
    /// that time of day, and exclude the occurrences that come too soon.
    fn before_gap(self, source: &SourceRule) -> Result<Part> {
        let periods_before = |periods: u32| {
            let steps = self.rule.interval().get().checked_mul(periods)?;
            match self.rule.frequency() {
                Frequency::Yearly => {
                    self.first.checked_sub_months(Months::new(steps.checked_mul(12)?))
                }
                Frequency::Monthly => self.first.checked_sub_months(Months::new(steps)),
                Frequency::Weekly => self.first.checked_sub_days(Days::new(7 * u64::from(steps))),
                Frequency::Daily
                | Frequency::Hourly
                | Frequency::Minutely
                | Frequency::Secondly => self.first.checked_sub_days(Days::new(steps.into())),
            }
        };
        let day_before = self.first.checked_sub_days(Days::new(1));
        let earlier: Vec<_> =
            day_before.into_iter().chain((1..=3).filter_map(periods_before)).collect();
        for wall in earlier.into_iter().filter(|wall| wall.year() >= 1) {
            let Some(start) = source.with_offset(wall) else { continue };
            let walls = Walls::new(&self.rule, wall)?;
            if walls.from(self.first).next() == Some(self.first) {
                let too_soon = walls.from(wall).take_while(|&wall| wall < self.first);
                let exdates: Vec<_> = too_soon.map(|wall| source.zone.to_instant(wall)).collect();
                let more = u32::try_from(exdates.len()).unwrap_or(u32::MAX);
                let count = self.rule.count().map(|count| count.saturating_add(more));
                return Ok(Part { rule: self.rule.with_count(count), start, exdates });
            }
        }
        Err(because(
            "a clock change skips its start, and it cannot start on an earlier day instead",
        ))
    }

    /// Its last occurrence within `UNTIL` that is not scheduled after `last`.
    fn last_occurrence(
        &self,
        source: &SourceRule,
        last: Option<NaiveDateTime>,
    ) -> Result<Option<DateTime<Utc>>> {
        let own =
            Walls::new(&self.rule, self.first)?.last_until(last.unwrap_or(NaiveDateTime::MAX));
        let schedule = Schedule::rfc5545(&self.rule, self.first, source.zone.name())?;
        let found = own.and_then(|own| schedule.latest_at_or_before(source.zone.to_instant(own)));
        Ok(found.map(|found| found.at()))
    }
}

impl Part {
    /// The rule itself, if a record can hold it and its start.
    pub(super) fn unchanged(source: &SourceRule) -> Option<Self> {
        let start =
            source.with_offset(source.start).filter(|_| is_in_subset(&source.rule.inner))?;
        Some(Self { rule: source.rule.clone(), start, exdates: Vec::new() })
    }

    pub(super) fn schedule(&self, source: &SourceRule) -> Result<Schedule> {
        Schedule::rfc5545(&self.rule, self.start.naive_local(), source.zone.name())?
            .except(self.exdates.iter().copied())
    }

    pub(super) fn into_loop(self) -> EqualLoop {
        EqualLoop::Rule { rule: self.rule, start: self.start, exdates: self.exdates }
    }
}
