//! Running loops from a records folder.

mod damage;
mod editing;
mod gate;
mod guide;
mod health;
mod processes;
mod released;
mod running;
mod sources;
mod weeks;

use std::collections::BTreeMap;

use super::*;

/// Every day at 07:30 UTC, and created at noon on Monday 1 June.
const DAILY: &str =
    "new loop_a --title Triage --tz UTC --cron 30~7~*~*~* --save --now 2026-06-01T12:00Z";
const STATE: &str = ".loops/loop_a/state.yaml";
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

    /// Every file of `.loops`, hidden or not, with its text.
    fn files(&self) -> BTreeMap<String, String> {
        let names = self.shell("find .loops -type f");
        names.lines().map(|name| (name.into(), self.read(name))).collect()
    }

    /// The runs of `loop_a`, by file name.
    fn runs(&self) -> Vec<Value> {
        let runs = self.files().into_iter().filter(|(name, _)| name.starts_with(RUNS));
        runs.map(|(_, text)| text.parse().unwrap()).collect()
    }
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
        name @ ("run" | "status" | "due" | "wake" | "history" | "agenda") => name,
        _ => return answer,
    };
    assert_eq!(Validator::new(schema).unwrap().validate(&answer), [], "{args}");
    answer
}
