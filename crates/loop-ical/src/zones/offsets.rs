//! The offsets that a `VTIMEZONE` gives, to compare with those of a real zone.
//!
//! They only serve to choose a zone: every instant of a record comes from the engine's data.

use loop_recur::Recurrence;
use loop_recur::jiff::Timestamp;
use loop_recur::jiff::civil::DateTime;

use super::Zone;
use crate::event::WrittenRule;
use crate::line::{Name, lines};
use crate::time::Time;

const DAY: i64 = 86_400;
/// No zone changes its clock before 1800.
const EARLIEST: i64 = -5_364_662_400;
/// Tables end on 1 January 2100. Two yearly rules that agree until then agree forever.
const HORIZON: i64 = 4_102_444_800;
/// Enough for two changes a year since 1601, where Outlook starts, and all of a zone's history.
const MOST_CHANGES: usize = 4000;

/// The stretch of local time in which a series occurs, in seconds since 1970 on its clock.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    start: i64,
    end: i64,
    /// Whether it occurs at other times of day than its start's.
    at_any_time: bool,
}

impl Span {
    pub(crate) fn new(start: DateTime, end: Option<DateTime>, at_any_time: bool) -> Self {
        let seconds = |time: DateTime| {
            time.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)).as_secs()
        };
        Self { start: seconds(start), end: end.map_or(i64::MAX / 2, seconds), at_any_time }
    }

    pub(crate) fn at(time: DateTime) -> Self {
        Self::new(time, Some(time), false)
    }

    /// Whether the series could occur in `from..to`.
    fn meets(self, from: i64, to: i64) -> bool {
        let from = from.max(self.start);
        let wait = if self.at_any_time { 0 } else { (self.start - from).rem_euclid(DAY) };
        from + wait < to.min(self.end + 1)
    }
}

/// Each offset with the local time from which it is used, in order. The first holds from the
/// start of time.
pub(super) struct Offsets(Vec<(i64, i64)>);

/// A clock change: its instant, and the offsets before and after it.
type Change = (i64, i64, i64);

impl Offsets {
    pub(super) fn of_zone(zone: Zone) -> Self {
        let east = |instant| i64::from(zone.to_offset(instant).seconds());
        let first = Timestamp::from_second(EARLIEST).unwrap_or_default();
        let changes = std::iter::successors(zone.next_change(first), |&at| zone.next_change(at))
            .map(|at| (at.as_second(), east(at)))
            .take_while(|&(at, _)| at < HORIZON);
        Self::of_changes(east(first), changes)
    }

    /// Reads the text of a `VTIMEZONE`, unless a part of it is missing or unreadable.
    pub(super) fn of_definition(text: &str) -> Option<Self> {
        let (mut changes, mut part) = (Vec::new(), Observance::default());
        for line in lines(text, 0) {
            match line.name {
                Name::Start => part.start = Some(Time::read(&line).ok()?),
                Name::RDate => Time::read_list(&line, &mut part.dates).ok()?,
                Name::Rule => part.rule = Some(WrittenRule::of(&line)),
                Name::OffsetFrom => part.from = parse_offset(&line.value()),
                Name::OffsetTo => part.to = parse_offset(&line.value()),
                Name::End => std::mem::take(&mut part).expand(&mut changes)?,
                _ => {}
            }
        }
        changes.sort_unstable();
        let first = changes.first()?.1;
        Some(Self::of_changes(first, changes.into_iter().map(|(at, _, after)| (at, after))))
    }

    /// Takes the first offset, and then each later one with the instant at which it starts.
    fn of_changes(first: i64, changes: impl Iterator<Item = (i64, i64)>) -> Self {
        let mut table = vec![(i64::MIN / 2, first)];
        for (at, after) in changes {
            let (since, before) = table[table.len() - 1];
            // A time that is skipped or repeated is read with the offset from before the change.
            table.push((since.max(at + before.max(after)), after));
        }
        Self(table)
    }

    pub(super) fn ever_changes(&self) -> bool {
        self.0.iter().any(|&(_, offset)| offset != self.0[0].1)
    }

    /// Whether both give a series the same instants.
    pub(super) fn agrees_with(&self, other: &Self, span: Span) -> bool {
        // If a series starts after the tables end, compare their last 28 years instead.
        let span = if span.start < HORIZON - 366 * DAY {
            span
        } else {
            Span { start: HORIZON - 28 * 366 * DAY, end: HORIZON, at_any_time: true }
        };
        let mut from = span.start;
        let (mut ours, mut theirs) = (self.since(from), other.since(from));
        while from <= span.end.min(HORIZON - 2 * DAY) {
            let next = |table: &[(i64, i64)]| table.get(1).map_or(HORIZON, |&(at, _)| at);
            let to = next(ours).min(next(theirs));
            if ours[0].1 != theirs[0].1 && span.meets(from, to) {
                return false;
            }
            for table in [&mut ours, &mut theirs] {
                if table.len() > 1 && next(table) == to {
                    *table = &table[1..];
                }
            }
            from = to;
        }
        true
    }

    fn since(&self, local: i64) -> &[(i64, i64)] {
        &self.0[self.0.partition_point(|&(at, _)| at <= local) - 1..]
    }
}

/// A `STANDARD` or `DAYLIGHT` part.
#[derive(Default)]
struct Observance {
    start: Option<Time>,
    dates: Vec<Time>,
    rule: Option<WrittenRule>,
    from: Option<loop_recur::Zone>,
    to: Option<loop_recur::Zone>,
}

impl Observance {
    fn expand(self, changes: &mut Vec<Change>) -> Option<()> {
        let (start, after) = (self.start?, self.to?);
        let before = self.from.unwrap_or_else(|| after.clone());
        let [east_before, east_after] =
            [&before, &after].map(|it| i64::from(it.to_offset(Timestamp::UNIX_EPOCH).seconds()));
        let rule = self.rule.map(|rule| rule.parse(&start)).transpose().ok()?;
        let dates = self.dates.iter().chain([&start]).map(|time| time.moment);
        let onsets =
            Recurrence::builder().start(start.wall()).zone(before).rules(rule).rdates(dates);
        let onsets = onsets.build().ok()?.into_iter().map(|it| it.timestamp().as_second());
        let onsets = onsets.take_while(|&at| at < HORIZON).take(MOST_CHANGES + 1);
        changes.extend(onsets.map(|at| (at, east_before, east_after)));
        (changes.len() <= MOST_CHANGES).then_some(())
    }
}

/// Reads `-0500`. Some apps leave out the sign of an offset east of UTC.
fn parse_offset(text: &str) -> Option<loop_recur::Zone> {
    let sign = if text.starts_with(['+', '-']) { "" } else { "+" };
    format!("{sign}{text}").parse().ok()
}
