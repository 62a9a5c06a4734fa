//! Running loops from a records folder.

mod damage;
mod editing;
mod faults;
mod gate;
mod guide;
mod health;
mod jobs;
mod journal;
mod logs;
mod processes;
mod prune;
mod pulling;
mod released;
mod running;
mod simulation;
mod sources;
mod stopping;
mod weeks;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::Child;

use super::*;

/// Every day at 07:30 UTC, and created at noon on Monday 1 June.
const DAILY: &str =
    "new loop_a --title Triage --tz UTC --cron 30~7~*~*~* --save --now 2026-06-01T12:00Z";
const STATE: &str = ".loops/loop_a/state.yaml";
const LOOP: &str = ".loops/loop_a/loop.json";
const JOB: &str = ".loops/loop_a/job.yaml";
const ESCALATE: &str =
    r#"loops state escalate "$LOOP_STATE" 'Key expired' --reason 'No access' --owner Ana"#;
const RUNS: &str = ".loops/loop_a/runs";

/// A working directory with no Knowtation store, and a temporary directory of its own.
struct Project {
    folder: Folder,
    temporary: Folder,
}

impl Project {
    fn empty() -> Self {
        Self { folder: Folder::new(), temporary: Folder::new() }
    }

    fn daily() -> Self {
        let project = Self::empty();
        project.json(DAILY, 0);
        project
    }

    /// Like [`daily`](Self::daily), in a Git repository where the loop is committed.
    fn in_git() -> Self {
        let project = Self::daily();
        project.shell("git init -q -b main; git add -A; git commit -qm start");
        project
    }

    /// A daily loop with this `job.yaml`.
    fn with_job(job: &str) -> Self {
        let project = Self::daily();
        project.write(JOB, job);
        project
    }

    /// `loops ARGS` on a day of June.
    #[track_caller]
    fn at(&self, now: &str, args: &str, status: i32) -> Value {
        self.json(&format!("{args} --now 2026-06-{now}Z"), status)
    }

    /// Starts a run whose agent waits for a line on its stdin between two scripts, and returns once
    /// the agent is waiting.
    fn paused_agent(&self, now: &str, args: &str, before: &str, after: &str) -> Child {
        let script = format!("{before}\necho ready; read line\n{after}");
        let mut command = self.agent_command(now, args, &script);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap() == "ready"), "{script}");
        child
    }

    /// Runs an agent that ends by killing `run` and itself, and waits until both are gone.
    fn killed_agent(&self, now: &str, args: &str, script: &str) {
        let mut command = self.agent_command(
            now,
            args,
            &format!("{script}\necho $$ > ~/pid; kill -KILL $PPID $$"),
        );
        assert_eq!(command.output().unwrap().status.code(), None);
        self.wait_for_end_of("~/pid");
    }

    /// Waits until the process whose id is in a file has ended.
    fn wait_for_end_of(&self, file: &str) {
        while self.is_running(file) {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }

    fn is_running(&self, file: &str) -> bool {
        let state = self.shell(&format!("ps -o stat= -p $(cat {file}) || :"));
        !state.trim().is_empty() && !state.trim().starts_with('Z')
    }

    /// A program that finds `loops`, and knows nothing of the user's settings.
    fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let directory = Path::new(LOOPS).parent().unwrap().display();
        let mut command = Command::new(program);
        command.current_dir(self.path("")).env_clear();
        command.env("PATH", format!("{directory}:{}", std::env::var("PATH").unwrap()));
        command.env("TMPDIR", self.temporary.path("")).env("HOME", self.temporary.path(""));
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("EMAIL", "test@localhost");
        command.env("GIT_AUTHOR_NAME", "test").env("GIT_COMMITTER_NAME", "test");
        command
    }

    /// Arguments are split at spaces, and `~` is a space within one.
    fn command(&self, args: &str) -> Command {
        let mut command = self.program(LOOPS);
        command.args(args.split(' ').map(|arg| arg.replace('~', " ")));
        command
    }

    fn run(&self, args: &str) -> Ran {
        run(&mut self.command(args), b"")
    }

    #[track_caller]
    fn json(&self, args: &str, status: i32) -> Value {
        answer(args, run(self.command(args).arg("--json"), b""), status)
    }

    /// `loops run ARGS` on a day of June, with a shell script as the agent.
    fn agent_command(&self, now: &str, args: &str, script: &str) -> Command {
        let mut command = self.command(&format!("run {args} --json --now 2026-06-{now}Z --"));
        command.args(["sh", "-ec", script]);
        command
    }

    #[track_caller]
    fn agent(&self, now: &str, args: &str, script: &str, status: i32) -> Value {
        answer("run", run(&mut self.agent_command(now, args, script), b""), status)
    }

    /// The health of each loop on a day of June, with a `!` if it needs attention.
    #[track_caller]
    fn health(&self, now: &str) -> String {
        let ran = self.run(&format!("status --json --now 2026-06-{now}"));
        let status = i32::from(ran.stdout.contains(r#""needs_attention":true"#));
        let report = answer("status", ran, status);
        assert_eq!(report["ok"], status == 0);
        let show = |it: &Value| {
            let mark = if it["needs_attention"] == true { "!" } else { "" };
            format!("{}{mark}", it["health"].as_str().unwrap())
        };
        report["loops"].as_array().unwrap().iter().map(show).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn shell(&self, script: &str) -> String {
        let ran = run(self.program("sh").args(["-ec", script]), b"");
        assert_eq!(ran.status, 0, "{script}\n{}{}", ran.stdout, ran.stderr);
        ran.stdout
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path(name)
    }

    fn read(&self, name: &str) -> String {
        self.folder.read(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Every file of `.loops` but the journal, with its text.
    fn files(&self) -> BTreeMap<String, String> {
        let names = self.shell("find .loops -name .journal -prune -o -type f -print");
        names.lines().map(|name| (name.into(), self.read(name))).collect()
    }

    /// The runs of `loop_a`, by file name.
    fn runs(&self) -> Vec<Value> {
        let runs = self.files().into_iter().filter(|(name, _)| name.starts_with(RUNS));
        runs.map(|(_, text)| text.parse().unwrap()).collect()
    }
}

/// Lets a paused agent go on, and returns the report of its run.
#[track_caller]
fn release(mut child: Child) -> Value {
    child.stdin.take().unwrap().write_all(b"\n").unwrap();
    serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap()
}

/// The JSON that a command printed, which must fit the command's schema.
#[track_caller]
fn answer(args: &str, ran: Ran, status: i32) -> Value {
    assert_eq!(ran.status, status, "{args}\n{}{}", ran.stdout, ran.stderr);
    let answer: Value = ran.stdout.parse().unwrap();
    let schema = match args.split(' ').next().unwrap() {
        _ if answer.get("code").is_some() => "failure",
        "new" | "pause" | "resume" => "loop",
        "mark" => "task",
        "check" => "findings",
        "run" if args.contains("--dry-run") => "text",
        "run" if answer.get("runs").is_some() => "run-all",
        name @ ("restore" | "prune" | "run" | "status" | "due" | "wake" | "history" | "agenda") => {
            name
        }
        _ => return answer,
    };
    assert_eq!(Validator::new(schema).unwrap().validate(&answer), [], "{args}");
    answer
}
