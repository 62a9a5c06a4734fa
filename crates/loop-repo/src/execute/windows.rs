//! Processes on Windows. A command and all that it starts are in one job object.

use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io::{self, IsTerminal, PipeReader};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus};

use process_wrap::std::{ChildWrapper, CommandWrap, JobObject};
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGBREAK, SIGINT, SIGTERM};

use super::Stop;

pub(super) struct Group(Box<dyn ChildWrapper>);

/// Another process cannot find a command's job object again, so there is nothing to record.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Process {}

impl Group {
    pub(super) fn spawn(command: Command, _has_terminal: bool) -> io::Result<Self> {
        CommandWrap::from(command).wrap(JobObject).spawn().map(Self)
    }

    pub(super) fn process(&self) -> Process {
        Process {}
    }

    /// The status of the command itself, whatever it has left behind.
    pub(super) fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.inner_mut().try_wait()
    }

    pub(super) fn stop_from_terminal(&mut self) -> Option<Stop> {
        None
    }

    /// The console has sent its Ctrl-C to the command too. Otherwise Windows has no way to ask a
    /// process to stop, so it is killed at once.
    pub(super) fn tell_to_stop(&mut self, stop: Stop) {
        match stop {
            Stop::Signal(SIGINT | SIGBREAK) | Stop::AlreadyTold => {}
            Stop::Signal(_) | Stop::Deadline | Stop::Died => self.kill(),
        }
    }

    pub(super) fn is_gone(&mut self) -> bool {
        !matches!(self.0.try_wait(), Ok(None))
    }

    pub(super) fn kill(&mut self) {
        let _ = self.0.start_kill();
    }
}

impl Process {
    pub(crate) fn is_alive(&self) -> Option<bool> {
        None
    }

    pub(crate) fn is_our_group(&self) -> bool {
        false
    }

    pub(crate) fn end_survivors(&self) {}

    pub(crate) fn end(&self) {}
}

/// Windows has no SIGPIPE, so nothing needs to keep a pipe open.
pub(super) struct Drain;

impl Drain {
    pub(super) fn new(_pipe: &PipeReader) -> io::Result<Self> {
        Ok(Self)
    }
}

pub(super) fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

pub(super) fn stop_signals() -> Vec<i32> {
    vec![SIGINT, SIGTERM, SIGBREAK]
}

pub(crate) fn shell(script: &str) -> Command {
    let mut shell = Command::new("cmd");
    // With `/S`, the outer quotes are removed and the rest is left as it is.
    shell.args(["/D", "/S", "/C"]).raw_arg(format!("\"{script}\""));
    shell
}

/// A command for a program. `Command` alone would find only `.exe` files, and not `claude.cmd`.
pub(crate) fn program(name: &OsStr, directory: Option<&Path>, path: Option<&OsStr>) -> Command {
    let path = path.map(OsStr::to_owned).or_else(|| std::env::var_os("PATH"));
    let directory = std::path::absolute(directory.unwrap_or(Path::new("."))).unwrap_or_default();
    Command::new(which::which_in(name, path, directory).unwrap_or_else(|_| name.into()))
}

/// A lock on Windows belongs to one process, so it cannot be inherited.
pub(crate) fn inherit_lock(_command: &mut Command, _lock: &File) -> io::Result<()> {
    Ok(())
}

/// The standard library cannot read a file's owner on Windows.
pub(crate) fn is_trusted(_file: &Metadata) -> bool {
    true
}
