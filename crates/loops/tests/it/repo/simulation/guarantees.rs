//! What must hold in a simulation. The agents' own accounts are the source of truth.

use super::*;

/// What was broken, and how.
pub(super) type Verdict = Result<(), String>;

fn ensure(is_kept: bool, broken: impl FnOnce() -> String) -> Verdict {
    if is_kept { Ok(()) } else { Err(broken()) }
}

impl Simulation {
    /// No edit is lost, `status` is honest, and no loop exceeds a budget. Returns the status.
    pub(super) fn check_status(&self) -> Result<Value, String> {
        self.wait_for_agents();
        let ran = self.project.run(&format!("status --json --now {}", self.now));
        let status: Value = ran.stdout.parse().unwrap();
        let loops = status["loops"].as_array().ok_or_else(|| format!("guarantee 4: {status}"))?;
        let made = self
            .lines("escalations")
            .into_iter()
            .chain(self.by_people.iter().map(|it| it.0.clone()));
        for item in made.filter(|item| !self.closed.contains(item)) {
            ensure(ran.stdout.contains(&format!("\"{item}\"")), || {
                format!("guarantee 2: `{item}` is lost: {status}")
            })?;
            ensure(ran.status == 1, || format!("guarantee 4: `{item}` is open: {status}"))?;
        }
        let is_hidden = |shown: &Value| {
            let has_failed = shown["last_run"]["status"] == "blocked"
                || shown["last_run"]["status"] == "in_progress";
            shown["health"] == "stopped" || (has_failed && shown["needs_attention"] == false)
        };
        ensure(loops.len() == LOOP_IDS.len() && !loops.iter().any(is_hidden), || {
            format!("guarantee 4: {status}")
        })?;

        let records = self.records();
        for id in LOOP_IDS {
            let starts = self.lines("starts").split_off(self.resumed.get(id).copied().unwrap_or(0));
            let mut own: Vec<_> =
                starts.into_iter().filter(|start| start.starts_with(id)).collect();
            ensure(id != "loop_d" || own.len() <= MAX_ATTEMPTS, || {
                format!("max_attempts: {own:?}")
            })?;
            own.dedup();
            let mut streaks =
                own.split(|start| records.get(start).is_none_or(|run| run["status"] == "done"));
            ensure(streaks.all(|blocked| blocked.len() <= MAX_FAILURES), || {
                format!("max_failures: {own:?}")
            })?;
        }
        Ok(status)
    }

    /// Each occurrence ran once, each attempt has its reason, and `verify` passed for each `done` run.
    pub(super) fn check_records(&self) -> Verdict {
        ensure(self.lines("overlaps").is_empty(), || {
            "guarantee 1: two commands overlapped".into()
        })?;
        let (starts, records, verdicts) =
            (self.lines("starts"), self.records(), self.lines("verdicts"));
        ensure(starts.len() > DAYS as usize / 2, || format!("too few agents ran: {starts:?}"))?;
        for start in &starts {
            let run = records
                .get(start)
                .ok_or_else(|| format!("guarantee 3: `{start}` has no record"))?;
            let (count, attempts) =
                (starts.iter().filter(|it| *it == start).count() as u64, &run["run"]);
            let allowed = if start.starts_with("loop_a") { 2 } else { 1 };
            let were_retries =
                attempts["earlier"].as_array().unwrap().iter().all(|it| it["reason"].is_string());
            let is_counted = count <= allowed && Some(count) <= attempts["attempt"].as_u64();
            ensure(is_counted && were_retries, || {
                format!("guarantee 1: `{start}` ran {count} times: {run}")
            })?;
            let is_done = run["status"] == "done";
            ensure(
                attempts["ended_at"].is_string() && is_done == attempts["reason"].is_null(),
                || format!("guarantee 3: {run}"),
            )?;
            if let Some(key) = start.strip_prefix("loop_a ").filter(|_| is_done) {
                let verdict = verdicts.iter().rfind(|it| it.starts_with(key));
                ensure(verdict.is_some_and(|it| it.ends_with("passed")), || {
                    format!("verify: {run}")
                })?;
            }
        }
        Ok(())
    }

    /// Each run, by its loop and its key.
    fn records(&self) -> BTreeMap<String, Value> {
        let files = LOOP_IDS
            .iter()
            .flat_map(|id| fs::read_dir(self.project.path(&format!(".loops/{id}/runs"))))
            .flatten();
        let runs = files.map(|file| {
            fs::read_to_string(file.unwrap().path()).unwrap().parse::<Value>().unwrap()
        });
        runs.map(|run| {
            (
                format!(
                    "{} {}",
                    run["loop_ref"].as_str().unwrap(),
                    run["occurrence_key"].as_str().unwrap()
                ),
                run,
            )
        })
        .collect()
    }
}
