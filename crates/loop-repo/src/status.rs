//! Which loops need a person.

mod answer;
mod health;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Error, LoopId, Result};
use loop_state::internal::withhold;
use loop_state::{Checker, Policy};
use loop_store::{HistoryOptions, Scopes, View};

use crate::Folder;
use crate::folder::{Holds, Scan, StateFile};
use crate::read;
pub use answer::{Health, LastRun, LoopHealth, OpenEscalation, Status};

const HOUR: Duration = Duration::from_secs(3600);

/// How to judge loops.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct StatusOptions {
    /// Shows only the loops with an escalation to this owner, ignoring case.
    pub owner: Option<String>,
    /// How long something may be due before its loop is late. The default is one hour.
    pub grace: Duration,
    /// How long a run may be in progress before it is stuck. The default is six hours.
    pub stuck_after: Duration,
    /// A directory of state records, for the loops that have none in a records folder.
    pub states: Option<PathBuf>,
    /// The content that makes a state record invalid, and is withheld from the answer.
    pub policy: Policy,
    /// How many outcomes to put in each loop's [`recent`](LoopHealth::recent).
    pub recent: usize,
}

impl Default for StatusOptions {
    fn default() -> Self {
        let policy = Policy::default();
        Self { owner: None, grace: HOUR, stuck_after: 6 * HOUR, states: None, policy, recent: 0 }
    }
}

impl Folder {
    /// The health of each loop that a caller with these scopes sees.
    ///
    /// # Errors
    /// Those of [`Status::of_store`].
    pub fn status(
        &self,
        scopes: Scopes,
        options: &StatusOptions,
        now: DateTime<Utc>,
    ) -> Result<Status> {
        Survey::run(&self.view(scopes)?, Some(self), options, now)
    }
}

impl Status {
    /// The health of each loop in a Knowtation store. Its state records are those in
    /// [`states`](StatusOptions::states).
    ///
    /// # Errors
    /// [`Code::UnknownTaskLoop`] if there are no loops, and [`Code::IoError`] if `states` is missing.
    pub fn of_store(view: &View, options: &StatusOptions, now: DateTime<Utc>) -> Result<Self> {
        Survey::run(view, None, options, now)
    }
}

struct Survey<'a> {
    view: &'a View,
    folder: Option<&'a Folder>,
    /// The directory of `options.states`.
    states: Scan,
    options: &'a StatusOptions,
    now: DateTime<Utc>,
}

impl<'a> Survey<'a> {
    fn run(
        view: &'a View,
        folder: Option<&'a Folder>,
        options: &'a StatusOptions,
        now: DateTime<Utc>,
    ) -> Result<Status> {
        let states = options.states.as_ref().map(|path| {
            path.metadata().map_err(|error| Error::io("read", &error).in_file(path))?;
            Scan::with_store(path).map(|(scan, _)| scan)
        });
        let survey =
            Self { view, folder, states: states.transpose()?.unwrap_or_default(), options, now };
        let titles = survey.titles();
        let mut unreadable: Vec<_> =
            survey.scans().flat_map(|scan| &scan.damage).map(|it| it.error.clone()).collect();
        if titles.is_empty() && unreadable.is_empty() {
            let message = "there are no loops to report on; check the source and --role, or create one with `loops new --save`";
            return Err(Error::new(Code::UnknownTaskLoop, "loops", message));
        }

        let mut history = HistoryOptions::default();
        history.latest = options.recent;
        let history = view.history(now, &history)?;
        if folder.is_none() && history.left_out > 0 {
            let message = format!(
                "invalid rows were left out ({}); `loops check` shows them",
                history.left_out
            );
            unreadable.push(Error::new(Code::InvalidRecord, "store", message));
        }
        let mut recent: BTreeMap<_, _> =
            history.loops.into_iter().map(|it| (it.loop_id, it.latest)).collect();
        let mut loops = Vec::new();
        for (id, title) in titles {
            let recent = recent.remove(&id).unwrap_or_default();
            loops.push(LoopHealth { recent, ..survey.judge(id, &title) });
        }
        if let Some(owner) = &options.owner {
            loops.retain(|shown| {
                shown.escalations.iter().any(|escalation| escalation.is_for(owner))
            });
        }
        let ok = unreadable.is_empty() && loops.iter().all(|shown| !shown.needs_attention);
        Ok(Status { now, ok, loops, unreadable })
    }

    fn scans(&self) -> impl Iterator<Item = &Scan> {
        self.folder.map(|folder| &folder.scan).into_iter().chain([&self.states])
    }

    /// Every loop with its title. If a loop's record is unreadable, its id is its directory's name.
    fn titles(&self) -> BTreeMap<LoopId, String> {
        let damage = self.folder.iter().flat_map(|folder| &folder.scan.damage);
        let lost = damage.filter(|it| it.holds == Holds::Loop).map(|it| (it.owner.clone(), None));
        // An escalation must not disappear along with its loop's record.
        let orphans = self.folder.iter().flat_map(|folder| {
            let waiting = folder.scan.states.iter().filter(|state| state.has_escalations());
            let ids = waiting.filter_map(|state| state.record.loop_id()?.parse().ok());
            ids.filter(|id| matches!(folder.loop_file(id), Ok(None))).map(|id| (Some(id), None))
        });
        let all = lost.chain(orphans).chain(self.view.loop_titles());
        all.filter_map(|(id, title)| Some((id?, title.unwrap_or_default().into()))).collect()
    }

    fn judge(&self, id: LoopId, title: &str) -> LoopHealth {
        let policy = &self.options.policy;
        let state = self.scans().find_map(|scan| scan.state(&id).transpose()).transpose();
        let escalated =
            state.iter().flatten().flat_map(|state| state.record.summary(policy).escalated);
        let mut shown = LoopHealth::invalid(id, withhold(title, policy).into());
        shown.escalations =
            escalated.map(|it| OpenEscalation { item: it.item, owner: it.owner }).collect();
        match self.measure(&mut shown, state) {
            Ok(health) => shown.health = health,
            Err(error) => shown.problem = Some(error.to_string()),
        }
        shown.needs_attention = shown.health.needs_attention() || !shown.escalations.is_empty();
        shown
    }

    /// Fills in the loop's runs and schedule, and returns its health. An error makes it `invalid`.
    fn measure(&self, shown: &mut LoopHealth, state: Result<Option<&StateFile>>) -> Result<Health> {
        let id = &shown.loop_id.clone();
        self.folder.map(|folder| folder.require_loop(id)).transpose()?;
        let series = read::series(self.view, id, self.folder.is_some(), self.now)?;
        let read::WithSource { series, source } =
            read::with_source(self.view, series, self.folder.is_some())?;
        let has_stopped = state.iter().flatten().any(|state| state.has_stopped());
        let health = health::of(&series, source.as_ref(), has_stopped, self.options, shown);

        match (state?, self.folder) {
            (Some(state), _) => self.require_valid(state)?,
            (None, Some(folder)) if series.recurs() => return Err(folder.missing_state(id)),
            (None, _) => {}
        }
        // `run` refuses a loop with a damaged run, so the loop is invalid whatever its other runs
        // say.
        self.folder.map(|folder| folder.scan.refuse_damage(id, Holds::Run)).transpose()?;
        Ok(health)
    }

    fn require_valid(&self, state: &StateFile) -> Result<()> {
        let findings =
            Checker::new().policy(&self.options.policy).now(self.now).check(&state.record);
        let Some(first) = findings.into_iter().find(|finding| finding.is_error()) else {
            return Ok(());
        };
        let message = format!("{}: {}", first.path, first.message);
        Err(Error::new(first.code, first.path, message).in_file(&state.path))
    }
}
