//! The one rule for which occurrence a task stands for.
//!
//! Knowtation makes instances too, with other keys and times than ours, so neither a task's key
//! nor its time is enough by itself.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use chrono::{DateTime, Utc};
use loop_json::Json;
use loop_schema::{Code, Error, OccurrenceKey, Result, Timestamp};

use crate::{Occurrence, Schedule};

/// How a key spells a local date and time.
const FALLBACK: &str = "%Y-%m-%dT%H:%M";

/// A task's `occurrence_key` and `occurrence_at`, where they are readable.
#[derive(Debug)]
pub struct Claim<'a> {
    /// The task's key.
    pub key: Option<Cow<'a, str>>,
    /// The task's time.
    pub at: Option<DateTime<Utc>>,
    /// Whether the task may match the nearest occurrence on the same local day, if nothing else
    /// matches.
    pub may_be_inexact: bool,
}

/// The occurrence that a task matches. If two tasks match one occurrence, the one that sorts first
/// wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pairing {
    /// The time of the occurrence.
    pub at: DateTime<Utc>,
    /// Why the task matches it.
    pub by: MatchKind,
}

/// Why a task stands for its occurrence. The first that applies decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum MatchKind {
    /// Its time is the interval's anchor, which Knowtation uses as a default. Such tasks get the
    /// earliest occurrences that no other task matches by time: one for each key, in the order of
    /// the file.
    Anchor,
    /// The occurrence is at exactly its time.
    Time,
    /// Its key names the occurrence.
    Key,
    /// The occurrence is the nearest to its time on the same local day.
    Day,
}

/// For each task of one loop, in the order of the file, the occurrence that it stands for.
pub fn pair<'a>(
    schedule: &Schedule,
    recurrence: Json<'_>,
    claims: impl Iterator<Item = Claim<'a>>,
) -> Vec<Option<Pairing>> {
    let anchors = anchors(schedule, recurrence);
    let (mut pairings, mut anchored) = (Vec::new(), Vec::new());
    for claim in claims {
        match claim {
            Claim { key: Some(key), at, .. } if at.is_some() && anchors.contains(&at) => {
                anchored.push((pairings.len(), key));
                pairings.push(None);
            }
            claim => pairings.push(pair_alone(schedule, &claim)),
        }
    }
    if anchored.is_empty() {
        return pairings;
    }

    let by_time = pairings.iter().flatten().filter(|pairing| pairing.by == MatchKind::Time);
    let held: HashSet<_> = by_time.map(|pairing| pairing.at).collect();
    let mut free = schedule.range(..).map(|free| free.at()).filter(|at| !held.contains(at)).fuse();
    let mut by_key = HashMap::new();
    for (index, key) in anchored {
        let at = *by_key.entry(key).or_insert_with(|| free.next());
        pairings[index] = at.map(|at| Pairing { at, by: MatchKind::Anchor });
    }
    pairings
}

/// The occurrence at exactly this instant.
pub fn occurrence_at(schedule: &Schedule, at: DateTime<Utc>) -> Option<Occurrence> {
    schedule.latest_at_or_before(at).filter(|found| found.at() == at)
}

/// The key for a new task of an occurrence: the occurrence's own key if no task of the loop has it,
/// or else its local date and time. If both are taken, `.2`, `.3` and so on is appended to the
/// latter. For a cron schedule, the two keys are the same.
pub fn free_key(
    schedule: &Schedule,
    occurrence: &Occurrence,
    is_taken: impl Fn(&str) -> bool,
) -> OccurrenceKey {
    let own = occurrence.key();
    if !is_taken(own.as_str()) {
        return own;
    }
    let fallback = fallback_key(occurrence);
    let numbered = (2_u64..).map(|number| format!("{fallback}.{number}"));
    let names_another_occurrence =
        |key: &str| occurrence_of_key(schedule, key).is_some_and(|it| it.at() != occurrence.at());
    let mut keys = std::iter::once(fallback.clone()).chain(numbered);
    let free = keys.find(|key| !is_taken(key) && !names_another_occurrence(key));
    free.and_then(|key| key.parse().ok()).unwrap_or(own)
}

/// The occurrence that a caller's key names. A local date and time names one only if a task has
/// that key, or a new task would get it.
pub fn named_occurrence(
    schedule: &Schedule,
    key: &OccurrenceKey,
    is_taken: impl Fn(&str) -> bool,
    now: DateTime<Utc>,
) -> Result<Occurrence> {
    let is_in_use = |found: &Occurrence| {
        found.key() == *key
            || is_taken(key.as_str())
            || free_key(schedule, found, &is_taken) == *key
    };
    occurrence_of_key(schedule, key.as_str()).filter(is_in_use).ok_or_else(|| {
        let sample = schedule.next_after(now).or_else(|| schedule.latest_at_or_before(now));
        let hint = sample.map(|sample| format!("; its keys look like `{}`", sample.key()));
        let message = format!("the series has no occurrence `{key}`{}", hint.unwrap_or_default());
        Error::new(Code::NoOccurrence, "occurrence_key", message)
    })
}

/// The occurrence that has this key, or has it as its [`fallback_key`].
pub(crate) fn occurrence_of_key(schedule: &Schedule, key: &str) -> Option<Occurrence> {
    schedule.occurrence(&key.parse().ok()?).or_else(|| {
        let wall = chrono::NaiveDateTime::parse_from_str(key, FALLBACK).ok()?.and_utc();
        // The offsets of a day before and after cover both sides of any daylight saving time
        // transition.
        let near = [-1, 1].map(|days| wall + chrono::TimeDelta::days(days));
        near.into_iter()
            .filter_map(|near| occurrence_at(schedule, wall - *schedule.local_time(near).offset()))
            .find(|found| fallback_key(found) == key)
    })
}

/// The key to use if an occurrence's own key is taken: its local date and time.
fn fallback_key(occurrence: &Occurrence) -> String {
    occurrence.local().format(FALLBACK).to_string()
}

fn pair_alone(schedule: &Schedule, claim: &Claim<'_>) -> Option<Pairing> {
    let pairing = |by| move |found: Occurrence| Pairing { at: found.at(), by };
    let by_time = || occurrence_at(schedule, claim.at?).map(pairing(MatchKind::Time));
    let by_key = || occurrence_of_key(schedule, claim.key.as_ref()?).map(pairing(MatchKind::Key));
    let by_day = || {
        nearest_on_day(schedule, claim.at.filter(|_| claim.may_be_inexact)?)
            .map(pairing(MatchKind::Day))
    };
    by_time().or_else(by_key).or_else(by_day)
}

/// The occurrence nearest to `at` on the same local day. In a tie, the earlier one wins.
fn nearest_on_day(schedule: &Schedule, at: DateTime<Utc>) -> Option<Occurrence> {
    let day = schedule.local_time(at).date_naive();
    let neighbours = [schedule.latest_at_or_before(at), schedule.next_after(at)];
    let on_day = neighbours.into_iter().flatten().filter(|near| near.local().date_naive() == day);
    on_day.min_by_key(|near| (near.at() - at).abs())
}

/// The instants that an interval's `anchor_at` can have in a task. There are two if it has no
/// offset: the schedule reads it in the loop's zone, but Knowtation copies it to a field that is
/// read in UTC.
fn anchors(schedule: &Schedule, recurrence: Json<'_>) -> [Option<DateTime<Utc>>; 2] {
    if !recurrence.get("kind").is_some_and(|kind| kind.is("interval")) {
        return [None; 2];
    }
    let copied = recurrence.get("anchor_at").and_then(Json::as_str);
    let copied = copied.and_then(|anchor| Timestamp::read_instant(&anchor).ok());
    [schedule.range(..).next().map(|first| first.at()), copied]
}
