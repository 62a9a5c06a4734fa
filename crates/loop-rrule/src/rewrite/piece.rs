//! Giving each rewritten rule a start that a record can store, and the right end.

use loop_recur::jiff::civil::DateTime;
use loop_recur::jiff::{Span, Timestamp};
use loop_recur::{Frequency, Recurrence, Rule, Zone};
use loop_schema::Result;

use super::equal::{EqualLoop, with_offset};
use super::limit::because;
use super::source::{SourceRule, every, series};
use super::walls::Walls;
use crate::rule::{from_engine, is_in_subset};
use crate::time::to_chrono;

/// A rule of the subset that spells out its days, and the first time that it must schedule.
pub(super) struct Piece {
    pub(super) rule: Rule,
    pub(super) first: DateTime,
}

/// A piece as it is stored.
pub(super) struct StoredRule {
    pub(super) rule: Rule,
    /// A time that the clock shows.
    pub(super) start: DateTime,
    pub(super) exdates: Vec<Timestamp>,
}

/// The pieces that fire before the rule ends.
pub(super) fn parts(source: &SourceRule, pieces: Vec<Piece>) -> Result<Vec<StoredRule>> {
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
                piece.rule = piece.rule.with_until(Some(end.into()));
            }
        }
        firing.push(piece);
    }
    let is_alone = firing.len() == 1;
    firing.into_iter().map(|piece| piece.into_part(source, is_alone)).collect()
}

/// The last local time of the original rule, if copying its `UNTIL` would not end the pieces
/// correctly.
fn last_wall(source: &SourceRule) -> Result<Option<DateTime>> {
    let last = |series: &Recurrence| series.iter().next_back().map(|last| last.scheduled());
    if source.is_under_a_day() && source.has_end() {
        return Ok(last(&source.series));
    }
    // A time that a gap moves still counts, and so counts as it would in UTC.
    let counted = |_| series(source.rule.clone().with_until(None), source.start, Zone::utc());
    Ok(source.rule.count().map(counted).transpose()?.as_ref().and_then(last))
}

impl Piece {
    /// Gives the piece a start: the original rule's if possible, or else the piece's first
    /// occurrence.
    pub(super) fn into_part(self, source: &SourceRule, is_alone: bool) -> Result<StoredRule> {
        let own = Some(source.start).filter(|own| is_alone && own.time() == self.first.time());
        for wall in own.into_iter().chain([self.first]).filter(|&wall| source.shows(wall)) {
            for rule in self.implied(source).into_iter().chain([self.rule.clone()]) {
                // If two starts give the same first occurrence, INTERVAL picks the same periods
                // from both.
                if wall == self.first || Walls::new(&rule, wall)?.first() == Some(self.first) {
                    return Ok(StoredRule { rule, start: wall, exdates: Vec::new() });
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
    fn before_gap(self, source: &SourceRule) -> Result<StoredRule> {
        let periods_before = |periods: i64| {
            let steps = i64::from(self.rule.interval().get()) * periods;
            let span = match self.rule.frequency() {
                Frequency::Yearly => Span::new().try_years(steps),
                Frequency::Monthly => Span::new().try_months(steps),
                Frequency::Weekly => Span::new().try_weeks(steps),
                Frequency::Daily
                | Frequency::Hourly
                | Frequency::Minutely
                | Frequency::Secondly => Span::new().try_days(steps),
            };
            self.first.checked_sub(span.ok()?).ok()
        };
        let earlier: Vec<_> =
            self.first.yesterday().into_iter().chain((1..=3).filter_map(periods_before)).collect();
        for wall in earlier.into_iter().filter(|&wall| wall.year() >= 1 && source.shows(wall)) {
            let walls = Walls::new(&self.rule, wall)?;
            if walls.from(self.first).next() == Some(self.first) {
                let too_soon = walls.from(wall).take_while(|&wall| wall < self.first);
                let exdates: Vec<_> = too_soon.map(|wall| source.zone.to_timestamp(wall)).collect();
                let more = u32::try_from(exdates.len()).unwrap_or(u32::MAX);
                let count = self.rule.count().map(|count| count.saturating_add(more));
                return Ok(StoredRule { rule: self.rule.with_count(count), start: wall, exdates });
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
        last: Option<DateTime>,
    ) -> Result<Option<Timestamp>> {
        let own = Walls::new(&self.rule, self.first)?.last_until(last.unwrap_or(DateTime::MAX));
        let series = series(self.rule.clone(), self.first, &source.zone)?;
        Ok(own.and_then(|own| series.range(..=own).next_back()).map(|found| found.timestamp()))
    }
}

impl StoredRule {
    /// The rule itself, if a record can hold it and its start.
    pub(super) fn unchanged(source: &SourceRule) -> Option<Self> {
        let is_storable = is_in_subset(&source.rule) && source.shows(source.start);
        is_storable.then(|| Self {
            rule: source.rule.clone(),
            start: source.start,
            exdates: Vec::new(),
        })
    }

    pub(super) fn series(&self, zone: &Zone) -> Result<Recurrence> {
        let builder = Recurrence::builder().start(self.start).zone(zone).rule(self.rule.clone());
        builder.exdates(self.exdates.iter().copied()).build().map_err(from_engine)
    }

    pub(super) fn into_loop(self, zone: &Zone) -> EqualLoop {
        let exdates = self.exdates.into_iter().map(to_chrono).collect();
        EqualLoop::Rule { rule: self.rule, start: with_offset(self.start, zone), exdates }
    }
}
