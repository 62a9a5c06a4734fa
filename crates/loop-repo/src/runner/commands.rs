//! The commands of one attempt: the agent, `verify` and `until`.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::process::{Command, Stdio};

use loop_files::real_path;
use loop_gate::job::JobCommand;
use loop_gate::layout::PROMPT_FILE;
use loop_schema::format_instant;

use super::{Runner, Work};
use crate::execute::{ExecuteOptions, Log, execute, program, shell};
use crate::prompt::compose;
use crate::read::StateFile;
use crate::settle::Outcome;
use crate::{Ending, Reason, Run};

/// Runs the commands of an attempt one after another, into one log.
struct Sequence<'a> {
    runner: &'a Runner<'a>,
    work: &'a Work,
    run: &'a Run,
    log: Log<'a>,
    notes: Vec<String>,
}

impl Runner<'_> {
    /// Returns how the commands went, and notes for a person.
    pub(super) fn run_commands(&self, work: &Work, run: &Run) -> (Outcome, Vec<String>) {
        let file = self.folder.journal.create_log(&work.id, &run.unsettled.run.key, run.number);
        let notes = file.as_ref().err().map(|error| format!("the run has no log: {error}"));
        let log = Log::new(file.ok(), &run.policy);
        let mut sequence =
            Sequence { runner: self, work, run, log, notes: notes.into_iter().collect() };
        let outcome = sequence.run_all();
        let Sequence { log, mut notes, .. } = sequence;
        notes.extend(log.close().err().map(|error| format!("the log is incomplete: {error}")));
        (outcome, notes)
    }

    /// A command of a job. It gets no input.
    pub(super) fn job_command(&self, work: &Work, command: &JobCommand) -> Command {
        let mut command = match command {
            JobCommand::Shell(script) => self.placed(work, |_, _| shell(script)),
            JobCommand::Direct(words) => self.direct(work, words),
        };
        command.stdin(Stdio::null());
        command
    }

    fn direct(&self, work: &Work, words: &[impl AsRef<OsStr>]) -> Command {
        let name = words.first().map_or(OsStr::new(""), AsRef::as_ref);
        let mut command = self.placed(work, |directory, path| program(name, directory, path));
        command.args(words.iter().skip(1));
        command
    }

    /// If the loop has a job, a command starts in the directory that holds the records folder.
    fn placed(
        &self,
        work: &Work,
        create: impl FnOnce(Option<&std::path::Path>, Option<&OsStr>) -> Command,
    ) -> Command {
        let root = std::path::absolute(&self.folder.root).unwrap_or_default();
        let directory = work.job.as_ref().map(|_| match root.file_name() {
            Some(_) => real_path(&root.with_file_name("")),
            None => real_path(&root.join("..")),
        });
        let path = work.job.as_ref().and_then(|_| self.search_path());
        let mut command = create(directory.as_deref(), path.as_deref());
        command.envs(path.map(|path| ("PATH", path)));
        command.envs(self.now.map(|now| ("LOOPS_NOW", format_instant(now))));
        if let Some(directory) = directory {
            command.env("PWD", &directory).current_dir(directory);
        }
        command
    }

    /// `PATH` with our own directory in front. If it is there already, the user's order stays.
    fn search_path(&self) -> Option<OsString> {
        let usual = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
        let directories: Vec<_> = std::env::split_paths(&usual).collect();
        let own = self.extra_path.as_ref().filter(|own| !directories.contains(own))?;
        std::env::join_paths([own].into_iter().chain(&directories)).ok()
    }
}

impl Sequence<'_> {
    fn run_all(&mut self) -> Outcome {
        let (runner, work) = (self.runner, self.work);
        let mut agent = match &work.job {
            Some(job) if runner.command.is_empty() => runner.job_command(work, &job.command),
            Some(_) | None => runner.direct(work, &runner.command),
        };
        let ending = match self.give_prompt(&mut agent) {
            Ok(()) => self.execute(agent, !runner.command.is_empty()),
            Err(error) => {
                self.notes.push(format!("cannot write the prompt: {error}"));
                Ending::NotStarted
            }
        };
        let mut outcome = Outcome { had_prompt: work.prompt.is_some(), ..ending.into() };
        let Some(job) = &work.job else { return outcome };

        if let Some(verify) = job.verify.as_ref().filter(|_| outcome.failure.is_none()) {
            outcome.failure = match self.check("verify", verify) {
                Ending::Exited(0) => None,
                Ending::Exited(_) | Ending::NotStarted => Some(Reason::VerifyFailed),
                // A test that crashes has failed. Only a signal to us interrupts the run.
                Ending::Interrupted(_) if !runner.signals.has_come() => Some(Reason::VerifyFailed),
                ending @ (Ending::Interrupted(_) | Ending::TimedOut(_)) => {
                    Outcome::from(ending).failure
                }
            };
            outcome.verify_output = outcome.failure.map(|_| self.log.excerpt());
        }
        if let Some(until) = job.until.as_ref().filter(|_| outcome.failure.is_none()) {
            match self.check("until", until) {
                // A shell exits with these if it cannot find or start the program.
                Ending::Exited(126 | 127) => {
                    self.notes.push("the job's `until` command could not be started".into());
                    outcome.failure = Some(Reason::NotStarted);
                }
                Ending::Exited(status) => outcome.until = Some(status == 0),
                ending => outcome.failure = Outcome::from(ending).failure,
            }
        }
        outcome
    }

    fn check(&mut self, name: &str, command: &JobCommand) -> Ending {
        self.log.start_section(name);
        self.execute(self.runner.job_command(self.work, command), false)
    }

    fn execute(&mut self, mut command: Command, may_use_terminal: bool) -> Ending {
        let (run, limit) = (self.run, self.work.options.timeout.unwrap_or_default().0);
        run.set_environment(&mut command);
        let Runner { signals, keeps_stdout_clear, .. } = self.runner;
        let options = ExecuteOptions {
            limit,
            signals,
            may_use_terminal,
            keeps_stdout_clear: *keeps_stdout_clear,
        };
        let name = command.get_program().display().to_string();
        // If these notes cannot be written, the inherited lock still shows that the command is alive.
        let _ = run.note_command(limit, None);
        let started = |process| drop(run.note_command(limit, Some(process)));
        execute(command, &options, &mut self.log, started).unwrap_or_else(|error| {
            let note = format!("cannot start {name}: {error}");
            self.log.remark(&note);
            self.notes.push(note);
            Ending::NotStarted
        })
    }

    /// Gives the command the job's prompt on stdin, and as the file `$LOOP_PROMPT`.
    fn give_prompt(&self, command: &mut Command) -> io::Result<()> {
        let Some(own) = &self.work.prompt else {
            command.env_remove("LOOP_PROMPT");
            return Ok(());
        };
        let state = self.run.state_path().and_then(|path| StateFile::read(&path).ok());
        let last = self.run.series.last_attempted();
        let details = last.and_then(|last| {
            self.runner.folder.journal.failure(&self.work.id, last.counts().serial)
        });
        let state = state.as_ref().map(|state| &state.record);
        let file = self.run.unsettled.scratch.join(PROMPT_FILE);
        fs::write(&file, compose(own, state, &self.run.policy, last, details.as_ref()))?;
        command.stdin(File::open(&file)?).env("LOOP_PROMPT", file);
        Ok(())
    }
}
