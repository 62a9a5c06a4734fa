//! What a new schedule or a resume means for the occurrences around it.

use loop_rrule::Occurrence;

use crate::read::{Depth, Listing};
use crate::series::Series;

/// How many occurrences on each side of now are compared, and how many a note names.
const COMPARED: usize = 50;
const NAMED: usize = 5;

/// Whether two versions of a loop occur at the same times around now. A schedule that is only
/// written another way, only ends at another time or only skips coming days is not a new one.
pub(crate) fn is_same_schedule(old: &Series, new: &Series) -> bool {
    let latest = |series: &Series| {
        series.schedule.latest_at_or_before(series.now).map(|it| (it.at(), it.key()))
    };
    let is_old = |at| old.schedule.latest_at_or_before(at).is_some_and(|it| it.at() == at);
    let has_skips =
        new.record.raw().get("recurrence").is_some_and(|it| it.get("exdates").is_some());
    let [ours, theirs] = [old, new].map(|series| series.schedule.after(series.now).take(COMPARED));
    old.source() == new.source()
        && old.schedule.is_timed() == new.schedule.is_timed()
        && latest(old) == latest(new)
        && ours
            .zip(theirs)
            .all(|(ours, theirs)| ours.at() == theirs.at() || (has_skips && is_old(theirs.at())))
}

/// A note about what was waiting for a run, and is no longer due once the loop starts again from now.
pub(crate) fn skipped_by_restart(listing: &Listing, mut series: Series) -> Option<String> {
    // A pause sets `due_from` too, which would hide an occurrence that was due when it was paused.
    series.due_from = series.due_from.filter(|_| series.is_active());
    let source = listing.read_source(&series, Depth::Recent, None).ok().flatten();
    let wakes = source.iter().flat_map(|source| series.unanswered_wakes(&source.series));
    let keys = series.unanswered(series.now).map(|it| it.key()).chain(wakes.map(|it| it.key));
    let keys: Vec<_> = keys.take(NAMED + 1).map(|key| key.to_string()).collect();
    let more = if keys.len() > NAMED { " and earlier ones" } else { "" };
    let named = keys.get(..NAMED).unwrap_or(&keys).join(", ");
    (!keys.is_empty()).then(|| format!("this skips what had no run yet: {named}{more}"))
}

/// Notes about the coming occurrences whose keys have a run from the old schedule.
pub(crate) fn skipped_by_new_schedule(series: &Series) -> Vec<String> {
    let show = |at| series.schedule.local_time(at).format("%A %Y-%m-%d %H:%M");
    let note = |next: Occurrence| {
        let run = series.run_of(&next).filter(|run| run.at != next.at())?;
        Some(format!(
            "{} is skipped, because its key {} has the run of {}",
            show(next.at()),
            next.key(),
            show(run.at)
        ))
    };
    series.schedule.after(series.now).take(COMPARED).filter_map(note).collect()
}
