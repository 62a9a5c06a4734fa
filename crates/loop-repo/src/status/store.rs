//! The status of a Knowtation store's loops.

use std::collections::BTreeMap;

use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Error, LoopId, Result, Trigger};
use loop_state::internal::withhold;
use loop_store::{HistoryOptions, Mode, View};

use super::health::{self, Activity, Facts};
use super::states::States;
use super::{Health, LoopHealth, OpenEscalation, Status, StatusOptions, require_valid};
use crate::decide::has_stopped;
use crate::read::StateFile;
use crate::series::{RunRecord, Series};

impl Status {
    /// The health of each loop in a Knowtation store. Its state records are those in
    /// [`states`](StatusOptions::states).
    ///
    /// # Errors
    /// [`Code::UnknownTaskLoop`] if there are no loops, and [`Code::IoError`] if `states` is missing.
    pub fn of_store(view: &View, options: &StatusOptions, now: DateTime<Utc>) -> Result<Self> {
        let states = States::read(options)?;
        let titles: BTreeMap<_, _> =
            view.loop_titles().filter_map(|(id, title)| Some((id?, title))).collect();
        let loops = titles.into_iter().map(|(id, title)| {
            let state = states.of(&id);
            let mut shown = LoopHealth::invalid(
                id,
                withhold(&title.unwrap_or_default(), &options.policy).into(),
            );
            let escalations =
                |state: &StateFile| OpenEscalation::all_in(&state.record, &options.policy);
            shown.escalations = state.iter().flatten().flat_map(escalations).collect();
            let health = examine(view, &mut shown, state, options, now);
            shown.conclude(health)
        });
        let loops = loops.collect();

        let mut unreadable = states.unreadable;
        if let left_out @ 1.. = view.history(now, &HistoryOptions::default())?.left_out {
            let message =
                format!("invalid rows were left out ({left_out}); `loops check` shows them");
            unreadable.push(Error::new(Code::InvalidRecord, "store", message));
        }
        Self::new(loops, unreadable, Vec::new(), options, now)
    }
}

fn examine(
    view: &View,
    shown: &mut LoopHealth,
    state: Result<Option<StateFile>>,
    options: &StatusOptions,
    now: DateTime<Utc>,
) -> Result<(Health, Option<String>)> {
    let series = read_series(view, &shown.loop_id, now)?;
    let has_stopped = state.iter().flatten().any(|state| has_stopped(&state.record));
    shown.add_timeline(&series, has_stopped, options.recent);
    let state = state?;
    state.iter().try_for_each(|state| require_valid(state, &options.policy, now))?;

    // A store needs an edge from the source, and may hide the source from this role.
    let has_edge = |source: &LoopId| {
        let wake = view.wake(source, Trigger::OnPass, None, DateTime::<Utc>::MIN_UTC);
        wake.is_ok_and(|it| it.wake.iter().any(|target| target.loop_id == shown.loop_id))
    };
    let source = series.source().filter(has_edge).and_then(|id| read_series(view, &id, now).ok());
    let facts = Facts {
        series: &series,
        source: source.as_ref(),
        state: state.as_ref().map(|state| &state.record),
        has_stopped,
        hold: None,
        activity: Activity::Idle,
    };
    Ok(health::of(&facts, options))
}

fn read_series(view: &View, id: &LoopId, now: DateTime<Utc>) -> Result<Series> {
    let record = view.get_task_loop(id, Mode::Stored)?.task_loop;
    let runs = view.instance_rows(id).filter_map(|task| RunRecord::of(&task.members()?));
    Ok(Series::new(record, view.schedule(id)?.clone(), runs.collect(), None, now))
}
