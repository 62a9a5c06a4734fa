//! Searching forward or backward in time, so that the search of a set is written only once.

use crate::occurrence::Hit;
use crate::timeline::Timeline;
use crate::units::Instant;
use crate::zone::Table;

#[derive(Debug, Clone, Copy)]
pub(super) enum Direction {
    Forward,
    Backward,
}

impl Direction {
    /// Whether a search meets `one` strictly before `other`.
    #[inline]
    pub(super) fn precedes(self, one: Instant, other: Instant) -> bool {
        match self {
            Self::Forward => one < other,
            Self::Backward => one > other,
        }
    }

    /// The second that a search meets just after this one.
    pub(super) fn past(self, instant: Instant) -> Instant {
        match self {
            Self::Forward => instant + 1,
            Self::Backward => instant - 1,
        }
    }

    /// The nearest occurrence of a rule, from an instant that is included.
    #[inline]
    pub(super) fn search(self, zone: &Table, rule: &Timeline, from: Instant) -> Option<Hit> {
        match self {
            Self::Forward => rule.first_between(zone, from, Instant::LATEST),
            Self::Backward => rule.last_until(zone, from),
        }
    }

    /// The nearest occurrence of any of the rules. If two share an instant, the one that was
    /// scheduled later wins, as it does within one rule.
    ///
    /// A caller that searches repeatedly passes `cursors`, which record where each rule's last
    /// search ended. Without them, a rule that rarely occurs would repeat its long search at every
    /// step.
    #[inline]
    pub(super) fn nearest(
        self,
        zone: &Table,
        rules: &[Timeline],
        from: Instant,
        cursors: &mut [Instant],
    ) -> Option<Hit> {
        let mut nearest = None::<Hit>;
        for (index, rule) in rules.iter().enumerate() {
            let cursor = cursors.get_mut(index);
            let from =
                cursor.as_deref().copied().filter(|&it| self.precedes(from, it)).unwrap_or(from);
            if nearest.is_some_and(|nearest| self.precedes(nearest.instant, from)) {
                continue;
            }
            let found = self.search(zone, rule, from);
            if let Some(cursor) = cursor {
                *cursor = found.map_or(self.end(), |found| found.instant);
            }
            let Some(found) = found else { continue };
            let is_better = |other: Hit| {
                self.precedes(found.instant, other.instant)
                    || (found.instant == other.instant && found.scheduled > other.scheduled)
            };
            if nearest.is_none_or(is_better) {
                nearest = Some(found);
            }
        }
        nearest
    }

    /// Whether any of the rules occurs at an instant. `cursors` are as for [`nearest`](Self::nearest).
    pub(super) fn any_occurs_at(
        self,
        zone: &Table,
        rules: &[Timeline],
        at: Instant,
        cursors: &mut [Instant],
    ) -> bool {
        for (rule, cursor) in rules.iter().zip(cursors) {
            if !self.precedes(at, *cursor) {
                *cursor = self.search(zone, rule, at).map_or(self.end(), |found| found.instant);
                if *cursor == at {
                    return true;
                }
            }
        }
        false
    }

    /// Where to search next in order to skip the rest of an occurrence's local day.
    ///
    /// The skip never crosses a clock change, and just after one it advances by a single second.
    /// That is because a gap can move an occurrence in among those of another day.
    pub(super) fn past_day_of(self, zone: &Table, found: Hit) -> Instant {
        let (span, day) = (zone.span(found.instant), found.scheduled.day());
        match self {
            _ if !span.is_settled_at(found.instant) => self.past(found.instant),
            Self::Forward => ((day + 1).start() - span.offset).min(span.end),
            Self::Backward => (day.start() - span.offset).max(span.settles()) - 1,
        }
    }

    fn end(self) -> Instant {
        match self {
            Self::Forward => Instant::LATEST,
            Self::Backward => Instant::EARLIEST,
        }
    }
}
