//! The offsets that a `VTIMEZONE` gives, to compare with those of a real zone.
//!
//! They only serve to choose a zone: every instant of a record comes from the engine's data.

use chrono::{DateTime, NaiveDateTime, Timelike, Utc};
use loop_rrule::internal::Zone;
use loop_rrule::{Schedule, Until};

use crate::event::WrittenRule;
use crate::line::{Name, lines};
use crate::time::{Form, Time, parse_offset};

const DAY: i64 = 86_400;
/// No zone changes its clock before 1800.
const EARLIEST: i64 = -5_364_662_400;
/// Tables end on 1 January 2100. Two yearly rules that agree until then agree for ever.
const HORIZON: i64 = 4_102_444_800;
/// Enough for two changes a year since 1601, where Outlook starts, and all of a zone's history.
const MOST_CHANGES: usize = 4000;

/// The stretch of local time in which a series occurs.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub(crate) start: NaiveDateTime,
    pub(crate) end: Option<NaiveDateTime>,
    /// Whether it occurs at other times of day than its start's.
    pub(crate) at_any_time: bool,
}

impl Span {
    pub(crate) fn at(time: NaiveDateTime) -> Self {
        Self { start: time, end: Some(time), at_any_time: false }
    }

    fn seconds(self) -> (i64, i64) {
        (seconds(self.start), self.end.map_or(i64::MAX / 2, seconds))
    }

    /// Whether the series could occur in `from..to`.
    fn meets(self, from: i64, to: i64) -> bool {
        let (start, end) = self.seconds();
        let from = from.max(start);
        let time_of_day = i64::from(self.start.num_seconds_from_midnight());
        let wait = if self.at_any_time { 0 } else { (time_of_day - from).rem_euclid(DAY) };
        from + wait < to.min(end + 1)
    }
}

/// Each offset with the local time from which it is used, in order. The first holds from the
/// start of time.
pub(super) struct Offsets(Vec<(i64, i64)>);

/// A clock change: its instant, and the offsets before and after it.
type Change = (i64, i64, i64);

impl Offsets {
    pub(super) fn of_zone(zone: Zone) -> Self {
        let east = |instant| i64::from(zone.offset_at(instant).local_minus_utc());
        let first = DateTime::from_timestamp(EARLIEST, 0).unwrap_or_default();
        let changes = std::iter::successors(zone.next_change(first), |&at| zone.next_change(at))
            .map(|at| (at.timestamp(), east(at)))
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
        let (mut from, end) = span.seconds();
        // A series that starts past the tables is held to their last 28 years.
        let span = if from < HORIZON - 366 * DAY {
            span
        } else {
            from = HORIZON - 28 * 366 * DAY;
            let start = DateTime::<Utc>::from_timestamp(from, 0).unwrap_or_default().naive_utc();
            Span { start, end: None, at_any_time: true }
        };
        let (mut ours, mut theirs) = (self.since(from), other.since(from));
        while from <= end.min(HORIZON - 2 * DAY) {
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
    from: Option<i64>,
    to: Option<i64>,
}

impl Observance {
    fn expand(self, changes: &mut Vec<Change>) -> Option<()> {
        let (start, after) = (self.start?, self.to?);
        let before = self.from.unwrap_or(after);
        for time in self.dates.iter().chain([&start]) {
            let east = if time.form == Form::Utc { 0 } else { before };
            changes.push((seconds(time.wall) - east, before, after));
        }
        if let Some(rule) = self.rule {
            let mut rule = rule.parse(&start, &[]).ok()?;
            if let Some(Until::Instant(until)) = rule.until() {
                let local = until.naive_utc() + chrono::TimeDelta::seconds(before);
                rule = rule.with_until(Some(Until::Local(local)));
            }
            let on_the_wall = Schedule::rfc5545(&rule, start.wall, "UTC").ok()?;
            let instants = on_the_wall.range(..).map(|it| it.at().timestamp() - before);
            let instants = instants.take_while(|&at| at < HORIZON).take(MOST_CHANGES + 1);
            changes.extend(instants.map(|at| (at, before, after)));
        }
        (changes.len() <= MOST_CHANGES).then_some(())
    }
}

fn seconds(time: NaiveDateTime) -> i64 {
    time.and_utc().timestamp()
}
