//! The health of a loop whose records are valid. This is a pure function of the facts.

use loop_schema::chrono::{DateTime, TimeDelta, Utc};
use loop_schema::{LoopStatus, TaskStatus};
use loop_state::{Document, Policy};

use super::{Health, StatusOptions};
use crate::series::{RunRecord, Series, is_older};
use crate::settle::state_hash;

/// After this many runs that change nothing, a loop with work in progress has stalled.
const STALLED_AFTER: usize = 10;

pub(super) struct Facts<'a> {
    pub(super) series: &'a Series,
    /// The loop that wakes it.
    pub(super) source: Option<&'a Series>,
    pub(super) state: Option<&'a Document>,
    pub(super) has_stopped: bool,
    /// Why it is held.
    pub(super) hold: Option<String>,
    pub(super) activity: Activity,
}

/// What this clone's journal knows about an attempt of the loop.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Activity {
    Idle,
    Live,
    /// Live, and past its time limit.
    Overdue,
    Dead,
}

/// The first health that applies, with what is wrong if it needs attention.
pub(super) fn of(facts: &Facts<'_>, options: &StatusOptions) -> (Health, Option<String>) {
    let series = facts.series;
    if let Some(hold) = &facts.hold {
        return (Health::Held, Some(hold.clone()));
    }
    // An attempt that has not been through the gate needs a person, even if the loop was paused since.
    let stuck = stuck(facts, options);
    let is_resting = !series.is_active() || facts.has_stopped;
    if stuck.is_some() && (facts.activity != Activity::Idle || !is_resting) {
        return (Health::Stuck, stuck);
    }
    match series.record.status {
        LoopStatus::Paused => return (Health::Paused, None),
        LoopStatus::Cancelled => return (Health::Cancelled, None),
        LoopStatus::Active if facts.has_stopped => return (Health::Stopped, None),
        LoopStatus::Active => {}
    }
    if let Some(problem) = late(facts, options) {
        return (Health::Late, Some(problem));
    }
    if facts.activity == Activity::Live || series.newest().any(|run| run.is(TaskStatus::InProgress))
    {
        return (Health::Running, None);
    }
    if let Some(run) = series.newest().find(|run| run.is(TaskStatus::Blocked)) {
        return (Health::Failing, Some(failing(series, run)));
    }
    if has_stalled(facts) {
        let problem = format!(
            "it has work in progress, but its state record has not changed in {STALLED_AFTER} runs; see `loops logs {}`",
            series.id()
        );
        return (Health::Stalled, Some(problem));
    }
    let has_ended = series.schedule.is_timed() && series.schedule.next_after(series.now).is_none();
    match series.past().next() {
        _ if has_ended => (Health::Ended, None),
        None => (Health::New, None),
        Some(_) => (Health::Ok, None),
    }
}

fn stuck(Facts { series, activity, .. }: &Facts<'_>, options: &StatusOptions) -> Option<String> {
    let is_slow = |run: &RunRecord| {
        run.is(TaskStatus::InProgress)
            && is_older(run.started_at(), options.stuck_after, series.now)
    };
    let id = series.id();
    match activity {
        Activity::Dead => Some(format!("its run has died, and the gate has not seen its work; `loops restore {id}` or the next run settles it")),
        Activity::Overdue => Some(format!("its command is past its time limit; `loops restore {id}` or the next run ends it")),
        Activity::Live => None,
        Activity::Idle => series.newest().find(|run| is_slow(run)).map(|run| {
            let key = run.key.as_ref().map_or("KEY", |key| key.as_str());
            format!("a run that was started elsewhere has been in progress since {}; if it has died, repeat it with `loops run {id} --retry --key {key}`, or record its result with `loops mark {id} {key} STATUS`", shown(series, run.started_at()))
        }),
    }
}

fn late(facts: &Facts<'_>, options: &StatusOptions) -> Option<String> {
    let series = facts.series;
    let newest = series.past().find(|run| !run.is_extra());
    if let Some(run) = newest.filter(|run| run.was_too_late && series.is_current(run.at)) {
        return Some(format!(
            "the occurrence of {} was cancelled as too late; check that `loops run` is called often enough",
            shown(series, run.at)
        ));
    }
    let limit = series.now.checked_sub_signed(TimeDelta::from_std(options.grace).ok()?)?;
    let wakes = facts.source.into_iter().flat_map(|source| series.wakes(source));
    let waiting =
        series.pending().into_iter().chain(wakes).map(|slot| slot.at).filter(|at| *at < limit);
    let since = waiting.chain(series.missed_before(limit)).min()?;
    let advice = match facts.activity {
        Activity::Live => "an earlier run is still going",
        Activity::Idle | Activity::Overdue | Activity::Dead => {
            "check that something calls `loops run`"
        }
    };
    Some(format!("the occurrence of {} has not run; {advice}", shown(series, since)))
}

fn failing(series: &Series, run: &RunRecord) -> String {
    let (id, key) = (series.id(), run.key.as_ref().map_or("", |key| key.as_str()));
    let is_last = series.past().next().is_some_and(|last| last.key == run.key);
    match run.reason() {
        Some(reason) if is_last => {
            format!(
                "its last run is blocked ({reason}): {}; see `loops logs {id}`",
                reason.explanation()
            )
        }
        Some(reason) => format!(
            "its run `{key}` is blocked ({reason}); see `loops logs {id} {key}`, and use `loops run {id} --retry`"
        ),
        None => format!("its run `{key}` is blocked"),
    }
}

fn has_stalled(Facts { series, state, .. }: &Facts<'_>) -> bool {
    let Some(state) = state.filter(|it| !it.summary(&Policy::default()).in_progress.is_empty())
    else {
        return false;
    };
    let hash = Some(state_hash(state));
    let runs = series.past().filter_map(|run| run.attempts.as_ref()).take(STALLED_AFTER);
    let idle = runs.filter(|run| {
        run.earlier
            .iter()
            .chain([&run.last])
            .all(|it| it.state_changed == Some(false) && it.state_hash == hash)
    });
    idle.count() == STALLED_AFTER
}

fn shown(series: &Series, at: DateTime<Utc>) -> impl std::fmt::Display {
    series.schedule.local_time(at).format("%a %Y-%m-%d %H:%M")
}
