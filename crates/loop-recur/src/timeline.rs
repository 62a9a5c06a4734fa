//! A rule's wall times as instants in a zone, from its start to its end.

use crate::moment::Moment;
use crate::occurrence::Hit;
use crate::pattern::Pattern;
use crate::rule::{Frequency, Rule};
use crate::units::{DAY, Day, Instant, Wall};
use crate::zone::{Span, Table};

/// The start of a series. Its wall time may lie in a gap, and its instant may lie in the second
/// pass of a fold, so neither can be derived from the other.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Anchor {
    pub(crate) instant: Instant,
    pub(crate) wall: Wall,
}

impl Anchor {
    pub(crate) fn new(start: Moment, zone: &Table) -> Self {
        match start {
            Moment::Date(_) | Moment::Local(_) => {
                let wall = Wall::of(start.civil());
                Self { instant: zone.resolve(wall), wall }
            }
            Moment::Utc(time) => {
                let instant = Instant::of_utc(time);
                Self { instant, wall: zone.wall(instant) }
            }
        }
    }
}

/// The occurrences of one rule.
#[derive(Debug, Clone)]
pub(crate) struct Timeline {
    pattern: Pattern,
    /// The wall times of the series lie between these two, both included.
    first: Wall,
    last: Wall,
    /// The last instant that `UNTIL` allows.
    end: Instant,
    /// Whether a time in a gap neither occurs nor counts. Otherwise it moves forward.
    skips_gaps: bool,
    /// The start, if it lies in the second pass of a fold. No other occurrence can lie there.
    repeated_start: Option<Hit>,
}

impl Timeline {
    /// Converts `COUNT` into a last wall time, so that searches never count. It also finds the
    /// first wall time, so that searches return at once if the rule never occurs.
    pub(crate) fn new(rule: &Rule, start: Anchor, zone: &Table) -> Option<Self> {
        let pattern = Pattern::new(rule, start.wall)?;
        let (last, end) = match rule.until {
            // A date limits the wall times and not the instants, since a gap may move a time past
            // midnight.
            Some(Moment::Date(date)) => (Day::of(date).end().min(Wall::LAST), Instant::LATEST),
            Some(until) => (Wall::LAST, until.last_instant(zone)),
            None => (Wall::LAST, Instant::LATEST),
        };
        let span = zone.span(start.instant);
        let is_repeated = span.repeats(start.wall);
        let repeated_start = (is_repeated
            && start.wall <= last
            && pattern.first_from(start.wall) == Some(start.wall))
        .then(|| Hit::shown(span, start.wall));
        let from = if is_repeated { span.first_new_wall() } else { start.wall };
        let first = pattern.first_from(from.max(Wall::FIRST)).unwrap_or(Wall::LAST + 1);
        let skips_gaps = rule.frequency < Frequency::Daily;
        let mut timeline = Self { pattern, first, last, end, skips_gaps, repeated_start };
        if skips_gaps && repeated_start.is_none() {
            let found = timeline.first_near_change(zone, Instant::EARLIEST);
            timeline.first = found.map_or(Wall::LAST + 1, |found| found.scheduled);
        }
        if let Some(count) = rule.count.filter(|_| timeline.first <= last) {
            timeline.last = match i64::from(count.get()) - i64::from(repeated_start.is_some()) {
                0 => from - 1,
                left => timeline.nth_from(zone, from, left - 1).map_or(last, |nth| nth.min(last)),
            };
        }
        Some(timeline)
    }

    /// The first occurrence between two instants, both included.
    ///
    /// This and what it calls are inlined, except in WebAssembly, where size matters more.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn first_between(&self, zone: &Table, from: Instant, to: Instant) -> Option<Hit> {
        self.first_near(zone, &mut zone.span(from), from, to)
    }

    /// The same, given the span that holds `from`. It may leave a later span there, for the next search.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn first_near(
        &self,
        zone: &Table,
        span: &mut Span,
        from: Instant,
        to: Instant,
    ) -> Option<Hit> {
        let to = to.min(self.end);
        if span.is_settled_at(from) && self.repeated_start.is_none() {
            let wall = self.wall_from(from + span.offset)?;
            if wall - span.offset >= span.end {
                *span = zone.first_span(wall);
            }
            if wall >= span.first_new_wall() {
                return (wall - span.offset <= to).then(|| Hit::shown(*span, wall));
            }
        }
        self.first_near_change(zone, from).filter(|found| found.instant <= to)
    }

    /// The first occurrence of any of several rules, if no clock change is in the way. They then
    /// share one lookup in the zone.
    #[inline]
    pub(crate) fn first_of_many(rules: &[Self], zone: &Table, from: Instant) -> Option<Hit> {
        let span = Some(zone.span(from)).filter(|span| span.is_settled_at(from))?;
        let mut first = span.end + span.offset;
        for rule in rules {
            if rule.repeated_start.is_some() {
                return None;
            }
            let wall = rule.wall_from(from + span.offset);
            first = wall
                .filter(|&wall| wall - span.offset <= rule.end)
                .map_or(first, |it| it.min(first));
        }
        (first - span.offset < span.end).then(|| Hit::shown(span, first))
    }

    pub(crate) fn last_until(&self, zone: &Table, to: Instant) -> Option<Hit> {
        let to = to.min(self.end);
        let mut span = zone.span(to);
        if span.is_settled_at(to)
            && let Some(wall) = self.wall_until(to + span.offset)
        {
            if wall < span.first_new_wall() {
                span = zone.first_span(wall);
            }
            if span.is_settled_at(wall - span.offset) {
                return Some(Hit::shown(span, wall));
            }
        }
        self.last_near_change(zone, to).or(self.repeated_start.filter(|start| start.instant <= to))
    }

    /// About how many times as long as the simplest search one of its searches takes.
    pub(crate) fn search_cost(&self) -> i64 {
        match &self.pattern {
            Pattern::Periods(periods) => periods.search_cost(),
            Pattern::Product(_) | Pattern::Cycle(_) => 1,
        }
    }

    /// Whether it has more than this many occurrences.
    pub(crate) fn has_more_than(&self, zone: &Table, count: i64) -> bool {
        let is_within = |wall| wall <= self.last && zone.resolve(wall) <= self.end;
        self.first <= self.last && self.nth_from(zone, self.first, count).is_some_and(is_within)
    }

    /// How many occurrences it has, or `most` if it has more.
    pub(crate) fn count_up_to(&self, zone: &Table, most: i64) -> i64 {
        partition_point(most, |count| self.has_more_than(zone, count))
    }

    /// How much of its `COUNT`, which is at most `most`, is left at a wall time.
    pub(crate) fn count_from(&self, zone: &Table, from: Wall, most: u32) -> u32 {
        let is_counted = |index| self.nth_from(zone, from, index).is_some_and(|it| it <= self.last);
        // A start one day early can add up to a day's times, which the caller then excludes.
        let most = i64::from(most) + i64::from(DAY);
        partition_point(most, is_counted).try_into().unwrap_or(u32::MAX)
    }

    /// The `index`th wall time at or after `from`, counted from 0. Only times that count toward
    /// `COUNT` are included.
    fn nth_from(&self, zone: &Table, from: Wall, index: i64) -> Option<Wall> {
        let mut nth = self.pattern.nth_from(from, index)?;
        let (Pattern::Cycle(cycle), true) = (&self.pattern, self.skips_gaps) else {
            return Some(nth);
        };
        // Times in gaps do not count, so advance by as many more. That may cross further gaps.
        let mut gaps = zone.gaps_from(from).peekable();
        loop {
            let passed = std::iter::from_fn(|| gaps.next_if(|gap| gap.start <= nth));
            match passed.map(|gap| cycle.count(gap)).sum() {
                0 => return Some(nth),
                lost => nth = self.pattern.nth_from(nth + 1, lost - 1)?,
            }
        }
    }

    /// The slow path of the forward search, which handles gaps and folds.
    #[cold]
    fn first_near_change(&self, zone: &Table, mut instant: Instant) -> Option<Hit> {
        if let Some(start) = self.repeated_start.filter(|start| instant <= start.instant) {
            return Some(start);
        }
        let mut span = zone.span(instant);
        loop {
            let shown = self.wall_from((instant + span.offset).max(span.first_new_wall()));
            // Just after a gap, moved times are interleaved with ordinary ones. If two share an
            // instant, the ordinary one wins, because it was scheduled later.
            if instant + span.previous_offset < span.gap().end
                && let Some(moved) =
                    self.moved(span, self.wall_from(instant + span.previous_offset))
                && shown.is_none_or(|wall| wall - span.offset > moved.instant)
            {
                return Some(moved);
            }
            let wall = shown?;
            if wall - span.offset >= span.end {
                span = zone.first_span(wall);
            }
            if wall >= span.gap().end {
                return Some(Hit::shown(span, wall));
            }
            instant = span.start;
        }
    }

    #[cold]
    fn last_near_change(&self, zone: &Table, mut instant: Instant) -> Option<Hit> {
        loop {
            let mut span = zone.span(instant);
            // During the second pass of a fold, the whole first pass is already in the past.
            let wall = self.wall_until((instant + span.offset).max(span.first_new_wall() - 1))?;
            if wall < span.first_new_wall() {
                span = zone.first_span(wall);
            }
            let gap = span.gap();
            let shown = (wall >= gap.end).then(|| Hit::shown(span, wall));
            if (wall - span.offset) + span.previous_offset < gap.end
                && let to = (instant + span.previous_offset).min(gap.end - 1)
                && let Some(moved) = self.moved(span, self.wall_until(to))
                && shown.is_none_or(|shown| shown.instant < moved.instant)
            {
                return Some(moved);
            }
            if shown.is_some() {
                return shown;
            }
            instant = span.start - 1;
        }
    }

    /// The occurrence of a wall time, if the gap before a span moves it.
    fn moved(&self, span: Span, wall: Option<Wall>) -> Option<Hit> {
        let wall = wall.filter(|wall| !self.skips_gaps && span.gap().contains(wall))?;
        Some(Hit::moved(span, wall, wall - span.previous_offset))
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn wall_from(&self, wall: Wall) -> Option<Wall> {
        let from = Some(wall.max(self.first)).filter(|&from| from <= self.last)?;
        self.pattern.first_from(from).filter(|&found| found <= self.last)
    }

    #[inline]
    fn wall_until(&self, wall: Wall) -> Option<Wall> {
        self.pattern.last_until(Some(wall.min(self.last)).filter(|&to| to >= self.first)?)
    }
}

/// The first number from 0 on for which `holds` is false, or `most` if there is none below it.
fn partition_point(most: i64, holds: impl Fn(i64) -> bool) -> i64 {
    let (mut low, mut high) = (0, most);
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle) { low = middle + 1 } else { high = middle }
    }
    low
}
