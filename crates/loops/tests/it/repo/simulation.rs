//! Weeks in a repository whose agents misbehave at random, while people edit it.
//!
//! `SIMULATION_SEEDS=200` runs more seeds than CI has time for.

mod guarantees;

use std::collections::BTreeSet;

use super::*;
use guarantees::Verdict;

const DAYS: u32 = 14;
const LOOP_IDS: [&str; 4] = ["loop_a", "loop_b", "loop_c", "loop_d"];
const MAX_FAILURES: usize = 3;
const MAX_ATTEMPTS: usize = 5;

/// It may escalate, and then does what the simulation has chosen. It keeps its own account in `$HOME`.
const AGENT: &str = r#"
if [ -s ~/pid-$LOOP_ID ] && ps -o stat= -p "$(cat ~/pid-$LOOP_ID)" | grep -qv Z; then echo "$LOOP_ID" >> ~/overlaps; fi
echo $$ > ~/pid-$LOOP_ID
echo "$LOOP_ID $LOOP_KEY" >> ~/starts
S=$LOOP_STATE matter="Matter $LOOP_ID $(wc -l < ~/starts | tr -d ' ')"
cp "$S" ~/read-$LOOP_ID
if [ -e ~/escalate-$LOOP_ID ]; then
  loops state escalate "$S" "$matter" --reason 'Needs a person' --owner Ana && echo "$matter" >> ~/escalations
fi
. ~/action-$LOOP_ID
"#;

const VERIFY: &str = r#"if [ -e ~/broken ]; then echo "$LOOP_KEY failed" >> ~/verdicts; exit 1; fi; echo "$LOOP_KEY passed" >> ~/verdicts"#;

const KILL: &str = "kill -KILL $PPID $$";
const HANG: &str = "sleep 60";
const WAIT: &str = "touch ~/waiting; until [ -e ~/go ]; do sleep 0.02; done";
const ACTIONS: [&str; 12] = [
    r#"echo '  next_action: Fix: it' >> "$S""#,
    r#"loops state new $LOOP_ID --goal G --next Go > "$S""#,
    r#"cp ~/read-$LOOP_ID "$S""#,
    r#"cp "$S" "$S.new"; echo '{' > .loops/$LOOP_ID/out.json; sleep 0.3 &"#,
    "git stash -qu; :",
    "git reset -q --hard; git clean -qfd; :",
    "git switch -qc side-$$ && git add -A && git commit -qm side; git switch -q main; :",
    r#"loops state stop "$S" Finished --evidence pr:1; false"#,
    "loops new $LOOP_ID --save --replace --title Mine-$$; :",
    "exit 1",
    "ulimit -c 0; kill -SEGV $$",
    "kill -KILL $PPID; sleep 0.3",
];
/// How many of the actions an agent survives.
const SURVIVED: usize = 9;

struct Simulation {
    project: Project,
    random: fastrand::Rng,
    has_journal: bool,
    now: String,
    /// The escalations that a person has closed, or has discarded before any run saw them.
    closed: BTreeSet<String>,
    /// A person's escalations, each with how many agents had started by then.
    by_people: Vec<(String, usize)>,
    /// For each loop, how many agents had started when it was last resumed.
    resumed: BTreeMap<String, usize>,
}

impl Simulation {
    fn run(seed: u64, has_journal: bool) -> Verdict {
        let project = Project::empty();
        fs::write(project.temporary.path("agent.sh"), AGENT).unwrap();
        let job = |more: &str| {
            format!("command: exec sh ~/agent.sh\nmax_failures: {MAX_FAILURES}\n{more}")
        };
        project.write(JOB, job(&format!("retries: 1\nverify: '{VERIFY}'")));
        project.write(".loops/loop_b/job.yaml", job("timeout: none"));
        project.write(".loops/loop_c/job.yaml", job(""));
        project.write(".loops/loop_d/job.yaml", job(&format!("max_attempts: {MAX_ATTEMPTS}")));
        project.shell(
            "export LOOPS_NOW=2026-05-31T12:00Z TZ=UTC; touch ~/starts ~/escalations ~/overlaps ~/verdicts
            loops new loop_a --save --cron '0 7 * * *'; loops new loop_b --save --cron '0 7 * * 1-5'
            loops new loop_c --save --wake-from loop_a; loops new loop_d --save --cron '0 7 */2 * *'
            git init -q -b main; git add -A; git commit -qm start",
        );
        let (random, (now, closed, by_people, resumed)) =
            (fastrand::Rng::with_seed(seed), Default::default());
        let mut simulation = Self { project, random, has_journal, now, closed, by_people, resumed };
        for day in 1..=DAYS {
            simulation
                .live_through(day)
                .map_err(|broken| format!("seed {seed}, day {day}: {broken}"))?;
        }
        simulation.check_records().map_err(|broken| format!("seed {seed}: {broken}"))
    }

    fn live_through(&mut self, day: u32) -> Verdict {
        self.now = format!("2026-06-{day:02}T07:05Z");
        self.choose_actions();
        let (first, second) = (self.pick(&LOOP_IDS), self.pick(&LOOP_IDS));
        match self.random.u8(..10) {
            0 => {
                self.set_action(first, HANG);
                self.call(&format!("run {first} --timeout 1s"));
                self.set_action(first, ":");
            }
            1 | 2 => {
                let action = format!("{}\n{KILL}", self.pick(&ACTIONS[..SURVIVED]));
                self.set_action(first, &action);
                self.call(&format!("run {first}"));
            }
            3..=5 => self.interleave(first, second),
            6 | 7 => {
                let racers = [first, second, first].map(|id| self.start(&format!("run {id}")));
                racers.into_iter().for_each(|mut racer| drop(racer.wait()));
            }
            _ => {}
        }
        self.call("run --all");
        self.check_status()?;

        // A later call makes the retries, and then a person looks in.
        self.now = format!("2026-06-{day:02}T07:30Z");
        self.choose_actions();
        self.call("run --all");
        let status = self.check_status()?;
        self.attend(&status);
        Ok(())
    }

    /// While one agent waits, a person escalates and another loop runs.
    fn interleave(&mut self, first: &str, second: &str) {
        let action = format!("{WAIT}\n{}", self.pick(&ACTIONS));
        self.set_action(first, &action);
        self.project.shell("rm -f ~/waiting ~/go");
        let mut run = self.start(&format!("run {first}"));
        while !self.project.temporary.path("waiting").exists() && run.try_wait().unwrap().is_none()
        {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        [first, second].into_iter().for_each(|id| self.escalate(id));
        self.call(&format!("run {second}"));
        self.project.shell("touch ~/go");
        run.wait().unwrap();
    }

    fn attend(&mut self, status: &Value) {
        self.call("restore");
        if self.random.u8(..5) == 0 {
            // A person may discard edits that no run has seen.
            self.project.shell("git stash -qu || :");
            let starts = self.lines("starts").len();
            let unseen = self.by_people.iter().filter(|(_, seen)| *seen == starts);
            self.closed.extend(unseen.map(|(item, _)| item.clone()));
            self.call("run loop_a");
            self.wait_for_agents();
            self.call("restore");
        }
        for shown in status["loops"].as_array().unwrap() {
            let id = shown["loop_id"].as_str().unwrap();
            for item in shown["escalations"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["item"].as_str().unwrap())
            {
                let drop = format!(
                    "state drop .loops/{id}/state.yaml {} --reason Seen --keep-last-run",
                    item.replace(' ', "~")
                );
                if self.random.u8(..3) > 0 && self.call(&drop) {
                    self.closed.insert(item.into());
                }
            }
            if shown["health"] == "held" && self.random.bool() && self.call(&format!("resume {id}"))
            {
                self.resumed.insert(id.into(), self.lines("starts").len());
            }
        }
        match self.random.u8(..4) {
            0 => drop(self.project.shell("git add -A; git commit -qm records || :")),
            1 => {
                let id = self.pick(&LOOP_IDS);
                self.escalate(id);
            }
            _ => {}
        }
    }

    fn escalate(&mut self, id: &str) {
        let item = format!("Question {}", self.by_people.len());
        if self.call(&format!(
            "state escalate .loops/{id}/state.yaml {} --reason Why --owner Bo",
            item.replace(' ', "~")
        )) {
            self.by_people.push((item, self.lines("starts").len()));
        }
    }

    fn choose_actions(&mut self) {
        for id in LOOP_IDS {
            let action = if self.random.bool() { ":" } else { self.pick(&ACTIONS) };
            self.set_action(id, action);
        }
        let flags = LOOP_IDS.iter().map(|id| format!("escalate-{id}")).chain(["broken".into()]);
        for flag in flags.map(|name| self.project.temporary.path(&name)) {
            let _ = if self.random.bool() { fs::write(flag, "") } else { fs::remove_file(flag) };
        }
    }

    fn set_action(&self, id: &str, action: &str) {
        fs::write(self.project.temporary.path(&format!("action-{id}")), action).unwrap();
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn start(&self, args: &str) -> Child {
        if !self.has_journal {
            let _ = fs::remove_dir_all(self.project.path(".git/loops"));
        }
        let mut command = self.project.command(&format!("{args} --now {}", self.now));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    /// Returns whether the command succeeded.
    fn call(&self, args: &str) -> bool {
        self.start(args).wait().unwrap().success()
    }

    /// An agent goes on for a moment after it has killed `run`.
    fn wait_for_agents(&self) {
        self.project.shell(r#"ids=$(cat ~/pid-* | paste -sd, -); while [ "$ids" ] && ps -o stat= -p "$ids" | grep -qv Z; do sleep 0.05; done"#);
    }

    fn lines(&self, name: &str) -> Vec<String> {
        self.project.temporary.read(name).lines().map(String::from).collect()
    }
}

#[test]
fn the_guarantees_and_the_budgets_hold() {
    needs!("git", "ps");
    let count = std::env::var("SIMULATION_SEEDS").map_or(2, |count| count.parse().unwrap());
    // Much of a simulation is spent waiting, so several run at once.
    let run_part = |part| {
        (part..count).step_by(4).filter_map(|seed| Simulation::run(seed, true).err()).collect()
    };
    let broken: [Vec<_>; 4] = std::thread::scope(|scope| {
        [0, 1, 2, 3].map(|part| scope.spawn(move || run_part(part))).map(|it| it.join().unwrap())
    });
    assert!(broken.iter().all(Vec::is_empty), "{}", broken.concat().join("\n"));
}

#[test]
fn they_do_not_hold_if_the_journal_is_removed_before_each_command() {
    needs!("git", "ps");
    let broken = (0..3).find_map(|seed| Simulation::run(seed, false).err()).unwrap();
    assert!(broken.contains(": guarantee "), "{broken}");
}
