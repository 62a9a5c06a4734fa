//! Searching a cron expression, with Debian's daylight-saving rule.

mod parse;
mod words;

pub use parse::CronFields;

use crate::key::KeyStyle;
use crate::occurrence::Occurrence;
use crate::pattern::Product;
use crate::units::{Instant, Wall};
use crate::zone::{Span, Zone};

/// A cron expression that can fire.
#[derive(Debug, Clone)]
pub(crate) struct Cron {
    fields: CronFields,
    matches: Product,
}

impl Cron {
    pub(crate) fn first_from(&self, zone: &Zone, mut instant: Instant) -> Option<Occurrence> {
        let mut matched = None::<(Wall, Wall)>;
        loop {
            let span = zone.span(instant);
            if instant == span.start
                && let Some(found) = self.at_end_of_gap(span)
            {
                return Some(found);
            }
            let from = (instant + span.offset).max(self.first_wall(span));
            // A far match stays the next one across the spans that lie before it.
            let wall = match matched {
                Some((searched, wall)) if (searched..=wall).contains(&from) => wall,
                _ => self.matches.first_from(from.max(Wall::FIRST))?,
            };
            if wall - span.offset < span.end {
                return Some(Occurrence::shown(span, wall, KeyStyle::Minute));
            }
            (matched, instant) = (Some((from, wall)), span.end);
        }
    }

    pub(crate) fn last_until(&self, zone: &Zone, mut instant: Instant) -> Option<Occurrence> {
        loop {
            let span = zone.span(instant);
            let wall = self.wall_until(instant + span.offset)?;
            if wall >= self.first_wall(span) {
                return Some(Occurrence::shown(span, wall, KeyStyle::Minute));
            }
            if let Some(found) = self.at_end_of_gap(span) {
                return Some(found);
            }
            instant = span.start - 1;
        }
    }

    pub(crate) fn surprise(&self) -> Option<&'static str> {
        (!self.fields.month_days.is_empty() && !self.fields.weekdays.is_empty()).then_some(
            "with both day fields set, cron fires when either matches; for one weekday of the month, use `#`, as in `TUE#1`",
        )
    }

    /// The first wall time that can fire in a span. A match that fires once skips a second pass.
    fn first_wall(&self, span: Span) -> Wall {
        if self.fields.follows_clock { span.start + span.offset } else { span.first_new_wall() }
    }

    /// The matches in the gap before a span, and the one at its start, fire as one.
    fn at_end_of_gap(&self, span: Span) -> Option<Occurrence> {
        let gap = Some(span.gap()).filter(|gap| !gap.is_empty() && !self.fields.follows_clock)?;
        let wall = self.wall_until(gap.end).filter(|&wall| wall >= gap.start)?;
        Some(Occurrence::moved(span, wall, span.start, KeyStyle::Minute))
    }

    fn wall_until(&self, wall: Wall) -> Option<Wall> {
        self.matches.last_until(wall.min(Wall::LAST)).filter(|&found| found >= Wall::FIRST)
    }
}
