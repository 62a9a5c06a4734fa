//! Checking the files one at a time, under one budget of findings.

use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::LazyLock;

use loop_schema::check::Budget;
use loop_schema::input::Encoding;
use loop_schema::{Finding, Result};
use loop_state::{Checker, Duplicates, Policy};
use loop_store::Store;
use loop_store::internal::{check_folder_within, check_records_within};

use crate::files::{Files, State, real};
use crate::input;
use crate::layout::{JOB_FILE, STATE_FILE};
use crate::past::Past;
use crate::schedules::Schedules;
use crate::{Gate, logs};

static ONLY_SECRETS: LazyLock<Policy> = LazyLock::new(Policy::default);

/// The findings of each file in turn, or why it could not be read.
pub(crate) struct Jobs<'a> {
    gate: &'a Gate<'a>,
    checker: Checker<'a>,
    past: &'a Past<'a>,
    jobs: VecDeque<Job<'a>>,
    budget: Budget,
    /// The loops that have a state record. `None` if recurring loops are not required to have one.
    with_state: Option<HashSet<String>>,
    schedules: Schedules,
    duplicates: Duplicates,
}

/// Loops come before states, which need their schedules.
enum Job<'a> {
    Found(Result<Vec<Finding>>),
    Records(Vec<(String, String)>),
    StoreFile(PathBuf, String, Encoding),
    Store(Store),
    SchedulesOfSource,
    State(State),
    Logs(Box<dyn Iterator<Item = Result<Vec<Finding>>> + 'a>),
}

impl<'a> Jobs<'a> {
    pub(crate) fn new(
        gate: &'a Gate<'a>,
        files: Files,
        checker: Checker<'a>,
        past: &'a Past<'a>,
        policy: &'a Policy,
    ) -> Result<Self> {
        let loop_ids = || files.states.iter().filter_map(|state| state.loop_id.as_deref());
        let is_folder = gate.whole_folder().is_some();
        let with_state =
            (is_folder || gate.states.is_some()).then(|| loop_ids().map(String::from).collect());
        let schedules = Schedules::new(gate, loop_ids());
        let checks_data_dir = !is_folder
            && (gate.checks_default() || (gate.states.is_some() && files.stores.is_empty()));
        let data_dir =
            if checks_data_dir { Job::Store((gate.store)()?) } else { Job::SchedulesOfSource };

        let mut jobs: VecDeque<_> = files.found.into_iter().map(Job::Found).collect();
        jobs.extend(files.records.into_iter().map(Job::Records));
        let stores = files.stores.into_iter();
        jobs.extend(stores.map(|(path, text, encoding)| Job::StoreFile(path, text, encoding)));
        jobs.push_back(data_dir);
        jobs.extend(files.states.into_iter().map(Job::State));
        jobs.push_back(Job::Found(Ok(past.findings.clone())));
        // A policy lists its own terms, so it is searched only for secrets.
        let policies: Vec<_> = gate.policies.iter().map(|path| real(path)).collect();
        let logs = files.searched.into_iter().flat_map(move |source| {
            let is_policy = !policies.is_empty() && policies.contains(&real(&source.path));
            logs::check(source, if is_policy { &ONLY_SECRETS } else { policy })
        });
        jobs.push_back(Job::Logs(Box::new(logs)));
        let (budget, duplicates) = Default::default();
        Ok(Self { gate, checker, past, jobs, budget, with_state, schedules, duplicates })
    }

    fn run(&mut self, job: Job<'a>) -> Result<Vec<Finding>> {
        match job {
            Job::Found(found) => Ok(self.budget.keep(found?)),
            Job::Records(records) => {
                records.iter().for_each(|(_, text)| self.schedules.add_record(text));
                let records = records.iter().map(|(name, text)| (&**name, &**text));
                Ok(match self.with_state.as_ref().filter(|_| self.gate.whole_folder().is_some()) {
                    Some(ids) => {
                        check_folder_within(&mut self.budget, records, &|id| ids.contains(id))
                    }
                    None => check_records_within(&mut self.budget, records),
                })
            }
            Job::StoreFile(path, text, encoding) => Store::from_text(text, encoding)
                .and_then(|store| self.store(&store))
                .map(|found| input::in_file(found, &path))
                .map_err(|error| error.in_file(input::name(&path))),
            Job::Store(store) => self.store(&store),
            Job::SchedulesOfSource => {
                if self.gate.whole_folder().is_none() {
                    self.schedules.add_source(self.gate);
                }
                Ok(Vec::new())
            }
            Job::State(state) => self.state(&state),
            Job::Logs(mut pieces) => {
                let Some(found) = pieces.next() else { return Ok(Vec::new()) };
                self.jobs.push_front(Job::Logs(pieces));
                Ok(self.budget.keep(found?))
            }
        }
    }

    fn store(&mut self, store: &Store) -> Result<Vec<Finding>> {
        let has_state = |id: &str| self.with_state.as_ref().is_none_or(|known| known.contains(id));
        let found = store.check_within(&mut self.budget, has_state)?;
        self.schedules.add_store(store, self.gate).map(|()| found)
    }

    fn state(&mut self, state: &State) -> Result<Vec<Finding>> {
        let name = input::name(&state.path);
        let record = input::state(&state.path, &state.text).map_err(|error| error.in_file(name))?;
        let own_policy = self.job_policy(state)?;
        let checker = own_policy.as_ref().map_or(self.checker, |it| self.checker.policy(it));
        let checker = self.past.compare(checker, state);
        let mut found = self.schedules.with(checker, &record, |checker| checker.check(&record));
        if !self.past.is_previous(state) {
            found.splice(..0, self.duplicates.check(&name.to_string_lossy(), &record));
        }
        Ok(input::in_file(self.budget.keep(found), &state.path))
    }

    /// The gate's policies with those of the job beside a state record, if that names any. A job that
    /// is invalid has a finding of its own.
    fn job_policy(&self, state: &State) -> Result<Option<Policy>> {
        let file = state.path.with_file_name(JOB_FILE);
        let job = state.path.ends_with(STATE_FILE).then(|| crate::job::Job::read(&file).ok());
        let Some(job) = job.flatten().filter(|job| !job.policies().is_empty()) else {
            return Ok(None);
        };
        let mut paths = self.gate.policies.clone();
        for path in job.policies().iter().map(|path| file.with_file_name("").join(path)) {
            if paths.iter().all(|other| real(other) != real(&path)) {
                paths.push(path);
            }
        }
        Ok(Some(input::policies(&paths)?.0))
    }
}

impl Iterator for Jobs<'_> {
    type Item = Result<Vec<Finding>>;

    fn next(&mut self) -> Option<Self::Item> {
        let job = self.jobs.pop_front().filter(|_| !self.budget.is_spent())?;
        Some(self.run(job))
    }
}
