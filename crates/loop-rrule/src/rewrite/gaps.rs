//! Correcting loops that differ from their rule in a daylight saving gap.
//!
//! A loop moves a time in a gap forward. The original rule can differ in two ways. If its frequency
//! is under a day, it drops that time. If the moved time lands on another of its times, the rule
//! merges the two, which separate loops cannot do.

use loop_recur::jiff::civil::Time;
use loop_recur::jiff::{SignedDuration, Timestamp};
use loop_schema::{Error, Result};

use super::limit::because;
use super::piece::StoredRule;
use super::source::SourceRule;

/// From the year 2200 on, each zone's gaps follow one yearly rule, at one time of day.
pub(super) const SETTLED: Timestamp = Timestamp::constant(7_258_118_400, 0);
/// Exdates can correct a finite series or a zone's past, but not a difference in every future year.
const MAX_CORRECTIONS: usize = 100;

struct Gap {
    at: Timestamp,
    length: SignedDuration,
    /// The first time of day that it skips.
    from: Time,
}

/// The gaps that can touch the rule's occurrences.
fn gaps(source: &SourceRule) -> impl Iterator<Item = Gap> {
    let end = source.end().unwrap_or(Timestamp::MAX);
    source.changes().take_while(move |&at| at <= end).filter_map(|at| {
        let (from, length) = source.jump(at);
        length.is_positive().then_some(Gap { at, length, from })
    })
}

/// Excludes each moved occurrence that the rule does not have, or that another part already has.
pub(super) fn correct(source: &SourceRule, mut parts: Vec<StoredRule>) -> Result<Vec<StoredRule>> {
    if parts.len() == 1 && !source.is_under_a_day() {
        return Ok(parts);
    }
    let times: Vec<_> = parts.iter().map(|part| part.start.time()).collect();
    let may_differ = |gap: &Gap| {
        let lands_on_another = |time: Time| times.contains(&(time + gap.length));
        times
            .iter()
            .any(|&time| gap.skips(time) && (source.is_under_a_day() || lands_on_another(time)))
    };
    let mut doubtful = gaps(source)
        .take_while(|gap| gap.at < SETTLED || may_differ(gap))
        .filter(may_differ)
        .peekable();
    if doubtful.peek().is_none() {
        return Ok(parts);
    }
    let schedules =
        parts.iter().map(|part| part.series(&source.zone)).collect::<Result<Vec<_>>>()?;
    let mut surplus = Vec::new();
    for gap in doubtful {
        for (index, schedule) in schedules.iter().enumerate() {
            let after_gap = schedule.range(gap.at..gap.at + gap.length);
            for moved in after_gap.filter(|it| it.is_moved()).map(|it| it.timestamp()) {
                let holders = schedules.iter().filter(|it| it.contains(moved));
                if source.is_under_a_day() || holders.count() > 1 {
                    surplus.push((index, moved));
                }
            }
        }
        if surplus.len() > MAX_CORRECTIONS {
            return Err(differs(source, surplus[0].1));
        }
    }
    for (index, moved) in surplus {
        parts[index].exdates.push(moved);
    }
    parts.retain(|part| part.series(&source.zone).is_ok_and(|it| it.iter().next().is_some()));
    Ok(parts)
}

pub(super) fn differs(source: &SourceRule, at: Timestamp) -> Error {
    because(&format!(
        "they would differ from it where the clocks go forward, as on {}; choose times outside that gap, or UTC",
        source.zone.to_datetime(at).date()
    ))
}

impl Gap {
    fn skips(&self, time: Time) -> bool {
        time.duration_since(self.from).as_secs().rem_euclid(86_400) < self.length.as_secs()
    }
}
