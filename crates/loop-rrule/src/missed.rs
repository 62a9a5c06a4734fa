//! The search for the occurrences that a loop has missed.

use std::iter::Rev;
use std::ops::Bound::{Excluded, Included};

use chrono::{DateTime, Utc};

use crate::pairing::{Claim, MatchKind, Pairing, occurrence_of_key};
use crate::{Occurrences, Schedule};

/// The missed occurrences from `first` to `now`, the newest first. `accounted` is the latest
/// [`accounted_until`] of the loop's tasks, and nothing up to that instant is missed.
pub fn missed(
    schedule: &Schedule,
    first: DateTime<Utc>,
    accounted: Option<DateTime<Utc>>,
    now: DateTime<Utc>,
) -> Rev<Occurrences> {
    let start = accounted.filter(|end| *end >= first).map_or(Included(first), Excluded);
    schedule.range((start, Included(now))).rev()
}

/// The past instant up to which a task accounts for its loop's occurrences, if there is one.
/// `claim` and `created` are called only in the rare cases that need them.
pub fn accounted_until<'a>(
    schedule: &Schedule,
    pairing: Option<Pairing>,
    claim: impl FnOnce() -> Claim<'a>,
    created: impl FnOnce() -> Option<DateTime<Utc>>,
    now: DateTime<Utc>,
) -> Option<DateTime<Utc>> {
    let past = |at: Option<DateTime<Utc>>| at.filter(|at| *at <= now);
    let Some(Pairing { at, by }) = pairing else { return past(claim().at) };
    // Knowtation created this task for whatever was due at that time.
    let is_counted = by == MatchKind::Anchor && {
        let key = claim().key.unwrap_or_default();
        occurrence_of_key(schedule, &key).is_none_or(|own| own.at() != at)
    };
    past(Some(at)).max(past(is_counted.then(created).flatten()))
}
